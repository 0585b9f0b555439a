package scenarios

import (
	"fmt"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

func topicLagSeries(topic, group string) string {
	return fmt.Sprintf(`lenses_topic_consumer_lag{topic=%q,consumerGroup=%q}`, topic, group)
}

// A commit marker takes the last offset, so an idle exactly-once topic keeps a lag of one.
func TestLagOfOnlyMarkersCountsAsCaughtUp(t *testing.T) {
	kafka := newCluster(t)
	topic, group, behind := kafka.newTopic(1), unique("exactly-once"), unique("one-short")
	kafka.transaction(topic, "a", "b")(kgo.TryCommit)
	kafka.commit(group, topic, 2)
	kafka.commit(behind, topic, 1)
	_, admin := kafka.serve()
	shows(t, admin, groupPath(group), "[status,partitions.0.[lag,lagSeconds,note]]", `["ok",[1,0,"markers_only"]]`)
	shows(t, admin, groupPath(behind), "[status,partitions.0.[lag,note]]", `["stopped",[2]]`)
	Equal(t, "the raw number", admin.Metrics()[topicLagSeries(topic, group)], "1")

	kafka.fill(topic, 0, 1)
	shows(t, admin, groupPath(group), "[status,partitions.0.[lag,note]]", `["stopped",[2]]`)
}

func TestLagIsNeverNegative(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("ahead")
	kafka.fill(topic, 0, 5)
	kafka.commit(group, topic, 1000)
	_, admin := kafka.serve()
	shows(t, admin, groupPath(group), "[minLag,partitions.0.[offset,end,lag,note]]", `[0,[1000,5,0,"commit_past_end"]]`)
	Equal(t, "the series", admin.Metrics()[topicLagSeries(topic, group)], "0")
}

func TestPartitionWithoutACommitHasUnknownLag(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(2), unique("half")
	kafka.fill(topic, 0, 10)
	kafka.fill(topic, 1, 500)
	kafka.commit(group, topic, 4)
	_, admin := kafka.serve()
	shows(t, admin, groupPath(group), "[minLag,maxLag,totalLag,partitions.1.[offset,end,lag,lagSeconds,note]]", `[6,6,6,[null,500,null,null,"no_commit"]]`)
	metrics := admin.Metrics()
	Equal(t, "the total", metrics[topicLagSeries(topic, group)], "6")
	Equal(t, "the partition's series", metrics[fmt.Sprintf(`lenses_partition_consumer_lag{topic=%q,partition="1",consumerGroup=%q}`, topic, group)], "")
}

func TestDeletedTopicSpoilsOnlyItsOwnRows(t *testing.T) {
	kafka := newCluster(t)
	doomed, kept, group := kafka.newTopic(1), kafka.newTopic(1), unique("mixed")
	kafka.fill(doomed, 0, 50)
	kafka.fill(kept, 0, 10)
	consumer := kafka.joinAsConsumer(group, doomed, 0)
	consumer.commitAt(doomed, 20)
	consumer.commitAt(kept, 7)
	_, admin := kafka.serve()
	history := "/api/v1/samples?topic=" + doomed + "&group=" + group
	shows(t, admin, groupPath(group), "totalLag", "33")
	shows(t, admin, history, "lag.0.value", "30")

	kafka.delete(doomed)
	shows(t, admin, groupPath(group), "[totalLag,partitions.#.[lag,note]]", `[3,[[null,"topic_deleted"],[3]]]`)
	Equal(t, "its series", admin.Metrics()[topicLagSeries(doomed, group)], "")

	kafka.create(doomed, 1, 3)
	kafka.fill(doomed, 0, 5)
	consumer.commitAt(doomed, 1)
	shows(t, admin, groupPath(group), "partitions.#.lag", "[4,3]")
	shows(t, admin, history, "lag.#(value!=4)#", "[]")
	for _, change := range admin.Journal("stream=group/" + group) {
		if change.Get("data.after").Str == "rewound" {
			t.Error("a commit in the new topic was taken for a rewind")
		}
	}
}

func TestLagInSecondsIsMeasuredAndNeverExtrapolated(t *testing.T) {
	kafka := newCluster(t)
	old, replayed, group := kafka.newTopic(1, "retention.ms", "-1"), kafka.newTopic(1, "retention.ms", "-1"), unique("late")
	stamped := func(topic string, age time.Duration) {
		records := numbered(topic, 0, 2000)
		for _, record := range records {
			record.Timestamp = time.Now().Add(-age)
		}
		kafka.produce(records...)
	}
	stamped(old, time.Hour)
	kafka.commit(group, old, 10)
	kafka.commit(group, replayed, 0)
	began := time.Now()
	_, admin := kafka.serve()
	seconds := func(row int) float64 {
		return admin.Get(groupPath(group)).Value(fmt.Sprintf("partitions.%d.lagSeconds", row)).Float()
	}

	// Older than anything that Loupe has seen, so only the record can tell.
	shows(t, admin, groupPath(group), "partitions.0.lagSecondsBasis", `"record_timestamp"`)
	if age := seconds(0); age < 3600 || age > 3600+300 {
		t.Errorf("a record from an hour ago has waited %v s", age)
	}
	metrics := admin.Metrics()
	for _, series := range []string{
		fmt.Sprintf(`loupe_partition_consumer_lag_seconds{topic=%q,partition="0",consumerGroup=%q}`, old, group),
		fmt.Sprintf(`loupe_topic_consumer_lag_seconds{topic=%q,consumerGroup=%q}`, old, group),
	} {
		if age, _ := strconv.ParseFloat(metrics[series], 64); age < 3600 || age > 3600+300 {
			t.Errorf("%s is %q for a record from an hour ago", series, metrics[series])
		}
	}

	// A burst of records that carry the times of two years ago has only just begun to wait.
	stamped(replayed, 2*365*24*time.Hour)
	shows(t, admin, groupPath(group), "partitions.1.[lag,lagSecondsBasis,catchUpSeconds]", `[2000,"observed",null]`)
	if age := seconds(1); age > time.Since(began).Seconds() {
		t.Errorf("a replayed record has waited %v s, which is longer than it has existed", age)
	}

	offset := int64(10)
	Eventually(t, "a time to catch up", func() bool {
		offset++
		kafka.commit(group, old, offset)
		return admin.Get(groupPath(group)).Value("partitions.0.catchUpSeconds").Float() > 0
	})
}

// The classic way to describe a group says that a KIP-848 group is dead and empty.
func TestGroupOfTheNewProtocolShowsItsMembersAndLag(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(2), unique("modern")
	kafka.fill(topic, 0, 4)
	kafka.fill(topic, 1, 6)
	_, admin := kafka.serve()
	stopOne, stopOther := kafka.consume("consumer", group, topic), kafka.consume("consumer", group, topic)
	shows(t, admin, groupPath(group), "[type,state,active,consumersCount,partitions.#.offset]", `["consumer","Stable",true,2,[4,6]]`)
	Eventually(t, "a partition for each member", func() bool {
		owners := admin.Get(groupPath(group)).Value("partitions.#.member").Array()
		return len(owners) == 2 && owners[0].Str != owners[1].Str
	})
	stopOne()
	stopOther()
	kafka.fill(topic, 1, 9)
	lags := kafka.witnessLag(group, topic)
	Equal(t, "the witness's lag", lags, map[int64]int64{0: 0, 1: 9})
	shows(t, admin, groupPath(group), "[state,status,partitions.#.lag]", fmt.Sprintf(`["NoActiveMembers","stopped",[%d,%d]]`, lags[0], lags[1]))
}

func TestGroupsOfOtherProtocolsAreListedAndBreakNothing(t *testing.T) {
	kafka := newCluster(t)
	topic, plain, workers, queue := kafka.newTopic(1), unique("plain"), unique("workers"), unique("queue")
	kafka.fill(topic, 0, 5)
	kafka.commit(plain, topic, 2)
	kafka.join(workers, "connect", []byte{0, 1, 0xff}, []byte{0, 1, 0x7f, 0xff, 0xff, 0xff})
	_, admin := kafka.serve()
	row := func(group string) string {
		return fmt.Sprintf(`#(id==%q).[type,protocolType,state,consumersCount,maxLag,stale]`, group)
	}
	shows(t, admin, "/api/consumers", row(workers), `["classic","connect","Stable",1,null,false]`)
	readers := fmt.Sprintf("[%q]", plain)
	if !kafka.hasZooKeeper() {
		kafka.consume("share", queue, topic)
		shows(t, admin, "/api/consumers", row(queue), `["share","share","Stable",1,null,false]`)
		readers = fmt.Sprintf("[%q,%q]", plain, queue)
	}
	shows(t, admin, "/api/consumers/"+topic, "#.id", readers)
	Equal(t, "the ordinary group", admin.Metrics()[topicLagSeries(topic, plain)], "3")
}

func TestAnyGroupNameWorksOnEveryRoute(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 9)
	groups := []string{"dc-1/transactions-pending", "principal@test", "Shop.Worker [Orders] (1)", "100%", "a%2Fb", "a/b", "a+b c", `say "hi" \ ?#`, "заказы", "ends/"}
	prefix := unique("named")
	for i := range groups {
		groups[i] = prefix + groups[i]
		kafka.commit(groups[i], topic, int64(i))
	}
	_, admin := kafka.serve()
	for i, group := range groups {
		lag := fmt.Sprint(9 - i)
		shows(t, admin, groupPath(group), "totalLag", lag)
		Equal(t, "the name", admin.In("default").Get(groupPath(group)).Value("id").Str, group)
		Equal(t, "the series of "+group, admin.Metrics()[topicLagSeries(topic, group)], lag)
		shows(t, admin, "/api/v1/samples?topic="+topic+"&group="+url.QueryEscape(group), "lag.0.value", lag)
		tells(t, admin, "group/"+group, "group.discovered by loupe")
	}
}

