package state

import (
	"maps"
	"strings"

	"loupe/journal/event"
)

func init() {
	on(event.TopicAnnotated, foldNotes)
	on(event.SubjectAnnotated, foldNotes)
	on(event.DeleteSubject.Succeeded, func(s *State, e event.Event, _ event.Change[event.SubjectVersions]) {
		delete(s.of(e).Notes, event.SubjectNotesPrefix+e.Name())
	})
}

func foldNotes(s *State, e event.Event, change event.Change[event.Notes]) {
	keep(s.of(e).Notes, e.Name(), change.After)
}

// endNotes is endFormats for notes.
func (e *Environment) endNotes(name string, after *event.Topic) {
	if e.ends(name, e.Notes[name].TopicID, after) {
		delete(e.Notes, name)
	}
}

// clearTopicNotes spares those of subjects, since the registry outlasts the cluster.
func (e *Environment) clearTopicNotes() {
	maps.DeleteFunc(e.Notes, func(name string, _ event.Notes) bool { return !strings.HasPrefix(name, event.SubjectNotesPrefix) })
}
