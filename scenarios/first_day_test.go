package scenarios

import (
	"fmt"
	"testing"

	. "loupe/scenarios/harness"
)

// On real Kafka, kcat produces, a Java consumer reads, and Kafka's own tools are the witness.
func TestCreateProduceQueryAndWatchLag(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	topic, group := unique("orders"), unique("billing")
	feed := admin.Open("/api/v1/events")
	arrives := func(eventType string) Frame {
		t.Helper()
		return feed.Until(func(f Frame) bool {
			e := f.Data()
			return e.Get("type").Str == eventType && (e.Get("topics.0").Str == topic || e.Get("stream").Str == "group/"+group)
		})
	}

	admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"partitions":2,"replication":3,"configs":{"retention.ms":"86400000"}}`, topic)).Expect(201)
	Equal(t, "the topic", kafka.witnessTopic(topic), &layout{2, 3, map[string]string{"retention.ms": "86400000"}})
	request := arrives("topic.change_requested").Data().Get("request").Str
	Equal(t, "the outcome", arrives("topic.created").Data().Get("[request,user,data.outcome]").Raw, fmt.Sprintf(`[%q,"admin","succeeded"]`, request))

	kafka.produceLines(topic, 0, `a|{"id":1,"total":12.50}`, `b|{"id":2,"total":99}`, `c|{"id":3,"total":250.10}`)
	kafka.produceLines(topic, 1, `d|{"id":4,"total":7}`)
	result := admin.Query("SELECT id, total FROM " + topic + " WHERE total > 50 LIMIT 10")
	Equal(t, "the rows", result.Values(), []string{`{"id":2,"total":99}`, `{"id":3,"total":250.10}`})
	arrives("query.started")
	Equal(t, "the query's end", arrives("query.ended").Data().Get("[user,data.reason,data.counts.rows]").Raw, `["admin","end",2]`)

	stop := kafka.consume("classic", group, topic)
	shows(t, admin, groupPath(group), "[state,consumersCount,totalLag,partitions.#.offset]", `["Stable",1,0,[3,1]]`)
	// A sweep may first see the group before its member has joined, and so as stopped.
	for status := arrives("group.discovered"); status.Data().Get("data.after").Str != "ok"; {
		status = arrives("group.status_changed")
	}
	stop()
	kafka.produceLines(topic, 0, "e|1", "f|2", "g|3", "h|4", "i|5")
	kafka.produceLines(topic, 1, "j|6", "k|7")
	lags := kafka.witnessLag(group, topic)
	Equal(t, "the witness's lag", lags, map[int64]int64{0: 5, 1: 2})
	shows(t, admin, groupPath(group), "[state,minLag,maxLag,partitions.#.lag]", fmt.Sprintf(`["NoActiveMembers",%[2]d,%[1]d,[%[1]d,%[2]d]]`, lags[0], lags[1]))
	for arrives("group.status_changed").Data().Get("data.after").Str != "stopped" {
		t.Log("the consumer was slow to start")
	}

	metrics := admin.Metrics()
	Equal(t, "the partition's series", metrics[fmt.Sprintf(`lenses_partition_consumer_lag{topic=%q,partition="0",consumerGroup=%q}`, topic, group)], "5")
	Equal(t, "the topic's series", metrics[fmt.Sprintf(`lenses_topic_consumer_lag{topic=%q,consumerGroup=%q}`, topic, group)], "7")
	if metrics[fmt.Sprintf(`loupe_topic_consumer_lag_seconds{topic=%q,consumerGroup=%q}`, topic, group)] == "" {
		t.Error("there is no series for the lag in seconds")
	}
	Equal(t, "the topic's consumers", admin.Get("/api/topics/"+topic).Pick("consumers.#.[id,maxLag]"), fmt.Sprintf(`[[%q,5]]`, group))
	Equal(t, "the groups on the topic", admin.Get("/api/consumers/"+topic).Pick("#.id"), fmt.Sprintf(`[%q]`, group))
}
