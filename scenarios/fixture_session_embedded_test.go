//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

const fixtureConfig = "tokenLifetime: 36500d\n" + everyRole

// session drives real servers, one after another on one data directory, through as many types of event as it can.
type session struct {
	*estate
	dir, services string
}

func recordSession(t *testing.T) (dir string, f fixture) {
	s := session{estate: unopenedEstate(t, "gone", "kept"), dir: t.TempDir()}
	s.hook = hookAt(t, fixtureHook)
	s.services = fmt.Sprintf("%s\nconnect: {dev: %q}\n%s", s.registry.config(), s.connect.worker(t).URL, fixtureConfig)
	s.begin()
	gone := s.plant("gone")
	s.changeWhatTheTourDoesNot(gone)
	s.tourOf(gone, "admin").walk(t, s.admin, get, put, post, del)
	s.weatherFaults()
	s.restoreAndArchive()
	s.plant("kept")
	f = s.leaveSecrets()
	s.server.Terminate()
	f.Recorded, f.Config, f.Appended = "a session of TestRecordAFixture", fixtureConfig, appendTheRest(t, s.dir)
	return s.dir, f
}

func (s session) do(method, path, body string) Response {
	s.t.Helper()
	r := s.admin.Do(method, path, body)
	if r.Status >= 300 {
		s.t.Errorf("%s %s: %d %.300s", method, path, r.Status, r.Body)
	}
	return r
}

func (s session) awaits(eventType string) {
	s.t.Helper()
	Eventually(s.t, eventType, func() bool { return len(s.admin.Journal("type="+eventType)) > 0 })
}

func (s session) start(more ...string) {
	s.server = ServeIn(s.t, s.dir, s.config(append(more, s.services)...))
	s.admin = s.server.Admin()
}

// begin has a first start find something of every kind, and generate a password.
func (s session) begin() {
	t := s.t
	s.separateBrokerConfigs()
	s.allow("gone.readers", "older")
	s.limit("ann", "consumer_byte_rate", 2048)
	s.override("log.cleaner.threads", "3", 1)
	Check(t, os.WriteFile(filepath.Join(s.dir, "loupe.yaml"), []byte(s.config(s.services)), 0o600))
	Ready(Run(t, s.dir, []string{onAFreePort}, "serve")).Terminate()
	s.open(ServeIn(t, s.dir, s.config(s.services)))
}

