package notify

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"loupe/journal/event"
)

func pagerDutyKind() Kind {
	return Kind{
		Connection: Template{Name: "PagerDuty", Description: "A PagerDuty service", Properties: []Property{
			{Key: "integrationKey", Description: "The key of an Events API v2 integration", Required: true, Secret: true},
			endpointProperty,
		}},
		Channel: Template{Name: "PagerDuty", Description: "Triggers and resolves PagerDuty alerts"},
		Check:   checkWith(newPagerDuty),
		New:     func(connection, _ Values) (Sender, error) { return newPagerDuty(connection) },
	}
}

type pagerDuty struct {
	target *url.URL
	key    string
}

func newPagerDuty(connection Values) (Sender, error) {
	key := connection.text("integrationKey")
	if len(key) != 32 {
		return nil, errors.New("integrationKey must have 32 characters, as an Events API v2 key does")
	}
	target, err := apiURL("endpoint", cmp.Or(connection.text("endpoint"), "https://events.pagerduty.com"), "/v2/enqueue")
	if err != nil {
		return nil, err
	}
	return pagerDuty{target, key}, nil
}

type pagerDutyEvent struct {
	RoutingKey string           `json:"routing_key"`
	Action     string           `json:"event_action"`
	DedupKey   string           `json:"dedup_key,omitempty"`
	Payload    pagerDutyPayload `json:"payload,omitzero"`
}

type pagerDutyPayload struct {
	Summary   string            `json:"summary"`
	Source    string            `json:"source"`
	Severity  string            `json:"severity"`
	Timestamp time.Time         `json:"timestamp"`
	Group     string            `json:"group,omitempty"`
	Class     string            `json:"class,omitempty"`
	Details   map[string]string `json:"custom_details"`
}

var pagerDutySeverities = map[event.Level]string{
	event.Info: "info", event.Low: "warning", event.Medium: "warning", event.High: "error", event.Critical: "critical",
}

func (p pagerDuty) Send(ctx context.Context, n Notice) error {
	// Any trigger may page, even at severity info, so a heartbeat resolves an alert that was never open.
	message := pagerDutyEvent{RoutingKey: p.key, Action: "resolve", DedupKey: n.key(255)}
	if n.Phase != Resolved && n.Phase != Heartbeat {
		message.Action = "trigger"
		message.Payload = pagerDutyPayload{
			Summary:  shorten(cmp.Or(n.Summary, n.title()), 1024),
			Source:   shorten(cmp.Or(n.Instance, n.Environment, product), 255),
			Severity: cmp.Or(pagerDutySeverities[n.Level], "error"), Timestamp: n.Time.UTC(),
			Group: n.Environment, Class: string(n.Category),
			Details: map[string]string{"alertId": strconv.FormatInt(n.AlertID, 10), "level": string(n.Level)},
		}
	}
	return postJSON(ctx, p.target, nil, message)
}
