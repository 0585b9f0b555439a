package access

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/mask"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// policyDesk answers one caller's questions about data policies. It holds no state but the journal's.
type policyDesk struct {
	self   *entity.Self
	caller message.Caller
}

func receiveForDataPolicies(self *entity.Self, msg any) {
	switch m := msg.(type) {
	case *message.GetDataPolicyChoices:
		m.Answer(message.DataPolicyChoices{Categories: categories, Obfuscations: mask.ModeNames(), Impacts: impacts}, m.Caller.Require(message.ViewDataPolicies))
	case *message.ListDataPolicies:
		entity.Go(self, m, func(context.Context) ([]message.DataPolicyView, error) { return policyDesk{self, m.Caller}.list() }, m.Answer)
	case *message.GetDataPolicy:
		entity.Go(self, m, func(context.Context) (message.DataPolicyView, error) { return policyDesk{self, m.Caller}.get(m.ID) }, m.Answer)
	case *message.ChangeDataPolicy:
		entity.Turn(self, m, func(context.Context) (message.Plan[message.DataPolicyView], error) {
			return policyDesk{self, m.Caller}.change(m)
		}, m.Answer)
	}
}

func (d policyDesk) all() map[string]state.DataPolicy {
	return journal.Fold(d.self.Journal(), func(s *state.State) map[string]state.DataPolicy { return maps.Clone(s.DataPolicies.ByID) })
}

// topics lists those that the caller may see.
func (d policyDesk) topics() []string {
	names := journal.Fold(d.self.Journal(), func(s *state.State) []string {
		return slices.Collect(maps.Keys(s.Environment(d.caller.Environment).Topics))
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !d.caller.Can(message.ShowTopic, name) })
}

// view leaves out the datasets that reach beyond the caller's namespaces. With none left, the policy is hidden.
func (d policyDesk) view(id string, policy state.DataPolicy, topics []string) (_ message.DataPolicyView, visible bool) {
	view := message.DataPolicyView{DataPolicy: policy.DataPolicy, ID: id, Versions: policy.Versions, UpdatedAt: policy.UpdatedAt, UpdatedBy: policy.UpdatedBy}
	view.Datasets = slices.DeleteFunc(slices.Clone(policy.Datasets), func(dataset string) bool {
		return dataset != message.Everything && !d.caller.Everywhere().Can(message.ShowTopic, dataset)
	})
	for _, topic := range topics {
		if slices.ContainsFunc(policy.Datasets, func(dataset string) bool { return message.Wildcard(dataset).Matches(topic) }) {
			view.Topics = append(view.Topics, topic)
		}
	}
	view.Processors = d.processorsReading(view.Topics)
	return view, len(view.Datasets) > 0
}

func (d policyDesk) processorsReading(topics []string) (readers []event.Processor) {
	all := journal.Fold(d.self.Journal(), func(s *state.State) map[string]state.Processor {
		return maps.Clone(s.Environment(d.caller.Environment).Processors)
	})
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p := all[name].Processor
		if d.caller.CanSeeProcessor(p) && slices.ContainsFunc(p.Layout.Sources, func(source event.ProcessorTopic) bool { return slices.Contains(topics, source.Name) }) {
			readers = append(readers, p)
		}
	}
	return readers
}

func (d policyDesk) list() (views []message.DataPolicyView, _ error) {
	if err := d.caller.Require(message.ViewDataPolicies); err != nil {
		return nil, err
	}
	topics := d.topics()
	for id, policy := range d.all() {
		if view, visible := d.view(id, policy, topics); visible {
			views = append(views, view)
		}
	}
	slices.SortFunc(views, func(a, b message.DataPolicyView) int { return cmp.Compare(a.Name, b.Name) })
	return views, nil
}

func (d policyDesk) get(id string) (none message.DataPolicyView, _ error) {
	if err := d.caller.Require(message.ViewDataPolicies); err != nil {
		return none, err
	} else if view, visible := d.view(id, d.all()[id], d.topics()); visible {
		return view, nil
	}
	return none, message.NotFound.Errorf("there is no data policy with the id %.100q", id)
}

// change belongs in a turn.
func (d policyDesk) change(m *message.ChangeDataPolicy) (plan message.Plan[message.DataPolicyView], err error) {
	if err := d.caller.Everywhere().Require(message.ManageDataPolicies); err != nil {
		return plan, err
	}
	var change event.Change[event.DataPolicy]
	id, all, happened := m.ID, d.all(), event.DataPolicyRemoved
	if id != "" {
		before, err := d.get(id)
		if err != nil {
			return plan, err
		}
		plan.Before, change.Before = &before, new(all[id].DataPolicy)
	}
	if m.Wanted != nil {
		if change.After, err = tidyPolicy(*m.Wanted, change.Before); err != nil {
			return plan, err
		} else if happened = event.DataPolicyChanged; id == "" {
			id, happened = uuid.NewString(), event.DataPolicyAdded
		}
	}
	if err := cmp.Or(d.mayMake(change), nameIsFree(all, id, change.After)); err != nil {
		return plan, err
	}
	if plan.Changes = !reflect.DeepEqual(change.Before, change.After); plan.Changes && !m.DryRun {
		if err := d.self.Record(happened.New(event.DataPolicySubject(id, change.Before, change.After), d.caller.User, change)); err != nil {
			return plan, err
		}
	}
	if change.After != nil {
		stored := d.all()[id]
		stored.DataPolicy = *change.After // which a dry run has not stored
		if m.DryRun {
			id = m.ID
		}
		after, _ := d.view(id, stored, d.topics())
		plan.After = &after
	}
	return plan, nil
}

func (d policyDesk) mayMake(change event.Change[event.DataPolicy]) error {
	for _, side := range []*event.DataPolicy{change.Before, change.After} {
		if side != nil && !d.caller.Everywhere().Can(message.ShowTopic, side.Datasets...) {
			return message.Forbidden.Errorf("the policy's datasets reach beyond the topics that user %q may see in every environment", d.caller.User)
		}
	}
	return nil
}

func nameIsFree(all map[string]state.DataPolicy, id string, wanted *event.DataPolicy) error {
	for otherID, other := range all {
		if wanted != nil && otherID != id && strings.EqualFold(other.Name, wanted.Name) {
			return message.Conflict.Errorf("there is already a data policy named %q", wanted.Name)
		}
	}
	return nil
}
