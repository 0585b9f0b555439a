//go:build !real

package scenarios

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

var (
	nameOfB = regexp.MustCompile(`team-b[\w.-]*`)
	// chance is what differs between two like answers: ids, times and lengths.
	chance = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]+){4}|\d+`)
)

// traceOfB returns what an answer tells of team-b, beyond the names that the caller typed.
func traceOfB(a answer) string {
	for _, at := range nameOfB.FindAllStringIndex(a.text, -1) {
		if !strings.Contains(a.request, strings.TrimRight(a.text[at[0]:at[1]], ".")) {
			return a.text[max(0, at[0]-200):min(len(a.text), at[1]+100)]
		}
	}
	return ""
}

func TestConfinedUserFindsNoTraceOfAnotherTeam(t *testing.T) {
	e := newEstate(t, "team-a", "team-b")
	ann := confinedTo(t, e.server, "team-a.*")
	user := ann.Get("/api/auth").Value("user").Str
	annHears, adminHears := listen(ann), listen(e.admin)
	a, b := e.plant("team-a"), e.plant("team-b")

	const noID = "00000000-0000-4000-8000-000000000000"
	absent := team{name: "team-b.no", requests: []string{noID, noID}, rule: noID, silence: noID, policy: noID, members: b.members, query: "999999", schema: "999999", changes: slices.Repeat([]string{"999999"}, len(b.changes))}
	probed, guessed := e.tourOf(b, user).walk(t, ann), e.tourOf(absent, user).walk(t, ann)
	requireAlike(t, probed, guessed)
	for _, made := range e.admin.Journal("user=" + user) {
		if made.Get("type").Str != "user.refused" && strings.Contains(made.Raw, "team-b") {
			t.Errorf("the confined user did this: %s", made.Raw)
		}
	}

	annSaw := slices.Concat(e.tourOf(a, user).walk(t, ann), e.tourOf(a, user).walk(t, ann, get))
	adminSaw := e.tourOf(b, "admin").walk(t, e.admin)
	requireUnderstood(t, adminSaw)
	e.admin.Do(post, "/api/topics", `{"topicName":"team-a.last","partitions":1,"replication":1}`).Expect(201)
	annSaw, adminSaw = append(annSaw, annHears("team-a.last")...), append(adminSaw, adminHears("team-a.last")...)

	leaks := make(map[string]bool)
	for _, heard := range slices.Concat(probed, guessed, annSaw) {
		if trace := traceOfB(heard); trace != "" && !heard.open && !leaks[heard.operation] {
			leaks[heard.operation] = true
			t.Errorf("%.200s tells of team-b: …%s…", heard.request, trace)
		}
	}

	// The search finds what there is to find, and the filters leave a team its own.
	telling := make(map[string]bool)
	for _, heard := range adminSaw {
		if traceOfB(heard) != "" && !heard.open {
			telling[heard.operation] = true
		}
	}
	if len(telling) < 40 {
		t.Errorf("admin finds team-b only through %v", slices.Sorted(maps.Keys(telling)))
	}
	for _, heard := range annSaw {
		if heard.status < 400 && strings.Contains(heard.text, "team-a") {
			delete(telling, heard.operation)
		}
	}
	notHers := []string{"POST /api/v1/journal/backup", "POST /api/v1/topic-requests/{id}/withdraw"}
	Equal(t, "where admin finds team-b and its peer nothing of team-a", slices.Sorted(maps.Keys(telling)), notHers)

	own := make(map[string]bool)
	for _, event := range ann.Journal("") {
		own[event.Get("type").Str] = own[event.Get("type").Str] || strings.Contains(event.Raw, "team-a")
	}
	for _, want := range []string{
		"topic.baselined", "topic.reconfigured", "records.inserted", "formats.declared", "dataset.subject_annotated", "proposal.submitted", "schema.baselined",
		"schema.registered", "acl.created", "group.discovered", "offsets.reset", "cursor.polled", "query.started", "connector.created", "connector.paused",
		"connector.restart_attempted", "rule.created", "alert.raised", "alert.noted",
	} {
		if !own[want] {
			t.Errorf("the team's own %s is hidden from it", want)
		}
	}
}

// requireAlike compares the answers for things that are hidden with those for things that do not exist.
func requireAlike(t *testing.T, hidden, absent []answer) {
	t.Helper()
	plain := func(text string) string {
		return chance.ReplaceAllString(strings.ReplaceAll(text, "team-b.no", "team-b"), "#")
	}
	if len(hidden) != len(absent) {
		t.Fatalf("the walks made %d and %d calls", len(hidden), len(absent))
	}
	for i, a := range hidden {
		twin := absent[i]
		// One that does not name the thing, or that only reads the journal, changes as the walk goes on.
		if twin.request == a.request || a.status < 400 && twin.status == a.status {
			continue
		} else if a.status == http.StatusNotFound && strings.HasPrefix(a.operation, post) && strings.HasSuffix(a.operation, "{uuid}") {
			continue // a client may add a condition under a random id of its own, and two cannot share one
		} else if twin.status != a.status || plain(twin.text) != plain(a.text) {
			t.Errorf("what is hidden can be told from what is absent:\n%s\n%s", a, twin)
		}
	}
}
