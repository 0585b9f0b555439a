package session

import (
	"context"
	"fmt"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

// stepsPatience bounds a change of several steps, which goes on when its client leaves.
const stepsPatience = 10 * time.Minute

func toTheEnd(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil {
		return ctx, func() {}
	}
	return context.WithTimeout(context.WithoutCancel(ctx), stepsPatience)
}

func (a *agent) delete(ctx context.Context, r *run.Run, s *plan.Delete) (outcome, error) {
	name := s.From.Topic.Text
	target, err := produce.Open(ctx, a.Source.Client, name)
	switch {
	case err != nil:
		return outcome{}, err
	case s.Trims && target.Trimmable():
		return a.trim(ctx, s)
	case s.Truncate:
		return outcome{}, s.At.Errorf("Kafka cannot truncate topic %q, which is only compacted; DELETE FROM writes a tombstone for each key", name)
	case !target.Compacted():
		return outcome{}, s.At.Errorf("topic %q is not compacted, so only its oldest records can go; expected an upper bound on _meta.offset, and perhaps conditions on _meta.partition", name)
	}
	tombstones, err := r.Tombstones(ctx, s)
	if err != nil {
		return outcome{}, fmt.Errorf("nothing was deleted: %w", err)
	}
	ctx, cancel := toTheEnd(ctx)
	defer cancel()
	written, err := a.writeAll(ctx, event.WriteTombstones, name, target, tombstones)
	return outcome{info: fmt.Sprintf("%s deleted with tombstones", records(written)), records: written}, err
}

// trim finds every partition's new start before it moves any.
func (a *agent) trim(ctx context.Context, s *plan.Delete) (outcome, error) {
	client, name := a.Source.Client.Round(), s.From.Topic.Text
	topic, err := client.Topic(ctx, name)
	if err != nil {
		return outcome{}, err
	}
	topics := []kafka.Topic{topic}
	ends, begins := client.Offsets(ctx, topics, kafka.Latest), client.Offsets(ctx, topics, kafka.Earliest)
	var cuts []scan.Log
	for _, p := range topic.Partitions {
		at := kafka.TopicPartition{Topic: name, Partition: p.ID}
		if s.From.Narrowing(scan.Log{Partition: p.ID}).Empty() {
			continue
		}
		for _, edge := range []kafka.Offset{ends[at], begins[at]} {
			if edge.Err != nil {
				return outcome{}, fmt.Errorf("nothing was deleted: read the offsets of partition %d: %w", p.ID, edge.Err)
			}
		}
		log := scan.Log{Partition: p.ID, Located: true, Begin: min(begins[at].At, ends[at].At), End: ends[at].At}
		if log.End = s.Start(log); log.End > log.Begin {
			cuts = append(cuts, log)
		}
	}
	ctx, cancel := toTheEnd(ctx)
	defer cancel()
	var span int64
	for i, cut := range cuts {
		_, err := ask(ctx, a, &message.DeleteRecords{OnTopic: message.OnTopic{Name: name}, Partition: int64(cut.Partition), Offset: cut.End})
		if err != nil && i > 0 {
			return outcome{}, fmt.Errorf("the partitions below %d are done, and the others are not: %w", cut.Partition, err)
		} else if err != nil {
			return outcome{}, err
		}
		span += cut.End - cut.Begin
	}
	// Markers and compacted gaps take offsets too.
	return outcome{info: fmt.Sprintf("up to %s deleted from %d of %d partitions", records(span), len(cuts), len(topic.Partitions)), records: span}, nil
}
