package http

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// isoMillis is how Lenses writes a time.
const isoMillis = "2006-01-02T15:04:05.000Z07:00"

// alertNotice is one event of an alert. Lenses' clients know a resolve by the severity INFO.
type alertNotice struct {
	AlertID      integer          `json:"alertId"`
	Labels       alertLabels      `json:"labels"`
	Annotations  alertAnnotations `json:"annotations"`
	StartsAt     isoTime          `json:"startsAt"`
	EndsAt       isoTime          `json:"endsAt"`
	GeneratorURL string           `json:"generatorURL"`

	ID       string `json:"id,omitempty"` // of the incident
	Rule     string `json:"rule,omitempty"`
	Silenced bool   `json:"silenced,omitempty"`
}

type alertLabels struct {
	Category string `json:"category"`
	Severity string `json:"severity"`
	Instance string `json:"instance"`
}

type alertAnnotations struct {
	Summary string `json:"summary"`
	Source  string `json:"source"`
	Docs    string `json:"docs,omitempty"`
}

// isoTime is null, or on input empty, if it is zero.
type isoTime moment

func newISOTime(t time.Time) isoTime { return isoTime{first: t} }

func (t isoTime) MarshalJSON() ([]byte, error) {
	if t.first.IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(t.first.UTC().Format(isoMillis))
}

func (t *isoTime) UnmarshalJSON(data []byte) error {
	written := strings.Trim(string(data), `"`)
	if written == "" || written == "null" {
		return nil
	} else if err := (*moment)(t).UnmarshalText([]byte(written)); err != nil {
		return fmt.Errorf("%.40s %w", data, err)
	} else if t.first = t.first.UTC(); t.first.Year() < 1970 || t.first.Year() > 9999 {
		t.first = time.Time{} // Go clients send the year 1 for none
	}
	return nil
}

// ownURL is the server's address as the caller knows it.
type ownURL string

func ownURLOf(c *call) ownURL { return ownURL(c.Scheme() + "://" + c.Request().Host) }

func (u ownURL) notice(rule string, alert event.Alert) alertNotice {
	return alertNotice{
		AlertID:     integer(alert.AlertID),
		Labels:      alertLabels{Category: string(alert.Category), Severity: string(alert.Level), Instance: alert.Instance},
		Annotations: alertAnnotations{Summary: alert.Summary, Source: cmp.Or(alert.Source, event.Loupe), Docs: alert.Docs},
		StartsAt:    newISOTime(alert.StartsAt), EndsAt: newISOTime(alert.EndsAt), GeneratorURL: cmp.Or(alert.GeneratorURL, string(u)),
		ID: alert.ID, Rule: rule, Silenced: alert.Silence != "",
	}
}

func (u ownURL) noticeOf(e event.Event) (alertNotice, error) {
	alert, err := event.AlertRaised.Data(e)
	if e.Type == event.AlertResolved.Name {
		alert.Level = event.Info
	}
	return u.notice(e.Name(), alert), err
}

// listedAlerts leaves out announcements, which tell a channel what the list shows already.
var listedAlerts = []string{event.AlertRaised.Name, event.AlertEscalated.Name, event.AlertResolved.Name, event.AlertNoted.Name}

func alertQuery(c *call) journal.Query {
	return journal.Query{Types: listedAlerts, Visible: func(e event.Event) bool { return e.Environment == c.environment && c.caller().CanSee(e) }}
}

func unhiddenAlerts(c *call) journal.Selection {
	hidden := hiddenIn(c).Alerts
	return journal.Selection{
		Visible: func(e event.Event) bool { return e.Environment == c.environment }, Allows: c.caller().CanSeeOutline,
		After: func(event.Event) uint64 { return hidden },
	}
}

func listAlerts(c *call, in paging) (listing[alertNotice], error) {
	return listNewestFirst(c, c.server.alertLog, unhiddenAlerts(c), in, ownURLOf(c).noticeOf)
}

func followAlerts(c *call, _ nothing) (stream, error) {
	return followAsLenses(c, alertQuery(c), ownURLOf(c).noticeOf), nil
}

// alertEvent is the newer clients' form of an alertNotice.
type alertEvent struct {
	AlertID integer `json:"alertId"`
	alertLabels
	alertAnnotations
	Timestamp int64 `json:"timestamp"`
}

func listAlertEvents(c *call, in paging) (listing[alertEvent], error) {
	return listNewestFirst(c, c.server.alertLog, unhiddenAlerts(c), in.always(), func(e event.Event) (alertEvent, error) {
		notice, err := ownURLOf(c).noticeOf(e)
		return alertEvent{notice.AlertID, notice.Labels, notice.Annotations, e.Time.UnixMilli()}, err
	})
}

func listOpenAlerts(c *call, _ nothing) ([]alertNotice, error) {
	open, err := ask(c, &message.ListOpenAlerts{})
	return mapped(open, func(view message.OpenAlertView) alertNotice { return ownURLOf(c).notice(view.Rule, view.Alert) }), err
}

type postAlertRequest struct{ Body alertNotice }

func postAlert(c *call, in postAlertRequest) (text, error) {
	given := in.Body
	alert := event.Alert{
		AlertID: int64(given.AlertID), Level: levelOf(given.Labels.Severity), Category: event.Category(strings.TrimSpace(given.Labels.Category)),
		Instance: given.Labels.Instance, Summary: given.Annotations.Summary, Source: cmp.Or(given.Annotations.Source, c.caller().User),
		Docs: given.Annotations.Docs, StartsAt: given.StartsAt.first, EndsAt: given.EndsAt.first, GeneratorURL: given.GeneratorURL,
	}
	for _, known := range event.Categories {
		if squeezed(string(known)) == squeezed(string(alert.Category)) {
			alert.Category = known
		}
	}
	_, err := ask(c, &message.PostAlert{Alert: alert})
	return text(http.StatusText(http.StatusOK)), err
}

func levelOf(written string) event.Level {
	return event.Level(strings.ToUpper(strings.TrimSpace(written)))
}
