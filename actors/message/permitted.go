package message

import (
	"slices"

	"loupe/journal/event"
)

// Permitted returns the items on whose topic the caller holds p. It leaves all as it is, and
// returns it uncopied to a caller who holds p on everything.
func Permitted[T any](c Caller, p Permission, all []T, topicOf func(T) string) []T {
	if c.Can(p) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !c.Can(p, topicOf(item)) })
}

// CanSeeTopic reports whether a topic lies in the caller's namespaces.
func (c Caller) CanSeeTopic(name string) bool { return c.Can(ShowTopic, name) }

// SeesEveryTopic reports whether no topic of the environment is hidden from the caller.
func (c Caller) SeesEveryTopic() bool { return c.Can(ShowTopic) }

// ACLReach returns, as a wildcard, the namespace to which an ACL belongs. A group or a
// transactional id falls into one by its name, as a topic does. The other resources concern all.
func ACLReach(acl event.ACL) string {
	switch {
	case !inNamespace(acl):
		return Everything
	case acl.PatternType == "Literal":
		return acl.ResourceName
	}
	return acl.ResourceName + Everything
}

func inNamespace(acl event.ACL) bool {
	return acl.ResourceName != Everything && (acl.ResourceType == "Topic" || acl.ResourceType == "Group" || acl.ResourceType == "TransactionalId")
}

// CanSeeACL reports whether an ACL names nothing outside the caller's namespaces. One on the
// cluster or on * names nothing, and tells who else can reach the caller's topics.
func (c Caller) CanSeeACL(acl event.ACL) bool {
	return !inNamespace(acl) || c.CanSeeTopic(ACLReach(acl))
}
