// Package shape decides, when a processor is created, in which formats and schemas it writes.
// Start with [Targets].
package shape

import (
	"context"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Topic is what is known of a topic's formats.
type Topic struct {
	Name       string
	Key, Value serde.Description
	Declared   event.Formats // zero if there is no declaration
}

// TopicOf takes the answer to [message.GetFormats].
func TopicOf(found message.TopicFormats, declared event.Formats) Topic {
	return Topic{Name: found.Topic, Key: describe(found.Key, found.KeyFields), Value: describe(found.Value, found.ValueFields), Declared: declared}
}

func describe(format message.Format, fields []message.Field) serde.Description {
	d := serde.Description{Format: serde.Format(format.Type), Schema: format.Schema}
	for _, field := range fields {
		d.Fields = append(d.Fields, serde.Field(field))
	}
	return d
}

func (t Topic) part(part serde.Part) (found serde.Description, declared event.Format) {
	if part == serde.Key {
		return t.Key, t.Declared.Key
	}
	return t.Value, t.Declared.Value
}

// Target is how one INSERT writes.
type Target struct {
	// ProcessorTopic has the name and the formats, and nothing that only Kafka knows.
	event.ProcessorTopic
	// Declare must be asked once the topic exists, unless it is nil. Only a topic's first INSERT has one.
	Declare *message.DeclareFormats
}

// Targets returns an entry for each INSERT. existing has those of their topics that exist.
// It changes nothing. A refusal is a *message.SQLError.
func Targets(ctx context.Context, p *plan.Processor, formats *serde.Formats, sources []Topic, existing map[string]Topic) ([]Target, error) {
	inputs := &inputs{formats: formats, topics: sources}
	results := make([][2]plan.Result, len(p.Outputs))
	keys, values := make(map[string]*slot), make(map[string]*slot)
	for i, o := range p.Outputs {
		if results[i][0], results[i][1] = o.From.Results(inputs.types(ctx)); inputs.err != nil {
			return nil, inputs.err
		}
		name := o.Topic.Text
		if keys[name] == nil {
			keys[name], values[name] = newSlot(formats, name, serde.Key, existing[name]), newSlot(formats, name, serde.Value, existing[name])
		}
		if err := keys[name].store(o.Key); err != nil {
			return nil, err
		} else if err := values[name].store(o.Value); err != nil {
			return nil, err
		}
	}
	targets := make([]Target, len(p.Outputs))
	for i, o := range p.Outputs {
		key, value, target := keys[o.Topic.Text], values[o.Topic.Text], &targets[i]
		first := !key.decided
		var err error
		if target.CopiesKey, err = key.write(ctx, results[i][0], inputs.source(ctx, results[i][0].From, serde.Key)); err != nil {
			return nil, err
		} else if target.CopiesValue, err = value.write(ctx, results[i][1], inputs.source(ctx, results[i][1].From, serde.Value)); err != nil {
			return nil, err
		}
		target.Name, target.Key, target.Value = o.Topic.Text, key.format(), value.format()
		if first && (key.declare || value.declare) {
			target.Declare = &message.DeclareFormats{Topic: target.Name, Key: key.declaration(), Value: value.declaration(), Register: key.register || value.register}
		}
	}
	return targets, nil
}
