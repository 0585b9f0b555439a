package http

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

// executeRequest is the one frame that a client of /api/ws/v2/sql/execute sends, and the query of v1.
type executeRequest struct {
	Token string   `json:"token" query:"token"`
	SQL   string   `json:"sql"   query:"sql"`
	Live  yesOrNo  `json:"live"  query:"live"`
	Stats *integer `json:"stats" query:"stats"`
}

// yesOrNo is a boolean, which may come in quotes.
type yesOrNo bool

func (y *yesOrNo) UnmarshalJSON(data []byte) error {
	yes, err := strconv.ParseBool(strings.ToLower(strings.Trim(string(data), `"`)))
	if err != nil && string(data) != "null" {
		return fmt.Errorf("expected true or false, not %.40s", data)
	}
	*y = yesOrNo(yes)
	return nil
}

func (r executeRequest) statsEvery() time.Duration {
	if r.Stats == nil {
		return 0
	}
	return statsInterval(uint64(max(*r.Stats, 0)))
}

// queryFrame always has an object as its data, because one client loses anything else.
type queryFrame[Data any] struct {
	Type string `json:"type"`
	Data Data   `json:"data"`
}

func sendData[Data any](s *socket, kind string, data Data) { send(s, queryFrame[Data]{kind, data}) }

type fieldsData struct {
	Fields []string `json:"fields"`
}

type errorData struct {
	Value string `json:"value"`
	errorFrame
}

type recordData struct {
	Key      anyJSON        `json:"key"`
	Value    anyJSON        `json:"value"`
	RowNum   int64          `json:"rownum"`
	Metadata recordMetadata `json:"metadata"`
}

type recordMetadata struct {
	Timestamp int64 `json:"timestamp"`
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
	KeySize   int32 `json:"__keysize"`
	ValueSize int32 `json:"__valuesize"`
	ValSize   int32 `json:"__valsize"` // the same, for another client
}

func newRecordData(row message.Row, number int64) recordData {
	key, _ := event.Marshal(row.Key) // a string, or null
	if row.Key != nil && row.KeyIsJSON {
		key = []byte(*row.Key)
	}
	return recordData{Key: key, Value: row.Value, RowNum: number, Metadata: recordMetadata{
		Timestamp: row.Timestamp, Partition: row.Partition, Offset: row.Offset, KeySize: row.KeySize, ValueSize: row.ValueSize, ValSize: row.ValueSize,
	}}
}

// sendRow sends an outsize value from where it lies, since encoding it would make two more copies.
func sendRow(s *socket, row message.Row, number int64) {
	const kind, outsize, stand = "RECORD", 1 << 20, `0,"rownum":`
	data := newRecordData(row, number)
	if len(row.Value) > outsize {
		short := data
		short.Value = anyJSON("0")
		if frame, err := event.Marshal(queryFrame[recordData]{kind, short}); err == nil {
			at := bytes.LastIndex(frame, []byte(stand))
			s.write(frame[:at], row.Value, frame[at+1:])
			return
		}
	}
	sendData(s, kind, data)
}

func openQuerySocket(*call, nothing) (conversation, error) {
	return queryConversation(executeFirstFrame), nil
}

func openOlderQuerySocket(_ *call, in executeRequest) (conversation, error) {
	return queryConversation(func(s *socket) (message.QueryEnd, string) { return execute(s, in) }), nil
}

// queryConversation sends the last frames after run, which also returns the type of the frame for its error.
func queryConversation(run func(*socket) (message.QueryEnd, string)) conversation {
	return func(s *socket) {
		end, kind := run(s)
		if end.Err != nil {
			sendData(s, kind, errorData{Value: end.Err.Error(), errorFrame: newErrorFrame(end.Err)})
		}
		sendData(s, "END", newEndFrame(end.QuerySummary, true)) // a client hangs without it
	}
}

func failedQuery(err error) message.QueryEnd {
	return message.QueryEnd{QuerySummary: message.QuerySummary{Reason: message.StopFailed}, Err: err}
}

func executeFirstFrame(s *socket) (message.QueryEnd, string) {
	select {
	case frame := <-s.frames:
		var in executeRequest
		if err := decodeFrame(frame, &in); err != nil {
			s.end(err)
			return failedQuery(fmt.Errorf("malformed frame: %w", err)), invalidType
		}
		return execute(s, in)
	case <-time.After(s.patience):
		s.end(errStranger)
		return failedQuery(errStranger), errorType
	case <-s.ctx.Done():
		return failedQuery(context.Cause(s.ctx)), errorType
	}
}

func execute(s *socket, in executeRequest) (message.QueryEnd, string) {
	request, err := s.as(in.Token, "", message.LoggedIn) // as for /api/sql/data, the statement decides the rest
	if err != nil {
		return failedQuery(err), errorType
	}
	reader, stop := s.reader(request)
	defer stop()
	results, err := ask(request, &message.StartQuery{SQL: in.SQL, Reader: reader, Live: bool(in.Live)})
	if request.noteIfDenied(err); err != nil {
		return failedQuery(err), errorType
	}
	sendData(s, "METADATA", fieldsData{Fields: orEmpty(results.Fields)})
	end := relayRecords(s, results, in.statsEvery())
	request.noteIfDenied(end.Err)
	return end, errorType
}

func relayRecords(s *socket, results message.Results, statsEvery time.Duration) message.QueryEnd {
	var (
		progress  message.Progress
		sent      int64
		heartbeat = time.Tick(heartbeatEvery)
		stats     = time.Tick(statsEvery) // never fires for zero
	)
	for {
		select {
		case frame := <-s.frames: // nothing more is expected, but only reading shows that the client has left
			if frame.err != nil {
				s.end(frame.err)
			}
		case <-heartbeat:
			sendData(s, heartbeatType, nothing{})
		case <-stats:
			sendData(s, "STATS", newProgressFrame(progress))
		case batch := <-results.Batches:
			progress = batch.Progress
			for _, row := range batch.Rows {
				sendRow(s, row, sent)
				sent++
			}
		case end := <-results.End:
			if statsEvery > 0 {
				sendData(s, "STATS", newProgressFrame(end.Progress))
			}
			return end
		}
	}
}
