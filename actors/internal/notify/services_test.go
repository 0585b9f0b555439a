package notify

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loupe/journal/event"
)

const serviceKey = "s3cret78901234567890123456789012"

func (r received) get(path string) gjson.Result { return gjson.GetBytes(r.body, path) }

func (r received) postsJSON(path string) bool {
	return r.Method == "POST" && r.URL.Path == path && r.Header.Get("Content-Type") == "application/json" && gjson.ValidBytes(r.body)
}

// has reports whether the body has text at path, of at most limit bytes.
func (r received) has(path string, limit int) bool {
	return r.get(path).Str != "" && len(r.get(path).Str) <= limit
}

func (r received) oneOf(path string, choices ...string) bool {
	return slices.Contains(choices, r.get(path).Str)
}

// sendExtremes sends the largest notice and the emptiest, which a contract must accept.
func sendExtremes(t *testing.T, s Sender) {
	t.Helper()
	huge := notice(Firing)
	huge.Summary = strings.Repeat("é<@\xff", 100_000)
	huge.ID, huge.Instance, huge.Time = strings.Repeat("i", 300), huge.Summary, huge.Time.Add(-24*time.Hour)
	send(t, s, huge)
	send(t, s, Notice{Phase: Once, Time: time.Now(), Alert: event.Alert{Level: event.Info}})
}

func wantFailure(t *testing.T, err error, refused bool, text string) {
	t.Helper()
	if err == nil || errors.Is(err, ErrRefused) != refused || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v, want %q and refused %t", err, text, refused)
	}
}

func TestSlack(t *testing.T) {
	s := serve(t, func(r received) (int, string) {
		switch {
		case r.get("channel").Str == "#gone":
			return 404, "channel_not_found " + r.URL.Path
		case !r.postsJSON("/services/s3cret") || !r.has("attachments.0.fallback", 40_000) ||
			strings.Contains(string(r.body), `\u003c`) || strings.Contains(string(r.body), "<"):
			return 400, "invalid_payload"
		}
		return 200, "ok"
	})
	connection := Values{"webhookUrl": {s.URL + "/services/s3cret\r\n"}}
	slack := sender(t, "Slack", connection, Values{"channel": {"#ops"}})
	sendExtremes(t, slack)
	for phase, want := range map[Phase]string{
		Firing:   `["#ops","[HIGH] Kafka Connect in prod: broker-1",["HIGH","Kafka Connect"]]`,
		Resolved: `["#ops","[RESOLVED] Kafka Connect in prod: broker-1",["INFO","Kafka Connect"]]`,
	} {
		n := notice(phase)
		n.Summary = "<!channel> & co"
		send(t, slack, n)
		equal(t, s.last().get("[channel,attachments.0.title,attachments.0.fields.#.value]").Raw, want)
		equal(t, s.last().get("attachments.0.text").Str, "&lt;!channel&gt; &amp; co")
	}
	wantFailure(t, sender(t, "Slack", connection, Values{"channel": {"#gone"}}).Send(t.Context(), notice(Firing)), true, "channel_not_found")
}

func TestPagerDutyPagesOncePerIncidentAndNeverForAHeartbeat(t *testing.T) {
	open := map[string]string{}
	s := serve(t, func(r received) (int, string) {
		key := r.get("dedup_key").Str
		switch {
		case !r.postsJSON("/v2/enqueue") || r.get("routing_key").Str != serviceKey || len(r.body) > 512<<10 || len(key) > 255:
			return 400, "Event object is invalid"
		case r.oneOf("event_action", "resolve") && key != "":
			delete(open, key)
		case r.oneOf("event_action", "trigger") && r.has("payload.summary", 1024) && r.has("payload.source", 255) &&
			r.oneOf("payload.severity", "critical", "error", "warning", "info"):
			open[key] = r.get("payload.severity").Str
		default:
			return 400, "Event object is invalid"
		}
		return 202, `{"status":"success"}`
	})
	pager := sender(t, "PagerDuty", Values{"integrationKey": {serviceKey}, "endpoint": {s.URL + "/v2/enqueue/"}}, nil)
	for _, step := range []struct {
		phase Phase
		level event.Level
		want  map[string]string
	}{
		{Heartbeat, event.Info, map[string]string{}},
		{Firing, event.High, map[string]string{"incident-1": "error"}},
		{Escalated, event.Critical, map[string]string{"incident-1": "critical"}},
		{Resolved, event.Critical, map[string]string{}},
	} {
		n := notice(step.phase)
		n.Level = step.level
		send(t, pager, n)
		s.mu.Lock()
		equal(t, open, step.want)
		s.mu.Unlock()
	}
	sendExtremes(t, pager)
}

