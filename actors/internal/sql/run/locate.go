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
	recent := firstRecent(ctx, client, topic, pending)
	for _, p := range pending {
		start, end := starts[s.nameOf(p)], ends[s.nameOf(p)]
		if p.err = cmp.Or(end.Err, start.Err); p.err != nil {
			continue
		}
		if !p.bounded {
			begin := max(start.At, p.reach.From)
			if first := recent[s.nameOf(p)]; first.Err == nil { // without it, the scan is only slower
				begin = max(begin, first.At)
			}
			p.bounded, p.end = true, min(end.At, p.reach.To)
			p.begin = min(begin, p.end)
			p.advanceTo(p.begin)
		}
		p.advanceTo(start.At)
	}
}

// firstRecent finds where each partition reaches the time before which nothing matches. It
// uses the earliest of their times, so that it takes one request per leader. It may return nil.
func firstRecent(ctx context.Context, client *kafka.Client, topic kafka.Topic, pending []*partition) map[kafka.TopicPartition]kafka.Offset {
	if len(pending) == 0 {
		return nil
	}
	earliest := slices.MinFunc(pending, func(a, b *partition) int { return cmp.Compare(a.reach.Since, b.reach.Since) })
	if earliest.reach.Since == 0 {
		return nil
	}
	return client.Offsets(ctx, []kafka.Topic{topic}, kafka.Since(earliest.reach.Since))
}

func (s *scan) nameOf(p *partition) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: s.plan.Topic, Partition: p.id}
}
