package message

import "loupe/journal/event"

// QuotaQuestion is a question that the cluster actor passes to its child for quotas.
type QuotaQuestion interface {
	Asked
	onQuotas()
}

type toQuotas struct{ toCluster }

func (toQuotas) onQuotas() {}

// ListQuotas asks Kafka for the quotas of all users and clients.
type ListQuotas struct {
	Call[[]event.Quota]
	toQuotas
}

// SetQuota sets some of an entity's limits, and leaves the others as they are.
type SetQuota struct {
	Call[Plan[event.Quota]]
	toQuotas
	Entity event.QuotaEntity
	Limits map[string]string
	DryRun bool
}

// RemoveQuota removes some of an entity's limits, or all.
type RemoveQuota struct {
	Call[Plan[event.Quota]]
	toQuotas
	Entity event.QuotaEntity
	Keys   []string
	All    bool
	DryRun bool
}

// ResolveQuota asks which limits hold for a connection. The answer has, for each key that is
// limited, the quotas that set it, in order of precedence: the first applies.
type ResolveQuota struct {
	Call[map[string][]event.Quota]
	toQuotas
	User     string
	ClientID string // empty for one that no quota names
}
