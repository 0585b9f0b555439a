package function

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"loupe/actors/internal/serde/value"
)

// multiset counts each value as it is spelt, and computes any function anew from them.
type multiset struct {
	start   func() Accumulator
	members map[string]*tally // by stored form; the rank is how many there are
}

func (m *multiset) Add(v value.Value) int64 {
	grown, _ := m.change(v, 1)
	return grown
}

func (m *multiset) Retract(v value.Value) (int64, bool) { return m.change(v, -1) }

func (m *multiset) change(v value.Value, by int64) (grown int64, ok bool) {
	if v.IsNull() {
		return 0, true
	}
	var buffer [keyBuffer]byte
	key := v.AppendStored(buffer[:0])
	size := entryBytes + 2*int64(len(key)) + value.Null().Size()
	t := m.members[string(key)]
	if t == nil {
		if by <= 0 {
			return 0, false
		}
		m.members[string(key)] = &tally{v, by}
		return size, true
	}
	if t.rank += by; t.rank == 0 {
		delete(m.members, string(key))
		return -size, true
	}
	return 0, true
}

func (m *multiset) Result() value.Value {
	keys := slices.SortedFunc(maps.Keys(m.members), func(a, b string) int {
		return cmp.Or(value.Order(m.members[a].value, m.members[b].value), cmp.Compare(a, b))
	})
	a := m.start()
	for _, key := range keys {
		addRepeatedly(a, m.members[key].value, m.members[key].rank)
	}
	return a.Result()
}

// addRepeatedly leaves out the repeats that would change nothing.
func addRepeatedly(a Accumulator, v value.Value, times int64) {
	matter := int64(1)
	switch a := a.(type) {
	case *frequencies:
		a.addTimes(v, times)
		return
	case *extremes:
		matter = a.k
	case *collection:
		if a.seen == nil {
			matter = a.k
		}
	}
	for range min(times, matter) {
		a.Add(v)
	}
}

func (m *multiset) AppendState(dst []byte) []byte {
	dst = binary.AppendVarint(dst, int64(len(m.members)))
	for _, key := range slices.Sorted(maps.Keys(m.members)) {
		dst = binary.AppendVarint(append(dst, key...), m.members[key].rank)
	}
	return dst
}

func (m *multiset) Absorb(r *value.Reader) (grown int64) {
	for range r.Length() {
		more, ok := m.change(r.Value(), r.Count())
		grown += more
		r.Require(ok)
	}
	return grown
}
