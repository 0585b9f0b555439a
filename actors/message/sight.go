package message

import "loupe/journal/event"

// toSee holds the permission for each kind of event. A kind that is not listed is hidden.
var toSee = map[string]Permission{
	"topic":          ShowTopic,
	"records":        ShowTopic,
	"formats":        ViewTopicMetadata,
	"schema":         ViewSchemaRegistry,
	"policy":         ViewKafkaSettings,
	"proposal":       ShowTopic,
	"dataset":        ShowTopic,
	"offsets":        ViewKafkaConsumers,
	"acl":            ViewKafkaSettings,
	"quota":          ViewQuotas,
	"broker":         ViewKafkaSettings,
	"connector":      ViewConnectors,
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
	"cluster":        InEnvironment,
	"actor":          LoggedIn,
	"journal":        LoggedIn,
}

// CanSee reports whether the caller may see an event of this kind, and the topics that it mentions.
// An event of the whole server needs those rights in every environment.
func (c Caller) CanSee(e event.Event) bool {
	c, needs := c.In(e.Environment), toSee[e.Kind()]
	if len(e.Topics) == 0 {
		return c.Can(needs)
	}
	return needs != 0 && c.Can(needs|ShowTopic, e.Topics...) && c.canSeeTextOf(e)
}

// SeesEveryEvent reports whether no event is hidden from the caller.
func (c Caller) SeesEveryEvent() bool {
	for _, p := range toSee {
		if !c.Everywhere().Can(p) {
			return false
		}
	}
	return true
}
