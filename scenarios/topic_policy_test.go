package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

const policyRoute = "/api/v1/kafka/topic/policy"

func policyOfReplication(least int) string {
	return fmt.Sprintf(`{"config":{"partitions":{"min":1},"replication":{"min":%d},"retention":{"size":{"max":-1},"time":{"max":-1}}},"naming":null}`, least)
}

func TestPolicyIsValidatedKeptAndAuditedOnce(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	Equal(t, "the empty policy", admin.Get(policyRoute).Expect(200).Body, strings.TrimSuffix(policyOfReplication(1), "}")+`,"isApplicable":true}`)
	server.Login("wanda", Password).Do(put, policyRoute, policyOfReplication(2)).Refused(403, "ManageKafkaSettings")

	invalid := admin.Do(put, policyRoute, `{"config":{"partitions":{"min":3,"max":2},"retention":{"size":{"default":-1,"max":9},"time":{"default":-2}}},"naming":{"pattern":"a)("}}`)
	for _, cause := range []string{"partitions.max is 2", "replication.min is required", "size.default is unlimited", "time.max is required", "time.default must be", "naming.pattern"} {
		invalid.Refused(400, cause)
	}
	admin.Do(put, policyRoute, strings.Replace(policyOfReplication(1), `"min":1`, `"min":1,"maximum":2`, 1)).Refused(400, `"maximum"`)

	admin.Do(put, policyRoute, "\ufeff"+`{"config":{"partitions":{"min":"1","max":null},"replication":{"min":1,"max":0},
		"retention":{"size":{"max":9007199254740993},"time":{"default":0,"max":-1}}},"naming":{"pattern":"","description":""}}`).Expect(200)
	server.Kill()
	admin = server.Restart().Admin()
	kept := admin.Get(policyRoute)
	Equal(t, "the policy after a restart", kept.Pick("[config.retention,naming]"), `[{"size":{"max":9007199254740993},"time":{"max":-1}},null]`)
	admin.Do(put, policyRoute, kept.Body).Expect(200)
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(resourceName=="topic-policy")#.[type,change,content.retention\.size\.max,content.previous\.retention\.size\.max]`),
		`[["TOPIC","UPDATE","9007199254740993","-1"]]`)
}

func TestPolicyJudgesEffectiveValuesOnEveryPath(t *testing.T) {
	kafka := newCluster(t)
	old := kafka.newTopic(1, "retention.ms", "-1")
	_, admin := kafka.serve()
	rules := `{"config":{"partitions":{"min":20,"max":21},"replication":{"min":1,"max":2},"retention":{"size":{"max":5000000},"time":{%s"max":7200000}}},
		"naming":{"pattern":"team|team_[0-9]+|team-[0-9]+","description":"team and a number"}}`
	admin.Do(put, policyRoute, fmt.Sprintf(rules, "")).Expect(200)

	refusal := admin.Do(post, "/api/topics", `{"topicName":"team-1x","replication":3}`)
	for _, cause := range []string{
		"(team and a number)", "(the broker's default), below the minimum of 20", "replication is 3, above",
		"retention.bytes is unlimited (the broker's default)", "retention.ms is 604800000 (the broker's default)",
	} {
		refusal.Refused(422, cause)
	}
	refuses(t, admin, "the whole name must match", "CREATE TABLE %s (a INT) FORMAT (string, json)", "other")
	refuses(t, admin, "the whole name must match", "SET autocreate = true; INSERT INTO %s (_value) VALUES ('a')", "other")
	tells(t, admin, "topic/other", []string{}...)

	admin.Do(put, policyRoute, fmt.Sprintf(rules, `"default":3600000,`)).Expect(200)
	Equal(t, "a default", admin.Get("/api/configs/default/topics").Pick(`#(name=="retention.ms").[value,defaultValue]`), `["3600000","604800000"]`)
	Equal(t, "a key", admin.Get("/api/configs/default/topics/keys").Pick(`#(=="segment.ms")`), `"segment.ms"`)
	topic := unique("team")
	configs := "/api/configs/topics/" + topic
	admin.Do(post, "/api/topics", `{"topicName":"`+topic+`","partitions":20,"replication":1,"configs":{"retention.bytes":5000000,"segment.ms":600000}}`).Expect(201)
	admin.Do(put, configs, setting("retention.ms", "-1")).Refused(422, "retention.ms is unlimited, above")
	admin.Do(put, configs, setting("retention.ms", "٩٩٩٩٩٩٩٩٩")).Refused(422, "whole number")
	admin.Do(del, configs, `["retention.ms"]`).Refused(422, "604800000 (the broker's default)")
	admin.Do(del, configs, `["segment.ms","retention.sm"]`).Refused(400, `no config "retention.sm"`)
	admin.Do(del, configs, `{"segment.ms":1}`).Refused(400, "a list of keys")
	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":22}`).Refused(422, "above the maximum of 21")
	for range 2 {
		admin.Do(del, configs, `["segment.ms","cleanup.policy"]`).Expect(200)
	}
	Equal(t, "the removed override", admin.Get("/api/topics/"+topic).Pick(`config.#(name=="segment.ms").isDefault`) != "false", true)
	Equal(t, "the topic in Kafka", kafka.witnessTopic(topic), &layout{20, 1, map[string]string{"retention.bytes": "5000000", "retention.ms": "3600000"}})
	tells(t, admin, "topic/"+topic, "topic.change_requested by admin", "topic.created by admin", "topic.change_requested by admin", "topic.reconfigured by admin")

	// The old topic breaks nearly every rule, and only what changes is judged.
	admin.Do(put, "/api/configs/topics/"+old, `{"configs":{"retention.ms":-1,"segment.ms":600000}}`).Expect(200)
	admin.Do(put, "/api/configs/topics/"+old, setting("retention.ms", "7200001")).Refused(422, "above the maximum")
}

func TestTooFewBrokersLockTopicsUntilTheMinimumIsLowered(t *testing.T) {
	kafka := newCluster(t)
	topic, another := kafka.newTopic(1, "segment.ms", "600000"), unique("unlocked")
	_, admin := kafka.serve()
	Equal(t, "applicable", admin.Do(put, policyRoute, policyOfReplication(4)).Expect(200).Pick("isApplicable"), "false")
	reason := admin.Get(policyRoute).Value("reason").Str
	Equal(t, "the reason counts the brokers", strings.Contains(reason, "live brokers is 3"), true)
	admin.Do(post, "/api/topics", creation(another)).Refused(422, reason)
	admin.Do(put, "/api/configs/topics/"+topic, setting("segment.ms", "700000")).Refused(422, reason)
	admin.Do(del, "/api/configs/topics/"+topic, `["segment.ms"]`).Refused(422, reason)
	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":2}`).Refused(422, reason)
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	Equal(t, "applicable", admin.Do(put, policyRoute, policyOfReplication(3)).Pick("isApplicable"), "true")
	admin.Do(post, "/api/topics", creation(another)).Expect(201)
}
