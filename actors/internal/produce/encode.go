// Package produce turns values into a topic's records, and writes them. Start with [Open].
package produce

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// ErrNoWriter matches a failure to make a writer, which is no record's fault.
var ErrNoWriter = errors.New("no writer")

type noWriter struct{ error }

func (e noWriter) Unwrap() []error { return []error{e.error, ErrNoWriter} }

// Format is how a target's keys, or its values, are written.
type Format struct {
	serde.Spec
	Detected bool // and not declared or asked for
}

// encoder makes its writer on first use, since a copy may never need one.
type encoder struct {
	Format
	formats *serde.Formats
	writer  *serde.Writer
}

func (e *encoder) canKeep(p Part) bool {
	sameFormat := e.Format.Format == p.ReadAs && (e.Detected || !p.ReadAs.Registered() && e.Schema == "")
	return p.Stored != nil && (sameFormat || e.Format.Format == serde.Detect || e.Format.Format == serde.Bytes)
}

func (e *encoder) encode(ctx context.Context, p Part) (data []byte, err error) {
	if e.canKeep(p) || p.IsNull() {
		return p.Stored, nil
	}
	if e.writer == nil {
		if e.writer, err = e.formats.Writer(ctx, e.Spec); err != nil {
			return nil, noWriter{err}
		}
	}
	if data, err = e.writer.Encode(p.Value); err != nil && p.Kind() == value.KindText && e.Format.Format.Registered() {
		// Older clients send a whole record as JSON in a string.
		if structured, ok := e.formats.ParseJSON(p.Text()); ok {
			data, err = e.writer.Encode(structured)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the %s: %w", e.Part, err)
	}
	return data, nil
}

// Encode also refuses what the broker would, so that a write does not fail halfway.
// The record may share bytes with d.
func (t *Target) Encode(ctx context.Context, d *Draft) (r kafka.Record, err error) {
	if r.Key, err = t.key.encode(ctx, d.Key); err != nil {
		return r, err
	} else if r.Value, err = t.value.encode(ctx, d.Value); err != nil {
		return r, err
	} else if r.Headers, err = t.headers(d); err != nil {
		return r, err
	} else if r.Partition, err = t.partition(d, r.Key); err != nil {
		return r, err
	} else if r.Timestamp, err = t.timestamp(d.Timestamp); err != nil {
		return r, err
	}
	if r.Key == nil && t.Compacted() {
		return r, message.Invalid.Errorf("topic %q is compacted, so each record needs a key", t.topic.Name)
	} else if size, most := batchOverhead+Size(r), t.limits.bytes; size > most {
		return r, message.Invalid.Errorf("the record takes up to %d bytes, and topic %q accepts %d (max.message.bytes)", size, t.topic.Name, most)
	}
	return r, nil
}

func (t *Target) headers(d *Draft) ([]kafka.Header, error) {
	// A schema's id goes with the bytes that it describes.
	outdated := func(h kafka.Header) bool {
		return h.Key == serde.KeySchemaHeader && !t.key.canKeep(d.Key) || h.Key == serde.ValueSchemaHeader && !t.value.canKeep(d.Value)
	}
	if slices.ContainsFunc(d.Kept, outdated) {
		return Overlay(slices.DeleteFunc(slices.Clone(d.Kept), outdated), d.Headers)
	}
	return Overlay(d.Kept, d.Headers)
}

// Overlay lays an object's fields over headers, which it does not change.
func Overlay(kept []kafka.Header, object value.Value) ([]kafka.Header, error) {
	if object.IsNull() {
		return kept, nil
	} else if object.Kind() != value.KindObject {
		return nil, message.Invalid.Errorf("_headers must be an object")
	}
	return overlay(kept, object), nil
}

func overlay(kept []kafka.Header, object value.Value) []kafka.Header {
	headers := slices.DeleteFunc(slices.Clone(kept), func(h kafka.Header) bool {
		return object.Field(value.NewName(h.Key)).Kind() != value.KindMissing
	})
	for name, v := range object.Fields() {
		header := kafka.Header{Key: name}
		if !v.IsNull() {
			header.Value = append([]byte{}, v.Text()...)
		}
		headers = append(headers, header)
	}
	return headers
}

func (t *Target) partition(d *Draft, key []byte) (int32, error) {
	count := len(t.partitionIDs)
	switch chosen, ok := d.Partition.AsInt(); {
	case d.Partition.IsNull() && key == nil:
		return (t.firstLane + d.Lane) % int32(count), nil
	case d.Partition.IsNull():
		return kafka.PartitionFor(key, t.partitionIDs), nil
	case ok && 0 <= chosen && chosen < int64(count):
		return int32(chosen), nil
	}
	return 0, message.Invalid.Errorf("the partition must be from 0 to %d", count-1)
}
