package function

import "loupe/actors/internal/serde/value"

const (
	// entryBytes is roughly what a map spends on an entry, beside its key's bytes.
	entryBytes = 48
	// keyBuffer is room for most identities, so that looking one up allocates nothing.
	keyBuffer = 128
)

// Distinct makes accumulators that see each value once. Values are the same if their identities are.
func Distinct(inner func() Accumulator) func() Accumulator {
	return func() Accumulator { return &distinct{Accumulator: inner(), seen: identities{}, inner: inner} }
}

type distinct struct {
	Accumulator
	seen  identities
	inner func() Accumulator
}

func (d *distinct) Add(v value.Value) (grown int64) {
	if grown = d.seen.add(v); grown > 0 {
		grown += d.Accumulator.Add(v)
	}
	return grown
}

type identities map[string]struct{}

// add returns the bytes that remembering v takes, or 0 if it was there already.
func (set identities) add(v value.Value) int64 {
	var buffer [keyBuffer]byte
	key := v.AppendIdentity(buffer[:0])
	if _, seen := set[string(key)]; seen {
		return 0
	}
	set[string(key)] = struct{}{}
	return entryBytes + int64(len(key))
}
