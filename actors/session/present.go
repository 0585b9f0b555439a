package session

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/sql/assist"
	"loupe/actors/message"
)

// lookPatience keeps an editor responsive while Kafka is not.
const lookPatience = 2 * time.Second

func (a *agent) present(ctx context.Context, m *message.PresentQuery) message.Presentation {
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	present := assist.Present
	if m.Processor {
		present = assist.PresentProcessor
	}
	return present(m.SQL, m.Caret, a.Limits, assist.Catalog{
		Topics: func() []string {
			topics, _ := ask(ctx, a, &message.ListTopics{}) // without them there are fewer suggestions
			return mapped(topics.Items, func(topic *message.TopicView) string { return topic.Name })
		},
		IsAbsent: func(topic string) bool {
			if !a.caller.Can(message.ShowTopic, topic) {
				return false
			} else if _, err := ask(ctx, a, &message.GetTopic{Name: topic}); !errors.Is(err, message.NotFound) {
				return false
			}
			_, err := a.Source.Client.Topic(ctx, topic) // it may be newer than the last sweep
			return errors.Is(err, message.NotFound)
		},
		Formats: func(topic string) (formats message.TopicFormats) {
			if a.sessions.RequireOnRecords(a.caller, topic, message.QueryTopic) == nil {
				formats, _ = ask(ctx, a, &message.GetFormats{Topic: topic})
			}
			return formats
		},
	})
}
