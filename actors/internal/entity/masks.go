package entity

import (
	"loupe/actors/internal/mask"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// builtMasks is the data policies as they stood at an event.
type builtMasks struct {
	seq uint64
	set *mask.Set
}

// Masks returns the data policies in force. It gives the same pointer until they change.
func (s *Self) Masks() *mask.Set {
	return journal.Fold(s.Journal(), func(all *state.State) *mask.Set {
		built := s.runtime.masks.Load()
		if built == nil || built.seq != all.DataPolicies.Seq {
			var policies []event.DataPolicy
			for _, policy := range all.DataPolicies.ByID {
				policies = append(policies, policy.DataPolicy)
			}
			s.runtime.masks.CompareAndSwap(built, &builtMasks{all.DataPolicies.Seq, mask.New(policies)})
		}
		return s.runtime.masks.Load().set
	})
}
