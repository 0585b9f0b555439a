//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func TestAlertsArriveInOrderThoughTheReceiverWasDownAndLoupeWasKilled(t *testing.T) {
	down, dead, healthy := newHook(t), newHook(t), newHook(t)
	server, admin := newCluster(t).serve()
	sendPostedTo(admin, dead.channel(admin, "dead"), down.channel(admin, "down"), healthy.channel(admin, "healthy"))
	dead.answers(hangs)
	postAlerts(admin, "", "before")
	down.takes(t, "noted before")

	down.answers(hangsUp)
	postAlerts(admin, "", "a", "b")
	postAlerts(admin, "2020-01-01T00:00:00Z", "a")
	all := []string{"noted before", "noted a", "noted b", "resolved a"}
	healthy.takes(t, all...)
	outboxShows(t, admin, "healthy", "backlog", "0")
	outboxShows(t, admin, "down", "[backlog,lastError]", `[3,"the connection ended without a valid HTTP reply"]`)
	server.Kill()

	down.answers(nil)
	admin = server.Restart().Admin()
	down.takes(t, all...)
	outboxShows(t, admin, "down", "[backlog,lastError]", "[0]")
	outboxShows(t, admin, "dead", "backlog", "4")
	postAlerts(admin, "", "after")
	healthy.takes(t, append(all, "noted after")...)
	_, _, login := down.seen()
	Equal(t, "the secret after a restart", login, hush+"-cred")
}

func TestChangedConnectionEndsAPauseAndARefusalIsSkipped(t *testing.T) {
	busy, other := newHook(t), newHook(t)
	server, admin := newCluster(t).serve()
	id := busy.channel(admin, "ops")
	sendPostedTo(admin, id)
	busy.answers(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3000")
		w.WriteHeader(429)
	})
	postAlerts(admin, "", "a")
	busy.isTried(t, 1)
	admin.AwaitSweeps(10)
	admin.Do(put, connectionsPath+"/ops", other.connection("ops", "new")).Expect(200)
	other.takes(t, "noted a")
	attempts, _, _ := busy.seen()
	Equal(t, "the attempts during Retry-After", attempts, 1)

	other.answers(http.NotFound)
	postAlerts(admin, "", "refused")
	const refusal = `[0,1,"refused: the service answered 404 Not Found"]`
	outboxShows(t, admin, id, "[backlog,refused,lastError]", refusal)
	server.Kill()
	admin = server.Restart().Admin()
	outboxShows(t, admin, id, "[backlog,refused,lastError]", refusal)
	admin.Do(post, channelsPath+"/ops/test", "").Refused(503, "404")
	other.answers(nil)
	postAlerts(admin, "", "b")
	other.takes(t, "noted a", "noted b")
	admin.Do(post, channelsPath+"/"+id+"/test", "").Expect(200)
	other.takes(t, "noted a", "noted b", "noted ops")
	outboxShows(t, admin, id, "[refused,lastError]", "[1]")
	tells(t, admin, "channel/"+id, "channel.created by admin", "channel.refused by loupe", "channel.tested by admin", "channel.tested by admin")
}

func TestHeartbeatsReachTheirChannel(t *testing.T) {
	receiver := newHook(t)
	_, admin := newCluster(t).serve()
	admin.Do(put, "/api/v1/alert/settings/9000", fmt.Sprintf(`{"enable":true,"threshold":1,"channels":[%q]}`, receiver.channel(admin, "pulse"))).Expect(200)
	receiver.isTried(t, 2)
	_, taken, _ := receiver.seen()
	Equal(t, "the beats", taken[:2], []string{"heartbeat default", "heartbeat default"})
}

func TestHeartbeatsStopWithTheSweeps(t *testing.T) {
	stalled, clock, kafka := newHook(t), newHook(t), newCluster(t)
	beat := func(admin *Client, receiver *hook) {
		admin.Do(put, "/api/v1/alert/settings/9000", fmt.Sprintf(`{"threshold":1,"channels":[%q]}`, receiver.channel(admin, "pulse"))).Expect(200)
	}
	server := Serve(t, "pollInterval: 1h\nbrokers: "+kafka.brokers[0])
	beat(server.Admin(), stalled)
	server.Terminate()
	server.Restart() // for its one sweep
	stalled.isTried(t, 1)

	_, sweeping := kafka.serve()
	beat(sweeping, clock)
	clock.isTried(t, 4)
	stalled.takes(t, "heartbeat default")
}

