package channel

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

func (e editor) putChannel(_ context.Context, m *message.PutChannel) (none message.SavedChannel, err error) {
	id, stored, saved := uuid.NewString(), state.Channel{}, event.ChannelCreated
	var before *event.Channel
	if m.ID != "" {
		if id, stored, err = e.channel(m.Purpose, m.ID); err != nil {
			return none, err
		}
		before, saved = &stored.Channel, event.ChannelChanged
	}
	connection, err := e.connectionFor(m, cmp.Or(m.Connection, stored.Connection))
	if err != nil {
		return none, err
	}
	after, err := acceptChannel(m.Purpose, cmp.Or(strings.TrimSpace(m.Name), stored.Name), m.Template, connection, m.Properties)
	if err != nil {
		return none, err
	} else if other, twin, err := e.channel(m.Purpose, after.Name); err == nil && other != id {
		return none, message.Conflict.Errorf("%s channel %q already exists", m.Purpose, twin.Name)
	}
	view := message.SavedChannel{ChannelView: message.ChannelView{ID: id, Channel: stored}}
	switch {
	case m.DryRun && before == nil:
		view.Changes = true
	case m.DryRun:
		kind, _ := kindOfChannel(after) // it was accepted, with these properties
		own, _ := valuesOf(kind.Channel, m.Properties)
		view.Difference = e.difference(kind.Channel, stored.Configuration, own, map[string]bool{
			"name": stored.Name != after.Name, "connectionName": !strings.EqualFold(stored.Connection, after.Connection),
		})
	default:
		sealed := after
		var secrets map[string][]byte
		if sealed.Configuration, secrets, err = e.seal(after.Properties, stored.Configuration); err == nil && !reflect.DeepEqual(before, &sealed) {
			draft := saved.New(event.ChannelSubject(id), e.user, event.Change[event.Channel]{Before: before, After: &sealed})
			draft.Secrets = secrets
			err = e.self.Record(draft)
		}
		view.Channel = e.channels()[id]
	}
	view.Channel.Channel, view.Masked = after, masked(after, after.Properties)
	return view, err
}

// connectionFor returns the connection by which a channel is judged.
func (e editor) connectionFor(m *message.PutChannel, name string) (c soundConnection, err error) {
	if m.Assuming != nil {
		if !m.DryRun {
			return c, message.Invalid.Errorf("only a dry run can assume a connection")
		} else if err := m.Caller.Require(message.ManageConnections); err != nil {
			return c, err
		}
		return e.acceptConnection(m.Assuming)
	}
	stored, exists := e.connections()[state.ConnectionKey(name)]
	if !exists {
		return c, message.Invalid.Errorf("connectionName is %.80q, and no connection for %s channels has that name", name, m.Purpose)
	}
	c.after = stored.Connection
	if c.kind, err = kindOf(stored.Template, connectionSide); err == nil {
		c.values, err = e.values(c.kind.Connection, stored.Configuration)
	}
	return c, err
}

// acceptChannel returns a channel that could work, with its properties as given and not yet sealed.
func acceptChannel(purpose message.Purpose, name, template string, c soundConnection, given []event.Property) (none event.Channel, err error) {
	if err := acceptName(name); err != nil {
		return none, err
	}
	connection := c.after
	kind, err := kindOf(connection.Template, connectionSide, purpose)
	if err != nil {
		err = message.Invalid.Errorf("%q is a %s connection, which no %s channel can use", connection.Name, connection.Template, purpose)
	} else if template != "" {
		kind, err = kindOf(template, channelSide, purpose)
	}
	if err != nil {
		return none, err
	} else if kind.Connection.Name != connection.Template {
		return none, message.Invalid.Errorf("a %s channel needs a %s connection, and %q is a %s one", kind.Channel.Name, kind.Connection.Name, connection.Name, connection.Template)
	}
	own, err := valuesOf(kind.Channel, given)
	if err != nil {
		return none, err
	} else if _, err := kind.New(c.values, own); err != nil {
		return none, message.Invalid.Errorf("%w", err)
	}
	channel := event.Channel{Name: name, Template: kind.Channel.Name, Connection: connection.Name, Audit: kind.Audit}
	for _, one := range given {
		p, _ := propertyOf(kind.Channel, one.Key)                  // valuesOf has found it
		if one.Value, err = event.Marshal(one.Value); err != nil { // on one line, as it will come back
			return none, message.Invalid.Errorf("property %s is not JSON", p.Key)
		}
		one.Secret = p.Hides(own[p.Key])
		channel.Properties = append(channel.Properties, one)
	}
	return channel, nil
}

func (e editor) deleteChannel(_ context.Context, m *message.DeleteChannel) (none message.Done, err error) {
	id, stored, err := e.channel(m.Purpose, m.ID)
	if err != nil {
		return none, err
	}
	draft := event.ChannelDeleted.New(event.ChannelSubject(id), e.user, event.Change[event.Channel]{Before: &stored.Channel})
	draft.Secrets = erasing(stored.Configuration)
	return none, e.self.RecordIf(func(all *state.State) error {
		if rules := e.rulesNaming(all, id); rules != nil {
			return message.Conflict.Errorf("alert channel %q is in use by %s", stored.Name, strings.Join(rules, ", "))
		}
		return nil
	}, draft)
}

// rulesNaming passes over environments that are no longer configured, whose rules nobody could change.
func (s store) rulesNaming(all *state.State, id string) (rules []string) {
	for _, environment := range s.environments {
		for key, rule := range all.Environment(environment.Name).Alerts.Rules {
			if !slices.Contains(rule.Channels, id) {
				continue
			}
			name := fmt.Sprintf("setting %d in %s", rule.AlertID, environment.Name)
			if key != state.SettingKey(rule.AlertID) {
				name = fmt.Sprintf("condition %s of %s", key, name)
			}
			rules = append(rules, name)
		}
	}
	slices.Sort(rules)
	return rules
}

func (e editor) testChannel(ctx context.Context, m *message.TestChannel) (none message.Done, err error) {
	id, stored, err := e.channel(m.Purpose, m.ID)
	if err != nil {
		return none, err
	}
	sender, err := e.sender(e.routes()[id])
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, attemptPatience)
		defer cancel()
		err = sender.Send(ctx, testNotice(id, stored.Channel, m.Environment, e.user))
	}
	var trial event.Trial
	if err != nil {
		trial.Problem, err = err.Error(), message.Unavailable.Errorf("the test failed: %w", err)
	}
	// It has gone out either way, and a failing journal is a good time to test a channel.
	_ = e.journal.AppendEventually(event.ChannelTested.New(event.ChannelSubject(id), e.user, trial))
	return none, err
}
