package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"loupe/journal/event"
)

const alertsPath = "/api/v2/alerts"

func alertmanagerKind() Kind {
	aliases := []string{"Alertmanager", "Prometheus"}
	return Kind{
		Connection: Template{Name: "PrometheusAlertmanager", Aliases: aliases, Description: "An Alertmanager cluster", Properties: []Property{
			{Key: "endpoints", Description: "The base URL of every peer", Type: List, Required: true},
			{Key: "username", Description: "The user, for basic authentication"},
			{Key: "password", Description: "The user's password", Secret: true},
		}},
		Channel: Template{Name: "PrometheusAlertmanager", Aliases: aliases, Description: "Keeps open alerts firing in Alertmanager", Properties: []Property{
			{Key: "source", Description: "The value of the source label; Loupe if not set"},
			{Key: "generator-url", Description: "The link that alerts carry"},
			{Key: "publish-interval", Description: "Accepted, but open alerts are repeated every minute", Type: Number},
		}},
		Check: checkWith(alertmanagerPeers),
		New:   newAlertmanager,
		Probe: probeAlertmanager,
	}
}

// alertmanagerPeers gives base URLs, each with the connection's login.
func alertmanagerPeers(connection Values) ([]*url.URL, error) {
	var peers []*url.URL
	for _, text := range connection["endpoints"] {
		peer, err := apiURL("each of endpoints", text, alertsPath)
		if err != nil {
			return nil, err
		}
		if peer.User != nil {
			return nil, errors.New("endpoints are not kept secret: put the login in username and password")
		}
		if user := connection.text("username"); user != "" {
			peer.User = url.UserPassword(user, connection.text("password"))
		}
		peer.Path = strings.TrimSuffix(peer.Path, alertsPath)
		peers = append(peers, peer)
	}
	if len(peers) == 0 {
		return nil, errors.New("endpoints must have at least one URL")
	}
	return peers, nil
}

// askPeers asks them all at once, so that a silent one does not keep an alert from the others.
func askPeers(peers []*url.URL, path string, ask func(*url.URL) error) []Endpoint {
	results := make([]Endpoint, len(peers))
	var group sync.WaitGroup
	for i, peer := range peers {
		group.Go(func() {
			address := url.URL{Scheme: peer.Scheme, Host: peer.Host, Path: peer.Path}
			results[i] = Endpoint{Address: address.String(), Err: ask(peer.JoinPath(path))}
		})
	}
	group.Wait()
	return results
}

func probeAlertmanager(ctx context.Context, connection Values) []Endpoint {
	peers, err := alertmanagerPeers(connection)
	if err != nil {
		return []Endpoint{{Err: err}}
	}
	return askPeers(peers, "/api/v2/status", func(target *url.URL) error {
		return call(ctx, http.MethodGet, target, nil, nil)
	})
}

type alertmanager struct {
	peers        []*url.URL
	source, link string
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
	return alertmanager{peers, cmp.Or(channel.text("source"), product), link}, nil
}

type postableAlert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt,omitzero"`
	EndsAt       time.Time         `json:"endsAt,omitzero"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func (a alertmanager) Send(ctx context.Context, n Notice) error {
	if n.Phase == Resolved && n.EndsAt.IsZero() {
		n.EndsAt = n.Time
	}
	alerts := []postableAlert{a.postable(n)}
	// Labels are the identity, so each level is an alert of its own, and a notice does not say which were sent.
	for _, level := range event.Levels {
		if n.Phase == Escalated && n.Level.Above(level) {
			lower := n
			lower.Level, lower.EndsAt = level, n.Time
			alerts = append(alerts, a.postable(lower))
		}
	}
	return a.post(ctx, alerts)
}

func (a alertmanager) Remind(ctx context.Context, open []Notice) error {
	if len(open) == 0 {
		return nil
	}
	alerts := make([]postableAlert, len(open))
	for i, n := range open {
		alerts[i] = a.postable(n)
	}
	return a.post(ctx, alerts)
}

func (a alertmanager) postable(n Notice) postableAlert {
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

// post succeeds if any peer does. Otherwise one dead peer would hold every later alert back from
// the live ones; reminders bring it up to date when it returns.
func (a alertmanager) post(ctx context.Context, alerts []postableAlert) error {
	results := askPeers(a.peers, alertsPath, func(target *url.URL) error { return postJSON(ctx, target, nil, alerts) })
	if slices.ContainsFunc(results, func(e Endpoint) bool { return e.Err == nil }) {
		return nil
	}
	// It is a refusal only if every peer refused.
	failed := results[max(0, slices.IndexFunc(results, func(e Endpoint) bool { return !errors.Is(e.Err, ErrRefused) }))]
	return fmt.Errorf("no peer took the alert; %s: %w", failed.Address, failed.Err)
}
