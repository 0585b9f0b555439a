package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func creation(topic string) string {
	return fmt.Sprintf(`{"topicName":%q,"partitions":1,"replication":3}`, topic)
}

func setting(key, value string) string {
	return fmt.Sprintf(`{"configs":[{"key":%q,"value":%q}]}`, key, value)
}

func configOf(key, fields string) string { return fmt.Sprintf(`config.#(name==%q).[%s]`, key, fields) }

// Sweeps are an hour apart here, so every read shows only what the caller's own write left.
func TestTopicsLifeIsSeenAtOnceAndAuditedOnce(t *testing.T) {
	kafka := newCluster(t)
	server := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 1h")
	admin := server.Admin()
	topic := unique("ledger")
	route := "/api/topics/" + topic
	live := admin.Open("/api/sse/audit")

	admin.Do(post, "/api/topics/", fmt.Sprintf(`{"topicName":%q,"partitions":2,"replication":3,"configs":{"cleanup.policy":"compact,delete"}}`, topic)).Expect(201)
	got := admin.Get(route).Expect(200)
	Equal(t, "the new topic", got.Pick("[partitions,replication,totalMessages,messagesPerSecond,isCompacted,stale]"), "[2,3,0,0,true,false]")
	Equal(t, "its replicas", got.Pick("messagesPerPartition.#.[partition,replicas.#,inSyncReplicas.#]"), "[[0,3,3],[1,3,3]]")
	if p := got.Value("messagesPerPartition.0"); !strings.Contains(p.Get("replicas").Raw, p.Get("leader").Raw) {
		t.Errorf("the leader is not a replica: %s", p.Raw)
	}
	for _, config := range got.Value("config").Array() {
		if config.Get("documentation").Str == "" || config.Get("defaultValue").Type != gjson.String {
			t.Errorf("a config lacks its description or its default: %s", config.Raw)
		}
	}

	admin.Do(put, "/api/configs/topics/"+topic, `{"configs":[{"key":"retention.ms","value":9223372036854775807}]}`).Expect(200)
	admin.Do(put, "/api/topics/config/"+topic, setting("segment.ms", "3600000")).Expect(200)
	admin.Do(put, "/api/configs/topics/"+topic, `{"configs":[]}`).Expect(200)
	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":3}`).Expect(200)
	got = admin.Get(route)
	const fields = "configuration,value,originalValue,defaultValue,isDefault"
	Equal(t, "an override", got.Pick(configOf("retention.ms", fields)), `["retention.ms","9223372036854775807","9223372036854775807","604800000",false]`)
	Equal(t, "a default", got.Pick(configOf("retention.bytes", fields)), `["retention.bytes","-1","-1","-1",true]`)
	Equal(t, "the list", admin.Get("/api/topics").Pick(fmt.Sprintf(`#(topicName==%q).partitions`, topic)), "3")
	Equal(t, "the merged configs", kafka.witnessTopic(topic),
		&layout{3, 3, map[string]string{"cleanup.policy": "compact,delete", "retention.ms": "9223372036854775807", "segment.ms": "3600000"}})

	kafka.produceLines(topic, 2, "a|1", "b|2", "c|3", "d|4", "e|5")
	if said := admin.Do(del, route+"/2/3", "").Expect(200).Body; !strings.HasPrefix(said, "Records from topic '"+topic+"' and partition '2' up to offset '3'") {
		t.Errorf("deleting records answered %q", said)
	}
	Equal(t, "the log's start", kafka.witnessStart(topic, 2), 3)
	Equal(t, "the offsets", admin.Get(route).Pick("[totalMessages,messagesPerPartition.2.[begin,end,messages]]"), "[2,[3,5,2]]")

	admin.Do(del, route, "").Expect(200)
	admin.Get(route).Refused(404, topic)
	Equal(t, "the deleted topic", kafka.witnessTopic(topic), nil)

	want := []string{
		`["TOPIC","ADD","admin"]`, `["TOPIC","UPDATE","admin"]`, `["TOPIC","UPDATE","admin"]`, `["TOPIC","UPDATE","admin"]`,
		`["TOPIC_DATA","REMOVE","admin"]`, `["TOPIC","REMOVE","admin"]`,
	}
	for _, entry := range want {
		frame := live.Until(func(f Frame) bool { return f[0] != "data:" })
		if len(frame) != 1 || !strings.HasPrefix(frame[0], "data:{") {
			t.Fatalf("a Lenses client would abort on %q", frame)
		}
		Equal(t, "a live entry", gjson.Get(frame[0][len("data:"):], "[type,change,userId]").Raw, entry)
	}
	slices.Reverse(want)
	Equal(t, "the audit log", admin.Get("/api/audit").Pick("#.[type,action,user]"), "["+strings.Join(want, ",")+"]")
	page := admin.Get("/api/audit?pageSize=2&page=2")
	Equal(t, "a page of it", page.Pick(`[totalCount,pagesAmount,values.0.content.[partitions,previous\.partitions,topic]]`), fmt.Sprintf(`[6,3,["3","2",%q]]`, topic))
}

