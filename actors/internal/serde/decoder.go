package serde

import "loupe/actors/internal/serde/value"

// Decoder is a [Reader] of Detect, JSON or String without a registry.
type Decoder struct {
	Format  Format
	Nesting int
}

// Decode is [Reader.Decode].
func (d Decoder) Decode(data []byte) (value.Value, error) {
	r := Reader{formats: &Formats{nesting: d.Nesting}, spec: Spec{Format: d.Format}}
	return r.Decode(data, nil)
}
