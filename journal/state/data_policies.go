package state

import (
	"time"

	"loupe/journal/event"
)

// DataPolicy is a policy in force.
type DataPolicy struct {
	event.DataPolicy
	Versions  int       `json:"versions"`
	UpdatedAt time.Time `json:"updatedAt"`
	UpdatedBy string    `json:"updatedBy"`
}

// DataPolicies are all the policies in force.
type DataPolicies struct {
	ByID map[string]DataPolicy `json:"byId"`
	Seq  uint64                `json:"seq"` // of the last change
}

func init() {
	on(event.DataPolicyAdded, foldDataPolicy)
	on(event.DataPolicyChanged, foldDataPolicy)
	on(event.DataPolicyRemoved, foldDataPolicy)
}

func foldDataPolicy(s *State, e event.Event, change event.Change[event.DataPolicy]) {
	policies, id := s.DataPolicies.ByID, e.Name()
	if s.DataPolicies.Seq = e.Seq; change.After == nil {
		delete(policies, id)
	} else {
		policies[id] = DataPolicy{DataPolicy: *change.After, Versions: policies[id].Versions + 1, UpdatedAt: e.Time, UpdatedBy: e.User}
	}
}
