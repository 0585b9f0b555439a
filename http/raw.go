package http

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

type rawRequest struct {
	topicPath
	Partition int64   `path:"partition"`
	Offset    uint64  `query:"offset"`
	MaxLength *uint64 `query:"max-length"`
	Format    string  `query:"format"`
}

// strict keeps a misspelt max-length from streaming a whole partition.
func (rawRequest) strict() {}

// lines is a stream of plain text.
type lines stream

func (lines) contentType() string        { return echo.MIMETextPlainCharsetUTF8 }
func (send lines) respond(c *call) error { return stream(send).respondAs(c, send.contentType()) }

func readRaw(c *call, in rawRequest) (lines, error) {
	question := &message.ReadRaw{Topic: in.Topic, Partition: in.Partition, Offset: int64(in.Offset), Text: strings.EqualFold(in.Format, "text")}
	if in.Format != "" && !question.Text {
		return nil, message.Invalid.Errorf("format is %.40q, and must be text or left out", in.Format)
	} else if in.MaxLength != nil {
		if question.Most = int64(*in.MaxLength); question.Most == 0 {
			return nil, message.Invalid.Errorf("max-length must be 1 or more; leave it out to read to the end")
		}
	}
	return func(w *streamWriter) error {
		question.Reader = w.ctx
		results, err := ask(c, question)
		if err != nil {
			w.Header().Del(echo.HeaderContentType)
			return err
		}
		for w.open(); ; w.Flush() {
			select {
			case batch := <-results.Batches:
				for _, row := range batch.Rows {
					_, _ = w.Write(row.Value) // a failure ends ctx
				}
			case end := <-results.End:
				return endLines(w, end)
			}
		}
	}, nil
}

// endLines breaks the connection after a last line, because plain text has no other way to say
// that it is not whole. No record's line begins as that one does.
func endLines(w *streamWriter, end message.QueryEnd) error {
	if end.Err == nil && (end.Reason == message.StopEnd || end.Reason == message.StopLimit) {
		return nil
	}
	why := string(end.Reason)
	if end.Err != nil {
		why = strings.Join(strings.Fields(end.Err.Error()), " ")
	}
	_, _ = fmt.Fprintf(w, "\\error: %s\n", why)
	w.Flush()
	return http.ErrAbortHandler
}
