// Package batch decodes the record batches of a fetch response without copying records.
// Start with [Decoder.Decode].
package batch

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrCorrupt is wrapped by the error for a batch whose bytes are damaged.
var ErrCorrupt = errors.New("corrupt data")

// Decoder reads fetched partitions. It reuses its buffers, so it serves one goroutine at a time.
type Decoder struct {
	// MaxBytes caps the decompressed size of one batch. It must be positive.
	MaxBytes int64
	// Grow, if set, is asked before the decompression buffer grows, and may refuse.
	Grow func(more int64) error

	decompressor decompressor
	aborted      abortedTransactions
	record       Record
}

// Decode visits the committed data records with from <= offset < end and returns the offset to
// fetch next, which lies between from and end. A record is valid only during visit; false stops.
//
// Markers, aborted records and compacted gaps are not visited but move the offset on. A batch that
// the fetch size cut short is left for the next fetch. The offset is valid even with an error.
// Decode does not look at p.ErrorCode.
func (d *Decoder) Decode(p *kmsg.FetchResponseTopicPartition, from, end int64, visit func(*Record) bool) (next int64, err error) {
	d.aborted.reset(p.AbortedTransactions)
	w := walk{next: from, end: end, visit: visit}
	for rest := p.RecordBatches; w.next < end && !w.stopped; {
		var b recordBatch
		if b, rest, err = cutBatch(rest); err == nil && b != nil {
			err = d.decodeBatch(b, &w)
		}
		if err != nil {
			return w.next, fmt.Errorf("record batch at offset %d: %w", w.next, err)
		}
		if b == nil {
			break
		}
	}
	return w.next, nil
}

// walk is the state of one call to Decode.
type walk struct {
	next, end int64
	visit     func(*Record) bool
	stopped   bool
}

func (d *Decoder) decodeBatch(b recordBatch, w *walk) error {
	var err error
	d.aborted.beginUpTo(b.lastOffset())
	switch {
	case b.count() == 0:
	case b.isControl():
		err = d.readMarker(b)
	case b.isTransactional() && d.aborted.isOpen(b.producer()):
	default:
		err = d.visitRecords(b, w)
	}
	if err == nil && !w.stopped {
		// A batch keeps its last offset even when compaction has removed that record.
		w.next = max(w.next, min(b.lastOffset()+1, w.end))
	}
	return err
}

func (d *Decoder) visitRecords(b recordBatch, w *walk) error {
	data, err := d.decompressor.decompress(b.codec(), b.payload(), d.MaxBytes, d.Grow)
	if err != nil {
		return err
	}
	for range b.count() {
		if data, err = d.record.read(b, data); err != nil {
			return err
		}
		if d.record.Offset >= w.end {
			return nil
		}
		if d.record.Offset < w.next {
			continue
		}
		w.next = d.record.Offset + 1
		if !w.visit(&d.record) {
			w.stopped = true
			return nil
		}
	}
	if len(data) > 0 {
		return fmt.Errorf("%w: %d bytes follow the last record", ErrCorrupt, len(data))
	}
	return nil
}

func (d *Decoder) readMarker(b recordBatch) error {
	data, err := d.decompressor.decompress(b.codec(), b.payload(), d.MaxBytes, d.Grow)
	if err != nil {
		return err
	}
	if _, err := d.record.read(b, data); err != nil {
		return err
	}
	if isAbortMarker(d.record.Key) {
		d.aborted.end(b.producer())
	}
	return nil
}
