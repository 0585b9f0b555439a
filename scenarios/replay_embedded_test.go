//go:build !real

package scenarios

import (
	"bufio"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

const (
	stateRoute = "/api/v1/journal/state"
	diffRoute  = "/api/v1/journal/diff"
)

func TestThePastIsAnsweredWithKafkaSwitchedOff(t *testing.T) {
	kafka := newCluster(t)
	topic, doomed, group := kafka.newTopic(1, "retention.ms", "1000000"), kafka.newTopic(1), unique("billing/eu")
	kafka.fill(topic, 0, 5)
	kafka.commit(group, topic, 2)
	server, admin := kafka.serve(everyRole, "connect: {dev: "+newFakeConnect().worker(t).URL+"}")
	lag := "/api/v1/samples?from=2h&points=1&topic=" + topic + "&group=" + url.QueryEscape(group)
	shows(t, admin, lag, "lag.#.value", "[3]")
	shows(t, admin, stateRoute, "[unknown,groups.@keys]", `[["schemas"],["`+group+`"]]`)
	admin.Do(post, "/api/metadata/topics/"+doomed+"?keyType=STRING&valueType=JSON", "").Expect(200)
	admin.Get("/api/v1/samples?topic=never-made").Expect(404)
	start := admin.Get(stateRoute).Pick("seq")

	kafka.setConfig(topic, "retention.ms", "2000000")
	admin.Do(del, "/api/topics/"+doomed, "").Expect(200)
	admin.Do(put, "/api/acl", aclBody("Topic", topic, "", "User:ann", "Allow", "Read")).Expect(200)
	server.Login("wanda", Password).Do(post, devConnectors, `{"name":"a/b","config":{"connector.class":"Flaky","handshake":"hunter2"}}`).Expect(201)
	kafka.commit(group, topic, 5)
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.reconfigured by external")
	server.Terminate()
	kafka.setAll(true)
	server = server.Restart()
	admin, nora := server.Admin(), server.Login("nora", Password)

	retention := "topics." + topic + `.configs.retention\.ms`
	Equal(t, "the retention then and now", []string{admin.Get(stateRoute + "?at=" + start).Pick(retention), admin.Get(stateRoute + "?at=0s").Pick(retention)}, []string{`"1000000"`, `"2000000"`})
	changes := diffRoute + "?kind=topics,formats&kind=acls,connectors&from=" + start
	Equal(t, "the changes", admin.Get(changes).Pick("changes.#.[kind,change,users.0]"),
		`[["topics","changed","external"],["topics","removed","admin"],["formats","removed","admin"],["acls","added","admin"],["connectors","added","wanda"]]`)
	Equal(t, "the changes for nodata", nora.Get(changes).Pick("[changes.#.kind,hidden]"), `[["topics","topics","connectors"],["formats","acls"]]`)
	Equal(t, "the state for nodata", nora.Get(stateRoute).Pick("[acls,quotas,users,policy,brokerConfigs,connections]"), "[null,null,null,null,null,null]")
	if all := admin.Get(stateRoute).Body + admin.Get(diffRoute+"?from=1").Expect(200).Body; strings.Contains(all, "hunter2") {
		t.Errorf("the secret is in %s", all)
	}

	history := func(c *Client, path, field string) string {
		return c.Get("/api/v1/journal/" + path).Expect(200).Pick(field)
	}
	Equal(t, "a deleted topic's history", history(admin, "topics/"+doomed, "events.#.type"), `["topic.baselined","formats.declared","topic.change_requested","topic.deleted"]`)
	Equal(t, "a topic's history for nodata", history(nora, "topics/"+topic+"?from=2h", "[events.#,events.1.sentence,next]"),
		`[2,"someone external reconfigured topic `+topic+`: retention.ms from 1000000 to 2000000",null]`)
	Equal(t, "a group's history", history(nora, "groups/"+url.PathEscape(group), "events.0.type"), `"group.discovered"`)
	next := history(nora, "connectors/dev/a%2Fb?limit=1", "next")
	Equal(t, "a connector's second page", history(nora, "connectors/dev/a%2Fb?after="+next, "events.#.sentence"), `["wanda created connector dev/a/b"]`)
	Equal(t, "the lag's peak", nora.Get(lag).Expect(200).Pick("lag.#.value"), "[3]")
	Equal(t, "a deleted topic's step", nora.Get("/api/v1/samples?step=10m&topic="+doomed).Expect(200).Pick("stepSeconds"), "600")
	Equal(t, "the events of the last two hours and before", []bool{len(admin.Journal("from=2h")) > 0, len(admin.Journal("to=2h")) > 0}, []bool{true, false})

	nora.Get("/api/v1/samples?topic=never-made").Expect(503)
	admin.Get(stateRoute+"?at=2h").Refused(404, "before the first event")
	admin.Get(diffRoute+"?from=2001-01-01").Refused(404, "before the first event")
	admin.Get(stateRoute+"?at=99999").Refused(404, "past the last event")
	for query, cause := range map[string]string{
		stateRoute + "?at=yesterday": "a while ago", stateRoute + "?time=1": `no parameter "time"`, stateRoute + "?kind=topic": "the kinds are",
		diffRoute: "from is missing", diffRoute + "?from=3&to=2": "later than", lag + "&step=often": "a duration",
	} {
		admin.Get(query).Refused(422, cause)
	}
}

func readJournal(t *testing.T, args ...string) printed {
	t.Helper()
	return runCommand(t, nil, append([]string{"journal"}, args...)...)
}

func TestTheReadingCommandsSayTheSameFromAServerADirectoryAndAnExport(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "retention.ms", "1000000")
	server, admin := kafka.serve()
	shows(t, admin, stateRoute, "unknown", `["connectClusters","connectors","schemas"]`)
	start := admin.Get(stateRoute).Pick("seq")
	admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "2000000")).Expect(200)
	admin.Do(post, "/api/alerts", `{"alertId":1000,"labels":{"severity":"HIGH","category":"Topics","instance":"x"},"annotations":{"summary":"\u001b[2J\u009b\u202e\u007fwiped"}}`).Expect(200)
	admin.Do(post, "/api/v1/alert/silences", `{"instance":"x","duration":"1h","reason":"\u001b]0;title\u0007\u009b\nwiped"}`).Expect(200)
	end := admin.Get(stateRoute).Pick("seq")

	commands := map[string]string{
		"log --from 2h --by admin --type topic.":                "admin reconfigured topic " + topic + ": retention.ms from 1000000 to 2000000\n",
		"log --type alert.noted":                                `\x1b[2J\u009b\u202e\x7fwiped`,
		"log --type alert.noted --format json":                  `\u001b[2J\u009b\u202e\u007fwiped`,
		"tail -n 1 --follow=false --topic " + topic:             "admin reconfigured",
		"state --at " + start:                                   "  " + topic + "  configs.retention.ms=1000000 ",
		"state --format JSON --at " + end:                       `"schemas":null`,
		"diff --from " + start + " --to " + end:                 "~ topics " + topic + "\n    configs.retention.ms from 1000000 to 2000000\n",
		"diff --format json --kind topics --from 1 --to " + end: `"users":["admin"]`,
	}
	first := make(map[string]string)
	ask := func(place ...string) {
		for command, want := range commands {
			got := readJournal(t, append(strings.Fields(command), place...)...)
			if got.succeeded(t, want); strings.ContainsAny(got.Out, "\x1b\x07\x7f\u009b\u202e") {
				t.Errorf("%s passes on an escape: %q", command, got.Out)
			} else if first[command] == "" {
				first[command] = got.Out
			}
			Equal(t, command+" "+place[0], got.Out, first[command])
		}
		readJournal(t, append([]string{"state", "--at", "2h"}, place...)...).ended(t, 1, "before the first event")
	}
	ask("--host", server.URL, "--token", admin.Token)
	export := filepath.Join(t.TempDir(), "journal.jsonl")
	lines := admin.Get("/api/v1/journal/export").Expect(200).Body
	Check(t, os.WriteFile(export, []byte(lines), 0o600))
	server.Terminate()
	ask("--data-dir", filepath.Dir(server.JournalFile()))
	ask("--file", export)

	for _, command := range []string{"log", "tail"} {
		readJournal(t, command, "--to", "2001-01-01", "--file", export).ended(t, 1, "before the first event")
	}
	readJournal(t, "log", "--by", "nobody", "--file", export).ended(t, 0, "no event matches")
	readJournal(t, "state", "--environment", "prod", "--file", export).ended(t, 1, "only default")
	readJournal(t, "diff", "--file", export).ended(t, 2, "give --from")
	readJournal(t, "log", "--from", "noon", "--file", export).ended(t, 2, "a while ago")
	Check(t, os.WriteFile(export, []byte(regexp.MustCompile(`.*"topic.reconfigured".*\n`).ReplaceAllString(lines, "")), 0o600))
	if got := readJournal(t, "diff", "--from", start, "--file", export); got.Code != 1 || got.Out != "" {
		t.Errorf("an export with a hole gave %+v", got)
	}
}

