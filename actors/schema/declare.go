package schema

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	// kafkaPatience is how long Kafka gets to answer a question that the journal can answer too.
	kafkaPatience = 2 * time.Second
	longestName   = 249 // of a topic
)

// declare checks outside a turn, so that a slow registry holds up only those who need it.
func (s *schemas) declare(m *message.DeclareFormats) {
	entity.Go(s.self, m, func(ctx context.Context) (event.Formats, error) { return s.check(ctx, m) }, func(wanted event.Formats, err error) {
		if err != nil || m.DryRun {
			m.Answer(message.Done{}, err)
			return
		}
		s.change(m, &m.Call, func(ctx context.Context) error {
			for _, spec := range toRegister(m, wanted) {
				if _, err := s.register(ctx, m.Caller.User, spec.Subject(), schemaOf(spec), spec.Topic); err != nil {
					return err
				}
			}
			return s.record(event.FormatsDeclared, m.Caller.User, m.Topic, &wanted)
		})
	})
}

func (s *schemas) remove(m *message.RemoveFormats) {
	if s.declared(m.Topic) == nil {
		entity.Go(s.self, m, func(ctx context.Context) (message.Done, error) { return message.Done{}, s.exists(ctx, m.Topic) }, m.Answer)
		return
	}
	s.change(m, &m.Call, func(ctx context.Context) error {
		if err := s.keepsMasks(ctx, m.Caller, m.Topic, event.Formats{}); err != nil {
			return err
		}
		return s.record(event.FormatsRemoved, m.Caller.User, m.Topic, nil)
	})
}

func (s *schemas) change(asked message.Asked, call *message.Call[message.Done], work func(context.Context) error) {
	entity.Turn(s.self, asked, func(ctx context.Context) (message.Done, error) { return message.Done{}, work(ctx) }, func(done message.Done, err error) {
		call.Answer(done, err)
		s.settleSoon()
	})
}

// record writes nothing if nothing changes. It belongs in a turn.
func (s *schemas) record(t event.Type[event.Change[event.Formats]], user, topic string, after *event.Formats) error {
	before := s.declared(topic)
	if before == after || before != nil && after != nil && *before == *after {
		return nil
	}
	return s.self.Record(t.New(event.FormatsSubject(s.Environment, topic), user, event.Change[event.Formats]{Before: before, After: after}))
}

// check returns the declaration as it is to be stored. It tries both parts before either is
// registered, so that a bad value leaves no key behind.
func (s *schemas) check(ctx context.Context, m *message.DeclareFormats) (wanted event.Formats, err error) {
	if !m.DryRun {
		if wanted.TopicID, err = s.topicID(ctx, m.Topic); err != nil {
			return wanted, err
		}
	}
	if wanted.Key, err = s.checkPart(ctx, m.Topic, serde.Key, m.Key); err != nil {
		return wanted, fmt.Errorf("the key's format: %w", err)
	}
	if wanted.Value, err = s.checkPart(ctx, m.Topic, serde.Value, m.Value); err != nil {
		return wanted, fmt.Errorf("the value's format: %w", err)
	}
	if err := s.keepsMasks(ctx, m.Caller, m.Topic, wanted); err != nil {
		return wanted, err
	}
	for _, spec := range toRegister(m, wanted) {
		if err := mayRegister(m.Caller, m.Topic); err != nil {
			return wanted, err
		} else if err := s.checkRegistrable(ctx, spec); err != nil {
			return wanted, err
		}
	}
	return wanted, nil
}

// mayRegister keeps a declaration from being a way into the registry for those who have no other.
func mayRegister(caller message.Caller, topic string) error {
	if caller.Can(message.UpdateSchema, topic) {
		return nil
	}
	return caller.RequireOnTopic(topic, message.ManageSchemaRegistry)
}

func (s *schemas) checkPart(ctx context.Context, topic string, part serde.Part, given message.Format) (event.Format, error) {
	if given == (message.Format{}) {
		return event.Format{}, nil
	}
	format, err := serde.ParseFormat(given.Type)
	if err != nil {
		return event.Format{}, err
	}
	spec := serde.Spec{Topic: topic, Part: part, Format: format, Schema: strings.TrimSpace(strings.TrimPrefix(given.Schema, "\ufeff"))}
	return event.Format{Type: string(format), Schema: spec.Schema}, s.Formats.Check(ctx, spec)
}

// topicID asks Kafka first, because the journal learns late of what others create or replace.
// The journal stands in while Kafka is down, or while a broker has yet to hear of a new topic.
func (s *schemas) topicID(ctx context.Context, name string) (string, error) {
	if name == "" || len(name) > longestName {
		return "", message.NoSuchTopic(name)
	}
	journalled := s.journalled(name)
	if journalled != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, kafkaPatience)
		defer cancel()
	}
	topic, err := s.Source.Client.Topic(ctx, name)
	switch {
	case err == nil:
		return topic.ID.String(), nil
	case journalled != nil:
		return journalled.ID, nil
	case errors.Is(err, message.Invalid):
		return "", message.NoSuchTopic(name) // no topic can have this name
	}
	return "", err
}

// exists asks Kafka only about a topic that the journal lacks.
func (s *schemas) exists(ctx context.Context, topic string) (err error) {
	if s.journalled(topic) == nil {
		_, err = s.topicID(ctx, topic)
	}
	return err
}

func (s *schemas) declaration(ctx context.Context, topic string) (none message.TopicFormats, err error) {
	if err := s.exists(ctx, topic); err != nil {
		return none, err
	} else if declared := s.declared(topic); declared != nil {
		return asDeclared(topic, *declared), nil
	}
	return none, message.NotFound.Errorf("no formats are declared for topic %q, so they are detected", topic)
}

func asDeclared(topic string, declared event.Formats) message.TopicFormats {
	return message.TopicFormats{
		Topic: topic, Key: message.Format(declared.Key), Value: message.Format(declared.Value),
		Declared: declared.Key.Type != "" || declared.Value.Type != "",
	}
}

func (s *schemas) declaredOrNone(topic string) event.Formats {
	return entity.Slice(s.self, func(e state.Environment) event.Formats { return e.Formats[topic] })
}

func (s *schemas) declared(topic string) *event.Formats {
	return entity.Slice(s.self, func(e state.Environment) *event.Formats { return entry(e.Formats, topic) })
}

func (s *schemas) journalled(topic string) *event.Topic {
	return entity.Slice(s.self, func(e state.Environment) *event.Topic { return entry(e.Topics, topic) })
}

func entry[T any](all map[string]T, name string) *T {
	if one, ok := all[name]; ok {
		return &one
	}
	return nil
}
