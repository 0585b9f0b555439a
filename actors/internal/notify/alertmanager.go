package notify

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"strconv"
	"time"
)

func alertmanagerKind() Kind {
	aliases := []string{"Alertmanager", "Prometheus"}
	return Kind{
		Connection: Template{Name: "PrometheusAlertmanager", Aliases: aliases, Description: "An Alertmanager cluster", Properties: []Property{
			{Key: "endpoints", Description: "The base URL of every peer", Type: List, Required: true, URL: true},
			{Key: "username", Description: "The user, for basic authentication"},
			{Key: "password", Description: "The user's password", Secret: true},
		}},
		Channel: Template{Name: "PrometheusAlertmanager", Aliases: aliases, Description: "Keeps open alerts firing in Alertmanager", Properties: []Property{
			{Key: "source", Description: "The value of the source label; Loupe if not set"},
			{Key: "generator-url", Description: "The link that alerts carry", URL: true},
			{Key: "publish-interval", Description: "Milliseconds between reminders, kept from 1000 to 60000", Type: Number},
		}},
		Check: checkWith(alertmanagerPeers),
		New:   newAlertmanager,
		Probe: probeAlertmanager,
	}
}

type alertmanager struct {
	peers        []*url.URL
	source, link string
	interval     time.Duration
}

func newAlertmanager(connection, channel Values) (Sender, error) {
	peers, err := alertmanagerPeers(connection)
	if err != nil {
		return nil, err
	}
	link := channel.text("generator-url")
	if _, err := parseURL("generator-url", link); link != "" && err != nil {
		return nil, err
	}
	interval := RemindEvery
	if millis, err := strconv.ParseInt(channel.text("publish-interval"), 10, 64); err == nil && millis > 0 && millis < interval.Milliseconds() {
		interval = max(time.Second, time.Duration(millis)*time.Millisecond)
	}
	return alertmanager{peers, cmp.Or(channel.text("source"), product), link, interval}, nil
}

func (a alertmanager) Interval() time.Duration { return a.interval }

type postableAlert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt,omitzero"`
	EndsAt       time.Time         `json:"endsAt,omitzero"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func (a alertmanager) Send(ctx context.Context, n Notice) error {
	alerts := []postableAlert{a.postable(n)}
	// Labels are the identity, so each level is an alert of its own.
	if lower, ok := n.Ends(); ok && n.Phase == Escalated {
		alerts = append(alerts, a.postable(lower))
	}
	return a.post(ctx, alerts, stragglerPatience)
}

// Remind waits for every peer, so that a slow one is still brought up to date.
func (a alertmanager) Remind(ctx context.Context, sent []Notice) error {
	if len(sent) == 0 {
		return nil
	}
	alerts := make([]postableAlert, len(sent))
	for i, n := range sent {
		alerts[i] = a.postable(n)
	}
	return a.post(ctx, alerts, attemptTimeout)
}

func (a alertmanager) postable(n Notice) postableAlert {
	if n.Phase == Resolved && n.EndsAt.IsZero() {
		n.EndsAt = n.Time
	}
	id := strconv.FormatInt(n.AlertID, 10)
	alert := postableAlert{
		Labels: map[string]string{
			"alertname": product + id, "alertId": id, "severity": string(n.Level), "category": string(n.Category),
			"instance": n.Instance, "environment": n.Environment, "source": a.source,
			// Without this, two rules on one instance would resolve each other.
			"incident": n.ID,
		},
		Annotations: map[string]string{"summary": n.Summary, "source": cmp.Or(n.Source, a.source), "docs": n.Docs},
		StartsAt:    n.StartsAt.UTC(), EndsAt: n.EndsAt.UTC(), GeneratorURL: a.link,
	}
	if n.Phase == Heartbeat {
		alert.Labels["alertname"] = product + "Heartbeat"
	}
	for _, set := range []map[string]string{alert.Labels, alert.Annotations} {
		maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	}
	// Alertmanager refuses a whole request for one bad link, or one alert that ends before it starts.
	if link, err := parseURL("", n.GeneratorURL); err == nil {
		alert.GeneratorURL = link.String()
	}
	if !n.EndsAt.IsZero() && n.EndsAt.Before(n.StartsAt) {
		alert.StartsAt = alert.EndsAt
	}
	return alert
}
