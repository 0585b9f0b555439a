//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

const devConnectors = "/api/proxy-connect/dev/connectors"

func TestConnectorLivesAndDiesWithoutShowingASecret(t *testing.T) {
	fake := newFakeConnect()
	server, admin := newCluster(t).serve(everyRole, fmt.Sprintf("connect: {dev: %q, other: %q}", fake.worker(t).URL, newFakeConnect().worker(t).URL))
	wanda, nora := server.Login("wanda", Password), server.Login("nora", Password)
	const name = "../a b@%é"
	path := devConnectors + "/" + url.PathEscape(name)
	clean := func(r Response) Response {
		t.Helper()
		if strings.Contains(r.Body, "hunter") || !strings.Contains(r.Body, "********") {
			t.Errorf("the secrets are not masked in %s", r.Body)
		}
		return r
	}

	creation := `{"name":"` + name + `","config":{"connector.class":"Flaky","tasks.max":1,"handshake":"hunter1","db.password":"hunter2",
		"url":"db://u:hunter3@here","api.key":"${file:/keys:api}"}}`
	clean(wanda.Do(post, devConnectors, strings.Replace(creation, ":1,", `:"many",`, 1))).Refused(400, "configuration is invalid")
	clean(wanda.Do(post, devConnectors, "\ufeff"+creation).Expect(201))
	wanda.Do(post, devConnectors, creation).Refused(409, "already exists")
	for _, read := range []string{path, path + "/status", path + "/tasks", path + "/tasks/0/status", devConnectors + "?expand=status", devConnectors + "?expand=info&expand=status"} {
		clean(nora.Get(read).Expect(200))
	}
	shown := nora.Get(path + "/config").Expect(200).Body
	Equal(t, "the config", shown, `{"api.key":"${file:/keys:api}","connector.class":"Flaky","db.password":"********","handshake":"********",`+
		`"name":"`+name+`","tasks.max":"1","url":"db://u:********@here"}`)
	Equal(t, "each cluster's connectors", []string{nora.Get(devConnectors + "/").Body, nora.Get("/api/proxy-connect/other/connectors").Body}, []string{`["` + name + `"]`, "[]"})
	Equal(t, "the plugins", nora.Get("/api/static/supported-connectors").Body, `[{"class":"example.Flaky","name":"Flaky","type":"source","version":"1.0","uiEnabled":true}]`)

	edit := func(from, to string) Response {
		return wanda.Do(put, path+"/config", strings.Replace(shown, from, to, 1))
	}
	clean(edit("", "").Expect(200))
	edit(`"handshake"`, `"greeting"`).Refused(400, "no stored value")
	edit(`"1"`, `"********"`).Refused(400, "not as it was shown")
	edit("@here", "@there").Refused(400, "not as it was shown")
	edit("Flaky", "Plain").Refused(400, "might not keep it secret")
	edit("Flaky", "Missing").Refused(400, "might not keep it secret")
	wanda.Do(put, devConnectors+"/copy/config", `{"connector.class":"Flaky","handshake":"********"}`).Refused(400, "no stored value")
	clean(edit(`"handshake":"********"`, `"handshake":"hunter4"`).Expect(200))
	Equal(t, "what is stored", []string{fake.stored(name, "handshake"), fake.stored(name, "db.password"), fake.stored(name, "url")}, []string{"hunter4", "hunter2", "db://u:hunter3@here"})

	for _, change := range [][2]string{{put, "/config"}, {put, "/pause"}, {put, "/resume"}, {post, "/restart"}, {post, "/tasks/0/restart"}, {del, ""}} {
		server.Login("rita", Password).Do(change[0], path+change[1], "{}").Refused(403, "ManageConnectors")
	}
	nora.Get("/api/proxy-connect/nope/connectors").Refused(404, "this environment has dev, other")
	nora.Get(devConnectors+"/nope").Refused(404, "Connector nope not found")
	nora.Get(devConnectors+"/%2E%2E/config").Refused(422, "cannot be a name")
	Equal(t, "the error", nora.Get(path+"/tasks/1/status").Expect(422).Value("error").Str, "no such task") // Go clients take a 400 on GET for success
	nora.Get(path+"/offsets").Refused(404, "there is no route")
	wanda.Do(post, path+"/restart?forward=true", "").Refused(400, "no parameter")
	wanda.Do(put, path+"/pause", "").Expect(202)
	wanda.Do(put, path+"/pause", "").Expect(202)
	wanda.Do(put, path+"/resume", "").Expect(200) // and fail on a 204 to a PUT
	clean(wanda.Do(post, path+"/restart?includeTasks=True", "").Expect(202))
	wanda.Do(post, path+"/tasks/0/restart", "").Expect(204)
	wanda.Do(del, path, "").Expect(204)

	at := "/connectors/" + url.PathEscape(name)
	Equal(t, "the writes", fake.takeWrites(), []string{
		"POST /connectors", "POST /connectors", "PUT " + at + "/config?forward=false", "PUT " + at + "/pause?forward=false", "PUT " + at + "/resume?forward=false",
		"POST " + at + "/restart?forward=false&includeTasks=true&onlyFailed=false", "POST " + at + "/tasks/0/restart?forward=false", "DELETE " + at + "?forward=false",
	})
	audit := clean(nora.Get("/api/audit"))
	Equal(t, "the audit", audit.Pick(`#(type=="CONNECTOR")#.[change,content.event]`), `[["REMOVE","deleted"],["UPDATE","task_restarted"],["UPDATE","restarted"],`+
		`["UPDATE","resumed"],["UPDATE","paused"],["UPDATE","updated"],["ADD","created"]]`)
	Equal(t, "the changed secret", audit.Value(`#(content.event=="updated").content.changedSecrets`).Str, "handshake")
	clean(Response{Body: admin.Get("/api/v1/journal?type=connector.").Body + server.Output()})
}

