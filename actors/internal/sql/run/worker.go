package run

import (
	"bytes"
	"strings"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// worker turns fetched bytes into rows. It serves one goroutine at a time.
type worker struct {
	plan    *plan.Plan
	output  *output
	record  eval.Record
	scratch []byte
	chunk   chunk
}

func (w *worker) Flush() error {
	return w.flush()
}

func (w *worker) Visit(log *scan.Log, r *batch.Record) error {
	partition := log.Partition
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
