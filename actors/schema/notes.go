package schema

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Notes are held in memory and sent with every list.
const (
	longestDescription = 10_000 // characters
	longestTag         = 255
	mostTags           = 100
)

func (s *schemas) mayAnnotate(m *message.SetNotes) error {
	switch caller := m.Caller; {
	case m.Subject != "":
		return cmp.Or(caller.Require(message.UpdateMetadata|message.ViewSchemaRegistry|message.ShowTopic, message.SubjectTopic(m.Subject)), caller.RequireIntent())
	case m.OfNewTopic:
		return cmp.Or(caller.RequireOnRecords(m.Topic, message.CreateTopic), caller.RequireIntent())
	}
	return s.mayChange(m.Caller, m.Topic)
}

// setNotes looks for the topic or subject outside a turn, as declare does.
func (s *schemas) setNotes(m *message.SetNotes) {
	given, err := tidyNotes(m)
	if err != nil || m.DryRun {
		m.Answer(message.Done{}, err)
		return
	}
	entity.Go(s.self, m, func(ctx context.Context) (topicID string, err error) {
		if m.Subject == "" {
			return s.topicID(ctx, m.Topic)
		}
		_, err = s.Registry.Latest(ctx, m.Subject)
		return "", err
	}, func(topicID string, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		given.TopicID = topicID
		s.change(m, &m.Call, func(context.Context) error { return s.recordNotes(m, given) })
	})
}

// tidyNotes trims the text, and drops tags that repeat.
func tidyNotes(m *message.SetNotes) (notes event.Notes, err error) {
	if m.Description != nil {
		notes.Description = strings.TrimSpace(*m.Description)
	}
	if utf8.RuneCountInString(notes.Description) > longestDescription {
		return notes, message.Invalid.Errorf("the description is longer than %d characters", longestDescription)
	} else if m.Tags == nil {
		return notes, nil
	} else if len(*m.Tags) > mostTags {
		return notes, message.Invalid.Errorf("there are more than %d tags", mostTags)
	}
	for i, tag := range *m.Tags {
		if tag = strings.TrimSpace(tag); tag == "" || utf8.RuneCountInString(tag) > longestTag {
			return notes, message.Invalid.Errorf("tag %d needs a name of 1 to %d characters", i+1, longestTag)
		} else if !slices.Contains(notes.Tags, tag) {
			notes.Tags = append(notes.Tags, tag)
		}
	}
	return notes, nil
}

// recordNotes writes nothing if nothing changes. It belongs in a turn.
func (s *schemas) recordNotes(m *message.SetNotes, after event.Notes) error {
	annotated, about, name := event.TopicAnnotated, event.TopicNotesSubject(s.Environment, m.Topic), m.Topic
	if m.Subject != "" {
		annotated, about, name = event.SubjectAnnotated, event.SubjectNotesSubject(s.Environment, m.Subject), event.SubjectNotesPrefix+m.Subject
	}
	var change event.Change[event.Notes]
	var before event.Notes
	if stored := entity.Slice(s.self, func(e state.Environment) *event.Notes { return entry(e.Notes, name) }); stored != nil && cmp.Or(stored.TopicID, after.TopicID) == after.TopicID {
		change.Before, before = stored, *stored
	}
	if m.Description == nil {
		after.Description = before.Description
	}
	if m.Tags == nil {
		after.Tags = before.Tags
	}
	if after.Description == before.Description && slices.Equal(after.Tags, before.Tags) {
		return nil
	} else if after.Description != "" || len(after.Tags) > 0 {
		change.After = &after
	}
	return s.self.Record(annotated.New(about, m.Caller.User, change))
}

// notes returns those of a topic, or of a subject under its prefix.
func (s *schemas) notes(name string) message.Notes {
	stored := entity.Slice(s.self, func(e state.Environment) event.Notes { return e.Notes[name] })
	return message.Notes{Description: stored.Description, Tags: stored.Tags}
}
