package event

import (
	"slices"
	"strings"
	"unicode"
)

// TopicsOf returns the topics that the configs of connectors name. A connector may be nil.
func TopicsOf(sides ...*Connector) (topics []string) {
	for _, side := range sides {
		if side != nil {
			listed := side.Config["topics"] + "," + side.Config["topic"]
			topics = append(topics, strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == '*' || unicode.IsSpace(r) })...)
		}
	}
	return sortedSet(topics)
}

// TopicsReachedBy is TopicsOf with all else that the configs may touch, as wildcards. It is empty
// if they tell nothing.
func TopicsReachedBy(sides ...*Connector) []string {
	topics := TopicsOf(sides...)
	for _, side := range sides {
		if side != nil && side.Config != nil {
			topics = append(topics, ReachOf(side.Config).All()...)
		}
	}
	if topics = sortedSet(topics); slices.Equal(topics, everything) {
		return nil
	}
	return topics
}
