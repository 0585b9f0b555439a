package serde

import "loupe/actors/internal/serde/value"

// As returns the spec with another format, unless that is Detect. A schema goes with its format.
func (s Spec) As(format Format) Spec {
	if format != Detect && format != s.Format {
		s.Format, s.Schema = format, ""
	}
	return s
}

// ParseJSON returns the object or array that a user's text spells, if it spells one.
func (f *Formats) ParseJSON(text string) (value.Value, bool) {
	v, err := decodeJSON([]byte(text), f.nesting)
	return v, err == nil && (v.Kind() == value.KindObject || v.Kind() == value.KindArray)
}
