package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"loupe/actors/internal/produce"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// query is one execution of a SELECT.
type query struct {
	*statement
	plan     *plan.Select
	partners *partners // nil without a join
	groups   *groups   // nil without aggregates
	output   *output
}

// Select sends a query's rows. Unless it is live, it reads what existed when it started.
//
// A partition that cannot be read to its end gives an error that names it, once the others have
// been read. Rows that need all the records, as groups and sorts do, are then not sent.
func (r *Run) Select(ctx context.Context, p *plan.Select) (message.StopReason, error) {
	rowCap := r.env.Limits.Rows
	if sendsTotals(p) || p.Live {
		rowCap = 0
	}
	if r.sent.RowLimit, r.sent.ByteCap = rowCap, cmp.Or(p.ScannedBytes, p.ReturnedBytes); p.Limit != nil {
		r.sent.RowLimit = p.Limit.Count
	}
	return r.statement(p.Options).execute(ctx, p, rowCap, func(rows []row) error {
		plain := make([]message.Row, len(rows))
		for i := range rows {
			plain[i] = rows[i].Row
		}
		return r.send(plain)
	})
}

// Copy returns a function that yields the drafts of INSERT ... SELECT. Each call of it reads the
// same stretch of the topics.
func (r *Run) Copy(p *plan.Select) func(context.Context, func(produce.Draft) error) error {
	s := r.statement(p.Options)
	return func(ctx context.Context, take func(produce.Draft) error) error {
		r.scanned.Store(0)
		r.skipped.Store(0)
		s.scannedBytes.Store(0)
		reason, err := s.execute(ctx, p, 0, func(rows []row) error {
			for _, row := range rows {
				if err := take(*row.draft); err != nil && row.Offset >= 0 {
					return fmt.Errorf("the row from offset %d of partition %d: %w", row.Offset, row.Partition, err)
				} else if err != nil {
					return err
				}
			}
			return r.send(nil)
		})
		if err == nil && reason != message.StopEnd && reason != message.StopLimit {
			return stop(reason) // a part of a copy must not pass for the whole
		}
		return err
	}
}

func (s *statement) execute(ctx context.Context, p *plan.Select, rowCap int64, deliver func([]row) error) (message.StopReason, error) {
	q := &query{statement: s, plan: p, output: newOutput(p, rowCap, s.env.Source.Budget, s.whileMasksHold(p, deliver))}
	defer q.output.close()
	if p.Groups != nil {
		q.groups = newGroups(p, s.env.Source.Budget)
		defer q.groups.ledger.Close()
	}
	if p.Join != nil {
		q.partners = newPartners(p.Join, s.env.Source.Budget)
		defer q.partners.ledger.Close()
	}
	err := q.run(ctx)
	if reason, stopped := errors.AsType[stop](err); stopped {
		return message.StopReason(reason), nil
	} else if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return message.StopEnd, nil
}

func (q *query) run(ctx context.Context) error {
	reading, end := q.timed(ctx)
	defer end(nil)
	cause := func(err error) error {
		if err != nil && reading.Err() != nil {
			return context.Cause(reading)
		}
		return err
	}
	if q.partners != nil {
		// With only some partners, rows would be wrong and not just missing.
		if err := cause(q.partners.load(reading, q)); err != nil {
			return err
		}
	}
	stopWatching := q.watch(reading, end)
	err := cause(q.readAll(reading))
	stopWatching()
	// A cap that the statement set itself asks for an answer from what was read by then.
	if _, stopped := errors.AsType[stop](err); err != nil && (!stopped || q.plan.Into != nil) {
		return err
	}
	if finishErr := q.finish(ctx); finishErr != nil && (err == nil || !errors.As(finishErr, new(stop))) {
		return finishErr
	}
	return err
}

func (q *query) readAll(ctx context.Context) error {
	request := scan.Request{Narrowing: q.plan.From.Narrowing, Located: q.output.begin}
	switch {
	case q.Live:
		return q.follow(ctx, request)
	case q.plan.Newest != 0:
		return q.readBackwards(ctx, request)
	}
	return q.readRows(ctx, request)
}

func (q *query) readRows(ctx context.Context, request scan.Request) error {
	return q.read(ctx, q.plan.From, request, func() consumer { return &worker{query: q} })
}

func (q *query) finish(ctx context.Context) error {
	if q.groups != nil {
		if err := q.sendGroups(ctx); err != nil {
			return err
		}
	}
	return q.output.finish()
}
