// Package channel is the channels actor, which keeps connections and channels, and a deliverer
// for each channel.
//
// The journal is the outbox: a deliverer follows it from its bookmark, and sends the alerts that
// name its channel, or to an audit channel every audit entry.
package channel

import (
	"context"
	"maps"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Spec describes the channels actor.
func Spec(environments []message.EnvironmentSettings) entity.Spec {
	alarm := &journalAlarm{queues: make(map[string]*alarmQueue)} // outlives a restart, which must not lose its resolve
	return entity.Spec{
		Name:    string(message.Channels),
		Subject: event.Subject{Stream: "channels/server"},
		Recover: func(self *entity.Self) entity.Receiver {
			c := &channels{self: self, store: store{self.Journal(), environments}, alarm: alarm, outboxes: make(map[string]*outbox)}
			c.align()
			c.watchJournal()
			return c
		},
	}
}

type channels struct {
	self     *entity.Self
	store    store
	alarm    *journalAlarm
	outboxes map[string]*outbox // by channel
}

func (c *channels) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListTemplates:
		m.Reply(serviceTemplates())
	case *message.ListConnections:
		m.Reply(c.store.connectionViews())
	case *message.ListChannels:
		outboxes := maps.Clone(c.outboxes)
		entity.Go(c.self, m, func(ctx context.Context) ([]message.ChannelView, error) {
			return c.store.channelViews(ctx, m, outboxes)
		}, m.Answer)
	case *message.PutConnection:
		if m.DryRun { // a slow probe must not hold up changes
			work(c, m, &m.Call, message.ManageConnections, editor.putConnection)
		} else {
			change(c, m, &m.Call, message.ManageConnections, editor.putConnection)
		}
	case *message.DeleteConnection:
		change(c, m, &m.Call, message.ManageConnections, editor.deleteConnection)
	case *message.PutChannel:
		change(c, m, &m.Call, m.Purpose.Managing(), editor.putChannel)
	case *message.DeleteChannel:
		change(c, m, &m.Call, m.Purpose.Managing(), editor.deleteChannel)
	case *message.TestChannel:
		work(c, m, &m.Call, m.Purpose.Managing(), editor.testChannel)
	case *message.Beat:
		for _, id := range m.Alert.Notify {
			if o, ok := c.outboxes[id]; ok {
				offer(o.beats, notify.Notice{Alert: m.Alert, Environment: m.Environment, Time: time.Now().UTC(), Phase: notify.Heartbeat})
			}
		}
		m.Reply(message.Done{})
	case *message.CheckAlertmanagers:
		entity.Go(c.self, m, c.store.checkAlertmanagers, m.Answer)
	default:
		entity.Unexpected(m)
	}
}

// editor acts for one user.
type editor struct {
	store
	self *entity.Self
	user string
}

type edit[M, R any] func(editor, context.Context, M) (R, error)

func (e edit[M, R]) by(c *channels, caller message.Caller, needs message.Permission, m M) func(context.Context) (R, error) {
	return func(ctx context.Context) (none R, err error) {
		if err := caller.RequireUnconfined(needs); err != nil {
			return none, err
		}
		return e(editor{c.store, c.self, caller.User}, ctx, m)
	}
}

func work[M message.Asked, R any](c *channels, m M, call *message.Call[R], needs message.Permission, e edit[M, R]) {
	entity.Go(c.self, m, e.by(c, call.Caller, needs, m), call.Answer)
}

func change[M message.Asked, R any](c *channels, m M, call *message.Call[R], needs message.Permission, e edit[M, R]) {
	entity.Turn(c.self, m, e.by(c, call.Caller, needs, m), func(answer R, err error) {
		c.align()
		call.Answer(answer, err)
	})
}

// align gives each channel a deliverer that knows how it was last saved.
func (c *channels) align() {
	routes := c.store.routes()
	for id, o := range c.outboxes {
		if _, exists := routes[id]; !exists {
			c.self.Stop(o.deliverer)
			delete(c.outboxes, id)
			delete(c.alarm.queues, id)
		}
	}
	for id, r := range routes {
		if o, ok := c.outboxes[id]; ok {
			o.reroute(r)
			continue
		}
		o := newOutbox(c.store, id, r, c.alarm)
		o.deliverer, c.outboxes[id] = c.self.Spawn(o.spec()), o
	}
}
