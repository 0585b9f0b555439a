package session

import (
	"context"

	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

const (
	parallelPlans = 4
	// A statement longer than longText counts against the queries' memory. Each of its bytes may cost
	// planningBytes while it is planned, and a part of that for as long as the plan is kept.
	longText      = 32 << 10
	planningBytes = 256
	keptBytes     = 64
)

// plans is apart for planning, of which only a little is done at once: a statement may be a megabyte long.
// keptUntil is nil unless the plan outlives work.
func plans[T any](s *sessions, asked message.Asked, text string, keptUntil context.Context, work func(context.Context) (T, error), then func(T, error)) {
	apart(s, asked, func(ctx context.Context) (none T, err error) {
		planned, err := s.reserve(ctx, int64(len(text)), keptUntil)
		if err != nil {
			return none, err
		}
		defer planned()
		select {
		case s.planning <- struct{}{}:
			defer func() { <-s.planning }()
			return work(ctx)
		case <-ctx.Done():
			return none, message.Unavailable.Errorf("%w", context.Cause(ctx))
		}
	}, then)
}

// reserve waits for room to plan a text.
func (s *sessions) reserve(ctx context.Context, length int64, keptUntil context.Context) (planned func(), err error) {
	if length <= longText || length > s.config.Limits.TextBytes { // the planner refuses that unread
		return func() {}, nil
	}
	budget, most := s.config.Memory.Open(), min(planningBytes*length, s.config.Limits.Memory, s.config.Limits.TotalMemory)
	if err := budget.Grow(ctx, most); err != nil {
		if budget.Close(); ctx.Err() != nil {
			err = message.Unavailable.Errorf("there was no room to plan so long a statement (limits.totalQueryMemory): %w", context.Cause(ctx))
		}
		return nil, err
	} else if keptUntil == nil {
		return budget.Close, nil
	}
	return func() {
		budget.MarkEndless() // its query has a budget of its own, and may be waiting
		budget.Release(most - most*keptBytes/planningBytes)
		context.AfterFunc(keptUntil, budget.Close)
	}, nil
}

func (s *sessions) compile(m *message.StartQuery, then func(*plan.Script)) {
	plans(s, m, m.SQL, m.Reader, func(context.Context) (*plan.Script, error) {
		script, err := plan.Compile(m.SQL, s.config.Limits, m.Live)
		if masks := s.self.Masks(); err == nil && !masks.Empty() {
			script.Text = plan.Redact(m.SQL, s.config.Limits.Nesting, masks, s.isKnown)
		}
		return script, err
	}, func(script *plan.Script, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		then(script)
	})
}
