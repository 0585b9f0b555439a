//go:build real

package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// pythonStory is a client at work, with the witnesses of what it does.
type pythonStory struct {
	*pythonPeer
	kafka    *cluster
	registry *registry
	loupe    *Client
	socket   string // Loupe's address, for WebSockets
}

// It sets default quotas, which hold for everybody, so it runs alone.
func TestLensesPythonClientsWorkUnmodified(t *testing.T) {
	workers, err := sharedConnect()
	Check(t, err)
	for _, client := range []stack.Packages{stack.LensesPython, stack.LensesIO} {
		for name, story := range map[string]func(pythonStory){
			"topics": pythonStory.topics, "SQL": pythonStory.sql, "ACLs": pythonStory.acls,
			"quotas": pythonStory.quotas, "connectors": pythonStory.connectors, "schemas": pythonStory.schemas,
		} {
			t.Run(string(client)+"/"+name, func(t *testing.T) {
				kafka, registry := newClusterToBreak(t), newRegistry(t)
				server, admin := kafka.serve(registry.config(), "connect:\n  dev: "+strings.Join(workers.URLs(), ","))
				peer := newPythonPeer(t, client, server)
				peer.gives("user", `"admin"`, "UserInfo")
				story(pythonStory{peer, kafka, registry, admin, strings.Replace(server.URL, "http", "ws", 1)})
			})
		}
	}
}

func (s pythonStory) topics() {
	topic := unique("python")
	s.call("CreateTopic", topic, 3, 2, dict(`{"retention.ms":7200000}`))
	s.says("already exists", "CreateTopic", topic, 3, 2, dict(`{}`))
	s.call("UpdateTopicConfig", topic, dict(`{"configs":[{"key":"segment.ms","value":"3600000"}]}`))
	Equal(s.t, "the topic", s.kafka.witnessTopic(topic), &layout{2, 3, map[string]string{"retention.ms": "7200000", "segment.ms": "3600000"}})
	s.gives(`#(topicName=="`+topic+`").partitions`, "2", "GetAllTopics")
	s.gives(`#(=="`+topic+`")`, strconv.Quote(topic), "LstOfTopicsNames")

	s.kafka.fill(topic, 0, 5)
	s.call("DeleteTopicRecords", topic, "0", "2")
	s.comesToGive("[totalMessages,messagesPerPartition.0.begin]", "[3,2]", "TopicInfo", topic)
	if s.older {
		s.says("'604800000'", "DefaulConfigs")
		s.says("'cleanup.policy'", "AvailableConfigKeys")
	} else {
		s.gives(`#(name=="retention.ms").value`, `"604800000"`, "DefaultTopicConfigs")
		s.gives(`#(=="cleanup.policy")`, `"cleanup.policy"`, "AvailableTopicConfigKeys")
		group := unique("readers")
		s.kafka.commit(group, topic, 4)
		s.comesToGive(`#(=="`+group+`")`, strconv.Quote(group), "GetConsumersNames")
		s.gives(`#(resourceName=="`+topic+`")#.[type,change]`, `[["TOPIC_DATA","REMOVE"],["TOPIC","UPDATE"],["TOPIC","ADD"]]`, "Audits")
		s.gives(`lenses\.kafka\.connect\.clusters.#.name`, `["dev"]`, "GetConfig")
		s.gives("0.level", `"INFO"`, "GetLogs")
	}

	s.call("DeleteTopic", topic)
	Equal(s.t, "brokers that have the topic", s.kafka.knownTo(topic), 0)
	s.says("does not exist", "TopicInfo", topic)
}

