package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

var (
	errRecreated   = message.Conflict.Errorf("the topic was deleted and created again during the query")
	errDeleted     = message.Conflict.Errorf("the topic was deleted during the query")
	errNoPartition = message.Unavailable.Errorf("the cluster no longer lists it")
)

// describeAgain fails unless the topic is still the one that the scan began with.
func (s *scan) describeAgain(ctx context.Context) (kafka.Topic, error) {
	topic, err := s.client.Topic(ctx, s.plan.Topic)
	switch {
	case errors.Is(err, message.NotFound):
		return topic, errDeleted
	case err == nil && topic.ID != s.topicID:
		return topic, errRecreated
	}
	return topic, err
}

func (s *scan) relocate(ctx context.Context, pending []*partition) {
	topic, err := s.describeAgain(ctx)
	if err == nil {
		s.locate(ctx, topic, pending)
		return
	}
	for _, p := range pending {
		p.err = err
	}
}

// locate gives each pending partition its leader and offsets, or else an error. An end, once
// known, never moves. The position moves up if the records before it have been deleted.
func (s *scan) locate(ctx context.Context, topic kafka.Topic, pending []*partition) {
	listed := topic.Partitions
	topic.Partitions = nil
	for _, p := range pending {
		layout := kafka.Partition{ID: p.id, Err: errNoPartition}
		if i, ok := slices.BinarySearchFunc(listed, p.id, func(l kafka.Partition, id int32) int { return cmp.Compare(l.ID, id) }); ok {
			layout = listed[i]
		}
		p.leader = layout.Leader
		topic.Partitions = append(topic.Partitions, layout)
	}
	client := s.client.Round()
	ends := client.Offsets(ctx, []kafka.Topic{topic}, kafka.LastStable)
	starts := client.Offsets(ctx, []kafka.Topic{topic}, kafka.Earliest)
	for _, p := range pending {
		start, end := starts[s.nameOf(p)], ends[s.nameOf(p)]
		if p.err = cmp.Or(end.Err, start.Err); p.err != nil {
			continue
		}
		if !p.bounded {
			p.bounded, p.begin, p.end = true, min(start.At, end.At), end.At
		}
		p.advanceTo(start.At)
	}
}

func (s *scan) nameOf(p *partition) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: s.plan.Topic, Partition: p.id}
}
