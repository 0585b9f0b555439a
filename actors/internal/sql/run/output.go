package run

import (
	"errors"
	"sync"

	"loupe/actors/message"
)

// A worker hands over its rows when it has this many, or this much.
const (
	chunkRows  = 256
	chunkBytes = 256 << 10
)

// errEnoughRows ends a scan that has reached its LIMIT or the row cap.
var errEnoughRows = errors.New("enough rows")

type emitFunc func([]message.Row, message.Progress) error

// chunk is what a worker has done since it last delivered.
type chunk struct {
	rows                      []message.Row
	rowBytes                  int64
	scanned, skipped, fetched int64
}

func (c *chunk) add(row message.Row) {
	c.rows = append(c.rows, row)
	c.rowBytes += sizeOf(row)
}

func sizeOf(row message.Row) int64 {
	if row.Key == nil {
		return int64(len(row.Value))
	}
	return int64(len(*row.Key) + len(row.Value))
}

// output is where the workers' rows meet. It applies LIMIT and keeps the counts.
type output struct {
	emit    emitFunc
	dueRows int

	// mu guards the fields below. It is held while emit runs, which is how a slow reader
	// holds back every fetch.
	mu       sync.Mutex
	toSkip   int64
	progress message.Progress
	ended    error
}

func newOutput(emit emitFunc, skip, limit int64) *output {
	wanted := min(skip, chunkRows) + min(limit, chunkRows)
	return &output{emit: emit, dueRows: int(min(wanted, chunkRows)), toSkip: skip, progress: message.Progress{RowLimit: limit}}
}

func (o *output) isDue(c *chunk) bool { return len(c.rows) >= o.dueRows || c.rowBytes >= chunkBytes }

// deliver returns an error once no more rows are wanted.
func (o *output) deliver(c chunk) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.progress.Scanned += c.scanned
	o.progress.Skipped += c.skipped
	o.progress.Fetched += c.fetched
	if o.ended != nil {
		return o.ended
	}
	skipped := min(o.toSkip, int64(len(c.rows)))
	o.toSkip -= skipped
	rows := c.rows[skipped:]
	rows = rows[:min(int64(len(rows)), o.progress.RowLimit-o.progress.Rows)]

	after := o.progress
	for _, row := range rows {
		after.Rows++
		after.RowBytes += sizeOf(row)
	}
	if o.ended = o.emit(rows, after); o.ended != nil {
		return o.ended
	}
	if o.progress = after; after.Rows == after.RowLimit {
		o.ended = errEnoughRows
	}
	return o.ended
}
