//go:build !real

package scenarios

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	. "loupe/scenarios/harness"
)

func TestWorkerThatDoesNotFitSaysWhyAndSparesTheProcessor(t *testing.T) {
	kafka := newCluster(t)
	elsewhere, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.ClusterID("elsewhere"))
	Check(t, err)
	t.Cleanup(elsewhere.Close)
	r := kafka.newRelay()
	r.send("1")
	server, admin := kafka.serve(everyRole)
	admin.Do(post, streamsPath, r.definition(`"runners":0`)).Expect(200)
	tokenOf := func(user string) string { return server.Anonymous().TryLogin(user, Password).Value("@this").Str }
	variables := []string{"LOUPE_HOST=" + server.URL, "LOUPE_TOKEN=" + tokenOf("admin"), "LOUPE_PROCESSOR=" + r.name, "LOUPE_NAME=one"}
	for _, mistake := range []struct {
		args string
		code int
		said string
	}{
		{"--brokers " + elsewhere.ListenAddrs()[0], 1, `these brokers are Kafka cluster "elsewhere"`},
		{"--processor nothing", 1, `processor "nothing" does not exist`},
		{"--token " + tokenOf("rita"), 1, "lacks the permission"},
		{"--name loupe", 1, "the server's own runners"},
		{"--name a/b", 2, "give --name"},
		{"--runners 0", 2, "--runners must be from 1 to 64"},
		{"--token-file none", 2, "--token-file: open none"},
	} {
		args := strings.Fields("worker " + mistake.args)
		if args[1] != "--brokers" {
			args = append(args, "--brokers", kafka.brokers[0])
		}
		runCommand(t, variables, args...).ended(t, mistake.code, mistake.said)
	}
	shows(t, admin, r.path(), "[deploymentState,counts.read]", `["PENDING",0]`)
}