func (s pythonStory) sql() {
	topic := s.kafka.newTopic(1)
	s.kafka.produceLines(topic, 0, `a|{"n":1}`, `b|{"n":9007199254740993}`)
	shows(s.t, s.loupe, "/api/topics/"+topic, "totalMessages", "2")
	query, insert := "SELECT n FROM "+topic+" WHERE n > 1", "INSERT INTO "+topic+" (_key, n) VALUES ('c', 3)"
	const picked, rows = ".#.[key,value,metadata.offset]", `[["b",{"n":9007199254740993},1],["c",{"n":3},2]]`
	if !s.older {
		s.gives("ERROR", "[]", "SQL", insert)
		s.gives("[data"+picked+",metadata.fields,ERROR]", "["+rows+`,["n"],[]]`, "SQL", query)
		s.gives("[data,ERROR.#.fromColumn]", "[[],[10]]", "ExecSQL", "SELECT * FORM "+topic)
		return
	}
	s.call("SqlHandler", insert)
	s.gives("[records"+picked+",stats]", "["+rows+",[]]", "SqlHandler", query)
	s.gives("stats.@reverse.0.totalRecords", "2", "SqlHandler", query, false, 2)
	s.gives("n", "[9007199254740993,3]", "SqlHandler", query, true) // as a data frame
	s.says("FROM", "SqlHandler", "SELECT * FORM "+topic)
	s.gives("records", "[]", "SqlHandler", "SELECT * FROM "+unique("missing")) // it drops the error frame

	group := unique("python")
	s.says("SUCCESS", "Publish", s.socket, group, topic, "d", `{\"n\":4}`) // the client does not escape it
	Equal(s.t, "the records written", s.kafka.kcat("", "-C", "-t", topic, "-o", "2", "-e", "-f", "%k%s"), `c{"n":3}d{"n":4}`)
	s.says("SUCCESS", "Commit", s.socket, group, topic, "0", "3")
	Equal(s.t, "the group's lag", s.kafka.witnessLag(group, topic), map[int64]int64{0: 1})
	s.says("'content': '"+topic+"'", "Subscribe", s.socket, group, query)
	s.says("SUCCESS", "Unscribe", s.socket, group, topic)
	s.says(`'value': '{"n":4}'`, "SubscribeHandler", s.socket, group, query+" LIMIT 1")
}

func (s pythonStory) acls() {
	topic, who := unique("python"), "User:"+unique("python")
	inKafka := func() (operations []string) {
		filter := kadm.NewACLs().Topics(topic).ResourcePatternType(kadm.ACLPatternLiteral).Allow(who).AllowHosts("*").Operations()
		found, err := s.kafka.admin.DescribeACLs(s.t.Context(), filter)
		Check(s.t, err)
		for _, acl := range found[0].Described {
			operations = append(operations, acl.Operation.String())
		}
		return operations
	}
	acl := []any{"Topic", topic, who, "Allow", "*", "DescribeConfigs"}
	s.call("SetAcl", acl...)
	Becomes(s.t, "Kafka's ACLs", inKafka, []string{"DESCRIBE_CONFIGS"})
	s.gives(`#(principal=="`+who+`")#.[resourceType,resourceName,operation]`, `[["Topic","`+topic+`","DescribeConfigs"]]`, "GetAcl")
	if !s.older { // the older one cannot delete
		s.call("DelAcl", acl...)
		Becomes(s.t, "Kafka's ACLs", inKafka, nil)
	}
}

