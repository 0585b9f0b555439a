//go:build real

package scenarios

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

func toolPrinted(t *testing.T, output string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			t.Errorf("Kafka's tool did not print %q in:\n%s", want, output)
		}
	}
}

func TestKafkasToolsConfirmACLsAndQuotas(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	user := unique("zoe@a")
	who := "User:" + user
	newest := "TWO_PHASE_COMMIT"
	if kafka.hasZooKeeper() {
		admin.Do(put, "/api/acl", aclBody("TRANSACTIONAL_ID", user, "PREFIXED", who, "ALLOW", newest)).Refused(400, "newer than itself")
		newest = "WRITE"
	}
	admin.Do(put, "/api/acl", aclBody("TRANSACTIONAL_ID", user, "PREFIXED", who, "ALLOW", newest)).Expect(200)
	admin.Do(put, "/api/acl", aclBody("User", who, "", who, "Deny", "CreateTokens")).Expect(200)
	admin.Do(put, "/api/acl", aclBody("DelegationToken", user, "", who, "Allow", "Describe")).Expect(200)
	admin.Do(put, "/api/acl", aclBody("Group", user, "", who, "Allow", "AlterConfigs")).Expect(200)
	admin.Do(del, "/api/acl", aclBody("Group", user, "", who, "Allow", "AlterConfigs")).Expect(200)
	acls := kafka.tool(stack.ACLs, "--list", "--principal", who)
	toolPrinted(t, acls, "resourceType=TRANSACTIONAL_ID, name="+user+", patternType=PREFIXED", "host=*, operation="+newest+", permissionType=ALLOW",
		"resourceType=USER, name="+who, "operation=CREATE_TOKENS, permissionType=DENY", "resourceType=DELEGATION_TOKEN")
	Equal(t, "ACLs that the tool lists", strings.Count(acls, "operation="), 3)

	admin.Do(put, "/api/quotas/users/"+user+"/clients", `{"producer_byte_rate":"1024","consumer_byte_rate":"1","request_percentage":"12.5"}`).Expect(200)
	admin.Do(del, "/api/quotas/users/"+user+"/clients/*", `["consumer_byte_rate"]`).Expect(200)
	quotas := kafka.tool(stack.Configs, "--describe", "--entity-type", "users", "--entity-name", user, "--entity-type", "clients", "--entity-default")
	toolPrinted(t, quotas, "the default client-id", "producer_byte_rate=1024.0", "request_percentage=12.5")
	Equal(t, "limits that the tool lists", strings.Count(quotas, "="), 2)
}

func TestAnACLBlocksAScramUser(t *testing.T) {
	cluster := newCluster(t)
	topic := cluster.newTopic(1)
	_, admin := cluster.serve()
	write := func() error {
		client, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers(stack.SASLPlaintext)...), kgo.DisableIdempotentWrite(),
			kgo.SASL(scram.Auth{User: stack.LimitedUser, Pass: stack.LimitedPassword}.AsSha512Mechanism()))
		Check(t, err)
		defer client.Close()
		return client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte("a")}).FirstErr()
	}
	who := "User:" + stack.LimitedUser
	deny := aclBody("Topic", topic, "Prefixed", who, "Deny", "Write")
	admin.Do(put, "/api/acl", aclBody("Topic", topic, "", who, "Allow", "Write")).Expect(200)
	Check(t, write())
	admin.Do(put, "/api/acl", deny).Expect(200)
	if err := write(); !errors.Is(err, kerr.TopicAuthorizationFailed) {
		t.Errorf("the denied write gave %v", err)
	}
	admin.Do(del, "/api/acl", deny).Expect(200)
	Check(t, write())
	admin.Do(del, "/api/acl", aclBody("Topic", topic, "", who, "Allow", "Write")).Expect(200)
}

