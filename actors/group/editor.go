package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// lookPatience bounds the look that renews the view after a change.
	lookPatience = 3 * time.Second
	// ownViewLasts is how long that view counts as fresh if no sweep follows.
	ownViewLasts = time.Minute
)

// editor is a tracker's hands during one turn. It runs outside the actor.
type editor struct {
	self   *entity.Self
	ledger *ledger
	client *kafka.Client
	id     string

	reverts uint64 // the event that the turn undoes, if any
	listed  bool   // the caller could see the group when the command came

	called bool         // a change was sent to Kafka
	gone   bool         // since then, the group is known to be absent
	seen   *sweep.Group // or was read like this
}

// plan is a checked command that has not touched anything yet.
type plan struct {
	action event.Action[event.Commits]
	moves  []message.OffsetMove
	call   func(context.Context) error
}

// run asks Kafka about the group afresh, since a member may have joined after the last sweep.
func (e *editor) run(ctx context.Context, command message.GroupCommand) ([]message.OffsetMove, error) {
	on := command.Command()
	if !on.DryRun {
		if err := e.settle(ctx); err != nil {
			return nil, err
		}
	}
	group, err := e.read(ctx, on.DryRun)
	owner, ofProcessor := e.self.ProcessorOfGroup(e.id)
	if _, reverting := command.(*message.RevertOffsets); (reverting || ofProcessor) && errors.Is(err, message.NotFound) {
		group = kafka.Group{ID: e.id} // a commit brings it back
	} else if err != nil {
		return nil, err
	}
	own, err := e.ownPart(command, group)
	if err != nil {
		return nil, err
	}
	var p plan
	switch c := command.(type) {
	case *message.ResetPartition:
		p, err = e.planPartitionReset(ctx, own, c)
	case *message.ResetGroup:
		p, err = e.planGroupReset(ctx, own, c)
	case *message.DeleteOffsets:
		p, err = e.planOffsetsDeletion(ctx, own, c.Topic)
	case *message.DeleteGroup:
		p, err = e.planDeletion(own, len(own.Commits) == len(group.Commits))
	case *message.RevertOffsets:
		p, err = e.planRevert(ctx, own, c.Past)
	default:
		entity.Unexpected(c)
	}
	if err == nil && ofProcessor {
		err = p.spares(owner)
	}
	if err != nil || on.DryRun {
		return p.moves, err
	} else if err := e.ledger.before(ctx, e.self, group); err != nil {
		return nil, err
	}
	return p.moves, e.perform(ctx, on.Caller, p)
}

// read confirms the commits that a change will start from, since they are what an undo restores.
func (e *editor) read(ctx context.Context, dryRun bool) (kafka.Group, error) {
	group, err := e.client.Group(ctx, e.id)
	if err != nil || dryRun || group.Type == kafka.ShareGroup {
		return group, err
	}
	// A runner's last commit may show only after it has left, and a move would overwrite the counts in it.
	if _, ofProcessor := e.self.ProcessorOfGroup(e.id); ofProcessor && !group.Active() {
		if _, err := e.client.StableCommits(ctx, e.id); err != nil {
			return group, fmt.Errorf("wait for the processor's last transaction to end: %w", err)
		}
	}
	if group = e.client.ConfirmCommits(ctx, []kafka.Group{group})[e.id]; group.Err != nil {
		return group, fmt.Errorf("the coordinator of group %q does not confirm its commits: %w", e.id, group.Err)
	}
	return group, nil
}

func (e *editor) perform(ctx context.Context, caller message.Caller, p plan) error {
	before, after := message.Sides(p.moves)
	var topics []string
	for _, m := range p.moves {
		if m.Changes() {
			topics = append(topics, m.Topic)
		}
	}
	intended, deletion := &after, p.action == event.DeleteGroup
	if deletion {
		intended = nil
	} else if len(topics) == 0 {
		return nil
	}
	err := e.operation(p.action).Perform(ctx, e.stream(slices.Compact(topics)).Reverting(e.reverts), caller.User, &before, intended, func(ctx context.Context) error {
		e.called = true
		return p.call(ctx)
	})
	if e.gone = deletion && err == nil; e.called && !e.gone {
		e.lastLook(ctx)
	}
	if err == nil && e.seen != nil {
		readBack(p.moves, e.seen.Commits)
	}
	return err
}

