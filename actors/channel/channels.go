// Package channel is the channels actor, which keeps connections and channels, and a deliverer
// for each channel.
package channel

import (
	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Spec describes the channels actor.
func Spec() entity.Spec {
	return entity.Spec{
		Name:    string(message.Channels),
		Subject: event.Subject{Stream: "channels/server"},
		Recover: func(self *entity.Self) entity.Receiver { return &channels{self: self} },
	}
}

type channels struct{ self *entity.Self }

func (c *channels) Receive(msg any) {
	switch m := msg.(type) {
	case *message.Beat:
		m.Reply(message.Done{})
	case *message.CheckAlertmanagers:
		m.Reply(nil)
	default:
		entity.Unexpected(m)
	}
}
