package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	measurePatience = 5 * time.Second
	// A rate spans up to rateSpan, since counts move only at commits, and at least shortestSpan.
	rateSpan, shortestSpan = 30 * time.Second, time.Second
)

// measure reads the processor's progress from Kafka, and the state of its deployment. asked may be nil.
func (p *processor) measure(asked message.Asked, then func()) {
	stored, exists := p.current()
	if !exists {
		then()
		return
	}
	var strayed bool // from the journal's copy of the offsets
	entity.Go(p.self, asked, func(ctx context.Context) (message.ProcessorProgress, error) {
		bounded, cancel := context.WithTimeout(ctx, measurePatience)
		defer cancel()
		progress := message.ProcessorProgress{MeasuredAt: time.Now()}
		at, err := p.readPosition(bounded, stored.Layout, p.Client.Commits)
		if err == nil {
			strayed = isStopped(stored) && !at.agreesWith(stored.Offsets)
			err = at.readProgress(bounded, p.Client, stored.Layout, &progress)
		}
		if d, absent := p.deploymentOf(stored); absent == nil {
			err = errors.Join(err, d.observe(bounded, stored))
		}
		if err != nil {
			progress.ProgressProblem = err.Error()
		}
		return progress, ctx.Err()
	}, func(progress message.ProcessorProgress, abandoned error) {
		if now, _ := p.current(); abandoned == nil && now.ID == stored.ID {
			p.meter.take(progress)
			if strayed && !p.self.Busy() {
				entity.Turn(p.self, nil, func(ctx context.Context) (message.Done, error) {
					p.tendOffsets(ctx)
					return message.Done{}, nil
				}, func(message.Done, error) {})
			}
		}
		then()
	})
}

// readProgress leaves out what it cannot know in full.
func (at position) readProgress(ctx context.Context, client *kafka.Client, layout event.ProcessorLayout, progress *message.ProcessorProgress) error {
	var (
		counts message.ProcessorCounts
		unread []kafka.Topic // the partitions that were added, and have no commit yet
	)
	for _, topic := range at.topics {
		if topic.Err != nil {
			return fmt.Errorf("topic %q: %w", topic.Name, topic.Err)
		}
		added := kafka.Topic{Name: topic.Name, ID: topic.ID}
		for _, partition := range topic.Partitions {
			commit, committed := at.commits[kafka.TopicPartition{Topic: topic.Name, Partition: partition.ID}]
			isAdded := func(source event.ProcessorTopic) bool {
				return source.Name == topic.Name && partition.ID >= source.Partitions
			}
			switch {
			case committed:
				counts.Add(stream.ParseTally(commit.Metadata))
			case slices.ContainsFunc(layout.Sources, isAdded):
				added.Partitions = append(added.Partitions, partition)
			default:
				return fmt.Errorf("the group has no offset in topic %q, partition %d", topic.Name, partition.ID)
			}
		}
		if added.Partitions != nil {
			unread = append(unread, added)
		}
	}
	progress.Counts = &counts
	var (
		lag    int64
		starts map[kafka.TopicPartition]kafka.Offset
	)
	if unread != nil {
		starts = client.Offsets(ctx, unread, kafka.Earliest)
	}
	for name, end := range at.readEnds(ctx, client, layout) { // after the commits, so never behind them
		if err := cmp.Or(end.Err, starts[name].Err); err != nil {
			return fmt.Errorf("topic %q, partition %d: %w", name.Topic, name.Partition, err)
		}
		lag += max(0, end.At-max(at.commits[name].Offset, starts[name].At))
	}
	progress.Lag = &lag
	return nil
}

// readEnds counts an open transaction in a repartition topic, though not in a source. Kafka marks a
// transaction's partitions one by one, so a stage's commit may show before the records that it passed on.
func (at position) readEnds(ctx context.Context, client *kafka.Client, layout event.ProcessorLayout) map[kafka.TopicPartition]kafka.Offset {
	var sources, repartitions []kafka.Topic
	sourceNames := event.TopicNames(layout.Sources)
	for _, topic := range at.topics {
		if slices.Contains(sourceNames, topic.Name) {
			sources = append(sources, topic)
		} else {
			repartitions = append(repartitions, topic)
		}
	}
	ends := client.Offsets(ctx, sources, kafka.LastStable)
	maps.Copy(ends, client.Offsets(ctx, repartitions, kafka.Latest))
	return ends
}

// meter adds rates to the newest measurement.
type meter struct {
	message.ProcessorProgress
	past []message.ProcessorProgress // with counts, oldest first, at least shortestSpan apart
}

func (m *meter) take(now message.ProcessorProgress) {
	if now.MeasuredAt.Before(m.MeasuredAt) {
		return
	} else if m.ProcessorProgress = now; now.Counts == nil {
		return
	}
	age := func(i int) time.Duration { return now.MeasuredAt.Sub(m.past[i].MeasuredAt) }
	if n := len(m.past); n > 0 && (now.Counts.Read < m.past[n-1].Counts.Read || now.Counts.Written < m.past[n-1].Counts.Written) {
		m.past = nil // its offsets were reset, and the counts with them
	}
	for len(m.past) > 1 && age(1) >= rateSpan {
		m.past = m.past[1:]
	}
	if len(m.past) > 0 && age(0) >= shortestSpan {
		m.ReadRate = new(float64(now.Counts.Read-m.past[0].Counts.Read) / age(0).Seconds())
		m.WriteRate = new(float64(now.Counts.Written-m.past[0].Counts.Written) / age(0).Seconds())
	}
	if len(m.past) == 0 || age(len(m.past)-1) >= shortestSpan {
		m.past = append(m.past, now)
	}
}
