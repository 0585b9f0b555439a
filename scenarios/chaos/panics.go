//go:build linux && amd64

package chaos

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	. "loupe/scenarios/harness"
)

// actorKinds is the tree in docs/architecture.md, as patterns for the paths. ~ is an environment.
var actorKinds = func() map[string]*regexp.Regexp {
	kinds := make(map[string]*regexp.Regexp)
	for kind, path := range map[string]string{
		"root": "", "access": "/access", "channels": "/channels", "deliverer": "/channels/*", "environment": "~",
		"cluster": "~/cluster", "poller": "~/cluster/poller", "prober": "~/cluster/prober", "gauges": "~/cluster/gauges",
		"acls": "~/cluster/acls", "quotas": "~/cluster/quotas", "brokers": "~/cluster/brokers",
		"ACL lookout": "~/cluster/lookout:acls/*", "quota lookout": "~/cluster/lookout:quotas/*", "broker lookout": "~/cluster/lookout:brokers/*",
		"topics": "~/topics", "monitor": "~/topics/*", "groups": "~/groups", "tracker": "~/groups/*", "rules": "~/rules", "rule": "~/rules/*",
		"schemas": "~/schemas", "schema lookout": "~/schemas/lookout:schemas/*",
		"connect": "~/connect", "connector": "~/connect/connector/*/*", "connector lookout": "~/connect/lookout:connectors/*",
		"processors": "~/processors", "processor": "~/processors/*", "runner": "~/processors/*/*",
		"sessions": "~/sessions", "session": "~/sessions/*", "cursors": "~/cursors", "cursor": "~/cursors/.+",
	} {
		kinds[kind] = regexp.MustCompile("^/root" + strings.NewReplacer("~", "/environment:[^/]+", "*", "[^/]+").Replace(path) + "$")
	}
	return kinds
}()

func kindNames() []string { return slices.Sorted(maps.Keys(actorKinds)) }

func kindOf(path string) string {
	for kind, pattern := range actorKinds {
		if pattern.MatchString(path) {
			return kind
		}
	}
	return ""
}

// summon keeps an actor alive whose kind lives only as long as a call.
func (r *run) summon(ctx context.Context, kind string) {
	for ok := true; ok; ok = rest(ctx, glance) {
		switch kind {
		case "connector":
			r.call(ctx, put, "/api/proxy-connect/slow/connectors/sink/pause", "")
		case "session":
			r.call(ctx, get, QueryPath("SET live=true; SELECT * FROM `"+r.trafficTopic()+"`"), "")
		}
	}
}

// panicActor returns once an actor of the kind has been restarted. draw chooses among them.
func (r *run) panicActor(kind string, draw int) {
	r.t.Helper()
	defer r.weather.disturb()()
	defer r.inBackground(func(ctx context.Context) { r.summon(ctx, kind) })()
	r.ledger.suffer("panic")
	crashed := func() int { return strings.Count(r.loupe.Load().Output(), "an actor crashed") }
	crashes, restarts := crashed(), r.metric(r.t.Context(), "loupe_actor_restarts_total")
	var (
		victim string
		sent   time.Time
	)
	r.await("the restart of a "+kind, func() bool {
		if r.metric(r.t.Context(), "loupe_actor_restarts_total") > restarts {
			return true
		}
		var paths []string
		r.control(get, "/actors", &paths)
		if i := slices.IndexFunc(paths, func(path string) bool { return kindOf(path) == "" }); i >= 0 {
			r.t.Fatalf("actorKinds lacks the kind of %s", paths[i])
		}
		paths = slices.DeleteFunc(paths, func(path string) bool { return kindOf(path) != kind })
		missed := !slices.Contains(paths, victim) || crashed() == crashes && time.Since(sent) > 2*time.Second // it may have finished first
		if missed && len(paths) > 0 {
			victim, sent, crashes = paths[draw%len(paths)], time.Now(), crashed()
			r.control(post, "/panic?actor="+url.QueryEscape(victim), nil)
		}
		return false
	})
}
