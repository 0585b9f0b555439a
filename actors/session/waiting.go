package session

import (
	"context"
	"fmt"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/produce"
)

// recordBytes is about what a record takes in memory, beside its content.
const recordBytes = 128

// waiting is encoded records that wait to be written.
type waiting struct {
	target  *produce.Target
	records []kafka.Record
	bytes   int64
	ledger  memory.Ledger
	// noTombstones is the error for a record without a value, if such are refused.
	noTombstones error
}

func (a *agent) newWaiting(topic string, target *produce.Target) *waiting {
	return &waiting{target: target, ledger: memory.Ledger{Budget: a.Source.Budget}, noTombstones: a.tombstoneRefusal(topic, target)}
}

func (w *waiting) add(ctx context.Context, d produce.Draft) error {
	record, err := w.target.Encode(ctx, &d)
	if err != nil {
		return err
	} else if record.Value == nil && w.noTombstones != nil {
		return w.noTombstones
	}
	size := recordBytes + produce.Size(record)
	w.records, w.bytes = append(w.records, record), w.bytes+size
	return w.ledger.Add(ctx, size)
}

func (w *waiting) clear() {
	w.records, w.bytes = nil, 0
	w.ledger.Close()
}

// tombstoneRefusal keeps a write from deleting where DELETE may not.
func (a *agent) tombstoneRefusal(topic string, target *produce.Target) error {
	if err := a.sessions.Erasable(topic, false); err != nil && (target.Compacted() || target.ConfigsErr != nil) {
		return fmt.Errorf("a record without a value would delete its key: %w", err)
	}
	return nil
}