func TestThousandsOfGroupsOnOneTopicArePagedFromASnapshot(t *testing.T) {
	kafka := newClusterToBreak(t) // the others would have to sweep them too
	const groups = 1500
	topic, prefix := kafka.newTopic(1), unique("crowd")
	kafka.fill(topic, 0, 10)
	all := make([]string, groups)
	for i := range all {
		all[i] = fmt.Sprintf("%s-%04d", prefix, i)
		kafka.commit(all[i], topic, 10)
	}
	admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 1h").Admin()
	deleted, err := kafka.admin.DeleteGroups(t.Context(), all...)
	Check(t, err)
	Check(t, deleted.Error())

	// Kafka no longer has them, so all this comes from the snapshot, and says how old that is.
	page := admin.Get("/api/consumers/" + topic + "?pageSize=100&page=15")
	Equal(t, "the last page", page.Pick("[totalCount,pagesAmount,values.#,values.99.id]"), fmt.Sprintf("[%d,15,100,%q]", groups, all[groups-1]))
	if observed := time.UnixMilli(page.Value("values.0.observedAt").Int()); observed.After(time.Now()) || time.Since(observed) > time.Hour {
		t.Errorf("the snapshot is from %v", observed)
	}
	Equal(t, "the topic's summary", admin.Get("/api/v1/kafka/topics").Pick(fmt.Sprintf(`#(topicName==%q).consumers`, topic)), fmt.Sprint(groups))
	if requests := admin.Metrics()[`loupe_sweep_requests{environment="default"}`]; len(requests) != 2 || requests > "30" {
		t.Errorf("the sweep took %s requests", requests)
	}
}
