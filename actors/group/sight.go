package group

import (
	"maps"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// To a caller who sees only some topics, a group is its part in those. Without one it does not exist.

func readSameTopics(old, now *message.GroupView) bool {
	return slices.EqualFunc(old.Topics, now.Topics, func(a, b message.TopicLag) bool { return a.Topic == b.Topic })
}

// idsShownTo names the groups that a caller sees.
func idsShownTo(caller message.Caller, views []*message.GroupView) (ids []string) {
	every := caller.SeesEveryTopic()
	for _, view := range views {
		if every || slices.ContainsFunc(view.Topics, func(t message.TopicLag) bool { return caller.CanSeeTopic(t.Topic) }) {
			ids = append(ids, view.ID)
		}
	}
	return ids
}

// shownTo returns nil for a hidden group, and for a nil view.
func shownTo(caller message.Caller, view *message.GroupView) *message.GroupView {
	if view == nil || caller.SeesEveryTopic() {
		return view
	}
	topics := message.Permitted(caller, message.ShowTopic, view.Topics, func(t message.TopicLag) string { return t.Topic })
	if len(topics) == 0 {
		return nil
	} else if len(topics) == len(view.Topics) {
		return view
	}
	part := *view
	part.Topics, part.Status = topics, ""
	var partitions []message.PartitionLag
	for _, t := range topics {
		part.Status, partitions = worse(part.Status, t.Status), append(partitions, t.Partitions...)
	}
	part.Lag = sum(partitions)
	assigned := make(map[string]bool)
	for _, p := range partitions {
		assigned[p.Member] = true
	}
	part.Members = slices.DeleteFunc(slices.Clone(view.Members), func(m message.Member) bool { return !assigned[m.ID] })
	return &part
}

// admit checks what a command names, before anything is known of its group.
func admit(command message.GroupCommand) error {
	on := command.Command()
	if err := on.Caller.Require(message.ManageKafkaConsumers); err != nil {
		return err
	} else if on.ID == "" || len(on.ID) > kafka.MaxStringBytes {
		return message.Invalid.Errorf("a group's name must have from 1 to %d bytes", kafka.MaxStringBytes)
	}
	switch c := command.(type) {
	case *message.ResetPartition:
		return on.Caller.Require(message.ShowTopic, c.Topic)
	case *message.DeleteOffsets:
		return on.Caller.Require(message.ShowTopic, c.Topic)
	case *message.ResetGroup:
		if len(c.Topics) > 0 {
			return on.Caller.Require(message.ShowTopic, c.Topics...)
		}
	case *message.RevertOffsets:
		if !on.Caller.Can(message.ShowTopic, topicsIn(c.Past)...) {
			return on.Caller.Require(message.ShowTopic) // which names none of them
		}
	}
	return nil
}

func topicsIn(past message.Past[event.Commits]) (topics []string) {
	for _, side := range []*event.Commits{past.Before, past.After} {
		if side != nil {
			topics = slices.AppendSeq(topics, maps.Keys(*side))
		}
	}
	return topics
}

// ownPart returns the group without its commits in hidden topics, so that no plan can touch them.
func (e *editor) ownPart(command message.GroupCommand, group kafka.Group) (kafka.Group, error) {
	caller := command.Command().Caller
	if caller.SeesEveryTopic() {
		return group, nil
	}
	group.Commits = maps.Clone(group.Commits)
	maps.DeleteFunc(group.Commits, func(name kafka.TopicPartition, _ int64) bool { return !caller.CanSeeTopic(name.Topic) })
	// A revert may bring the caller's part back, and a live member need not have committed yet.
	if _, reverting := command.(*message.RevertOffsets); len(group.Commits) > 0 || reverting || e.listed && group.Active() {
		return group, nil
	}
	return kafka.Group{}, message.NoSuchGroup(e.id)
}
