package session

import (
	"context"
	"fmt"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// create tries the formats first, so that a mistake in them leaves no topic behind.
func (a *agent) create(ctx context.Context, s *plan.Create) (outcome, error) {
	name := s.Topic.Text
	exists := outcome{info: fmt.Sprintf("topic %s already exists", name)}
	if _, err := a.Source.Client.Topic(ctx, name); err == nil && s.IfNotExists {
		return exists, nil
	} else if err == nil {
		return outcome{}, message.Conflict.Errorf("topic %q already exists", name)
	}
	key, err := a.formatOf(name, serde.Key, s.Key)
	if err != nil {
		return outcome{}, err
	}
	value, err := a.formatOf(name, serde.Value, s.Value)
	if err != nil {
		return outcome{}, err
	}
	declare := func(ctx context.Context, dryRun bool) error {
		if key.Type+value.Type == "" {
			return nil
		}
		_, err := ask(ctx, a, &message.DeclareFormats{Topic: name, Key: key, Value: value, Register: true, DryRun: dryRun})
		return err
	}
	if err := declare(ctx, true); err != nil {
		return outcome{}, err
	}
	ctx, cancel := toTheEnd(ctx)
	defer cancel()
	layout := message.TopicLayout{Partitions: s.Partitions, Replication: s.Replication, Configs: s.Configs}
	_, err = ask(ctx, a, &message.NewTopic{OnTopic: message.OnTopic{Name: name}, TopicLayout: layout})
	if message.KindOf(err) == message.Conflict && s.IfNotExists {
		return exists, nil
	} else if err != nil {
		return outcome{}, err
	} else if err := declare(ctx, false); err != nil {
		return outcome{}, fmt.Errorf("topic %q was created, but its formats are not declared: %w", name, err)
	}
	return outcome{info: fmt.Sprintf("topic %s created", name)}, nil
}

func (a *agent) formatOf(topic string, part serde.Part, layout plan.Layout) (message.Format, error) {
	format := message.Format{Type: string(layout.Format)}
	if layout.Fields == nil {
		return format, nil
	}
	var err error
	if format.Schema, err = a.Formats.SchemaFor(serde.Spec{Topic: topic, Part: part, Format: layout.Format}, layout.Fields); err != nil {
		return format, layout.At.Errorf("the %s: %v", part, err)
	}
	return format, nil
}
