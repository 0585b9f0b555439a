package group

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/undo"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// planRevert is a reset in which each partition has a target of its own.
func (e *editor) planRevert(ctx context.Context, group kafka.Group, past message.Past[event.Commits]) (plan, error) {
	was, left, live := *cmp.Or(past.Before, new(event.Commits)), *cmp.Or(past.After, new(event.Commits)), make(event.Commits)
	for name, offset := range group.Commits {
		live.Set(name.Topic, name.Partition, offset)
	}
	edit, err := undo.Keyed{Seq: past.Seq, Before: spelt(was), After: spelt(left)}.Undo(spelt(live))
	if err = cmp.Or(err, requireMovable(group)); err != nil {
		return plan{}, err
	}
	topics, err := e.topics(ctx, topicsIn(past))
	if err != nil {
		return plan{}, err
	}
	found := 0
	for i, t := range topics {
		if err := e.requireSameTopic(ctx, past.Seq, t); err != nil {
			return plan{}, err
		}
		topics[i].Partitions = slices.DeleteFunc(slices.Clone(t.Partitions), func(p kafka.Partition) bool {
			_, touched := slices.BinarySearch(edit.Keys, spellPartition(t.Name, p.ID))
			return !touched
		})
		found += len(topics[i].Partitions)
	}
	if found < len(edit.Keys) {
		return plan{}, undo.Changed(past.Seq, "%d of its partitions no longer exist", len(edit.Keys)-found)
	}
	e.reverts = past.Seq
	return e.planMoves(ctx, group, topics, e.locateOld(ctx, topics, past.Seq, was))
}

// requireSameTopic keeps one log's offsets out of another that has taken its name.
func (e *editor) requireSameTopic(ctx context.Context, seq uint64, live kafka.Topic) error {
	if live.Err != nil {
		return live.Err
	}
	// In this order, a sweep that journals the deletion just now cannot slip between the two.
	known := entity.Slice(e.self, func(env state.Environment) string { return env.Topics[live.Name].ID })
	if id := live.ID.String(); known != "" && id != "" && id != known {
		return undo.Changed(seq, "topic %q was deleted and created again", live.Name)
	}
	return undo.RequireSameTopic(ctx, e.self.Journal(), seq, e.self.Subject.Environment, live.Name)
}

// locateOld is locate for the commits that a group had.
func (e *editor) locateOld(ctx context.Context, topics []kafka.Topic, seq uint64, was event.Commits) locator {
	starts, ends := e.locate(ctx, topics, message.Target{Kind: message.ToStart}), e.locate(ctx, topics, message.Target{Kind: message.ToEnd})
	return func(name kafka.TopicPartition) (message.OffsetMove, error) {
		move := message.OffsetMove{Topic: name.Topic, Partition: name.Partition}
		old, had := was[name.Topic][name.Partition]
		if !had {
			return move, nil
		}
		start, startErr := starts(name)
		end, endErr := ends(name)
		switch err := cmp.Or(startErr, endErr); {
		case err != nil:
			return move, err
		case old < *start.New:
			return move, undo.Impossible(seq, "retention or a deletion has passed offset %d of %s, which now starts at %d", old, spellPartition(name.Topic, name.Partition), *start.New)
		case old > *end.New:
			return move, undo.Impossible(seq, "offset %d is beyond the end of %s, which is %d", old, spellPartition(name.Topic, name.Partition), *end.New)
		}
		move.New = &old
		return move, nil
	}
}

func spellPartition(topic string, partition int32) string {
	return fmt.Sprintf("%s:%d", topic, partition)
}

func spelt(commits event.Commits) map[string]string {
	offsets := make(map[string]string)
	for topic, partitions := range commits {
		for partition, offset := range partitions {
			offsets[spellPartition(topic, partition)] = strconv.FormatInt(offset, 10)
		}
	}
	return offsets
}
