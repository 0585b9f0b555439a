package schema

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	// kafkaPatience is how long Kafka gets to answer a question that the journal can answer too.
	kafkaPatience = 2 * time.Second
	longestName   = 249 // of a topic
)

// topicID asks Kafka first, because the journal learns late of what others create or replace.
// The journal stands in while Kafka is down, or while a broker has yet to hear of a new topic.
func (s *schemas) topicID(ctx context.Context, name string) (string, error) {
	if name == "" || len(name) > longestName {
		return "", message.NoSuchTopic(name)
	}
	journalled := s.journalledTopic(name)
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
	if s.journalledTopic(topic) == nil {
		_, err = s.topicID(ctx, topic)
	}
	return err
}

func (s *schemas) declaredOrNone(topic string) event.Formats {
	return entity.Slice(s.self, func(e state.Environment) event.Formats { return e.Formats[topic] })
}

func (s *schemas) declared(topic string) *event.Formats {
	return entity.Slice(s.self, func(e state.Environment) *event.Formats { return entry(e.Formats, topic) })
}

func (s *schemas) journalledTopic(topic string) *event.Topic {
	return entity.Slice(s.self, func(e state.Environment) *event.Topic { return entry(e.Topics, topic) })
}

func entry[T any](all map[string]T, name string) *T {
	if one, ok := all[name]; ok {
		return &one
	}
	return nil
}