func (s pythonStory) quotas() {
	user, client := unique("python"), unique("app")
	const limit = 123_000_000_000
	inKafka := func() string {
		quotas, err := s.kafka.admin.DescribeClientQuotas(s.t.Context(), false, nil)
		Check(s.t, err)
		var entities []string
		for _, quota := range quotas {
			for _, part := range quota.Entity {
				if slices.Contains(quota.Values, kadm.ClientQuotaValue{Key: "producer_byte_rate", Value: limit}) {
					entities = append(entities, part.String())
				}
			}
		}
		slices.Sort(entities)
		return strings.Join(entities, " ")
	}
	for _, quota := range []struct {
		set, remove, entity, kind string
		names                     []any
	}{
		{"SetQuotasAllUsers", "DeleteQutaAllUsers", "user=<default>", "USERS DEFAULT", nil},
		{"SetQuotaUser", "DeleteQuotaUser", "user=" + user, "USER", []any{user}},
		{"SetQuotaUserAllClients", "DeleteQuotaUserAllClients", "client-id=<default> user=" + user, "USERCLIENT", []any{user}},
		{"SetQuotaUserClient", "DeleteQuotaUserClient", "client-id=" + client + " user=" + user, "USERCLIENT", []any{user, client}},
		{"SetQuotaAllClient", "DeleteQuotaAllClients", "client-id=<default>", "CLIENTS DEFAULT", nil},
		{"SetQuotaClient", "DeleteQuotaClient", "client-id=" + client, "CLIENT", []any{client}},
	} {
		s.call(quota.set, append(quota.names, map[string]string{"producer_byte_rate": fmt.Sprint(limit)})...)
		Becomes(s.t, "Kafka's quotas after "+quota.set, inKafka, quota.entity)
		s.gives(fmt.Sprintf(`#(properties.producer_byte_rate=="%d")#.entityType`, limit), `["`+quota.kind+`"]`, "GetQuotas")
		keys := []string{"producer_byte_rate"}
		if s.older && quota.remove == "DeleteQuotaUserAllClients" { // it forgets the slash before the name
			s.says("no route DELETE /api/quotas/users"+user, quota.remove, user, keys)
			quota.names = []any{"/" + user}
		}
		s.call(quota.remove, append(quota.names, keys)...)
		Becomes(s.t, "Kafka's quotas after "+quota.remove, inKafka, "")
	}
}

func (s pythonStory) connectors() {
	name, topic, failFile := unique("python"), s.kafka.newTopic(1), filepath.Join(s.t.TempDir(), "fail")
	config := map[string]string{"connector.class": stack.FlakyConnector, "tasks.max": "1", "topic": topic, "fail.file": failFile, "handshake": "hunter2"}
	states := func(want string) {
		s.t.Helper()
		s.comesToGive("[connector.state,tasks.#.state]", want, "GetConnectorStatus", "dev", name)
	}
	s.gives(`#(class=="`+stack.FlakyConnector+`").type`, `"source"`, "GetConnectorPlugins", "dev")
	s.gives("name", strconv.Quote(name), "CreateConnector", "dev", map[string]any{"name": name, "config": config})
	states(`["RUNNING",["RUNNING"]]`)
	Eventually(s.t, "the connector's record", func() bool { return s.kafka.end(topic) > 0 })
	s.gives(`#(=="`+name+`")`, strconv.Quote(name), "GetConnectors", "dev")
	s.gives("[config.topic,tasks.#.task]", `["`+topic+`",[0]]`, "GetConnectorInfo", "dev", name)
	s.gives("handshake", `"********"`, "GetConnectorConfig", "dev", name)
	s.gives("#.id.task", "[0]", "GetConnectorTasks", "dev", name)

	Check(s.t, os.WriteFile(failFile, nil, 0o600))
	s.comesToGive("state", `"FAILED"`, "GetStatusTask", "dev", name, "0")
	Check(s.t, os.Remove(failFile))
	s.call("RestartConnectorTask", "dev", name, "0")
	states(`["RUNNING",["RUNNING"]]`)
	s.call("RestartConnector", "dev", name)
	s.call("PauseConnector", "dev", name)
	states(`["PAUSED",["PAUSED"]]`)
	s.call("ResumeConnector", "dev", name)
	states(`["RUNNING",["RUNNING"]]`)
	config["tasks.max"] = "2"
	s.call("SetConnectorConfig", "dev", name, config)
	states(`["RUNNING",["RUNNING","RUNNING"]]`)
	s.call("DeleteConnector", "dev", name)
	s.comesToGive(`#(=="`+name+`")#`, "[]", "GetConnectors", "dev")
	Equal(s.t, "the audit", s.loupe.Get("/api/audit").Pick(`#(content.connector=="`+name+`")#.content.event`),
		`["deleted","updated","resumed","paused","restarted","task_restarted","created"]`)
}

