package processor

import (
	"context"
	"errors"
	"fmt"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/internal/stream/shape"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (c *creation) describeSources(ctx context.Context) (described []shape.Topic, err error) {
	c.sources, c.starts = make(map[string]kafka.Topic), make(map[string]map[int32]kafka.Commit)
	for _, input := range c.plan.Sources() {
		topic, err := c.findSource(ctx, input.Topic)
		if err != nil {
			return nil, err
		}
		formats, err := c.formatsOf(ctx, topic.Name)
		if err != nil {
			return nil, err
		}
		source := event.ProcessorTopic{
			Name: topic.Name, Partitions: int32(len(topic.Partitions)), MaskedKey: c.self.Masks().Topic(topic.Name).Part(mask.Key) != nil,
			Key:   event.Format{Type: string(formats.Key.Format), Schema: formats.Key.Schema},
			Value: event.Format{Type: string(formats.Value.Format), Schema: formats.Value.Schema},
		}
		if source.Ends, err = c.pinOffsets(ctx, input, topic); err != nil {
			return nil, err
		}
		c.sources[topic.Name], described = topic, append(described, formats)
		c.definition.Layout.Sources = append(c.definition.Layout.Sources, source)
	}
	return described, c.Client.RequireRead(ctx, event.TopicNames(c.definition.Layout.Sources))
}

// findSource gives the error for a topic that does not exist, or cannot, its place in the text.
func (c *creation) findSource(ctx context.Context, name syntax.Name) (kafka.Topic, error) {
	topic, err := c.Client.Topic(ctx, name.Text)
	if errors.Is(err, message.NotFound) || errors.Is(err, message.Invalid) {
		err = name.Errorf("%v", err)
	}
	return topic, err
}

// checkMasks refuses the keys that would fail the processor at its first record, and pins how groups are masked.
func (c *creation) checkMasks(sources []shape.Topic) error {
	masks := c.self.Masks()
	for i, input := range c.plan.Sources() {
		for _, field := range sources[i].Key.Fields {
			if input.Table && masks.Topic(input.Topic.Text).Masks(mask.Key, field.Path...) {
				return plan.MaskedTableKey(input.Topic)
			}
		}
	}
	c.definition.Layout.GroupMasks = c.plan.GroupMasks(masks)
	return c.plan.CheckMasks(masks)
}

// pinOffsets notes where a source starts, and returns how far it loads first if it is a table.
func (c *creation) pinOffsets(ctx context.Context, input plan.Input, topic kafka.Topic) (ends []int64, err error) {
	edge := kafka.Earliest
	if c.plan.FromLatest && !input.Table {
		edge = kafka.LastStable
	}
	starts, err := offsetsOf(ctx, c.Client, topic, edge)
	if err != nil {
		return nil, err
	}
	c.starts[topic.Name] = make(map[int32]kafka.Commit)
	for partition, offset := range starts {
		c.starts[topic.Name][int32(partition)] = kafka.Commit{Offset: offset}
	}
	if !input.Table {
		return nil, nil
	}
	return offsetsOf(ctx, c.Client, topic, kafka.LastStable)
}

func offsetsOf(ctx context.Context, client *kafka.Client, topic kafka.Topic, edge kafka.Edge) (offsets []int64, err error) {
	found := client.Offsets(ctx, []kafka.Topic{topic}, edge)
	for _, partition := range topic.Partitions {
		offset := found[kafka.TopicPartition{Topic: topic.Name, Partition: partition.ID}]
		if offset.Err != nil {
			return nil, fmt.Errorf("find the offsets of topic %q, partition %d: %w", topic.Name, partition.ID, offset.Err)
		}
		offsets = append(offsets, offset.At)
	}
	return offsets, nil
}
