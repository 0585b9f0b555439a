package scan

import (
	"context"
	"errors"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka/batch"
)

// crew lends workers. It lends the last one back first, so no more hold buffers than work at once.
type crew struct {
	reading *reading
	busy    chan struct{}
	outsize chan struct{} // held by the one worker that is over its share of memory
	mu      sync.Mutex    // guards idle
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
	w.shrink()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, w)
	<-c.busy
}

// worker holds the buffers and the visitor that one fetch needs. It serves one goroutine at a time.
type worker struct {
	reading *reading
	visitor Visitor // nil until the first fetch, and again after an outsize one
	buffers
}

// prepare returns how much of size the worker may fetch.
func (w *worker) prepare(ctx context.Context, size int32) (int32, error) {
	source := w.reading.source
	if w.visitor == nil {
		var err error
		if w.visitor, err = w.reading.request.NewVisitor(); err != nil {
			return 0, err
		}
		w.allowance, w.decoder.MaxBytes = max(w.allowance, firstFetchBytes), source.BatchBytes
	}
	if source.Rate != nil {
		size = min(size, int32(source.Rate.Burst()))
	}
	if more := int64(size) - w.allowance; more > 0 && source.Budget.TakeSpare(more) {
		w.allowance, w.held = w.allowance+more, w.held+more
	}
	return int32(min(int64(size), w.allowance)), w.account(ctx)
}

// process visits the records in one partition's response and moves the partition on.
// It returns only the errors that end the whole read.
func (w *worker) process(ctx context.Context, p *partition, response *kmsg.FetchResponseTopicPartition) error {
	meter, before := w.reading.source.Meter, p.next
	meter.Fetched.Add(int64(len(response.RecordBatches)))
	turn, stop := w.reading.awaitTurn(ctx)
	if stop != nil {
		return stop
	}
	defer func() { turn.end() }()
	w.decoder.Grow = func(more int64) error {
		w.unpacked += more
		stop = w.account(ctx)
		return stop
	}
	next, err := w.decoder.Decode(response, p.next, p.end, func(r *batch.Record) bool {
		if size := int64(len(r.Key) + len(r.Value)); size > w.record {
			w.record = size + size/8 // the next is often a little larger
			stop = w.account(ctx)
		}
		if stop == nil && turn.over.Load() {
			turn, stop = w.reading.awaitTurn(ctx)
		}
		if stop == nil {
			stop = ctx.Err()
		}
		if stop == nil {
			stop = w.visitor.Visit(p.log, r)
		}
		return stop == nil
	})
	turn.end() // a flush may wait for the client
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
