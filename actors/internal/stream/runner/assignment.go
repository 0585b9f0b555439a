package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/store"
	"loupe/actors/message"
)

// noOffset is the position of a partition for which the group has committed nothing.
const noOffset = -1

// prepare turns the assignment into tasks that stand where the last commit left them.
func (t *tenure) prepare(ctx context.Context) error {
	topics, err := t.checkTopics(ctx)
	if err != nil {
		return err
	}
	if err := t.layTasks(); err != nil || len(t.tasks) == 0 {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case offsets := <-t.grant.offsets:
		if err := t.position(ctx, offsets.Groups[0], topics); err != nil {
			return err
		}
	}
	// Only now is it sure that no earlier owner can commit anything more to a changelog.
	if slices.ContainsFunc(t.tasks, func(k *task) bool { return k.stage.Changelog != "" }) {
		t.report(message.RunnerRestoring, len(t.tasks), t.status.Error)
		if err := t.restore(ctx, topics); err != nil {
			return err
		}
	}
	for _, k := range t.tasks {
		if err := k.start(ctx, t.output); err != nil {
			return err
		}
	}
	return nil
}

func (t *tenure) layTasks() error {
	for i := range t.Topology.Stages {
		stage := &t.Topology.Stages[i]
		partitions := slices.Sorted(slices.Values(t.grant.partitions[stage.Inputs[0].Topic]))
		for _, source := range stage.Inputs[1:] {
			if !slices.Equal(partitions, slices.Sorted(slices.Values(t.grant.partitions[source.Topic]))) {
				return errSplit
			}
		}
		for _, partition := range partitions {
			k := &task{id: store.Task{Stage: uint16(i), Partition: partition}, stage: stage}
			for index, source := range stage.Inputs {
				in := &input{Input: source, index: index, partition: partition, position: noOffset}
				k.inputs = append(k.inputs, in)
				t.inputs[topicPartition{source.Topic, partition}] = in
			}
			t.tasks = append(t.tasks, k)
		}
	}
	return nil
}

func (t *tenure) position(ctx context.Context, offsets kmsg.OffsetFetchResponseGroup, topics map[string]kmsg.MetadataResponseTopic) error {
	names := map[[16]byte]string{}
	for name, topic := range topics {
		names[topic.TopicID] = name
	}
	answered := 0
	for _, topic := range offsets.Topics {
		if topic.Topic = cmp.Or(topic.Topic, names[topic.TopicID]); topic.Topic == "" {
			return fmt.Errorf("an input was deleted and created again: %w", kerr.UnknownTopicID)
		}
		for _, p := range topic.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return fmt.Errorf("read the group's offset in partition %d of %s: %w", p.Partition, topic.Topic, err)
			}
			in := t.inputs[topicPartition{topic.Topic, p.Partition}]
			if in == nil {
				continue
			}
			if answered++; p.Offset < 0 {
				continue
			}
			if in.position = p.Offset; p.Metadata != nil {
				in.total = stream.ParseTally(*p.Metadata)
			}
		}
	}
	if answered < len(t.inputs) { // when kgo asks again, it leaves out those that had an error
		return errors.New("Kafka gave only some of the group's offsets")
	}
	start, end := listOffsets(ctx, t.admin.ListStartOffsets), listOffsets(ctx, t.admin.ListCommittedOffsets)
	for _, k := range t.tasks {
		for _, in := range k.inputs {
			var err error
			if in.position == noOffset {
				if err = t.mayStartAnew(ctx, k.stage, in); err == nil {
					in.position, err = start(in.Topic, in.partition)
				}
			}
			if err == nil && len(k.inputs) > 1 {
				in.end, err = end(in.Topic, in.partition)
			}
			if err != nil {
				return err
			}
			in.committed = in.position
		}
	}
	return nil
}

// mayStartAnew fails if a partition's offset was lost, as its records would be processed twice.
func (t *tenure) mayStartAnew(ctx context.Context, stage *stream.Stage, in *input) error {
	if in.Repartition {
		return nil
	}
	if stage.Partitions == 0 && in.partition >= max(in.Original, 1) { // it was added, unless the whole topic's offsets are gone
		offsets, err := t.admin.FetchOffsets(ctx, t.Topology.Group)
		if err != nil {
			return fmt.Errorf("read the group's offsets: %w", err)
		}
		if first, found := offsets.Lookup(in.Topic, 0); found && (first.Err != nil || first.At >= 0) {
			return first.Err
		}
	}
	return stream.Failf("the group %s has no offset in partition %d of %s: it expired or was deleted; set the offset to go on", t.Topology.Group, in.partition, in.Topic)
}
