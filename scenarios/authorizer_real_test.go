//go:build real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

func TestKafkasRefusalsGiveItsReason(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "cleanup.policy", "compact")
	kafka.produceLines(topic, 0, "a|1")
	_, admin := kafka.serve()
	admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"configs":{"retention.msec":1}}`, unique("bad"))).Refused(422, "Unknown topic config name: retention.msec")
	admin.Do(put, "/api/configs/topics/"+topic, `{"configs":{"segment.ms":3600000,"retention.ms":"soon"}}`).Refused(400, "Invalid value soon")
	admin.Do(del, "/api/topics/"+topic+"/0/1", "").Refused(400, "POLICY_VIOLATION")
	tooMany := "Kafka answered"
	if kafka.hasZooKeeper() { // which would try, and die
		tooMany = "at most 10000 at a time"
	}
	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":2000000}`).Refused(400, tooMany)
	admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"partitions":2000000}`, unique("huge"))).Refused(422, tooMany)
	Equal(t, "the topic", kafka.witnessTopic(topic), &layout{1, 3, map[string]string{"cleanup.policy": "compact"}})
}

func TestValuesThatKafkaRespellsAreNotOutsideChanges(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	topic := unique("respelt")
	admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"configs":{"min.cleanable.dirty.ratio":0.40,"leader.replication.throttled.replicas":""}}`, topic)).Expect(201)
	admin.Do(put, "/api/configs/topics/"+topic, `{"configs":{"preallocate":"FALSE","retention.ms":" 060000","follower.replication.throttled.replicas":""}}`).Expect(200)
	admin.AwaitSweeps(3)
	tells(t, admin, "topic/"+topic, "topic.change_requested by admin", "topic.created by admin", "topic.change_requested by admin", "topic.reconfigured by admin")
	Equal(t, "the journalled configs", admin.Journal("stream=topic/" + topic)[3].Get(`data.after.configs.[preallocate,retention\.ms]`).Raw, `["false","60000"]`)
}

func TestWhatTheAuthorizerHidesIsNotDeleted(t *testing.T) {
	cluster := newCluster(t)
	topic := cluster.newTopic(1, "retention.ms", "5000000")
	cluster.fill(topic, 0, 3)
	acl := func(change, operation string) {
		cluster.tool(stack.ACLs, change, "--force", "--allow-principal", "User:"+stack.LimitedUser, "--operation", operation, "--topic", topic)
	}
	acl("--add", "Describe")
	admin := Serve(t, fmt.Sprintf("%sbrokers: %s\ntls: {caFile: %q}\n%s", fastPolling, kafka.Brokers(stack.SASLTLS)[0],
		kafka.Certificates().CAFile, sasl("SCRAM-SHA-512", stack.LimitedUser, stack.LimitedPassword))).Admin()
	route := "/api/topics/" + topic
	shows(t, admin, route, `[totalMessages,config]`, "[3,[]]")
	admin.Do(del, route, "").Refused(403, "TOPIC_AUTHORIZATION_FAILED")
	admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "1")).Refused(403, "TOPIC_AUTHORIZATION_FAILED")
	admin.Do(post, "/api/topics", creation(unique("denied"))).Refused(403, "AUTHORIZATION_FAILED")
	if reason := admin.Query("SELECT * FROM " + topic).Error.Get("error").Str; !strings.Contains(reason, "TOPIC_AUTHORIZATION_FAILED") {
		t.Errorf("the query said %q", reason)
	}

	acl("--remove", "Describe")
	shows(t, admin, route, "stale", "true")
	admin.AwaitSweeps(3)
	acl("--add", "All")
	shows(t, admin, route, "[stale,"+configOf("retention.ms", "value")+"]", `[false,["5000000"]]`)
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.change_requested by admin", "topic.change_failed by admin", "topic.baselined by loupe")
}
