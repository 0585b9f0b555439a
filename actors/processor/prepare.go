package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"loupe/actors/internal/entity"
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
			// A runner whose clock is ahead would otherwise be refused, or hold back compaction.
			configs["cleanup.policy"], configs["message.timestamp.type"] = "compact", "LogAppendTime"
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
