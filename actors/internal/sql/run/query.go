// Package run reads a topic and applies a plan to its records. Start with [Query].
package run

import (
	"context"
	"errors"
	"sync/atomic"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// Query reads what existed when it started, oldest first within a partition.
//
// emit is called from one goroutine at a time and never after Query returns. It owns the rows,
// may block, and is also called with no rows to report progress. An error from it ends the query.
//
// A partition that cannot be read to its end gives an error that names it, once the others have
// been read. With an error the summary has its counts and ranges, but no reason.
func Query(ctx context.Context, source scan.Source, p *plan.Plan, limits message.QueryLimits, emit func([]message.Row, message.Progress) error) (message.QuerySummary, error) {
	out := newOutput(emit, 0, limits.Rows)
	if p.Limit != nil {
		out = newOutput(emit, p.Limit.Skip, p.Limit.Count)
	}
	source.Fetched = new(atomic.Int64)
	s, err := source.Open(ctx, p.Topic)
	if err != nil {
		return message.QuerySummary{}, err
	}
	err = s.Read(ctx, scan.Request{Narrowing: p.Narrowing, NewVisitor: func() (scan.Visitor, error) { return &worker{plan: p, output: out}, nil }})
	out.progress.Fetched = source.Fetched.Load()
	summary := message.QuerySummary{Progress: out.progress, Ranges: s.Ranges()}
	switch {
	case err == nil:
		summary.Reason = message.StopEnd
	case errors.Is(err, errEnoughRows) && p.Limit != nil:
		summary.Reason = message.StopLimit
	case errors.Is(err, errEnoughRows):
		summary.Reason = message.StopRowCap
	case ctx.Err() != nil:
		return summary, ctx.Err()
	default:
		return summary, err
	}
	return summary, nil
}
