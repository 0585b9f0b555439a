package schema

import (
	"context"
	"errors"
	"maps"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// declaredTopics is the topics whose formats are declared, kept in order from one page to the next.
type declaredTopics struct {
	seq      uint64 // of the journal, when the rest was last checked
	names    []string
	doubtful []string // the names of which the journal has no topic
	sights   entity.Sights[[]string]
}

// renew catches up with the journal, and returns the doubtful names.
func (d *declaredTopics) renew(seq uint64, e state.Environment) []string {
	if seq == d.seq {
		return d.doubtful
	}
	if len(d.names) != len(e.Formats) || slices.ContainsFunc(d.names, func(name string) bool { _, has := e.Formats[name]; return !has }) {
		d.names = slices.Sorted(maps.Keys(e.Formats))
		d.sights.Forget()
	}
	d.seq, d.doubtful = seq, nil
	for _, name := range d.names {
		if _, has := e.Topics[name]; !has {
			d.doubtful = append(d.doubtful, name)
		}
	}
	return d.doubtful
}

// listDeclarations leaves out those of topics that came and went between two sweeps.
func (s *schemas) listDeclarations(m *message.ListDeclarations) {
	const needed = message.ShowTopic | message.ViewTopicMetadata
	doubtful := journal.Fold(s.self.Journal(), func(all *state.State) []string {
		return s.declaredTopics.renew(all.Seq, all.Environment(s.Environment))
	})
	names := s.declaredTopics.sights.For(m.Caller, func() []string {
		return message.Permitted(m.Caller, needed, s.declaredTopics.names, func(name string) string { return name })
	})
	entity.Go(s.self, m, func(ctx context.Context) (list message.Paged[message.TopicFormats], _ error) {
		ctx, cancel := context.WithTimeout(ctx, kafkaPatience)
		defer cancel()
		for _, topic := range doubtful {
			if i, shown := slices.BinarySearch(names, topic); shown && errors.Is(s.exists(ctx, topic), message.NotFound) {
				names = slices.Concat(names[:i], names[i+1:])
			}
		}
		page := message.Cut(names, m.Page)
		for _, topic := range page.Items {
			if declared := s.declared(topic); declared != nil {
				list.Items = append(list.Items, asDeclared(topic, *declared))
			}
		}
		list.Total = page.Total
		return list, nil
	}, m.Answer)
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
