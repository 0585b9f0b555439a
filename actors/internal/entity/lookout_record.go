package entity

import (
	"context"
	"maps"
	"slices"

	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// record journals the suspects that cannot be Loupe's own doing, and returns their keys. survey may be nil.
func (l *lookout[T]) record(ctx context.Context, ripe suspects[T], survey *event.Survey) (recorded []string, err error) {
	if len(ripe) == 0 && survey == nil {
		return nil, nil
	}
	l.self.runtime.requesting.Lock()
	defer l.self.runtime.requesting.Unlock()
	var drafts []event.Draft
	for _, key := range slices.Sorted(maps.Keys(ripe)) {
		s, now := ripe[key], l.standing(key)
		subject := l.Subject(key, s.Change)
		own, err := l.mayBeOwn(ctx, key, subject, s.since)
		switch unsure := own || !l.same(now.thing, s.Before); {
		case err != nil:
			return nil, err
		case unsure && !now.baselined && survey != nil:
			survey.Unread = append(survey.Unread, key) // or it would look new at the next read
			continue
		case unsure:
			continue
		case now.baselined:
			drafts = append(drafts, l.Changed(subject, s.Change)...)
		default:
			drafts = append(drafts, l.Baselined.New(subject, event.Loupe, s.Change))
		}
		recorded = append(recorded, key)
	}
	if survey != nil {
		slices.Sort(survey.Unread)
		if Slice(l.self, func(e state.Environment) bool {
			return !l.surveyed(e) || !slices.Equal(e.Unsurveyed[l.Scope], survey.Unread)
		}) {
			drafts = append(drafts, event.Surveyed.New(event.ClusterSubject(l.self.Subject.Environment), event.Loupe, *survey))
		}
	}
	if err := l.self.Record(drafts...); err != nil {
		return nil, err
	}
	return recorded, nil
}

// standing is what the journal has of one thing.
type standing[T any] struct {
	thing     *T
	baselined bool
}

func (l *lookout[T]) standing(key string) standing[T] {
	return Slice(l.self, func(e state.Environment) standing[T] {
		_, unread := slices.BinarySearch(e.Unsurveyed[l.Scope], key)
		return standing[T]{at(l.Known(e), key), l.surveyed(e) && !unread}
	})
}

func (l *lookout[T]) mayBeOwn(ctx context.Context, key string, subject event.Subject, since uint64) (bool, error) {
	if l.lags.Possible(key) || len(l.self.About(subject).OpenRequests()) > 0 {
		return true, nil
	}
	for e, err := range l.self.Journal().Read(ctx, journal.Query{Environment: subject.Environment, Stream: subject.Stream, After: since}) {
		if err != nil || e.Request != "" {
			return true, err
		}
	}
	return false, nil
}
