//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

const (
	shortGrace = 300 * time.Millisecond
	atOnce     = time.Nanosecond // as a task's lifetime
	forEver    = 0
	// sweepsOverAGrace is time enough for an attempt that must not come.
	sweepsOverAGrace = 6
)

func serveWithConnect(t *testing.T, config ...string) (*fakeConnect, *Server, *Client) {
	fake := newFakeConnect()
	server, admin := newCluster(t).serve(append(config, "connect:\n  dev: "+fake.worker(t).URL)...)
	return fake, server, admin
}

func taskRestarts(connector string, tasks ...int) (writes []string) {
	for _, task := range tasks {
		writes = append(writes, fmt.Sprintf("POST /connectors/%s/tasks/%d/restart", connector, task))
	}
	return writes
}

func TestTaskThatFailsSoonAfterEachStartGetsExactlyItsAttempts(t *testing.T) {
	const grace, lifetime = 1200 * time.Millisecond, 500 * time.Millisecond // several readings show it running
	fake, server, admin := serveWithConnect(t)
	pager := newHook(t)
	pager.channel(admin, "pager")
	fake.run("orders", "RUNNING", lifetime, 0, 2)
	rule := autoRestart(admin, "orders", 2, grace, `"channels":["pager"]`)
	story := []string{"raised dev/orders", "escalated dev/orders"}
	alerted(t, admin, rule, story...)
	Equal(t, "the writes", fake.takeWrites(), taskRestarts("orders", 0, 2, 0, 2))
	Equal(t, "the alert", admin.Get(openAlerts).Pick(`#(alertId==6000).[labels.category,labels.severity,annotations.summary]`),
		`["Kafka Connect","CRITICAL","Connector orders on cluster dev has failed (task 0, task 2); Loupe gave up after attempt 2"]`)
	attempts := admin.Journal("type=connector.restart_attempted")
	if gap := attempts[1].Get("time").Time().Sub(attempts[0].Get("time").Time()); gap < grace {
		t.Errorf("the attempts were only %s apart", gap)
	}

	// A restart by hand that does not last earns no more attempts, and one that lasts does.
	admin.Do(post, devConnectors+"/orders/tasks/0/restart", "").Expect(204)
	admin.Do(post, devConnectors+"/orders/tasks/2/restart", "").Expect(204)
	admin.AwaitSweeps(2 * sweepsOverAGrace)
	Equal(t, "the writes after the limit", fake.takeWrites(), taskRestarts("orders", 0, 2))
	alerted(t, admin, rule, story...)
	fake.run("orders", "RUNNING", forEver)
	story = append(story, "resolved dev/orders")
	alerted(t, admin, rule, story...)

	release := fake.holdWrites(t, 1) // or a slow sweep could miss the whole incident
	fake.run("orders", "RUNNING", forEver, 1)
	story = append(story, "raised dev/orders")
	alerted(t, admin, rule, story...)
	release()
	alerted(t, admin, rule, append(story, "resolved dev/orders")...)
	Equal(t, "the writes of the next incident", fake.takeWrites(), taskRestarts("orders", 1))
	Equal(t, "the audit", auditedAttempts(admin, "orders"), []string{"1 of 2: task 0, task 2", "2 of 2: task 0, task 2", "1 of 2: task 1"})
	pager.takes(t, "firing dev/orders", "escalated dev/orders", "resolved dev/orders", "firing dev/orders", "resolved dev/orders")
	if kept := admin.Get("/api/v1/journal").Expect(200).Body + server.Output(); strings.Contains(kept, "hunter2") {
		t.Errorf("a trace is in %s", kept)
	}
}

