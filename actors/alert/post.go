package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	postedKey = event.PostedRule
	// maxPostedText keeps an alert within what the channels' services take.
	maxPostedText = 4000
)

// post journals an alert from outside. Its id follows from its setting and instance, so that
// posting it again with an end resolves it at the channels.
func (e editor) post(ctx context.Context, m *message.PostAlert) (none message.Done, err error) {
	alert, now := m.Alert, time.Now().UTC()
	by := author{environment: e.settings.Name, key: postedKey, standing: standingOf(e.self, state.SettingKey(alert.AlertID)), silences: silencesAt(e.self, now)}
	alert.Category = cmp.Or(alert.Category, by.kind.category, event.Infrastructure)
	if err := acceptPosted(alert); err != nil {
		return none, err
	}
	topics, err := e.requireInstances(alert.AlertID, alert.Instance)
	if err != nil {
		return none, err
	}
	alert.ID = uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%s/%d/%s", e.settings.Name, alert.AlertID, alert.Instance)).String()
	if alert.StartsAt.IsZero() {
		alert.StartsAt = now
	}
	if !alert.EndsAt.IsZero() && alert.EndsAt.Before(alert.StartsAt) {
		alert.StartsAt = alert.EndsAt
	}
	if by.on {
		alert = by.address(alert, by.Channels)
	}
	if endedBy(alert, now) && alert.Notify == nil {
		if alert.Notify, err = e.toldOf(ctx, alert.ID); err != nil {
			return none, message.Unavailable.Errorf("%w", err)
		} else if alert.Notify != nil {
			alert.Silence = ""
		}
	}
	draft := by.draft(event.AlertNoted, alert, topics)
	draft.User = e.caller.User
	return none, e.self.Record(draft)
}

// toldOf returns the channels that have a posted alert and not its end, which they must get
// whatever a silence or the setting says by now.
func (e editor) toldOf(ctx context.Context, id string) (told []string, _ error) {
	posted := journal.Query{Environment: e.settings.Name, Stream: event.AlertSubject(e.settings.Name, postedKey, nil).Stream, SkipLost: true}
	for stored, err := range e.self.Journal().Read(ctx, posted) {
		if err != nil {
			return nil, err
		}
		alert, err := event.AlertNoted.Data(stored.Event)
		switch {
		case err != nil:
			return nil, err
		case alert.ID != id:
		case endedBy(alert, stored.Time):
			told = nil
		default:
			told = slices.Compact(slices.Sorted(slices.Values(append(told, alert.Notify...))))
		}
	}
	return told, nil
}

func endedBy(alert event.Alert, t time.Time) bool {
	return !alert.EndsAt.IsZero() && !alert.EndsAt.After(t)
}

func acceptPosted(alert event.Alert) error {
	switch {
	case alert.AlertID <= 0:
		return message.Invalid.Errorf("the alert needs an alertId from 1")
	case strings.TrimSpace(alert.Summary) == "":
		return message.Invalid.Errorf("the alert needs annotations.summary")
	case !slices.Contains(event.Categories, alert.Category):
		return message.Invalid.Errorf("the category %.40q is not one of %q", alert.Category, event.Categories)
	case max(len(alert.Summary), len(alert.Instance), len(alert.Source), len(alert.Docs), len(alert.GeneratorURL)) > maxPostedText:
		return message.Invalid.Errorf("no text in an alert may be over %d bytes", maxPostedText)
	}
	return acceptLevel(alert.Level)
}
