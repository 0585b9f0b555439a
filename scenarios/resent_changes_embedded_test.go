//go:build !real

package scenarios

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

// A broker that loses the controller sends a change again, and passes on the answer to the second copy.

// precede holds the next request of a kind until first has run. Then the broker answers it, unless answer does.
func (c *cluster) precede(key kmsg.Key, first func(), answer func(kmsg.Response)) {
	var begun atomic.Bool
	c.intercept(key, func(request kmsg.Request) kmsg.Response {
		if !isChange(request) || begun.Swap(true) {
			return nil
		} else if c.fake.SleepControl(first); answer == nil {
			return nil
		}
		response := request.ResponseKind()
		answer(response)
		return response
	})
}

func isChange(request kmsg.Request) bool {
	create, ok := request.(*kmsg.CreateTopicsRequest)
	return !ok || !create.ValidateOnly
}

// showMetadata gives an outdated answer to the requests that when picks.
func (c *cluster) showMetadata(outdated *kmsg.MetadataResponse, when func(*kmsg.MetadataRequest) bool) {
	c.intercept(kmsg.Metadata, func(request kmsg.Request) kmsg.Response {
		if !when(request.(*kmsg.MetadataRequest)) {
			return nil
		}
		response := *outdated
		response.Version = request.GetVersion()
		return &response
	})
}

func TestAChangeThatReachesTheControllerTwiceIsTheCallersSuccess(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()

	kafka.precede(kmsg.CreateTopics, func() { kafka.create("twice", 1, 3) }, nil)
	admin.Do(post, "/api/topics", creation("twice")).Expect(201)

	kafka.precede(kmsg.CreatePartitions, func() {
		_, err := kafka.admin.UpdatePartitions(t.Context(), 2, "twice")
		Check(t, err)
	}, func(response kmsg.Response) {
		response.(*kmsg.CreatePartitionsResponse).Topics = []kmsg.CreatePartitionsResponseTopic{
			{Topic: "twice", ErrorCode: kerr.InvalidPartitions.Code, ErrorMessage: new("Topic already has 2 partition(s).")},
		}
	})
	admin.Do(put, "/api/v1/kafka/topics/twice/partitions", `{"partitions":2}`).Expect(200)

	kafka.precede(kmsg.DeleteTopics, func() { kafka.delete("twice") }, nil)
	admin.Do(del, "/api/topics/twice", "").Expect(200)

	acl := aclBody("Group", "twice", "", "User:ann", "Allow", "Read")
	admin.Do(put, "/api/acl", acl).Expect(200)
	kafka.precede(kmsg.DeleteACLs, func() { kafka.disallow("twice", "ann") }, nil)
	admin.Do(del, "/api/acl", acl).Expect(200)

	awaitPatrols(admin)
	recounts(t, admin, "topic/twice", "inferred", "topic.created by admin true", "topic.partitions_added by admin true", "topic.deleted by admin true")
	recounts(t, admin, "acl/Group:twice", "inferred", "acl.created by admin", "acl.deleted by admin true")
}

func TestAnElectionThatIsNotNeededIsTheCallersOnlyIfNoBrokerShowedItBefore(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stale           func(*kmsg.MetadataRequest) bool
		result, outcome string
	}{
		"sent twice":       {func(*kmsg.MetadataRequest) bool { return true }, "elected", "broker.leaders_elected by admin true"},
		"one stale answer": {func(r *kmsg.MetadataRequest) bool { return r.Topics == nil }, "notNeeded", "broker.change_failed by admin"},
	} {
		t.Run(name, func(t *testing.T) {
			kafka := newCluster(t)
			topic := kafka.newTopic(1)
			_, admin := kafka.serve()
			// The embedded broker always lists the leader first.
			before, err := kafka.metadata(topic).RequestWith(t.Context(), kafka.client)
			Check(t, err)
			partition := &before.Topics[0].Partitions[0]
			preferred := partition.Leader
			partition.Leader = partition.Replicas[1]
			var asked atomic.Bool
			kafka.showMetadata(before, func(r *kmsg.MetadataRequest) bool { return !asked.Load() && c.stale(r) })
			kafka.precede(kmsg.ElectLeaders, func() { asked.Store(true) }, func(response kmsg.Response) {
				response.(*kmsg.ElectLeadersResponse).Topics = []kmsg.ElectLeadersResponseTopic{
					{Topic: topic, Partitions: []kmsg.ElectLeadersResponseTopicPartition{{ErrorCode: kerr.ElectionNotNeeded.Code}}},
				}
			})
			answer := admin.Do(post, "/api/v1/kafka/partitions/elect", fmt.Sprintf(`{"partitions":[{"topic":%q}]}`, topic)).Expect(200)
			Equal(t, "the election", answer.Pick("#.[result,leader]"), fmt.Sprintf(`[[%q,%d]]`, c.result, preferred))
			recounts(t, admin, "broker/leaders", "inferred", c.outcome)
		})
	}
}

func TestATopicThatABrokerShowedBeforeTheCallIsNotTheCallers(t *testing.T) {
	kafka := newCluster(t)
	admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 1h").Admin()
	admin.Do(post, "/api/topics", creation("first")).Expect(201)
	absent, err := kafka.metadata("theirs").RequestWith(t.Context(), kafka.client)
	Check(t, err)
	kafka.create("theirs", 1, 3)
	kafka.showMetadata(absent, func(r *kmsg.MetadataRequest) bool { return len(r.Topics) == 1 && kafka.fake.CurrentNode() == 0 })
	admin.Do(post, "/api/topics", creation("theirs")).Refused(400, "TOPIC_ALREADY_EXISTS")
	Equal(t, "the outcome", admin.Journal("stream=topic/theirs")[1].Get("type").Str, "topic.change_failed")
}

func TestAFailedProcessorLeavesATargetThatMayBeSomebodyElses(t *testing.T) {
	kafka := newCluster(t)
	source := kafka.newTopic(1)
	_, admin := kafka.serve()
	kafka.precede(kmsg.CreateTopics, func() { kafka.create("a", 1, 3) }, nil)
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Topic: "b", When: isChange, Err: kerr.PolicyViolation})
	sql := "SET defaults.topic.replication=3; " + copying + "; INSERT INTO b SELECT STREAM * FROM `%[2]s`"
	admin.Do(post, streamsPath, processorBody("p", "", sql, "a", source)).Refused(400, "somebody else may have created it")
	Equal(t, "brokers that have the target", kafka.knownTo("a"), 3)
}

func TestAnotherTopicThatTakesTheNameFirstIsNotTheCallers(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	kafka.precede(kmsg.CreateTopics, func() { kafka.create("taken", 7, 3) }, nil)
	admin.Do(post, "/api/topics", creation("taken")).Refused(400, "TOPIC_ALREADY_EXISTS")
	recounts(t, admin, "topic/taken", "inferred", "topic.change_failed by admin true", "topic.created by external")
}

func TestAnAnswerThatNothingIsLeftToDoProvesNoSuccess(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DeleteTopics}, Err: kerr.UnknownTopicOrPartition})
	admin.Do(del, "/api/topics/"+topic, "").Refused(504, "may still take effect")
	recounts(t, admin, "topic/"+topic, "inferred", "topic.baselined by loupe", "topic.change_failed by admin true")

	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.TopicAlreadyExists})
	refuses(t, admin, "may still take effect", "CREATE TABLE IF NOT EXISTS unseen(a int)")
}
