//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

// failWithinASweep stops every broker once a sweep has read the commits, and before it has the ends.
func (c *cluster) failWithinASweep() {
	c.intercept(kmsg.ListOffsets, func(kmsg.Request) kmsg.Response {
		c.setAll(true)
		return nil
	})
}

func (c *cluster) loseLeader(topic string, partition int32) *kfake.FaultHandle {
	return c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: topic, Partitions: []int32{partition}, Err: kerr.NotLeaderForPartition, Count: -1})
}

func TestOutageThatBeginsWithinASweepLeavesTheLastLag(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("billing", topic, 6)
	_, admin := kafka.serve()
	shows(t, admin, groupPath("billing"), "totalLag", "4")
	kafka.failWithinASweep()
	shows(t, admin, "/api/v1/cluster", "condition", `"unreachable"`)
	Equal(t, "the group", admin.Get(groupPath("billing")).Pick("[stale,totalLag,lagIsPartial,partitions.0.[offset,end]]"), "[true,4,false,[6,10]]")
	Equal(t, "the topic", admin.Get("/api/topics/"+topic).Pick("[stale,totalMessages,consumers.0.totalLag]"), "[true,10,4]")
}

func TestStaleGroupDoesNotGoBackPastItsOwnReset(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.fill(topic, 0, 10)
	kafka.commit("billing", topic, 6, 0)
	_, admin := kafka.serve()
	shows(t, admin, groupPath("billing"), "[totalLag,lagIsPartial]", "[4,false]")
	kafka.loseLeader(topic, 1)
	shows(t, admin, groupPath("billing"), "lagIsPartial", "true")
	admin.Do(put, partitionResetPath("billing", topic, 0), `{"type":"absolute","offset":2}`).Expect(200)
	kafka.setAll(true)
	shows(t, admin, groupPath("billing"), "[stale,partitions.0.offset]", "[true,2]")
}

func TestOutageThatBeginsWithinASweepCountsAgainstNoSingleBroker(t *testing.T) {
	kafka := newCluster(t)
	kafka.spread(kafka.newTopic(3))
	_, admin := kafka.serve()
	kafka.failWithinASweep()
	alerted(t, admin, "1000", "raised default")
	shows(t, admin, servicesPath, "brokers.nodes.#.failedProbes", "[0,0,0]")
}

func TestMarkersAreRememberedWhileAPartitionIsLost(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.transaction(topic, "a", "b")(kgo.TryCommit)
	kafka.commit("exact", topic, 2)
	_, admin := kafka.serve()
	shows(t, admin, groupPath("exact"), "[status,partitions.0.note]", `["ok","markers_only"]`)
	lost := kafka.loseLeader(topic, 0)
	shows(t, admin, groupPath("exact"), "partitions.0.note", `"unavailable"`)
	// In a big cluster, a partition's turn to be fetched from takes many sweeps to come.
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.NotLeaderForPartition, Count: -1})
	lost.Remove()
	shows(t, admin, groupPath("exact"), "partitions.0.lag", "1")
	admin.AwaitSweeps(2)
	Equal(t, "the group", admin.Get(groupPath("exact")).Pick("[status,partitions.0.note]"), `["ok","markers_only"]`)
}

func TestSizesAreReadAsSoonAsASilentBrokerAnswers(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	kafka.spread(topic)
	kafka.fill(topic, 1, 10)
	kafka.stopBroker(1)
	// At this interval, the next regular reading is later than a test waits.
	admin := Serve(t, fmt.Sprintf("pollInterval: 3s\nbrokers: %s", kafka.brokers[0])).Admin()
	admin.AwaitSweeps(0)
	size := func() int64 { return admin.Get("/api/v1/datasets").Value("datasets.values.0.sizeBytes").Int() }
	Equal(t, "the size without that broker", size(), 0)
	kafka.startBroker(1)
	Eventually(t, "a size", func() bool { return size() > 0 })
}
