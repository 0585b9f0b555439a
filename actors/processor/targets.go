package processor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream/shape"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (c *creation) describeTargets(ctx context.Context, sources []shape.Topic) error {
	topics, existing := make(map[string]event.ProcessorTopic), make(map[string]shape.Topic)
	for _, target := range c.plan.Targets() {
		name := target.Topic.Text
		if _, described := topics[name]; described {
			continue
		}
		topic, err := c.describeTarget(ctx, target)
		if err != nil {
			return err
		} else if topics[name] = topic; c.isNew(name) {
			continue
		} else if existing[name], err = c.formatsOf(ctx, name); err != nil {
			return err
		}
	}
	shaped, err := shape.Targets(ctx, c.plan, c.Formats, sources, existing)
	if err != nil {
		return err
	}
	layout := &c.definition.Layout
	for _, target := range shaped {
		target.Partitions, target.Configs = topics[target.Name].Partitions, topics[target.Name].Configs
		layout.Targets = append(layout.Targets, target.ProcessorTopic)
		if err := c.prepareDeclaration(ctx, target.Declare); err != nil {
			return err
		}
	}
	if c.plan.DeadLetters != nil {
		layout.Targets = append(layout.Targets, topics[c.plan.DeadLetters.Topic.Text])
	}
	return nil
}

func (c *creation) isNew(name string) bool {
	return slices.ContainsFunc(c.newTargets, func(topic message.NewTopic) bool { return topic.Name == name })
}

func (c *creation) describeTarget(ctx context.Context, target plan.Target) (described event.ProcessorTopic, err error) {
	name := target.Topic.Text
	described = event.ProcessorTopic{Name: name, Configs: make(map[string]string)}
	switch topic, err := c.Client.Topic(ctx, name); {
	case errors.Is(err, message.NotFound) && target.Create != nil:
		if err := c.prepareTarget(ctx, target.Create, &described); err != nil {
			return described, err
		}
	case errors.Is(err, message.NotFound):
		return described, target.Topic.Errorf("%v; create it, or begin with SET defaults.topic.autocreate=true", err)
	case errors.Is(err, message.Invalid):
		return described, target.Topic.Errorf("%v", err)
	case err != nil:
		return described, err
	default:
		configs := c.Client.TopicConfigs(ctx, []string{name})[name]
		if configs.Err != nil && !errors.Is(configs.Err, message.Forbidden) { // then only the broker checks records
			return described, fmt.Errorf("read the configs of topic %q: %w", name, configs.Err)
		}
		for _, entry := range configs.Entries {
			described.Configs[entry.Name] = entry.Value
		}
		described.Partitions = int32(len(topic.Partitions))
	}
	maps.DeleteFunc(described.Configs, func(key, _ string) bool { return !decidesAcceptance(key) })
	policy, known := described.Configs["cleanup.policy"]
	if err := c.self.Erasable(name, false); err != nil && (!known || strings.Contains(policy, "compact")) {
		return described, fmt.Errorf("a processor's record without a value would delete its key: %w", err)
	}
	return described, nil
}

func decidesAcceptance(key string) bool {
	return key == "cleanup.policy" || key == "max.message.bytes" || key == "compression.type" || strings.HasPrefix(key, "message.timestamp.")
}

// prepareTarget has the topics actor judge the caller's right to the topic, and the topic by the policy.
func (c *creation) prepareTarget(ctx context.Context, create *plan.Create, described *event.ProcessorTopic) error {
	topic := message.NewTopic{
		OnTopic:     message.OnTopic{Name: described.Name, DryRun: true},
		TopicLayout: message.TopicLayout{Partitions: create.Partitions, Replication: create.Replication, Configs: create.Configs},
	}
	change, err := ask(ctx, c.processor, c.caller, new(topic))
	if err != nil {
		return err
	}
	defaults, err := ask(ctx, c.processor, c.steward(c.caller.User), &message.GetTopicDefaults{})
	if err != nil && !errors.Is(err, message.Forbidden) {
		return fmt.Errorf("read the broker's defaults for topics: %w", err)
	}
	for _, config := range defaults {
		described.Configs[config.Name] = config.Value
	}
	maps.Copy(described.Configs, change.After.Configs)
	described.Partitions = change.After.Partitions
	topic.DryRun, topic.Partitions = false, new(int64(described.Partitions)) // the layout counts on them
	c.newTargets = append(c.newTargets, topic)
	return nil
}

// declarer may say how a topic that is made for the processor is to be read, without a right of its own.
func (c *creation) declarer(topic string) message.Caller {
	caller := c.caller
	if c.isNew(topic) {
		caller.Grants |= message.UpdateMetadata
	}
	return caller
}

func (c *creation) prepareDeclaration(ctx context.Context, declaration *message.DeclareFormats) error {
	if declaration == nil {
		return nil
	}
	trial := *declaration
	trial.DryRun, c.declarations = true, append(c.declarations, *declaration)
	if _, err := ask(ctx, c.processor, c.declarer(trial.Topic), &trial); err != nil {
		return fmt.Errorf("declare the formats of topic %q: %w", trial.Topic, err)
	}
	return nil
}
