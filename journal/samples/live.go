package samples

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// frame is an environment's latest sweep.
type frame struct {
	number   uint64
	at       time.Time
	readings Readings
	changed  func() []Series // since the frame before, worked out once for all subscribers
}

func (s *Store) publish(environment string, at time.Time, readings Readings) {
	s.live.Lock()
	defer s.live.Unlock()
	latest := &frame{number: 1, at: at, readings: readings}
	var before Readings
	if previous := s.last[environment]; previous != nil {
		latest.number, before = previous.number+1, previous.readings
	}
	latest.changed = sync.OnceValue(func() []Series { return differing(before, readings) })
	s.last[environment] = latest
	close(s.next)
	s.next = make(chan struct{})
}

func differing(before, after Readings) (changed []Series) {
	for series, value := range after {
		if old, had := before[series]; !had || old != value {
			changed = append(changed, series)
		}
	}
	for series := range before {
		if _, has := after[series]; !has {
			changed = append(changed, series)
		}
	}
	return changed
}

// Update is what a sweep changed. It is shared and must not be modified.
type Update struct {
	Environment string
	Time        time.Time
	Readings    Readings
	Changed     []Series // one that is not in Readings is no longer known
}

// Subscription follows the sweeps. One that falls behind skips to the latest and still learns
// of every difference. It is not safe for concurrent use.
type Subscription struct {
	store *Store
	seen  map[string]*frame
	ready <-chan struct{}
}

// Subscribe returns a subscription whose first updates hold every current reading.
func (s *Store) Subscribe() *Subscription {
	ready := make(chan struct{})
	close(ready)
	return &Subscription{store: s, seen: make(map[string]*frame), ready: ready}
}

// Ready returns a channel that is closed once Next may have something.
func (s *Subscription) Ready() <-chan struct{} { return s.ready }

// Next returns an update for each environment that was swept since the last call.
func (s *Subscription) Next() (updates []Update) {
	s.store.live.Lock()
	latest := maps.Clone(s.store.last)
	s.ready = s.store.next
	s.store.live.Unlock()
	for _, environment := range slices.Sorted(maps.Keys(latest)) {
		now, seen := latest[environment], s.seen[environment]
		update := Update{Environment: environment, Time: now.at, Readings: now.readings}
		switch {
		case seen == now:
			continue
		case seen == nil:
			update.Changed = differing(nil, now.readings)
		case seen.number+1 == now.number:
			update.Changed = now.changed()
		default:
			update.Changed = differing(seen.readings, now.readings)
		}
		updates = append(updates, update)
	}
	s.seen = latest
	return updates
}
