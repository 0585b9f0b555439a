package connect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/message"
)

// referencePattern is ${provider:path:key}, which a worker replaces and which is no secret itself.
const referencePattern = `\$\{[\w.-]+:[^}]*\}`

var (
	reference = regexp.MustCompile(referencePattern)
	// The only group of each login is its secret.
	logins = []*regexp.Regexp{
		// A password may hold a slash, unless it could be a port with a path after it.
		regexp.MustCompile(`://(?:` + referencePattern + `|[^\s/:@$]|\$[^{])*:((?:` + referencePattern + `|[^\s/])+|[^\s\d][^\s@]*)@`),
		regexp.MustCompile(`(?i)https?://([^\s/:@]+)@`),
		regexp.MustCompile(`(?i)jdbc:oracle:\w+:[^\s/@]+/(\S+)@`),
		regexp.MustCompile(`(?i)authorization: *(?:[a-z-]+ +)?([^\s,;|"']+)`),
		regexp.MustCompile(`(?i)\b(?:\w+-(?:[\w-]+-)?(?:key|token|secret)|apikey): *([^\s,;|"']+)`), // a header
	}
	// assignment starts an option in a JAAS string, a connection string, a query or JSON.
	assignment = regexp.MustCompile(`([\w.-]+)(?:\s*=|"\s*:)[ \t]*`)
	assigned   = regexp.MustCompile(`^(?s:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|\{((?:[^}]|\}\})*)\}|((?:` + referencePattern + `|[^\s;&])+))`)
)

// span is a run of bytes in a text.
type span struct{ from, to int }

func onlyReferences(value string) bool {
	return strings.Trim(reference.ReplaceAllString(value, ""), " :") == ""
}

// credentialsIn finds the secrets inside a longer text.
func credentialsIn(text string, secret func(name string) bool) (spans []span) {
	for _, login := range logins {
		for _, at := range login.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{at[2], at[3]})
		}
	}
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		if !secret(text[at[2]:at[3]]) {
			continue
		}
		value := assigned.FindStringSubmatchIndex(text[at[1]:])
		for group := 2; group < len(value); group += 2 {
			if value[group] >= 0 {
				spans = append(spans, span{at[1] + value[group], at[1] + value[group+1]})
			}
		}
	}
	return slices.DeleteFunc(spans, func(at span) bool { return onlyReferences(text[at.from:at.to]) })
}

// hide puts one mask in the place of each run of spans that overlap or touch.
func hide(text string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var shown strings.Builder
	done := 0
	for i, at := range spans {
		if i == 0 || at.from > done {
			shown.WriteString(text[done:at.from] + message.ConnectorMask)
		}
		done = max(done, at.to)
	}
	return shown.String() + text[done:]
}
