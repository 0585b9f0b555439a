package scan

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// Go's scheduler gives every busy goroutine its slice in turn, so behind hundreds of workers a
// login or a sweep would wait for seconds at each step. Workers therefore queue here instead.
const (
	turnLength = 10 * time.Millisecond
	// earlyTurns are taken in a queue of their own, so that a small read is not behind the large ones.
	earlyTurns = 8
)

var (
	earlyQueue = make(chan struct{}, runtime.GOMAXPROCS(0))
	// It has room for more than the cores, because a worker may spend its turn waiting for a client.
	laterQueue = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
)

// turn is leave to compute. It runs out by itself, so a worker that blocks holds up no other.
type turn struct {
	queue chan struct{}
	timer *time.Timer
	over  atomic.Bool
}

func (s *Scan) awaitTurn(ctx context.Context) (*turn, error) {
	t := &turn{queue: laterQueue}
	if s.turns.Add(1) <= earlyTurns {
		t.queue = earlyQueue
	}
	select {
	case t.queue <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t.timer = time.AfterFunc(turnLength, t.runOut)
	return t, nil
}

func (t *turn) runOut() {
	t.over.Store(true)
	<-t.queue
}

// end gives up what is left of a turn, which may be nil.
func (t *turn) end() {
	if t != nil && t.timer.Stop() {
		t.runOut()
	}
}
