//go:build real

package scenarios

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// It kills a worker, so it runs alone.
func TestConnectorRunsFailsAndOutlivesAWorker(t *testing.T) {
	kafka := newClusterToBreak(t)
	workers, err := sharedConnect()
	Check(t, err)
	server, admin := kafka.serve("connect:\n  dev: " + strings.Join(workers.URLs(), ","))
	const connectors = "/api/proxy-connect/dev/connectors"
	name, topic, failFile := unique("flaky é@"), kafka.newTopic(1), filepath.Join(t.TempDir(), "fail")
	path := connectors + "/" + url.PathEscape(name)
	states := func(want string) {
		t.Helper()
		Becomes(t, "the states", func() string { return admin.Get(path + "/status").Pick("[connector.state,tasks.#.state]") }, want)
	}
	greets := func(times int) {
		t.Helper()
		Eventually(t, "the handshakes", func() bool { return strings.Count(kafka.kcat("", "-C", "-t", topic, "-e"), "hunter2") >= times })
	}

	Equal(t, "the plugin", admin.Get("/api/static/supported-connectors").Value(`#(name=="FlakyConnector").class`).Str, stack.FlakyConnector)
	creation := fmt.Sprintf(`{"name":%q,"config":{"connector.class":%q,"tasks.max":1,"topic":%q,"fail.file":%q,"handshake":"hunter2"}}`, name, stack.FlakyConnector, topic, failFile)
	for _, at := range []string{connectors, connectors + "?dryRun=true"} {
		admin.Do(post, at, strings.Replace(creation, ":1,", `:"many",`, 1)).Refused(400, "tasks.max")
		admin.Do(post, at, strings.Replace(creation, stack.FlakyConnector, "Missing", 1)).Refused(400, "Missing")
	}
	Equal(t, "the plan", admin.Do(post, connectors+"?dryRun=true", creation).Expect(200).Value("action").Str, "create")
	shown := admin.Do(post, connectors, creation).Expect(201).Pick("config")
	states(`["RUNNING",["RUNNING"]]`)
	greets(1)

	Check(t, os.WriteFile(failFile, nil, 0o600))
	states(`["RUNNING",["FAILED"]]`)
	for _, read := range []string{path, path + "/config", path + "/status", path + "/tasks", path + "/tasks/0/status", connectors + "?expand=status"} {
		if body := admin.Get(read).Expect(200).Body; strings.Contains(body, "hunter2") || !strings.Contains(body, "********") {
			t.Errorf("%s shows %s", read, body)
		}
	}
	Check(t, os.Remove(failFile))
	admin.Do(post, path+"/tasks/0/restart", "").Expect(204)
	greets(2)
	admin.Do(post, path+"/restart?includeTasks=true&onlyFailed=true", "").Expect(202)
	admin.Do(put, path+"/pause", "").Expect(202)
	states(`["PAUSED",["PAUSED"]]`)
	admin.Do(put, path+"/resume", "").Expect(202)
	states(`["RUNNING",["RUNNING"]]`)

	group := func() string {
		return admin.Get("/api/consumers").Pick(`#(id=="` + workers.Group + `").[protocolType,kafkaState,consumersCount,totalLag]`)
	}
	Becomes(t, "Connect's own group", group, `["connect","Stable",2,null]`)

	// Loupe tries the workers in order, so one of these starts at the follower.
	_, reversed := kafka.serve("connect:\n  dev: " + workers.URLs()[1] + "," + workers.URLs()[0])
	for _, client := range []*Client{admin, reversed} {
		at := connectors + "/" + url.PathEscape(unique("a;{b}"))
		Equal(t, "the statuses for a name that workers cannot forward", []int{
			client.Do(put, at+"/config", `{"connector.class":"FlakyConnector"}`).Status,
			client.Do(put, at+"/config", `{"connector.class":"FlakyConnector","tasks.max":2}`).Status,
			client.Do(del, at, "").Status,
		}, []int{201, 200, 204})
	}
	for _, name := range []string{"a/b", "50%", `a\b`, "a\x01"} {
		admin.Do(put, connectors+"/"+url.PathEscape(name)+"/config", `{"connector.class":"FlakyConnector"}`).Refused(400, "refuses names")
	}

	Check(t, workers.KillWorker(0))
	t.Cleanup(func() { Check(t, workers.StartWorker(context.Background(), 0)) })
	admin.Do(put, path+"/config", strings.Replace(shown, `"1"`, `"2"`, 1)).Expect(200)
	states(`["RUNNING",["RUNNING","RUNNING"]]`)
	greets(4) // so the mask kept the stored value
	Becomes(t, "Connect's own group", group, `["connect","Stable",1,null]`)
	admin.Do(del, path, "").Expect(204)
	admin.Get(path).Refused(404, "not found")

	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(content.connector=="`+name+`")#.content.event`), `["deleted","updated","resumed","paused","restarted","task_restarted","created"]`)
	if kept := admin.Get("/api/v1/journal?type=connector.").Body + server.Output(); strings.Contains(kept, "hunter2") {
		t.Errorf("a secret is in %s", kept)
	}
}
