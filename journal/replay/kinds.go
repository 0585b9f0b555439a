package replay

import (
	"loupe/journal/event"
	"loupe/journal/state"
)

// kinds is everything that a state shows and a diff compares.
var kinds = []kind{
	{
		name: "cluster", seenAs: "cluster", single: true, known: func(w world) bool { return w.Cluster.ID != "" }, movedBy: moves{"cluster": theOne},
		things: only("cluster", func(w world) cluster { return cluster{w.Cluster.ID, w.Cluster.Replacement, w.Cluster.Lost} }),
	},
	{
		name: "topics", seenAs: "topic", known: swept, movedBy: moves{"topic": byName},
		things: in(func(w world) map[string]event.Topic { return w.Topics }, ofTopic),
	},
	{
		name: "formats", seenAs: "formats", movedBy: moves{"formats": byName, "topic": byName},
		things: in(func(w world) map[string]event.Formats { return w.Formats }, ofTopic),
	},
	{
		name: "notes", seenAs: "dataset", movedBy: moves{"dataset": byName, "topic": byName, "schema": bySubjectNotes},
		things: in(func(w world) map[string]event.Notes { return w.Notes }, showNotes),
	},
	{
		name: "topicRequests", seenAs: "proposal", movedBy: moves{"proposal": byName},
		things: in(func(w world) map[string]event.Proposal { return w.Proposals },
			func(id string, p event.Proposal) shown[event.Proposal] {
				return shown[event.Proposal]{id, []string{p.Topic.Name}, p}
			}),
	},
	{
		name: "policy", seenAs: "policy", single: true, movedBy: moves{"policy": theOne},
		things: only("topic-policy", world.TopicPolicy),
	},
	{
		name: "acls", seenAs: "acl", asEvent: asACL, known: surveyed(event.ACLScope), movedBy: moves{"acl": bySides(state.ACLKey)},
		things: in(func(w world) map[string]event.ACL { return w.ACLs },
			func(_ string, a event.ACL) shown[event.ACL] {
				return shown[event.ACL]{aclName(a), event.ACLSubject("", a).Topics, a}
			}),
	},
	{
		name: "quotas", seenAs: "quota", known: surveyed(event.QuotaScope), movedBy: moves{"quota": byName},
		things: in(func(w world) map[string]event.Quota { return w.Quotas }, asStored),
	},
	{
		name: "brokers", seenAs: "broker", known: func(w world) bool { return len(w.Brokers) > 0 }, movedBy: moves{"broker": byName},
		things: in(brokersByID, asStored),
	},
	{
		name: "brokerConfigs", seenAs: "broker", hasSecrets: true, known: surveyed(event.BrokerConfigScope), unread: unreadBrokers, movedBy: moves{"broker": byName},
		things: in(func(w world) map[string]event.BrokerOverrides { return w.BrokerConfigs }, asStored),
	},
	{
		name: "groups", seenAs: "group", known: swept, movedBy: moves{"group": byName, "offsets": byName},
		things: in(func(w world) map[string]state.Group { return w.Groups },
			func(id string, g state.Group) shown[state.Group] { return shown[state.Group]{id, g.Topics, g} }),
	},
	{
		name: "connectClusters", seenAs: "connector", asEvent: asConnectCluster, known: connectWasRead,
		things: in(connectClusters, asStored),
	},
	{
		name: "connectors", seenAs: "connector", asEvent: asChange, hasSecrets: true, known: connectWasRead, unread: unreadConnectors, movedBy: moves{"connector": byStream},
		things: in(func(w world) map[string]event.Connector { return w.Connectors }, showConnector),
	},
	{
		name: "processors", seenAs: "processor", movedBy: moves{"processor": byName},
		things: in(func(w world) map[string]state.Processor { return w.Processors }, showProcessor),
	},
	{
		name: "schemas", seenAs: "schema", asEvent: asChange, known: surveyed(event.SchemaScope), unread: unreadSubjects, movedBy: moves{"schema": byName},
		things: in(func(w world) map[string]state.Subject { return w.Subjects }, showSubject),
	},
	{
		name: "rules", seenAs: "rule", asEvent: asChange, movedBy: moves{"rule": byName},
		things: in(func(w world) map[string]state.Rule { return w.Alerts.Rules },
			func(key string, r state.Rule) shown[event.Rule] { return asStored(key, r.Rule) }),
	},
	{
		name: "alerts", seenAs: "alert", asEvent: asAlert, movedBy: moves{"alert": byInstance},
		things: things{keys: openAlerts, get: openAlert},
	},
	{
		name: "silences", seenAs: "silence", asEvent: asChange, movedBy: moves{"silence": byName},
		things: in(func(w world) map[string]state.Silence { return w.Alerts.Silences },
			func(id string, s state.Silence) shown[event.Silence] {
				return shown[event.Silence]{id, s.Topics, s.Silence}
			}),
	},
	{
		name: "channels", seenAs: "channel", hasSecrets: true, movedBy: moves{"channel": byName},
		things: in(func(w world) map[string]state.Channel { return w.server.Channels }, func(id string, c state.Channel) shown[event.Channel] {
			c.Sealed = ""
			return asStored(id, c.Channel)
		}),
	},
	{
		name: "connections", seenAs: "connection", hasSecrets: true, movedBy: moves{"connection": bySides(func(c event.Connection) string { return state.ConnectionKey(c.Name) })},
		things: in(func(w world) map[string]state.Connection { return w.server.Connections }, func(_ string, c state.Connection) shown[event.Connection] {
			c.Sealed = ""
			return asStored(c.Name, c.Connection)
		}),
	},
	{
		name: "dataPolicies", seenAs: "datapolicy", movedBy: moves{"datapolicy": byName},
		things: in(func(w world) map[string]state.DataPolicy { return w.server.DataPolicies.ByID }, func(id string, p state.DataPolicy) shown[event.DataPolicy] {
			return shown[event.DataPolicy]{id, event.DataPolicySubject(id, &p.DataPolicy).Topics, p.DataPolicy}
		}),
	},
	{
		name: "users", seenAs: "user", known: func(w world) bool { return len(w.server.Users) > 0 }, movedBy: moves{"user": byName, "serviceaccount": byName},
		things: in(func(w world) map[string]event.Account { return w.server.Users },
			func(name string, a event.Account) shown[user] {
				return asStored(name, user{a.Roles, a.Kind, a.Email, a.Owner})
			}),
	},
	{
		name: "userGroups", seenAs: "usergroup", movedBy: moves{"usergroup": byName},
		things: in(func(w world) map[string]event.UserGroup { return w.server.UserGroups },
			func(name string, g event.UserGroup) shown[event.UserGroup] {
				return shown[event.UserGroup]{name, g.Wildcards(), g}
			}),
	},
}
