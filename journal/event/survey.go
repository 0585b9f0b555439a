package event

import "cmp"

// Survey closes the first read of a set of things. From then on, a difference is somebody's change.
type Survey struct {
	Scope string `json:"scope"` // as in connectors/dev
	Count int    `json:"count"`
	// Unread holds, in order, the keys of what could not be read. Another Survey follows when some have been.
	Unread []string `json:"unread,omitempty"`
}

// The scopes that describe Kafka itself, and so start afresh with another cluster.
const (
	ACLScope          = "acls/all"
	QuotaScope        = "quotas/all"
	BrokerConfigScope = "brokers/configs"
)

// The scopes of the services beside Kafka.
const (
	SchemaScope          = "schemas/registry"
	ConnectorScopePrefix = "connectors/" // a Connect cluster's name follows
)

// HeldSubject is what a registry holds under a subject, or with GlobalSubject for itself.
type HeldSubject struct {
	Versions      []Schema `json:"versions"`                // oldest first, without the deleted ones
	Compatibility string   `json:"compatibility,omitempty"` // its own
}

var (
	// Surveyed is on the cluster's stream.
	Surveyed = define[Survey]("cluster.surveyed")

	// These record how a thing was found, without claiming that anything changed.
	ConnectorBaselined     = define[Change[Connector]]("connector.baselined")
	ACLBaselined           = define[Change[ACL]]("acl.baselined")
	QuotaBaselined         = define[Change[Quota]]("quota.baselined")
	BrokerConfigsBaselined = define[Change[BrokerOverrides]]("broker.configs_baselined")
	SubjectBaselined       = define[Change[HeldSubject]]("schema.baselined")
)

// Chosen tells the states that a connector is put in from those that befall it.
func Chosen(state string) bool { return state == "RUNNING" || state == "PAUSED" || state == "STOPPED" }

// AtRest returns what lasts of a connector: its config, and the state that it was put in.
func (c Connector) AtRest() Connector {
	return Connector{Config: c.Config, State: cmp.Or(c.State, "RUNNING")}
}
