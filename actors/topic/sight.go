package topic

import (
	"slices"
	"strings"

	"loupe/actors/message"
)

// sight names the topics that a caller may see.
type sight struct {
	byName []string
	// These are made when they are first asked for.
	datasets, ordinaryDatasets []string
}

func newSight(caller message.Caller, all []*message.TopicView) *sight {
	s := new(sight)
	for _, view := range all {
		if caller.CanSeeTopic(view.Name) {
			s.byName = append(s.byName, view.Name)
		}
	}
	return s
}

func listedAlike(old, now *message.TopicView) bool { return old.IsInternal() == now.IsInternal() }

func (s *sight) listFor(m *message.ListTopics, viewOf func(name string) *message.TopicView) []string {
	if !m.AsDatasets {
		return s.byName
	}
	if s.datasets == nil {
		s.datasets = slices.Clone(s.byName)
		slices.SortStableFunc(s.datasets, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
		s.ordinaryDatasets = slices.DeleteFunc(slices.Clone(s.datasets), func(name string) bool { return viewOf(name).IsInternal() })
	}
	if m.WithoutInternal {
		return s.ordinaryDatasets
	}
	return s.datasets
}
