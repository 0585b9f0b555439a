package message

import (
	"regexp"
	"slices"
	"strings"

	"loupe/journal/event"
)

const toSeeQuery = QueryTopic | ShowTopic

// freeText finds where a script can hold any name: quotes, comments, settings and hyphenated words.
var freeText = regexp.MustCompile("(?i)['\"`]|--|//|/\\*|\\w[.-]*-[.-]*\\w|\\b(SET|PROPERTIES)\\b")

// CanSeeQuery reports whether the caller may see a query that touches these topics. Free text may
// name any other topic, so it is for its author and for those who may query them all. Which topics
// exist plays no part, or a query's being seen would tell.
func (c Caller) CanSeeQuery(author, text string, topics []string) bool {
	if author == c.User || c.Can(toSeeQuery) {
		return true
	} else if !c.Can(toSeeQuery, topics...) {
		return false
	}
	var known []string
	for _, topic := range slices.SortedFunc(slices.Values(topics), func(a, b string) int { return len(b) - len(a) }) {
		known = append(known, "`"+topic+"`", "t", topic, "t")
	}
	return !freeText.MatchString(strings.NewReplacer(known...).Replace(text))
}

// canSeeTextOf is true for an event that holds no query's text.
func (c Caller) canSeeTextOf(e event.Event) bool {
	if e.Type != event.QueryStarted.Name || c.Can(toSeeQuery) {
		return true
	}
	start, err := event.QueryStarted.Data(e)
	return err == nil && c.CanSeeQuery(e.User, start.SQL, e.Topics)
}
