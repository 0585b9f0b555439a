package run

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// Tombstones returns a tombstone for each key whose latest record meets the condition. An older
// record that meets it does not count, or a key would be deleted for a value that it no longer has.
func (r *Run) Tombstones(ctx context.Context, p *plan.Delete) ([]kafka.Record, error) {
	d := &doomed{run: r, meets: p.From.Filter, byKey: make(map[placedKey]kafka.Record), ledger: memory.Ledger{Budget: r.env.Source.Budget}}
	source := p.From
	source.Filter = func(r *eval.Record) bool { return r.Key != nil }
	toTheEnd := func(log scan.Log) scan.Reach {
		reach := p.From.Narrowing(log)
		if !reach.Empty() {
			reach.To = scan.Whole(log).To
		}
		return reach
	}
	s := r.statement(p.Options)
	ctx, end := s.timed(ctx)
	defer end(nil)
	if err := s.read(ctx, source, scan.Request{Narrowing: toTheEnd}, func() consumer { return d }); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	tombstones := make([]kafka.Record, 0, len(d.byKey))
	for _, tombstone := range d.byKey {
		tombstone.Timestamp = time.Now()
		tombstones = append(tombstones, tombstone)
	}
	slices.SortFunc(tombstones, func(a, b kafka.Record) int { return bytes.Compare(a.Key, b.Key) })
	return tombstones, nil
}

// placedKey has the partition, because compaction works within one.
type placedKey struct {
	partition int32
	key       string
}

type doomed struct {
	run   *Run
	meets eval.Test

	mu     sync.Mutex // guards the fields below, and the run's emit
	byKey  map[placedKey]kafka.Record
	ledger memory.Ledger
}

func (d *doomed) consume(ctx context.Context, r *eval.Record) error {
	meets := r.Value != nil && d.meets(r) && usable(r)
	if meets && r.SawMasked() { // WHERE id <> 7 would delete 7 too
		return message.Forbidden.Errorf("the condition reads what a data policy masks in topic %q, so it cannot tell the records apart", r.Topic)
	}
	at, size := placedKey{r.Partition, string(r.Key)}, int64(2*(entryBytes+len(r.Key)))
	d.mu.Lock()
	defer d.mu.Unlock()
	switch _, was := d.byKey[at]; {
	case meets && !was:
		headers := slices.DeleteFunc(produce.CopyHeaders(r.Headers), func(h kafka.Header) bool { return h.Key != serde.KeySchemaHeader })
		d.byKey[at] = kafka.Record{Partition: r.Partition, Key: bytes.Clone(r.Key), Headers: headers}
		return d.ledger.Add(ctx, size)
	case was && !meets:
		delete(d.byKey, at)
		return d.ledger.Add(ctx, -size)
	}
	return nil
}

func (d *doomed) flush() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.run.send(nil)
}
