package cursor

import (
	"cmp"
	"context"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// log is a partition's offsets.
type log struct {
	partition int32
	begin     int64
	stable    int64 // where the first open transaction begins, and so where reading ends
	end       int64 // the high watermark
}

// survey finds the offsets of every partition, or fails and names one that it could not find.
// Call it after looking up the commits, so that none of them is newer than the ends.
func (c *cursor) survey(ctx context.Context) (topic kafka.Topic, logs []log, err error) {
	err = c.client.Persist(ctx, func() (err error) {
		round := c.client.Round()
		if topic, err = round.Topic(ctx, c.topic); err != nil {
			return err
		}
		topics := []kafka.Topic{topic}
		// In this order, because each only rises and none passes the next.
		begins := round.Offsets(ctx, topics, kafka.Earliest)
		stables := round.Offsets(ctx, topics, kafka.LastStable)
		ends := round.Offsets(ctx, topics, kafka.Latest)
		logs = nil
		for _, p := range topic.Partitions {
			name := kafka.TopicPartition{Topic: c.topic, Partition: p.ID}
			if err := cmp.Or(begins[name].Err, stables[name].Err, ends[name].Err); err != nil {
				kind := message.KindOf(err)
				if kind != message.Forbidden {
					kind = message.Unavailable // even NotFound, which a partition that has just moved gives
				}
				return kind.Errorf("cannot find the offsets of partition %d of topic %q: %w", p.ID, c.topic, err)
			}
			logs = append(logs, log{partition: p.ID, begin: begins[name].At, stable: stables[name].At, end: ends[name].At})
		}
		return nil
	})
	return topic, logs, err
}

func (c *cursor) measure(ctx context.Context, m *message.MeasureStream) (message.StreamMeasure, error) {
	measure := message.StreamMeasure{Topic: c.topic, Group: c.group}
	if m.Lag {
		at, err := c.lookUp(ctx, m.Caller)
		if err != nil {
			return measure, err
		}
		measure.Committed = at.offsets()
	}
	_, logs, err := c.survey(ctx)
	for _, l := range logs {
		measure.Partitions = append(measure.Partitions, message.OffsetRange{Partition: l.partition, Begin: l.begin, End: l.end})
	}
	return measure, err
}

func (c *cursor) noSuchPartition(kind message.Kind, partition int64, count int) error {
	return kind.Errorf("topic %q has no partition %d; its partitions are 0 to %d", c.topic, partition, count-1)
}
