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
	"github.com/twmb/franz-go/pkg/kversion"

	. "loupe/scenarios/harness"
)

// intercept answers a kind of request in the broker's place, whenever answer returns something.
func (c *cluster) intercept(key kmsg.Key, answer func(kmsg.Request) kmsg.Response) {
	c.fake.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.fake.KeepControl()
		response := answer(request)
		return response, nil, response != nil
	})
}

// swallow takes a kind of request and never acts on it or answers. It counts them.
func (c *cluster) swallow(key kmsg.Key) *atomic.Int64 {
	count := new(atomic.Int64)
	c.fake.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		c.fake.KeepControl()
		count.Add(1)
		return nil, nil, true
	})
	return count
}

func TestCrashBetweenRequestAndOutcomeIsSettledByLooking(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]struct {
		meanwhile func(*cluster)
		story     []string
	}{
		"applied":     {func(c *cluster) { Check(c.t, c.fake.CreateTopic("doubtful", 1, nil)) }, []string{"topic.created by admin"}},
		"not applied": {func(*cluster) {}, []string{"topic.change_failed by admin"}},
		"overtaken":   {func(c *cluster) { Check(c.t, c.fake.CreateTopic("doubtful", 7, nil)) }, []string{"topic.change_unknown by admin", "topic.created by external"}},
	} {
		t.Run(name, func(t *testing.T) {
			kafka := newCluster(t)
			server, admin := kafka.serve()
			calls := kafka.swallow(kmsg.CreateTopics)
			go func() { _, _ = admin.Try(post, "/api/topics", creation("doubtful")) }()
			Becomes(t, "the call", calls.Load, 1)
			server.Kill()
			crash.meanwhile(kafka)

			restarted := server.Restart().Admin()
			tells(t, restarted, "topic/doubtful", append([]string{"topic.change_requested by admin"}, crash.story...)...)
			events := restarted.Journal("stream=topic/doubtful")
			Equal(t, "the outcome", events[1].Get("[request,data.inferred]").Raw, "["+events[0].Get("request").Raw+",true]")
			Equal(t, "calls to Kafka", calls.Load(), 1)
		})
	}
}

func TestTimeOutIsSettledByLookingAndNeverRepeated(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve("timeout: 2s")

	// The broker does the work and then says that it timed out.
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.RequestTimedOut})
	admin.Do(post, "/api/topics", creation("slow")).Expect(201)
	Equal(t, "the outcome", admin.Journal("stream=topic/slow")[1].Get("[type,data.inferred]").Raw, `["topic.created",true]`)

	calls := kafka.swallow(kmsg.DeleteTopics)
	admin.Do(del, "/api/topics/"+topic, "").Refused(504, "may still take effect")
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.change_requested by admin", "topic.change_failed by admin")
	Equal(t, "calls to Kafka", calls.Load(), 1)
}

func TestSIGTERMLetsAChangeFinish(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	arrived, proceed := make(chan struct{}), make(chan struct{})
	kafka.fake.ControlKey(kmsg.CreateTopics.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		kafka.fake.DropControl()
		close(arrived)
		kafka.fake.SleepControl(func() { <-proceed })
		return nil, nil, false
	})
	status := make(chan int, 1)
	go func() {
		response, _ := admin.Try(post, "/api/topics", creation("last"))
		status <- response.Status
	}()
	<-arrived
	server.AskToStop()
	server.Printed("shutting down")
	close(proceed)
	Equal(t, "the status and the exit code", []int{<-status, server.ExitCode()}, []int{201, 0})
	Equal(t, "the outcome", server.Restart().Admin().Journal("stream=topic/last")[1].Get("[type,data.inferred]").Raw, `["topic.created"]`)
}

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

func TestIdleClusterWritesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.fill(topic, 0, 5)
	kafka.commit("resting", topic, 2)
	_, admin := kafka.serve()
	tells(t, admin, "group/resting", "group.discovered by loupe")
	head := admin.Metrics()["loupe_journal_seq"]
	admin.Get("/api/topics").Expect(200)
	admin.AwaitSweeps(20) // longer than the status window
	Equal(t, "the journal's head", admin.Metrics()["loupe_journal_seq"], head)
}