func (s pythonStory) schemas() {
	const subject, first, second = "python-value", `"int"`, `"long"`
	update := "UpdateSchema"
	if s.older {
		update = "RegisterNewSchema"
	}
	id := s.call("RegisterNewSchema", subject, map[string]string{"schema": first}).Get("id").Raw
	s.call(update, subject, map[string]string{"schema": second})
	stored, err := s.registry.client.SchemaByVersion(s.t.Context(), subject, 2)
	Check(s.t, err)
	Equal(s.t, "the registry's second version", stored.Schema.Schema, second)
	s.gives("@this", `["`+subject+`"]`, "GetAllSubjects")
	s.gives("@this", "[1,2]", "ListVersionsSubj", subject)
	s.gives("schema", strconv.Quote(first), "GetSchemaById", id)
	s.gives("schema", strconv.Quote(second), "GetSchemaByVer", subject, "2")

	s.call("UpdateGlobalCompatibility", dict(`{"compatibility":"FULL"}`))
	s.call("ChangeCompatibility", subject, dict(`{"compatibility":"NONE"}`))
	s.gives("compatibilityLevel", `"FULL"`, "GetGlobalCompatibility")
	s.gives("compatibilityLevel", `"NONE"`, "GetCompatibility", subject)

	s.call("DeleteSchemaByVersion", subject, "1")
	s.gives("@this", "[2]", "ListVersionsSubj", subject)
	s.call("DeleteSubj", subject)
	Equal(s.t, "the subject", s.registry.SubjectExists(subject), false)
}

func TestLensesPythonClientsRunAProcessor(t *testing.T) {
	t.Parallel()
	for _, client := range []stack.Packages{stack.LensesPython, stack.LensesIO} {
		t.Run(string(client), func(t *testing.T) {
			kafka := newCluster(t)
			server, admin := kafka.serve()
			pythonStory{pythonPeer: newPythonPeer(t, client, server), kafka: kafka, loupe: admin}.processors()
		})
	}
}

func (s pythonStory) processors() {
	name, source, target := unique("python"), s.kafka.newTopic(2), unique("copies")
	s.kafka.produceLines(source, 0, `a|{"n":1}`)
	where := []any{"IN_PROC"}
	if s.older {
		where = []any{1, ""}
	}
	id := s.call("CreateProcessor", append([]any{name, fmt.Sprintf(copying, target, source)}, where...)...).Str
	is := func(want string) {
		s.t.Helper()
		shows(s.t, s.loupe, olderStreams, "streams.0.[deploymentState,runners,runnerState.@values.#.state,counts.written]", want)
	}
	is(`["RUNNING",1,["RUNNING"],1]`)
	if !s.older { // the older one cannot list
		s.gives("streams.#.[name,state.deploymentStatus]", `[["`+name+`","RUNNING"]]`, "GetProcessors")
		s.gives("@this", `["`+id+`"]`, "GetProcessorID", name)
	}
	s.call("PauseProcessor", id)
	is(`["STOPPED",1,[],1]`)
	s.kafka.produceLines(source, 1, `b|{"n":2}`)
	s.call("UpdateProcessorRunners", id, "2")
	s.call("ResumeProcessor", id)
	is(`["RUNNING",2,["RUNNING","RUNNING"],2]`)
	s.call("DeleteProcessor", id)
	Equal(s.t, "the output", s.kafka.committedValues(target, 2), []string{`{"n":1}`, `{"n":2}`})
	Equal(s.t, "the audit", s.loupe.Get("/api/audit").Pick(`#(type=="PROCESSOR")#.content.event`), `["deleted","resumed","scaled","paused","created"]`)
}
