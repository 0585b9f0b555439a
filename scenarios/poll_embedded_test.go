//go:build !real

package scenarios

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestPollTakesTurnsAmongMoreThanFiveHundredPartitions(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(750)
	var records []*kgo.Record
	for partition := range int32(750) {
		records = append(records, numbered(topic, partition, 5)...)
	}
	kafka.produce(records...)
	_, admin := kafka.serve()
	app := application{admin, "app", topic}
	for range 3 {
		Equal(t, "the partitions in a poll", len(countByPartition(app.poll("?from=earliest"))), 500)
	}
	Equal(t, "the partitions that gave two records", app.Get(app.path("lag")).Pick("lagData.#(currentOffset=2)#|#"), "750")
}

func TestFailedCommitAfterAPollIsJournalledAndMadeGood(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 3)
	var refusing atomic.Bool
	refusing.Store(true)
	kafka.intercept(kmsg.OffsetCommit, func(request kmsg.Request) kmsg.Response {
		asked := request.(*kmsg.OffsetCommitRequest).Topics[0]
		if !refusing.Load() || asked.Partitions[0].Offset == 0 {
			return nil
		}
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		response.Topics = []kmsg.OffsetCommitResponseTopic{{
			Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.CoordinatorNotAvailable.Code}},
		}}
		return response
	})
	_, admin := kafka.serve("timeout: 3s")
	app := application{admin, "app", topic}
	Equal(t, "the poll", got(app.poll("?from=earliest")), "0:0 0:1 0:2")
	app.poll("").Refused(503, "COORDINATOR_NOT_AVAILABLE")
	Equal(t, "the journalled place", admin.Journal("type=cursor.commit_failed")[0].Get("data.offsets").Raw, `{"0":3}`)
	Equal(t, "the place", app.place(), "[3]")

	refusing.Store(false)
	Becomes(t, "Kafka's commit, with no further poll", func() int64 { return kafka.commitsOf("app", topic)[0].At }, 3)
	Equal(t, "the next poll", got(app.poll("")), "")
}

func TestPollWithAnUnreachablePartitionFailsWholeAndMovesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	kafka.spread(topic)
	_, admin := kafka.serve("timeout: 3s")
	app := application{admin, "app", topic}
	app.poll("").Expect(200)
	for partition := range int32(3) {
		kafka.fill(topic, partition, 1)
	}
	down := (kafka.fake.CoordinatorFor("app") + 1) % 3
	kafka.stopBroker(down)
	for _, operation := range []string{"poll", "stats", "lag"} {
		app.Get(app.path(operation)).Refused(503, []string{"partition 0", "partition 1", "partition 2"}[down])
	}
	kafka.startBroker(down)

	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Nodes: []int32{down}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	app.poll("").Refused(403, "the result is incomplete")
	Equal(t, "the place", app.place(), "[0,0,0]")
	Equal(t, "the polls that counted", slices.Compact(admin.Story("cursor/app/"+topic)), []string{"cursor.polled by admin"})
}
