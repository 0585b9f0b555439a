package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

type quotaPlan = message.Plan[event.Quota]

// quotas is the actor for a cluster's quotas.
type quotas struct{ desk }

func (q quotas) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListQuotas:
		read(q.desk, m, &m.Call, message.ViewQuotas, q.list)
	case *message.ResolveQuota:
		read(q.desk, m, &m.Call, message.ViewQuotas, func(ctx context.Context) (map[string][]event.Quota, error) {
			all, err := q.client.Quotas(ctx)
			return resolve(all, m.User, m.ClientID), err
		})
	case *message.SetQuota:
		change(q.desk, m, &m.Call, func(ctx context.Context) (quotaPlan, error) { return q.set(ctx, m) })
	case *message.RemoveQuota:
		change(q.desk, m, &m.Call, func(ctx context.Context) (quotaPlan, error) { return q.remove(ctx, m) })
	case *message.RevertQuota:
		change(q.desk, m, &m.Call, func(ctx context.Context) (quotaPlan, error) { return q.revert(ctx, m) })
	default:
		entity.Unexpected(m)
	}
}

func (q quotas) list(ctx context.Context) ([]event.Quota, error) {
	all, err := q.client.Quotas(ctx)
	slices.SortFunc(all, func(a, b event.Quota) int { return cmp.Compare(a.Entity.String(), b.Entity.String()) })
	return all, err
}

func (q quotas) set(ctx context.Context, m *message.SetQuota) (quotaPlan, error) {
	wanted, err := parseLimits(m.Limits)
	if err != nil {
		return quotaPlan{}, err
	}
	about, before, err := q.find(ctx, m.Entity)
	if err != nil {
		return quotaPlan{}, err
	}
	return q.alter(ctx, order{about, m.Caller.User, m.DryRun}, m.Entity, before, wanted, nil)
}

func (q quotas) remove(ctx context.Context, m *message.RemoveQuota) (quotaPlan, error) {
	named := make(map[string]bool)
	for _, typed := range m.Keys {
		key, err := limitKey(typed)
		if err != nil {
			return quotaPlan{}, err
		}
		named[key] = true
	}
	about, before, err := q.find(ctx, m.Entity)
	if err != nil {
		return quotaPlan{}, err
	} else if len(before) == 0 {
		return quotaPlan{}, message.NotFound.Errorf("there is no quota for %.200s", m.Entity)
	}
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(key string) bool { return !m.All && !named[key] })
	return q.alter(ctx, order{about, m.Caller.User, m.DryRun}, m.Entity, before, nil, removed)
}

// alter sets some limits and removes some, as one change.
func (q quotas) alter(ctx context.Context, o order, whose event.QuotaEntity, before map[string]string, set map[string]float64, remove []string) (quotaPlan, error) {
	intended := make(map[string]string)
	maps.Copy(intended, before)
	for key, limit := range set {
		intended[key] = kafka.FormatLimit(limit)
	}
	for _, key := range remove {
		delete(intended, key)
	}
	action := event.UpdateQuota
	switch {
	case maps.Equal(before, intended):
		return message.Unchanged(quotaOf(whose, before)), nil
	case len(before) == 0:
		action = event.CreateQuota
	case len(set) == 0:
		action = event.RemoveQuota
	}
	return carryOut(ctx, o, q.operation(action), quotaOf(whose, before), quotaOf(whose, intended), func(ctx context.Context) error {
		return q.client.AlterQuota(ctx, whose, set, remove, o.dryRun)
	})
}

func (q quotas) find(ctx context.Context, whose event.QuotaEntity) (about *entity.Self, limits map[string]string, err error) {
	if err := errors.Join(checkLength("the user", whose.User.Name), checkLength("the client id", whose.Client.Name)); err != nil {
		return nil, nil, err
	}
	if about, err = q.begin(ctx, event.QuotaSubject(q.environment(), whose), q.operations()); err == nil {
		journalled := func(view map[string]string) bool {
			return entity.Slice(q.self, func(e state.Environment) bool { return maps.Equal(view, e.Quotas[whose.String()].Limits) })
		}
		limits, err = q.limits(whose).agreed(ctx, journalled, maps.Equal)
	}
	return about, limits, err
}

func (q quotas) limits(whose event.QuotaEntity) opinions[map[string]string] {
	return func(ctx context.Context) ([]map[string]string, error) { return q.client.QuotaOpinions(ctx, whose) }
}

func (q quotas) operations() []entity.Settler {
	return []entity.Settler{q.operation(event.CreateQuota), q.operation(event.UpdateQuota), q.operation(event.RemoveQuota)}
}

// operation looks only at the keys that were to change. A change to another is somebody else's.
func (q quotas) operation(action event.Action[event.Quota]) entity.Operation[event.Quota] {
	look := func(ctx context.Context, request event.Request[event.Quota]) (entity.Finding[event.Quota], error) {
		before, intended := limitsOf(request.Before), limitsOf(request.Intended)
		return judged(ctx, q.limits(cmp.Or(request.Before, request.Intended).Entity), func(now map[string]string) entity.Finding[event.Quota] {
			applied, untouched := true, true
			for _, key := range differing(before, intended) {
				applied, untouched = applied && now[key] == intended[key], untouched && now[key] == before[key]
			}
			return verdict(applied, untouched, request.Intended)
		})
	}
	return entity.Operation[event.Quota]{Action: action, Look: look}
}

func quotaOf(whose event.QuotaEntity, limits map[string]string) *event.Quota {
	if len(limits) == 0 {
		return nil
	}
	return &event.Quota{Entity: whose, Limits: limits}
}

func limitsOf(quota *event.Quota) map[string]string { return cmp.Or(quota, &event.Quota{}).Limits }

func differing(before, after map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before[key] == after[key] })
}
