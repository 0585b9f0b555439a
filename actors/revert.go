package actors

import (
	"context"
	"errors"
	"slices"

	"loupe/actors/internal/undo"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// reverters holds, for each type of event that can be undone, the way to ask the thing's owner.
var reverters = map[string]func(errand) (message.Reversal, error){
	event.ReconfigureTopic.Succeeded.Name:    onCluster(revertTopicConfigs),
	event.SetBrokerConfigs.Succeeded.Name:    onCluster(revertBrokerConfigs),
	event.RemoveBrokerConfigs.Succeeded.Name: onCluster(revertBrokerConfigs),
	event.CreateACL.Succeeded.Name:           onCluster(revertACL),
	event.DeleteACL.Succeeded.Name:           onCluster(revertACL),
	event.CreateQuota.Succeeded.Name:         onCluster(revertQuota),
	event.UpdateQuota.Succeeded.Name:         onCluster(revertQuota),
	event.RemoveQuota.Succeeded.Name:         onCluster(revertQuota),
	event.ResetOffsets.Succeeded.Name:        onCluster(revertOffsets),
	event.DeleteOffsets.Succeeded.Name:       onCluster(revertOffsets),
	event.DeleteGroup.Succeeded.Name:         onCluster(revertOffsets),
	event.PolicyChanged.Name:                 reverter(revertPolicy),
	event.RuleCreated.Name:                   reverter(revertRule),
	event.RuleChanged.Name:                   reverter(revertRule),
	event.RuleDeleted.Name:                   reverter(revertRule),
}

// Reversible reports whether Revert takes events of a type.
func Reversible(eventType string) bool { return reverters[eventType] != nil }

// Revert carries the undoing of an event to the actor that owns the thing, in the event's environment.
func (s *System) Revert(ctx context.Context, caller message.Caller, r message.Revert) (none message.Reversal, err error) {
	e, err := undo.Find(ctx, s.journal, caller, r)
	if err != nil {
		return none, err
	}
	revert, can := reverters[e.Type]
	if !can {
		return none, undo.WhyNot(ctx, s.journal, e)
	} else if !slices.Contains(s.Environments(), e.Environment) {
		return none, undo.Impossible(e.Seq, "its environment, %q, is no longer configured", e.Environment)
	}
	head := s.journal.Head()
	reversal, err := revert(errand{ctx: ctx, system: s, caller: caller, event: e, dryRun: r.DryRun})
	if message.KindOf(err) == message.NotFound { // the event exists; what it is about does not
		return none, undo.Changed(e.Seq, "%w", err)
	} else if err != nil || r.DryRun {
		return reversal, err
	}
	// The change is made, so a failed read costs the answer only its seq.
	if recorded, _ := undo.First(ctx, s.journal, journal.Query{After: head, Stream: e.Stream, Visible: func(later event.Event) bool {
		return reverters[later.Type] != nil && event.RevertedBy(later) == e.Seq
	}}); recorded != nil {
		reversal.Seq = recorded.Seq
	}
	return reversal, nil
}

// errand is one revert on its way to an actor.
type errand struct {
	ctx    context.Context
	system *System
	caller message.Caller
	event  event.Event
	dryRun bool
}

func askOwner[R any](e errand, question message.Question[R]) (R, error) {
	return Ask(e.ctx, e.system, e.event.Environment, e.caller, question)
}

// reverter hides the type of the thing, so that one table can hold them all.
func reverter[T any](ask func(errand, message.Past[T]) (message.Plan[T], error)) func(errand) (message.Reversal, error) {
	return func(e errand) (none message.Reversal, err error) {
		change, err := event.Type[event.Change[T]]{Name: e.event.Type}.Data(e.event)
		if err != nil {
			return none, err
		}
		plan, err := ask(e, message.Past[T]{Seq: e.event.Seq, Time: e.event.Time, Before: change.Before, After: change.After})
		if err != nil {
			return none, err
		}
		before, beforeErr := event.Marshal(plan.Before)
		after, afterErr := event.Marshal(plan.After)
		return message.Reversal{Reverted: e.event, Before: before, After: after}, errors.Join(beforeErr, afterErr)
	}
}

// onCluster is reverter for a thing that Kafka keeps.
func onCluster[T any](ask func(errand, message.Past[T]) (message.Plan[T], error)) func(errand) (message.Reversal, error) {
	return reverter(func(e errand, past message.Past[T]) (message.Plan[T], error) {
		if err := undo.RequireSameCluster(e.ctx, e.system.journal, e.event); err != nil {
			return message.Plan[T]{}, err
		}
		return ask(e, past)
	})
}

func revertTopicConfigs(e errand, past message.Past[event.Topic]) (message.Plan[event.Topic], error) {
	change, err := askOwner(e, &message.RevertTopicConfigs{OnTopic: message.OnTopic{Name: e.event.Name(), DryRun: e.dryRun}, Past: past})
	return message.Plan[event.Topic]{Before: change.Before, After: change.After}, err
}

func revertBrokerConfigs(e errand, past message.Past[event.BrokerOverrides]) (message.Plan[event.BrokerOverrides], error) {
	return askOwner(e, &message.RevertBrokerConfigs{Past: past, DryRun: e.dryRun})
}

func revertACL(e errand, past message.Past[event.ACL]) (message.Plan[event.ACL], error) {
	return askOwner(e, &message.RevertACL{Past: past, DryRun: e.dryRun})
}

func revertQuota(e errand, past message.Past[event.Quota]) (message.Plan[event.Quota], error) {
	return askOwner(e, &message.RevertQuota{Past: past, DryRun: e.dryRun})
}

func revertOffsets(e errand, past message.Past[event.Commits]) (message.Plan[event.Commits], error) {
	moves, err := askOwner(e, &message.RevertOffsets{OnGroup: message.OnGroup{ID: e.event.Name(), DryRun: e.dryRun}, Past: past})
	before, after := message.Sides(moves)
	return message.Plan[event.Commits]{Before: &before, After: &after}, err
}

func revertPolicy(e errand, past message.Past[event.Policy]) (message.Plan[event.Policy], error) {
	return askOwner(e, &message.RevertPolicy{Past: past, DryRun: e.dryRun})
}

func revertRule(e errand, past message.Past[event.Rule]) (message.Plan[event.Rule], error) {
	return askOwner(e, &message.RevertRule{Key: e.event.Name(), Past: past, DryRun: e.dryRun})
}
