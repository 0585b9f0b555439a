package alert

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// author drafts one rule's alerts, and decides which channels get them.
type author struct {
	standing
	environment, key string
	silences         []message.SilenceView
	now              time.Time
}

func (a author) draft(t event.Type[event.Alert], alert event.Alert, topics []string) event.Draft {
	return t.New(event.AlertSubject(a.environment, a.key, topics), event.Loupe, alert)
}

// address sends an alert to channels, unless it is silenced.
func (a author) address(alert event.Alert, channels []string) event.Alert {
	if alert.Notify, alert.Silence = channels, silenceOver(a.silences, alert); alert.Silence != "" {
		alert.Notify = nil
	}
	return alert
}

func (a author) alertFor(f finding) event.Alert {
	return a.address(event.Alert{
		ID: uuid.NewString(), AlertID: a.AlertID, Level: cmp.Or(a.Level, f.level), Category: a.kind.category,
		Instance: f.instance, Summary: f.summary, StartsAt: a.now,
	}, a.Channels)
}

func (a author) raise(f finding) event.Draft {
	return a.draft(event.AlertRaised, a.alertFor(f), f.topics)
}

// follow returns the news of an open alert, if there is any: a higher level, or a channel that
// has yet to hear of it.
func (a author) follow(open state.OpenAlert, f finding) []event.Draft {
	alert := open.Alert
	alert.Summary = f.summary
	if level := cmp.Or(a.Level, f.level); level.Above(open.Level) {
		alert.Level = level
		if alert = a.address(alert, slices.Concat(open.Notify, a.untold(open))); alert.Silence != "" {
			return nil // it escalates when the silence ends
		}
		return []event.Draft{a.draft(event.AlertEscalated, alert, f.topics)}
	}
	if untold := a.untold(open); len(untold) > 0 {
		if alert = a.address(alert, untold); alert.Silence == "" {
			return []event.Draft{a.draft(event.AlertAnnounced, alert, f.topics)}
		}
	}
	return nil
}

func (a author) untold(open state.OpenAlert) (channels []string) {
	for _, id := range a.Channels {
		if !slices.Contains(open.Notify, id) {
			channels = append(channels, id)
		}
	}
	return channels
}

// resolve goes to every channel that was told, whatever the rule or a silence says by now.
func (a author) resolve(open state.OpenAlert, why string) event.Draft {
	alert := open.Alert
	alert.Summary, alert.EndsAt, alert.Silence = why+": "+alert.Summary, a.now, ""
	return a.draft(event.AlertResolved, alert, open.Topics)
}

func (a author) resolveAll() (drafts []event.Draft) {
	why := "The rule was switched off"
	if !a.exists {
		why = "The rule was deleted"
	}
	for _, instance := range slices.Sorted(maps.Keys(a.open)) {
		drafts = append(drafts, a.resolve(a.open[instance], why))
	}
	return drafts
}
