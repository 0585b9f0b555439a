package message

import (
	"slices"
	"strings"
)

// Wildcard is a name in which * stands for any text. Unlike path.Match, it finds no other
// character special.
type Wildcard string

// Exact reports whether only the name itself matches.
func (w Wildcard) Exact() bool { return !strings.Contains(string(w), "*") }

// Matches reports whether the whole name fits.
func (w Wildcard) Matches(name string) bool {
	part, pattern, starred := strings.Cut(string(w), "*")
	if !starred {
		return part == name
	}
	rest, found := strings.CutPrefix(name, part)
	for found {
		if part, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(rest, part)
		}
		_, rest, found = strings.Cut(rest, part)
	}
	return false
}

// AnyMatches reports whether the name fits one of these wildcards.
func AnyMatches(wildcards []string, name string) bool {
	return slices.ContainsFunc(wildcards, func(w string) bool { return Wildcard(w).Matches(name) })
}
