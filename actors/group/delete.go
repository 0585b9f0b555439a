package group

import (
	"cmp"
	"context"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// planDeletion leaves a group that also has commits in hidden topics to their readers. Without its
// offsets in the caller's topics, it is gone as far as the caller can see.
func (e *editor) planDeletion(group kafka.Group, whole bool) (plan, error) {
	if !whole {
		return e.planRemovals(group, removals(group)), requireIdle(group)
	}
	return plan{
		action: event.DeleteGroup, moves: removals(group),
		call: func(ctx context.Context) error { return e.client.DeleteGroup(ctx, group) },
	}, requireIdle(group)
}

// planOffsetsDeletion lets a running group drop a topic that it has stopped reading, as Kafka does.
func (e *editor) planOffsetsDeletion(ctx context.Context, group kafka.Group, topic string) (plan, error) {
	if group.State != "Stable" { // its assignments do not say what it reads
		if err := requireIdle(group); err != nil {
			return plan{}, err
		}
	}
	topics, err := e.topics(ctx, []string{topic})
	if err != nil {
		return plan{}, err
	} else if topics[0].Err != nil {
		return plan{}, topics[0].Err
	} else if group.Reads(topics[0]) {
		return plan{}, message.Conflict.Errorf("live members of group %q read topic %q; stop them first", e.id, topic)
	}
	moves := slices.DeleteFunc(removals(group), func(m message.OffsetMove) bool { return m.Topic != topic })
	if len(moves) == 0 {
		return plan{}, message.NotFound.Errorf("group %q has no offsets in topic %q", e.id, topic)
	}
	return e.planRemovals(group, moves), nil
}

func (e *editor) planRemovals(group kafka.Group, moves []message.OffsetMove) plan {
	partitions := make(map[string][]int32)
	for _, m := range moves {
		partitions[m.Topic] = append(partitions[m.Topic], m.Partition)
	}
	return plan{
		action: event.DeleteOffsets, moves: moves,
		call: func(ctx context.Context) error { return e.client.DeleteOffsets(ctx, group, partitions) },
	}
}

func removals(group kafka.Group) (moves []message.OffsetMove) {
	for name, offset := range group.Commits {
		moves = append(moves, message.OffsetMove{Topic: name.Topic, Partition: name.Partition, Old: &offset})
	}
	slices.SortFunc(moves, func(a, b message.OffsetMove) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return moves
}