func TestAttemptsAndTheirAlertOutliveAKillAndAnOutage(t *testing.T) {
	fake, server, admin := serveWithConnect(t)
	fake.run("orders", "RUNNING", atOnce, 1)
	var reached atomic.Bool
	fake.upset(
		func(w http.ResponseWriter, _ func()) { answerAsConnect(w, 500, "cannot start on the record hunter2") },
		func(_ http.ResponseWriter, apply func()) { apply(); reached.Store(true); <-t.Context().Done() },
	)
	rule := autoRestart(admin, "*", 3, shortGrace)
	alerted(t, admin, rule, "raised dev/orders")
	Eventually(t, "the second attempt", reached.Load)
	output := server.Output()
	server.Kill() // the second attempt has no outcome
	server = server.Restart()
	admin = server.Admin()
	story := []string{"raised dev/orders", "escalated dev/orders"}
	alerted(t, admin, rule, story...)

	server.Kill()
	fake.change(func() { fake.down = true })
	admin = server.Restart().Admin()
	admin.AwaitSweeps(sweepsOverAGrace)
	fake.change(func() { fake.down = false })
	admin.AwaitSweeps(sweepsOverAGrace)
	alerted(t, admin, rule, story...)
	Equal(t, "the writes", fake.takeWrites(), taskRestarts("orders", 1, 1, 1))
	Equal(t, "the audit", auditedAttempts(admin, "orders"), []string{"1 of 3: task 1", "2 of 3: task 1", "3 of 3: task 1"})
	Equal(t, "the outcomes that are unknown", len(admin.Journal("type=connector.change_unknown")), 2)
	if kept := admin.Get("/api/v1/journal").Expect(200).Body + output; strings.Contains(kept, "hunter2") {
		t.Errorf("Connect's error is in %s", kept)
	}

	// A higher limit carries on from the count, in the same incident.
	admin.Do(put, alertSettings+"6000/conditions/"+rule, `{"condition":"restart 4 times with grace 300ms on cluster dev and connector *"}`).Expect(200)
	fake.awaitWrites(t, taskRestarts("orders", 1))
	admin.AwaitSweeps(sweepsOverAGrace)
	alerted(t, admin, rule, story...)
	Equal(t, "the writes after the new limit", fake.takeWrites(), nil)
}

// awaitWrites takes writes until they are these, in any order.
func (f *fakeConnect) awaitWrites(t *testing.T, want ...[]string) {
	t.Helper()
	var got []string
	Becomes(t, "the writes", func() []string {
		got = append(got, f.takeWrites()...)
		return slices.Sorted(slices.Values(got))
	}, slices.Sorted(slices.Values(slices.Concat(want...))))
}

func TestTimeInWhichConnectIsDownIsNoPartOfAGracePeriod(t *testing.T) {
	const grace = 4 * time.Second
	fake, _, admin := serveWithConnect(t)
	fake.run("orders", "RUNNING", forEver, 0)
	rule := autoRestart(admin, "orders", 1, grace)
	fake.awaitWrites(t, taskRestarts("orders", 0))
	admin.AwaitSweeps(3)
	fake.change(func() { fake.down = true })
	down := time.Now()
	Eventually(t, "an outage that outlasts the grace", func() bool { return time.Since(down) > grace })
	back := time.Now()
	fake.change(func() { fake.down = false })
	alerted(t, admin, rule, "raised dev/orders", "resolved dev/orders")
	reset := admin.Journal("type=connector.attempts_reset")[0]
	Equal(t, "the reset", reset.Get("data").Raw, `{"attempts":1,"reason":"recovered"}`)
	if ran := reset.Get("time").Time().Sub(back); ran < grace {
		t.Errorf("it was called recovered after %s in sight", ran)
	}
}

func TestNarrowestConditionGovernsAndPausedConnectorsAreLeftAlone(t *testing.T) {
	for _, ancient := range []bool{false, true} {
		t.Run(fmt.Sprint("without expand: ", ancient), func(t *testing.T) {
			fake, _, admin := serveWithConnect(t)
			fake.change(func() { fake.ancient = ancient })
			broad, narrow, exact := autoRestart(admin, "s*", 3, shortGrace), autoRestart(admin, "sink-*", 1, shortGrace), autoRestart(admin, "sink-b", 0, shortGrace)
			admin.AwaitSweeps(2)
			release := fake.holdWrites(t, 2)
			for name, state := range map[string]string{"sink-a": "RUNNING", "sink-b": "RUNNING", "sleeping": "PAUSED", "stopped": "STOPPED", "unwatched": "RUNNING"} {
				fake.run(name, state, atOnce, 0)
			}
			fake.run("source", "FAILED", forEver)
			alerted(t, admin, narrow, "raised dev/sink-a")
			alerted(t, admin, broad, "raised dev/source")
			release()
			alerted(t, admin, narrow, "raised dev/sink-a", "escalated dev/sink-a")
			alerted(t, admin, broad, "raised dev/source", "resolved dev/source")
			admin.AwaitSweeps(sweepsOverAGrace)
			alerted(t, admin, exact, "raised dev/sink-b")
			Equal(t, "the summary", summaryOf(admin, exact), "Connector sink-b on cluster dev has failed (task 0); its condition allows no restarts")
			fake.awaitWrites(t, taskRestarts("sink-a", 0), []string{"POST /connectors/source/restart"})

			fake.run("sleeping", "RUNNING", forEver, 2)
			fake.awaitWrites(t, taskRestarts("sleeping", 2))
		})
	}
}

