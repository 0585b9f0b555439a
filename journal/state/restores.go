package state

import "loupe/journal/event"

func init() {
	// A token that was revoked after the backup must not come back to life.
	on(event.JournalRestored, func(s *State, _ event.Event, _ event.Restoration) {
		clear(s.Logins)
		clear(s.ServiceTokens)
	})
}
