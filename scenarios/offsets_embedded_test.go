//go:build !real

package scenarios

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func (c *cluster) firstValueRead(protocol, group, topic string) string {
	c.t.Helper()
	options := []kgo.Opt{kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.DisableAutoCommit()}
	if protocol == "consumer" {
		options = append(options, kgo.ServerSideBalancer())
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	fetches := c.newClient(options...).PollRecords(ctx, 1)
	Check(c.t, fetches.Err())
	return string(fetches.Records()[0].Value)
}

func TestResetThatCannotBeWholeChangesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	kafka.spread(topic)
	for partition := range int32(3) {
		kafka.fill(topic, partition, 5)
	}
	kafka.commit("g", topic, 1, 2, 3)
	_, admin := kafka.serve()
	down := (kafka.fake.CoordinatorFor("g") + 1) % 3
	kafka.stopBroker(down)
	admin.Do(put, "/api/consumers/g/offsets", `{"type":"end"}`).Refused(503, "nothing was reset")
	kafka.startBroker(down)
	Equal(t, "the lag", kafka.witnessLag("g", topic), map[int64]int64{0: 4, 1: 3, 2: 2})

	// A member joins between the check and the commit.
	kafka.intercept(kmsg.OffsetCommit, func(request kmsg.Request) kmsg.Response {
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		response.Topics = []kmsg.OffsetCommitResponseTopic{{Topic: topic, Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.UnknownMemberID.Code}}}}
		return response
	})
	admin.Do(put, partitionResetPath("g", topic, 0), `{"offset":0}`).Refused(409, "live members")
	Equal(t, "the story", admin.Story("offsets/g"), []string{"offsets.change_requested by admin", "offsets.change_failed by admin"})
}

// killDuringAReset leaves a reset of the group g, from 4 to 1, requested and not applied.
func killDuringAReset(t *testing.T) (*cluster, string, *Server) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	kafka.commit("g", topic, 4)
	server, admin := kafka.serve()
	killAtGroupRequest(kafka, server, kmsg.OffsetCommit, func() { _, _ = admin.Try(put, partitionResetPath("g", topic, 0), `{"offset":1}`) })
	return kafka, topic, server
}

func TestCrashDuringAResetIsSettledByLooking(t *testing.T) {
	t.Parallel()
	for outcome, commit := range map[string]int64{"offsets.reset": 1, "offsets.change_failed": 4, "offsets.change_unknown": 2} {
		t.Run(outcome, func(t *testing.T) {
			kafka, topic, server := killDuringAReset(t)
			kafka.commit("g", topic, commit)
			tells(t, server.Restart().Admin(), "offsets/g", "offsets.change_requested by admin", outcome+" by admin")
		})
	}
}

func TestAResetThatKafkaAppliesLateIsJournalled(t *testing.T) {
	kafka, topic, server := killDuringAReset(t)
	// It shows just after Loupe has looked for it, and before another sweep has seen the old commit.
	server = ServeIn(t, server.Dir, "pollInterval: 3s\nbrokers: "+kafka.brokers[0])
	story := []string{"offsets.change_requested by admin", "offsets.change_failed by admin"}
	tells(t, server.Admin(), "offsets/g", story...)
	kafka.commit("g", topic, 1)
	tells(t, server.Admin(), "offsets/g", append(story, "offsets.reset by external")...)
}

func TestAResetThatWaitsForItsReplicasIsNotCalledFailed(t *testing.T) {
	kafka, topic, server := killDuringAReset(t)
	// Meanwhile a plain read gives the old commit, and a stable one times out.
	var replicated, heldUp atomic.Bool
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
		if !request.(*kmsg.OffsetFetchRequest).RequireStable || replicated.Load() {
			return nil
		}
		heldUp.Store(true)
		response := request.ResponseKind().(*kmsg.OffsetFetchResponse)
		response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "g", ErrorCode: kerr.CoordinatorNotAvailable.Code}}
		return response
	})
	admin := server.Restart().Admin()
	Eventually(t, "Loupe to look for the reset", func() bool { return heldUp.Load() || len(admin.Story("offsets/g")) > 1 })
	kafka.commit("g", topic, 1)
	replicated.Store(true)
	tells(t, admin, "offsets/g", "offsets.change_requested by admin", "offsets.reset by admin")
}

func TestGroupDeletedJustBeforeACrashIsNotPutDownToOthers(t *testing.T) {
	kafka := newCluster(t)
	kafka.commit("g", kafka.newTopic(1), 0)
	server, admin := kafka.serve()
	tells(t, admin, "group/g", "group.discovered by loupe")
	killAtGroupRequest(kafka, server, kmsg.DeleteGroups, func() { _, _ = admin.Try(del, "/api/consumers/g", "") })
	_, err := kafka.admin.DeleteGroup(t.Context(), "g")
	Check(t, err)
	admin = server.Restart().Admin()
	tells(t, admin, "offsets/g", "offsets.change_requested by admin", "offsets.group_deleted by admin")
	admin.AwaitSweeps(2)
	Equal(t, "the group's story", admin.Story("group/g"), []string{"group.discovered by loupe"})
	admin.Get(groupPath("g")).Expect(404)
}

// killAtGroupRequest kills the server once its request has arrived, and drops that one request.
func killAtGroupRequest(kafka *cluster, server *Server, key kmsg.Key, call func()) {
	arrived := make(chan struct{})
	kafka.fake.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		close(arrived)
		return nil, nil, true
	})
	go call()
	select {
	case <-arrived:
	case <-time.After(time.Minute):
		kafka.t.Fatal("the request never reached Kafka")
	}
	server.Kill()
}
