package state

import "loupe/journal/event"

func init() {
	on(event.DeleteGroup.Succeeded, func(s *State, e event.Event, _ event.Change[event.Commits]) { delete(s.of(e).Groups, e.Name()) })
}
