package channel

import (
	"maps"
	"slices"
	"strings"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// store reads connections and channels from the journal. Any goroutine may use it.
type store struct {
	journal      *journal.Journal
	environments []message.EnvironmentSettings
}

func (s store) connections() map[string]state.Connection {
	return journal.Fold(s.journal, func(all *state.State) map[string]state.Connection { return maps.Clone(all.Connections) })
}

func (s store) channels() map[string]state.Channel {
	return journal.Fold(s.journal, func(all *state.State) map[string]state.Channel { return maps.Clone(all.Channels) })
}

func (s store) channelsFor(purpose message.Purpose) map[string]state.Channel {
	channels := s.channels()
	maps.DeleteFunc(channels, func(_ string, channel state.Channel) bool { return message.Purpose(channel.Audit) != purpose })
	return channels
}

// channel finds one by its id or its name.
func (s store) channel(purpose message.Purpose, given string) (string, state.Channel, error) {
	for id, channel := range s.channelsFor(purpose) {
		if name := strings.TrimSpace(given); strings.EqualFold(id, name) || strings.EqualFold(channel.Name, name) {
			return id, channel, nil
		}
	}
	return "", state.Channel{}, purpose.NoSuchChannel(given)
}

// route is everything that decides where a channel's notices go.
type route struct {
	channel    event.Channel
	connection event.Connection
}

func (s store) routes() map[string]route {
	return journal.Fold(s.journal, func(all *state.State) map[string]route {
		routes := make(map[string]route)
		for id, channel := range all.Channels {
			routes[id] = route{channel.Channel, all.Connections[state.ConnectionKey(channel.Connection)].Connection}
		}
		return routes
	})
}

func (s store) sender(r route) (notify.Sender, error) {
	kind, err := kindOfChannel(r.channel)
	if err != nil {
		return nil, err
	}
	connection, err := s.values(kind.Connection, r.connection.Configuration)
	if err != nil {
		return nil, err
	}
	channel, err := s.values(kind.Channel, r.channel.Configuration)
	if err != nil {
		return nil, err
	}
	return kind.New(connection, channel)
}

func (s store) values(t notify.Template, stored event.Configuration) (notify.Values, error) {
	properties, err := s.unseal(stored)
	if err != nil {
		return nil, err
	}
	return valuesOf(t, properties)
}

// usersOf returns a connection's channels, by id.
func (s store) usersOf(connection string) map[string]event.Channel {
	users := make(map[string]event.Channel)
	for id, channel := range s.channels() {
		if channel.Connection == connection {
			users[id] = channel.Channel
		}
	}
	return users
}

func (s store) noSuchConnection(name string) error {
	if s.isConfigured(name) {
		return message.ErrConfigured
	}
	return message.NotFound.Errorf("connection %.80q does not exist", name)
}

// isConfigured tells the names under which the clusters of any environment appear as connections.
func (s store) isConfigured(name string) bool {
	names := []string{"kafka", "schema-registry"}
	for _, environment := range s.environments {
		for _, cluster := range environment.Connect {
			names = append(names, state.ConnectionKey(cluster.Name))
		}
	}
	return slices.Contains(names, state.ConnectionKey(name))
}
