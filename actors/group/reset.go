package group

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (e *editor) planPartitionReset(ctx context.Context, group kafka.Group, c *message.ResetPartition) (plan, error) {
	if err := requireMovable(group); err != nil {
		return plan{}, err
	}
	topics, err := e.topics(ctx, []string{c.Topic})
	if err != nil {
		return plan{}, err
	}
	topic := topics[0]
	if topic.Err != nil {
		return plan{}, topic.Err
	} else if c.Partition < 0 || c.Partition >= int64(len(topic.Partitions)) {
		return plan{}, message.NotFound.Errorf("topic %q has partitions 0 to %d, and no partition %d", c.Topic, len(topic.Partitions)-1, c.Partition)
	}
	topics[0].Partitions = topic.Partitions[c.Partition : c.Partition+1]
	return e.planMoves(ctx, group, topics, e.locate(ctx, topics, c.Target))
}

func (e *editor) planGroupReset(ctx context.Context, group kafka.Group, c *message.ResetGroup) (plan, error) {
	if err := requireMovable(group); err != nil {
		return plan{}, err
	}
	names := slices.Clone(c.Topics)
	if c.Topics == nil {
		for name := range group.Commits {
			names = append(names, name.Topic)
		}
	}
	topics, err := e.topics(ctx, names)
	if err != nil {
		return plan{}, err
	}
	if c.Topics == nil { // a commit can outlive its topic
		topics = slices.DeleteFunc(topics, func(t kafka.Topic) bool { return errors.Is(t.Err, message.NotFound) })
	}
	if len(topics) == 0 {
		return plan{}, message.Invalid.Errorf("group %q has no offsets in any topic that exists; name the topics", e.id)
	}
	for _, t := range topics {
		if t.Err != nil {
			return plan{}, t.Err
		}
	}
	return e.planMoves(ctx, group, topics, e.locate(ctx, topics, c.Target))
}

func requireMovable(group kafka.Group) error {
	if err := requireIdle(group); err != nil {
		return err
	} else if group.Type == kafka.ShareGroup {
		return message.Conflict.Errorf("%q is a share group, which commits no offsets", group.ID)
	}
	return nil
}

// topics describes each of the named topics once, in order of name.
func (e *editor) topics(ctx context.Context, names []string) ([]kafka.Topic, error) {
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		if name == "" || len(name) > kafka.MaxStringBytes {
			return nil, message.Invalid.Errorf("%.80q cannot be a topic's name", name)
		}
	}
	metadata, err := e.client.Topics(ctx, names)
	if err != nil {
		return nil, err
	} else if len(metadata.Topics) != len(names) {
		return nil, message.Unavailable.Errorf("Kafka described %d of %d topics; try again", len(metadata.Topics), len(names))
	}
	slices.SortFunc(metadata.Topics, func(a, b kafka.Topic) int { return cmp.Compare(a.Name, b.Name) })
	return metadata.Topics, nil
}

// locator says where a partition's commit is to go.
type locator func(kafka.TopicPartition) (message.OffsetMove, error)

// planMoves finds every new offset before anything is committed, so that one partition which
// cannot be read refuses the whole reset.
func (e *editor) planMoves(ctx context.Context, group kafka.Group, topics []kafka.Topic, find locator) (plan, error) {
	metadata, err := e.metadata(ctx)
	if err != nil {
		return plan{}, err
	}
	p := plan{action: event.ResetOffsets}
	var (
		changes []kafka.TopicCommits
		changed []string
	)
	for _, t := range topics {
		commits := make(map[int32]kafka.Commit)
		for _, partition := range t.Partitions {
			name := kafka.TopicPartition{Topic: t.Name, Partition: partition.ID}
			move, err := find(name)
			if err != nil {
				return plan{}, err
			}
			if move.Old = commitIn(group.Commits, t.Name, partition.ID); move.Changes() {
				commits[partition.ID] = kafka.Commit{Offset: *cmp.Or(move.New, new(int64(kafka.NoOffset))), Metadata: metadata(name)}
			}
			p.moves = append(p.moves, move)
		}
		if len(commits) > 0 {
			changes, changed = append(changes, kafka.TopicCommits{Topic: t, Commits: commits}), append(changed, t.Name)
		}
	}
	p.call = func(ctx context.Context) error { return e.client.CommitAll(ctx, e.id, changes) }
	return p, e.client.RequireRead(ctx, changed)
}

// metadata says what goes with each new commit. A processor keeps its counts there.
func (e *editor) metadata(ctx context.Context) (func(kafka.TopicPartition) string, error) {
	commits, err := e.client.Commits(ctx, e.id)
	if _, ofProcessor := e.self.ProcessorOfGroup(e.id); ofProcessor {
		return func(name kafka.TopicPartition) string { return commits[name].Metadata }, err
	}
	mark := guestMark(commits)
	return func(kafka.TopicPartition) string { return mark }, err
}

// guestMark is empty unless all the group's commits are one guest's. Without their mark, that user
// could never commit to the group again.
func guestMark(commits map[kafka.TopicPartition]kafka.Commit) string {
	if len(commits) == 0 {
		return ""
	}
	var guest string
	for _, commit := range commits {
		mark, _ := kafka.ReadMark(commit.Metadata)
		if guest = cmp.Or(guest, mark.User); !mark.Guest || mark.User != guest {
			return ""
		}
	}
	return kafka.Mark{At: time.Now(), User: guest, Guest: true}.String()
}

// locate reads the logs, and returns the function that says where the target is in each.
func (e *editor) locate(ctx context.Context, topics []kafka.Topic, target message.Target) locator {
	client := e.client.Round() // a frozen leader costs one time-out
	begins := client.Offsets(ctx, topics, kafka.Earliest)
	// Before the search by time, so that a record which arrives between the two is not skipped.
	ends := client.Offsets(ctx, topics, kafka.Latest)
	var stamped map[kafka.TopicPartition]kafka.Offset
	if target.Kind == message.ToTime && target.Time.UnixMilli() > 0 {
		stamped = client.Offsets(ctx, topics, kafka.Since(target.Time.UnixMilli()))
	} else if target.Kind == message.ToTime {
		target.Kind = message.ToStart // to Kafka, negative times mean other things
	}
	return func(name kafka.TopicPartition) (message.OffsetMove, error) {
		move := message.OffsetMove{Topic: name.Topic, Partition: name.Partition}
		begin, end, found := begins[name], ends[name], stamped[name]
		if err := cmp.Or(begin.Err, end.Err, found.Err); err != nil {
			return move, message.KindOf(err).Errorf("nothing was reset, because partition %d of topic %q cannot be read: %w", name.Partition, name.Topic, err)
		}
		switch target.Kind {
		case message.ToStart:
			move.New = &begin.At
		case message.ToEnd:
			move.New = &end.At
		case message.ToTime:
			if move.New = &found.At; found.At == kafka.NoneSince {
				move.New, move.Note = &end.At, message.MoveFellBackToEnd
			}
		case message.ToOffset:
			if move.New = new(target.Offset); target.Offset < begin.At || target.Offset > end.At {
				return move, message.Invalid.Errorf("offset %d is outside partition %d of topic %q, which allows %d to %d",
					target.Offset, name.Partition, name.Topic, begin.At, end.At)
			}
		default:
			return move, message.Invalid.Errorf("a reset cannot lead to %q", target.Kind)
		}
		return move, nil
	}
}
