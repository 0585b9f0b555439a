package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

func TestGroupPassesThroughEveryStatus(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("moody")
	kafka.fill(topic, 0, 100)
	consumer := kafka.joinAsConsumer(group, topic, 0)
	consumer.commitAt(topic, 100)
	_, admin := kafka.serve()
	feed := admin.Open("/api/v1/events?after=0&stream=group/" + group)
	journalled := func(status string) {
		t.Helper()
		feed.Until(func(f Frame) bool { return f.Data().Get("data.after").Str == status })
	}
	journalled("ok")

	offset := int64(100)
	Eventually(t, "falling behind", func() bool {
		offset++
		kafka.fill(topic, 0, 5)
		consumer.commitAt(topic, offset)
		return admin.Get(groupPath(group)).Value("status").Str == "falling_behind"
	})
	journalled("falling_behind")
	journalled("stalled")
	consumer.commitAt(topic, kafka.end(topic))
	journalled("ok")
	offset = kafka.end(topic)
	Eventually(t, "a rewind that two sweeps see", func() bool { // one slow sweep can outlast the status window
		offset--
		consumer.commitAt(topic, offset)
		admin.AwaitSweeps(1)
		return admin.Get(groupPath(group)).Value("status").Str == "rewound"
	})
	journalled("rewound")
	consumer.leave()
	journalled("stopped")
	shows(t, admin, groupPath(group), "[status,active]", `["stopped",false]`)
	Equal(t, "its series", admin.Metrics()[`loupe_consumer_group_status{status="stopped",consumerGroup="`+group+`"}`], "1")

	_, err := kafka.admin.DeleteGroup(t.Context(), group)
	Check(t, err)
	Equal(t, "the last event", feed.NextEvent().Data().Get("[type,user]").Raw, `["group.deleted","external"]`)
	admin.Get(groupPath(group)).Refused(404, group)
}

func TestRestartDoesNotRepeatOrFlipAStatus(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("stuck")
	kafka.fill(topic, 0, 10)
	kafka.joinAsConsumer(group, topic, 0).commitAt(topic, 3)
	server, admin := kafka.serve()
	story := []string{"group.discovered by loupe", "group.status_changed by loupe"}
	tells(t, admin, "group/"+group, story...)
	server.Terminate()

	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	Equal(t, "the status", admin.Get(groupPath(group)).Value("status").Str, "stalled")
	Equal(t, "the story", admin.Story("group/"+group), story)
}

func TestMemberThatNeverCommitsStallsOnceRecordsArrive(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("poisoned")
	kafka.fill(topic, 0, 10)
	consumer := kafka.joinAsConsumer(group, topic, 0)
	_, admin := kafka.serve()
	shows(t, admin, groupPath(group), "[status,partitions.0.note]", `["ok","no_commit"]`)
	kafka.fill(topic, 0, 1)
	shows(t, admin, groupPath(group), "[status,totalLag]", `["stalled",null]`)
	consumer.commitAt(topic, 5)
	shows(t, admin, "/api/v1/journal?stream=group/"+group, "events.2.data.after", `"ok"`)
}

func TestReplacingItsTopicIsNoRecoveryForAStoppedGroup(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("dead")
	kafka.fill(topic, 0, 10)
	kafka.commit(group, topic, 3)
	_, admin := kafka.serve()
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	admin.Do(post, "/api/topics", creation(topic)).Expect(201)
	Equal(t, "the new topic's consumers with a lag", admin.Get("/api/topics/"+topic).Pick("consumers.#(totalLag>0)#"), "[]")
	admin.AwaitSweeps(3)
	Equal(t, "changes of status", len(admin.Journal("type=group.status_changed&stream=group/"+group)), 0)
}
