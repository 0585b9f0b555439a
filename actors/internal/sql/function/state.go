package function

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
)

// State is an accumulator that can be saved. Changelogs hold its bytes, which
// docs/processors/engine.md describes, so they change only with the version of a group's record.
type State interface {
	Accumulator
	// AppendState gives the same bytes for the same history.
	AppendState(dst []byte) []byte
	// Absorb takes in a saved state of the same function, as if its values came next.
	// So it restores an empty accumulator and merges into any other. It may keep r's bytes.
	Absorb(r *value.Reader) (grown int64)
}

// Durable makes accumulators like those of start, which can be saved and merged.
func Durable(start func() Accumulator) func() State {
	if d, ok := start().(*distinct); ok {
		return func() State { return &listed{distinct: distinct{Accumulator: d.inner(), seen: identities{}}} }
	}
	return func() State { return start().(State) }
}

// Borrows reports whether a keeps nothing of what it is given, which then need not own its bytes.
func Borrows(a Accumulator) bool {
	switch a.(type) {
	case *count, *sum, *mean, *balance:
		return true
	}
	return false
}

func appendValues(dst []byte, values ...value.Value) []byte {
	dst = binary.AppendVarint(dst, int64(len(values)))
	for _, v := range values {
		dst = v.AppendStored(dst)
	}
	return dst
}

func addValues(a Accumulator, r *value.Reader) (grown int64) {
	for range r.Length() {
		grown += a.Add(r.Value())
	}
	return grown
}

func (c *count) AppendState(dst []byte) []byte { return binary.AppendVarint(dst, int64(*c)) }

func (c *count) Absorb(r *value.Reader) int64 {
	*c += count(r.Count())
	return 0
}

func (s *sum) AppendState(dst []byte) []byte {
	dst = value.Bool(s.unknown).AppendStored(binary.AppendVarint(dst, s.terms))
	return value.Text(s.total.Text('f')).AppendStored(dst)
}

func (s *sum) Absorb(r *value.Reader) int64 {
	saved := sum{terms: r.Count()}
	saved.unknown, _ = r.Value().AsBool()
	_, _, err := saved.total.SetString(r.Value().Text())
	if !r.Require(err == nil && saved.total.Form == apd.Finite && saved.total.Exponent <= 0) {
		return 0
	}
	return s.merge(&saved)
}

func (k *keeper) AppendState(dst []byte) []byte { return k.kept.AppendStored(dst) }
func (k *keeper) Absorb(r *value.Reader) int64  { return k.Add(r.Value()) }

func (c *collection) AppendState(dst []byte) []byte { return appendValues(dst, c.values...) }
func (c *collection) Absorb(r *value.Reader) int64  { return addValues(c, r) }

func (e *extremes) AppendState(dst []byte) []byte {
	return appendValues(dst, e.best(slices.Clone(e.values))...)
}
func (e *extremes) Absorb(r *value.Reader) int64 { return addValues(e, r) }

func (f *frequencies) AppendState(dst []byte) []byte {
	dst = binary.AppendVarint(dst, int64(len(f.tallies)))
	for _, key := range slices.Sorted(maps.Keys(f.tallies)) {
		t := f.tallies[key]
		dst = binary.AppendVarint(t.value.AppendStored(dst), t.rank*f.step)
	}
	return dst
}

func (f *frequencies) Absorb(r *value.Reader) (grown int64) {
	for range r.Length() {
		grown += f.addTimes(r.Value(), r.Count())
	}
	return grown
}

// listed is DISTINCT with the values themselves, which a merge needs and a query does not.
type listed struct {
	distinct
	values []value.Value
}

func (l *listed) Add(v value.Value) int64 {
	known := len(l.seen)
	grown := l.distinct.Add(v)
	if len(l.seen) == known {
		return 0
	}
	l.values = append(l.values, v)
	return grown + v.Size()
}

func (l *listed) AppendState(dst []byte) []byte { return appendValues(dst, l.values...) }
func (l *listed) Absorb(r *value.Reader) int64  { return addValues(l, r) }
