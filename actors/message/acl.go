package message

import "loupe/journal/event"

// ACLQuestion is a question that the cluster actor passes to its child for ACLs.
type ACLQuestion interface {
	Asked
	onACLs()
}

type toACLs struct{ toCluster }

func (toACLs) onACLs() {}

// ErrNoAuthorizer occurs when the brokers keep no ACLs at all.
var ErrNoAuthorizer = Invalid.Errorf("the cluster has no authorizer, and so no ACLs; its brokers need authorizer.class.name")

// ListACLs asks Kafka for every ACL.
type ListACLs struct {
	Call[[]event.ACL]
	toACLs
}

// CreateACL adds an ACL unless it exists. Its words may be in any letter case, with or without
// underscores.
type CreateACL struct {
	Call[Plan[event.ACL]]
	toACLs
	ACL    event.ACL
	DryRun bool
}

// DeleteACL deletes exactly one ACL. Nothing in it is a wildcard.
type DeleteACL struct {
	Call[Plan[event.ACL]]
	toACLs
	ACL    event.ACL
	DryRun bool
}
