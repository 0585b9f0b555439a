package access

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

func isBuiltIn(group string) bool { return message.Role(group).Grants() != 0 }

func (r *roster) group(name string) (message.UserGroup, error) {
	name, found := named(r.groups, name)
	if !found {
		return message.UserGroup{}, errNoGroup(name)
	}
	view := message.UserGroup{Name: name, UserGroup: r.groups[name], BuiltIn: isBuiltIn(name)}
	for _, a := range r.accounts {
		if slices.Contains(a.Roles, name) && a.isService() {
			view.Services++
		} else if slices.Contains(a.Roles, name) {
			view.Users++
		}
	}
	return view, nil
}

func errNoGroup(name string) error {
	return message.NotFound.Errorf("group %.200q does not exist", name)
}

// groupFor hides a group that names topics beyond the caller's, unless the caller manages groups.
func (r *roster) groupFor(caller message.Caller, name string) (message.UserGroup, error) {
	view, err := r.group(name)
	caller = caller.Everywhere()
	if names := view.Wildcards(); len(names) > 0 && !caller.Can(message.ManageUsers) && !caller.Can(message.ShowTopic, names...) {
		return message.UserGroup{}, errNoGroup(name)
	}
	return view, err
}

func (r *roster) groupsFor(caller message.Caller) []message.UserGroup {
	listed := []message.UserGroup{}
	for _, name := range slices.Sorted(maps.Keys(r.groups)) {
		if view, err := r.groupFor(caller, name); err == nil {
			listed = append(listed, view)
		}
	}
	return listed
}

func (known environments) putGroup(e *editor, _ context.Context, m *message.PutUserGroup) (plan message.Plan[message.UserGroup], _ error) {
	name, exists := named(e.groups, m.Name)
	switch err := checkName(name); {
	case exists && m.Create:
		return plan, message.Conflict.Errorf("there is already a group named %q", name)
	case !exists && !m.Create:
		return plan, errNoGroup(name)
	case err != nil:
		return plan, err
	}
	wanted, err := known.wanted(e.roster, name, m)
	if err != nil {
		return plan, err
	}
	fact, change := event.UserGroupCreated, event.Change[event.UserGroup]{After: &wanted}
	if before, err := e.group(name); err == nil {
		if reflect.DeepEqual(before.UserGroup, wanted) {
			return message.Unchanged(&before), nil
		} else if before.BuiltIn {
			return plan, errBuiltIn(name)
		}
		fact, change.Before, plan.Before = event.UserGroupChanged, &before.UserGroup, &before
	}
	e.groups[name] = wanted
	e.note(fact.New(event.UserGroupSubject(name, change.Before, change.After), e.by, change))
	after, err := e.group(name)
	plan.Changes, plan.After = true, &after
	return plan, err
}

func (known environments) wanted(r *roster, name string, m *message.PutUserGroup) (event.UserGroup, error) {
	if m.CopyOf != "" {
		original, err := r.group(m.CopyOf)
		return original.UserGroup, err
	}
	was, exists := r.groups[name]
	if !exists {
		was = event.UserGroup{Environments: []string{message.Everything}, ConnectClusters: []string{message.Everything}}
	}
	wanted := m.Group
	if wanted.Environments == nil {
		wanted.Environments = was.Environments
	}
	if wanted.ConnectClusters == nil {
		wanted.ConnectClusters = was.ConnectClusters
	}
	// An environment that has left the configuration must not block other changes to the group.
	return tidyGroup(wanted, slices.Concat(known, was.Environments))
}

func errBuiltIn(name string) error {
	return message.Conflict.Errorf("the group %q is built in; clone it to make one that can be changed", name)
}

// deleteGroup ignores members from outside, whom only the configured mapping can take out of it.
func (e *editor) deleteGroup(_ context.Context, m *message.DeleteUserGroup) (plan message.Plan[message.UserGroup], _ error) {
	before, err := e.group(m.Name)
	if err != nil {
		return plan, err
	} else if before.BuiltIn {
		return plan, errBuiltIn(before.Name)
	}
	var members []string
	for _, a := range e.accounts {
		if !a.Kind.Outside() && slices.Contains(a.Roles, before.Name) {
			members = append(members, a.name)
		}
	}
	if slices.Sort(members); len(members) > 0 {
		return plan, message.Conflict.Errorf("the group %q still has members; take them out first: %.500s", before.Name, strings.Join(members, ", "))
	}
	delete(e.groups, before.Name)
	e.note(event.UserGroupDeleted.New(event.UserGroupSubject(before.Name, &before.UserGroup), e.by, event.Change[event.UserGroup]{Before: &before.UserGroup}))
	return message.Plan[message.UserGroup]{Changes: true, Before: &before}, nil
}
