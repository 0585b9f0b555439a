package state

import (
	"strings"
	"time"

	"loupe/journal/event"
)

// Connection is a connection as it was last saved.
type Connection struct {
	event.Connection
	Stamp
}

// ConnectionKey is the key of a connection, whose name is unique ignoring case.
func ConnectionKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Channel is a channel as it was last saved, and what its service has refused.
type Channel struct {
	event.Channel
	Stamp
	CreatedSeq  uint64            `json:"createdSeq"`
	Refused     int64             `json:"refused,omitempty"`
	LastRefusal event.Undelivered `json:"lastRefusal,omitzero"`
	RefusedAt   time.Time         `json:"refusedAt,omitzero"`
}

func init() {
	on(event.ConnectionCreated, foldConnection)
	on(event.ConnectionChanged, foldConnection)
	on(event.ConnectionDeleted, foldConnection)

	on(event.ChannelCreated, foldChannel)
	on(event.ChannelChanged, foldChannel)
	on(event.ChannelDeleted, foldChannel)
	on(event.ChannelRefused, func(s *State, e event.Event, refusal event.Undelivered) {
		if channel, ok := s.Channels[e.Name()]; ok {
			channel.Refused, channel.LastRefusal, channel.RefusedAt = channel.Refused+1, refusal, e.Time
			s.Channels[e.Name()] = channel
		}
	})
}

func foldConnection(s *State, e event.Event, change event.Change[event.Connection]) {
	var stamp Stamp
	if change.Before != nil {
		stamp = s.Connections[ConnectionKey(change.Before.Name)].Stamp
		delete(s.Connections, ConnectionKey(change.Before.Name))
	}
	if change.After != nil {
		s.Connections[ConnectionKey(change.After.Name)] = Connection{Connection: *change.After, Stamp: stamp.after(e)}
	}
}

func foldChannel(s *State, e event.Event, change event.Change[event.Channel]) {
	if change.After == nil {
		delete(s.Channels, e.Name())
		return
	}
	channel, exists := s.Channels[e.Name()]
	if !exists {
		channel.CreatedSeq = e.Seq
	}
	channel.Channel, channel.Stamp = *change.After, channel.after(e)
	s.Channels[e.Name()] = channel
}
