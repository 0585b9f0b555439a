package scan

import (
	"context"
	"errors"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/kafka/batch"
)

// keptBytes is the largest buffer that a worker keeps between fetches.
const keptBytes = 4 * largestFetchBytes

// crew lends workers. It lends the last one back first, so no more hold buffers than work at once.
type crew struct {
	reading *reading
	busy    chan struct{}
	mu      sync.Mutex // guards idle
	idle    []*worker
}

func (c *crew) take(ctx context.Context) (*worker, error) {
	select {
	case c.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		return &worker{reading: c.reading}, nil
	}
	w := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return w, nil
}

func (c *crew) put(w *worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, w)
	<-c.busy
}

// worker holds the buffers and the visitor that one fetch needs. It serves one goroutine at a time.
type worker struct {
	reading  *reading
	visitor  Visitor // nil until the first fetch
	response kafka.Buffer
	decoder  batch.Decoder

	allowance int64 // the largest fetch that it has memory for
	unpacked  int64 // the size of the decoder's buffer
	held      int64 // of the budget
}

// prepare returns how much of size the worker may fetch.
func (w *worker) prepare(ctx context.Context, size int32) (int32, error) {
	source := w.reading.source
	if w.visitor == nil {
		var err error
		if w.visitor, err = w.reading.request.NewVisitor(); err != nil {
			return 0, err
		}
		w.allowance, w.decoder.MaxBytes = firstFetchBytes, source.BatchBytes
	}
	if source.Rate != nil {
		size = min(size, int32(source.Rate.Burst()))
	}
	if more := int64(size) - w.allowance; more > 0 && source.Budget.TakeSpare(more) {
		w.allowance, w.held = w.allowance+more, w.held+more
	}
	return int32(min(int64(size), w.allowance)), w.account(ctx, 0)
}

// account brings the budget in line with the buffers, and with one that is about to grow by more.
func (w *worker) account(ctx context.Context, more int64) error {
	needed := max(w.allowance, w.response.Size()) + w.unpacked + more
	err := w.reading.source.Budget.Grow(ctx, needed-w.held)
	if err == nil {
		w.held, w.unpacked = needed, w.unpacked+more
	}
	return err
}

// shrink drops the buffers that one outsize batch has left behind.
func (w *worker) shrink() {
	if w.response.Size() > keptBytes || w.unpacked > keptBytes {
		w.reading.source.Budget.Release(w.held - w.allowance)
		w.response, w.decoder = kafka.Buffer{}, batch.Decoder{MaxBytes: w.decoder.MaxBytes}
		w.unpacked, w.held = 0, w.allowance
	}
}

// process visits the records in one partition's response and moves the partition on.
// It returns only the errors that end the whole read.
func (w *worker) process(ctx context.Context, p *partition, response *kmsg.FetchResponseTopicPartition) error {
	meter, before := w.reading.source.Meter, p.next
	meter.Fetched.Add(int64(len(response.RecordBatches)))
	var stop error
	w.decoder.Grow = func(more int64) error {
		stop = w.account(ctx, more)
		return stop
	}
	next, err := w.decoder.Decode(response, p.next, p.end, func(r *batch.Record) bool {
		if stop = ctx.Err(); stop == nil {
			stop = w.visitor.Visit(p.log, r)
		}
		return stop == nil
	})
	if errors.Is(stop, ErrPartitionDone) {
		next, p.end, stop = next-1, next-1, nil
	}
	p.advanceTo(next)
	meter.Covered.Add(p.next - before)
	if stop != nil {
		return stop
	}
	p.err = err
	return w.visitor.Flush()
}
