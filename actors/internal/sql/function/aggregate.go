package function

import (
	"math"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var aggregates = []*Aggregate{
	defineAggregate("COUNT(x)", "number", "How many values are not null; COUNT(*) counts rows",
		func(int64) Accumulator { return new(count) }),
	defineAggregate("SUM(x)", "number", "The sum of the numbers", func(int64) Accumulator { return new(sum) }),
	defineAggregate("AVG(x)", "number", "The mean of the numbers", func(int64) Accumulator { return new(mean) }),
	defineAggregate("MIN(x)", "any", "The value that sorts first",
		keeping(func(v, kept value.Value) bool { return value.Order(v, kept) < 0 })),
	defineAggregate("MAX(x)", "any", "The value that sorts last",
		keeping(func(v, kept value.Value) bool { return value.Order(v, kept) > 0 })),
	defineAggregate("FIRST(x)", "any", "The first value read", arriving(false)),
	defineAggregate("LAST(x)", "any", "The last value read", arriving(true)),

	unlimited(defineAggregate("COLLECT(x[, k])", "array", "The first k values, or all of them",
		func(k int64) Accumulator { return &collection{k: k} })),
	unlimited(defineAggregate("COLLECT_UNIQUE(x[, k])", "array", "The first k different values, or all of them",
		func(k int64) Accumulator { return &collection{k: k, seen: identities{}} })),
	defineAggregate("MAXK(x[, k])", "array", "The k greatest values, greatest first",
		func(k int64) Accumulator { return &extremes{k: k, order: descending} }),
	defineAggregate("MAXK_UNIQUE(x[, k])", "array", "The k greatest different values, greatest first",
		func(k int64) Accumulator { return &extremes{k: k, order: descending, unique: true} }),
	defineAggregate("MINK(x[, k])", "array", "The k least values, least first",
		func(k int64) Accumulator { return &extremes{k: k, order: value.Order} }),
	defineAggregate("MINK_UNIQUE(x[, k])", "array", "The k least different values, least first",
		func(k int64) Accumulator { return &extremes{k: k, order: value.Order, unique: true} }),
	defineAggregate("TOPK(x[, k])", "array", "The k commonest values, commonest first",
		func(k int64) Accumulator { return &frequencies{k: k, step: -1} }),
	defineAggregate("BOTTOMK(x[, k])", "array", "The k rarest values, rarest first",
		func(k int64) Accumulator { return &frequencies{k: k, step: 1} }),
}

// defineAggregate gives start the second argument, k, which is 1 if it is left out.
func defineAggregate(usage, returns, description string, start func(k int64) Accumulator) *Aggregate {
	a := &Aggregate{Usage: usage, Returns: returns, Description: description}
	a.Name, a.MinArgs, a.MaxArgs = readUsage(usage)
	a.Bind = func(_ Env, constants []*value.Value) (func() Accumulator, error) {
		k := int64(1)
		if len(constants) > 1 {
			if k = 0; constants[1] != nil {
				k, _ = constants[1].AsInt()
			}
		}
		if k < 1 {
			return nil, &ArgumentError{Index: 1, Err: message.Invalid.Errorf("k must be a constant whole number above 0")}
		}
		return func() Accumulator { return start(k) }, nil
	}
	return a
}

// unlimited makes a k that is left out mean all values.
func unlimited(a *Aggregate) *Aggregate {
	bind, all := a.Bind, value.Int(math.MaxInt64)
	a.Bind = func(env Env, constants []*value.Value) (func() Accumulator, error) {
		if len(constants) < 2 {
			constants = []*value.Value{nil, &all}
		}
		return bind(env, constants)
	}
	return a
}

type count int64

func (c *count) Add(v value.Value) int64 {
	if !v.IsNull() {
		*c++
	}
	return 0
}

func (c *count) Result() value.Value { return value.Int(int64(*c)) }

type sum struct {
	total apd.Decimal
	terms int64
	// unknown is set by a number that arithmetic refuses. A total without it would be wrong.
	unknown bool
}

func (s *sum) Add(v value.Value) int64 {
	var term apd.Decimal
	if !v.ToDecimal(&term) {
		s.unknown = s.unknown || !v.AsNumber().IsNull()
		return 0
	}
	return s.include(&term, 1)
}

func (s *sum) merge(other *sum) (grown int64) {
	s.unknown = s.unknown || other.unknown
	return s.include(&other.total, other.terms)
}

func (s *sum) include(amount *apd.Decimal, terms int64) (grown int64) {
	before := s.total.Size()
	// The base context never rounds.
	if _, err := apd.BaseContext.Add(&s.total, &s.total, amount); err != nil {
		s.unknown = true
	}
	s.terms += terms
	return int64(s.total.Size()) - int64(before)
}

func (s *sum) Result() value.Value {
	if s.unknown || s.terms == 0 {
		return value.Null()
	}
	return value.Decimal(&s.total)
}

type mean struct{ sum }

func (m *mean) Result() value.Value { return value.Divide(m.sum.Result(), value.Int(m.terms)) }

// keeper holds one value, until another replaces it.
type keeper struct {
	kept      value.Value
	replaces  func(v, kept value.Value) bool
	byArrival bool // the order of the values decides
}

func arriving(last bool) func(int64) Accumulator {
	replaces := func(_, _ value.Value) bool { return last }
	return func(int64) Accumulator { return &keeper{kept: value.Null(), replaces: replaces, byArrival: true} }
}

func keeping(replaces func(v, kept value.Value) bool) func(int64) Accumulator {
	return func(int64) Accumulator { return &keeper{kept: value.Null(), replaces: replaces} }
}

func (k *keeper) Add(v value.Value) (grown int64) {
	if !v.IsNull() && (k.kept.IsNull() || k.replaces(v, k.kept)) {
		grown, k.kept = v.Size()-k.kept.Size(), v
	}
	return grown
}

func (k *keeper) Result() value.Value { return k.kept }
