package state

import (
	"strings"
	"testing"

	"loupe/journal/event"
)

func TestDeclarationLastsAsLongAsItsOwnTopic(t *testing.T) {
	// A step is a verb and, after a colon, a topic id.
	draft := func(step string) event.Draft {
		topic, formats := event.TopicSubject("test", "orders"), event.FormatsSubject("test", "orders")
		switch verb, id, _ := strings.Cut(step, ":"); verb {
		case "create":
			return event.CreateTopic.Succeeded.New(topic, event.External, event.Change[event.Topic]{After: &event.Topic{ID: id}})
		case "reconfigure":
			return event.ReconfigureTopic.Succeeded.New(topic, event.External, event.Change[event.Topic]{After: &event.Topic{ID: id}})
		case "delete":
			return event.DeleteTopic.Succeeded.New(topic, event.External, event.Change[event.Topic]{})
		case "declare":
			return event.FormatsDeclared.New(formats, "admin", event.Change[event.Formats]{After: &event.Formats{TopicID: id}})
		case "remove":
			return event.FormatsRemoved.New(formats, "admin", event.Change[event.Formats]{})
		}
		return event.ClusterAccepted.New(event.ClusterSubject("test"), "admin", event.ClusterIdentity{ClusterID: "new"})
	}
	for story, want := range map[string]bool{
		"create:a declare:a reconfigure:a":          true,
		"declare:a create:a":                        true,
		"create:a declare:b delete create:b":        true,
		"declare create":                            true,
		"create:a declare:a remove":                 false,
		"create:a declare:a delete":                 false,
		"create:a declare:b delete create:b delete": false,
		"declare:a create:b":                        false,
		"create declare delete create":              false,
		"create:a declare:a accept":                 false,
	} {
		s := New()
		for step := range strings.FieldsSeq(story) {
			if err := s.Apply(event.Event{Draft: draft(step)}); err != nil {
				t.Fatal(err)
			}
		}
		if _, got := s.Environment("test").Formats["orders"]; got != want {
			t.Errorf("%s: declared is %t", story, got)
		}
	}
}
