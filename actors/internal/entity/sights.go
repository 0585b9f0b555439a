package entity

import "loupe/actors/message"

// mostSights bounds the memory of a Sights.
const mostSights = 64

// Sights keeps what callers see of something, so that each page of a list need not sift all of it
// again. Callers with the same grants share one. It belongs to an actor's Receive.
type Sights[T any] struct {
	kept map[string]T
}

// For returns what sift gave for such a caller, since the last Forget. It must not be modified.
func (s *Sights[T]) For(caller message.Caller, sift func() T) T {
	key := caller.Sight()
	seen, ok := s.kept[key]
	if !ok {
		if seen = sift(); s.kept == nil || len(s.kept) == mostSights {
			s.kept = make(map[string]T)
		}
		s.kept[key] = seen
	}
	return seen
}

// Forget must be called when the thing changes.
func (s *Sights[T]) Forget() { s.kept = nil }

// SightsOf returns Sights that are forgotten whenever the family regroups. They must hold keys, and not views.
func SightsOf[T, V any](f *Family[V]) *Sights[T] {
	s := new(Sights[T])
	f.OnRegroup(s.Forget)
	return s
}
