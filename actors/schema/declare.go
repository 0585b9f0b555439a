package schema

import (
	"context"
	"fmt"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// declare checks outside a turn, so that a slow registry holds up only those who need it.
func (s *schemas) declare(m *message.DeclareFormats) {
	entity.Go(s.self, m, func(ctx context.Context) (event.Formats, error) { return s.checkDeclaration(ctx, m) }, func(wanted event.Formats, err error) {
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
			return s.recordFormats(event.FormatsDeclared, m.Caller.User, m.Topic, &wanted)
		})
	})
}

func (s *schemas) removeFormats(m *message.RemoveFormats) {
	if s.declared(m.Topic) == nil {
		entity.Go(s.self, m, func(ctx context.Context) (message.Done, error) { return message.Done{}, s.exists(ctx, m.Topic) }, m.Answer)
		return
	}
	s.change(m, &m.Call, func(ctx context.Context) error {
		if err := s.keepsMasks(ctx, m.Caller, m.Topic, event.Formats{}); err != nil {
			return err
		}
		return s.recordFormats(event.FormatsRemoved, m.Caller.User, m.Topic, nil)
	})
}

func (s *schemas) change(asked message.Asked, call *message.Call[message.Done], work func(context.Context) error) {
	entity.Turn(s.self, asked, func(ctx context.Context) (message.Done, error) { return message.Done{}, work(ctx) }, func(done message.Done, err error) {
		call.Answer(done, err)
		s.settleSoon()
	})
}

// recordFormats writes nothing if nothing changes. It belongs in a turn.
func (s *schemas) recordFormats(t event.Type[event.Change[event.Formats]], user, topic string, after *event.Formats) error {
	before := s.declared(topic)
	if before == after || before != nil && after != nil && *before == *after {
		return nil
	}
	return s.self.Record(t.New(event.FormatsSubject(s.Environment, topic), user, event.Change[event.Formats]{Before: before, After: after}))
}

// checkDeclaration returns the declaration as it is to be stored. It tries both parts before either is
// registered, so that a bad value leaves no key behind.
func (s *schemas) checkDeclaration(ctx context.Context, m *message.DeclareFormats) (wanted event.Formats, err error) {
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
