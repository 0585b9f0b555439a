package cluster

import (
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/state"
)

// viewFor counts only the gaps in what the caller may see.
func (c *cluster) viewFor(caller message.Caller) (message.ClusterView, error) {
	if err := caller.Require(message.InEnvironment); err != nil {
		return message.ClusterView{}, err
	} else if caller.SeesEveryTopic() {
		return c.view, nil
	}
	view := c.view
	view.Gaps = message.Gaps{Brokers: view.Gaps.Brokers}
	for topic, partitions := range c.unread.Partitions {
		if caller.CanSeeTopic(topic) {
			view.Gaps.Partitions += partitions
		}
	}
	for _, id := range c.unread.Groups {
		if entity.Slice(c.self, func(e state.Environment) bool { return slices.ContainsFunc(e.Groups[id].Topics, caller.CanSeeTopic) }) {
			view.Gaps.Groups++
		}
	}
	return view, nil
}
