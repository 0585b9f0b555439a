package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// relay is a processor that copies cards from one topic to another.
type relay struct {
	*cluster
	name, source, target string
	output               *kgo.Client
}

func (c *cluster) newRelay() *relay {
	r := &relay{cluster: c, name: unique("relay"), source: c.newTopic(2), target: c.newTopic(1)}
	r.output = c.newClient(kgo.ConsumeTopics(r.target), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	return r
}

// definition takes further fields as JSON.
func (r *relay) definition(fields string) string {
	return fmt.Sprintf(`{"name":%q,"sql":"SET commit.interval.ms=50; INSERT INTO %s SELECT STREAM card FROM %s",%s}`, r.name, r.target, r.source, fields)
}

func (r *relay) path() string { return streamsPath + "/" + r.name }

func (r *relay) send(card string) {
	r.produce(&kgo.Record{Topic: r.source, Value: fmt.Appendf(nil, `{"card":%q,"other":1}`, card)})
}

// gives expects the next record of the output, and no other.
func (r *relay) gives(card string) {
	r.t.Helper()
	var got []string
	Eventually(r.t, "output", func() bool {
		for _, record := range r.output.PollFetches(nil).Records() { //nolint:staticcheck // without a context it does not wait
			got = append(got, string(record.Value))
		}
		return got != nil
	})
	Equal(r.t, "the output", got, []string{fmt.Sprintf(`{"card":%q}`, card)})
}

const runnerStates = "state.runnerStatus.@values.#.status"

func TestWorkerCommandFollowsItsProcessor(t *testing.T) {
	kafka := newCluster(t)
	r := kafka.newRelay()
	r.send("1111")
	server, admin := kafka.serve()
	admin.Do(post, streamsPath, r.definition(`"runners":0`)).Expect(200)
	dir := t.TempDir()
	saveToken := func(answer Response) {
		Check(t, os.WriteFile(filepath.Join(dir, "token"), []byte("\ufeff"+answer.Expect(200).Value("token").Str+"\r\n"), 0o600))
	}
	saveToken(admin.Do(post, "/api/v1/serviceaccount", `{"name":"robot","groups":["admin"]}`))
	start := func(more ...string) *Process {
		variables := []string{"LOUPE_HOST=" + server.URL, "LOUPE_BROKERS=" + strings.Join(kafka.brokers, ","), "LOUPE_TOKEN_FILE=token"}
		return Run(t, dir, variables, append([]string{"worker", "--processor", r.name, "--name", "one"}, more...)...)
	}

	worker := start()
	r.gives("1111")
	shows(t, admin, r.path(), "[deploymentState,state.runnerStatus.@values.#.worker]", `["RUNNING",["one"]]`)

	protect(admin, r.source, "Last-1", "card")
	worker.Printed("the data policies have changed")
	r.send("2222")
	r.gives("*****2")

	admin.Do(put, r.path()+"/stop", "").Expect(200)
	shows(t, admin, r.path(), runnerStates, `["STOPPED"]`)
	r.send("3333")
	shows(t, admin, r.path(), "[counts.read,lag]", "[2,1]")
	admin.Do(put, r.path()+"/start", "").Expect(200)
	r.gives("*****3")

	renewed := admin.Do(put, "/api/v1/serviceaccount/robot/revoke", "{}")
	worker.Printed("the server refuses the token")
	saveToken(renewed)
	r.send("4444")
	r.gives("*****4")

	namesake := start("--state-dir", "other")
	Equal(t, "the older worker's exit code", worker.ExitCode(), 1)
	worker.Printed(`another worker is now named "one"`)
	r.send("5555")
	r.gives("*****5")
	namesake.Terminate()
	shows(t, admin, r.path(), "[state.runnerStatus,counts.read]", "[{},5]")

	worker = start()
	shows(t, admin, r.path(), runnerStates, `["RUNNING"]`)
	admin.Do(del, r.path(), "").Expect(200)
	Equal(t, "the exit code after a deletion", worker.ExitCode(), 0)
	left, err := os.ReadDir(filepath.Join(dir, "loupe-state", "worker-one"))
	Check(t, err)
	Equal(t, "the state that is left", len(left), 0)
}