func TestFrozenBrokerCostsOnlyItsOwnPartitions(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	kafka.spread(topic)
	_, admin := kafka.serve("timeout: 1s")
	kafka.fill(topic, 1, 4)
	kafka.fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		kafka.fake.KeepControl()
		return nil, nil, kafka.fake.CurrentNode() == 0
	})
	shows(t, admin, "/api/topics/"+topic, `[stale,totalMessages,messagesPerPartition.#(problem%"*in time*")#.partition]`, "[false,4,[0]]")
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

func TestAgeIsALowerBoundWhereLoupeMayNotRead(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("blind", topic, 6)
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, admin := kafka.serve()
	admin.AwaitSweeps(2)
	Equal(t, "the lag", admin.Get(groupPath("blind")).Pick("[totalLag,lagSecondsBasis,stale]"), `[4,"at_least",false]`)
}

func TestGroupOfAnUnknownTypeIsListed(t *testing.T) {
	kafka := newCluster(t)
	coordinator := kafka.fake.CoordinatorFor("novel")
	kafka.intercept(kmsg.ListGroups, func(request kmsg.Request) kmsg.Response {
		response := request.ResponseKind().(*kmsg.ListGroupsResponse)
		if kafka.fake.CurrentNode() == coordinator {
			response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "novel", GroupType: "Telepathy", ProtocolType: "telepathy", GroupState: "Stable"}}
		}
		return response
	})
	_, admin := kafka.serve()
	Equal(t, "the group", admin.Get("/api/consumers").Pick("#.[id,type,state,active,maxLag,stale]"), `[["novel","telepathy","Stable",true,null,false]]`)
}

func TestBrokersFromBeforeBatchedGroupCallsWork(t *testing.T) {
	t.Parallel()
	kafka := startCluster(t, kfake.MaxVersions(kversion.V2_7_0()))
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	for i := range 5 {
		kafka.commit(fmt.Sprint("old-", i), topic, int64(i))
	}
	_, admin := kafka.serve()
	Equal(t, "the lags", admin.Get("/api/consumers").Pick("#.totalLag"), "[10,9,8,7,6]")
	Equal(t, "the rows", len(admin.Query("SELECT * FROM "+topic).Records), 10)
	_, err := kafka.admin.DeleteGroups(t.Context(), "old-0", "old-1")
	Check(t, err)
	shows(t, admin, "/api/consumers", "#.totalLag", "[8,7,6]")
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
}

func TestSweepsRequestsFollowBrokersOnly(t *testing.T) {
	kafka := newCluster(t)
	grow := func(partitions int32, groups int) {
		topic := kafka.newTopic(partitions)
		kafka.spread(topic)
		for range groups {
			kafka.commit(unique("group"), topic, 0)
		}
	}
	grow(30, 30)
	_, admin := kafka.serve()
	requests := func() string {
		admin.AwaitSweeps(1)
		return admin.Metrics()[`loupe_sweep_requests{environment="default"}`]
	}
	few := requests()
	grow(300, 60)
	Equal(t, "the requests of a bigger sweep", requests(), few)
}

func TestQuietStreamsSendHeartbeatsAndProgress(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 1)
	_, admin := kafka.serve()
	kafka.swallow(kmsg.Fetch)
	query := QueryPath("SELECT * FROM " + topic)
	events, audit, quiet, reporting := admin.Open("/api/v1/events?type=none"), admin.Open("/api/sse/audit"), admin.Open(query), admin.Open(query+"&stats=1")
	if frame := reporting.Next(); !strings.HasPrefix(frame[0], `data:4{"totalRecords":0,`) {
		t.Errorf("got %q, want progress", frame)
	}
	Equal(t, "the heartbeats", []Frame{events.Next(), audit.Next(), quiet.Next()}, []Frame{{": heartbeat"}, {"data:"}, {"data:0"}})
}
