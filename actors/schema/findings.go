package schema

import (
	"context"
	"maps"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// exactFor is how long a finding serves those who write by it or show its fields. It spares
	// Kafka a read for each key that is pressed in an editor.
	exactFor = 3 * time.Second
	// keptFor is how long a finding outlasts its last refresh, so that deleted topics leave nothing.
	keptFor = 24 * time.Hour
)

// finding is what a detection found. It holds no record content, but field names come from records.
type finding struct {
	formats  message.TopicFormats
	topicID  string
	declared event.Formats // what it completes

	at          time.Time
	fromRecords bool
	hasFields   bool
	failed      bool  // formats is what was known before
	written     int64 // the sum of the topic's end offsets, as a sweep had them before the detection
}

// concerns is false once the topic is replaced or declared anew. A nil finding concerns nothing.
func (f *finding) concerns(topicID string, declared event.Formats) bool {
	return f != nil && f.topicID == topicID && f.declared == declared
}

func (s *schemas) getFormats(m *message.GetFormats) {
	last := s.findings[m.Topic]
	entity.Go(s.self, m, func(ctx context.Context) (*finding, error) {
		ctx, cancel := context.WithTimeout(ctx, detectionPatience)
		defer cancel()
		if err := s.exists(ctx, m.Topic); err != nil {
			return nil, err
		}
		topic, err := s.open(ctx, m.Topic)
		if err != nil {
			return nil, err
		}
		declared := s.declaredOrNone(m.Topic)
		if last.concerns(topic.Topic().ID.String(), declared) && last.hasFields && last.fromRecords && time.Since(last.at) < exactFor {
			return last, nil
		}
		return s.detect(ctx, topic, declared)
	}, func(found *finding, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		s.findings[m.Topic] = found
		formats := found.formats
		if s.self.RequireOnRecords(m.Caller, m.Topic, message.QueryTopic) != nil {
			formats = withSchemaFieldsOnly(formats)
		}
		m.Reply(formats)
	})
}

// withSchemaFieldsOnly drops the fields that only records could have told.
func withSchemaFieldsOnly(formats message.TopicFormats) message.TopicFormats {
	if formats.Key.Schema == "" {
		formats.KeyFields = nil
	}
	if formats.Value.Schema == "" {
		formats.ValueFields = nil
	}
	return formats
}

func (s *schemas) forgetOldFindings() {
	maps.DeleteFunc(s.findings, func(_ string, f *finding) bool { return time.Since(f.at) > keptFor })
	s.self.After(keptFor/24, s.forgetOldFindings)
}
