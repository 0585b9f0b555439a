package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"loupe/actors/internal/memory"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// row is a result on its way out.
type row struct {
	message.Row
	order   []value.Value  // its keys for ORDER BY
	arrival int64          // at the sort
	draft   *produce.Draft // for INSERT ... SELECT
}

func (r *row) size() int64 {
	size := 2*entryBytes + sizeOf(r.Row) + sizeOfAll(r.order)
	if d := r.draft; d != nil {
		size += 2*entryBytes + d.Key.Size() + d.Value.Size() + d.Headers.Size() + int64(len(d.Key.Stored)+len(d.Value.Stored))
	}
	return size
}

// output is where the workers' rows meet. It applies DISTINCT, ORDER BY, LIMIT and the caps.
type output struct {
	plan    *plan.Select
	deliver func([]row) error
	wanted  int64 // no more rows than this can matter

	// mu guards the fields below. It is held while deliver runs, which is how a slow reader
	// holds back every fetch.
	mu            sync.Mutex
	ledger        memory.Ledger
	seen          map[string]struct{}
	sorter        *sorter // nil without ORDER BY
	toSkip, room  int64
	bytes         int64
	sampled       int64
	samplingUntil time.Time
	ended         error
}

func newOutput(p *plan.Select, rowCap int64, budget *memory.Budget, deliver func([]row) error) *output {
	o := &output{plan: p, deliver: deliver, ledger: memory.Ledger{Budget: budget}, seen: make(map[string]struct{})}
	const plenty = math.MaxInt64 / 8
	if p.Limit != nil {
		o.toSkip, o.room = min(p.Limit.Skip, plenty), min(p.Limit.Count, plenty)
		o.wanted = o.toSkip + o.room
	} else {
		o.room = cmp.Or(min(rowCap, plenty), plenty)
		o.wanted = o.room + 1 // the one more shows that the cap left something out
	}
	if p.Order != nil {
		o.sorter = &sorter{keys: p.Order, wanted: o.wanted}
	}
	return o
}

func (o *output) close() { o.ledger.Close() }

func (o *output) isBusy() bool {
	if !o.mu.TryLock() {
		return true
	}
	o.mu.Unlock()
	return false
}

// begin reports progress before the first record, and ends a query that wants no rows.
func (o *output) begin() error { return o.accept(context.Background(), nil) }

// accept returns an error once no more rows are wanted.
func (o *output) accept(ctx context.Context, rows []row) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended != nil {
		return o.ended
	}
	var grown int64
	if o.plan.Distinct {
		rows = slices.DeleteFunc(rows, func(r row) bool {
			identity := string(value.FromJSON(string(r.Value)).AppendIdentity(nil))
			_, repeated := o.seen[identity]
			if !repeated {
				o.seen[identity], grown = struct{}{}, grown+entryBytes/2+int64(len(identity))
			}
			return repeated
		})
	}
	if o.sorter != nil {
		rows, grown = nil, grown+o.sorter.add(rows)
	}
	if grown != 0 {
		if err := o.ledger.Add(ctx, grown); err != nil {
			o.ended = fmt.Errorf("to sort rows or tell them apart, %w", err)
			return o.ended
		}
	}
	o.ended = o.send(rows)
	return o.ended
}

// finish sends the sorted rows.
func (o *output) finish() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sorter != nil && o.ended == nil {
		o.sorter.settle()
		for rows := range slices.Chunk(o.sorter.rows, chunkRows) {
			if o.ended = o.send(rows); o.ended != nil {
				break
			}
		}
	}
	return o.ended
}

func (o *output) send(rows []row) error {
	var reason error
	kept := rows[:0:0]
	for _, r := range rows {
		size := sizeOf(r.Row)
		if !o.isInSample() {
			continue
		} else if o.toSkip > 0 {
			o.toSkip--
			continue
		} else if o.room == 0 {
			reason = stop(message.StopRowCap)
			break
		} else if most := o.plan.ReturnedBytes; most > 0 && o.bytes > 0 && o.bytes+size > most {
			reason = stop(message.StopByteCap)
			break
		}
		kept, o.room, o.bytes = append(kept, r), o.room-1, o.bytes+size
	}
	if o.room == 0 && o.plan.Limit != nil {
		reason = stop(message.StopLimit)
	}
	return cmp.Or(o.deliver(kept), reason)
}

func (o *output) isInSample() bool {
	if !o.plan.Live || o.plan.SampleRows == 0 {
		return true
	}
	if now := time.Now(); !now.Before(o.samplingUntil) {
		o.sampled, o.samplingUntil = 0, now.Add(cmp.Or(o.plan.SampleWindow, time.Second))
	}
	o.sampled++
	return o.sampled <= o.plan.SampleRows
}

// mayKeep spares a worker from making a row that the sort would drop.
func (o *output) mayKeep(r *row) bool {
	last := o.sorter.last.Load()
	return last == nil || o.sorter.compare(r, last) <= 0
}

// lastKept returns the last of the wanted rows so far, or nil if there are not that many yet.
func (o *output) lastKept() *row {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sorter.settle()
	return o.sorter.last.Load()
}
