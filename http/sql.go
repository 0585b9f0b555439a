package http

import (
	"errors"
	"net/http"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
	"loupe/journal/event"
)

type sqlText struct {
	SQL string `query:"sql"`
}

type validation struct {
	IsValid bool    `json:"isValid"`
	Line    int     `json:"line"`
	Column  int     `json:"column"`
	Message *string `json:"message"`
	// A mistake also has the keys of every other error.
	ErrorCode int    `json:"error_code,omitempty"`
	Error     string `json:"error,omitempty"`
}

func (validation) contentType() string    { return echo.MIMEApplicationJSON }
func (validation) shapes() []reflect.Type { return []reflect.Type{reflect.TypeFor[validation]()} }

// respond gives a mistake a 400, although this is a GET: one client checks only the status,
// and the others read the body whatever it is.
func (v validation) respond(c *call) error {
	if v.IsValid {
		return sendJSON(c, http.StatusOK, v)
	}
	v.ErrorCode, v.Error = http.StatusBadRequest, *v.Message
	return sendJSON(c, v.ErrorCode, v)
}

func validateSQL(c *call, in sqlText) (validation, error) {
	_, err := ask(c, &message.ValidateQuery{SQL: in.SQL})
	if err == nil || !errors.Is(err, message.Invalid) && !errors.Is(err, message.OverLimit) {
		return validation{IsValid: true}, err
	}
	at := newErrorFrame(err)
	return validation{Line: at.FromLine, Column: at.FromColumn, Message: &at.Error}, nil
}

type runRequest struct {
	sqlText
	Offsets bool   `query:"offsets"`
	Stats   uint64 `query:"stats"`
	Live    bool   `query:"live"`
}

type postSQLRequest struct {
	Body struct {
		SQL     string  `json:"sql"`
		Offsets bool    `json:"offsets,omitempty"`
		Stats   integer `json:"stats,omitempty"`
		Live    bool    `json:"live,omitempty"`
	}
}

// postSQL is for a statement that is too long for a URL, or should stay out of a proxy's log.
func postSQL(c *call, in postSQLRequest) (stream, error) {
	body := in.Body
	return runSQL(c, runRequest{sqlText: sqlText{body.SQL}, Offsets: body.Offsets, Stats: uint64(max(body.Stats, 0)), Live: body.Live})
}

// statsInterval reads a small number as seconds, which is what one client sends, and any other as milliseconds.
func statsInterval(stats uint64) time.Duration {
	if stats < 1000 {
		return time.Duration(stats) * time.Second
	}
	return time.Duration(min(stats, uint64(day/time.Millisecond))) * time.Millisecond
}

// runSQL reports even a refusal as an error frame under 200, since one client takes a 400
// for an empty result.
func runSQL(c *call, in runRequest) (stream, error) {
	return func(w *streamWriter) error {
		results, err := ask(c, &message.StartQuery{SQL: in.SQL, Reader: w.ctx, Live: in.Live})
		c.noteIfDenied(err)
		if w.open(); err != nil {
			return sendFrame(w, errorDigit, newErrorFrame(err))
		}
		return relay(w, results, in)
	}, nil
}

// sendRecord escapes a large value piece by piece, or each query would hold several copies of it.
func sendRecord(w *streamWriter, row message.Row) error {
	const piece = 32 << 10
	rest := row.Value
	if len(rest) <= piece {
		return sendFrame(w, recordDigit, newRecordFrame(row))
	}
	row.Value = nil
	frame, err := event.Marshal(newRecordFrame(row))
	if err != nil {
		return err
	}
	const ending = `"}`                                                                        // the value comes last
	_, _ = w.Write(slices.Concat([]byte("data:"+recordDigit), frame[:len(frame)-len(ending)])) // a failure ends ctx
	for len(rest) > 0 && w.failure == nil {
		size := min(piece, len(rest))
		for size < min(len(rest), piece+utf8.UTFMax) && !utf8.RuneStart(rest[size]) {
			size++
		}
		quoted, err := event.Marshal(string(rest[:size]))
		if err != nil {
			return err
		}
		_, _ = w.Write(quoted[1 : len(quoted)-1])
		rest = rest[size:]
	}
	_, _ = w.Write([]byte(ending + "\n\n"))
	return nil
}

func relay(w *streamWriter, results message.Results, in runRequest) error {
	var (
		progress  message.Progress
		heartbeat = time.Tick(heartbeatEvery)
		stats     = time.Tick(statsInterval(in.Stats)) // never fires for zero
	)
	for {
		var err error
		select {
		case <-heartbeat:
			w.lensesFrame(heartbeatDigit, nil)
		case <-stats:
			err = sendFrame(w, progressDigit, newProgressFrame(progress))
		case batch := <-results.Batches:
			progress = batch.Progress
			for _, row := range batch.Rows {
				err = errors.Join(err, sendRecord(w, row))
			}
		case end := <-results.End:
			if end.Err != nil {
				return sendFrame(w, errorDigit, newErrorFrame(end.Err))
			}
			return sendFrame(w, endDigit, newEndFrame(end.QuerySummary, in.Offsets))
		}
		if w.Flush(); err != nil {
			return err
		}
	}
}
