package message

import (
	"loupe/journal/event"
)

// SubjectTopic returns the name by which a subject falls into a namespace.
func SubjectTopic(subject string) string { return event.SubjectTopic(subject) }

// CanSeeSubject reports whether a subject lies in the caller's namespaces. The registry's own
// permissions are needed besides.
func (c Caller) CanSeeSubject(subject string) bool { return c.Can(ShowTopic, SubjectTopic(subject)) }

// CanSeeConnector reports whether the caller may see a cluster's connectors, and every topic that
// this config may touch. A nil config may touch any.
func (c Caller) CanSeeConnector(cluster string, config map[string]string) bool {
	return c.Can(ViewConnectors, cluster) && (c.Can(ShowTopic) || c.Can(ShowTopic, event.ReachOf(config).All()...))
}
