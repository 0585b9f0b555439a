package alert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	postedKey = "posted"
	// maxPostedText keeps an alert within what the channels' services take.
	maxPostedText = 4000
)

// post journals an alert from outside. Its id follows from its setting and instance, so that
// posting it again with an end resolves it at the channels.
func (e editor) post(m *message.PostAlert) (none message.Done, err error) {
	alert, now := m.Alert, time.Now().UTC()
	by := author{environment: e.settings.Name, key: postedKey, standing: standingOf(e.self, state.SettingKey(alert.AlertID)), silences: silencesAt(e.self, now)}
	alert.Category = cmp.Or(alert.Category, by.kind.category, event.Infrastructure)
	if err := acceptPosted(alert); err != nil {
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
	draft := by.draft(event.AlertNoted, alert, nil)
	draft.User = e.user
	return none, e.self.Record(draft)
}

func acceptPosted(alert event.Alert) error {
	switch {
	case alert.AlertID <= 0:
		return message.Invalid.Errorf("the alert needs an alertId from 1")
	case alert.Summary == "":
		return message.Invalid.Errorf("the alert needs annotations.summary")
	case !slices.Contains(event.Categories, alert.Category):
		return message.Invalid.Errorf("the category %.40q is not one of %q", alert.Category, event.Categories)
	case max(len(alert.Summary), len(alert.Instance), len(alert.Source), len(alert.Docs), len(alert.GeneratorURL)) > maxPostedText:
		return message.Invalid.Errorf("no text in an alert may be over %d bytes", maxPostedText)
	}
	return acceptLevel(alert.Level)
}
