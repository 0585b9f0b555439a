//go:build !real

package scenarios

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

// meddler makes random changes to three things of each kind, through Loupe and behind its back.
type meddler struct {
	*rand.Rand
	t        *testing.T
	kafka    *cluster
	registry *registry
	worker   *httptest.Server
	serial   int
	// owned holds what this run of Loupe has changed. Others leave it alone, because Loupe may
	// take their change for a lagging read of its own, for as long as a test waits.
	owned map[string]bool
}

func newMeddler(t *testing.T, random *rand.Rand) *meddler {
	return &meddler{Rand: random, t: t, kafka: newCluster(t), registry: newRegistry(t), worker: newFakeConnect().worker(t), owned: map[string]bool{}}
}

// meddling is one change. Without a client, it is made from outside.
type meddling struct {
	loupe  *Client
	thing  int
	value  string // that nothing had before
	remove bool   // if the thing exists
}

// do allows for a command that the state refuses.
func (c meddling) do(t *testing.T, method, path, body string) {
	t.Helper()
	if answer := c.loupe.Do(method, path, body); answer.Status != http.StatusNotFound && answer.Status/100 != 2 {
		t.Fatalf("%s %s %s: got %d %s", method, path, body, answer.Status, answer.Body)
	}
}

func (m *meddler) outside() { m.mixed(nil) }

func (m *meddler) mixed(loupe *Client) {
	const brokerKind = 3 // the embedded brokers share their configs, and so are one thing
	for kind, change := range []func(meddling){m.topic, m.acl, m.quota, m.broker, m.connector, m.schema, m.rule, m.policy} {
		m.serial++
		c := meddling{thing: m.IntN(3), value: strconv.Itoa(2_000_000 + m.serial), remove: m.IntN(3) == 0}
		if kind == brokerKind {
			c.thing = 0
		}
		if key := fmt.Sprint(kind, c.thing); loupe != nil && (m.IntN(2) == 0 || m.owned[key]) {
			c.loupe, m.owned[key] = loupe, true
		}
		change(c)
	}
}

func (m *meddler) topic(c meddling) {
	name, grow := fmt.Sprint("topic-", c.thing), m.IntN(3) == 0
	switch found := m.kafka.witnessTopic(name); {
	case c.loupe == nil && found == nil:
		m.kafka.create(name, 2, 2, "retention.ms", c.value)
	case c.loupe == nil && c.remove:
		m.kafka.delete(name)
	case c.loupe == nil && grow:
		_, err := m.kafka.admin.CreatePartitions(m.t.Context(), 1, name)
		Check(m.t, err)
	case c.loupe == nil:
		m.kafka.setConfig(name, "segment.ms", c.value)
	case found == nil:
		c.do(m.t, post, "/api/topics", creation(name))
	case c.remove:
		c.do(m.t, del, "/api/topics/"+name, "")
	case grow:
		c.do(m.t, put, "/api/v1/kafka/topics/"+name+"/partitions", fmt.Sprintf(`{"partitions":%d}`, found.Partitions+1))
	default:
		c.do(m.t, put, "/api/configs/topics/"+name, setting("retention.ms", c.value))
	}
}

func (m *meddler) acl(c meddling) {
	name, who := fmt.Sprint("topic-", c.thing), fmt.Sprint("User:", m.IntN(2))
	entry := kadm.NewACLs().Topics(name).ResourcePatternType(kadm.ACLPatternLiteral).Allow(who).AllowHosts("*").Operations(kadm.OpRead)
	var err error
	switch {
	case c.loupe != nil:
		c.do(m.t, map[bool]string{false: put, true: del}[c.remove], "/api/acl", aclBody("Topic", name, "", who, "Allow", "Read"))
	case c.remove:
		_, err = m.kafka.admin.DeleteACLs(m.t.Context(), entry)
	default:
		_, err = m.kafka.admin.CreateACLs(m.t.Context(), entry)
	}
	Check(m.t, err)
}

