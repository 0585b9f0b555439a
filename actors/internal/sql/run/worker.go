package run

import (
	"bytes"
	"context"
	"strings"

	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/message"
)

// A worker hands over its rows when it has this many, or this much.
const (
	chunkRows  = 256
	chunkBytes = 256 << 10
)

const keptScratch = 4 << 20

// worker turns records into rows, or adds them to groups. It serves one goroutine at a time.
type worker struct {
	*query
	ctx     context.Context
	scratch []byte
	values  []value.Value

	rows  []row
	bytes int64
}

func (w *worker) consume(ctx context.Context, r *eval.Record) error {
	if w.ctx = ctx; w.partners == nil {
		return w.take(r)
	}
	join, paired := w.plan.Join, false
	var candidates [][]value.Value
	if key, ok := eval.AppendMatchKey(w.scratch[:0], join.LeftKey, r); ok {
		w.scratch, candidates = key, w.partners.byKey[string(key)]
	}
	for _, partner := range candidates {
		if err := ctx.Err(); err != nil {
			return err
		} else if r.With(partner); !join.On(r) {
			continue
		}
		if paired = true; join.Filter(r) {
			if err := w.take(r); err != nil {
				return err
			}
		}
	}
	if r.With(nil); !paired && join.Outer && join.Filter(r) {
		return w.take(r)
	}
	return nil
}

func (w *worker) take(r *eval.Record) error {
	if w.groups != nil {
		return w.groups.add(w, r)
	}
	return w.project(r)
}

// project copies what it takes from r.
func (w *worker) project(r *eval.Record) error {
	made := row{Row: message.Row{
		Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp, KeySize: int32(len(r.Key)), ValueSize: int32(len(r.Value)),
	}}
	if w.plan.Order != nil {
		w.values = w.values[:0]
		for _, o := range w.plan.Order {
			w.values = append(w.values, o.Expr(r))
		}
		if made.order = w.values; !w.output.mayKeep(&made) {
			return nil
		}
		made.order = cloneAll(w.values)
	}
	w.scratch = w.plan.Projection.AppendRow(w.scratch[:0], r)
	if key := w.plan.Key(r); !key.IsNull() {
		made.Key, made.KeyIsJSON = new(strings.Clone(key.Text())), key.Kind() != value.KindText && key.Kind() != value.KindTimestamp
	}
	if w.plan.Into != nil {
		draft, err := produce.NewDraft(w.plan.Into, r)
		if err != nil {
			return err
		}
		made.draft = &draft
	}
	if !usable(r) {
		return nil
	}
	// A stored size would tell how long the masked values are.
	if made.Value = w.takeScratch(); r.ValueReader.Masked() && r.Value != nil {
		made.ValueSize = int32(len(made.Value))
	}
	if r.KeyReader.Masked() {
		made.KeySize = int32(sizeOf(made.Row)) - int32(len(made.Value))
	}
	if w.rows, w.bytes = append(w.rows, made), w.bytes+made.size(); int64(len(w.rows)) >= min(w.output.wanted, chunkRows) || w.bytes >= chunkBytes {
		return w.flush()
	}
	return nil
}

// takeScratch gives an outsize row the scratch itself, so that it is not held twice.
func (w *worker) takeScratch() []byte {
	made := w.scratch
	if len(made) <= keptScratch {
		return bytes.Clone(made)
	}
	w.scratch = nil
	return made
}

func (w *worker) flush() error {
	rows := w.rows
	w.rows, w.bytes = nil, 0
	return w.output.accept(w.ctx, rows)
}

func cloneAll(values []value.Value) []value.Value {
	clones := make([]value.Value, len(values))
	for i, v := range values {
		clones[i] = v.Clone()
	}
	return clones
}

func sizeOfAll(values []value.Value) (size int64) {
	for _, v := range values {
		size += v.Size()
	}
	return size
}
