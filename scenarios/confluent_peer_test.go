//go:build real

package scenarios

import (
	"encoding/json"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// confluentPeer is an application on Confluent's Python client, which shares Kafka and a registry with Loupe.
type confluentPeer struct {
	*cluster
	registry *registry
	python   stack.Python
	loupe    *Client
}

// A prime, so that every bit of a key's hash counts.
const peerPartitions = 7

func newConfluentPeer(t *testing.T) *confluentPeer {
	p := &confluentPeer{cluster: newCluster(t), registry: newRegistry(t)}
	var err error
	p.python, err = stack.NewPython(t.Context(), stack.Confluent)
	Check(t, err)
	p.loupe = p.serveAtRest(p.registry)
	return p
}

func (p *confluentPeer) run(command, records string, topics ...string) string {
	p.t.Helper()
	args := []string{"testdata/confluent/peer.py", strings.Join(p.brokers, ","), p.registry.URL(), command, records}
	output, err := p.python.Run(p.t.Context(), append(args, topics...)...)
	Check(p.t, err)
	return output
}

// peerRecord is what the deserialisers gave, as Python spells it.
type peerRecord struct {
	Key, Value, KeyBytes string
	Partition            int32
}

// read returns each topic's records, sorted by key.
func (p *confluentPeer) read(records string, topics ...string) (byTopic map[string][]peerRecord) {
	p.t.Helper()
	Check(p.t, json.Unmarshal([]byte(p.run("read", records, topics...)), &byTopic))
	return byTopic
}

// sql runs a statement that must succeed.
func (p *confluentPeer) sql(statement string) Result {
	p.t.Helper()
	result := p.loupe.Query(statement)
	if result.Error.Exists() || result.End.Get("skippedRecords").Int() > 0 {
		p.t.Fatalf("%s\nended with %s%s", statement, result.Error.Raw, result.End.Raw)
	}
	return result
}

// shown gives each value by its key, as Loupe sends them.
func (p *confluentPeer) shown(topic string) map[string]string {
	p.t.Helper()
	result, values := p.sql("SELECT * FROM "+topic), make(map[string]string)
	for _, record := range result.Records {
		values[record.Get("key").Str] = record.Get("value").Str
	}
	Equal(p.t, "the number of records in "+topic, len(result.Records), len(values))
	return values
}
