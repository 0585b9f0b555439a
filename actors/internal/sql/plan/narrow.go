package plan

import (
	"math"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// narrower finds the part of a partition outside which no record can match. The filter still
// decides inside it, so a reach that is too wide costs time and never changes a result.
type narrower struct {
	*binder
	hasStart bool
}

func combined(combine func(a, b scan.Reach) scan.Reach, parts ...scan.Narrowing) scan.Narrowing {
	return func(log scan.Log) scan.Reach {
		reach := parts[0](log)
		for _, part := range parts[1:] {
			reach = combine(reach, part(log))
		}
		return reach
	}
}

// all is for conditions that must all hold.
func (n *narrower) all(conditions []syntax.Expr) scan.Narrowing {
	return combined(scan.Both, append(bindAll(conditions, n.narrow), scan.Whole)...)
}

func (n *narrower) narrow(e syntax.Expr) scan.Narrowing {
	if n.isPerPartition(e) {
		return n.perPartition(e, n.condition(e), func(v value.Value) scan.Reach {
			if truth, _ := v.AsBool(); truth {
				return scan.Whole(scan.Log{})
			}
			return scan.Reach{}
		})
	}
	switch e := e.(type) {
	case *syntax.Logical:
		if e.Operator == "AND" {
			return n.all(e.Operands)
		}
		return combined(scan.Either, bindAll(e.Operands, n.narrow)...)
	case *syntax.Comparison:
		orders := comparisons[e.Operator]
		return combined(scan.Both, n.bound(e.Left, orders, e.Right), n.bound(e.Right, orders.Mirrored(), e.Left))
	case *syntax.Between:
		return combined(scan.Both, n.bound(e.Operand, eval.Greater|eval.Equal, e.Low), n.bound(e.Operand, eval.Less|eval.Equal, e.High))
	case *syntax.In:
		if !n.isMeta(e.Operand, "offset") && !n.isMeta(e.Operand, "timestamp") {
			break
		}
		return combined(scan.Either, bindAll(e.List, func(item syntax.Expr) scan.Narrowing { return n.bound(e.Operand, eval.Equal, item) })...)
	}
	return scan.Whole
}

// isPerPartition reports whether e is the same for all the records of a partition. It leaves out
// functions, which may be too slow to try on every partition.
func (b *binder) isPerPartition(e syntax.Expr) bool {
	return b.useOf(e).only(usesSides | usesPartition | usesLastOffset)
}

// placeIn returns a record of which only the place is known.
func placeIn(log scan.Log, offset int64) *eval.Record {
	return &eval.Record{Stored: eval.Stored{Partition: log.Partition, LastOffset: log.End - 1, Offset: offset}}
}

func (n *narrower) perPartition(e syntax.Expr, bound eval.Expr, reach func(value.Value) scan.Reach) scan.Narrowing {
	needsOffsets := n.useOf(e)&usesLastOffset != 0
	return func(log scan.Log) scan.Reach {
		place := placeIn(log, 0)
		if v := bound(place); place.Err() == nil && (log.Located || !needsOffsets) {
			return reach(v)
		}
		return scan.Whole(log)
	}
}

// bound narrows by "field stands to limit in one of these orders", if field is the offset or the timestamp.
// A timestamp has no bound from above, because an old one may follow a new one.
func (n *narrower) bound(field syntax.Expr, orders eval.Orders, limit syntax.Expr) scan.Narrowing {
	isTimestamp := n.isMeta(field, "timestamp")
	if !isTimestamp && !n.isMeta(field, "offset") || !n.isPerPartition(limit) {
		return scan.Whole
	}
	n.hasStart = n.hasStart || orders&eval.Less == 0
	return n.perPartition(limit, n.comparedWith(field)(limit), func(v value.Value) scan.Reach {
		reach := reachOf(orders, v)
		if isTimestamp {
			return scan.Reach{To: math.MaxInt64, Since: reach.From}
		}
		return reach
	})
}

// reachOf returns the numbers from zero up that stand to limit in one of these orders.
func reachOf(orders eval.Orders, limit value.Value) scan.Reach {
	reach := scan.Whole(scan.Log{})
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
