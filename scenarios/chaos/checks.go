//go:build linux && amd64

package chaos

import (
	"slices"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

type check struct {
	examines string
	make     func(evidence) verdict
	// spoil returns evidence on which the check must fail.
	spoil func(evidence) evidence
	final bool // waiting cannot change its verdict
}

var checks = []check{
	{examines: "events in the chain", make: chainHolds, spoil: func(e evidence) evidence { return e.without(IsRequest) }, final: true},
	{
		examines: "acknowledged changes", make: func(e evidence) verdict { return storiesHold(e, false) },
		spoil: func(e evidence) evidence {
			e.events = append(slices.Clone(e.events), e.anAcknowledged(false))
			return e
		},
	},
	{
		examines: "outside changes", make: func(e evidence) verdict { return storiesHold(e, true) },
		spoil: func(e evidence) evidence {
			lost := e.anAcknowledged(true)
			return e.without(func(event gjson.Result) bool { return event.Raw == lost.Raw })
		},
	},
	{
		examines: "changes left in doubt", make: doubtsAreResolved,
		spoil: func(e evidence) evidence { e.states = nil; return e },
	},
	{
		examines: "requests", make: requestsHaveOutcomes,
		spoil: func(e evidence) evidence {
			return e.without(func(event gjson.Result) bool { return event.Get("data.outcome").Exists() })
		},
	},
	{
		examines: "alerts", make: alertsAreDelivered,
		spoil: func(e evidence) evidence { e.notices = e.notices[1:]; return e },
	},
	{
		examines: "resumptions of a feed", make: feedsAreWhole,
		spoil: func(e evidence) evidence { e.feeds = [][]string{e.feeds[0][1:]}; return e },
	},
	{
		examines: "kinds of actor restarted", make: everyKindWasRestarted,
		spoil: func(e evidence) evidence {
			e.events = slices.DeleteFunc(slices.Clone(e.events), func(event gjson.Result) bool { return kindOf(event.Get("data.actor").Str) == "runner" })
			return e
		},
	},
	{
		examines: "figures of usage", make: usageIsBack, final: true,
		spoil: func(e evidence) evidence { e.final.Descriptors = e.baseline.Descriptors + 10; return e },
	},
}

func chainHolds(e evidence) verdict {
	v := verdict{examined: len(e.events)}
	if err := BrokenLink(e.events); err != nil {
		v.fault("%v", err)
	}
	return v
}

func requestsHaveOutcomes(e evidence) (v verdict) {
	open := OpenRequests(e.events)
	for _, event := range e.events {
		if IsRequest(event) {
			v.examined++
		}
		if slices.Contains(open, event.Get("request").Str) {
			v.fault("it takes one request and one outcome: %s", event.Raw)
		}
	}
	return v
}

var alertStatuses = map[string]string{"alert.raised": "firing", "alert.escalated": "escalated", "alert.resolved": "resolved", "alert.noted": "noted"}

// alertsAreDelivered also holds the alerts to their causes: each turn of the lag, and each topic that came or went.
func alertsAreDelivered(e evidence) (v verdict) {
	var due []notice
	owed := make(map[notice]int)
	for _, event := range e.events {
		kind, alert := event.Get("type").Str, event.Get("data")
		if setting, ok := map[string]string{"topic.created": "4000", "topic.deleted": "4001"}[kind]; ok && thingIn(event) != "" {
			owed[notice{setting: setting, instance: thingIn(event)}]++
		}
		if status, ok := alertStatuses[kind]; ok && alert.Get("notify").Exists() {
			n := notice{alert.Get("alertId").Raw, status, alert.Get("id").Str, alert.Get("instance").Str}
			if due = append(due, n); status == "noted" && thingName.MatchString(n.instance) {
				owed[notice{setting: n.setting, instance: n.instance}]--
			}
		}
	}
	for n, missing := range owed {
		if missing != 0 {
			v.fault("alert %s on %s is journalled %d times too few", n.setting, n.instance, missing)
		}
	}
	if turns := countNotices(due, "2000", "firing") + countNotices(due, "2000", "resolved"); turns != e.lagTurns {
		v.fault("the lag came or went %d times, and has %d events", e.lagTurns, turns)
	}
	taken := slices.DeleteFunc(slices.Clone(e.notices), func(n notice) bool { return n.setting == journalAlarm })
	if len(taken) > len(due) {
		v.fault("the webhook has %d notices, and the journal only %d; its last is %v", len(taken), len(due), taken[len(taken)-1])
	}
	for i, n := range due {
		if v.examined++; i >= len(taken) || taken[i] != n {
			v.fault("the webhook's notice %d should be %v; it has that at %d", i, n, slices.Index(taken, n))
			break
		}
	}
	return v
}

func feedsAreWhole(e evidence) verdict {
	v := verdict{examined: e.resumes}
	for _, received := range e.feeds {
		for i, event := range e.events {
			if i >= len(received) || received[i] != event.Raw {
				v.fault("a subscriber has %d events, and its number %d is not %s", len(received), i+1, event.Raw)
				break
			}
		}
	}
	return v
}

func everyKindWasRestarted(e evidence) (v verdict) {
	restarted := make(map[string]bool)
	for _, event := range e.events {
		if event.Get("type").Str == "actor.restarted" {
			restarted[kindOf(event.Get("data.actor").Str)] = true
		}
	}
	for _, kind := range kindNames() {
		if v.examined++; !restarted[kind] {
			v.fault("no restart of a %s is journalled", kind)
		}
	}
	return v
}

func usageIsBack(e evidence) verdict {
	v := verdict{examined: 4, problems: e.final.above(e.baseline, e.rounds)}
	if len(v.problems) > 0 {
		v.fault("goroutines before:\n%s\nand after:\n%s", e.baseline.Stacks, e.final.Stacks)
	}
	return v
}