func TestBadRequestsChangeNothingAndSayWhy(t *testing.T) {
	kafka := newCluster(t)
	existing, fresh := kafka.newTopic(2), unique("fresh")
	kafka.fill(existing, 0, 3)
	_, admin := kafka.serve("limits: {requestBody: 4KiB}")
	with := func(fields string) string { return fmt.Sprintf(`{"topicName":%q,%s}`, fresh, fields) }
	configs, partitions := "/api/configs/topics/"+existing, "/api/v1/kafka/topics/"+existing+"/partitions"
	for _, bad := range []struct {
		method, path, body string
		status             int
		cause              string
	}{
		{post, "/api/topics", ``, 400, "empty"},
		{post, "/api/topics", `{"topicName":`, 400, "not valid JSON"},
		{post, "/api/topics", creation(fresh) + "x", 400, "not valid JSON"},
		{post, "/api/topics", `[]`, 400, "JSON object"},
		{post, "/api/topics", `{"topicName":7}`, 400, "topicName must be a string"},
		{post, "/api/topics", with(`"partitions":1.5`), 400, "partitions must be a whole number"},
		{post, "/api/topics", with(`"partition":6`), 400, `did you mean "partitions"`},
		{post, "/api/topics", with(`"replicationFactor":1`), 400, `did you mean "replication"`},
		{post, "/api/topics", with(`"partitions":1,"Partitions":2`), 400, "twice"},
		{post, "/api/topics", with(`"configs":{"retention.ms":{}}`), 400, "retention.ms"},
		{post, "/api/topics", with(`"description":"` + strings.Repeat("x", 5000) + `"`), 413, "limits.requestBody"},
		{post, "/api/topics", creation(existing), 400, "already exists"},
		{post, "/api/topics", `{}`, 422, "name is missing"},
		{post, "/api/topics", creation("two words"), 422, "' '"},
		{post, "/api/topics", creation(".."), 422, `".."`},
		{post, "/api/topics", creation(strings.Repeat("n", 250)), 422, "249"},
		{post, "/api/topics", with(`"partitions":0`), 422, "partitions must be from 1"},
		{post, "/api/topics", with(`"partitions":4294967297`), 422, "partitions must be from 1"},
		{post, "/api/topics", with(`"replication":65537`), 422, "replication must be from 1"},
		{post, "/api/topics", with(`"replication":4`), 422, "INVALID_REPLICATION_FACTOR"},
		{put, configs, setting("", "1"), 400, "no name"},
		{put, configs, `{"configs":[{"key":"retention.ms","value":null}]}`, 400, "retention.ms"},
		{put, configs, `{}`, 400, "configs is missing"},
		{put, "/api/configs/topics/" + fresh, setting("retention.ms", "1"), 404, fresh},
		{put, partitions, `{"partitions":1}`, 400, "has 2 partitions"},
		{put, partitions, `{}`, 400, "partitions is missing"},
		{del, "/api/topics/" + fresh, "", 404, fresh},
		{del, "/api/topics/" + existing + "?force=no", "", 400, "force"},
		{del, "/api/topics/" + existing + "/0/4", "", 400, "spans 0 to 3"},
		{del, "/api/topics/" + existing + "/0/-1", "", 400, "spans 0 to 3"},
		{del, "/api/topics/" + existing + "/2/0", "", 400, "no partition 2"},
		{del, "/api/topics/" + existing + "/0/one", "", 400, "offset"},
		{del, "/api/topics/" + fresh + "/0/1", "", 404, fresh},
		{get, "/api/topics/" + fresh, "", 404, fresh},
		{get, "/api/consumers/" + fresh, "", 404, fresh},
		{get, "/api/topics?pageSize=none", "", 422, "pageSize"},
		{get, "/api/nowhere", "", 404, "/api/nowhere"},
		{put, "/api/v1/license", "{}", 501, "licence"},
	} {
		admin.Do(bad.method, bad.path, bad.body).Refused(bad.status, bad.cause)
	}
	Equal(t, "the query of a missing topic", admin.Query("SELECT * FROM "+fresh).Error.Get("error").Str, fmt.Sprintf("topic %q does not exist", fresh))

	// The brokers would create a topic for any client that asked carelessly.
	Equal(t, "the topic that was only looked for", kafka.witnessTopic(fresh), nil)
	Equal(t, "the other", kafka.witnessTopic(existing), &layout{2, 3, map[string]string{}})
	tells(t, admin, "topic/"+fresh, "topic.change_requested by admin", "topic.change_failed by admin")
	Equal(t, "admin's audit entries", admin.Get("/api/audit").Pick(`#(userId=="admin")#`), "[]")
}

