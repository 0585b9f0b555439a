package schema

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// settlePause lets a call that timed out end, and a registry that is down come back.
	settlePause = 3 * time.Second
	// A node that is not the registry's leader learns of a change a moment late.
	mostLooks = 5
	lookPause = 100 * time.Millisecond
)

// operation gives a change a few looks to show. An error from look overrides its outcome.
func operation[T any](action event.Action[T], look func(context.Context, event.Request[T]) (event.Outcome, *T, error)) entity.Operation[T] {
	return entity.Operation[T]{Action: action, Look: func(ctx context.Context, request event.Request[T]) (entity.Finding[T], error) {
		for looks := 1; ; looks++ {
			outcome, after, err := look(ctx, request)
			if errors.Is(err, registry.ErrNone) { // it has been taken out of the configuration
				return entity.Finding[T]{Outcome: event.Unknown}, nil
			} else if err != nil || outcome != event.Failed || looks == mostLooks {
				return entity.Finding[T]{Outcome: outcome, After: after}, err
			}
			select {
			case <-ctx.Done(): // the next look says so
			case <-time.After(lookPause):
			}
		}
	}}
}

func succeededIf(shown bool) event.Outcome {
	if shown {
		return event.Succeeded
	}
	return event.Failed
}

// perform returns the registry's reply, which is empty if it was lost and a look found the change.
func perform[T any](ctx context.Context, self *entity.Self, user string, o entity.Operation[T], before, intended *T,
	call func(context.Context) (message.Reply, error),
) (reply message.Reply, err error) {
	err = o.Perform(ctx, self, user, before, intended, func(ctx context.Context) (err error) {
		reply, err = call(ctx)
		return err
	})
	return reply, err
}

// settled returns a subject's stream, once every earlier request on it has its outcome.
func (s *schemas) settled(ctx context.Context, subject string, topics ...string) (*entity.Self, error) {
	self := s.self.About(event.SchemaSubject(s.Environment, subject, topics...))
	return self, entity.Settle(ctx, self, s.registration(subject, nil), s.levelSetting(subject),
		s.versionDeletion(subject, false), s.versionDeletion(subject, true), s.subjectDeletion(subject, false), s.subjectDeletion(subject, true))
}

func (s *schemas) openRequests() []event.Event {
	return s.self.OpenInEnvironment(func(e event.Event) bool { return e.Type == event.RegisterSchema.Requested.Name })
}

// settle finds the outcome of changes that a crash or a time-out left open, and tries again
// until it has them all.
func (s *schemas) settle() {
	if s.settling = len(s.openRequests()) > 0; !s.settling {
		return
	}
	entity.Turn(s.self, nil, func(ctx context.Context) (message.Done, error) {
		for _, open := range s.openRequests() {
			// The registry's own error may be about this subject alone, and must not hold up the others.
			_, err := s.settled(ctx, open.Name())
			if _, own := errors.AsType[*message.Rejection](err); err != nil && !own {
				return message.Done{}, err
			}
		}
		return message.Done{}, nil
	}, func(message.Done, error) {
		s.settling = false
		s.settleSoon()
	})
}

func (s *schemas) settleSoon() {
	if !s.settling && len(s.openRequests()) > 0 {
		s.settling = true
		s.self.After(settlePause, s.settle)
	}
}
