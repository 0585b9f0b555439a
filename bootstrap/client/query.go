package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"loupe/actors/message"
)

// progressMillis is the least that the server takes for milliseconds.
const progressMillis = 1000

// Query is a statement to run, and what to do with what it sends. An error from either function ends it.
type Query struct {
	SQL  string
	Live bool
	// OnRecord is told whether more has arrived already.
	OnRecord   func(record Record, more bool) error
	OnProgress func(Progress) error
}

// Record is a row of a result. One that no single record gave has a negative Partition.
type Record struct {
	Partition int32
	Offset    int64
	Timestamp int64
	Key       *string
	Value     string // holds JSON
}

// Progress is how far a query has come. TotalOffsets is zero if the query has no end in sight.
type Progress struct {
	TotalRecords, ScannedRecords, RecordsSkipped int64
	CoveredOffsets, TotalOffsets                 int64
}

// Summary is the last word of a query that did not fail.
type Summary struct {
	Reason                                       message.StopReason
	TotalRecords, ScannedRecords, SkippedRecords int64
	WithheldOffsets                              int64
}

var errCutShort = errors.New("the answer broke off before the query's end, so the result is incomplete")

// Run runs a query to its end. A mistake in the statement is a *message.SQLError.
func (c *Client) Run(ctx context.Context, q Query) (Summary, error) {
	type request struct {
		SQL   string `json:"sql"`
		Live  bool   `json:"live"`
		Stats int    `json:"stats"`
	}
	body, err := c.Do(ctx, http.MethodPost, "/api/v1/sql/data", JSON(request{q.SQL, q.Live, progressMillis}))
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = body.Close() }()
	return q.read(bufio.NewReaderSize(body, 64<<10))
}

func (q Query) read(stream *bufio.Reader) (none Summary, err error) {
	for err == nil {
		var line []byte // of any length
		if line, err = stream.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return none, errCutShort
		} else if err != nil {
			return none, fmt.Errorf("%w: %w", errCutShort, err)
		}
		frame, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data:"))
		if !ok || len(frame) == 0 {
			continue
		}
		switch payload := frame[1:]; frame[0] {
		case '1':
			const frameEnd = len("\n")
			err = pass(payload, func(r Record) error { return q.OnRecord(r, stream.Buffered() > frameEnd) })
		case '2':
			return decode[Summary](payload)
		case '3':
			err = pass(payload, errorFrame.error)
		case '4':
			err = pass(payload, q.OnProgress)
		}
	}
	return none, err
}

func decode[T any](payload []byte) (frame T, err error) {
	if err := json.Unmarshal(payload, &frame); err != nil {
		return frame, fmt.Errorf("the server sent a frame that cannot be read: %w", err)
	}
	return frame, nil
}

func pass[T any](payload []byte, to func(T) error) error {
	frame, err := decode[T](payload)
	if err != nil {
		return err
	}
	return to(frame)
}

type errorFrame struct {
	FromLine, FromColumn int
	Error                string
}

func (f errorFrame) error() error {
	if f.FromLine == 0 {
		return errors.New(f.Error)
	}
	return &message.SQLError{From: message.Position{Line: f.FromLine, Column: f.FromColumn}, Text: f.Error}
}
