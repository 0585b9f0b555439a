package entity

import "loupe/journal/event"

// Tally keeps what happens often from filling the journal. The first of a kind gets an event at
// once. Its repeats are added up here, and cost one event for each call to Sum.
type Tally[Key, Count comparable] map[Key]Count

// Begin starts counting the repeats of key. It is false if that has begun already.
func (t Tally[Key, Count]) Begin(key Key) bool {
	var zero Count
	_, begun := t[key]
	if !begun {
		t[key] = zero
	}
	return !begun
}

// Sum returns an event for each key that was repeated since the last call, and forgets the others.
func (t Tally[Key, Count]) Sum(draft func(Key, Count) event.Draft) (drafts []event.Draft) {
	var zero Count
	for key, count := range t {
		if t[key] = zero; count == zero {
			delete(t, key)
		} else {
			drafts = append(drafts, draft(key, count))
		}
	}
	return drafts
}