func TestRequestsWorkAsPeopleTypeThem(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	utf16 := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for _, spell := range []func(string) string{
		func(name string) string {
			return "\ufeff{\r\n \"TopicName\": \"" + name + "\",\r\n \"PARTITIONS\": \"2\",\r\n \"replication\": 3.0,\r\n \"configs\": {\"retention.ms\": 3600000.0}\r\n}\r\n"
		},
		func(name string) string {
			return utf16(`{"topicName":"` + name + `","partitions":2,"replication":3,"description":"","configs":[{"Key":"retention.ms","Value":"3600000"}]}`)
		},
	} {
		topic := unique("typed")
		admin.With("Content-Type", "text/plain").Do(post, "/api/topics", spell(topic)).Expect(201)
		Equal(t, "the topic", admin.Get("/api/topics/"+topic+"/").Pick("[partitions,replication,"+configOf("retention.ms", "value")+"]"), `[2,3,["3600000"]]`)
	}
}

func TestConcurrentChangesToOneTopicTakeTurns(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	topic := unique("contested")
	together := func(method, path string, body func(int) string) []int {
		statuses := make([]int, 6)
		var wg sync.WaitGroup
		for i := range statuses {
			wg.Go(func() {
				response, _ := admin.Try(method, path, body(i))
				statuses[i] = response.Status
			})
		}
		wg.Wait()
		slices.Sort(statuses)
		return statuses
	}
	Equal(t, "creations", together(post, "/api/topics", func(int) string { return creation(topic) }), []int{201, 400, 400, 400, 400, 400})
	Equal(t, "changes", together(put, "/api/configs/topics/"+topic, func(i int) string { return setting("retention.ms", fmt.Sprint(100_000+i)) }),
		[]int{200, 200, 200, 200, 200, 200})

	admin.AwaitSweeps(3)
	events := admin.Journal("stream=topic/" + topic)
	Equal(t, "the number of events", len(events), 14)
	for i := 3; i < len(events); i += 2 {
		Equal(t, "what a change started from", events[i].Get("data.before").Raw, events[i-2].Get("data.after").Raw)
	}
}

func TestRateFollowsTraffic(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	Eventually(t, "a rate", func() bool {
		kafka.fill(topic, 0, 20)
		return admin.Get("/api/topics/"+topic).Value("messagesPerSecond").Int() > 0
	})
	shows(t, admin, "/api/topics/"+topic, "[messagesPerSecond,totalMessages]", fmt.Sprintf("[0,%d]", kafka.end(topic)))
	if history := admin.Get("/api/v1/samples?topic=" + topic); history.Value("rate.#(value>0)#|#").Int() == 0 {
		t.Errorf("the history lacks the traffic: %s", history.Body)
	}
}
