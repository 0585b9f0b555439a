package message

import (
	"slices"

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

// ConnectClusters returns those that the caller may see.
func (c Caller) ConnectClusters(all []ConnectSettings) []ConnectSettings {
	return slices.DeleteFunc(slices.Clone(all), func(cluster ConnectSettings) bool { return !c.Can(ViewConnectors, cluster.Name) })
}

// RequireUnconfined guards what decides where the news of every topic, connector and environment goes.
func (c Caller) RequireUnconfined(p Permission) error {
	if err := c.RequireOnSome(p); err != nil {
		return err
	}
	if missing := (p | ShowTopic | ViewConnectors) &^ c.Everywhere().Held(Everything); missing != 0 {
		return &Denied{User: c.User, Missing: missing, On: Everything}
	}
	return nil
}
