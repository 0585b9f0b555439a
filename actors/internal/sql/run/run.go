// Package run applies plans to the records of topics. Start with [New].
package run

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// Env is what a script reads from.
type Env struct {
	Source  scan.Source
	Formats *serde.Formats
	Limits  message.QueryLimits
	// Declared says how a topic is to be read.
	Declared func(topic string) (key, value serde.Spec)
	// Virtual yields the JSON records of a source that is not a topic's own.
	Virtual func(context.Context, plan.Source) iter.Seq2[[]byte, error]
	// Resume, which may be nil, gives the offsets at which a live query starts.
	Resume func(ctx context.Context, topic string) (map[int32]int64, error)
}

// Emit takes rows, which it then owns. It is called from one goroutine at a time, may block, and
// is also called with no rows to report progress. An error from it ends the statement.
type Emit func([]message.Row, message.Progress) error

// Run is one script's reading. Its statements run one after another, and share its counts.
type Run struct {
	env    Env
	emit   Emit
	meter  scan.Meter
	ranges []message.OffsetRange

	scanned, skipped atomic.Int64
	sent             message.Progress // belongs to whoever may emit
}

// New starts a run.
func New(env Env, emit Emit) *Run {
	r := &Run{env: env, emit: emit}
	r.env.Source.Meter = &r.meter
	return r
}

// Summary returns the counts so far, and the ranges of the last read. It has no reason.
func (r *Run) Summary() message.QuerySummary {
	return message.QuerySummary{Progress: r.progress(), Ranges: r.ranges}
}

func (r *Run) progress() message.Progress {
	p := r.sent
	p.Scanned, p.Skipped = r.scanned.Load(), r.skipped.Load()
	p.Fetched, p.Covered, p.ToCover = r.meter.Fetched.Load(), r.meter.Covered.Load(), r.meter.ToCover.Load()
	return p
}

func (r *Run) send(rows []message.Row) error {
	after := r.progress()
	for _, row := range rows {
		after.Rows++
		after.RowBytes += sizeOf(row)
	}
	err := r.emit(rows, after)
	if err == nil {
		r.sent = after
	}
	return err
}

// Report sends a row that says what a statement did.
func (r *Run) Report(topic string, row value.Value) error {
	return r.send([]message.Row{{Topic: topic, Partition: -1, Offset: -1, Value: row.AppendJSON(nil)}})
}

func sizeOf(row message.Row) int64 {
	if row.Key == nil {
		return int64(len(row.Value))
	}
	return int64(len(*row.Key) + len(row.Value))
}

// stop is an early end that is no failure.
type stop message.StopReason

func (s stop) Error() string {
	return fmt.Sprintf("the statement reached a cap that it set (%s)", string(s))
}
