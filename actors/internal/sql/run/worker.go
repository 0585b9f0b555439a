package run

import (
	"bytes"
	"context"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// worker turns fetched bytes into rows. It serves one goroutine at a time.
type worker struct {
	plan    *plan.Plan
	output  *output
	decoder batch.Decoder
	record  eval.Record
	scratch []byte
	chunk   chunk
}

func newWorker(p *plan.Plan, limits message.QueryLimits, out *output) *worker {
	return &worker{plan: p, output: out, decoder: batch.Decoder{MaxBytes: limits.BatchBytes}}
}

// process delivers the rows in one partition's response and moves the partition on.
// It returns only the errors that end the whole query.
func (w *worker) process(ctx context.Context, p *partition, response *kmsg.FetchResponseTopicPartition) error {
	var stop error
	w.chunk = chunk{fetched: int64(len(response.RecordBatches))}
	next, err := w.decoder.Decode(response, p.next, p.end, func(r *batch.Record) bool {
		if stop = ctx.Err(); stop == nil {
			stop = w.consider(p.id, r)
		}
		return stop == nil
	})
	p.advanceTo(next)
	p.err = err
	if stop != nil {
		return stop
	}
	return w.flush()
}

func (w *worker) consider(partition int32, r *batch.Record) error {
	w.chunk.scanned++
	w.record = eval.Record{
		Topic: w.plan.Topic, Partition: partition, Offset: r.Offset, Timestamp: r.Timestamp,
		Key: r.Key, Value: r.Value, Headers: r,
	}
	var (
		row message.Row
		err error
	)
	matches := w.plan.Filter.Holds(&w.record)
	if matches {
		row, err = w.row()
	}
	switch {
	case err != nil:
		return err
	case w.record.Err() != nil:
		w.chunk.skipped++
	case matches:
		w.chunk.add(row)
		if w.output.isDue(&w.chunk) {
			return w.flush()
		}
	}
	return nil
}

// row copies what it takes from the current record.
func (w *worker) row() (row message.Row, err error) {
	r := &w.record
	if w.scratch, err = w.plan.Projection.AppendRow(w.scratch[:0], r); err != nil {
		return row, err
	}
	row = message.Row{Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp, Value: bytes.Clone(w.scratch)}
	if key := w.plan.Key(r); !key.IsNull() {
		row.Key = new(strings.Clone(key.Text()))
	}
	return row, nil
}

func (w *worker) flush() error {
	full := w.chunk
	w.chunk = chunk{}
	return w.output.deliver(full)
}
