// Package run reads a topic and applies a plan to its records. Start with [Query].
package run

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// defaultPatience outlasts the election that follows a broker's crash, which Kafka notices after 9 s.
const defaultPatience = 15 * time.Second

// Query reads what existed when it started, oldest first within a partition.
//
// emit is called from one goroutine at a time and never after Query returns. It owns the rows,
// may block, and is also called with no rows to report progress. An error from it ends the query.
//
// A partition that cannot be read to its end gives an error that names it, once the others have
// been read. With an error the summary has its counts and ranges, but no reason.
func Query(ctx context.Context, client *kafka.Client, p *plan.Plan, limits message.QueryLimits, emit func([]message.Row, message.Progress) error) (message.QuerySummary, error) {
	return newScan(client, p, limits, emit).query(ctx)
}

func (s *scan) query(ctx context.Context) (message.QuerySummary, error) {
	err := s.run(ctx)
	summary := message.QuerySummary{Progress: s.output.progress, Ranges: s.ranges()}
	switch {
	case err == nil:
		summary.Reason = message.StopEnd
	case errors.Is(err, errEnoughRows) && s.plan.Limit != nil:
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
