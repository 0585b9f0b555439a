//go:build !real

package scenarios

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// behindLoupe returns a function that calls a worker about its connectors, and gives the status.
func behindLoupe(t *testing.T, worker *httptest.Server) func(method, path, body string) int {
	return func(method, path, body string) int {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, worker.URL+"/connectors"+path, strings.NewReader(body))
		Check(t, err)
		response, err := worker.Client().Do(request)
		Check(t, err)
		Check(t, response.Body.Close())
		return response.StatusCode
	}
}

func colouredConnector(colour string) string {
	return `{"connector.class":"Flaky","handshake":"hunter2","colour":"` + colour + `"}`
}

const bothColours = "[before.config.colour,after.config.colour]"

func TestConnectBeforeExpandIsWatchedToo(t *testing.T) {
	fake := newFakeConnect()
	fake.ancient = true
	worker := fake.worker(t)
	outside := behindLoupe(t, worker)
	outside(post, "", `{"name":"old","config":`+colouredConnector("red")+`}`)
	_, admin := newCluster(t).serve("connect: {dev: " + worker.URL + "}")
	awaitBaselines(t, admin, "connectors/dev")
	outside(put, "/old/config", colouredConnector("blue"))
	recounts(t, admin, "connector/dev/old", bothColours, `connector.baselined by loupe ["red"]`, `connector.updated by external ["red","blue"]`)
	Equal(t, "the secret is in the journal", strings.Contains(admin.Get("/api/v1/journal").Body, "hunter2"), false)
}

func TestCallerIsNotBlamedForAConnectorChangeThatNoLookoutHadSeen(t *testing.T) {
	worker := newFakeConnect().worker(t)
	admin := Serve(t, "brokers: "+newCluster(t).brokers[0]+"\npollInterval: 1h\nconnect: {dev: "+worker.URL+"}").Admin()
	awaitBaselines(t, admin, "connectors/dev")
	admin.Do(put, devConnectors+"/own/config", colouredConnector("red")).Expect(201)
	behindLoupe(t, worker)(put, "/own/config", colouredConnector("blue"))
	admin.Do(put, devConnectors+"/own/config", colouredConnector("green")).Expect(200)
	recounts(t, admin, "connector/dev/own", bothColours,
		`connector.created by admin ["red"]`, `connector.updated by external ["red","blue"]`, `connector.updated by admin ["blue","green"]`)
}

func TestConnectorsChangedOutsideAreJournalledOnce(t *testing.T) {
	worker := newFakeConnect().worker(t)
	outside, config := behindLoupe(t, worker), colouredConnector
	outside(post, "", `{"name":"old","config":`+config("red")+`}`)
	server, admin := newCluster(t).serve("connect: {dev: " + worker.URL + "}")
	story := func(name string, want ...string) {
		t.Helper()
		Becomes(t, "the story of "+name, func() (got []string) {
			for _, e := range admin.Journal("stream=connector/dev/" + name) {
				if e.Get("type").Str != "connector.change_requested" {
					got = append(got, e.Get("[type,user,data.before.config.colour,data.after.config.colour]").Raw)
				}
			}
			return got
		}, want)
	}
	baselined := `["connector.baselined","loupe","red"]`
	story("old", baselined)

	admin.Do(post, devConnectors, `{"name":"own","config":`+config("red")+`}`).Expect(201)
	admin.Do(put, devConnectors+"/own/pause", "").Expect(202)
	outside(put, "/old/config", config("blue"))
	outside(put, "/old/pause", "")
	changed := []string{baselined, `["connector.updated","external","red","blue"]`, `["connector.paused","external"]`}
	story("old", changed...)

	server.Kill()
	outside(del, "/old", "")
	outside(post, "", `{"name":"new","config":`+config("green")+`}`)
	admin = server.Restart().Admin()
	story("old", append(changed, `["connector.deleted","external","blue"]`)...)
	story("new", `["connector.created","external","green"]`)
	admin.Do(del, devConnectors+"/own", "").Expect(204)
	alerted(t, admin, "3000", "noted dev:old", "noted dev:own")

	worker.Close() // which deletes nothing
	admin.AwaitSweeps(4)
	story("new", `["connector.created","external","green"]`)
	story("own", `["connector.created","admin","red"]`, `["connector.paused","admin"]`, `["connector.deleted","admin","red"]`)
	if journal := admin.Get("/api/v1/journal").Body; strings.Contains(journal, "hunter2") {
		t.Errorf("the journal holds the secret: %s", journal)
	}
}
