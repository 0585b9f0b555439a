package scenarios

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

// Kafka marks a transaction's partitions one by one. So the first stage's commit may show while
// what it passed on is still in an open transaction.
func TestAProcessorsLagCountsWhatIsOnItsWayBetweenStages(t *testing.T) {
	kafka := newCluster(t)
	source, target := kafka.newTopic(1), unique("totals")
	kafka.produceLines(source, 0, `a|{"team":"x","n":1}`)
	_, admin := kafka.serve()
	const path, progress = streamsPath + "/totals", "[counts.read,counts.written,lag]"
	admin.Do(post, streamsPath, processorBody("totals", "", totalling, target, source)).Expect(200)
	shows(t, admin, path, progress, "[1,1,0]")

	endInSource := kafka.transaction(source, "another application's")
	Equal(t, "with a transaction open in the source", admin.Get(path).Pick(progress), "[1,1,0]")
	endBetween := kafka.transaction(admin.Get(path).Value(`internalTopics.#(%"*-repartition")`).Str, "one", "two")
	Equal(t, "with one open between the stages", admin.Get(path).Pick(progress), "[1,1,2]")

	endInSource(kgo.TryAbort)
	endBetween(kgo.TryAbort)
	shows(t, admin, path, progress, "[1,1,0]")
}

// commitInTransaction leaves a commit for partition 0 open, and returns the function that completes it.
func (c *cluster) commitInTransaction(group, topic string, offset int64, metadata string) (complete func()) {
	c.t.Helper()
	ctx, name := c.t.Context(), unique("transaction")
	producer := c.newClient(kgo.TransactionalID(name))
	Check(c.t, producer.BeginTransaction())
	Check(c.t, producer.ProduceSync(ctx, &kgo.Record{Topic: c.newTopic(1)}).FirstErr()) // or kgo would have nothing to end
	id, epoch, err := producer.ProducerID(ctx)
	Check(c.t, err)
	added, err := (&kmsg.AddOffsetsToTxnRequest{TransactionalID: name, ProducerID: id, ProducerEpoch: epoch, Group: group}).RequestWith(ctx, producer)
	Check(c.t, err)
	Check(c.t, kerr.ErrorForCode(added.ErrorCode))
	topics, err := c.admin.ListTopics(ctx, topic)
	Check(c.t, err)
	committed, err := (&kmsg.TxnOffsetCommitRequest{
		TransactionalID: name, ProducerID: id, ProducerEpoch: epoch, Group: group, Generation: -1,
		Topics: []kmsg.TxnOffsetCommitRequestTopic{{
			Topic: topic, TopicID: topics[topic].ID,
			Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: offset, LeaderEpoch: -1, Metadata: &metadata}},
		}},
	}).RequestWith(ctx, producer)
	Check(c.t, err)
	Check(c.t, kerr.ErrorForCode(committed.Topics[0].Partitions[0].ErrorCode))
	return func() { Check(c.t, producer.EndTransaction(ctx, kgo.TryCommit)) }
}

func TestMovingAProcessorWaitsForItsLastCommit(t *testing.T) {
	kafka := newCluster(t)
	source := kafka.newTopic(1)
	kafka.fill(source, 0, 5)
	_, admin := kafka.serve()
	group := admin.Do(post, streamsPath, processorBody("copier", `,"paused":true`, copying, unique("copy"), source)).Expect(200).Body
	offsets, past := "/api/consumers/"+group+"/offsets/topics/"+source+"/partitions/0", `{"type":"absolute","offset":3}`

	complete := kafka.commitInTransaction(group, source, 2, `{"read":2}`)
	admin.Do(put, offsets, past).Refused(503, "last transaction")
	complete()
	admin.Do(put, offsets, past).Expect(200)
	Equal(t, "the count and the lag", admin.Get(streamsPath+"/copier").Pick("[counts.read,lag]"), "[2,2]")
	Equal(t, "the journalled move", admin.Journal("type=offsets.reset&user=admin")[0].Get("data."+sidesIn(source)).Raw, `[{"0":2},{"0":3}]`)
}
