package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"loupe/actors/internal/entity"
	"loupe/journal/event"
	"loupe/journal/state"
)

// lookoutSpecs describes the actors that journal what others do to ACLs, quotas and broker configs.
// Each calls tried once, after its first read.
func lookoutSpecs(config Config, tried func()) []entity.Spec {
	return []entity.Spec{
		paced(config, tried, aclLookout(config)), paced(config, tried, quotaLookout(config)), paced(config, tried, configLookout(config)),
	}
}

func paced[T any](config Config, tried func(), l entity.Lookout[T]) entity.Spec {
	l.Tried = sync.OnceFunc(tried)
	l.Every, l.Recheck = entity.SlowSweeps*config.Settings.PollInterval, config.Settings.PollInterval
	return l.Spec(config.Settings.Name)
}

func aclLookout(config Config) entity.Lookout[event.ACL] {
	client, same := config.Client, func(a, b event.ACL) bool { return a == b }
	return entity.Lookout[event.ACL]{
		Scope: event.ACLScope, Same: same, Baselined: event.ACLBaselined,
		Known: func(e state.Environment) map[string]event.ACL { return e.ACLs },
		Read:  listing[event.ACL]{client.ACLs, client.ACLLists, state.ACLKey, same}.read,
		Aim: func(request event.Event) *entity.Target[event.ACL] {
			acl := concerned(event.CreateACL, request)
			if acl == nil {
				return nil
			}
			return &entity.Target[event.ACL]{Key: state.ACLKey(*acl), Read: func(ctx context.Context, _ *event.ACL) (*event.ACL, error) {
				heard, err := client.ACLOpinions(ctx, *acl)
				if exists, err := unanimous(heard, err, func(a, b bool) bool { return a == b }); !exists {
					return nil, err
				}
				return acl, nil
			}}
		},
		Subject: func(_ string, change event.Change[event.ACL]) event.Subject {
			return event.ACLSubject(config.Settings.Name, *cmp.Or(change.After, change.Before))
		},
		Changed: func(subject event.Subject, change event.Change[event.ACL]) []event.Draft {
			action := event.CreateACL
			if change.After == nil {
				action = event.DeleteACL
			}
			return []event.Draft{action.Succeeded.New(subject, event.External, change)}
		},
	}
}

func quotaLookout(config Config) entity.Lookout[event.Quota] {
	client, same := config.Client, func(a, b event.Quota) bool { return maps.Equal(a.Limits, b.Limits) }
	key := func(q event.Quota) string { return q.Entity.String() }
	return entity.Lookout[event.Quota]{
		Scope: event.QuotaScope, Same: same, Baselined: event.QuotaBaselined,
		Known: func(e state.Environment) map[string]event.Quota { return e.Quotas },
		Read:  listing[event.Quota]{client.Quotas, client.QuotaLists, key, same}.read,
		Aim: func(request event.Event) *entity.Target[event.Quota] {
			quota := concerned(event.CreateQuota, request)
			if quota == nil {
				return nil
			}
			return &entity.Target[event.Quota]{Key: key(*quota), Read: func(ctx context.Context, _ *event.Quota) (*event.Quota, error) {
				heard, err := client.QuotaOpinions(ctx, quota.Entity)
				limits, err := unanimous(heard, err, maps.Equal)
				return quotaOf(quota.Entity, limits), err
			}}
		},
		Subject: func(_ string, change event.Change[event.Quota]) event.Subject {
			return event.QuotaSubject(config.Settings.Name, cmp.Or(change.After, change.Before).Entity)
		},
		Changed: func(subject event.Subject, change event.Change[event.Quota]) []event.Draft {
			before, after := limitsOf(change.Before), limitsOf(change.After)
			action := event.RemoveQuota
			if change.Before == nil {
				action = event.CreateQuota
			} else if slices.ContainsFunc(differing(before, after), func(key string) bool { return after[key] != "" }) {
				action = event.UpdateQuota
			}
			return []event.Draft{action.Succeeded.New(subject, event.External, change)}
		},
	}
}

// concerned returns a side of a request of the action's kind, or nil for another kind.
func concerned[T any](action event.Action[T], request event.Event) *T {
	if request.Type != action.Requested.Name {
		return nil
	}
	data, _ := action.Requested.Data(request) // Perform has just encoded it
	return cmp.Or(data.Before, data.Intended)
}

// listing is a set that any broker can list whole.
type listing[T any] struct {
	fromOne func(context.Context) ([]T, error)
	fromAll func(context.Context) ([][]T, error)
	key     func(T) string
	same    func(a, b T) bool
}

// read asks all brokers only if one differs from the journal. What they disagree about is unread.
func (l listing[T]) read(ctx context.Context, brief entity.Brief[T]) (reading entity.Reading[T], err error) {
	list, err := l.fromOne(ctx)
	if reading.Seen = l.byKey(list); err != nil || !brief.Baseline && maps.EqualFunc(reading.Seen, brief.Known, l.same) {
		return reading, err
	}
	lists, err := l.fromAll(ctx)
	if err != nil {
		return reading, err
	}
	reading.Seen, reading.Unread = l.byKey(lists[0]), make(map[string]bool)
	for _, list := range lists[1:] {
		other := l.byKey(list)
		for _, side := range []map[string]T{reading.Seen, other} {
			for key := range side {
				a, inFirst := reading.Seen[key]
				if b, inOther := other[key]; inFirst != inOther || !l.same(a, b) {
					reading.Unread[key] = true
				}
			}
		}
	}
	return reading, nil
}

func (l listing[T]) byKey(list []T) map[string]T {
	set := make(map[string]T, len(list))
	for _, thing := range list {
		set[l.key(thing)] = thing
	}
	return set
}
