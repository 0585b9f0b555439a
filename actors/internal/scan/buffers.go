package scan

import (
	"context"
	"runtime"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/kafka/batch"
)

const (
	// keptBytes is the largest buffer that a worker keeps between fetches.
	keptBytes = 4 * largestFetchBytes
	// collectedBytes is so much garbage that it is worth a collection of its own.
	collectedBytes = 64 << 20
	// recordCopies is how often a visitor may hold a record: decoded, as a row in the making, and
	// as one on its way to the client.
	recordCopies = 3
)

// buffers is a worker's memory. It is counted before it is allocated, so that a worker which waits
// for room holds nothing that the budget does not know of.
type buffers struct {
	response kafka.Buffer
	decoder  batch.Decoder

	allowance int64 // the largest fetch that it may ask for
	received  int64 // the largest response that it has memory for; one batch can exceed the allowance
	unpacked  int64 // what the decoder holds
	record    int64 // the largest that its visitor has memory for
	held      int64 // of the budget
	outsize   bool  // it has the crew's leave to be so
}

func (w *worker) needed() int64 {
	// The cap lets any record be read that limits.recordBatch admits.
	return max(w.allowance, w.received) + w.unpacked + min(recordCopies*w.record, w.reading.source.Budget.Limit()/4)
}

// share is the most that all the workers of a query can hold at once, each, with half to spare.
func (w *worker) share() int64 {
	return w.allowance + w.reading.source.Budget.Limit()/(2*MostParallel)
}

// account brings the budget in line with the sizes above. Workers that need more than their share
// go one at a time, so that a query whose batches fit singly does not fail for reading in parallel.
func (w *worker) account(ctx context.Context) error {
	needed := w.needed()
	if needed > w.share() && !w.outsize {
		select {
		case w.reading.workers.outsize <- struct{}{}:
			w.outsize = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := w.reading.source.Budget.Grow(ctx, needed-w.held)
	if err == nil {
		w.held = needed
	}
	return err
}

// shrink drops the buffers that one outsize batch has left behind.
func (w *worker) shrink() {
	if !w.outsize && w.received <= keptBytes && w.unpacked <= keptBytes {
		return
	}
	held, kept, outsize := w.held, min(w.held, w.allowance), w.outsize
	w.visitor = nil // it still points at the last record
	w.buffers = buffers{allowance: w.allowance, held: kept}
	if held > collectedBytes {
		runtime.GC() // or the next query would allocate as much again before this is gone
	}
	w.reading.source.Budget.Release(held - kept)
	if outsize {
		<-w.reading.workers.outsize
	}
}
