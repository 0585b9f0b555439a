//go:build linux && amd64

package chaos

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	thingName = regexp.MustCompile(`chaos-\d+-(outside-)?(topic|acl|quota|group|user|policy|rule)-\d+`)
	// changeType matches the events that say that a thing has changed.
	changeType = regexp.MustCompile(`^(topic|acl|quota|offsets|user|datapolicy|rule)\.(created|added|updated|changed|reconfigured|partitions_added|replication_changed|records_deleted|reset|deleted|removed|baselined)$`)
)

// thingIn returns the name of the thing that an event has changed, if any.
func thingIn(event gjson.Result) string {
	if learnsConfigs(event) || !changeType.MatchString(event.Get("type").Str) {
		return ""
	}
	return thingName.FindString(event.Raw)
}

// learnsConfigs reports whether an event only adds the configs that a topic's earlier events could not give.
func learnsConfigs(event gjson.Result) bool {
	return event.Get("type").Str == "topic.baselined" && event.Get("data.before").IsObject()
}

func storiesIn(events []gjson.Result) map[string][]gjson.Result {
	stories := make(map[string][]gjson.Result)
	for _, event := range events {
		if name := thingIn(event); name != "" {
			stories[name] = append(stories[name], event)
		} else if learnsConfigs(event) {
			story := stories[thingName.FindString(event.Raw)]
			if last := len(story) - 1; last >= 0 && story[last].Get("[type,user,data.after.configs]").Raw == `["topic.created","external",null]` {
				story[last] = gjson.Parse(strings.Replace(story[last].Raw, event.Get("data.before").Raw, event.Get("data.after").Raw, 1))
			}
		}
	}
	return stories
}

func (t *thing) author() string {
	if t.outside {
		return "external"
	}
	return "admin"
}

// tell puts a thing's events in the words of its steps.
func (t *thing) tell(events []gjson.Result) (lines []string) {
	for _, event := range events {
		state := absent
		if after := event.Get("data.after"); after.IsObject() {
			state = t.show(after)
		}
		lines = append(lines, line(step{event: event.Get("type").Str, state: state}, event.Get("user").Str))
	}
	return lines
}

func line(s step, user string) string { return fmt.Sprintf("%s by %s: %s", s.event, user, s.state) }

// storiesHold wants each acknowledged change in the journal once, in order and under the right name, and the last in the world.
func storiesHold(e evidence, outside bool) (v verdict) {
	stories := storiesIn(e.events)
	for _, t := range e.things {
		if t.outside != outside {
			continue
		}
		var want []string
		for _, s := range t.steps[:t.acknowledged] {
			want = append(want, line(s, t.author()))
		}
		v.examined += len(want)
		got := t.tell(stories[t.name])
		if t.doubt != "" {
			got = got[:min(len(got), len(want))]
		} else if state := t.stateAfter(t.acknowledged); e.states[t.name] != state {
			v.fault("%s is %q, and should be %q", t.name, e.states[t.name], state)
		}
		if !slices.Equal(got, want) {
			v.fault("%s should have %q, and has\n%s", t.name, want, e.allAbout(t))
		}
	}
	return v
}

// doubtsAreResolved wants a change that got no clear answer in the journal if, and only if, it took effect.
// One that Kafka applied after Loupe had given it up counts as an outside change.
func doubtsAreResolved(e evidence) (v verdict) {
	stories := storiesIn(e.events)
	for _, t := range e.things {
		if t.doubt == "" {
			continue
		}
		v.examined++
		doubted, got := t.steps[t.acknowledged], t.tell(stories[t.name])
		got = got[min(len(got), t.acknowledged):]
		switch state := e.states[t.name]; {
		case state == t.stateAfter(t.acknowledged) && len(got) == 0:
		case state == doubted.state && len(got) == 1 && (got[0] == line(doubted, t.author()) || got[0] == line(doubted, "external")):
		default:
			v.fault("%s is %q after %s was left in doubt (%s), and has\n%s", t.name, state, line(doubted, t.author()), t.doubt, e.allAbout(t))
		}
	}
	return v
}

func (e evidence) allAbout(t *thing) string {
	var all strings.Builder
	for _, event := range e.events {
		if thingName.FindString(event.Raw) == t.name {
			fmt.Fprintf(&all, "\t%s\n", event.Get("[seq,time,type,user,data]").Raw)
		}
	}
	return all.String()
}

// anAcknowledged returns an event of a thing that was never in doubt.
func (e evidence) anAcknowledged(outside bool) gjson.Result {
	for _, t := range e.things {
		if t.outside == outside && t.acknowledged > 0 && t.doubt == "" {
			return storiesIn(e.events)[t.name][0]
		}
	}
	return gjson.Result{}
}