func (e *editor) lastLook(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookPatience)
	defer cancel()
	group, err := e.client.Group(ctx, e.id)
	if e.gone = errors.Is(err, message.NotFound); err == nil {
		e.seen, _ = sweep.ReadGroup(ctx, e.client, group, ownViewLasts) // without it, the view says that it is stale
	}
}

// readBack makes the answer say what Kafka holds.
func readBack(moves []message.OffsetMove, commits map[kafka.TopicPartition]int64) {
	for i, m := range moves {
		if now := commitIn(commits, m.Topic, m.Partition); (message.OffsetMove{Old: m.New, New: now}).Changes() {
			moves[i].New, moves[i].Note = now, message.MoveOvertaken
		}
	}
}

func commitIn(commits map[kafka.TopicPartition]int64, topic string, partition int32) *int64 {
	if offset, ok := commits[kafka.TopicPartition{Topic: topic, Partition: partition}]; ok {
		return &offset
	}
	return nil
}

func (e *editor) stream(topics []string) *entity.Self {
	return e.self.About(event.OffsetsSubject(e.self.Subject.Environment, e.id, topics))
}

// openChanges returns the requests, about any group's offsets, that have no outcome. All actions share their type.
func openChanges(self *entity.Self) []event.Event {
	return self.OpenInEnvironment(func(e event.Event) bool { return e.Type == event.ResetOffsets.Requested.Name })
}

func (e *editor) inDoubt() bool { return len(e.stream(nil).OpenRequests()) > 0 }

func (e *editor) settle(ctx context.Context) error {
	return entity.Settle(ctx, e.stream(nil), e.operation(event.ResetOffsets), e.operation(event.DeleteOffsets), e.operation(event.DeleteGroup))
}

// operation asks only the coordinator, because one broker both makes a group's changes and reports them.
func (e *editor) operation(action event.Action[event.Commits]) entity.Operation[event.Commits] {
	look := func(ctx context.Context, request event.Request[event.Commits]) (finding entity.Finding[event.Commits], err error) {
		// A commit that timed out may still be waiting for its replicas, and only this read waits with it.
		if _, err := e.client.StableCommits(ctx, e.id); err != nil {
			return finding, err
		}
		group, err := e.client.Group(ctx, e.id)
		absent := errors.Is(err, message.NotFound)
		if err != nil && !absent {
			return finding, err
		}
		switch {
		case request.Intended == nil && absent, request.Intended != nil && holds(group, *request.Intended, *request.Before):
			finding.Outcome, finding.After = event.Succeeded, request.Intended
		case !absent && holds(group, *request.Before, *cmp.Or(request.Intended, request.Before)):
			finding.Outcome = event.Failed
		default:
			finding.Outcome = event.Unknown
		}
		return finding, nil
	}
	return entity.Operation[event.Commits]{Action: action, Look: look}
}

// holds reports whether the group has one side of a change, in every partition that either side names.
func holds(group kafka.Group, side, other event.Commits) bool {
	for _, named := range []event.Commits{side, other} {
		for topic, partitions := range named {
			for partition := range partitions {
				want, wanted := side[topic][partition]
				if got, has := group.Commits[kafka.TopicPartition{Topic: topic, Partition: partition}]; has != wanted || got != want {
					return false
				}
			}
		}
	}
	return true
}

func requireIdle(group kafka.Group) error {
	if group.Active() {
		return message.Conflict.Errorf("group %q has live members (it is %s); stop them first", group.ID, group.State)
	}
	return nil
}
