package entity

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Operation is an action together with the way to tell, by looking, whether it happened.
type Operation[T any] struct {
	event.Action[T]
	// Look may wait a little for the world to catch up. An error means that it could not look.
	Look func(ctx context.Context, request event.Request[T]) (Finding[T], error)
	// Along, which may be nil, returns events to journal in one transaction with a success.
	Along func(user string, request event.Request[T]) []event.Draft
}

// Unobservable is the operation for an action of which no look tells more than the call's own answer did.
func Unobservable[T any](action event.Action[T]) Operation[T] {
	return Operation[T]{Action: action, Look: func(context.Context, event.Request[T]) (Finding[T], error) {
		return Finding[T]{Outcome: event.Unknown}, nil
	}}
}

func (o Operation[T]) along(user string, request event.Request[T]) []event.Draft {
	if o.Along == nil {
		return nil
	}
	return o.Along(user, request)
}

// Finding is what a look at the world says about a request.
type Finding[T any] struct {
	Outcome event.Outcome
	After   *T // with Succeeded
}

// Perform changes the outside world: it journals the request, makes the call once, and
// journals the outcome. It belongs in a turn.
//
// If the call's fate stays in doubt, the request stays open for Settle and the error is of
// the kind Unsettled.
func (o Operation[T]) Perform(ctx context.Context, s *Self, user string, before, intended *T, call func(context.Context) error) error {
	if err := s.Writable(); err != nil {
		return err
	}
	id, request := uuid.NewString(), event.Request[T]{Action: o.Name, Before: before, Intended: intended, Reverts: s.reverts}
	requested := o.Requested.New(s.Subject, user, request).For(id)
	defer s.catchUp(ctx, requested)()
	if err := context.Cause(ctx); err != nil {
		return message.Unavailable.Errorf("the change was not started: %w", err)
	} else if err := s.request(requested); err != nil {
		return fmt.Errorf("the change was not started: %w", err)
	}
	ctx = context.WithoutCancel(ctx) // from here on the outcome matters, whoever is waiting
	callErr := call(ctx)
	if refused, ok := errors.AsType[kafka.Refusal](callErr); ok && refused.Refused() {
		return o.refuse(s, user, id, callErr, false)
	}
	success := event.Change[T]{Outcome: event.Succeeded, Inferred: callErr != nil, Before: before, After: intended, Reverts: s.reverts}
	if finding, err := o.Look(ctx, request); err == nil && finding.Outcome == event.Succeeded {
		success.After = finding.After
	} else if err == nil && finding.Outcome == event.Unknown && errors.As(callErr, new(kafka.AlreadySoError)) {
		return o.refuse(s, user, id, callErr, true) // what was in the way is not what we asked for
	} else if callErr != nil {
		return message.Unsettled.Errorf("the change may still take effect; the journal will give the outcome of request %s: %w", id, callErr)
	}
	if err := s.conclude(o.Succeeded.New(s.Subject, user, success).For(id), o.along(user, request)...); err != nil {
		return message.Unsettled.Errorf("the change was made, but the outcome of request %s is not journalled yet: %w", id, err)
	}
	return nil
}

// refuse closes request id as failed. The refusal is the answer even if that cannot be journalled yet.
func (o Operation[T]) refuse(s *Self, user, id string, refusal error, inferred bool) error {
	failure := event.Failure{Action: o.Name, Outcome: event.Failed, Inferred: inferred, Reason: refusal.Error(), Reverts: s.reverts}
	_ = s.conclude(o.Failed.New(s.Subject, user, failure).For(id))
	return refusal
}

func (s *Self) request(draft event.Draft) error {
	s.runtime.requesting.RLock()
	defer s.runtime.requesting.RUnlock()
	return s.Record(draft)
}

// About returns a Self for Perform and Settle on another stream, for an actor that looks after
// many. It is good for nothing else.
func (s *Self) About(subject event.Subject) *Self {
	return &Self{Subject: subject, guard: s.guard, runtime: s.runtime}
}

