package entity

import (
	"context"
	"runtime/debug"

	"loupe/actors/message"
)

// Go runs work on its own goroutine, and then runs then inside the actor. work must not
// touch the actor's fields, and a panic in it crashes the actor.
//
// If the work is on behalf of a question, pass it as asked: ctx then ends when the caller
// leaves, and the caller gets an error if the actor ends first. Otherwise pass nil.
func Go[T any](s *Self, asked message.Asked, work func(ctx context.Context) (T, error), then func(T, error)) {
	s.Owe(asked)
	s.runtime.workers.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash := workerPanic{cause, debug.Stack()}
				s.Do(func() { panic(crash) })
			}
		}()
		ctx, cancel := context.WithCancelCause(s.life)
		defer cancel(nil)
		if asked != nil {
			defer context.AfterFunc(asked.Context(), func() { cancel(context.Cause(asked.Context())) })()
			if asked.Context().Err() != nil {
				cancel(context.Cause(asked.Context())) // AfterFunc would be a moment too late
			}
		}
		result, err := work(ctx)
		s.Do(func() { then(result, err) })
	})
}

// Turn is Go for work that changes the entity. Turns run one at a time, in order.
func Turn[T any](s *Self, asked message.Asked, work func(ctx context.Context) (T, error), then func(T, error)) {
	alone := func(ctx context.Context) (none T, err error) {
		unlock, err := s.runtime.turns.lock(ctx, s.streamKey())
		if err != nil {
			return none, err
		}
		defer unlock()
		return work(ctx)
	}
	s.Owe(asked)
	s.turns = append(s.turns, func() {
		Go(s, asked, alone, func(result T, err error) {
			s.turns[0] = nil // or the array would keep all that the turn refers to, such as a whole sweep
			if s.turns = s.turns[1:]; len(s.turns) > 0 {
				s.turns[0]()
			}
			then(result, err)
		})
	})
	if len(s.turns) == 1 {
		s.turns[0]()
	}
}

// Busy reports whether a turn is running or waiting.
func (s *Self) Busy() bool { return len(s.turns) > 0 || s.runtime.turns.taken(s.streamKey()) }

func (s *Self) streamKey() streamKey { return streamKey{s.Subject.Environment, s.Subject.Stream} }

// Owe notes a question that will be answered later, so that it fails if the actor ends first.
// asked may be nil.
func (s *Self) Owe(asked message.Asked) {
	if _, noted := s.owed[asked]; asked == nil || noted {
		return
	}
	s.owed[asked] = struct{}{}
	context.AfterFunc(asked.Context(), func() { s.Do(func() { delete(s.owed, asked) }) })
}

func (s *Self) failOwed(err error) {
	for asked := range s.owed {
		asked.Fail(err)
	}
	clear(s.owed)
}

// workerPanic carries a panic into the actor, with the stack where it happened.
type workerPanic struct {
	cause any
	stack []byte
}
