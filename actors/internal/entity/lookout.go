package entity

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// SlowSweeps is how many sweeps pass between two reads of what is costly to read and rarely changes.
const SlowSweeps = 6

// Lookout journals what others do to a set of things, each of which has a key and is a T.
// A nil *T is a thing that does not exist.
//
// Its first read is a baseline. After that it journals a difference from the journal once two
// reads in a row show it, and no change of Loupe's own came near either. It also looks at a
// thing just before Loupe changes it; see lookout_own.go.
type Lookout[T any] struct {
	// Scope names the set, as in connectors/dev. It is the actor's stream.
	Scope string
	// Every is the pause between reads, and Recheck the one after a read that showed a difference.
	Every, Recheck time.Duration
	// Tried, which may be nil, is called after each read, failed or not.
	Tried func()

	// Known returns the set as the journal has it. It may return a map of the state's.
	Known func(state.Environment) map[string]T
	// Read returns the set as it is. An error means that nothing is known.
	Read func(context.Context, Brief[T]) (Reading[T], error)
	// Aim returns the thing that a request is about to change, or nil if it is none of this set.
	Aim     func(request event.Event) *Target[T]
	Same    func(a, b T) bool
	Subject func(key string, change event.Change[T]) event.Subject

	Baselined event.Type[event.Change[T]]
	// Changed describes a difference, as the user external.
	Changed func(event.Subject, event.Change[T]) []event.Draft
}

// Brief is what a read starts from.
type Brief[T any] struct {
	Known    map[string]T
	Baseline bool     // this is the first read
	Suspects []string // the keys that differed in the last read
	// Unsurveyed holds the keys that the baseline could not read. The slice must not be modified.
	Unsurveyed []string
}

// Reading is what a read found. A thing that is in neither map is confirmed to be absent.
type Reading[T any] struct {
	Seen   map[string]T
	Unread map[string]bool // it may exist, and nothing can be said of it this time
}

// Spec describes the lookout's actor.
func (l Lookout[T]) Spec(environment string) Spec {
	return Spec{
		Name:    "lookout:" + l.Scope,
		Subject: event.Subject{Environment: environment, Stream: l.Scope},
		Recover: func(self *Self) Receiver {
			running := &lookout[T]{Lookout: l, self: self, lags: self.Lags(l.Scope)}
			self.runtime.lookouts.Store(self.streamKey(), running)
			running.patrol(nil, false)
			return Deaf{}
		},
	}
}

type lookout[T any] struct {
	Lookout[T]
	self *Self
	lags *Lags
}

// suspect is a difference that is not journalled yet.
type suspect[T any] struct {
	event.Change[T]
	since uint64 // the journal's head before the earlier of the last two reads that show it
	last  uint64 // and before the later
}

type suspects[T any] map[string]suspect[T]

func (l *lookout[T]) patrol(last suspects[T], failing bool) {
	Go(l.self, nil, func(ctx context.Context) (suspects[T], error) { return l.look(ctx, last) }, func(next suspects[T], err error) {
		if err != nil && !failing {
			l.self.Log().Info("changes made outside Loupe cannot be seen for now", "to", l.Scope, "reason", err)
		}
		if l.Tried != nil {
			l.Tried()
		}
		pause := l.Every
		if len(next) > 0 || errors.Is(err, message.Unavailable) && !Slice(l.self, l.surveyed) {
			pause = l.Recheck
		}
		l.self.After(pause, func() { l.patrol(next, err != nil) })
	})
}

func (l *lookout[T]) surveyed(e state.Environment) bool { return e.Surveyed[l.Scope] }

func (l *lookout[T]) look(ctx context.Context, last suspects[T]) (suspects[T], error) {
	began, head := time.Now(), l.self.Journal().Head()
	brief := Slice(l.self, func(e state.Environment) Brief[T] {
		return Brief[T]{
			Known: maps.Clone(l.Known(e)), Baseline: !l.surveyed(e),
			Suspects: slices.Collect(maps.Keys(last)), Unsurveyed: e.Unsurveyed[l.Scope],
		}
	})
	reading, err := l.Read(ctx, brief)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	next, ripe := make(suspects[T]), make(suspects[T])
	for key, change := range l.differences(brief.Known, reading) {
		now := suspect[T]{Change: change, since: head, last: head}
		before, again := last[key]
		if again = again && l.same(before.Before, change.Before) && l.same(before.After, change.After); again {
			now.since = before.last
		}
		if next[key] = now; again || brief.Baseline {
			ripe[key] = now
		}
	}
	l.lags.End(began, func(key string) bool { _, differs := next[key]; return !differs && !reading.Unread[key] })

	// A thing that the baseline could not read gets its own, once it is read.
	survey := &event.Survey{Scope: l.Scope, Count: len(reading.Seen), Unread: slices.Sorted(maps.Keys(reading.Unread))}
	if !brief.Baseline {
		survey.Unread = slices.DeleteFunc(slices.Clone(brief.Unsurveyed), func(key string) bool {
			_, differs := next[key]
			_, isRipe := ripe[key]
			return !reading.Unread[key] && differs == isRipe
		})
		if len(survey.Unread) == len(brief.Unsurveyed) {
			survey = nil
		}
	}
	recorded, err := l.record(ctx, ripe, survey)
	for _, key := range recorded {
		delete(next, key)
	}
	return next, err
}

func (l *lookout[T]) differences(known map[string]T, reading Reading[T]) map[string]event.Change[T] {
	changes := make(map[string]event.Change[T])
	for _, side := range []map[string]T{known, reading.Seen} {
		for key := range side {
			if before, after := at(known, key), at(reading.Seen, key); !reading.Unread[key] && !l.same(before, after) {
				changes[key] = event.Change[T]{Before: before, After: after}
			}
		}
	}
	return changes
}

func at[T any](set map[string]T, key string) *T {
	if thing, exists := set[key]; exists {
		return &thing
	}
	return nil
}

func (l *lookout[T]) same(a, b *T) bool {
	return a == nil && b == nil || a != nil && b != nil && l.Same(*a, *b)
}
