package cluster

import (
	"cmp"
	"context"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

type aclPlan = message.Plan[event.ACL]

// acls is the actor for a cluster's access control list.
type acls struct{ desk }

func (a acls) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListACLs:
		read(a.desk, m, &m.Call, message.ViewKafkaSettings, func(ctx context.Context) ([]event.ACL, error) { return a.list(ctx, m.Caller) })
	case *message.CreateACL:
		change(a.desk, m, &m.Call, func(ctx context.Context) (aclPlan, error) { return a.create(ctx, m) })
	case *message.DeleteACL:
		change(a.desk, m, &m.Call, func(ctx context.Context) (aclPlan, error) { return a.delete(ctx, m) })
	case *message.RevertACL:
		change(a.desk, m, &m.Call, func(ctx context.Context) (aclPlan, error) { return a.revert(ctx, m) })
	default:
		entity.Unexpected(m)
	}
}

func (a acls) list(ctx context.Context, caller message.Caller) ([]event.ACL, error) {
	all, err := a.client.ACLs(ctx)
	all = slices.DeleteFunc(all, func(acl event.ACL) bool { return !caller.CanSeeACL(acl) })
	order := func(acl event.ACL) []string {
		return []string{acl.ResourceType, acl.ResourceName, acl.PatternType, acl.Principal, acl.Host, acl.Operation, acl.PermissionType}
	}
	slices.SortFunc(all, func(x, y event.ACL) int { return slices.Compare(order(x), order(y)) })
	return all, err
}

// mayChange keeps an ACL from reaching beyond the caller's namespaces.
func mayChange(caller message.Caller, acl event.ACL) error {
	return caller.Require(message.ShowTopic, message.ACLReach(acl))
}

func (a acls) create(ctx context.Context, m *message.CreateACL) (aclPlan, error) {
	acl, err := spellACL(m.ACL)
	if err != nil {
		return aclPlan{}, err
	}
	acl = trimACL(acl)
	if err := cmp.Or(checkNewACL(acl), mayChange(m.Caller, acl)); err != nil {
		return aclPlan{}, err
	}
	about, exists, err := a.find(ctx, acl)
	if err != nil || exists {
		return message.Unchanged(&acl), err
	}
	return a.add(ctx, order{about, m.Caller.User, m.DryRun}, acl)
}

func (a acls) add(ctx context.Context, o order, acl event.ACL) (aclPlan, error) {
	return carryOut(ctx, o, a.operation(event.CreateACL), nil, &acl, func(ctx context.Context) error {
		if o.dryRun {
			return nil // Kafka cannot validate a change to ACLs
		}
		return a.client.CreateACL(ctx, acl)
	})
}

// delete does not apply the rules for a new ACL, since other tools may have made one that breaks them.
func (a acls) delete(ctx context.Context, m *message.DeleteACL) (aclPlan, error) {
	typed, err := spellACL(m.ACL)
	if err := cmp.Or(err, mayChange(m.Caller, trimACL(typed))); err != nil {
		return aclPlan{}, err
	}
	for _, acl := range slices.Compact([]event.ACL{typed, trimACL(typed)}) {
		if mayChange(m.Caller, acl) != nil {
			continue // its spaces put it in another namespace
		} else if about, exists, err := a.find(ctx, acl); err != nil {
			return aclPlan{}, err
		} else if exists {
			return a.remove(ctx, order{about, m.Caller.User, m.DryRun}, acl)
		}
	}
	return aclPlan{}, message.NotFound.Errorf("there is no ACL to %s %.200q %s on %s %.200q (%s) from host %.80q; every field must match, and * matches only itself",
		typed.PermissionType, typed.Principal, typed.Operation, typed.ResourceType, typed.ResourceName, typed.PatternType, typed.Host)
}

func (a acls) remove(ctx context.Context, o order, acl event.ACL) (aclPlan, error) {
	return carryOut(ctx, o, a.operation(event.DeleteACL), &acl, nil, func(ctx context.Context) error {
		if o.dryRun {
			return nil
		}
		return a.client.DeleteACL(ctx, acl)
	})
}

func (a acls) find(ctx context.Context, acl event.ACL) (about *entity.Self, exists bool, err error) {
	if about, err = a.begin(ctx, event.ACLSubject(a.environment(), acl), a.operations()); err == nil {
		journalled := func(view bool) bool {
			return view == entity.Slice(a.self, func(e state.Environment) bool { return e.ACLs[state.ACLKey(acl)] == acl })
		}
		exists, err = a.exists(acl).agreed(ctx, journalled, func(x, y bool) bool { return x == y })
	}
	return about, exists, err
}

func (a acls) exists(acl event.ACL) opinions[bool] {
	return func(ctx context.Context) ([]bool, error) { return a.client.ACLOpinions(ctx, acl) }
}

func (a acls) operations() []entity.Settler {
	return []entity.Settler{a.operation(event.CreateACL), a.operation(event.DeleteACL)}
}

func (a acls) operation(action event.Action[event.ACL]) entity.Operation[event.ACL] {
	look := func(ctx context.Context, request event.Request[event.ACL]) (entity.Finding[event.ACL], error) {
		return judged(ctx, a.exists(*cmp.Or(request.Before, request.Intended)), func(exists bool) entity.Finding[event.ACL] {
			return verdict(exists == (request.Intended != nil), true, request.Intended)
		})
	}
	return entity.Operation[event.ACL]{Action: action, Look: look}
}
