package message

import (
	"cmp"

	"loupe/journal/event"
)

// toSee holds the permission for each kind of event. A kind that is not listed is hidden.
var toSee = map[string]Permission{
	"topic":          ShowTopic,
	"records":        ShowTopic,
	"formats":        ViewTopicMetadata,
	"schema":         ViewSchemaRegistry,
	"policy":         ViewKafkaSettings,
	"datapolicy":     ViewDataPolicies,
	"proposal":       ShowTopic,
	"dataset":        ShowTopic,
	"offsets":        ViewKafkaConsumers,
	"acl":            ViewKafkaSettings,
	"quota":          ViewQuotas,
	"broker":         ViewKafkaSettings,
	"connector":      ViewConnectors,
	"processor":      ViewSQLProcessors,
	"alert":          ViewAlertRules,
	"rule":           ViewAlertRules,
	"silence":        ViewAlertRules,
	"channel":        ViewAlertRules,
	"connection":     ViewKafkaSettings,
	"cursor":         ViewKafkaConsumers,
	"group":          ViewKafkaConsumers,
	"query":          QueryTopic, // its text may quote record content
	"user":           ViewUsers,
	"usergroup":      ViewUsers,
	"serviceaccount": ViewUsers,
	"list":           ViewAuditLogs,
	"server":         ViewKafkaSettings,
	"cluster":        InEnvironment,
	"actor":          LoggedIn,
	"journal":        LoggedIn,
}

// CanSee reports whether the caller may see an event of this kind, and all that it may tell of.
func (c Caller) CanSee(e event.Event) bool {
	needs := toSee[e.Kind()]
	if needs == ViewSQLProcessors {
		c = c.asAuditor()
	}
	if onEveryName := needs | ShowTopic | ViewConnectors | ViewSQLProcessors; c.Grants&onEveryName == onEveryName {
		return needs != 0 // so the built-in roles never look into the data
	}
	return c.holdsFor(e.Environment, needs) && c.CanSeeOutline(e.Outline()) && c.In(e.Environment).canSeeTextOf(e)
}

// CanSeeOutline is CanSee for an event that is not at hand.
func (c Caller) CanSeeOutline(o event.Outline) bool {
	needs := toSee[o.Kind()]
	// A permission that is given by name is checked on the names, and on everything if there are none.
	onTopics, onClusters := needs&NamespacePermissions, needs&ConnectPermissions
	if len(o.Topics) > 0 {
		onTopics |= ShowTopic
	}
	if o.AlertsOfProcessor {
		onTopics |= ViewSQLProcessors
	}
	if onTopics&ViewSQLProcessors != 0 {
		c = c.asAuditor()
	}
	if len(o.ConnectClusters) > 0 {
		onClusters |= ViewConnectors
	}
	there := c.In(o.Environment) // for an event of the whole server, that is in every environment
	return c.CanSeeKind(o.Environment, o.Kind()) &&
		(onTopics == 0 || there.Can(onTopics, o.Topics...)) && (onClusters == 0 || there.Can(onClusters, o.ConnectClusters...))
}

// CanSeeKind reports whether the caller may see any event of a kind in an environment.
func (c Caller) CanSeeKind(environment, kind string) bool {
	if toSee[kind] == ViewSQLProcessors {
		c = c.asAuditor()
	}
	return c.holdsFor(environment, toSee[kind])
}

// asAuditor lets whoever sees every other audit entry see processors' events too. A group that was
// set up to see the whole journal must not lose that when a kind of event is added.
func (c Caller) asAuditor() Caller {
	if c.Grants&ViewSQLProcessors == 0 && c.Everywhere().Can(ForAudit.Hearing()) {
		c.Grants |= ViewSQLProcessors
	}
	return c
}

// holdsFor judges what concerns the whole server, such as a channel, in the environment where the
// caller asks, as that thing's own routes do.
func (c Caller) holdsFor(environment string, p Permission) bool {
	return p != 0 && (c.Grants&p == p || c.In(cmp.Or(environment, c.Environment)).HeldOnSome()&p == p)
}

// CanAudit is CanSee for a reader of the journal, whose route was permitted in one environment only.
func (c Caller) CanAudit(e event.Event) bool {
	return c.holdsFor(e.Environment, ViewAuditLogs) && c.CanSee(e)
}

// SeesEveryEvent reports whether no event is hidden from the caller.
func (c Caller) SeesEveryEvent() bool {
	c = c.asAuditor()
	for _, p := range toSee {
		if !c.Everywhere().Can(p) {
			return false
		}
	}
	return true
}
