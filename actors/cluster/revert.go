package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/undo"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// revert does not apply the rules for a new ACL: it brings back exactly what was there.
func (a acls) revert(ctx context.Context, m *message.RevertACL) (aclPlan, error) {
	acl := cmp.Or(m.Past.Before, m.Past.After)
	if mayChange(m.Caller, *acl) != nil {
		return aclPlan{}, m.Caller.Require(message.ShowTopic) // which does not name the resource
	}
	about, exists, err := a.find(ctx, *acl)
	if err != nil {
		return aclPlan{}, err
	}
	var live *event.ACL
	if exists {
		live = acl
	}
	if err := undo.RequireWhole("the ACL", m.Past, live); err != nil {
		return aclPlan{}, err
	}
	o := order{about.Reverting(m.Past.Seq), m.Caller.User, m.DryRun}
	if exists {
		return a.remove(ctx, o, *acl)
	}
	return a.add(ctx, o, *acl)
}

func (q quotas) revert(ctx context.Context, m *message.RevertQuota) (quotaPlan, error) {
	whose := cmp.Or(m.Past.Before, m.Past.After).Entity
	about, live, err := q.find(ctx, whose)
	if err != nil {
		return quotaPlan{}, err
	}
	edit, err := undo.Keyed{Seq: m.Past.Seq, Before: limitsOf(m.Past.Before), After: limitsOf(m.Past.After)}.Undo(live)
	if err != nil {
		return quotaPlan{}, err
	}
	set := make(map[string]float64)
	for key, limit := range edit.Set {
		if set[key], err = strconv.ParseFloat(limit, 64); err != nil {
			return quotaPlan{}, undo.Impossible(m.Past.Seq, "%s was %q, which is not a number", key, limit)
		}
	}
	return q.alter(ctx, order{about.Reverting(m.Past.Seq), m.Caller.User, m.DryRun}, whose, live, set, edit.Remove)
}

func (b brokers) revertConfigs(ctx context.Context, m *message.RevertBrokerConfigs) (configPlan, error) {
	was, left, broker, keys := m.Past.Before.Configs, m.Past.After.Configs, m.Past.After.Broker, m.Past.After.Changed
	for _, key := range keys {
		if old, had := was[key]; had && old == nil {
			return configPlan{}, undo.Impossible(m.Past.Seq, "the earlier value of %s is sensitive, and was never journalled", key)
		}
	}
	about, live, err := b.findOverrides(ctx, broker)
	if err != nil {
		return configPlan{}, err
	}
	same := func(a, b string) bool { return sameShown(&a, &b) }
	edit, err := undo.Keyed{Seq: m.Past.Seq, Before: spelt(was, keys), After: spelt(left, keys), Same: same}.Undo(spelt(live.Configs, keys))
	if err != nil {
		return configPlan{}, err
	}
	intended := &event.BrokerOverrides{Broker: broker, Configs: maps.Clone(live.Configs), Changed: edit.Keys}
	for _, key := range edit.Remove {
		if delete(intended.Configs, key); live.Configs[key] == nil {
			if err := b.requireSameSecret(ctx, about.Subject, m.Past.Seq, key); err != nil {
				return configPlan{}, err
			}
		}
	}
	action, set := event.RemoveBrokerConfigs, make(map[string]message.Secret)
	for key, value := range edit.Set {
		action, set[key], intended.Configs[key] = event.SetBrokerConfigs, message.Secret(value), &value
	}
	return carryOut(ctx, order{about.Reverting(m.Past.Seq), m.Caller.User, m.DryRun}, b.reconfiguration(action), live, intended, func(ctx context.Context) error {
		return b.client.AlterBrokerConfigs(ctx, kafka.BrokerChange{Broker: broker, Set: set, Remove: edit.Remove, ValidateOnly: m.DryRun})
	})
}

// spelt returns the values of those of the keys that are set.
func spelt(configs overrides, keys []string) map[string]string {
	values := make(map[string]string)
	for _, key := range keys {
		if value, has := configs[key]; has {
			values[key] = *cmp.Or(value, new("[hidden]"))
		}
	}
	return values
}

// requireSameSecret asks the journal, because to Kafka's readers one secret looks like another.
// A request counts, since a secret that replaces another leaves its outcome in doubt.
func (b brokers) requireSameSecret(ctx context.Context, subject event.Subject, seq uint64, key string) error {
	failed := make(map[string]bool)
	var touching []event.Event
	for entry, err := range b.self.Journal().Read(ctx, journal.Query{After: seq, Environment: subject.Environment, Stream: subject.Stream}) {
		if err != nil {
			return message.Unavailable.Errorf("read the journal: %w", err)
		}
		var side *event.BrokerOverrides
		switch entry.Type {
		case event.SetBrokerConfigs.Requested.Name:
			request, decodeErr := event.SetBrokerConfigs.Requested.Data(entry.Event)
			side, err = request.Intended, decodeErr
		case event.SetBrokerConfigs.Succeeded.Name:
			change, decodeErr := event.SetBrokerConfigs.Succeeded.Data(entry.Event)
			side, err = change.After, decodeErr
		case event.SetBrokerConfigs.Failed.Name:
			failed[entry.Request] = true
		}
		if err != nil {
			return err
		} else if side != nil && slices.Contains(side.Changed, key) {
			touching = append(touching, entry.Event)
		}
	}
	for _, e := range slices.Backward(touching) {
		if !failed[e.Request] {
			return undo.Changed(seq, "%s is sensitive, and was set again (event %d)", key, e.Seq)
		}
	}
	return nil
}
