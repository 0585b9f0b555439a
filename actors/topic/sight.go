package topic

import (
	"slices"
	"strings"

	"loupe/actors/message"
)

// sight is the topics that a caller may see.
type sight struct {
	byName []*message.TopicView
	// These are made when they are first asked for.
	datasets, ordinaryDatasets []*message.TopicView
}

func newSight(caller message.Caller, all []*message.TopicView) *sight {
	return &sight{byName: message.Permitted(caller, message.ShowTopic, all, func(view *message.TopicView) string { return view.Name })}
}

func (s *sight) listFor(m *message.ListTopics) []*message.TopicView {
	if !m.AsDatasets {
		return s.byName
	}
	if s.datasets == nil {
		s.datasets = slices.Clone(s.byName)
		slices.SortStableFunc(s.datasets, func(a, b *message.TopicView) int {
			return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
		})
		s.ordinaryDatasets = slices.DeleteFunc(slices.Clone(s.datasets), (*message.TopicView).IsInternal)
	}
	if m.WithoutInternal {
		return s.ordinaryDatasets
	}
	return s.datasets
}
