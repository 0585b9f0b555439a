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