// Reverting is About for a change that undoes event seq, which Perform then journals. Zero is none.
func (s *Self) Reverting(seq uint64) *Self {
	about := s.About(s.Subject)
	about.reverts = seq
	return about
}

// conclude records an outcome. If it cannot, Settle gets it, and need not guess what was known.
func (s *Self) conclude(outcome event.Draft, along ...event.Draft) error {
	drafts := append([]event.Draft{outcome}, along...)
	err := s.Record(drafts...)
	if err == nil {
		s.runtime.unrecorded.Delete(outcome.Request)
	} else {
		s.runtime.unrecorded.Store(outcome.Request, drafts)
	}
	return err
}

// Settler is an Operation of any type.
type Settler interface {
	// infer returns the outcome of an open request and what goes along with it, or nil if it is another operation's.
	infer(ctx context.Context, open event.Event) ([]event.Draft, error)
}

func (o Operation[T]) infer(ctx context.Context, open event.Event) ([]event.Draft, error) {
	if open.Type != o.Requested.Name || event.ActionOf(open) != o.Name {
		return nil, nil
	}
	request, err := o.Requested.Data(open)
	if err != nil {
		return nil, err
	}
	finding, err := o.Look(ctx, request)
	if err != nil {
		return nil, err
	}
	failure := event.Failure{Action: o.Name, Outcome: finding.Outcome, Inferred: true, Reverts: request.Reverts}
	var (
		outcome event.Draft
		along   []event.Draft
	)
	switch finding.Outcome {
	case event.Succeeded:
		outcome = o.Succeeded.New(open.Subject(), open.User,
			event.Change[T]{Outcome: event.Succeeded, Inferred: true, Before: request.Before, After: finding.After, Reverts: request.Reverts})
		along = o.along(open.User, request)
	case event.Failed:
		failure.Reason = "no answer was recorded, and the cluster does not show the change"
		outcome = o.Failed.New(open.Subject(), open.User, failure)
	default:
		failure.Reason = "no answer was recorded, and the cluster does not show whether the change was made"
		outcome = o.Unknown.New(open.Subject(), open.User, failure)
	}
	return append([]event.Draft{outcome.For(open.Request)}, along...), nil
}

// Settle infers and journals the outcome of the entity's open requests, which a crash or a
// time-out left behind. It never repeats a call. It belongs in a turn.
func Settle(ctx context.Context, s *Self, operations ...Settler) error {
	for _, open := range s.OpenRequests() {
		if err := s.settle(ctx, open, operations); err != nil {
			return message.Unavailable.Errorf("the earlier request %s has no outcome yet: %w", open.Request, err)
		}
	}
	return nil
}

func (s *Self) settle(ctx context.Context, open event.Event, operations []Settler) error {
	if kept, known := s.runtime.unrecorded.Load(open.Request); known {
		drafts := kept.([]event.Draft)
		return s.conclude(drafts[0], drafts[1:]...)
	}
	for _, operation := range operations {
		if drafts, err := operation.infer(ctx, open); err != nil {
			return err
		} else if drafts != nil {
			return s.conclude(drafts[0], drafts[1:]...)
		}
	}
	return fmt.Errorf("no operation is named %q", event.ActionOf(open))
}

// OpenRequests returns the entity's requests that have no outcome. Those of another kind on its
// stream, as writes of records are on a topic's, belong to whoever made them.
func (s *Self) OpenRequests() []event.Event {
	return s.OpenInEnvironment(func(e event.Event) bool {
		return e.Stream == s.Subject.Stream && strings.HasPrefix(e.Stream, e.Kind()+"/")
	})
}

// OpenInEnvironment returns the requests in the entity's environment that match and have no outcome.
func (s *Self) OpenInEnvironment(match func(event.Event) bool) []event.Event {
	return journal.Fold(s.Journal(), func(all *state.State) []event.Event {
		return all.OpenRequests(func(e event.Event) bool { return e.Environment == s.Subject.Environment && match(e) })
	})
}
