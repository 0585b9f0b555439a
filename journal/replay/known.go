package replay

import (
	"strings"

	"loupe/journal/event"
)

func swept(w world) bool { return w.Cluster.Baselined }

func surveyed(scope string) func(world) bool {
	return func(w world) bool { return w.Surveyed[scope] }
}

// connectClusters is those whose connectors had been read.
func connectClusters(w world) map[string]struct{} {
	read := make(map[string]struct{})
	for scope := range w.Surveyed {
		if name, isConnect := strings.CutPrefix(scope, event.ConnectorScopePrefix); isConnect {
			read[name] = struct{}{}
		}
	}
	return read
}

func connectWasRead(w world) bool { return len(connectClusters(w)) > 0 }

func unreadBrokers(w world) (unread []thing) {
	for _, id := range w.Unsurveyed[event.BrokerConfigScope] {
		unread = append(unread, thing{name: id})
	}
	return unread
}

func unreadSubjects(w world) (unread []thing) {
	for _, subject := range w.Unsurveyed[event.SchemaScope] {
		unread = append(unread, thing{name: subject, topics: topicsOfSubject(subject)})
	}
	return unread
}

func unreadConnectors(w world) (unread []thing) {
	for cluster := range connectClusters(w) {
		for _, name := range w.Unsurveyed[event.ConnectorScopePrefix+cluster] {
			unread = append(unread, thing{name: showConnector(event.ConnectorStream(cluster, name), event.Connector{}).name})
		}
	}
	return unread
}
