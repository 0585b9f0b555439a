package run

import (
	"cmp"
	"context"
	"sync"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// visitor filters one worker's records, and deals with those that cannot be decoded.
type visitor struct {
	*statement
	ctx      context.Context
	filter   eval.Test
	consumer consumer
	record   eval.Record
	headers  eval.MaskedHeaders

	unflushed *sync.Map
	seen, bad int64 // since the last flush
}

func (v *visitor) prepare(source plan.Source) (err error) {
	formats, r := v.env.Formats, &v.record
	key, value := serde.Spec{Part: serde.Key}, serde.Spec{Part: serde.Value}
	if !source.Virtual && !source.Describe {
		key, value = v.env.Declared(source.Topic.Text)
		if err := cmp.Or(formats.CheckOverride(key, source.KeyFormat), formats.CheckOverride(value, source.ValueFormat)); err != nil {
			return err
		}
		key, value = key.As(source.KeyFormat), value.As(source.ValueFormat)
		v.headers = eval.MaskedHeaders{Of: r, Masker: formats.Masks().Topic(source.Topic.Text).Part(mask.Headers).Masker()}
	}
	r.Topic, r.ShowBad, r.Detecting = source.Topic.Text, v.ShowBad, value.Format == serde.Detect
	if r.KeyReader, err = formats.Reader(v.ctx, key); err == nil {
		r.ValueReader, err = formats.Reader(v.ctx, value)
	}
	return err
}

func (v *visitor) Visit(log *scan.Log, stored *batch.Record) error {
	if v.ScannedBytes > 0 {
		if size := v.sizeOf(stored); v.scannedBytes.Add(size)-size >= v.ScannedBytes {
			return stop(message.StopByteCap)
		}
	}
	if v.seen++; v.seen == 1 {
		v.unflushed.Store(v, nil)
	}
	r := &v.record
	r.Partition, r.LastOffset, r.Offset, r.Timestamp = log.Partition, log.End-1, stored.Offset, stored.Timestamp
	r.Key, r.Value, r.Headers = stored.Key, stored.Value, stored
	if v.headers.Masker != nil {
		v.headers.Stored, r.Headers = stored, &v.headers
	}
	if r.Next(); v.ValidateAll {
		r.Validate()
	}
	if v.filter(r) && usable(r) {
		if err := v.consumer.consume(v.ctx, r); err != nil {
			return err
		}
	}
	if r.Bad() == nil || r.Err() != nil {
		return r.Err()
	} else if v.FailOnBad && !v.ShowBad {
		return message.Invalid.Errorf("cannot read offset %d of partition %d of topic %q: %w; SET skip.bad.records=true passes over such records",
			r.Offset, r.Partition, r.Topic, r.Bad())
	}
	v.bad++
	return nil
}

func (v *visitor) Flush() error {
	v.scanned.Add(v.seen)
	v.skipped.Add(v.bad)
	v.seen, v.bad = 0, 0
	v.unflushed.Delete(v)
	return v.consumer.flush()
}

// sizeOf is coarse under a data policy, or a cap on the bytes read could measure a masked value.
func (v *visitor) sizeOf(stored *batch.Record) int64 {
	const step = 256
	size := int64(len(stored.Key) + len(stored.Value))
	if v.record.KeyReader.Masked() || v.record.ValueReader.Masked() {
		return (size/step + 1) * step
	}
	return size
}
