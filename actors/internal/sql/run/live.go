package run

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

const (
	// totalsEvery is how often the groups that have changed are sent, while they are running totals.
	totalsEvery = time.Second
	watchEvery  = 100 * time.Millisecond
)

// follow starts at the end, unless the statement or the caller says where.
func (q *query) follow(ctx context.Context, request scan.Request) error {
	var resumed map[int32]int64
	if q.env.Resume != nil && !q.plan.From.HasStart {
		var err error
		if resumed, err = q.env.Resume(ctx, q.plan.From.Topic.Text); err != nil {
			return err
		}
	}
	request.Follow, request.Narrowing = true, func(log scan.Log) scan.Reach {
		start := scan.Whole(log)
		if offset, ok := resumed[log.Partition]; ok {
			start.From = offset
		} else if !q.FromStart && !q.plan.From.HasStart {
			start.From = log.End
		}
		return scan.Both(start, q.plan.From.Narrowing(log))
	}
	return q.readRows(ctx, request)
}

// sendsTotals is false for a query with an end and a LIMIT, whose last row would be a partial total.
func sendsTotals(p *plan.Select) bool {
	return p.Groups != nil && p.Order == nil && (p.Live || p.RunningTotals && p.Limit == nil)
}

// watch does what goes by the clock while a query reads. Nothing is sent after its result returns.
func (q *query) watch(ctx context.Context, end context.CancelCauseFunc) (stopWatching func()) {
	watchesIdle := q.Live && q.Idle > 0
	if !sendsTotals(q.plan) && !watchesIdle {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				end(&scan.PanicError{Cause: fmt.Sprint(cause), Stack: debug.Stack()})
			}
		}()
		totals, looks := time.Tick(totalsEvery), time.Tick(watchEvery)
		for scanned, since := q.scanned.Load(), time.Now(); ; {
			select {
			case <-quit:
				return
			case <-totals:
				if !sendsTotals(q.plan) {
					continue
				} else if err := q.sendGroups(ctx); err != nil {
					end(err)
				}
			case now := <-looks:
				if latest := q.scanned.Load(); latest != scanned || q.output.isBusy() {
					scanned, since = latest, now
				} else if watchesIdle && now.Sub(since) >= q.Idle {
					end(stop(message.StopIdle))
				}
			}
		}
	}()
	return func() { close(quit); <-done }
}
