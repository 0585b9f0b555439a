//go:build !real

package scenarios

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loupe/journal"
	"loupe/journal/event"
	. "loupe/scenarios/harness"
)

// A fixture is a data directory that a release wrote, and that every later one must open. None is ever recorded again.
const (
	fixturesDir = "testdata/releases"
	// fixtureHook is in the fixtures' connections, which give their secrets to no other address.
	fixtureHook = "127.0.0.1:19991"
)

// fixture is expected.json, which lies beside the data directory in the archive.
type fixture struct {
	Recorded    string            `json:"recorded"` // by which build, and how
	Appended    []string          `json:"appended"` // types that went through the journal package, since no server wrote them
	Config      string            `json:"config"`   // less the brokers
	Head        uint64            `json:"head"`
	Hash        string            `json:"hash"`
	Passwords   map[string]string `json:"passwords"`   // by user
	Tokens      map[string]string `json:"tokens"`      // by user or service account
	EndedTokens []string          `json:"endedTokens"` // they must stay so
	Undelivered []string          `json:"undelivered"` // what the webhook is still owed
	Answers     []storedAnswer    `json:"answers"`
	Samples     []storedSamples   `json:"samples"`
}

type storedAnswer struct {
	Route string          `json:"route"`
	Pick  string          `json:"pick"` // a gjson path
	Want  json.RawMessage `json:"want"`
}

func TestDataDirectoriesOfEarlierReleasesStillOpen(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob(filepath.Join(fixturesDir, "*.zip"))
	Check(t, err)
	var held []string
	for _, archive := range archives {
		dir, f := unpackFixture(t, archive)
		held = append(held, typesIn(t, dir)...)
		t.Run(filepath.Base(archive), func(t *testing.T) { f.opens(t, dir) })
	}
	if missing := typesOtherThan(held); len(missing) > 0 {
		t.Errorf("no fixture holds %s. Leave the old fixtures as they are. Have fixture_session_embedded_test.go provoke each new type, "+
			"and add a fixture with: go test ./scenarios -run TestRecordAFixture -fixture NAME", strings.Join(missing, ", "))
	}
}

func unpackFixture(t *testing.T, archive string) (dir string, f fixture) {
	files, err := zip.OpenReader(archive)
	Check(t, err)
	dir = t.TempDir()
	Check(t, errors.Join(os.CopyFS(dir, files), files.Close()))
	Check(t, json.Unmarshal([]byte(textOf(t, filepath.Join(dir, "expected.json"))), &f))
	return dir, f
}

func journalIn(dir string) string { return filepath.Join(dir, "loupe-data", "journal.db") }

// eventsIn reads a stopped server's journal, and checks its chain.
func eventsIn(t *testing.T, dir string) (events []event.Event) {
	j, err := journal.OpenStopped(journalIn(dir))
	Check(t, err)
	defer func() { Check(t, j.Close()) }()
	Check(t, j.Verify(t.Context()))
	for entry, err := range j.Read(t.Context(), journal.Query{}) {
		Check(t, err)
		events = append(events, entry.Event)
	}
	return events
}

func typesIn(t *testing.T, dir string) (types []string) {
	for _, e := range eventsIn(t, dir) {
		types = append(types, e.Type)
	}
	return types
}

func typesOtherThan(held []string) []string {
	return slices.DeleteFunc(event.Types(), func(name string) bool { return slices.Contains(held, name) })
}

// serve starts a server whose Kafka hangs up, so that every answer comes from the directory.
func (f fixture) serve(t *testing.T, dir string) *Server {
	kafka := startCluster(t)
	kafka.setAll(true)
	return ServeIn(t, dir, "brokers: "+kafka.brokers[0]+"\n"+f.Config)
}

func (f fixture) opens(t *testing.T, dir string) {
	hook := hookAt(t, fixtureHook)
	Equal(t, "the samples", readSamples(t, dir, f.Samples), f.Samples)
	server := f.serve(t, dir)
	admin := server.Admin()
	for _, a := range f.Answers {
		if problem := lacks(admin.Get(a.Route).Expect(200).Value(a.Pick), gjson.ParseBytes(a.Want)); problem != "" {
			t.Errorf("%s, %s: %s", a.Route, a.Pick, problem)
		}
	}
	for user, password := range f.Passwords {
		server.Login(user, password)
	}
	for user, token := range f.Tokens {
		Equal(t, "a token's user", nameOf(server.Holding(token)), user)
	}
	for _, token := range f.EndedTokens {
		server.Holding(token).Get("/api/auth").Expect(401)
	}
	if f.Undelivered != nil {
		Becomes(t, "what the webhook was owed", func() []string {
			_, taken, _ := hook.seen() // with what time has added, such as the alerts of a silence that ran out
			return slices.DeleteFunc(slices.Clone(taken), func(alert string) bool { return !slices.Contains(f.Undelivered, alert) })
		}, f.Undelivered)
		Equal(t, "the connection's sealed secret", hook.loginFor(f.Undelivered[0]), hush+"-cred")
	}
	admin.Do(post, userGroupsPath, `{"name":"after-the-upgrade"}`).Expect(200)
	server.Terminate()

	events := eventsIn(t, dir)
	last := slices.IndexFunc(events, func(e event.Event) bool { return e.Seq == f.Head && e.Hash == f.Hash })
	Equal(t, "the old chain, and the new change after it", last >= 0 && slices.ContainsFunc(events[last:], func(e event.Event) bool {
		return e.Stream == "usergroup/after-the-upgrade"
	}), true)
}

// lacks says where got falls short of want. A later release may add fields, and word its sentences anew.
func lacks(got, want gjson.Result) (problem string) {
	switch {
	case want.IsObject() && got.IsObject():
		fields := got.Map()
		want.ForEach(func(key, value gjson.Result) bool {
			if key.Str == "sentence" && fields[key.Str].Str != "" {
				return true
			} else if problem = lacks(fields[key.Str], value); problem != "" {
				problem = key.Str + ": " + problem
			}
			return problem == ""
		})
	case want.IsArray() && got.IsArray() && len(got.Array()) == len(want.Array()):
		items := got.Array()
		for i, item := range want.Array() {
			if problem = lacks(items[i], item); problem != "" {
				return fmt.Sprintf("%d: %s", i, problem)
			}
		}
	case got.Raw != want.Raw && (want.Type != gjson.String || got.Type != gjson.String || got.Str != want.Str):
		problem = fmt.Sprintf("got %.300s, want %.300s", got.Raw, want.Raw)
	}
	return problem
}

// loginFor returns what a body that was taken came with.
func (h *hook) loginFor(body string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.logins[slices.Index(h.taken, body)]
}