func (m *meddler) quota(c meddling) {
	user, key := fmt.Sprint("user-", c.thing), []string{"producer_byte_rate", "consumer_byte_rate"}[m.IntN(2)]
	switch {
	case c.loupe == nil:
		_, err := m.kafka.admin.AlterClientQuotas(m.t.Context(), []kadm.AlterClientQuotaEntry{{
			Entity: kadm.ClientQuotaEntity{{Type: "user", Name: &user}}, Ops: []kadm.AlterClientQuotaOp{{Key: key, Value: float64(m.serial), Remove: c.remove}},
		}})
		Check(m.t, err)
	case c.remove:
		c.do(m.t, del, "/api/quotas/users/"+user, `["`+key+`"]`)
	default:
		c.do(m.t, put, "/api/quotas/users/"+user, fmt.Sprintf(`{%q:%q}`, key, c.value))
	}
}

func (m *meddler) broker(c meddling) {
	path, key := fmt.Sprint("/api/configs/brokers/", c.thing), []string{"log.retention.ms", "message.max.bytes"}[m.IntN(2)]
	switch {
	case c.loupe == nil:
		op := map[bool]kadm.IncrementalOp{false: kadm.SetConfig, true: kadm.DeleteConfig}[c.remove]
		_, err := m.kafka.admin.AlterBrokerConfigs(m.t.Context(), []kadm.AlterConfig{{Op: op, Name: key, Value: &c.value}}, int32(c.thing))
		Check(m.t, err)
	case c.remove:
		c.do(m.t, del, path, `["`+key+`"]`)
	default:
		c.do(m.t, put, path, fmt.Sprintf(`{%q:%q}`, key, c.value))
	}
}

func (m *meddler) connector(c meddling) {
	direct := behindLoupe(m.t, m.worker)
	send := func(method, path, body string) {
		if c.loupe == nil {
			direct(method, path, body)
		} else {
			c.do(m.t, method, devConnectors+path, body)
		}
	}
	name, config := fmt.Sprint("connector-", c.thing), `{"connector.class":"Plain","batch":"`+c.value+`"}`
	switch action := []string{"/config", "/pause", "/resume"}[m.IntN(3)]; {
	case direct(get, "/"+name, "") == http.StatusNotFound:
		send(post, "", `{"name":"`+name+`","config":`+config+`}`)
	case c.remove:
		send(del, "/"+name, "")
	case action == "/config":
		send(put, "/"+name+action, config)
	default:
		send(put, "/"+name+action, "")
	}
}

func (m *meddler) schema(c meddling) {
	subject := fmt.Sprintf("topic-%d-value", c.thing)
	schema := `{"type":"record","name":"R","fields":[{"name":"f` + c.value + `","type":"int","default":0}]}`
	switch {
	case c.loupe == nil && c.remove:
		_, _ = m.registry.client.DeleteSubject(m.t.Context(), subject, sr.SoftDelete) // it may not exist
	case c.loupe == nil:
		m.registry.register(subject, sr.TypeAvro, schema)
	case c.remove:
		c.do(m.t, del, proxySR+"/subjects/"+subject, "")
	default:
		c.do(m.t, post, proxySR+"/subjects/"+subject+"/versions", schemaBody(schema))
	}
}

func (m *meddler) rule(c meddling) {
	path := fmt.Sprintf("%s2000/conditions/00000000-0000-4000-8000-00000000000%d", alertSettings, c.thing)
	if c.loupe != nil && c.remove {
		c.do(m.t, del, path, "")
	} else if c.loupe != nil {
		c.do(m.t, post, path, `{"condition":{"group":"billing","topic":"topic-*","threshold":`+c.value+`}}`)
	}
}

func (m *meddler) policy(c meddling) {
	if c.loupe != nil {
		c.do(m.t, put, policyRoute, strings.Replace(policyOfReplication(1+c.thing), `"min":1`, `"min":1,"max":`+c.value, 1))
	}
}
