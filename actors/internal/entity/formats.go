package entity

import (
	"loupe/actors/internal/serde"
	"loupe/journal/event"
	"loupe/journal/state"
)

// DeclaredFormats says how to read a topic. Without a declaration, both formats are Detect.
func (s *Self) DeclaredFormats(topic string) (key, value serde.Spec) {
	return FormatSpecs(topic, Slice(s, func(e state.Environment) event.Formats { return e.Formats[topic] }))
}

// FormatSpecs puts a declaration in the terms of package serde.
func FormatSpecs(topic string, declared event.Formats) (key, value serde.Spec) {
	return serde.Spec{Topic: topic, Part: serde.Key, Format: serde.Format(declared.Key.Type), Schema: declared.Key.Schema},
		serde.Spec{Topic: topic, Part: serde.Value, Format: serde.Format(declared.Value.Type), Schema: declared.Value.Schema}
}
