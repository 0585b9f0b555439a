package scan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"loupe/actors/message"
)

const (
	// partitionsPerFetch spares a broker from looking at partitions for which there is no room.
	partitionsPerFetch = 128
	// followingPass is how often a scan that follows looks for new partitions.
	followingPass = 5 * time.Second
)

// reading is one call to Read.
type reading struct {
	*Scan
	request    Request
	partitions map[int32]*partition
	workers    *crew

	passEnds time.Time   // only when following
	trouble  atomic.Bool // a partition has failed in this pass
}

func newReading(s *Scan, request Request) *reading {
	r := &reading{Scan: s, request: request, partitions: make(map[int32]*partition)}
	r.workers = &crew{reading: r, busy: make(chan struct{}, s.source.Parallel), outsize: make(chan struct{}, 1)}
	return r
}

func (r *reading) close() {
	for _, w := range r.workers.idle {
		r.source.Budget.Release(w.held)
	}
	for id, p := range r.partitions {
		if p.log == nil {
			continue
		}
		covered := message.OffsetRange{Partition: id, Begin: p.begin, End: p.end, Withheld: p.withheld}
		if r.request.Follow {
			covered.End = p.next
		}
		if earlier, ok := r.covered[id]; ok {
			covered.Begin, covered.End = min(covered.Begin, earlier.Begin), max(covered.End, earlier.End)
			covered.Withheld = max(covered.Withheld, earlier.Withheld)
		}
		r.covered[id] = covered
	}
}

func (r *reading) inOrder() []*partition {
	return slices.SortedFunc(maps.Values(r.partitions), func(a, b *partition) int { return cmp.Compare(a.id, b.id) })
}

// pass returns only the errors that end the whole read. A partition keeps its own.
func (r *reading) pass(ctx context.Context, pending []*partition) error {
	byLeader := map[int32][]*partition{}
	for _, p := range pending {
		if p.readable() {
			byLeader[p.leader] = append(byLeader[p.leader], p)
		}
	}
	r.passEnds = time.Now().Add(followingPass)
	r.trouble.Store(slices.ContainsFunc(pending, func(p *partition) bool { return p.err != nil }))
	group, ctx := errgroup.WithContext(ctx)
	for leader, partitions := range byLeader {
		// With few brokers, one lane each would leave cores idle while it waits for a response.
		lanes := max(1, r.source.Parallel/len(byLeader))
		if r.request.Follow {
			lanes = 1
		}
		for queue := range slices.Chunk(partitions, (len(partitions)+lanes-1)/lanes) {
			group.Go(func() (err error) {
				defer func() {
					if cause := recover(); cause != nil {
						err = &PanicError{Cause: fmt.Sprint(cause), Stack: debug.Stack()}
					}
				}()
				return r.readLane(ctx, leader, queue)
			})
		}
	}
	return group.Wait()
}

// readLane fetches from one broker until each partition in the queue has ended or failed.
func (r *reading) readLane(ctx context.Context, leader int32, queue []*partition) error {
	for size, unasked := int32(firstFetchBytes), len(queue); len(queue) > 0; {
		asked := min(len(queue), partitionsPerFetch)
		served, waiting, err := r.fetch(ctx, leader, size, queue[:asked])
		if err != nil {
			return err
		}
		if len(served) > 0 {
			size = min(fetchGrowth*size, largestFetchBytes)
		}
		// A broker fills partitions in order, so those that it served go to the back.
		if len(served) > 0 || !r.request.Follow {
			queue = slices.Concat(waiting, queue[asked:], served)
		} else {
			queue = slices.Concat(queue[asked:], waiting)
		}
		queue = slices.DeleteFunc(queue, func(p *partition) bool { return !p.readable() })
		if unasked -= asked; r.request.Follow && unasked <= 0 && (r.trouble.Load() || time.Now().After(r.passEnds)) {
			break
		}
	}
	return nil
}

// PanicError is a panic on one of a scan's goroutines. The stack is for the log, not the user.
type PanicError struct {
	Cause string
	Stack []byte
}

func (e *PanicError) Error() string { return "the query hit an internal error: " + e.Cause }
