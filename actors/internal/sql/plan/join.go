package plan

import (
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// Join is a second source, which is read first and held in memory.
type Join struct {
	Source
	Outer bool // a record on the left without a partner still gives a row
	// Held is evaluated on each record on the right, and gives the row's slots.
	Held []eval.Expr
	// LeftKey and RightKey must be equal for a pair to have any chance.
	LeftKey, RightKey []eval.Expr
	On                eval.Test
	Filter            eval.Test // the part of WHERE that needs the pair
}

// join gives each condition to the earliest stage that can judge it, and returns those for the left side.
func (b *binder) join(j *syntax.Join, where []syntax.Expr, query *Select) (onLeft []syntax.Expr) {
	join, early := query.Join, !query.NoShortcuts
	var onRight, onPair, onRow []syntax.Expr
	for _, e := range b.on(j) {
		if early && b.sideOf(e) == usesRight {
			onRight = append(onRight, e)
			continue
		}
		onPair = append(onPair, e)
		if pair, ok := b.equality(e); ok && early {
			join.LeftKey, join.RightKey = append(join.LeftKey, b.keptOf(left, pair)), append(join.RightKey, b.keptOf(right, pair))
		}
	}
	for _, e := range where {
		switch {
		case b.sideOf(e) == usesLeft:
			onLeft = append(onLeft, e)
		case b.sideOf(e) == usesRight && early && !join.Outer:
			onRight = append(onRight, e)
		default:
			onRow = append(onRow, e)
		}
	}
	join.On, join.Filter = eval.All(bindAll(onPair, b.test)...), eval.All(bindAll(onRow, b.test)...)
	b.scanned = right
	b.restrict(&join.Source, onRight, query.Options)
	b.scanned = left
	return onLeft
}

// on lists the conditions of a join, which without ON is that the keys are equal.
func (b *binder) on(j *syntax.Join) []syntax.Expr {
	if j.On != nil {
		return conjuncts(j.On)
	}
	key := func(side int) syntax.Expr {
		return &syntax.Path{Steps: []syntax.Step{{Name: syntax.Name{Text: b.qualifiers[side]}}, {Name: syntax.Name{Text: "_key"}}}}
	}
	return []syntax.Expr{&syntax.Comparison{Operator: "=", Left: key(left), Right: key(right)}}
}

func (b *binder) sideOf(e syntax.Expr) use { return b.useOf(e) & (usesSides | usesChance) }

// equality is two expressions that must be equal, by the side that each reads.
type equality [2]syntax.Expr

func (b *binder) equality(e syntax.Expr) (equality, bool) {
	if c, ok := e.(*syntax.Comparison); ok && c.Operator == "=" {
		for _, pair := range []equality{{c.Left, c.Right}, {c.Right, c.Left}} {
			if b.sideOf(pair[left]) == usesLeft && b.sideOf(pair[right]) == usesRight {
				return pair, true
			}
		}
	}
	return equality{}, false
}

// keptOf binds one side of an equality, for a record of that side.
func (b *binder) keptOf(side int, pair equality) eval.Expr {
	return within(b, scope{scanned: side}, func() eval.Expr { return b.kept(pair[side]) })
}
