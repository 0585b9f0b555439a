package scenarios

import (
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

func TestDeadBrokerLeavesPartialAnswersAndDeletesNothing(t *testing.T) {
	kafka := newClusterToBreak(t)
	topic, group := unique("fragile"), unique("reader")
	kafka.create(topic, 3, 1)
	kafka.spread(topic)
	for p := range int32(3) {
		kafka.fill(topic, p, 10)
	}
	kafka.commit(group, topic, 4, 4, 4)
	_, admin := kafka.serve()
	route := "/api/topics/" + topic
	shows(t, admin, groupPath(group), "totalLag", "18")
	coordinator := admin.Get(groupPath(group)).Value("coordinator.id").Int()
	victim := admin.Get(route).Value(fmt.Sprintf("messagesPerPartition.#(leader!=%d)", coordinator))
	broker, partition := int32(victim.Get("leader").Int()), victim.Get("partition").Raw

	kafka.stopBroker(broker)
	shows(t, admin, route, `[stale,unavailablePartitions,totalMessages,messagesPerSecond,messagesPerPartition.#(problem)#.partition]`, `[false,1,30,null,[`+partition+`]]`)
	shows(t, admin, groupPath(group), "[totalLag,lagIsPartial,partitions."+partition+".[lag,note]]", `[12,true,[null,"unavailable"]]`)
	shows(t, admin, "/api/v1/cluster", "condition", `"degraded"`)
	Eventually(t, "the gauge of unavailable partitions to rise", func() bool {
		gauge := admin.Metrics()[`loupe_kafka_unavailable{kind="partition",environment="default"}`]
		return gauge != "0" && gauge != ""
	})
	Equal(t, "a total that would be wrong", admin.Metrics()[topicLagSeries(topic, group)], "")
	result := admin.Query("SELECT * FROM " + topic)
	if reason := result.Error.Get("error").Str; len(result.Records) != 20 || !strings.Contains(reason, "partition "+partition) {
		t.Errorf("got %d records and the error %q, want 20 and the partition's name", len(result.Records), reason)
	}

	kafka.startBroker(broker)
	shows(t, admin, groupPath(group), "[totalLag,lagIsPartial]", "[18,false]")
	shows(t, admin, route, "unavailablePartitions", "0")
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe")
	tells(t, admin, "group/"+group, "group.discovered by loupe")
}

// door is a bootstrap address that leads to a broker only while it is open.
type door struct {
	address string
	leadsTo atomic.Pointer[string]
}

func newDoor(t *testing.T) *door {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	d := &door{address: listener.Addr().String()}
	go func() {
		for {
			outside, err := listener.Accept()
			if err != nil {
				return
			}
			go d.pass(outside)
		}
	}()
	return d
}

func (d *door) pass(outside net.Conn) {
	defer func() { _ = outside.Close() }()
	if broker := d.leadsTo.Load(); broker != nil {
		if inside, err := net.Dial("tcp", *broker); err == nil {
			go func() { _, _ = io.Copy(inside, outside); _ = inside.Close() }()
			_, _ = io.Copy(outside, inside)
		}
	}
}

func TestServerStartsWithoutKafkaAndRecoversByItself(t *testing.T) {
	kafka := newCluster(t)
	topic, entrance := kafka.newTopic(2, "retention.ms", "5000000"), newDoor(t)
	server := Serve(t, fastPolling+"brokers: "+entrance.address)
	admin := server.Admin()
	server.Printed("Kafka is unreachable.*" + entrance.address)
	admin.Get("/api/topics").Refused(503, entrance.address)
	admin.Get("/api/consumers").Refused(503, entrance.address)
	admin.Do(post, "/api/topics", creation(unique("never"))).Refused(503, entrance.address)
	Equal(t, "the condition", admin.Get("/readyz").Pick("environments.default"), `"unreachable"`)
	Equal(t, "the gauge", admin.Metrics()[`loupe_kafka_up{environment="default"}`], "0")
	tellsOfCluster(t, admin, "default", "cluster.lost by loupe")
	const lastSweep = `loupe_last_sweep_timestamp_seconds{environment="default"}`
	down := admin.Metrics()
	if tried, failed := down[`loupe_sweeps_total{environment="default"}`], down[`loupe_sweep_failures_total{environment="default"}`]; failed != tried || failed == "0" || failed == "" {
		t.Errorf("%q of %q sweeps are counted as failed, and all of them did", failed, tried)
	}
	Equal(t, "the time of the last sweep that read the cluster", down[lastSweep], "")

	entrance.leadsTo.Store(&kafka.brokers[0])
	shows(t, admin, "/api/topics/"+topic, "stale", "false")
	tellsOfCluster(t, admin, "default", "cluster.lost by loupe", "cluster.recovered by loupe", "cluster.identified by loupe", "cluster.baselined by loupe")
	Eventually(t, "the time of a recent sweep", func() bool {
		at, _ := strconv.ParseInt(admin.Metrics()[lastSweep], 10, 64)
		return time.Since(time.Unix(at, 0)).Abs() < time.Minute
	})
	server.Terminate()

	entrance.leadsTo.Store(nil)
	admin = server.Restart().Admin()
	remembered := admin.Get("/api/topics/" + topic).Expect(200)
	Equal(t, "a topic from the journal", remembered.Pick("[partitions,stale,observedAt,totalMessages,"+configOf("retention.ms", "value")+"]"), `[2,true,null,null,["5000000"]]`)
	admin.AwaitSweeps(3)
	Equal(t, "its story", admin.Story("topic/"+topic), []string{"topic.baselined by loupe"})
}
