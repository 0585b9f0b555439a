package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/internal/stream/flow"
	"loupe/actors/internal/stream/shape"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// prepare fills the layout, and tries every step without taking it.
func (c *creation) prepare(ctx context.Context) (err error) {
	if err := c.checkRights(); err != nil {
		return err
	} else if err := c.checkGroup(ctx); err != nil {
		return err
	}
	sources, err := c.describeSources(ctx)
	if err != nil {
		return err
	} else if err := c.checkMasks(sources); err != nil {
		return err
	} else if err := c.describeTargets(ctx, sources); err != nil {
		return err
	} else if c.definition.Layout, err = flow.Lay(c.plan, c.definition.Layout); err != nil {
		return err
	} else if _, err := c.topology(c.self, c.definition); err != nil {
		return err
	}
	for _, note := range c.plan.Notes {
		c.definition.Notes = append(c.definition.Notes, fmt.Sprintf("line %d, column %d: %s", note.From.Line, note.From.Column, note.Text))
	}
	if c.closesCycle() {
		c.definition.Notes = append(c.definition.Notes, "other processors lead its output back to its sources, so records may go round for ever")
	}
	return c.prepareInternal(ctx)
}

// ofNewTopic is what only a target that does not exist yet needs.
const ofNewTopic = message.CreateTopic | message.UpdateMetadata | message.UpdateSchema

// checkRights comes before any look at Kafka, so that no answer tells whether a hidden topic exists.
func (c *creation) checkRights() error {
	for _, need := range c.plan.Needs() {
		if err := c.caller.Require(message.ManageSQLProcessors|message.ShowTopic, need.Topic.Text); err != nil {
			return err
		} else if err := c.self.RequireOnRecords(c.caller, need.Topic.Text, need.Permission&^ofNewTopic|message.ShowTopic); err != nil {
			return err
		}
	}
	return nil
}

func (c *creation) checkGroup(ctx context.Context) error {
	if c.definition.AppID == "" {
		return nil
	}
	group := c.definition.Layout.Group
	inUse := message.Conflict.Errorf("appId %q is in use: a processor needs a consumer group of its own", group)
	for _, other := range allStored(c.self) {
		if other.Layout.Group == group {
			return inUse
		}
	}
	for _, open := range c.self.OpenInEnvironment(isProcessorEvent) {
		if request, _ := event.CreateProcessor.Requested.Data(open); request.Intended != nil && request.Intended.Layout.Group == group {
			return inUse
		}
	}
	if _, err := c.Client.Group(ctx, group); err == nil {
		return inUse
	} else if !errors.Is(err, message.NotFound) {
		return err
	}
	return nil
}

// find gives the error for a topic that does not exist, or cannot, its place in the text.
func (c *creation) find(ctx context.Context, name syntax.Name) (kafka.Topic, error) {
	topic, err := c.Client.Topic(ctx, name.Text)
	if errors.Is(err, message.NotFound) || errors.Is(err, message.Invalid) {
		err = name.Errorf("%v", err)
	}
	return topic, err
}

func (c *creation) formatsOf(ctx context.Context, topic string) (shape.Topic, error) {
	asker := c.caller // whoever may read or write needs the formats
	asker.Grants |= message.ViewTopicMetadata
	found, err := ask(ctx, c.processor, asker, &message.GetFormats{Topic: topic})
	if err != nil {
		return shape.Topic{}, fmt.Errorf("find the formats of topic %q: %w", topic, err)
	}
	declared, _ := declaredIn(c.self)(topic)
	return shape.TopicOf(found, declared), nil
}

func declaredIn(self *entity.Self) func(topic string) (event.Formats, bool) {
	return func(topic string) (event.Formats, bool) {
		declared := entity.Slice(self, func(e state.Environment) event.Formats { return e.Formats[topic] })
		return declared, declared != event.Formats{}
	}
}

func (c *creation) describeSources(ctx context.Context) (described []shape.Topic, err error) {
	c.sources, c.starts = make(map[string]kafka.Topic), make(map[string]map[int32]kafka.Commit)
	for _, input := range c.plan.Sources() {
		topic, err := c.find(ctx, input.Topic)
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

// internalRecordBytes is far above a source's usual limit: state and shuffles hold decoded records, with more beside them.
const internalRecordBytes = 64 << 20

func (c *creation) prepareInternal(ctx context.Context) error {
	var replication int64
	for _, source := range c.sources {
		replication = max(replication, int64(len(source.Partitions[0].Replicas)))
	}
	for _, internal := range c.definition.Layout.Internal {
		if !message.IsProcessorTopic(internal.Name) {
			return fmt.Errorf("the internal topic %q is not named like one, and so would be readable", internal.Name)
		}
		configs := map[string]string{
			"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1",
			"message.timestamp.type": "CreateTime", "max.message.bytes": strconv.Itoa(internalRecordBytes),
		}
		if internal.Changelog {
			configs["cleanup.policy"] = "compact"
		}
		topic := message.NewTopic{
			OnTopic:     message.OnTopic{Name: internal.Name, ForProcessor: true},
			TopicLayout: message.TopicLayout{Partitions: new(int64(internal.Partitions)), Replication: &replication, Configs: configs},
		}
		c.internal = append(c.internal, topic)
		topic.DryRun = true // a topic that exists is refused here, so that no deletion can take another's
		if _, err := ask(ctx, c.processor, c.steward(c.caller.User), &topic); err != nil {
			return fmt.Errorf("the processor's internal topic: %w", err)
		}
	}
	return nil
}

// closesCycle follows only the processors that the caller may see.
func (c *creation) closesCycle() bool {
	reached, others := event.TopicNames(c.definition.Layout.Targets), allStored(c.self)
	isReached := func(topic event.ProcessorTopic) bool { return slices.Contains(reached, topic.Name) }
	for grown := true; grown; {
		grown = false
		for name, other := range others {
			if c.caller.CanSeeProcessor(other.Processor) && slices.ContainsFunc(other.Layout.Sources, isReached) {
				reached, grown = append(reached, event.TopicNames(other.Layout.Targets)...), true
				delete(others, name)
			}
		}
	}
	return slices.ContainsFunc(c.definition.Layout.Sources, isReached)
}