func (s session) changeWhatTheTourDoesNot(tm team) {
	s.do(post, usersPath, `{"username":"leaver","password":"`+Password+`","groups":["write"]}`)
	leaver := s.server.Login("leaver", Password)
	leaver.Do(post, requestTopic(s.admin, `{"topicName":"gone.refused"}`)+"/reject", `{"reason":"not now"}`).Expect(200)
	leaver.Do(put, usersPath+"/leaver/password", `{"value":"another password","current":"`+Password+`"}`)
	s.do(del, usersPath+"/leaver", "")
	s.do(put, serviceAccountsPath+"/robot", `{"groups":["write"]}`)
	s.do(put, policyRoute, `{"config":{"partitions":{"min":1,"max":100},"replication":{"min":1},"retention":{"size":{"max":-1},"time":{"max":-1}}}}`)

	s.commit("gone.brief", "gone.orders", 1)
	Eventually(s.t, "the group", func() bool { return len(s.admin.Story("group/gone.brief")) > 0 })
	_, err := s.cluster.admin.DeleteGroup(s.t.Context(), "gone.brief")
	Check(s.t, err)
	s.awaits("group.deleted")

	s.do(post, connectionsPath, s.hook.connection("passing", hush))
	s.do(put, connectionsPath+"/passing", s.hook.connection("passing", hush+"-2"))
	s.do(post, channelsPath, hookChannel("passing", "passing"))
	s.do(put, channelsPath+"/passing", hookChannel("passing", "ops"))
	s.do(del, connectionsPath+"/passing", "")
	s.do(del, channelsPath+"/passing", "")

	for _, subject := range []string{"gone.a", "gone.b"} {
		s.do(post, proxySR+"/subjects/"+subject+"/versions", schemaBody(`"string"`))
	}
	for _, path := range []string{"gone.a", "gone.a?permanent=true", "gone.b/versions/1", "gone.b/versions/1?permanent=true"} {
		s.do(del, proxySR+"/subjects/"+path, "")
	}

	s.create("gone.compacted", 1, 3, "cleanup.policy", "compact")
	s.produceLines("gone.compacted", 0, `k|{"n":1}`, `l|{"n":2}`)
	s.commit("gone.idle", "gone.compacted", 1)
	shows(s.t, s.admin, groupPath("gone.idle"), "id", `"gone.idle"`)
	s.admin.Query("DELETE FROM gone.compacted WHERE n = 1")
	s.do(del, "/api/topics/gone.compacted/0/2", "")
	s.do(get, "/any/stream/poll/gone.idle/gone.compacted", "")
	s.do(del, "/api/consumers/gone.idle/offsets/topics/gone.compacted", "")

	s.do(put, streamsPath+"/gone.copier/start", "")
	s.do(put, streamsPath+"/gone.copier/scale/2", "")
	s.do(post, "/api/v1/journal/"+tm.changes[1]+"/revert", "")

	s.connect.run("gone.flaky", "RUNNING", 0, 1)
	watch(s.admin, 6000, `{"cluster":"dev","connector":"gone.flaky","attempts":2,"gracePeriod":"PT1S"}`)
	s.awaits("connector.attempts_reset")

	s.hook.answers(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	postAlerts(s.admin, "", "refused")
	s.awaits("channel.refused")
	s.hook.answers(nil)
	for _, list := range []string{"/api/audit", "/api/v1/alert/events"} {
		s.do(del, list+"?timestamp="+s.admin.Journal("type=topic.deleted")[0].Get("time").Str, "")
	}
}

// weatherFaults loses Kafka, reloads a good file and a bad one, and finds another cluster.
func (s session) weatherFaults() {
	s.setAll(true)
	s.awaits("cluster.lost")
	s.setAll(false)
	s.awaits("cluster.recovered")
	for _, reload := range [][2]string{{s.config(s.services), "server.reloaded"}, {"brokerz: none", "server.reload_failed"}} {
		Check(s.t, os.WriteFile(filepath.Join(s.dir, "loupe.yaml"), []byte(reload[0]), 0o600))
		s.server.HangUp()
		s.awaits(reload[1])
	}
	s.server.Terminate()

	s.cluster = startCluster(s.t)
	s.create("kept.orders", 1, 3)
	s.produceLines("kept.orders", 0, `k|{"owner":"ann"}`, `k|{"owner":"bob"}`)
	s.commit("kept.readers", "kept.orders", 1)
	s.commit("both", "kept.orders", 1)
	s.start()
	s.awaits("cluster.replaced")
	s.do(post, "/api/v1/cluster/accept", `{"clusterId":`+s.admin.Get("/api/v1/cluster").Pick("foundClusterId")+`}`)
	shows(s.t, s.admin, "/api/v1/cluster", "condition", `"connected"`)
}

func (s session) restoreAndArchive() {
	journalSays(s.t, s.server, 0, "Backed up", "backup saved.gz --host "+s.server.URL)
	s.server.Terminate()
	Check(s.t, os.Remove(journalIn(s.dir)))
	journalSays(s.t, s.server, 0, "Restored", "restore saved.gz --data-dir loupe-data")
	s.start("limits: {journalAge: 1s}")
	s.awaits("journal.archived")
	s.server.Terminate()
	s.start()
}

// leaveSecrets makes what only the secrets beside the chain can prove.
func (s session) leaveSecrets() fixture {
	const password = "ann's own password"
	s.do(post, usersPath, `{"username":"ann","password":"`+password+`","groups":["read"]}`)
	left := s.server.Login("ann", password)
	left.Get("/api/logout?token=" + left.Token).Expect(200)
	replaced := s.do(post, serviceAccountsPath, strings.Replace(robot, "robot", "deployer", 1)).Value("token").Str
	token := s.do(put, serviceAccountsPath+"/deployer/revoke", "").Value("token").Str
	f := fixture{
		Passwords: map[string]string{"ann": password}, Tokens: map[string]string{"ann": s.server.Login("ann", password).Token, "deployer": token},
		EndedTokens: []string{left.Token, replaced}, Undelivered: []string{"noted owed"},
	}
	// Only this one alert is owed.
	s.admin.Do(del, auditChannelsPath+"/siem", "") // unless the tour has
	sendPostedTo(s.admin, s.hook.channel(s.admin, "pager"))
	outboxShows(s.t, s.admin, "ops", "backlog", "0")
	s.hook.answers(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	postAlerts(s.admin, "", "owed")
	outboxShows(s.t, s.admin, "pager", "backlog", "1")
	return f
}
