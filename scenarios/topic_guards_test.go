package scenarios

import (
	"fmt"
	"testing"

	. "loupe/scenarios/harness"
)

// Every change is tried in a read-only environment, where its dry run works and nothing else does.
func TestReadOnlyEnvironmentTakesOnlyDryRuns(t *testing.T) {
	kafka := newCluster(t)
	topic, wanted, behind, ahead := kafka.newTopic(2, "retention.ms", "86400000"), unique("wanted"), unique("behind"), unique("past")
	kafka.fill(topic, 0, 5)
	kafka.commit(behind, topic, 1, 0)
	kafka.commit(ahead, topic, 4, 0)
	_, admin := kafka.serve("readOnly: true")
	route, configs := "/api/topics/"+topic, "/api/configs/topics/"+topic
	shows(t, admin, route, "consumers.#", "2")

	for _, change := range []struct{ method, path, body, pick, plan string }{
		{post, "/api/topics", creation(wanted), "before,after", `null,{"partitions":1,"replication":3,"configs":{}}`},
		{put, configs, setting("retention.ms", "5000000"), "configs", `[{"name":"retention.ms","before":"86400000","after":"5000000"}]`},
		{del, configs, `["retention.ms"]`, "after.configs,configs.0.after", `{},"604800000"`},
		{put, "/api/v1/kafka/topics/" + topic + "/partitions", `{"partitions":3}`, "before.partitions,after.partitions", "2,3"},
		{del, route + "/0/3", "", "records,groups.#.[id,unread]", `{"total":3,"partitions":[{"partition":0,"begin":0,"end":3}]},[["` + behind + `",2]]`},
		{del, route, "", "after,records.total,groups.#.unread", "null,5,[4,1]"},
	} {
		admin.Do(change.method, change.path, change.body).Refused(403, "readOnly")
		plan := admin.Do(change.method, change.path+"?dryRun=true", change.body).Expect(200)
		Equal(t, "the plan of "+change.method+" "+change.path, plan.Pick("[changes,"+change.pick+"]"), "[true,"+change.plan+"]")
	}
	Equal(t, "a bare dryRun that changes nothing", admin.Do(put, configs+"?dryRun", setting("retention.ms", "86400000")).Pick("[dryRun,changes]"), "[true,false]")
	admin.Do(post, "/api/topics?dryRun=true", `{"topicName":"`+wanted+`","partitions":1,"replication":9}`).Refused(422, "INVALID_REPLICATION_FACTOR")
	admin.Do(post, "/api/v1/topic-requests", creation(wanted)).Refused(403, "readOnly")

	refuses(t, admin, "readOnly", "INSERT INTO %s (_value) VALUES ('a')", topic)
	refuses(t, admin, "readOnly", "TRUNCATE TABLE %s", topic)
	refuses(t, admin, "readOnly", "CREATE TABLE %s (a INT) FORMAT (string, json)", wanted)
	socket := admin.Dial(clientSocket + behind)
	socket.Request("PUBLISH", `{"topic":"`+topic+`","value":"x"}`).Is("ERROR", "readOnly")
	socket.Request("COMMIT", committing(topic, 3)).Is("ERROR", "readOnly")
	application{admin, behind, topic}.poll("").Refused(403, "readOnly")

	Equal(t, "the records", len(answers(t, admin, "SELECT * FROM %s", topic)), 5)
	Equal(t, "the topics in Kafka", []*layout{kafka.witnessTopic(topic), kafka.witnessTopic(wanted)}, []*layout{{2, 3, map[string]string{"retention.ms": "86400000"}}, nil})
	Equal(t, "their events", append(admin.Story("topic/"+topic), admin.Story("topic/"+wanted)...), []string{"topic.baselined by loupe"})
}

func TestProtectedAndInternalTopicsLoseNothing(t *testing.T) {
	kafka := newCluster(t)
	causes := map[string]string{unique("audit.eu"): "protectedTopics", unique("__private"): "internal"}
	for topic := range causes {
		kafka.create(topic, 1, 3, "cleanup.policy", "compact,delete")
	}
	free := kafka.newTopic(1)
	_, admin := kafka.serve(`protectedTopics: ["audit.*", topic]`)
	for topic, cause := range causes {
		answers(t, admin, "INSERT INTO %s (_key, _value) VALUES ('a', 'b')", topic)
		for _, path := range []string{"", "?dryRun=true", "/0/1", "/0/1?dryRun=true"} {
			admin.Do(del, "/api/topics/"+topic+path, "").Refused(403, cause)
		}
		for _, statement := range []string{"TRUNCATE TABLE %s", "DELETE FROM %s WHERE _key = 'a'", "INSERT INTO %s (_key, _value) VALUES ('c', 'd'), ('a', NULL)"} {
			refuses(t, admin, cause, statement, topic)
		}
		admin.Dial(clientSocket+"any").Request("PUBLISH", `{"topic":"`+topic+`","key":"a","value":null}`).Is("ERROR", cause)
		Equal(t, "the records of "+topic, len(kafka.stored(topic)), 1)
		Equal(t, "the marks of "+topic, admin.Get("/api/topics/"+topic).Pick("[isProtected,isInternal]"), fmt.Sprintf("[true,%t]", cause == "internal"))
	}
	Equal(t, "the marks of another", admin.Get("/api/topics/"+free).Pick("[isProtected,isInternal]"), "[false,false]")
	admin.Do(del, "/api/topics/"+free, "").Expect(200)
}

// A short retention would erase the offsets or schemas in it, and a new partition would hide them.
func TestOnlyAdminsChangeAnInternalTopic(t *testing.T) {
	kafka := newCluster(t)
	topic := unique("__private")
	kafka.create(topic, 1, 3, "cleanup.policy", "compact")
	server, admin := kafka.serve(everyRole)
	wanda := server.Login("wanda", Password)
	for _, change := range []struct{ method, path, body string }{
		{put, "/api/configs/topics/" + topic, setting("retention.ms", "1")},
		{del, "/api/configs/topics/" + topic, `["cleanup.policy"]`},
		{put, "/api/v1/kafka/topics/" + topic + "/partitions", `{"partitions":2}`},
	} {
		wanda.Do(change.method, change.path, change.body).Refused(403, "ManageKafkaSettings")
		admin.Do(change.method, change.path, change.body).Expect(200)
	}
	Equal(t, "the topic", kafka.witnessTopic(topic), &layout{2, 3, map[string]string{"retention.ms": "1"}})
}
