//go:build !real

package scenarios

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loupe/journal/durable"
	"loupe/journal/event"
	"loupe/journal/replay"
	"loupe/journal/samples"
	. "loupe/scenarios/harness"
)

var (
	newFixture = flag.String("fixture", "", "record a new fixture of this name, from a session that has every type of event")
	demoOf     = flag.String("fixture-demo", "", "record the fixture from the demo of this loupe binary instead")
)

func TestRecordAFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("it records a fixture, when -fixture names one")
	}
	record := recordSession
	if *demoOf != "" {
		record = recordDemo
	}
	dir, f := record(t)
	kept := t.TempDir() // as the session left it
	Check(t, os.RemoveAll(filepath.Join(dir, "loupe-data", "processors")))
	Check(t, os.RemoveAll(filepath.Join(dir, "loupe-data", "kafka")))
	Check(t, os.CopyFS(filepath.Join(kept, "loupe-data"), os.DirFS(filepath.Join(dir, "loupe-data"))))
	events := eventsIn(t, dir)
	last := events[len(events)-1]
	f.Head, f.Hash = last.Seq, last.Hash

	server := f.serve(t, dir)
	if *demoOf != "" { // that release's own answers
		server.Terminate()
		server = Ready(RunBinary(t, *demoOf, dir, []string{onAFreePort, "LOUPE_ADMIN_PASSWORD=" + Password}, "serve"))
	}
	admin := server.Admin()
	for _, a := range questionsAbout(events) {
		if a.Want = json.RawMessage(admin.Get(a.Route).Expect(200).Pick(a.Pick)); len(a.Want) == 0 {
			t.Fatalf("%s has no %s", a.Route, a.Pick)
		}
		f.Answers = append(f.Answers, a)
	}
	f.Samples = readSamples(t, kept, seriesOf(admin, last))
	f.Samples = slices.DeleteFunc(f.Samples, func(s storedSamples) bool { return s.Values == nil })
	Equal(t, "some samples", len(f.Samples) > 0, true)

	expected, err := event.Marshal(f)
	Check(t, errors.Join(err, os.WriteFile(filepath.Join(kept, "expected.json"), expected, 0o600), os.MkdirAll(fixturesDir, 0o750)))
	if !t.Failed() {
		Check(t, durable.Write(filepath.Join(fixturesDir, *newFixture+".zip"), func(file *os.File) error { // it replaces none
			archive := zip.NewWriter(file)
			return errors.Join(archive.AddFS(os.DirFS(kept)), archive.Close())
		}))
	}
}

// questionsAbout picks only what neither the clock nor a later start changes.
func questionsAbout(events []event.Event) []storedAnswer {
	last := events[len(events)-1]
	const all = "@this"
	questions := []storedAnswer{
		{Route: "/api/audit", Pick: fmt.Sprintf("#(timestamp<=%d)#", last.Time.UnixMilli())},
		{Route: "/api/v1/journal/timeline?limit=1000", Pick: fmt.Sprintf("events.#(seq<=%d)#.{seq,type,user,sentence}", last.Seq)},
		{Route: fmt.Sprintf("/api/v1/journal/diff?from=%d&to=%d", events[len(events)/4].Seq, last.Seq), Pick: all},
		{Route: "/api/topics", Pick: "#.{topicName,partitions,replication}"},
		{Route: "/api/consumers", Pick: "#.id"},
		{Route: streamsPath, Pick: "streams.#.{id,name,sql}"},
		{Route: channelsPath, Pick: "values.#.{id,name,connectionName,properties}"},
		{Route: "/api/v1/alert/settings/2000", Pick: "{enabled,conditions}"},
		{Route: usersPath, Pick: all}, {Route: userGroupsPath, Pick: "#(builtIn==false)#"}, {Route: serviceAccountsPath, Pick: all},
		{Route: dataPolicies, Pick: "#.{id,name,obfuscation,datasets,fields}"}, {Route: topicRequests, Pick: all}, {Route: "/api/metadata/topics", Pick: all},
	}
	var names []string // or a thing too many would pass for a new field
	for _, kind := range replay.Kinds() {
		if kind != "cluster" && kind != "policy" {
			names = append(names, fmt.Sprintf("%q:%s.@keys", kind, kind))
		}
	}
	const points = 6
	for n := 1; n <= points; n++ {
		state := fmt.Sprint("/api/v1/journal/state?at=", events[n*len(events)/points-1].Seq)
		questions = append(questions, storedAnswer{Route: state, Pick: "[@this,{" + strings.Join(names, ",") + "}]"})
	}
	return questions
}

// seriesOf names every series that the topics and groups may have.
func seriesOf(admin *Client, last event.Event) (series []storedSamples) {
	state := admin.Get("/api/v1/journal/state").Expect(http.StatusOK)
	state.Value("topics").ForEach(func(name, topic gjson.Result) bool {
		s := storedSamples{Environment: state.Value("environment").Str, Metric: string(samples.Rate), Topic: name.Str, TopicID: topic.Get("id").Str, Before: last.Time.Add(5 * time.Minute)}
		series = append(series, s)
		for _, group := range state.Value("groups.@keys").Array() {
			s.Metric, s.Group = string(samples.Lag), group.Str
			series = append(series, s)
		}
		return true
	})
	return series
}

func recordDemo(t *testing.T) (dir string, f fixture) {
	dir = t.TempDir()
	server := Ready(RunBinary(t, *demoOf, dir, []string{onAFreePort, "LOUPE_ADMIN_PASSWORD=" + Password}, "demo", "--data-dir", "loupe-data"))
	admin := server.Admin()
	admin.Do(post, usersPath, `{"username":"ann","password":"ann's own password","groups":["read"]}`).Expect(200)
	token := admin.Do(post, serviceAccountsPath, robot).Expect(200).Value("token").Str
	admin.Do(put, "/api/configs/topics/orders", setting("retention.ms", "86400000")).Expect(200)
	shows(t, admin, openAlerts, "#(alertId==2000)#.labels.instance", `["fraud-scoring on payments"]`)
	server.Terminate()
	return dir, fixture{
		Recorded: "the demo of an earlier binary", Config: "name: demo",
		Passwords: map[string]string{"ann": "ann's own password"}, Tokens: map[string]string{"robot": token},
	}
}
