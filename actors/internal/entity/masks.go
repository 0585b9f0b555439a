package entity

import (
	"sync"

	"loupe/actors/internal/mask"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Masks returns the data policies in force.
func (s *Self) Masks() *mask.Set { return s.runtime.masks() }

// MasksIn returns a function that gives the data policies in force, as the same pointer until they change.
func MasksIn(j *journal.Journal) func() *mask.Set {
	var (
		mu  sync.Mutex // guards seq and set
		seq uint64
		set *mask.Set
	)
	return func() *mask.Set {
		return journal.Fold(j, func(all *state.State) *mask.Set {
			mu.Lock()
			defer mu.Unlock()
			if seq != all.DataPolicies.Seq {
				var policies []event.DataPolicy
				for _, policy := range all.DataPolicies.ByID {
					policies = append(policies, policy.DataPolicy)
				}
				seq, set = all.DataPolicies.Seq, mask.New(policies)
			}
			return set
		})
	}
}
