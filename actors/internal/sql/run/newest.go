package run

import (
	"context"
	"math"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
)

const (
	firstWindow, largestFirstWindow = 16, 4096
	windowGrowth                    = 4
)

// readBackwards reads ever larger windows from each partition's end, until nothing before them
// could displace a row that the sort holds. The broker says where that is for a time, so the
// result is exact even if timestamps are out of order.
func (q *query) readBackwards(ctx context.Context, request scan.Request) error {
	opened, err := q.open(ctx, q.plan.From.Topic.Text)
	if err != nil {
		return err
	}
	unread := make(map[int32]int64) // where each partition's last window began
	done := make(map[int32]bool)
	for width := min(max(q.output.wanted, firstWindow), largestFirstWindow); ; width = min(width, math.MaxInt32) * windowGrowth {
		useful := q.usefulReach()
		window := func(log scan.Log) scan.Reach {
			to, begun := unread[log.Partition]
			if begun {
				return scan.Reach{From: to - width, To: to}
			}
			// The first window has no end, so that the scan knows what a transaction hides.
			return scan.Reach{From: min(log.End, q.plan.From.Narrowing(log).To) - width, To: math.MaxInt64}
		}
		request.Narrowing = func(log scan.Log) scan.Reach {
			reach := scan.Both(useful, q.plan.From.Narrowing(log))
			if done[log.Partition] {
				return scan.Reach{}
			} else if !log.Located {
				return reach
			}
			return scan.Both(reach, window(log))
		}
		if err := q.readRows(ctx, request); err != nil {
			return err
		}
		more := false
		for _, log := range opened.Logs() {
			from := window(log).From
			began, read := opened.Beginning(log.Partition)
			unread[log.Partition], done[log.Partition] = from, !read || began > from || from <= log.Begin
			more = more || !done[log.Partition]
		}
		if !more {
			return nil
		}
	}
}

func (q *query) usefulReach() scan.Reach {
	reach := scan.Whole(scan.Log{})
	if last := q.output.lastKept(); last != nil && q.plan.Newest == plan.NewestByOffset {
		reach.From = last.Offset
	} else if last != nil {
		reach.Since = max(last.Timestamp, 0)
	}
	return reach
}