func TestKafkasToolConfirmsBrokerConfigsAndSecretsStayHidden(t *testing.T) {
	kafka := newClusterToBreak(t)
	server, admin := kafka.serve()
	const one, all, secret = "/api/configs/brokers/1", "/api/configs/brokers", "hush-hush"
	admin.Do(put, one, `{"log.cleaner.threads":2,"log.retention.ms":604800001,"my.plugin.token":"`+secret+`"}`).Expect(200)
	admin.Do(put, all, `{"message.max.bytes":2000000}`).Expect(200)
	toolPrinted(t, kafka.tool(stack.Configs, "--describe", "--entity-type", "brokers"),
		"DYNAMIC_BROKER_CONFIG:log.cleaner.threads=2", "DYNAMIC_DEFAULT_BROKER_CONFIG:message.max.bytes=2000000")
	Equal(t, "the overrides", admin.Get(one+"?overrides=true").Body, `{"log.cleaner.threads":2,"log.retention.ms":"604800001","my.plugin.token":null}`)
	Equal(t, "what holds", admin.Get(one).Pick(`[message\.max\.bytes,ssl\.keystore\.password]`), `["2000000",null]`)
	admin.Do(put, one, `{"log.retention.ms":"soon"}`).Refused(400, "soon")
	admin.Do(put, one, `{"node.id":9}`).Refused(400, "dynamically")
	admin.Do(put, all, `{"ssl.keystore.password":"`+secret+`"}`).Refused(400, "withheld")
	admin.Do(del, one, `["log.cleaner.threads","log.retention.ms","my.plugin.token"]`).Expect(200)
	admin.Do(del, all, `["message.max.bytes"]`).Expect(200)
	Equal(t, "the overrides at last", admin.Get(one+"?overrides=true").Body, `{}`)
	journal := textOf(t, server.JournalFile())
	if strings.Contains(journal+server.Output(), secret) {
		t.Error("the journal or the log holds the secret")
	}
}

func TestARestartedBrokerGetsItsPartitionsBack(t *testing.T) {
	kafka := newClusterToBreak(t)
	topic, lone := unique("spread"), unique("lone")
	const victim = 2
	request := kmsg.NewPtrCreateTopicsRequest()
	for name, layout := range map[string][][]int32{topic: {{victim, 1, 3}, {1, victim, 3}}, lone: {{victim}}} {
		created := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
		for p, replicas := range layout {
			created.ReplicaAssignment = append(created.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(p), Replicas: replicas})
		}
		request.Topics = append(request.Topics, created)
	}
	_, err := request.RequestWith(t.Context(), kafka.client)
	Check(t, err)
	Becomes(t, "brokers that have the topics", func() int { return kafka.knownTo(topic) + kafka.knownTo(lone) }, 6)
	_, admin := kafka.serve()
	const health, elect = "/api/v1/kafka/partitions/health", "/api/v1/kafka/partitions/elect"
	sick := fmt.Sprintf(`[offline.#(topic==%q)#.leader,underReplicated.#(topic==%q)#.partition,notPreferred.#(topic==%[2]q)#.partition]`, lone, topic)
	named := fmt.Sprintf(`{"partitions":[{"topic":%q}]}`, topic)

	kafka.stopBroker(victim)
	shows(t, admin, health, sick, "[[null],[0,1],[]]")
	shows(t, admin, "/api/v1/kafka/brokers", "[#.live,#(logDirs.0.totalBytes>0)#.id,#(id==2).usedBytes]", "[[true,false,true],[1,3],null]")
	Becomes(t, "an election without it", func() string { return admin.Do(post, elect, named).Pick("#.[result,leader]") }, `[["failed",1],["notNeeded",1]]`)

	kafka.startBroker(victim)
	shows(t, admin, health, sick, "[[],[],[0]]")
	Becomes(t, "the election", func() string { return admin.Do(post, elect, named).Pick("#.[result,previousLeader,leader]") }, `[["elected",1,2],["notNeeded",1,1]]`)
	Equal(t, "the partitions", admin.Get(health).Pick(sick), "[[],[],[]]")
	toolPrinted(t, kafka.tool(stack.Topics, "--describe", "--topic", topic), "Partition: 0\tLeader: 2")
	Equal(t, "the audit log", auditTrail(admin, "BROKER_CONFIG", `resourceName,content.partitions,content.previous\.`+topic+`\:0,content.`+topic+`\:0`),
		`[["UPDATE","leaders","1","1","2"]]`)
	Becomes(t, "an election of all", func() string { return admin.Do(post, elect, "").Expect(200).Body }, "[]")
}
