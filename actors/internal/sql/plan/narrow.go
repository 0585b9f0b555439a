package plan

import (
	"math"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// A narrowing gives the part of a partition outside which no record can match. The filter still
// decides inside it, so a reach that is too wide costs time and never changes a result.
type (
	Reach     = scan.Reach
	Narrowing = scan.Narrowing
)

var Whole, both, either = scan.Whole, scan.Both, scan.Either

func combined(combine func(a, b Reach) Reach, parts ...Narrowing) Narrowing {
	return func(partition scan.Log) Reach {
		reach := parts[0](partition)
		for _, part := range parts[1:] {
			reach = combine(reach, part(partition))
		}
		return reach
	}
}

// narrowAll is for conditions that must all hold.
func (b *binder) narrowAll(conditions []syntax.Expr) Narrowing {
	return combined(both, append(bindAll(conditions, b.narrow), Whole)...)
}

func (b *binder) narrow(e syntax.Expr) Narrowing {
	if logical, ok := e.(*syntax.Logical); ok && logical.Operator == "AND" {
		return b.narrowAll(logical.Operands)
	} else if ok {
		return combined(either, bindAll(logical.Operands, b.narrow)...)
	}
	if condition, ok := b.perPartition(e, b.condition); ok {
		return func(partition scan.Log) Reach {
			if condition.Holds(&eval.Record{Partition: partition.Partition}) {
				return Whole(partition)
			}
			return Reach{}
		}
	}
	switch e := e.(type) {
	case *syntax.Comparison:
		orders := comparisons[e.Operator]
		return combined(both, b.bound(e.Left, orders, e.Right), b.bound(e.Right, orders.Mirrored(), e.Left))
	case *syntax.Between:
		return combined(both, b.bound(e.Operand, eval.Greater|eval.Equal, e.Low), b.bound(e.Operand, eval.Less|eval.Equal, e.High))
	case *syntax.In:
		return combined(either, bindAll(e.List, func(item syntax.Expr) Narrowing { return b.bound(e.Operand, eval.Equal, item) })...)
	}
	return Whole
}

// perPartition binds e, and reports whether it is the same for all the records of a partition.
func (b *binder) perPartition(e syntax.Expr, bind func(syntax.Expr) eval.Expr) (eval.Expr, bool) {
	b.readsRecord = false
	bound := bind(e)
	return bound, !b.readsRecord
}

// bound narrows by "field stands to limit in one of these orders", if field is the offset or the timestamp.
func (b *binder) bound(field syntax.Expr, orders eval.Orders, limit syntax.Expr) Narrowing {
	isTimestamp := b.isMeta(field, "timestamp")
	if !isTimestamp && !b.isMeta(field, "offset") {
		return Whole
	}
	at, ok := b.perPartition(limit, b.comparedWith(field))
	if !ok {
		return Whole
	}
	return func(partition scan.Log) Reach {
		reach := reachOf(orders, at(&eval.Record{Partition: partition.Partition}))
		if isTimestamp {
			return Reach{To: math.MaxInt64, Since: reach.From}
		}
		return reach
	}
}

// reachOf returns the numbers from zero up that stand to limit in one of these orders.
func reachOf(orders eval.Orders, limit value.Value) Reach {
	reach := Whole(scan.Log{})
	n, ok := limit.AsInt()
	if !ok || n == math.MaxInt64 {
		return reach
	}
	first, past := n+1, n // of what is accepted, if the limit itself is not
	if orders&eval.Equal != 0 {
		first, past = n, n+1
	}
	if orders&eval.Less == 0 {
		reach.From = max(first, 0)
	}
	if orders&eval.Greater == 0 {
		reach.To = past
	}
	return reach
}
