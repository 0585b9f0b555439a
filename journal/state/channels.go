package state

import "loupe/journal/event"

// Channel is a channel as it was last saved.
type Channel struct {
	event.Channel
	Stamp
}
