package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"loupe/actors/internal/produce"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

// heldBytes is how much of a copy is kept in memory at once.
const heldBytes = 8 << 20

// insert encodes every record before it writes any.
func (a *agent) insert(ctx context.Context, r *run.Run, s *plan.Insert) (outcome, error) {
	if s.Create != nil {
		if _, err := a.create(ctx, s.Create); err != nil {
			return outcome{}, err
		}
	}
	target, err := a.target(ctx, s.Topic.Text, s.KeyFormat, s.ValueFormat)
	if err != nil {
		return outcome{}, err
	}
	var written int64
	if s.Query != nil {
		written, err = a.copy(ctx, r.Copy(s.Query), s.Topic.Text, target)
	} else {
		written, err = a.insertValues(ctx, s, target)
	}
	return outcome{info: fmt.Sprintf("%s inserted", records(written)), records: written}, err
}

func (a *agent) insertValues(ctx context.Context, s *plan.Insert, target *produce.Target) (int64, error) {
	held := a.newWaiting(s.Topic.Text, target)
	defer held.clear()
	for i, row := range s.Rows {
		draft, err := produce.NewDraft(row.Destination, new(eval.Record))
		if err == nil {
			err = held.add(ctx, draft)
		}
		if errors.Is(err, message.Invalid) {
			return 0, row.Errorf("nothing was written: row %d: %v", i+1, err)
		} else if err != nil {
			return 0, fmt.Errorf("nothing was written: %w", err)
		}
	}
	return a.writeAll(ctx, event.InsertRecords, s.Topic.Text, target, held.records)
}

// copy reads a result twice if it is too large to hold: once to check it, and once to write it.
func (a *agent) copy(ctx context.Context, drafts func(context.Context, func(produce.Draft) error) error, topic string, target *produce.Target) (int64, error) {
	held := a.newWaiting(topic, target)
	defer held.clear()
	most, count, partitions := min(heldBytes, a.Limits.Memory/4), int64(0), make(map[int32]bool)
	err := drafts(ctx, func(d produce.Draft) error {
		if held.bytes > most {
			held.clear()
		}
		err := held.add(ctx, d)
		if count++; err == nil {
			partitions[held.records[len(held.records)-1].Partition] = true
		}
		return err
	})
	if err == nil && count == int64(len(held.records)) {
		return a.writeAll(ctx, event.InsertRecords, topic, target, held.records)
	} else if err == nil {
		err = target.Ready(ctx, slices.Collect(maps.Keys(partitions)))
	}
	if held.clear(); err != nil {
		return 0, fmt.Errorf("nothing was written: %w", err)
	}
	return a.journalWrite(ctx, event.InsertRecords, topic, target, count, func() (writeErr error) {
		readErr := drafts(ctx, func(d produce.Draft) error {
			if err := held.add(ctx, d); err != nil || held.bytes <= most {
				return err
			}
			defer held.clear()
			writeErr = target.Write(ctx, held.records)
			return writeErr
		})
		switch {
		case writeErr != nil:
			return writeErr
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case readErr != nil:
			return contentError{readErr}
		}
		return target.Write(ctx, held.records)
	})
}