func TestDatadog(t *testing.T) {
	s := serve(t, func(r received) (int, string) {
		happened := r.get("date_happened")
		switch {
		case r.Header.Get("DD-API-KEY") != serviceKey:
			return 403, r.Header.Get("DD-API-KEY")
		case !r.postsJSON("/api/v1/events") || !r.has("title", 100) || !r.has("text", 4000) || len(r.get("aggregation_key").Str) > 100 ||
			!r.oneOf("alert_type", "error", "warning", "info", "success") || !r.oneOf("priority", "normal", "low") ||
			(happened.Exists() && time.Since(time.Unix(happened.Int(), 0)) > 18*time.Hour):
			return 400, ""
		}
		return 202, `{"status":"ok"}`
	})
	dog := sender(t, "DataDog", Values{"apiKey": {serviceKey}, "site": {"eu"}, "endpoint": {s.URL}}, nil)
	sendExtremes(t, dog)
	for phase, want := range map[Phase]string{Firing: "error", Resolved: "success", Heartbeat: "info"} {
		n := notice(phase)
		n.Summary, n.Instance = "@all", "a,b"
		send(t, dog, n)
		equal(t, s.last().get("alert_type").Str, want)
		equal(t, s.last().get("text").Str, "@\u200ball")
		equal(t, s.last().get("date_happened").Int(), n.Time.Unix())
		equal(t, s.last().get("[aggregation_key,tags.1,tags.5]").Raw, `["incident-1","environment:prod","instance:a_b"]`)
	}
	wrong := sender(t, "DataDog", Values{"apiKey": {"s3cret"}, "endpoint": {s.URL}}, nil)
	wantFailure(t, wrong.Send(t.Context(), notice(Firing)), true, "403")
}

// These senders are only made, never used.
func TestUsualEndpoints(t *testing.T) {
	equal(t, sender(t, "DataDog", Values{"apiKey": {"k"}, "site": {"EU"}}, nil).(datadog).target.String(), "https://api.datadoghq.eu/api/v1/events")
	equal(t, sender(t, "PagerDuty", Values{"integrationKey": {serviceKey}}, nil).(pagerDuty).target.String(), "https://events.pagerduty.com/v2/enqueue")
}

func TestCheckNamesThePropertyAtFault(t *testing.T) {
	for _, c := range []struct {
		kind, want string
		connection Values
	}{
		{"Slack", "webhookUrl", Values{"webhookUrl": {"127.0.0.1/s3cret"}}},
		{"PagerDuty", "integrationKey", Values{"integrationKey": {"s3cret"}}},
		{"PagerDuty", "endpoint", Values{"integrationKey": {serviceKey}, "endpoint": {"ftp://127.0.0.1"}}},
		{"DataDog", "apiKey", Values{"apiKey": {"s3cret\nb"}}},
		{"DataDog", "site", Values{"apiKey": {"s3cret"}, "site": {"Mars"}}},
		{"PrometheusAlertmanager", "endpoints", Values{}},
		{"PrometheusAlertmanager", "username", Values{"endpoints": {"http://me:s3cret@127.0.0.1"}}},
		{"AWS", "secretAccessKey", Values{"accessKeyId": {"s3cret"}}},
		{"AWS", "region", Values{"accessKeyId": {"a"}, "secretAccessKey": {"s3cret"}}},
	} {
		wantFailure(t, kind(t, c.kind).Check(c.connection), false, c.want)
	}
}
