package worker

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// staleAfter bounds how long a worker can go on without a data policy that it has not heard of.
const staleAfter = time.Minute

var errStale = errors.New("the server has not confirmed the assignment for a minute")

// grant is an assignment and its age. It never changes.
type grant struct {
	message.Assignment
	masks   *mask.Set
	asked   time.Time // when the request was sent, since the answer may have been delayed
	revoked bool
}

// left goes by both clocks, as the monotonic one stands still while a machine is suspended.
func (g *grant) left() time.Duration {
	now := time.Now()
	return staleAfter - max(now.Sub(g.asked), now.Round(0).Sub(g.asked))
}

// lease holds the latest grant, or nil before the first. One goroutine writes it.
type lease struct {
	atomic.Pointer[grant]
	changed chan struct{}
}

func (l *lease) renew(a message.Assignment, asked time.Time) {
	next := &grant{Assignment: a, asked: asked}
	// Readers take a new pointer for new policies.
	if last := l.Load(); last != nil && reflect.DeepEqual(last.Policies, a.Policies) {
		next.masks = last.masks
	} else {
		next.masks = mask.New(a.Policies)
	}
	l.set(next)
}

func (l *lease) revoke() {
	next := *l.Load()
	next.revoked = true
	l.set(&next)
}

func (l *lease) set(g *grant) {
	l.Store(g)
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *lease) masks() *mask.Set { return l.Load().masks }

func (l *lease) declared(topic string) (event.Formats, bool) {
	formats, ok := l.Load().Declared[topic]
	return formats, ok
}

// guard makes each task check the lease itself. After a freeze, a runner may wake before any timer.
func (l *lease) guard(topology stream.Topology) stream.Topology {
	topology.Stages = slices.Clone(topology.Stages)
	for i, stage := range topology.Stages {
		topology.Stages[i].NewTask = func(ctx context.Context, with stream.Tools) (stream.Task, error) {
			task, err := stage.NewTask(ctx, with)
			if err != nil {
				return nil, err
			}
			return guardedTask{task, l}, nil
		}
	}
	return topology
}

type guardedTask struct {
	stream.Task
	lease *lease
}

// Process reads only the monotonic clock, which is cheaper. Flush comes before any commit.
func (t guardedTask) Process(input int, r *eval.Stored) error {
	if held := t.lease.Load(); held.revoked || time.Since(held.asked) >= staleAfter {
		return errStale
	}
	return t.Task.Process(input, r)
}

func (t guardedTask) Flush() error {
	if held := t.lease.Load(); held.revoked || held.left() <= 0 {
		return errStale
	}
	return t.Task.Flush()
}
