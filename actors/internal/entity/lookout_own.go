package entity

import (
	"context"
	"time"

	"loupe/journal/event"
)

const (
	// Just before a change there is no time for two patrols. A difference must then hold over a
	// few reads, which outlasts a replica that is a moment behind.
	catchUpReads = 3
	catchUpPause = 200 * time.Millisecond
	// glancePatience bounds each of the reads around a change.
	glancePatience = 3 * time.Second
)

// Target is one thing in a lookout's set.
type Target[T any] struct {
	Key string
	// Read returns the thing as it is, or nil if it is absent. known may be nil.
	Read func(ctx context.Context, known *T) (*T, error)
}

// witness is a lookout of any type.
type witness interface {
	// attend returns nil if the request is not about its set.
	attend(ctx context.Context, request event.Event) (done func())
}

// catchUp journals what others have done, unseen so far, to the thing that a request is about to
// change, so that it is neither lost nor put down to the caller. Call done when the change is over.
func (s *Self) catchUp(ctx context.Context, request event.Draft) (done func()) {
	for key, running := range s.runtime.lookouts.Range {
		if key.(streamKey).environment != request.Environment {
			continue
		} else if done := running.(witness).attend(ctx, event.Event{Draft: request}); done != nil {
			return done
		}
	}
	return func() {}
}

func (l *lookout[T]) attend(ctx context.Context, request event.Event) (done func()) {
	target := l.Aim(request)
	if target == nil {
		return nil
	}
	if l.standing(target.Key).baselined {
		l.catchUp(ctx, target)
	}
	if ctx.Err() != nil { // the change will not be started
		return nil
	}
	l.lags.Note(target.Key, time.Time{})
	return func() {
		l.lags.Note(target.Key, time.Now())
		if len(l.self.About(request.Subject()).OpenRequests()) == 0 {
			l.glance(ctx, target)
		}
	}
}

// catchUp never holds the change up for a read that fails: the request still has its own "before".
func (l *lookout[T]) catchUp(ctx context.Context, target *Target[T]) {
	head := l.self.Journal().Head()
	first := l.glance(ctx, target)
	if first == nil {
		return
	}
	for range catchUpReads - 1 {
		select {
		case <-time.After(catchUpPause):
		case <-ctx.Done():
		}
		if again := l.glance(ctx, target); again == nil || !l.same(first.After, again.After) {
			return
		}
	}
	// If the journal refuses this, it refuses the request too.
	_, _ = l.record(ctx, suspects[T]{target.Key: {Change: *first, since: head}}, nil)
}

// glance returns how a thing differs from the journal, or nil if it does not or cannot be read.
func (l *lookout[T]) glance(ctx context.Context, target *Target[T]) *event.Change[T] {
	ctx, cancel := context.WithTimeout(ctx, glancePatience)
	defer cancel()
	began, known := time.Now(), l.standing(target.Key).thing
	seen, err := target.Read(ctx, known)
	if err != nil {
		return nil
	} else if !l.same(known, seen) {
		return &event.Change[T]{Before: known, After: seen}
	}
	l.lags.End(began, func(key string) bool { return key == target.Key })
	return nil
}