func TestTailMissesNothingAcrossARestart(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	create := func(c *Client, names ...string) {
		for _, name := range names {
			c.Do(post, "/api/topics", creation(name)).Expect(201)
		}
	}
	create(admin, "too-old", "past")
	tail, stdout := RunPiped(t, nil, "journal", "tail", "-n", "1", "--type", "topic.created", "--by", "admin", "--host", server.URL, "--token", admin.Token)
	lines := bufio.NewScanner(stdout)
	says := func(names ...string) {
		t.Helper()
		for _, name := range names {
			if !lines.Scan() || !strings.Contains(lines.Text(), "admin created topic "+name+" ") {
				t.Fatalf("got %q and %v, want %s", lines.Text(), lines.Err(), name)
			}
		}
	}
	says("past")
	tells(t, admin, "topic/"+kafka.newTopic(1), "topic.created by external")
	create(admin, "live")
	says("live")

	server.Kill()
	tail.Printed("lost the server")
	elsewhere := server.Restart() // on another port, so the tail cannot see this happen
	create(elsewhere.Admin(), "unseen")
	elsewhere.Terminate()
	Ready(Run(t, server.Dir, []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "serve", "--listen", strings.TrimPrefix(server.URL, "http://")))
	create(admin, "after")
	says("unseen", "after")
	tail.Interrupt()
	finish(t, tail, stdout).ended(t, 0, "the server is back")
}
