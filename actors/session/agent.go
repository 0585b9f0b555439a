package session

import (
	"context"
	"runtime/debug"

	"loupe/actors/internal/entity"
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

func (s *sessions) isKnown(topic string) bool {
	return entity.Slice(s.self, func(e state.Environment) bool { _, known := e.Topics[topic]; return known })
}
