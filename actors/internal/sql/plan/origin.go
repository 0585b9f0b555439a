package plan

import "loupe/actors/internal/mask"

// Origin is a field of a source topic from which a value derives.
type Origin struct {
	Topic string
	Part  mask.Part
	Path  []string // empty for the whole part; it stops at an array
	// Unchanged is set if the value is that field as it was read. It is then the only origin.
	Unchanged bool
}
