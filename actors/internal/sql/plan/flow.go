package plan

import (
	"cmp"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// flow plans one SELECT. insert is nil for that of a WITH.
func (c *processorCompiler) flow(s *syntax.Select, insert *syntax.Insert) *Flow {
	clauses, b := s.Continuous, c.binderOf(s)
	f := &Flow{At: s.Span, Node: len(c.flows), Old: isOld(clauses, insert), From: c.input(s.From.Topic, clauses.Table)}
	c.flows, b.flow = append(c.flows, f), new(flowScope)
	if s.Join != nil {
		c.join(b, s, f)
	} else if within := joinWindow(clauses); within != nil {
		c.fail(within.Errorf("WITHIN and SLIDING say how far apart the records of a join may be, and there is no join here"))
	}
	b.laterals(clauses.Laterals, f)
	b.eventTime(clauses.EventTime, f)
	b.flowFilter(s, f)
	if b.window(clauses, f); f.Window != nil || b.isGrouped(s) {
		f.Groups = b.beginGroups(s)
		f.Groups.Names = b.keyNames(s.Items)
		f.ByKey = len(b.groups.keys) == 1 && b.isKey(b.groups.keys[0], left)
	}
	columns := b.columns(s.Items, Options{})
	if s.Having != nil {
		f.Groups.Having = b.test(s.Having)
	}
	if insert != nil {
		b.rename(columns, insert)
	}
	if c.err != nil {
		return f
	}
	b.into(columns, f)
	if f.Join != nil {
		f.Join.Held = b.held
	}
	b.flow.placeSlots(len(b.held), f.Groups)
	f.binder, f.query, f.columns = b, s, columns
	if c.checkTables(f); c.err == nil {
		f.everything = everything(f)
		c.tracer.fill(f)
	}
	return f
}

// isOld goes by the words that Lenses dropped in version 4, and by those that it brought in.
func isOld(clauses *syntax.Continuous, insert *syntax.Insert) bool {
	if insert == nil || insert.Store != (syntax.Store{}) {
		return false
	} else if clauses.Window != nil {
		return clauses.Window.InGroupBy
	}
	return !clauses.Stream && !clauses.Table
}

func (c *processorCompiler) input(name syntax.Name, table bool) Input {
	if w := c.named(name.Text); w != nil {
		w.used = true
		return Input{Topic: name, Flow: w.flow, Table: table}
	}
	c.refuseVirtual(name)
	return Input{Topic: name, Table: table, KeyFormat: c.options.KeyFormat, ValueFormat: c.options.ValueFormat}
}

func (b *binder) eventTime(e syntax.Expr, f *Flow) {
	switch {
	case e == nil:
		return
	case f.From.Table:
		b.fail(e.Where().Errorf("EVENTTIME BY is for a stream, and this is a table"))
	case f.Join != nil && !f.Join.With.Table:
		b.fail(e.Where().Errorf("two streams are joined by time, so give each its EVENTTIME BY in a WITH"))
	case b.useOf(e) == 0:
		b.fail(e.Where().Errorf("this is the same for every record, so it cannot be their time; a name takes backticks, not quotes"))
	}
	f.EventTime = b.expression(e)
}

// flowFilter takes no shortcuts: they skip a damaged record, which error.policy must hear of.
func (b *binder) flowFilter(s *syntax.Select, f *Flow) {
	b.findFallbacks(s)
	said := &Select{Join: new(Join)}
	conditions := b.takePseudoConditions(conjuncts(s.Filter), said)
	if said.SampleRows != 0 || said.SampleWindow != 0 {
		b.fail(s.Filter.Where().Errorf("sampling is not supported in a processor"))
	}
	for side, input := range f.inputs() {
		source := [...]Source{left: said.From, right: said.Join.Source}[side]
		if input.Flow != nil && (source.KeyFormat != serde.Detect || source.ValueFormat != serde.Detect) {
			b.fail(s.Filter.Where().Errorf("_ktype and _vtype are for a topic, so they belong in the WITH of %.40q", input.Topic.Text))
		}
		input.KeyFormat, input.ValueFormat = cmp.Or(source.KeyFormat, input.KeyFormat), cmp.Or(source.ValueFormat, input.ValueFormat)
	}
	if len(conditions) > 0 {
		f.Filter = eval.All(bindAll(conditions, b.test)...)
	}
}

// isKey reports whether e is the whole key of that side.
func (b *binder) isKey(e syntax.Expr, side int) bool {
	path, ok := e.(*syntax.Path)
	if !ok {
		return false
	}
	found, steps := b.canonical(path.Steps)
	return found == side && spells(steps, "_key")
}

func (b *binder) into(columns []column, f *Flow) {
	if f.Old && len(columns) == 1 && isCountOfRows(columns[0].item) {
		if part, inside := b.partOf(columns[0].path); part == "_value" && len(inside) <= 1 {
			columns[0].path = []syntax.Name{{Span: columns[0].at, Text: "_value"}}
		}
	}
	b.placeWholeParts(columns)
	f.Into = b.destination(columns)
	for _, c := range columns {
		switch part, inside := b.partOf(c.path); {
		case part == "partition":
			b.fail(c.at.Errorf("a processor chooses the partition by the key"))
		case part == "timestamp":
			b.fail(c.at.Errorf("a processor sets a record's time with EVENTTIME BY"))
		case part != "_key" || f.Into.Key == nil:
		case f.Groups == nil && f.IsTable():
			b.fail(c.at.Errorf("a table's key cannot be changed, since two rows might then share one; use GROUP BY, or SELECT STREAM"))
		case b.useOf(c.item)&usesGroup != 0:
			b.fail(c.at.Errorf("an aggregate changes with each record, so it cannot be in the key"))
		case f.Groups != nil && f.Window == nil && len(inside) == 0 && len(b.groups.keys) == 1 && b.shapeOf(c.item) == b.shapeOf(b.groups.keys[0]):
			f.Into.Key = nil // the usual key
		}
	}
}

func isCountOfRows(e syntax.Expr) bool {
	one := &syntax.Literal{Value: value.Int(1)}
	call, ok := e.(*syntax.Call)
	return ok && syntax.Head(call) == syntax.Head(&syntax.Call{Function: syntax.Name{Text: "COUNT"}}) &&
		slices.Equal(bindAll(call.Arguments, syntax.Head), []string{syntax.Head(one)})
}
