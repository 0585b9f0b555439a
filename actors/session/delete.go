package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// stepsPatience bounds a change of several steps, which goes on when its client leaves.
	stepsPatience       = 10 * time.Minute
	transactionPatience = 3 * time.Second
)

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
	case target.ConfigsErr != nil && !s.Trims:
		return outcome{}, target.ConfigsErr
	case s.Trims && target.Trimmable():
		return a.trim(ctx, s)
	case s.Truncate:
		return outcome{}, s.At.Errorf("Kafka cannot truncate topic %q, which is only compacted; DELETE FROM writes a tombstone for each key", name)
	case !target.Compacted():
		return outcome{}, s.At.Errorf("topic %q is not compacted, so only its oldest records can go; expected an upper bound on _meta.offset, and perhaps conditions on _meta.partition", name)
	}
	var tombstones []kafka.Record
	if err = a.awaitTransactions(ctx, s); err == nil {
		tombstones, err = r.Tombstones(ctx, s)
	}
	if err != nil {
		return outcome{}, fmt.Errorf("nothing was deleted: %w", err)
	}
	ctx, cancel := toTheEnd(ctx)
	defer cancel()
	written, err := a.writeAll(ctx, event.WriteTombstones, name, target, tombstones)
	return outcome{info: fmt.Sprintf("%s deleted with tombstones", records(written)), records: written}, err
}

// extent is a partition that a DELETE may touch.
type extent struct {
	scan.Log
	highWatermark int64
}

func (a *agent) extents(ctx context.Context, s *plan.Delete) (extents []extent, err error) {
	client := a.Source.Client.Round()
	topic, err := client.Topic(ctx, s.From.Topic.Text)
	if err != nil {
		return nil, err
	} else if err := a.sessions.Erasable(topic.Name, topic.Internal); err != nil {
		return nil, err
	}
	topic.Partitions = slices.DeleteFunc(topic.Partitions, func(p kafka.Partition) bool { return s.From.Narrowing(scan.Log{Partition: p.ID}).Empty() })
	topics := []kafka.Topic{topic}
	begins, stable, ends := client.Offsets(ctx, topics, kafka.Earliest), client.Offsets(ctx, topics, kafka.LastStable), client.Offsets(ctx, topics, kafka.Latest)
	for _, p := range topic.Partitions {
		at := kafka.TopicPartition{Topic: topic.Name, Partition: p.ID}
		if err := cmp.Or(begins[at].Err, stable[at].Err, ends[at].Err); err != nil {
			return nil, fmt.Errorf("read the offsets of partition %d: %w", p.ID, err)
		}
		extents = append(extents, extent{scan.Log{Partition: p.ID, Located: true, Begin: begins[at].At, End: stable[at].At}, ends[at].At})
	}
	return extents, nil
}

// awaitTransactions waits until a scan can see all that has been written, since a key's latest
// record may lie behind an open transaction.
func (a *agent) awaitTransactions(ctx context.Context, s *plan.Delete) error {
	written := make(map[int32]int64)
	for deadline, looks := time.Now().Add(transactionPatience), time.Tick(transactionPatience/50); ; <-looks {
		extents, err := a.extents(ctx, s)
		for _, e := range extents {
			if _, seen := written[e.Partition]; !seen {
				written[e.Partition] = e.highWatermark
			}
		}
		open := slices.IndexFunc(extents, func(e extent) bool { return e.End < written[e.Partition] })
		if open < 0 {
			return err
		} else if time.Now().After(deadline) {
			return message.Conflict.Errorf("partition %d has an open transaction, which may hide a key's latest record; try again when it has ended", extents[open].Partition)
		}
	}
}

// trim finds every partition's new start before it moves any.
func (a *agent) trim(ctx context.Context, s *plan.Delete) (outcome, error) {
	extents, err := a.extents(ctx, s)
	if err != nil {
		return outcome{}, fmt.Errorf("nothing was deleted: %w", err)
	}
	var cuts []scan.Log
	for _, e := range extents {
		if start := s.Start(e.Log, e.highWatermark); start > e.Begin {
			cuts = append(cuts, scan.Log{Partition: e.Partition, Begin: e.Begin, End: start})
		}
	}
	name := s.From.Topic.Text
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
	return outcome{info: fmt.Sprintf("up to %s deleted from %d of %d partitions", records(span), len(cuts), len(extents)), records: span}, nil
}
