package function

import "loupe/actors/internal/serde/value"

// entryBytes is roughly what a map spends on an entry, beside its key's bytes.
const entryBytes = 48

// Distinct makes accumulators that see each value once. Values are the same if their identities are.
func Distinct(inner func() Accumulator) func() Accumulator {
	return func() Accumulator { return &distinct{Accumulator: inner(), seen: map[string]struct{}{}} }
}

type distinct struct {
	Accumulator
	seen map[string]struct{}
}

func (d *distinct) Add(v value.Value) int64 {
	var buffer [128]byte
	key := v.AppendIdentity(buffer[:0])
	if _, seen := d.seen[string(key)]; seen {
		return 0
	}
	d.seen[string(key)] = struct{}{}
	return entryBytes + int64(len(key)) + d.Accumulator.Add(v)
}
