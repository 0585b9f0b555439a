package function

import (
	"cmp"
	"maps"
	"slices"

	"loupe/actors/internal/serde/value"
)

// collection holds the first k values.
type collection struct {
	k      int64
	seen   identities // nil if values may repeat
	values []value.Value
}

func (c *collection) Add(v value.Value) (grown int64) {
	if v.IsNull() || int64(len(c.values)) == c.k {
		return 0
	}
	if c.seen != nil {
		if grown = c.seen.add(v); grown == 0 {
			return 0
		}
	}
	c.values = append(c.values, v)
	return grown + v.Size()
}

func (c *collection) Result() value.Value { return value.Array(c.values) }

// extremes holds the k values that sort first, among up to k others that have not been sorted yet.
type extremes struct {
	k      int64
	order  func(a, b value.Value) int
	unique bool
	values []value.Value
}

func descending(a, b value.Value) int { return value.Order(b, a) }

func (e *extremes) Add(v value.Value) int64 {
	if v.IsNull() {
		return 0
	}
	e.values = append(e.values, v)
	if int64(len(e.values))/2 < e.k {
		return v.Size()
	}
	before := totalSize(e.values) - v.Size()
	e.values = e.best(e.values)
	return totalSize(e.values) - before
}

func (e *extremes) Result() value.Value { return value.Array(e.best(slices.Clone(e.values))) }

// best sorts and cuts values in place.
func (e *extremes) best(values []value.Value) []value.Value {
	slices.SortStableFunc(values, e.order)
	if e.unique {
		values = slices.CompactFunc(values, func(a, b value.Value) bool { return e.order(a, b) == 0 })
	}
	return slices.Delete(values, int(min(e.k, int64(len(values)))), len(values))
}

func totalSize(values []value.Value) (size int64) {
	for _, v := range values {
		size += v.Size()
	}
	return size
}

// frequencies ranks every different value by how often it comes.
type frequencies struct {
	k       int64
	step    int64 // -1 to put the commonest first, 1 the rarest
	tallies map[string]*tally
}

type tally struct {
	value value.Value
	rank  int64
}

func (f *frequencies) Add(v value.Value) int64 { return f.addTimes(v, 1) }

func (f *frequencies) addTimes(v value.Value, times int64) int64 {
	if v.IsNull() {
		return 0
	}
	var buffer [keyBuffer]byte
	key := v.AppendIdentity(buffer[:0])
	if t, seen := f.tallies[string(key)]; seen {
		t.rank += f.step * times
		return 0
	}
	if f.tallies == nil {
		f.tallies = map[string]*tally{}
	}
	f.tallies[string(key)] = &tally{v, f.step * times}
	return entryBytes + int64(len(key)) + v.Size()
}

// Result breaks ties by value, so it does not depend on how partitions interleave.
func (f *frequencies) Result() value.Value {
	ranked := slices.SortedFunc(maps.Values(f.tallies), func(a, b *tally) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return value.Order(a.value, b.value)
	})
	values := make([]value.Value, min(f.k, int64(len(ranked))))
	for i := range values {
		values[i] = ranked[i].value
	}
	return value.Array(values)
}
