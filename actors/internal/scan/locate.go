package scan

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
func (s *Scan) describeAgain(ctx context.Context) (kafka.Topic, error) {
	topic, err := s.source.Client.Topic(ctx, s.topic.Name)
	switch {
	case errors.Is(err, message.NotFound):
		return topic, errDeleted
	case err == nil && topic.ID != s.topic.ID:
		return topic, errRecreated
	}
	return topic, err
}

// admit starts on those of a topic's partitions that are new to this read and not ruled out.
func (r *reading) admit(topic kafka.Topic, narrowing Narrowing) (admitted []*partition) {
	for _, layout := range topic.Partitions {
		if _, has := r.partitions[layout.ID]; !has && !narrowing(Log{Partition: layout.ID}).Empty() {
			r.partitions[layout.ID] = &partition{id: layout.ID}
			admitted = append(admitted, r.partitions[layout.ID])
		}
	}
	return admitted
}

// relocate returns pending, with any partitions that a followed topic has gained.
func (r *reading) relocate(ctx context.Context, pending []*partition) []*partition {
	topic, err := r.describeAgain(ctx)
	if err != nil {
		for _, p := range pending {
			p.err = err
		}
		return pending
	}
	if r.request.Follow {
		for _, p := range r.admit(topic, r.request.Narrowing) {
			r.logs[p.id] = &Log{Partition: p.id, Located: true} // it was empty when the read began
			pending = append(pending, p)
		}
	}
	r.locate(ctx, topic, slices.DeleteFunc(slices.Clone(pending), (*partition).readable))
	return pending
}

// locate gives each pending partition its leader and offsets, or else an error. An end, once
// known, never moves. The position moves up if the records before it have been deleted.
func (r *reading) locate(ctx context.Context, topic kafka.Topic, pending []*partition) {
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
	client, topics := r.source.Client.Round(), []kafka.Topic{topic}
	written := client.Offsets(ctx, topics, kafka.Latest) // first, so that only a transaction can keep the stable end below it
	ends := client.Offsets(ctx, topics, kafka.LastStable)
	starts := client.Offsets(ctx, topics, kafka.Earliest)
	var bounded []*partition
	for _, p := range pending {
		start, end := starts[r.nameOf(p)], ends[r.nameOf(p)]
		if p.err = cmp.Or(end.Err, start.Err); p.err != nil {
			continue
		}
		if p.log == nil {
			r.bound(p, start.At, end.At, written[r.nameOf(p)].At)
			bounded = append(bounded, p)
		}
		p.advanceTo(start.At)
	}
	r.skipToRecent(ctx, client, topics, slices.Clone(bounded))
	for _, p := range bounded {
		if !r.request.Follow {
			r.source.Meter.ToCover.Add(p.end - p.begin)
		}
	}
}

func (r *reading) bound(p *partition, start, end, written int64) {
	if r.logs[p.id] == nil {
		r.logs[p.id] = &Log{Partition: p.id, Located: true, Begin: min(start, end), End: end, Withheld: max(written-end, 0)}
	}
	p.log = r.logs[p.id]
	reach := r.request.Narrowing(*p.log)
	if p.since, p.end = reach.Since, max(reach.To, 0); !r.request.Follow {
		p.withheld, p.end = min(p.log.Withheld, max(p.end-p.log.End, 0)), min(p.end, p.log.End)
	}
	p.beginAt(max(start, reach.From))
}

// skipToRecent finds where each partition reaches the time before which nothing is wanted. It
// uses the earliest of their times, so that it takes one request per leader.
func (r *reading) skipToRecent(ctx context.Context, client *kafka.Client, topics []kafka.Topic, partitions []*partition) {
	partitions = slices.DeleteFunc(partitions, func(p *partition) bool { return p.next >= min(p.end, p.log.End) })
	if len(partitions) == 0 {
		return
	}
	since := slices.MinFunc(partitions, func(a, b *partition) int { return cmp.Compare(a.since, b.since) }).since
	if since <= 0 {
		return
	}
	recent := client.Offsets(ctx, topics, kafka.Since(since))
	for _, p := range partitions {
		if first := recent[r.nameOf(p)]; first.Err == nil { // without it, the scan is only slower
			p.beginAt(max(p.begin, first.At))
		}
	}
}

func (s *Scan) nameOf(p *partition) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: s.topic.Name, Partition: p.id}
}