func TestAlertmanagerIsRemindedOnlyOfWhatItWasSent(t *testing.T) {
	receiver, kafka := newHook(t), newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	kafka.commit("first", topic, 0)
	server, admin := kafka.serve()
	connection := fmt.Sprintf(`{"name":"am","templateName":"Alertmanager","configurationObject":{"endpoints":"http://127.0.0.1:%d"}}`, receiver.port)
	admin.Do(post, connectionsPath, connection).Expect(201)
	admin.Do(post, channelsPath, `{"name":"am","connectionName":"am"}`).Expect(201)
	admin.Do(post, "/api/v1/alert/settings/2000/conditions", `{"channels":["am"],"condition":"lag >= 1 on group * and topic `+topic+`"}`).Expect(200)
	requests := func() (groups []string) {
		_, taken, _ := receiver.seen()
		for _, body := range taken {
			if body == "" { // a probe of its health
				continue
			}
			groups = append(groups, strings.ReplaceAll(gjson.Get(body, "#.labels.instance").Raw, " on "+topic, ""))
		}
		return groups
	}
	Becomes(t, "the first request", requests, []string{`["first"]`})
	outboxShows(t, admin, "am", "backlog", "0")
	receiver.answers(hangsUp)
	admin.Do(post, connectionsPath+"/test", connection).Refused(503, fmt.Sprint(receiver.port))
	kafka.commit("second", topic, 0)
	outboxShows(t, admin, "am", "backlog", "1")
	server.Kill()

	receiver.answers(nil)
	server.Restart()
	Becomes(t, "a reminder, and then the backlog", requests, []string{`["first"]`, `["first"]`, `["second"]`})
}

func TestSecretsOfConnectionsAndChannelsStayHidden(t *testing.T) {
	receiver, elsewhere := newHook(t), newHook(t)
	server, admin := newCluster(t).serve(everyRole)
	wanda, nora := server.Login("wanda", Password), server.Login("nora", Password)
	keyFile := filepath.Join(filepath.Dir(server.JournalFile()), "sealing.key")
	_, err := os.Stat(keyFile)
	Equal(t, "no key before it is needed", os.IsNotExist(err), true)
	id := receiver.channel(admin, "ops")
	sendPostedTo(admin, id)
	info, err := os.Stat(keyFile)
	Check(t, err)
	Equal(t, "the key's mode", info.Mode().Perm(), 0o600)

	shown := admin.Get(connectionsPath + "/OPS").Expect(200)
	Equal(t, "the connection", shown.Pick("configurationObject"), fmt.Sprintf(`{"creds":["********"],"host":"127.0.0.1","port":%d,"useHttps":false}`, receiver.port))
	Equal(t, "the properties for a writer", wanda.Get(channelsPath).Pick("values.0.properties"), hookProperties)
	Equal(t, "the properties for others", nora.Get(channelsPath).Pick("values.0.properties"), `[{"key":"method","value":"post"}]`)
	admin.Do(put, connectionsPath+"/ops", shown.Body).Expect(200)
	wanda.Do(put, channelsPath+"/"+id, wanda.Get(channelsPath+"/"+id).Body).Expect(200)
	tells(t, admin, "connection/ops", "connection.created by admin")
	tells(t, admin, "channel/"+id, "channel.created by admin")
	admin.Do(put, connectionsPath+"/ops", elsewhere.connection("ops", "********")).Refused(400, "port has changed")
	admin.Do(post, connectionsPath, elsewhere.connection("new", "********")).Refused(400, "no stored value")
	admin.Do(put, connectionsPath+"/ops", receiver.connection("renamed", "********")).Expect(200)
	Equal(t, "the channel's connection", nora.Get(channelsPath).Pick("values.0.connectionName"), `"renamed"`)
	receiver.answers(hangsUp)
	postAlerts(admin, "", "a")
	server.Printed("(a channel is failing)")
	receiver.answers(nil)
	receiver.takes(t, "noted a")
	outboxShows(t, admin, id, "backlog", "0")
	_, _, login := receiver.seen()
	Equal(t, "the secret that a mask kept", login, hush+"-cred")

	places := map[string]string{"the events": fmt.Sprint(admin.Journal("")), "the audit log": admin.Get("/api/audit").Body, "the connection": shown.Body}
	for _, path := range []string{channelsPath, connectionsPath, "/api/v1/alert/settings/4001", "/api/logs/INFO"} {
		places[path] = nora.Get(path).Expect(200).Body
	}
	server.Terminate()
	file := textOf(t, server.JournalFile())
	places["the file"], places["the output"] = file, server.Output()
	for place, text := range places {
		if strings.Contains(text, hush) {
			t.Errorf("%s shows a secret", place)
		}
	}

	key, err := os.ReadFile(keyFile)
	Check(t, err)
	Check(t, os.Remove(keyFile))
	admin = server.Restart().Admin()
	outboxShows(t, admin, id, "lastError", `"the stored secrets need sealing.key in the data directory: no such file or directory"`)
	admin.Do(post, connectionsPath, elsewhere.connection("new", "other")).Refused(503, "sealing.key")
	Check(t, os.WriteFile(keyFile, []byte(strings.Repeat("ab", 32)), 0o600))
	admin.Do(post, connectionsPath, elsewhere.connection("new", "other")).Refused(503, "not the key")
	postAlerts(admin, "", "waiting")
	admin.Do(post, channelsPath+"/"+id+"/test", "").Refused(503, "not the key")
	Check(t, os.WriteFile(keyFile, key, 0o600))
	receiver.takes(t, "noted a", "noted waiting")
}

