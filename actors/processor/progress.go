package processor

import (
	"context"
	"errors"
	"fmt"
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
	entity.Go(p.self, asked, func(ctx context.Context) (message.ProcessorProgress, error) {
		bounded, cancel := context.WithTimeout(ctx, measurePatience)
		defer cancel()
		progress := message.ProcessorProgress{MeasuredAt: time.Now()}
		err := readProgress(bounded, p.Client, stored.Layout, &progress)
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
		}
		then()
	})
}

// readProgress leaves out what it cannot know in full.
func readProgress(ctx context.Context, client *kafka.Client, layout event.ProcessorLayout, progress *message.ProcessorProgress) error {
	inputs := event.TopicNames(layout.Sources)
	for _, internal := range layout.Internal {
		if !internal.Changelog {
			inputs = append(inputs, internal.Name)
		}
	}
	metadata, err := client.Topics(ctx, inputs)
	if err != nil {
		return err
	}
	commits, err := client.Commits(ctx, layout.Group)
	if err != nil {
		return err
	}
	var counts message.ProcessorCounts
	for _, topic := range metadata.Topics {
		if topic.Err != nil {
			return fmt.Errorf("topic %q: %w", topic.Name, topic.Err)
		}
		for _, partition := range topic.Partitions {
			commit, committed := commits[kafka.TopicPartition{Topic: topic.Name, Partition: partition.ID}]
			if !committed {
				return fmt.Errorf("the group has no offset in topic %q, partition %d", topic.Name, partition.ID)
			}
			counts.Add(stream.ParseTally(commit.Metadata))
		}
	}
	progress.Counts = &counts
	var lag int64
	for name, end := range client.Offsets(ctx, metadata.Topics, kafka.LastStable) { // after the commits, so never behind them
		if end.Err != nil {
			return fmt.Errorf("topic %q, partition %d: %w", name.Topic, name.Partition, end.Err)
		}
		lag += max(0, end.At-commits[name].Offset)
	}
	progress.Lag = &lag
	return nil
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
