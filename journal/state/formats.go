package state

import "loupe/journal/event"

func init() {
	on(event.FormatsDeclared, foldFormats)
	on(event.FormatsRemoved, foldFormats)
}

func foldFormats(s *State, e event.Event, change event.Change[event.Formats]) {
	if change.After == nil {
		delete(s.of(e).Formats, e.Name())
	} else {
		s.of(e).Formats[e.Name()] = *change.After
	}
}

// endFormats drops a declaration whose topic is gone, given what the topic is about to become.
// The journal learns of outside changes late, so a deletion may be that of an older topic than
// the declared one, and a creation may be that of the declared one itself.
func (e *Environment) endFormats(name string, after *event.Topic) {
	declared := e.Formats[name]
	another := func(id string) bool { return id != "" && declared.TopicID != "" && id != declared.TopicID }
	before, known := e.Topics[name]
	if after == nil && !another(before.ID) || after != nil && !known && another(after.ID) {
		delete(e.Formats, name)
	}
}
