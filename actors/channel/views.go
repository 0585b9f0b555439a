package channel

import (
	"context"
	"maps"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

func byName(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

func (s store) sortedConnections() []state.Connection {
	return slices.SortedFunc(maps.Values(s.connections()), func(a, b state.Connection) int { return byName(a.Name, b.Name) })
}

func (s store) connectionViews() (views []message.ConnectionView) {
	for _, connection := range s.sortedConnections() {
		view := message.ConnectionView{Connection: connection, Types: make(map[string]string), InUse: len(s.usersOf(connection.Name)) > 0}
		view.Properties = slices.Clone(view.Properties)
		// What this build does not know is shown as text.
		kind, _ := kindOf(connection.Template, connectionSide)
		for i, one := range view.Properties {
			p, _ := propertyOf(kind.Connection, one.Key)
			if view.Types[one.Key] = typeName(p); one.Secret {
				view.Properties[i].Value = encode(p, []string{message.SecretMask})
			}
		}
		views = append(views, view)
	}
	return views
}

func (s store) channelViews(ctx context.Context, m *message.ListChannels, outboxes map[string]*outbox) (views []message.ChannelView, err error) {
	manages := m.Caller.RequireUnconfined(m.Purpose.Managing()) == nil
	// A delivery counts everybody's notices, and a service's error may quote one.
	withDelivery := m.WithDelivery && m.Caller.RequireUnconfined(message.LoggedIn) == nil
	for id, channel := range s.channelsFor(m.Purpose) {
		view := message.ChannelView{ID: id, Channel: channel}
		view.Properties = slices.DeleteFunc(slices.Clone(view.Properties), func(p event.Property) bool { return p.Secret })
		whole, sealedErr := s.unseal(channel.Configuration)
		if sealedErr != nil { // its Delivery says why
			whole = channel.Properties
		} else if manages {
			view.Properties = whole
		}
		view.Masked = masked(channel.Channel, whole)
		if withDelivery {
			view.Delivery = new(message.OutboxView)
			if o, started := outboxes[id]; started {
				if *view.Delivery, err = o.delivery(ctx, channel); err != nil {
					return nil, message.Unavailable.Errorf("%w", err)
				}
			}
		}
		views = append(views, view)
	}
	slices.SortFunc(views, func(a, b message.ChannelView) int { return byName(a.Name, b.Name) })
	return views, nil
}
