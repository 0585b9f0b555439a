//go:build !real

package scenarios

import (
	"fmt"
	"strings"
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
		return withoutOverrides(request, topic)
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
		return withoutOverrides(request, topic)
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

func TestAChangeJustAfterConfigsComeIntoSightIsNotPartOfTheBaseline(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "retention.ms", "5000000")
	forbidden := kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Resource: topic, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, admin := kafka.serve()
	// One sweep reads the configs as they were before the override.
	var read atomic.Bool
	kafka.intercept(kmsg.DescribeConfigs, func(request kmsg.Request) kmsg.Response {
		if request.(*kmsg.DescribeConfigsRequest).Resources[0].ResourceName != topic || read.Swap(true) {
			return nil
		}
		forbidden.Remove()
		return withoutOverrides(request, topic)
	})
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.baselined by loupe", "topic.reconfigured by external")
}

func TestCommitOfAnEarlierTopicOfTheSameNameIsMarked(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("lingering", topic, 6)
	// Kafka drops a deleted topic's commits a little later. Here it never gets round to it.
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response { return committedAt(request, "lingering", topic, 6) })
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

// A broker that thaws in the middle of a sweep has missed the question about topics, and has old configs.
func TestASweepStaysWithTheBrokerThatAnswered(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "retention.ms", "5000000")
	_, admin := kafka.serve()
	kafka.fake.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		kafka.fake.KeepControl()
		return nil, nil, kafka.fake.CurrentNode() == 0 && request.(*kmsg.MetadataRequest).Topics == nil
	})
	admin.AwaitSweeps(1)
	asked := kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Nodes: []int32{0}, Resource: topic, Observe: true, Count: -1})
	admin.AwaitSweeps(4)
	Equal(t, "the reads of the topic's configs there", asked.Hits(), 0)
}

func withoutOverrides(request kmsg.Request, topic string) kmsg.Response {
	response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
	response.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}}
	return response
}

func committedAt(request kmsg.Request, group, topic string, offset int64) *kmsg.OffsetFetchResponse {
	response := request.ResponseKind().(*kmsg.OffsetFetchResponse)
	response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: group, Topics: []kmsg.OffsetFetchResponseGroupTopic{
		{Topic: topic, Partitions: []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: offset}}},
	}}}
	return response
}

func TestANewCoordinatorsOldCommitIsNoRewind(t *testing.T) {
	t.Parallel()
	for name, old := range map[string]int64{"from before a later commit": 2, "from before a reset": 8} {
		t.Run(name, func(t *testing.T) {
			kafka := newCluster(t)
			topic := kafka.newTopic(1)
			kafka.fill(topic, 0, 10)
			kafka.commit("g", topic, 5)
			_, admin := kafka.serve()
			first := kafka.fake.CoordinatorFor("g")
			var replicated atomic.Bool
			kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
				if replicated.Load() || kafka.fake.CurrentNode() == first {
					return nil
				}
				response := committedAt(request, "g", topic, old)
				if request.(*kmsg.OffsetFetchRequest).RequireStable {
					response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "g", ErrorCode: kerr.CoordinatorNotAvailable.Code}}
				}
				return response
			})
			for kafka.fake.CoordinatorFor("g") == first {
				kafka.fake.RehashCoordinators()
			}
			shows(t, admin, groupPath("g"), "totalLag", fmt.Sprint(10-old))
			admin.AwaitSweeps(4)
			admin.Do(put, partitionResetPath("g", topic, 0), `{"offset":9}`).Refused(503, "does not confirm")
			replicated.Store(true)
			admin.AwaitSweeps(6)
			kafka.commit("g", topic, 1)
			recounts(t, admin, "offsets/g", sidesIn(topic), `offsets.reset by external [{"0":5},{"0":1}]`)
		})
	}
}

