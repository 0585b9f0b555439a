//go:build !real

package scenarios

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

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

func TestAgeIsALowerBoundWhereLoupeMayNotRead(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("blind", topic, 6)
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, admin := kafka.serve()
	admin.AwaitSweeps(2)
	Equal(t, "the lag", admin.Get(groupPath("blind")).Pick("[totalLag,lagSecondsBasis,stale]"), `[4,"at_least",false]`)
	Equal(t, "the mark in the metrics", admin.Metrics()[`loupe_topic_consumer_lag_seconds_at_least{topic="`+topic+`",consumerGroup="blind"}`], "1")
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

func TestLostAnswerOnANewConnectionDoesNotBlockABrokerForGood(t *testing.T) {
	t.Parallel()
	kafka := startCluster(t, kfake.NumBrokers(1))
	kafka.fake.ControlKey(kmsg.Metadata.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, nil, true })
	_, admin := kafka.serve("timeout: 500ms")
	shows(t, admin, "/api/v1/cluster", "condition", `"connected"`)
}

func TestWhatWasNeverReadIsUnknownAndNotZero(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.commit("unmeasured", topic, 0)
	kafka.fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Err: kerr.NotLeaderForPartition, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups}, Nodes: []int32{(kafka.fake.CoordinatorFor("unmeasured") + 1) % 3}, TopLevel: true, Err: kerr.CoordinatorLoadInProgress, Count: -1})
	_, admin := kafka.serve()
	Equal(t, "the group", admin.Get(groupPath("unmeasured")).Pick("[status,totalLag,lagIsPartial]"), `["unknown",null,true]`)
	described := admin.Get("/api/topics/" + topic)
	Equal(t, "the topic", described.Pick("[totalMessages,messagesPerSecond]"), "[null,null]")
	if problem := described.Value("consumersProblem").Str; !strings.Contains(problem, "COORDINATOR_LOAD_IN_PROGRESS") {
		t.Errorf("the problem with its consumers is %q", problem)
	}
	admin.Get(groupPath("unlisted")).Refused(503, "COORDINATOR_LOAD_IN_PROGRESS")
	Equal(t, "the group's story", admin.Story("group/unmeasured"), []string{})
}

func TestLagDoesNotWaitForTheTopicsConfigs(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit("prompt", topic, 6)
	_, admin := kafka.serve("timeout: 10m")
	shows(t, admin, groupPath("prompt"), "totalLag", "4")
	held, proceed := make(chan struct{}, 1), make(chan struct{})
	kafka.intercept(kmsg.DescribeConfigs, func(request kmsg.Request) kmsg.Response {
		if request.(*kmsg.DescribeConfigsRequest).Resources[0].ResourceType == kmsg.ConfigResourceTypeTopic {
			kafka.fake.SleepControl(func() {
				select {
				case held <- struct{}{}:
				default:
				}
				select {
				case <-proceed:
				case <-t.Context().Done():
				}
			})
		}
		return nil
	})
	<-held
	kafka.commit("prompt", topic, 9)
	proceed <- struct{}{} // that sweep ends, and the next one is held for good
	shows(t, admin, groupPath("prompt"), "totalLag", "1")
}
