package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream"
	"loupe/actors/message"
)

// commit makes the output, the changes of state and the positions count, all or none. The local
// store is written last, and only if Kafka has said yes: it may fall behind, but never run ahead.
func (t *tenure) commit() error {
	if err := context.Cause(t.grant.ctx); err != nil {
		return err
	}
	touched := slices.DeleteFunc(slices.Clone(t.tasks), func(k *task) bool { return !k.touched })
	now := time.Now()
	logged := make([]int64, len(touched)) // the offset of each one's last change
	for i, k := range touched {
		if err := k.work.Flush(); err != nil {
			return err
		}
		if err := t.logChanges(k, now, &logged[i]); err != nil {
			return err
		}
	}
	if t.output.open() || slices.ContainsFunc(touched, (*task).moved) {
		if err := t.transact(touched); err != nil {
			return err
		}
		t.setbacks = 0
		t.report(message.RunnerRunning, len(t.tasks), "")
	}
	for i, k := range touched {
		for _, in := range k.inputs {
			if in.Repartition && in.position != in.committed {
				t.purgeable.add(in.Topic, in.partition, in.position)
			}
			in.committed, in.total = in.position, k.total(in)
		}
		k.tally, k.touched, k.size = stream.Tally{}, false, 0
		if k.state != nil && k.state.Len() > 0 {
			k.checkpoint.Offset, k.checkpoint.Current = logged[i]+1, now
			if err := k.state.Commit(k.checkpoint); err != nil {
				return err
			}
		}
	}
	t.due, t.uncommitted = time.Time{}, 0
	return nil
}

func (t *tenure) logChanges(k *task, now time.Time, last *int64) error {
	if k.state == nil {
		return nil
	}
	left := k.state.Len()
	record := stream.Record{Topic: k.stage.Changelog, Partition: k.id.Partition, Timestamp: now.UnixMilli()}
	for record.Key, record.Value = range k.state.Changes() {
		var written *int64
		if left--; left == 0 {
			written = last
		}
		if err := t.output.send(&record, written); err != nil {
			return err
		}
	}
	return t.db.Err() // what was computed from a damaged store must not count
}

func (t *tenure) transact(tasks []*task) error {
	if err := t.output.begin(); err != nil {
		return err
	}
	defer t.output.stopWatch()
	// End would commit even though a record had failed.
	if err := t.kafka.Flush(t.ctx); err != nil {
		return err
	} else if err := t.output.err(); err != nil {
		return err
	}
	ctx := kgo.PreTxnCommitFnContext(t.ctx, func(request *kmsg.TxnOffsetCommitRequest) error {
		if (producer{request.ProducerID, request.ProducerEpoch}) != t.output.producer {
			return errAborted // the records went with the earlier epoch
		}
		request.Topics = offsetsOf(tasks) // kgo's own are of what was polled
		// The request has its generation by now. If that is a later one, the grant is revoked.
		return context.Cause(t.grant.ctx)
	})
	committed, err := t.group.End(ctx, kgo.TryCommit)
	switch {
	case err != nil:
		return fmt.Errorf("commit the transaction: %w", err)
	case committed:
		return nil
	}
	return cmp.Or(context.Cause(t.grant.ctx), errAborted)
}

// offsetsOf has every input of each task, so that its next owner waits for this transaction.
func offsetsOf(tasks []*task) (topics []kmsg.TxnOffsetCommitRequestTopic) {
	partitions := map[string][]kmsg.TxnOffsetCommitRequestTopicPartition{}
	for _, k := range tasks {
		for _, in := range k.inputs {
			partitions[in.Topic] = append(partitions[in.Topic], kmsg.TxnOffsetCommitRequestTopicPartition{
				Partition: in.partition, Offset: in.position, LeaderEpoch: -1, Metadata: new(stream.FormatTally(k.total(in))),
			})
		}
	}
	for topic, list := range partitions {
		topics = append(topics, kmsg.TxnOffsetCommitRequestTopic{Topic: topic, Partitions: list})
	}
	return topics
}

func (k *task) moved() bool {
	return k.tally != stream.Tally{} || slices.ContainsFunc(k.inputs, func(in *input) bool { return in.position != in.committed })
}

// total is what to commit with an input's offset. A task's counts all go to its first input.
func (k *task) total(in *input) stream.Tally {
	total := in.total
	if in.index == 0 {
		total.Add(k.tally)
	}
	return total
}
