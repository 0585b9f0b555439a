//go:build !real

package scenarios

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestBrokersThatLagDoNotUndoOurOwnChange(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	var lagging atomic.Bool
	lagging.Store(true)
	kafka.intercept(kmsg.DescribeConfigs, func(request kmsg.Request) kmsg.Response {
		if !lagging.Load() {
			return nil
		}
		stale := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
		stale.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}}
		return stale
	})
	admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "5000000")).Expect(200)
	admin.AwaitSweeps(4)
	Equal(t, "the caller's own write", admin.Get("/api/topics/"+topic).Pick(configOf("retention.ms", "value")), `["5000000"]`)
	lagging.Store(false)
	shows(t, admin, "/api/topics/"+topic, "stale", "false")
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.change_requested by admin", "topic.reconfigured by admin")
}

func TestOneOddReadIsNotAChange(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "retention.ms", "5000000")
	kafka.commit("steady", topic, 0)
	_, admin := kafka.serve()
	var configReads, lists atomic.Int64
	kafka.intercept(kmsg.DescribeConfigs, func(request kmsg.Request) kmsg.Response {
		if configReads.Add(1) != 2 {
			return nil
		}
		odd := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
		odd.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}}
		return odd
	})
	// For several sweeps no broker lists the group, although its coordinator knows the name.
	kafka.intercept(kmsg.ListGroups, func(request kmsg.Request) kmsg.Response {
		if lists.Add(1) > 12 {
			return nil
		}
		return request.ResponseKind()
	})
	admin.AwaitSweeps(7)
	Equal(t, "the group", admin.Get(groupPath("steady")).Pick("stale"), "false")
	Equal(t, "changes put down to others", len(admin.Journal("user=external")), 0)
}

func TestCommitOfAnEarlierTopicOfTheSameNameIsMarked(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("lingering", topic, 6)
	// Kafka drops a deleted topic's commits a little later. Here it never gets round to it.
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
		response := request.ResponseKind().(*kmsg.OffsetFetchResponse)
		response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "lingering", Topics: []kmsg.OffsetFetchResponseGroupTopic{
			{Topic: topic, Partitions: []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: 6}}},
		}}}
		return response
	})
	kafka.join("lingering", "consumer", nil, nil) // keeps the group alive
	_, admin := kafka.serve()
	shows(t, admin, groupPath("lingering"), "totalLag", "4")
	kafka.delete(topic)
	kafka.create(topic, 1, 3)
	kafka.fill(topic, 0, 100)
	shows(t, admin, groupPath("lingering"), "[totalLag,partitions.0.[end,note]]", `[null,[100,"topic_recreated"]]`)
}

func TestOneBrokerWithStaleMetadataChangesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 9)
	kafka.commit("reader", topic, 4)
	admin := Serve(t, fastPolling+"brokers: "+kafka.brokers[0]).Admin()
	// Broker 0, the only one in the configuration, has never heard of the topic.
	fault := kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Nodes: []int32{0}, Topic: topic, Err: kerr.UnknownTopicOrPartition, Count: -1})
	admin.AwaitSweeps(9)
	if fault.Remove(); fault.Hits() == 0 {
		t.Fatal("the broker was never asked")
	}
	shows(t, admin, groupPath("reader"), "[status,totalLag]", `["stopped",5]`)
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe")
	tells(t, admin, "group/reader", "group.discovered by loupe")
}

// The turn of a broker that is down must not go to the one that the sweep before asked.
func TestAStaleBrokerNeverConfirmsItself(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Nodes: []int32{0}, Topic: topic, Err: kerr.UnknownTopicOrPartition, Count: -1})
	kafka.stopBroker(1)
	admin.AwaitSweeps(20)
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe")
}

func TestSweepThatBeganBeforeOurChangeIsDropped(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	// A sweep lists the groups after it has read the topics.
	held, proceed := make(chan struct{}), make(chan struct{})
	kafka.fake.ControlKey(kmsg.ListGroups.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if kafka.fake.KeepControl(); kafka.fake.CurrentNode() == 0 {
			kafka.fake.SleepControl(func() {
				select {
				case held <- struct{}{}:
					<-proceed
				case <-t.Context().Done():
				}
			})
		}
		return nil, nil, false
	})
	defer close(proceed)
	<-held
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	proceed <- struct{}{}
	<-held // the next sweep, so the old one has been dealt
	admin.Get("/api/topics/" + topic).Expect(404)
}
