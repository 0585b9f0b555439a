package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

func TestChangesBehindLoupesBackAreJournalled(t *testing.T) {
	kafka := newCluster(t)
	old := kafka.newTopic(1, "retention.ms", "1000000")
	_, admin := kafka.serve()
	Equal(t, "a topic from before the first sweep", admin.Story("topic/"+old), []string{"topic.baselined by loupe"})

	topic := kafka.newTopic(1)
	stream, story := "topic/"+topic, []string{}
	then := func(eventType string) {
		t.Helper()
		story = append(story, eventType+" by external")
		tells(t, admin, stream, story...)
	}
	then("topic.created")
	kafka.setConfig(topic, "retention.ms", "5000000")
	then("topic.reconfigured")
	_, err := kafka.admin.UpdatePartitions(t.Context(), 4, topic)
	Check(t, err)
	then("topic.partitions_added")
	shows(t, admin, "/api/topics/"+topic, "partitions", "4")
	kafka.delete(topic)
	then("topic.deleted")
	admin.Get("/api/topics/"+topic).Refused(404, topic)

	Equal(t, "before and after", admin.Journal("type=topic.reconfigured&stream=" + stream)[0].Get("data.[before.configs,after.configs]").Raw, `[{},{"retention.ms":"5000000"}]`)
	audit := admin.Get("/api/audit")
	Equal(t, "its audit entries", audit.Pick(`#(resourceName=="`+topic+`")#.change`), `["REMOVE","UPDATE","UPDATE","ADD"]`)
	Equal(t, "the baseline's audit entries", audit.Pick(`#(resourceName=="`+old+`")#`), `[]`)
}

func TestChangesWhileLoupeWasDownAreJournalled(t *testing.T) {
	kafka := newCluster(t)
	changed, replaced, untouched := kafka.newTopic(1), kafka.newTopic(1), kafka.newTopic(1)
	server, _ := kafka.serve()
	server.Terminate()
	kafka.setConfig(changed, "retention.ms", "5000000")
	kafka.delete(replaced)
	kafka.create(replaced, 1, 3)

	admin := server.Restart().Admin()
	tells(t, admin, "topic/"+changed, "topic.baselined by loupe", "topic.reconfigured by external")
	tells(t, admin, "topic/"+replaced, "topic.baselined by loupe", "topic.deleted by external", "topic.created by external")
	tells(t, admin, "topic/"+untouched, "topic.baselined by loupe")
}

func TestCallerIsNotBlamedForAChangeThatNoSweepHadSeen(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 1h").Admin()
	_, err := kafka.admin.UpdatePartitions(t.Context(), 2, topic)
	Check(t, err)
	Eventually(t, "the new partition", func() bool { return kafka.witnessTopic(topic).Partitions == 2 })
	admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "5000000")).Expect(200)
	tells(t, admin, "topic/"+topic,
		"topic.baselined by loupe", "topic.partitions_added by external", "topic.change_requested by admin", "topic.reconfigured by admin")
}

// With sweeps back to back, nearly every change overlaps one.
func TestOwnChangesNeverComeBackAsExternal(t *testing.T) {
	kafka := newCluster(t)
	admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 5ms").Admin()
	topic := unique("churn")
	var story []string
	for range 8 {
		admin.Do(post, "/api/topics", creation(topic)).Expect(201)
		admin.Do(put, "/api/configs/topics/"+topic, setting("cleanup.policy", "compact, delete")).Expect(200)
		Equal(t, "the caller's own write", admin.Get("/api/topics/"+topic).Pick("isCompacted"), "true")
		admin.Do(del, "/api/topics/"+topic, "").Expect(200)
		admin.Get("/api/topics/" + topic).Expect(404)
		for _, outcome := range []string{"topic.created", "topic.reconfigured", "topic.deleted"} {
			story = append(story, "topic.change_requested by admin", outcome+" by admin")
		}
	}
	admin.AwaitSweeps(3)
	Equal(t, "the story", admin.Story("topic/"+topic), story)
}
