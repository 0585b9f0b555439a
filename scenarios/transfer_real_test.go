//go:build real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// It needs clusters that nobody else changes. They are up in turn, to spare a small machine.
func TestExportImportedIntoAnEmptyKafkaGivesTheSameExport(t *testing.T) {
	lone := func(t *testing.T) (*stack.Kafka, *registry, *Server) {
		kafka, err := stack.StartLoneKafka(t.Context(), t.TempDir())
		Check(t, err)
		t.Cleanup(func() { Check(t, kafka.Close()) })
		workers, err := kafka.StartConnect(t.Context(), "connect")
		Check(t, err)
		t.Cleanup(func() { Check(t, workers.Close()) })
		registry := newRegistry(t)
		server, _ := connect(t, backend{}, kafka.Brokers(stack.Plaintext)).serve(registry.config(), "connect: {dev: "+workers.URLs()[0]+"}")
		return kafka, registry, server
	}
	const connectors = "/api/proxy-connect/dev/connectors"
	states := func(t *testing.T, admin *Client) {
		shows(t, admin, connectors+"/idle/status", "connector.state", `"PAUSED"`)
		shows(t, admin, connectors+"/Flaky%20é/status", "[connector.state,tasks.#.state]", `["RUNNING",["RUNNING"]]`)
	}
	dir := t.TempDir()

	if !t.Run("export", func(t *testing.T) {
		_, registry, server := lone(t)
		admin := server.Admin()
		registry.register("greetings-value", sr.TypeAvro, `"string"`)
		admin.Do(post, "/api/topics", `{"topicName":"greetings","partitions":2,"configs":{"cleanup.policy":"delete","min.cleanable.dirty.ratio":0.25}}`).Expect(201)
		admin.Do(put, "/api/acl", `{"resourceType":"Group","resourceName":"a b/é","patternType":"Prefixed","principal":"User:ann","operation":"Read","permissionType":"Allow"}`).Expect(200)
		for _, whose := range []string{"users", "clients", "users/a%2Fb/clients/app", "users/*/clients/app", "users/ann/clients"} {
			admin.Do(put, "/api/quotas/"+whose, `{"producer_byte_rate":104857600,"request_percentage":250.5}`).Expect(200)
		}
		admin.Do(post, connectors, fmt.Sprintf(`{"name":"Flaky é","config":{"connector.class":%q,"topic":"greetings","handshake":"hunter2","table":"${topic}"}}`, stack.FlakyConnector)).Expect(201)
		admin.Do(post, connectors, `{"name":"idle","initial_state":"PAUSED","config":{"connector.class":"FlakyConnector"}}`).Expect(201)
		admin.Do(put, "/api/v1/kafka/topic/policy", `{"config":{"partitions":{"min":3},"replication":{"min":1},"retention":{"size":{"max":-1},"time":{"max":-1}}}}`).Expect(200)
		states(t, admin)
		transfer(t, server, dir, "export").succeeded(t, "topics 1, acls 1, quotas 5, schemas 2, connectors 2, topic-settings 1")
	}) {
		return
	}

	t.Run("import", func(t *testing.T) {
		kafka, _, server := lone(t)
		admin := server.Admin()
		const line = "import SECRET_DEV_FLAKY_HANDSHAKE=hunter2"
		transfer(t, server, dir, line).succeeded(t, "10 to create, 1 to update, 1 unchanged", "Imported.")
		states(t, admin)
		Eventually(t, "the connector's record, which holds the secret", func() bool {
			records, err := kafka.Kcat(t.Context(), "", "-C", "-t", "greetings", "-e")
			return err == nil && strings.Contains(records, "hunter2")
		})
		_, again := exported(t, server, "")
		Equal(t, "the export", again, filesUnder(t, dir))

		before := changesOf(admin)
		transfer(t, server, dir, line).succeeded(t, "0 to create, 0 to update, 12 unchanged")
		typed := written(t, "topics/t.yml", "name: greetings\nconfigs: {min.cleanable.dirty.ratio: 0.250}")
		transfer(t, server, typed, "import").succeeded(t, "0 to create, 0 to update, 1 unchanged")
		refused := transfer(t, server, written(t,
			"topics/t.yml", "name: greetings\npartitions: 1\nconfigs:\n  segment.ms: soon",
			"connectors/c.yml", "cluster: dev\nname: c\nconfig:\n  connector.class: FlakyConnector\n  tasks.max: many"), "import")
		refused.ended(t, 1, "nothing was imported")
		refused.says(t, "t.yml, line 2: ", "t.yml, line 4: ", "c.yml, line 5: ")
		Equal(t, "the changes", changesOf(admin), before)
	})
}