func TestDeletedConnectorForgetsItsAttempts(t *testing.T) {
	fake, _, admin := serveWithConnect(t)
	rule := autoRestart(admin, "orders", 1, shortGrace)
	var story []string
	for _, remove := range []func(){
		func() { fake.change(func() { delete(fake.configs, "orders") }) },
		func() { admin.Do(del, devConnectors+"/orders", "").Expect(204) },
		func() { admin.Do(del, alertSettings+"6000/conditions/"+rule, "").Expect(200) },
	} {
		release := fake.holdWrites(t, 1)
		fake.run("orders", "RUNNING", atOnce, 0)
		story = append(story, "raised dev/orders")
		alerted(t, admin, rule, story...)
		release()
		story = append(story, "escalated dev/orders")
		alerted(t, admin, rule, story...)
		remove()
		story = append(story, "resolved dev/orders")
		alerted(t, admin, rule, story...)
	}
	Equal(t, "the audit", auditedAttempts(admin, "orders"), slices.Repeat([]string{"1 of 1: task 0"}, 3))
}

func TestReadOnlyEnvironmentAlertsWithoutRestarting(t *testing.T) {
	fake, _, admin := serveWithConnect(t, "readOnly: yes")
	fake.run("orders", "RUNNING", forEver, 0)
	rule := autoRestart(admin, "*", 3, shortGrace)
	alerted(t, admin, rule, "raised dev/orders")
	admin.AwaitSweeps(sweepsOverAGrace)
	Equal(t, "the summary", summaryOf(admin, rule), "Connector orders on cluster dev has failed (task 0); Loupe cannot restart it in a read-only environment")
	Equal(t, "the writes", fake.takeWrites(), nil)
}

func TestRestartConditionsAreCheckedAndActOnlyWhileTheyAreOn(t *testing.T) {
	fake, _, admin := serveWithConnect(t)
	const conditions = alertSettings + "6000/conditions"
	for condition, cause := range map[string]string{
		`{"cluster":"prod","connector":"a","attempts":1}`:                   "this environment has dev",
		`{"cluster":"dev","connector":" ","attempts":1}`:                    "needs a cluster and a connector",
		`{"cluster":"dev","connector":"a"}`:                                 "attempts is missing",
		`{"cluster":"dev","connector":"a","attempts":-1}`:                   "0 or more",
		`{"cluster":"dev","connector":"a","attempts":1,"grace":"1m"}`:       "grace",
		`{"cluster":"dev","connector":"a","attempts":1,"gracePeriod":30}`:   "duration",
		`{"cluster":"dev","connector":"a","attempts":1,"gracePeriod":"0s"}`: "longer than zero",
		`"restart a"`:                       "not of the form",
		`"lag >= 1 on group g and topic t"`: "condition on connectors",
	} {
		admin.Do(post, conditions, `{"condition":`+condition+`}`).Refused(400, cause)
	}
	admin.Do(post, alertSettings+"2000/conditions", `{"condition":"restart 1 time on cluster dev and connector a"}`).Refused(400, "consumer group")
	Equal(t, "the audit", admin.Get("/api/audit").Body, "[]")

	fake.run("a b", "RUNNING", forEver, 0)
	admin.Do(put, alertSettings+"6000", `{"enable":false}`).Expect(200)
	rule := admin.Do(post, "/api/alerts/settings/6000/condition", "\ufeffRestart 2 times on cluster D* and connector a b\r\n").Expect(200).Body
	Equal(t, "the id of a twin", watch(admin, 6000, `{"Cluster":"D*","connector":"a b","attempts":"2","gracePeriod":"PT1M"}`), rule)
	Equal(t, "the setting", admin.Get("/api/v1/alert/settings").Pick("categories.Apps.0.[id,isAvailable,conditions."+rule+",conditionDetails."+rule+".conditionDsl]"),
		`[6000,true,"restart 2 times with grace 1m0s on cluster D* and connector a b",{"cluster":"D*","connector":"a b","attempts":2,"gracePeriod":"1m0s"}]`)
	admin.AwaitSweeps(3)
	Equal(t, "the writes while it is off", fake.takeWrites(), nil)
	Equal(t, "the readings while it is off", fake.readings.Load(), 0)
	admin.Do(put, alertSettings+"6000", `{"enable":true}`).Expect(200)
	fake.awaitWrites(t, taskRestarts("a%20b", 0))
	Equal(t, "whether there are readings now", fake.readings.Load() > 0, true)
}
