package message

import (
	"time"

	"loupe/journal/event"
)

// DataPolicyView is a data policy as one caller may see it.
type DataPolicyView struct {
	event.DataPolicy
	ID         string
	Versions   int
	UpdatedAt  time.Time
	UpdatedBy  string
	Topics     []string          // of the caller's environment, those that the datasets match
	Processors []event.Processor // those that read one of Topics, in order of name
}

// ListDataPolicies asks for the data policies, in order of name.
type ListDataPolicies struct {
	Call[[]DataPolicyView]
	toAccess
}

// GetDataPolicy asks for one data policy.
type GetDataPolicy struct {
	Call[DataPolicyView]
	toAccess
	ID string
}

// DataPolicyChoices is what a policy's settings may be. Any other category will do too.
type DataPolicyChoices struct{ Categories, Obfuscations, Impacts []string }

// GetDataPolicyChoices asks for the choices.
type GetDataPolicyChoices struct {
	Call[DataPolicyChoices]
	toAccess
}

// ChangeDataPolicy adds a policy if there is no ID, and removes one if nothing is wanted.
// Nil datasets are those that the policy has, or for a new one all.
type ChangeDataPolicy struct {
	Call[Plan[DataPolicyView]]
	toAccess
	ID     string
	Wanted *event.DataPolicy
	DryRun bool
}
