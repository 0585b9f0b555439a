package session

import (
	"context"
	"runtime/debug"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/state"
)

// agent does work for one caller, outside the actor.
type agent struct {
	Config
	sessions *entity.Self
	caller   message.Caller
	query    int64 // zero outside a query
}

func (s *sessions) actFor(caller message.Caller) *agent {
	return &agent{Config: s.config, sessions: s.self, caller: caller}
}

// ask puts a question to one of the environment's other actors, in the caller's name.
func ask[R any](ctx context.Context, a *agent, question message.Question[R]) (R, error) {
	return message.Ask(ctx, a.caller, question, a.sessions.Sibling(question.To()).Put)
}

// apart is entity.Go for work on one user's text. A panic in it fails only that question, where
// a crash of this actor would end everybody's queries.
func apart[T any](s *sessions, asked message.Asked, work func(context.Context) (T, error), then func(T, error)) {
	entity.Go(s.self, asked, func(ctx context.Context) (result T, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.self.Log().Error("a statement crashed", "panic", cause, "stack", string(debug.Stack()))
				err = errCrashed
			}
		}()
		return work(ctx)
	}, then)
}

// plans is apart for planning, of which only a little is done at once: a statement may be a megabyte long.
func plans[T any](s *sessions, asked message.Asked, work func(context.Context) (T, error), then func(T, error)) {
	apart(s, asked, func(ctx context.Context) (none T, err error) {
		select {
		case s.planning <- struct{}{}:
			defer func() { <-s.planning }()
			return work(ctx)
		case <-ctx.Done():
			return none, message.Unavailable.Errorf("%w", context.Cause(ctx))
		}
	}, then)
}

func (s *sessions) compile(asked message.Asked, text string, live bool, then func(*plan.Script)) {
	plans(s, asked, func(context.Context) (*plan.Script, error) {
		script, err := plan.Compile(text, s.config.Limits, live)
		if masks := s.self.Masks(); err == nil && !masks.Empty() {
			script.Text = plan.Redact(text, s.config.Limits.Nesting, masks, s.isKnown)
		}
		return script, err
	}, func(script *plan.Script, err error) {
		if err != nil {
			asked.Fail(err)
			return
		}
		then(script)
	})
}

func (s *sessions) isKnown(topic string) bool {
	return entity.Slice(s.self, func(e state.Environment) bool { _, known := e.Topics[topic]; return known })
}
