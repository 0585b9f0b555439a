package entity

import (
	"maps"
	"sync"
	"time"
)

// lagAllowance is how long reads may go on showing what was there before a change of Loupe's own.
const lagAllowance = time.Minute

// Lags holds the things whose last change by Loupe no read has shown yet. A read that differs
// from the journal may then be old news.
type Lags struct {
	mu    sync.Mutex           // guards ended
	ended map[string]time.Time // when the change did; zero while it is under way
}

// Lags returns those of a set of things in the actor's environment. They outlast every actor's restart.
func (s *Self) Lags(scope string) *Lags {
	kept, _ := s.runtime.lags.LoadOrStore(streamKey{s.Subject.Environment, scope}, new(Lags))
	return kept.(*Lags)
}

// Note says when a change ended. Zero means that it is under way.
func (l *Lags) Note(key string, ended time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended == nil {
		l.ended = make(map[string]time.Time)
	}
	l.ended[key] = ended
}

// Possible reports whether a read of the thing may be old news.
func (l *Lags) Possible(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	ended, noted := l.ended[key]
	return noted && (ended.IsZero() || time.Since(ended) < lagAllowance)
}

// End forgets the changes that were over when a read began, if it agrees with the journal about them.
func (l *Lags) End(began time.Time, agrees func(key string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.ended, func(key string, ended time.Time) bool {
		return !ended.IsZero() && !ended.After(began) && (agrees(key) || began.Sub(ended) >= lagAllowance)
	})
}
