package function

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
)

// Retractor is an aggregate of a table, whose rows change. Its result depends only on the values
// that remain, and is what the function gives when it reads them in sorted order.
type Retractor interface {
	State
	// Retract takes back a value, which need not own its bytes. ok is false if it cannot have been added.
	Retract(v value.Value) (grown int64, ok bool)
}

// CanRetract reports whether an aggregate has a meaning for a table, whose rows have no order.
func CanRetract(start func() Accumulator) bool {
	a := start()
	if d, ok := a.(*distinct); ok {
		a = d.Accumulator
	}
	k, ok := a.(*keeper)
	return !ok || !k.byArrival
}

// Retractable makes accumulators like those of start, each of which is a Retractor.
func Retractable(start func() Accumulator) func() State {
	switch start().(type) {
	case *count:
		return Durable(start)
	case *sum:
		return func() State { return &balance{} }
	case *mean:
		return func() State { return &balance{average: true} }
	}
	return func() State { return &multiset{start: start, members: map[string]*tally{}} }
}

func (c *count) Retract(v value.Value) (int64, bool) {
	if !v.IsNull() {
		*c--
	}
	return 0, *c >= 0
}

// balance is SUM or AVG. It keeps a sum for each number of decimal places, so that a retracted
// 0.25 does not leave 1 as 1.00.
type balance struct {
	average bool
	refused int64 // numbers that arithmetic refuses
	sums    []*sum
}

// sumFor finds the sum with d's decimal places, or begins it.
func (b *balance) sumFor(d *apd.Decimal) (index int, grown int64) {
	exponent := min(d.Exponent, 0)
	index, found := slices.BinarySearchFunc(b.sums, exponent, func(s *sum, e int32) int { return cmp.Compare(s.total.Exponent, e) })
	if found {
		return index, 0
	}
	b.sums = slices.Insert(b.sums, index, &sum{total: apd.Decimal{Exponent: exponent}})
	return index, entryBytes
}

func (b *balance) Add(v value.Value) int64 {
	grown, _ := b.change(v, 1)
	return grown
}

func (b *balance) Retract(v value.Value) (int64, bool) { return b.change(v, -1) }

func (b *balance) change(v value.Value, sign int64) (grown int64, ok bool) {
	var term apd.Decimal
	if !v.ToDecimal(&term) {
		if !v.AsNumber().IsNull() {
			b.refused += sign
		}
		return 0, b.refused >= 0
	}
	if sign < 0 {
		term.Neg(&term)
	}
	i, grown := b.sumFor(&term)
	s := b.sums[i]
	if grown += s.include(&term, sign); s.terms == 0 {
		b.sums = slices.Delete(b.sums, i, i+1)
		return grown - entryBytes, s.total.IsZero()
	}
	return grown, s.terms > 0
}

func (b *balance) Result() value.Value {
	all := mean{sum{unknown: b.refused > 0}}
	for _, s := range b.sums {
		all.merge(s)
	}
	if b.average {
		return all.Result()
	}
	return all.sum.Result()
}

func (b *balance) AppendState(dst []byte) []byte {
	dst = binary.AppendVarint(binary.AppendVarint(dst, b.refused), int64(len(b.sums)))
	for _, s := range b.sums {
		dst = s.AppendState(dst)
	}
	return dst
}

func (b *balance) Absorb(r *value.Reader) (grown int64) {
	b.refused += r.Count()
	for range r.Length() {
		var saved sum
		if saved.Absorb(r); r.Err != nil {
			break
		}
		i, begun := b.sumFor(&saved.total)
		grown += begun + b.sums[i].merge(&saved)
	}
	return grown
}
