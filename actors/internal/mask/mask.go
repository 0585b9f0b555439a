// Package mask applies data policies to the content of records. A [Set] is built from policies,
// and gives a [Topic] for each name. Neither ever changes, and a nil one masks nothing.
package mask

import (
	"cmp"
	"reflect"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// Part is a part of a record.
type Part uint8

// The parts. The fields of Headers are the headers' names.
const (
	Key Part = iota
	Value
	Headers
	parts
)

// Set is all the data policies.
type Set struct{ policies []policy }

type policy struct {
	datasets []string
	rules    []rule
}

// New builds a set. A mode or a field that it cannot read masks all that it could have meant.
func New(policies []event.DataPolicy) *Set {
	var s Set
	for _, p := range policies {
		mode, err := ParseMode(p.Obfuscation)
		if err != nil {
			mode = All
		} else if mode == None {
			continue
		}
		built := policy{datasets: p.Datasets}
		for _, field := range p.Fields {
			r, err := parseRule(field)
			if r.mode = mode; err != nil {
				r = rule{in: everyPart, mode: All}
			}
			built.rules = append(built.rules, r)
		}
		s.policies = append(s.policies, built)
	}
	return &s
}

// Empty reports whether no policy masks anything.
func (s *Set) Empty() bool { return s == nil || len(s.policies) == 0 }

// Topic is what is masked in one topic.
type Topic struct{ parts [parts]*Fields }

// Topic returns nil unless a policy masks something in the topic.
func (s *Set) Topic(name string) *Topic {
	if s == nil {
		return nil
	}
	var rules []rule
	for _, p := range s.policies {
		if slices.ContainsFunc(p.datasets, func(w string) bool { return message.Wildcard(w).Matches(name) }) {
			rules = append(rules, p.rules...)
		}
	}
	if len(rules) == 0 {
		return nil
	}
	slices.SortFunc(rules, func(a, b rule) int {
		return cmp.Or(slices.Compare(a.path, b.path), cmp.Compare(a.in, b.in), cmp.Compare(a.mode, b.mode))
	})
	var t Topic
	for part := range parts {
		t.parts[part] = newFields(part, rules)
	}
	return &t
}

// Same reports whether both mask alike.
func (t *Topic) Same(other *Topic) bool { return reflect.DeepEqual(t, other) }

// Masked reports whether any policy masks something in the topic.
func (t *Topic) Masked() bool { return t != nil }

// Part returns nil unless something may be masked in that part.
func (t *Topic) Part(part Part) *Fields {
	if t == nil {
		return nil
	}
	return t.parts[part]
}

// Masks reports whether a policy names the field at path, or one that holds it. A path leaves out
// the indexes of arrays, and an empty one is the whole part. Fields further in may be masked anyway.
func (t *Topic) Masks(part Part, path ...string) bool { return t.Part(part).Masks(path...) }
