package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

// Groups is GROUP BY and the aggregates. A group's slots are its keys, and then its aggregates.
// Without keys there is one group, even of no records.
type Groups struct {
	Keys       []eval.Expr
	Names      []string   // in a processor, for each key; no two are the same
	KeyOrigins [][]Origin // in a processor, for each key
	Aggregates []Aggregate
	Having     eval.Test
}

// Aggregate is one call of an aggregate function.
type Aggregate struct {
	Name     string // in upper case
	Distinct bool
	Origins  []Origin // of the argument, in a processor
	Argument eval.Expr
	New      func() function.Accumulator
}

type groupScope struct {
	*Groups
	slots map[int]int // by shape
	keys  []syntax.Expr
	calls []*syntax.Call // of the aggregates
}

func (b *binder) isGrouped(s *syntax.Select) bool {
	return s.GroupBy != nil || s.Having != nil ||
		slices.ContainsFunc(s.Items, func(item syntax.Item) bool { return b.useOf(item.Expr)&usesGroup != 0 }) ||
		slices.ContainsFunc(s.OrderBy, func(o syntax.Ordering) bool { return b.useOf(o.Expr)&usesGroup != 0 })
}

// beginGroups binds the keys. From then on, the binder sees groups.
func (b *binder) beginGroups(s *syntax.Select) *Groups {
	g := &groupScope{Groups: &Groups{Having: eval.All()}, slots: make(map[int]int)}
	for _, e := range s.GroupBy {
		item := b.itemNamedBy(e, s.Items, false)
		if item != nil && (b.useOf(item.Expr)&usesGroup == 0 || bareName(e) == "") {
			e = item.Expr
		} else if b.useOf(e) == 0 {
			b.fail(e.Where().Errorf("this is the same for every record, so it cannot group them; a name takes backticks, not quotes"))
		}
		if _, repeated := g.slots[b.shapeOf(e)]; !repeated {
			g.slots[b.shapeOf(e)], g.Keys = len(g.Keys), append(g.Keys, b.kept(e))
			g.keys = append(g.keys, e)
		}
	}
	b.groups = g
	return g.Groups
}

// keyNames calls a key by its alias in the select list, or else by its field or its function.
func (b *binder) keyNames(items []syntax.Item) []string {
	aliases, taken := make(map[int]string), make(map[string]bool)
	for _, item := range slices.Backward(items) {
		if part, inside := b.partOf(item.Alias); len(inside) > 0 && (part == "_value" || part == "_key") {
			aliases[b.shapeOf(item.Expr)] = inside[len(inside)-1].Text
		}
	}
	return bindAll(b.groups.keys, func(key syntax.Expr) string {
		usual := cmp.Or(aliases[b.shapeOf(key)], labelOf(key))
		name := usual
		for n := 2; taken[name]; n++ {
			name = usual + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		return name
	})
}

func labelOf(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Path:
		names := namesIn(e.Steps)
		return names[len(names)-1]
	case *syntax.Call:
		if e.Function.Text != syntax.Concatenation {
			return strings.ToUpper(e.Function.Text)
		}
	}
	return "key"
}

// groupKey finds e among the keys and the aggregates so far.
func (b *binder) groupKey(e syntax.Expr) (eval.Expr, bool) {
	if b.groups == nil {
		return nil, false
	}
	slot, ok := b.groups.slots[b.shapeOf(e)]
	return eval.Slot(slot), ok
}

func (b *binder) aggregate(c *syntax.Call, a *function.Aggregate) eval.Expr {
	g := b.groups
	if g == nil {
		b.fail(c.Function.Errorf("an aggregate is allowed only in the select list, HAVING and ORDER BY, and not inside another"))
		return nil
	} else if !b.hasArguments(c, a.MinArgs, a.MaxArgs, a.Usage) {
		return nil
	}
	create, err := a.Bind(b.env, b.constantArguments(c))
	if b.failInCall(c, err); c.Distinct {
		create = function.Distinct(create)
	}
	slot := len(g.Keys) + len(g.Aggregates)
	argument := within(b, scope{}, func() eval.Expr { return b.kept(c.Arguments[0]) })
	g.slots[b.shapeOf(c)], g.Aggregates = slot, append(g.Aggregates, Aggregate{Name: a.Name, Distinct: c.Distinct, Argument: argument, New: create})
	g.calls = append(g.calls, c)
	return eval.Slot(slot)
}

// rowKey gives the key that goes with a group's row.
func (g *Groups) rowKey(maxBytes int64) eval.Expr {
	keys := make([]eval.Expr, len(g.Keys))
	for i := range keys {
		keys[i] = eval.Slot(i)
	}
	switch len(keys) {
	case 0:
		return eval.Constant(value.Null())
	case 1:
		return keys[0]
	}
	return eval.Array(keys, maxBytes)
}