func TestACoordinatorThatComesBackMustCatchUpAgain(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*cluster, *Server, func()) *Server{
		"Loupe restarts": func(_ *cluster, server *Server, meanwhile func()) *Server {
			server.Kill()
			meanwhile()
			return server.Restart()
		},
		"it reloads the group": func(kafka *cluster, server *Server, meanwhile func()) *Server {
			defer kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.CoordinatorLoadInProgress, Count: -1}).Remove()
			server.Admin().AwaitSweeps(2)
			meanwhile()
			return server
		},
	} {
		t.Run(name, func(t *testing.T) {
			kafka := newCluster(t)
			topic := kafka.newTopic(1)
			kafka.fill(topic, 0, 10)
			kafka.commit("g", topic, 5)
			server, _ := kafka.serve()
			var behind atomic.Bool
			kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
				response := committedAt(request, "g", topic, 2)
				switch stable := request.(*kmsg.OffsetFetchRequest).RequireStable; {
				case stable && behind.Load():
					response.Groups[0].ErrorCode = kerr.CoordinatorNotAvailable.Code
				case stable: // the group always has a transaction open
					response.Groups[0].Topics[0].Partitions[0].ErrorCode = kerr.UnstableOffsetCommit.Code
				case !behind.Load():
					return nil
				}
				return response
			})
			server = interrupt(kafka, server, func() { behind.Store(true) })
			admin := server.Admin()
			Eventually(t, "the warning", func() bool { return strings.Contains(server.Output(), "until the coordinators catch up") })
			admin.AwaitSweeps(3)
			behind.Store(false)
			kafka.commit("g", topic, 4)
			recounts(t, admin, "offsets/g", sidesIn(topic), `offsets.reset by external [{"0":5},{"0":4}]`)
		})
	}
}

func TestASlowConfirmationDoesNotVouchForACoordinatorThatHasReloadedSince(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("g", topic, 5)
	server, _ := kafka.serve()
	server.Kill()
	var asked, behind atomic.Bool
	answer := make(chan struct{})
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
		response := committedAt(request, "g", topic, 2)
		switch stable := request.(*kmsg.OffsetFetchRequest).RequireStable; {
		case stable && !asked.Swap(true):
			kafka.fake.SleepControl(func() { <-answer })
			return committedAt(request, "g", topic, 5)
		case !behind.Load():
			return nil
		case stable:
			response.Groups[0].ErrorCode = kerr.CoordinatorNotAvailable.Code
		}
		return response
	})
	admin := server.Restart().Admin()
	Eventually(t, "the stable read", asked.Load)
	reloading := kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.CoordinatorLoadInProgress, Count: -1})
	admin.AwaitSweeps(2)
	behind.Store(true)
	reloading.Remove()
	admin.AwaitSweeps(2)
	close(answer)
	admin.AwaitSweeps(5)
	behind.Store(false)
	kafka.commit("g", topic, 4)
	recounts(t, admin, "offsets/g", sidesIn(topic), `offsets.reset by external [{"0":5},{"0":4}]`)
}

func TestARewindJustAfterAStartIsMeasuredFromTheFirstSweep(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("g", topic, 2)
	server, _ := kafka.serve()
	server.Kill()
	kafka.commit("g", topic, 9)
	// Every read after the first sweep's, and the one that confirms it, finds the rewind.
	var confirmed atomic.Bool
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
		if confirmed.Load() {
			return committedAt(request, "g", topic, 5)
		}
		confirmed.Store(request.(*kmsg.OffsetFetchRequest).RequireStable)
		return nil
	})
	recounts(t, server.Restart().Admin(), "offsets/g", sidesIn(topic), `offsets.reset by external [{"0":9},{"0":5}]`)
}

func TestAGroupThatTwoBrokersClaimIsUnknownWhileTheyDiffer(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("g", topic, 5)
	_, admin := kafka.serve()
	deposed := (kafka.fake.CoordinatorFor("g") + 1) % 3
	var told atomic.Bool
	kafka.fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		if kafka.fake.KeepControl(); kafka.fake.CurrentNode() != deposed {
			return nil, nil, false
		}
		switch response := request.ResponseKind().(type) {
		case *kmsg.ListGroupsResponse:
			response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "g", GroupState: "Empty"}}
			return response, nil, true
		case *kmsg.DescribeGroupsResponse:
			response.Groups = []kmsg.DescribeGroupsResponseGroup{{Group: "g", State: "Empty"}}
			return response, nil, true
		case *kmsg.OffsetFetchResponse:
			return committedAt(request, "g", topic, 2), nil, !told.Load()
		}
		return nil, nil, false
	})
	admin.AwaitSweeps(8)
	Equal(t, "the group", admin.Get(groupPath("g")).Pick("[stale,totalLag]"), "[true,5]")
	told.Store(true)
	shows(t, admin, groupPath("g"), "[stale,totalLag]", "[false,5]")
	Equal(t, "changes put down to others", len(admin.Journal("user=external")), 0)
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
