package plan

import (
	"slices"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// VirtualTables are the tables that are not topics.
var VirtualTables = []string{syntax.Dual, syntax.Fields, syntax.Functions, syntax.Tables, syntax.VirtualTables}

// Source is a topic, and which of its records a query wants.
type Source struct {
	Topic    syntax.Name
	Virtual  bool
	Describe bool // the records are a description of the topic
	// KeyFormat and ValueFormat beat the declared ones, unless they are Detect.
	KeyFormat, ValueFormat serde.Format
	Narrowing              scan.Narrowing
	// HasStart is set if the conditions say from which offset or time to read.
	HasStart bool
	Filter   eval.Test
}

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

func newSource(topic syntax.Name) Source {
	return Source{Topic: topic, Virtual: slices.Contains(VirtualTables, topic.Text)}
}

func qualifierOf(s syntax.Source) syntax.Name {
	if s.Alias != nil {
		return *s.Alias
	}
	return s.Topic
}

// binderOf returns a binder that knows the sources by name.
func (c *compiler) binderOf(s *syntax.Select) *binder {
	if s.From == nil {
		return c.binder()
	}
	b := c.binder(qualifierOf(*s.From).Text)
	if s.Join != nil {
		name := qualifierOf(s.Join.Source)
		if name.Text == b.qualifiers[left] {
			c.fail(name.Errorf("both sides of the join are called %.40q; give one an alias", name.Text))
		}
		b.qualifiers = append(b.qualifiers, name.Text)
	}
	return b
}

// sources plans FROM, JOIN and WHERE.
func (c *compiler) sources(s *syntax.Select, query *Select) *binder {
	b := c.binderOf(s)
	if query.From = newSource(syntax.Name{Text: syntax.Dual}); s.From != nil {
		query.From = newSource(s.From.Topic)
	}
	query.From.KeyFormat, query.From.ValueFormat = query.KeyFormat, query.ValueFormat
	if s.Join != nil {
		query.Join = &Join{Source: newSource(s.Join.Topic), Outer: s.Join.Left}
	}
	b.findFallbacks(s)
	where := b.takePseudoConditions(conjuncts(s.Filter), query)
	if s.Join != nil {
		where = b.join(s.Join, where, query)
	}
	b.restrict(&query.From, where, query.Options)
	return b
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

// takePseudoConditions applies _ktype, _vtype, _sample and _sampleWindow, and returns the real conditions.
func (b *binder) takePseudoConditions(conditions []syntax.Expr, query *Select) []syntax.Expr {
	given := make(map[int]string)
	return slices.DeleteFunc(conditions, func(condition syntax.Expr) bool {
		c, ok := condition.(*syntax.Comparison)
		if !ok || c.Operator != "=" {
			return false
		}
		path, ok := c.Left.(*syntax.Path)
		if !ok {
			return false
		}
		side, steps := b.canonical(path.Steps)
		if len(steps) != 1 || !slices.Contains(pseudoFields, steps[0].Text) {
			return false
		}
		setting := syntax.Name{Span: c.Right.Where(), Text: bareName(c.Right)}
		if v, ok := b.constant(c.Right); ok {
			setting.Text = v.Text()
		}
		source := &query.From
		if side == right {
			source = &query.Join.Source
		}
		switch steps[0].Text {
		case "_ktype":
			source.KeyFormat = b.format(setting)
			setting.Text = string(source.KeyFormat)
		case "_vtype":
			source.ValueFormat = b.format(setting)
			setting.Text = string(source.ValueFormat)
		case "_sample":
			query.SampleRows = b.count(setting)
		default:
			query.SampleWindow = b.duration(setting)
		}
		if earlier, ok := given[b.shapeOf(path)]; ok && earlier != setting.Text {
			b.fail(c.Errorf("%s is already %s", steps[0].Text, earlier))
		}
		given[b.shapeOf(path)] = setting.Text
		return true
	})
}

// conjuncts lists the conditions that must all hold for e to hold. e may be nil.
func conjuncts(e syntax.Expr) []syntax.Expr {
	if e == nil {
		return nil
	}
	and, ok := e.(*syntax.Logical)
	if !ok || and.Operator != "AND" {
		return []syntax.Expr{e}
	}
	return slices.Concat(bindAll(and.Operands, conjuncts)...)
}
