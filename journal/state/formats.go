package state

import "loupe/journal/event"

func init() {
	on(event.FormatsDeclared, foldFormats)
	on(event.FormatsRemoved, foldFormats)
}

func foldFormats(s *State, e event.Event, change event.Change[event.Formats]) {
	keep(s.of(e).Formats, e.Name(), change.After)
}

// endFormats drops a declaration whose topic is gone, given what the topic is about to become.
func (e *Environment) endFormats(name string, after *event.Topic) {
	if e.ends(name, e.Formats[name].TopicID, after) {
		delete(e.Formats, name)
	}
}

// ends reports whether a change shows that the topic with the id meant is gone. The journal
// learns of outside changes late, so a deletion may be that of an older topic than the one meant,
// and a creation may be that of the very one.
func (e *Environment) ends(name, meant string, after *event.Topic) bool {
	another := func(id string) bool { return id != "" && meant != "" && id != meant }
	before, known := e.Topics[name]
	return after == nil && !another(before.ID) || after != nil && !known && another(after.ID)
}