func TestConnectionsAndChannelsRefuseWhatCannotWork(t *testing.T) {
	receiver := newHook(t)
	server, admin := newCluster(t).serve(everyRole)
	wanda, rita := server.Login("wanda", Password), server.Login("rita", Password)
	id := receiver.channel(admin, "ops")
	good, channel := receiver.connection("new", "x"), hookChannel("new", "ops")
	for _, bad := range []struct {
		by                 *Client
		method, path, body string
		status             int
		cause              string
	}{
		{wanda, post, connectionsPath, good, 403, "ManageConnections"},
		{admin, post, connectionsPath, receiver.connection("OPS", "x"), 409, "already exists"},
		{admin, post, connectionsPath, receiver.connection("Kafka", "x"), 409, "configured cluster"},
		{admin, put, connectionsPath + "/kafka", good, 409, "read-only"},
		{admin, put, connectionsPath + "/new", `{"configuration":[]}`, 404, "does not exist"},
		{admin, post, connectionsPath, strings.Replace(good, "Port", "prot", 1), 400, `no property "prot"`},
		{admin, post, connectionsPath, strings.Replace(good, "False", "nope", 1), 400, "useHttps must be true or false"},
		{admin, post, connectionsPath, strings.Replace(good, "webhook", "Pigeon", 1), 400, "Webhook"},
		{admin, post, connectionsPath + "/test", strings.Replace(good, "127.0.0.1", "", 1), 400, "needs the property host"},
		{admin, put, connectionsPath + "/ops", receiver.connection("ops", ""), 409, `break the channel "ops"`},
		{admin, del, connectionsPath + "/ops", "", 409, `channels ["ops"]`},
		{rita, post, channelsPath, channel, 403, "ManageAlertRules"},
		{wanda, post, channelsPath, hookChannel("Ops", "ops"), 409, "already exists"},
		{wanda, post, channelsPath, hookChannel("new", "kafka"), 400, "connectionName"},
		{wanda, post, channelsPath, strings.Replace(channel, "STATUS", "STATE", 1), 400, "STATE"},
		{wanda, put, channelsPath + "/none", channel, 404, "none"},
	} {
		bad.by.Do(bad.method, bad.path, bad.body).Refused(bad.status, bad.cause)
	}
	admin.Do(post, connectionsPath+"/test", good).Expect(200)
	Equal(t, "the connections", rita.Get(connectionsPath).Pick("#.[name,readOnly,deletable]"), `[["kafka",true,false],["ops",false,false]]`)
	admin.Do(put, connectionsPath+"/new", good).Expect(200)
	admin.Do(put, connectionsPath+"/new", `{"name":"","tags":["a"],"configuration":[{"key":"host","value":"127.0.0.1"}]}`).Expect(200)
	admin.Do(put, "/api/v2/connection/connections/new", `{"templateName":"Webhook","tags":["b"],"configuration":{"host":{"value":"localhost"}}}`).Expect(200)
	Equal(t, "the last body", admin.Get(connectionsPath+"/new").Pick("[tags,configurationObject]"), `[["b"],{"host":"localhost"}]`)
	Equal(t, "what suits the template", rita.Get("/api/v1/alert/channel-templates").Pick(`#(name=="Webhook").suitableConnections.#.name`), `["new","ops"]`)

	wanda.Do(post, channelsPath, channel).Expect(201)
	Equal(t, "a page", rita.Get(channelsPath+"?pageSize=1&sortField=name&sortOrder=desc&templateName=webhook").Pick("[values.#.name,pagesAmount]"), `[["ops"],2]`)
	Equal(t, "a search", rita.Get(channelsPath+"?channelName=EW").Pick("values.#.name"), `["new"]`)
	sendPostedTo(admin, id)
	wanda.Do(del, channelsPath+"/"+id, "").Refused(409, "setting 4001 in default")
	sendPostedTo(admin, "new")
	wanda.Do(del, channelsPath+"/"+id, "").Expect(200)
	admin.Do(del, connectionsPath+"/new", "").Expect(200)
	Equal(t, "the audit log", admin.Get("/api/audit").Pick(`#(type=="CONNECTION")#.action`), `["REMOVE","UPDATE","UPDATE","ADD","ADD"]`)
	Equal(t, "that of channels", rita.Get("/api/audit").Pick(`#(type=="ALERT_CHANNEL")#.[action,content.channel]`), `[["REMOVE","ops"],["ADD","new"],["ADD","ops"]]`)
}
