package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

var lagKind = kind{
	id: message.LagAlert, description: "Consumer Lag exceeded", category: event.Consumers,
	docs:     "Fires while a group's lag on a topic is at or over a threshold, or while the group has a chosen status.",
	accept:   func(rule event.Rule) error { return acceptLag(rule.Lag) },
	admit:    func(_ event.Rule, s scope) error { return s.caller.Require(message.ViewKafkaConsumers) },
	newCheck: func(rule event.Rule) check { return lagCheck{*rule.Lag}.judge },
}

var troubledStatuses = []event.GroupStatus{event.GroupStalled, event.GroupStopped, event.GroupFallingBehind, event.GroupRewound}

func acceptLag(c *event.LagCondition) error {
	if c == nil {
		return message.Invalid.Errorf("this setting takes a condition on a consumer group")
	}
	given := 0
	for _, has := range []bool{c.Records != 0, c.Seconds != 0, len(c.Statuses) > 0} {
		if has {
			given++
		}
	}
	for _, status := range c.Statuses {
		if !slices.Contains(troubledStatuses, status) {
			return message.Invalid.Errorf("the status %.40q is not one of %v", status, troubledStatuses)
		}
	}
	if strings.TrimSpace(c.Group) == "" {
		return message.Invalid.Errorf("the condition needs a group; * stands for any")
	} else if len(c.Group) > maxConditionName {
		return message.Invalid.Errorf("the group's name is over %d bytes", maxConditionName)
	} else if given != 1 || c.Records < 0 || c.Seconds < 0 {
		return message.Invalid.Errorf("the condition needs exactly one of a threshold from 1, seconds from 1, and a status")
	}
	return acceptTopic(c.Topic)
}

// acceptTopic refuses a wildcard that no topic could ever match.
func acceptTopic(wildcard string) error {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-*"
	if wildcard == "" {
		return message.Invalid.Errorf("the condition needs a topic; * stands for any")
	} else if len(wildcard) > maxConditionName {
		return message.Invalid.Errorf("the topic's name is over %d bytes", maxConditionName)
	} else if strings.Trim(wildcard, legal) != "" {
		return message.Invalid.Errorf("no topic can be named %.80q: a name has only letters, digits, '.', '_' and '-', and * stands for any text", wildcard)
	}
	return nil
}

type lagCheck struct{ event.LagCondition }

const lagSeparator = " on "

// lagInstance ends with the topic, which cannot hold the separator.
func lagInstance(group, topic string) string { return group + lagSeparator + topic }

func (c lagCheck) judge(f *facts) (v verdict) {
	if f.Sweep.Err != nil {
		return unknown
	}
	var unsure map[string]bool // groups and instances that could not be measured
	doubt := func(name string) {
		if unsure == nil {
			unsure = make(map[string]bool)
		}
		unsure[name] = true
	}
	for _, g := range f.groupsLike(message.Wildcard(c.Group)) {
		switch {
		case !message.Wildcard(c.Group).Matches(g.ID):
		case g.Problem != "" || len(c.Statuses) > 0 && g.Status == "":
			doubt(g.ID)
		case len(c.Statuses) > 0:
			v.findings = append(v.findings, c.ofStatus(g)...)
		default:
			for _, t := range g.Topics {
				if !message.Wildcard(c.Topic).Matches(t.Topic) {
					continue
				}
				if summary, sure := c.measure(g.ID, t); summary != "" {
					v.findings = append(v.findings, finding{instance: lagInstance(g.ID, t.Topic), summary: summary, level: event.High, topics: []string{t.Topic}})
				} else if !sure {
					doubt(lagInstance(g.ID, t.Topic))
				}
			}
		}
	}
	v.doubts = func(instance string) bool {
		group := instance
		if i := strings.LastIndex(instance, lagSeparator); i >= 0 && len(c.Statuses) == 0 {
			group = instance[:i]
		}
		like := f.groupsLike(message.Wildcard(group))
		missed := !f.AllGroups && !slices.ContainsFunc(like, func(g *message.GroupView) bool { return g.ID == group })
		return missed || unsure[group] || unsure[instance]
	}
	return v
}

func (c lagCheck) ofStatus(g *message.GroupView) []finding {
	if !slices.Contains(c.Statuses, g.Status) {
		return nil
	}
	var topics []string
	for _, t := range g.Topics {
		if message.Wildcard(c.Topic).Matches(t.Topic) {
			topics = append(topics, t.Topic)
		}
	}
	if topics == nil {
		return nil
	}
	summary := fmt.Sprintf("Consumer group %s is %s", g.ID, strings.ReplaceAll(string(g.Status), "_", " "))
	return []finding{{instance: g.ID, summary: summary, level: event.High, topics: topics}}
}

// measure returns a summary if the lag is over the threshold. If not, sure says that no
// partition could be hiding more.
func (c lagCheck) measure(group string, t message.TopicLag) (summary string, sure bool) {
	if c.Records > t.Lag.Total { // which spares most rules a walk over the partitions
		return "", !t.Lag.Partial
	}
	var (
		total, most, worst int64
		oldest             time.Duration
	)
	sure = !t.Lag.Partial
	for _, p := range t.Partitions {
		if p.Records == nil || *p.Records == 0 || p.Note == message.LagMarkersOnly {
			continue
		}
		if total += *p.Records; *p.Records > most {
			most, worst = *p.Records, int64(p.Partition)
		}
		oldest = max(oldest, p.Age.Duration)
		sure = sure && (c.Seconds == 0 || p.Age.Basis != message.AgeAtLeast)
	}
	switch seconds := int64(oldest / time.Second); {
	case c.Seconds > 0 && seconds >= c.Seconds:
		summary = fmt.Sprintf("Consumer group %s is %d seconds behind on topic %s (threshold %d)", group, seconds, t.Topic, c.Seconds)
	case c.Records > 0 && c.PerTopic && total >= c.Records:
		summary = fmt.Sprintf("Consumer group %s has a lag of %d on topic %s (threshold %d)", group, total, t.Topic, c.Records)
	case c.Records > 0 && !c.PerTopic && most >= c.Records:
		summary = fmt.Sprintf("Consumer group %s has a lag of %d on partition %d of topic %s (threshold %d)", group, most, worst, t.Topic, c.Records)
	}
	return summary, sure
}
