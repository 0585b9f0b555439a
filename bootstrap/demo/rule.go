package demo

import (
	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal/event"
)

// FirstRule is an alert rule that the lagging group breaks from the start.
func FirstRule(environment string) event.Draft {
	rule := event.Rule{AlertID: message.LagAlert, Lag: &event.LagCondition{Group: lagging.id, Topic: lagging.topic, Records: 10, PerTopic: true}}
	subject := event.RuleSubject(environment, uuid.NewString())
	subject.Topics = []string{lagging.topic}
	return event.RuleCreated.New(subject, event.Loupe, event.Change[event.Rule]{After: &rule})
}
