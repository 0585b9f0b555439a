package notify

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"loupe/journal/event"
)

// peer validates and identifies alerts with Prometheus' own model.
type peer struct {
	*standIn
	alerts map[model.Fingerprint]model.Alert
}

func newPeer(t *testing.T) *peer {
	p := &peer{alerts: map[model.Fingerprint]model.Alert{}}
	p.standIn = serve(t, func(r received) (int, string) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
			return 401, ""
		}
		if r.Method == "GET" && r.URL.Path == "/api/v2/status" {
			return 200, "{}"
		}
		var alerts []model.Alert
		if !r.postsJSON("/api/v2/alerts") || json.Unmarshal(r.body, &alerts) != nil {
			return 400, ""
		}
		for _, alert := range alerts {
			if _, err := url.ParseRequestURI(alert.GeneratorURL); (alert.GeneratorURL != "" && err != nil) || alert.Validate() != nil {
				return 422, ""
			}
			p.alerts[alert.Fingerprint()] = alert
		}
		return 200, ""
	})
	return p
}

func (p *peer) firing(at time.Time) (names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, alert := range p.alerts {
		if !alert.ResolvedAt(at) {
			names = append(names, fmt.Sprint(alert.Name(), " ", alert.Labels["environment"], " ", alert.Labels["severity"]))
		}
	}
	slices.Sort(names)
	return names
}

func cluster(endpoints ...string) Values {
	return Values{"endpoints": endpoints, "username": {"me"}, "password": {"s3cret"}}
}

func TestEveryPeerHoldsOneAlertPerIncident(t *testing.T) {
	a, b := newPeer(t), newPeer(t)
	manager := sender(t, "PrometheusAlertmanager", cluster(a.URL+"/", b.URL+"/api/v2/alerts"), nil)
	for _, step := range []struct {
		id    string
		phase Phase
		level event.Level
		want  []string
	}{
		{"one", Firing, event.Medium, []string{"Loupe1000 prod MEDIUM"}},
		{"two", Firing, event.Medium, []string{"Loupe1000 prod MEDIUM", "Loupe1000 prod MEDIUM"}},
		{"one", Escalated, event.Critical, []string{"Loupe1000 prod CRITICAL", "Loupe1000 prod MEDIUM"}},
		{"two", Resolved, event.Medium, []string{"Loupe1000 prod CRITICAL"}},
		{"one", Resolved, event.Critical, nil},
	} {
		n := notice(step.phase)
		n.ID, n.Level, n.Summary = step.id, step.level, fmt.Sprint(step)
		send(t, manager, n)
		equal(t, a.firing(time.Now()), step.want)
		equal(t, b.firing(time.Now()), step.want)
	}
	posted := notice(Once)
	posted.GeneratorURL, posted.EndsAt = "not a link", posted.StartsAt.Add(-time.Hour)
	send(t, manager, posted)
}

func TestHeartbeatLapsesUnlessRepeated(t *testing.T) {
	p := newPeer(t)
	beat := notice(Heartbeat)
	beat.Level, beat.EndsAt = event.Info, beat.Time.Add(3*time.Minute)
	send(t, sender(t, "PrometheusAlertmanager", cluster(p.URL), nil), beat)
	equal(t, p.firing(beat.Time.Add(2*time.Minute)), []string{"LoupeHeartbeat prod INFO"})
	equal(t, p.firing(beat.Time.Add(4*time.Minute)), nil)
}

func TestOneLivePeerIsEnough(t *testing.T) {
	live := newPeer(t)
	down := serve(t, func(received) (int, string) { return 503, "" })
	refusing := serve(t, func(received) (int, string) { return 400, "" })
	remind := func(endpoints ...string) error {
		return sender(t, "PrometheusAlertmanager", cluster(endpoints...), nil).(Forgetful).Remind(t.Context(), []Notice{notice(Firing)})
	}
	equal(t, remind(down.URL, live.URL), nil)
	equal(t, live.firing(time.Now()), []string{"Loupe1000 prod HIGH"})
	wantFailure(t, remind(refusing.URL, down.URL), false, "503")
	wantFailure(t, remind(refusing.URL), true, "400")

	probed := kind(t, "PrometheusAlertmanager").Probe(t.Context(), cluster(live.URL, down.URL))
	equal(t, probed[0], Endpoint{Address: live.URL})
	wantFailure(t, probed[1].Err, false, "503")
}
