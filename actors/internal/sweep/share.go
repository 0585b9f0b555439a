package sweep

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// topicsOf yields the topic of each of a group's commits and assignments.
func topicsOf(g kafka.Group) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range g.Commits {
			if !yield(name.Topic) {
				return
			}
		}
		for _, m := range g.Members {
			for _, name := range m.Assigned {
				if !yield(name.Topic) {
					return
				}
			}
		}
	}
}

// share gives a group a position in every partition of each topic that it reads.
func (s *Sweep) share(g kafka.Group) *Group {
	share := &Group{Window: s.Window, Group: g}
	if g.Err != nil {
		return share
	}
	if i := slices.IndexFunc(s.Brokers, func(b message.Broker) bool { return b.ID == g.Coordinator }); i >= 0 {
		share.Broker = &s.Brokers[i]
	}
	members := make(map[kafka.TopicPartition]string, len(g.Commits))
	for name := range g.Commits {
		members[name] = ""
	}
	for _, m := range g.Members {
		for _, name := range m.Assigned {
			members[name] = m.ID
		}
	}
	completed := make(map[string]bool)
	for name := range topicsOf(g) {
		if topic := s.Topics[name]; topic != nil && !completed[name] {
			completed[name] = true
			for _, p := range topic.Partitions {
				at := kafka.TopicPartition{Topic: name, Partition: p.ID}
				if _, has := members[at]; !has {
					members[at] = ""
				}
			}
		}
	}
	share.Positions = make([]Position, 0, len(members))
	commits := make([]int64, 0, len(g.Commits)) // one object for the collector to trace
	for name, member := range members {
		position := s.position(name)
		position.Member = member
		if commit, ok := g.Commits[name]; ok {
			commits = append(commits, commit)
			position.Commit = &commits[len(commits)-1]
		}
		share.Positions = append(share.Positions, position)
	}
	slices.SortFunc(share.Positions, func(a, b Position) int { return a.compare(b.TopicPartition) })
	return share
}

func (p Position) compare(name kafka.TopicPartition) int {
	return cmp.Or(cmp.Compare(p.Topic, name.Topic), cmp.Compare(p.Partition, name.Partition))
}

// lost reports whether the partition cannot be measured for now.
func (p Position) lost() bool { return errors.Is(p.Log.Err, message.Unavailable) }

// Has reports whether the group has a position in a partition.
func (g *Group) Has(name kafka.TopicPartition) bool {
	_, found := slices.BinarySearchFunc(g.Positions, name, Position.compare)
	return found
}

// ErrNoSuchPartition is the problem with a position in a partition that its topic does not have.
var ErrNoSuchPartition = message.NotFound.Errorf("the topic has no such partition")

func (s *Sweep) position(name kafka.TopicPartition) Position {
	position := Position{TopicPartition: name}
	switch topic := s.Topics[name.Topic]; {
	case topic == nil:
		position.Log.Err = s.Unknown()
	case topic.Err != nil:
		position.Log.Err, position.TopicDeleted = topic.Err, errors.Is(topic.Err, message.NotFound)
	default:
		position.TopicID, position.Log.Err = topic.idText, ErrNoSuchPartition
		if i := int(name.Partition); i >= 0 && i < len(topic.Logs) {
			position.Log = topic.Logs[i]
		}
	}
	return position
}
