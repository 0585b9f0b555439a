package connector

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// settlePause lets a call that timed out end, and a cluster that is down come back.
const settlePause = 3 * time.Second

// wake starts a connector's actor, which then settles what it finds open.
type wake struct{}

// connector makes one connector's changes, one at a time. It stops when it has none to settle,
// and no restart loop.
type connector struct {
	self     *entity.Self
	editor   editor
	settling bool // a look at the open requests is under way or due
	loop     loop
}

func connectorOf(stream string) (on message.OnConnector) {
	on.Cluster, on.Name = event.ConnectorOf(stream)
	return on
}

func newConnector(self *entity.Self, all *clusters) *connector {
	cluster, name := event.ConnectorOf(self.Subject.Stream)
	_, client, _ := all.find(cluster) // a request may be open on a cluster that is no longer configured
	c := &connector{self: self, editor: editor{self: self, cluster: client, name: name, lagging: &all.lagging}}
	c.loop = loop{self: self, editor: c.editor, acted: c.settleSoon}
	c.settleSoon()
	return c
}

func (c *connector) View() (*message.RestartView, bool) {
	return c.loop.view, !c.settling && c.loop.view == nil
}

func (c *connector) Receive(msg any) {
	switch m := msg.(type) {
	case wake:
	case reading:
		c.loop.take(m)
	case unread:
		c.loop.forget()
	case *message.PutConnector:
		change(c, m, m.Answer, c.editor.put)
	case *message.DeleteConnector:
		change(c, m, m.Answer, ifVisible(c.editor, m.Caller, c.editor.delete))
	case *message.PauseConnector:
		change(c, m, m.Answer, ifVisible(c.editor, m.Caller, c.editor.pause))
	case *message.RestartConnector:
		change(c, m, m.Answer, ifVisible(c.editor, m.Caller, c.editor.restart))
	default:
		entity.Unexpected(m)
	}
}

func change[M message.Asked](c *connector, m M, answer func(message.Reply, error), edit func(context.Context, M) (message.Reply, error)) {
	entity.Turn(c.self, m, func(ctx context.Context) (message.Reply, error) {
		if err := c.editor.settle(ctx); err != nil {
			return message.Reply{}, err
		}
		return edit(ctx, m)
	}, func(reply message.Reply, err error) {
		c.settleSoon()
		answer(reply, err)
	})
}

// settleSoon finds the outcome of what a crash or a time-out left open, and tries until it has it.
func (c *connector) settleSoon() {
	if c.settling || len(c.self.OpenRequests()) == 0 {
		return
	}
	c.settling = true
	c.self.After(settlePause, func() {
		entity.Turn(c.self, nil, func(ctx context.Context) (message.Done, error) {
			return message.Done{}, c.editor.settle(ctx)
		}, func(message.Done, error) {
			c.settling = false
			c.settleSoon()
		})
	})
}
