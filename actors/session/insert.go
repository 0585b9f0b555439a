package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// heldBytes is how much of a copy is kept in memory at once.
	heldBytes = 8 << 20
	// recordBytes is about what a record takes in memory, beside its content.
	recordBytes = 128
)

// target opens a topic for writing. Without a declaration it keeps to the registry's formats if
// the topic has them, since its readers could not decode anything else.
func (a *agent) target(ctx context.Context, topic string, keyFormat, valueFormat serde.Format) (*produce.Target, error) {
	target, err := produce.Open(ctx, a.Source.Client, topic)
	if err != nil {
		return nil, err
	}
	keySpec, valueSpec := a.sessions.DeclaredFormats(topic)
	key, val := produce.Format{Spec: keySpec.As(keyFormat)}, produce.Format{Spec: valueSpec.As(valueFormat)}
	if key.Format == serde.Detect || val.Format == serde.Detect {
		writer := *a // whoever may write needs the formats, and is not shown them
		writer.caller.Grants |= message.ViewTopicMetadata
		found, err := ask(ctx, &writer, &message.GetFormats{Topic: topic})
		if err != nil {
			return nil, fmt.Errorf("find the formats of topic %q: %w", topic, err)
		}
		for part, detected := range map[*produce.Format]message.Format{&key: found.Key, &val: found.Value} {
			format := serde.Format(detected.Type)
			if part.Format != serde.Detect {
				continue
			} else if !format.Registered() { // its newest records may be a stray producer's
				subject, err := a.Formats.Describe(ctx, part.Spec, nil, nil)
				if format = subject.Format; err != nil {
					return nil, fmt.Errorf("topic %q has no declared formats, and its subjects cannot be looked up: %w", topic, err)
				}
			}
			if format.Registered() {
				part.Format, part.Detected = format, true
			}
		}
	}
	target.WriteAs(a.Formats, key, val)
	return target, nil
}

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

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return fmt.Sprintf("%d records", n)
}

func (a *agent) insertValues(ctx context.Context, s *plan.Insert, target *produce.Target) (int64, error) {
	held := a.newWaiting(s.Topic.Text, target)
	defer held.clear()
	for i, row := range s.Rows {
		draft, err := produce.NewDraft(row.Destination, new(eval.Record))
		if err == nil {
			err = held.add(ctx, target, draft)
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
		err := held.add(ctx, target, d)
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
			if err := held.add(ctx, target, d); err != nil || held.bytes <= most {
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

// waiting is encoded records that wait to be written.
type waiting struct {
	records []kafka.Record
	bytes   int64
	ledger  memory.Ledger
	// noTombstones is the error for a record without a value, if such are refused.
	noTombstones error
}

func (a *agent) newWaiting(topic string, target *produce.Target) *waiting {
	return &waiting{ledger: memory.Ledger{Budget: a.Source.Budget}, noTombstones: a.tombstoneRefusal(topic, target)}
}

// tombstoneRefusal keeps a write from deleting where DELETE may not.
func (a *agent) tombstoneRefusal(topic string, target *produce.Target) error {
	if err := a.sessions.Erasable(topic, false); err != nil && (target.Compacted() || target.ConfigsErr != nil) {
		return fmt.Errorf("a record without a value would delete its key: %w", err)
	}
	return nil
}

func (b *waiting) add(ctx context.Context, target *produce.Target, d produce.Draft) error {
	record, err := target.Encode(ctx, &d)
	if err != nil {
		return err
	} else if record.Value == nil && b.noTombstones != nil {
		return b.noTombstones
	}
	size := recordBytes + produce.Size(record)
	b.records, b.bytes = append(b.records, record), b.bytes+size
	return b.ledger.Add(ctx, size)
}

func (b *waiting) clear() {
	b.records, b.bytes = nil, 0
	b.ledger.Close()
}

func (a *agent) publish(ctx context.Context, m *message.Publish) error {
	if err := cmp.Or(a.sessions.RequireOnRecords(a.caller, m.Topic, message.InsertData), a.sessions.Writable()); err != nil {
		return err
	}
	var draft produce.Draft
	for part, text := range map[*produce.Part]*string{&draft.Key: m.Key, &draft.Value: m.Value} {
		if text != nil && !utf8.ValidString(*text) {
			return message.Invalid.Errorf("the key and the value must be valid UTF-8")
		} else if text != nil {
			part.Value = value.Text(*text)
		}
	}
	target, err := a.target(ctx, m.Topic, serde.Detect, serde.Detect)
	if err != nil {
		return err
	}
	record, err := target.Encode(ctx, &draft)
	if err == nil && record.Value == nil {
		err = a.tombstoneRefusal(m.Topic, target)
	}
	if err == nil {
		_, err = a.writeAll(ctx, event.InsertRecords, m.Topic, target, []kafka.Record{record})
	}
	return err
}