func TestConnectWriteIsRepeatedOnlyIfItWasNotMade(t *testing.T) {
	fake := newFakeConnect()
	first, second := fake.worker(t), fake.worker(t)
	server, admin := newCluster(t).serve(fmt.Sprintf("connect: {dev: [%q, %q]}", first.URL, second.URL))
	says := func(status int, reason string) func(http.ResponseWriter, func()) {
		return func(w http.ResponseWriter, _ func()) { answerAsConnect(w, status, reason) }
	}
	create := func(name string) (Response, error) {
		return admin.Try(put, devConnectors+"/"+name+"/config", `{"connector.class":"Plain","config.action.reload":"none"}`)
	}
	creates := func(name string, status, writes int) {
		t.Helper()
		response, err := create(name)
		Check(t, err)
		Equal(t, "the status and the writes for "+name, []int{response.Status, len(fake.takeWrites())}, []int{status, writes})
	}
	admin.Get(devConnectors).Expect(200)
	first.Close()
	fake.upset(says(409, "Cannot complete request momentarily due to no known leader URL"), says(500, "IO Error trying to forward REST request: java.net.ConnectException: Connection refused"))
	creates("patient", 201, 3)
	fake.upset(says(409, "Connector raced already exists"))
	creates("raced", 409, 1)
	fake.upset(func(_ http.ResponseWriter, apply func()) { apply(); panic(http.ErrAbortHandler) })
	creates("unanswered", 201, 1)

	fake.upset(func(_ http.ResponseWriter, apply func()) { apply(); server.Kill() })
	if _, err := create("crashed"); err == nil {
		t.Fatal("the server outlived its kill")
	}
	server.Kill()
	admin = server.Restart().Admin()
	tells(t, admin, "connector/dev/crashed", "connector.change_requested by admin", "connector.created by admin")
	tells(t, admin, "connector/dev/raced", "connector.change_requested by admin", "connector.change_failed by admin")
	Equal(t, "writes, and creations that were inferred", []int{len(fake.takeWrites()), len(admin.Get("/api/audit").Value(`#(content.inferred=="true")#`).Array())}, []int{1, 2})

	second.Close()
	admin.Get(devConnectors).Refused(502, `the Connect cluster "dev" at `+second.Listener.Addr().String())
}

func TestReadOnlyEnvironmentSendsNothingToConnect(t *testing.T) {
	fake := newFakeConnect()
	_, admin := newCluster(t).serve("readOnly: yes", "connect:\n  dev: "+fake.worker(t).URL)
	admin.Do(put, devConnectors+"/a/config", `{"connector.class":"Plain"}`).Refused(403, "read")
	Equal(t, "the writes", fake.takeWrites(), nil)
}

func TestWorkersOwnErrorIsMaskedWhileAnotherIsDown(t *testing.T) {
	fake := newFakeConnect()
	first, second := fake.worker(t), fake.worker(t)
	_, admin := newCluster(t).serve(fmt.Sprintf("connect: {dev: [%q, %q]}", first.URL, second.URL))
	second.Close()
	const path, config = devConnectors + "/a/config", `{"connector.class":"Broken","pin":"hunter2"}`
	admin.Do(put, path+"?dryRun=true", config).Refused(500, `"pin":"********"`)
	admin.Do(put, path, config).Expect(201)
	Equal(t, "a value of a plugin that cannot be described", admin.Get(path).Expect(200).Value("pin").Str, "********")
}
