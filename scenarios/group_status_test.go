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
	consumer.commitAt(topic, 10)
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
