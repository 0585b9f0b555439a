package channel

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// soundConnection is a change to a connection that could work, before its properties are sealed.
type soundConnection struct {
	before *event.Connection
	after  event.Connection
	kind   notify.Kind
	values notify.Values
}

func (e editor) acceptConnection(m *message.PutConnection) (c soundConnection, err error) {
	if c.before, c.after, c.kind, err = e.placeConnection(m); err != nil {
		return c, err
	} else if c.values, err = valuesOf(c.kind.Connection, m.Properties); err != nil {
		return c, err
	}
	for _, items := range c.values {
		for i := range items {
			items[i] = strings.TrimSpace(items[i]) // a pasted key often brings a line break
		}
	}
	if err := e.unmask(c.kind.Connection, c.values, cmp.Or(c.before, new(event.Connection)).Configuration); err != nil {
		return c, err
	} else if err := c.kind.Check(c.values); err != nil {
		return c, message.Invalid.Errorf("%w", err)
	}
	return c, nil
}

func (e editor) putConnection(ctx context.Context, m *message.PutConnection) (answer message.SavedConnection, _ error) {
	c, err := e.acceptConnection(m)
	if err != nil {
		return answer, err
	}
	before, after, kind, values := c.before, c.after, c.kind, c.values
	old := cmp.Or(before, new(event.Connection))
	answer.Name = after.Name
	users := e.usersOf(old.Name)
	if err := e.checkUsers(m.Caller, users, values); err != nil {
		return answer, err
	}
	if m.DryRun {
		if answer.Changes = true; before != nil {
			answer.Difference = e.difference(kind.Connection, old.Configuration, values, map[string]bool{"name": old.Name != after.Name, "tags": !slices.Equal(old.Tags, after.Tags)})
		}
		if m.Probe {
			err = probeAll(ctx, kind, values)
		}
		return answer, err
	}
	var secrets map[string][]byte
	after.Configuration, secrets, err = e.seal(propertiesOf(kind.Connection, values), old.Configuration)
	if err != nil || reflect.DeepEqual(before, &after) {
		return answer, err
	}
	saved := event.ConnectionChanged
	if before == nil {
		saved = event.ConnectionCreated
	}
	drafts := []event.Draft{saved.New(event.ConnectionSubject(after.Name), e.user, event.Change[event.Connection]{Before: before, After: &after})}
	drafts[0].Secrets = secrets
	for id, channel := range users {
		if moved := channel; moved.Connection != after.Name {
			moved.Connection = after.Name
			drafts = append(drafts, event.ChannelChanged.New(event.ChannelSubject(id), e.user, event.Change[event.Channel]{Before: &channel, After: &moved}))
		}
	}
	return answer, e.self.Record(drafts...)
}

// checkUsers refuses values that would break one of a connection's channels, and a caller who may
// not hear what they deliver.
func (s store) checkUsers(caller message.Caller, users map[string]event.Channel, values notify.Values) error {
	for _, channel := range users {
		if err := caller.RequireUnconfined(message.Purpose(channel.Audit).Hearing()); err != nil {
			return fmt.Errorf("the channel %q delivers through this connection: %w", channel.Name, err)
		}
		its, err := kindOfChannel(channel)
		if err != nil {
			return err
		}
		// One whose secrets cannot be read has to be saved again anyway.
		if own, err := s.values(its.Channel, channel.Configuration); err == nil {
			if _, err := its.New(values, own); err != nil {
				return message.Conflict.Errorf("the change would break the channel %q: %w", channel.Name, err)
			}
		}
	}
	return nil
}

// placeConnection settles which connection is replaced, if any, and all of the new one but its properties.
func (e editor) placeConnection(m *message.PutConnection) (before *event.Connection, after event.Connection, kind notify.Kind, err error) {
	all := e.connections()
	stored, exists := all[state.ConnectionKey(m.Target)]
	after.Name = cmp.Or(strings.TrimSpace(m.Name), stored.Name, strings.TrimSpace(m.Target))
	for _, tag := range m.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(after.Tags, tag) {
			after.Tags = append(after.Tags, tag)
		}
	}
	if exists {
		before = &stored.Connection
	} else if m.Target != "" && (m.Template == "" || e.isConfigured(m.Target)) {
		return nil, after, kind, e.noSuchConnection(m.Target)
	}
	kind, err = kindOf(cmp.Or(m.Template, stored.Template), connectionSide)
	after.Template = kind.Connection.Name
	other, taken := all[state.ConnectionKey(after.Name)]
	switch err = cmp.Or(acceptName(after.Name), err); {
	case err != nil:
	case strings.Contains(after.Name, "/") || strings.Trim(after.Name, ".") == "":
		err = message.Invalid.Errorf("a connection's name goes in paths, so it cannot hold a slash or be only dots")
	case exists && stored.Template != after.Template:
		err = message.Conflict.Errorf("connection %q is of the template %s, which cannot change", stored.Name, stored.Template)
	case taken && other.Name != stored.Name:
		err = message.Conflict.Errorf("connection %q already exists", other.Name)
	case !taken && e.isConfigured(after.Name):
		err = message.Conflict.Errorf("the name %q belongs to a configured cluster", after.Name)
	}
	return before, after, kind, err
}

func (e editor) deleteConnection(_ context.Context, m *message.DeleteConnection) (none message.Done, err error) {
	stored, exists := e.connections()[state.ConnectionKey(m.Name)]
	if !exists {
		return none, e.noSuchConnection(m.Name)
	}
	var users []string
	for _, channel := range e.usersOf(stored.Name) {
		users = append(users, channel.Name)
	}
	if slices.Sort(users); users != nil {
		return none, message.Conflict.Errorf("connection %q is in use by the channels %q", stored.Name, users)
	}
	draft := event.ConnectionDeleted.New(event.ConnectionSubject(stored.Name), e.user, event.Change[event.Connection]{Before: &stored.Connection})
	draft.Secrets = erasing(stored.Configuration)
	return none, e.self.Record(draft)
}
