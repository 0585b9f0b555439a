package plan

import (
	"slices"
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

func (c *processorCompiler) join(b *binder, s *syntax.Select, f *Flow) {
	within := joinWindow(s.Continuous)
	j := &FlowJoin{At: s.Join.At, With: c.input(s.Join.Topic, f.From.Table || within == nil), KeepsLeft: s.Join.Left, KeepsRight: s.Join.Right}
	if f.Join = j; j.With.Flow != nil {
		j.With.Table = j.With.Flow.IsTable()
	}
	switch name := j.With.Topic; {
	case !f.From.Table && f.From.Flow != nil && f.From.Flow.IsTable():
		c.fail(f.From.Topic.Errorf("%.40q is a table; put the stream before JOIN, or join two tables with SELECT TABLE", f.From.Topic.Text))
	case f.From.Table && !j.With.Table:
		c.fail(name.Errorf("%.40q is a stream; put it before JOIN, in a SELECT STREAM", name.Text))
	case j.With.Table && within != nil:
		c.fail(within.Errorf("a join by time is for two streams, and %.40q is a table", name.Text))
	case !j.With.Table && within == nil:
		c.fail(j.At.Errorf("a join of two streams needs WITHIN and a length of time, such as WITHIN 1h; to look records up instead, write SELECT TABLE in the WITH"))
	case within != nil && s.Continuous.Within != nil && within != s.Continuous.Within:
		c.fail(within.Errorf("SLIDING says what WITHIN says; drop one"))
	case within != nil:
		j.Within, j.Grace = c.length(*within, time.Millisecond), c.grace(s.Continuous)
	case !f.From.Table && j.KeepsRight:
		c.fail(j.At.Errorf("a stream's join to a table is INNER or LEFT; a join of two streams needs WITHIN"))
	case !f.From.Table && j.With.Flow == nil:
		c.note(name.Span, "without WITHIN, %s is read as a table: each record joins the latest of its key", name.Text)
	}
	on := b.on(s.Join)
	j.On = eval.All(bindAll(on, b.test)...)
	if f.From.Table && j.KeepsLeft && j.KeepsRight && len(on) > 1 {
		c.fail(s.Join.On.Where().Errorf("a full join of tables takes only the equality of their keys, or one key would need two rows"))
	}
	if pairs := b.joinKeys(on, s.Join, f); pairs != nil {
		f.pairs = pairs
		j.LeftKey, j.RightKey = b.joinKey(left, pairs), b.joinKey(right, pairs)
		j.LeftByKey = len(pairs) == 1 && b.isKey(pairs[0][left], left)
		j.RightByKey = len(pairs) == 1 && b.isKey(pairs[0][right], right)
	}
}

// joinKeys chooses the equalities by which partners are found, and prefers those that move no records.
func (b *binder) joinKeys(on []syntax.Expr, j *syntax.Join, f *Flow) (pairs []equality) {
	for _, e := range on {
		if pair, ok := b.equality(e); ok {
			pairs = append(pairs, pair)
		}
	}
	byRightKey := func(pair equality) bool { return b.isKey(pair[right], right) }
	byKeys := func(pair equality) bool { return b.isKey(pair[left], left) && byRightKey(pair) }
	if i := slices.IndexFunc(pairs, byKeys); i >= 0 {
		return pairs[i : i+1]
	}
	at, l, r := j.At, syntax.Quote(b.qualifiers[left]), syntax.Quote(b.qualifiers[right])
	if j.On != nil {
		at = j.On.Where()
	}
	inRightKey := slices.DeleteFunc(slices.Clone(pairs), func(pair equality) bool { return !b.readsOnlyKey(pair[right]) })
	switch i := slices.IndexFunc(pairs, byRightKey); {
	case pairs == nil:
		b.fail(at.Errorf("ON needs an equality between the sides, joined to the rest by AND and with the side of each field, such as %s.id = %s._key", l, r))
	case f.From.Table:
		b.fail(at.Errorf("two tables are joined by their keys, %s._key = %s._key; a foreign-key join is not supported", l, r))
	case !f.Join.With.Table:
		return pairs
	case i >= 0:
		return pairs[i : i+1]
	case len(inRightKey) > 0:
		return inRightKey
	default:
		b.fail(at.Errorf("a table is joined by its key, %s._key, or by fields of that key; give it another key first, "+
			"as in WITH t AS (SELECT TABLE MAX(name) AS name FROM %s GROUP BY id), or join two streams with WITHIN", r, syntax.Quote(f.Join.With.Topic.Text)))
	}
	return nil
}

// readsOnlyKey reports whether e is the same for every row of a key, and for its deletion.
func (b *binder) readsOnlyKey(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Path:
		if _, steps := b.canonical(e.Steps); steps[0].Text != "_key" {
			return false
		}
	case *syntax.Call:
		if _, ok := function.LookupScalar(e.Function.Text); !ok {
			return false
		}
	}
	return !slices.ContainsFunc(syntax.Parts(e), func(part syntax.Expr) bool { return !b.readsOnlyKey(part) })
}

// joinKey gives the match keys of several parts as one text, or null if one of them is null, which equals nothing.
func (b *binder) joinKey(side int, pairs []equality) eval.Expr {
	parts := make([]eval.Expr, len(pairs))
	for i, pair := range pairs {
		parts[i] = b.keptOf(side, pair)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(r *eval.Record) value.Value {
		if key, ok := eval.AppendMatchKey(nil, parts, r); ok {
			return value.Text(string(key))
		}
		return value.Null()
	}
}
