package plan

import (
	"slices"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// metaColumns is what _meta.* selects.
var metaColumns = []eval.Column{
	{Name: "partition", Expr: eval.Partition},
	{Name: "offset", Expr: eval.Offset},
	{Name: "timestamp", Expr: eval.Timestamp},
	{Name: "__keysize", Expr: eval.KeySize},
	{Name: "__valuesize", Expr: eval.ValueSize},
}

var metaFields = func() map[string]eval.Expr {
	fields := map[string]eval.Expr{"topic": eval.Topic, "__valsize": eval.ValueSize}
	for _, column := range metaColumns {
		fields[column.Name] = column.Expr
	}
	return fields
}()

// oldMetaNames maps the names from before _meta to its fields.
var oldMetaNames = map[string]string{"_partition": "partition", "_offset": "offset", "_ts": "timestamp", "_topic": "topic"}

func (b *binder) path(p *syntax.Path) eval.Expr {
	steps := b.canonical(p.Steps)
	first, rest := steps[0], steps[1:]
	switch first.Text {
	case "_key":
		return b.descend(eval.Key(b.key), rest)
	case "_value":
		return b.descend(eval.Value(b.value), rest)
	case "_meta":
		return b.meta(rest)
	case "_headers":
		return b.header(rest)
	case "_ktype", "_vtype":
		b.fail(first.Errorf("%s is allowed only as %[1]s = format, joined to the rest of WHERE by AND", first.Text))
	case "_sample", "_sampleWindow":
		b.fail(first.Errorf("%s is not supported", first.Text))
	}
	return b.descend(eval.Value(b.value), steps)
}

// canonical drops a leading topic or alias, and spells the old metadata names the new way.
func (b *binder) canonical(steps []syntax.Step) []syntax.Step {
	if len(steps) > 1 && steps[0].Text == b.qualifier && steps[1].Index == nil {
		steps = steps[1:]
	}
	if field, ok := oldMetaNames[steps[0].Text]; ok {
		at := steps[0].Span
		meta := []syntax.Step{{Name: syntax.Name{Span: at, Text: "_meta"}}, {Name: syntax.Name{Span: at, Text: field}}}
		return append(meta, steps[1:]...)
	}
	return steps
}

func (b *binder) isMeta(e syntax.Expr, field string) bool {
	path, ok := e.(*syntax.Path)
	return ok && spells(b.canonical(path.Steps), "_meta", field)
}

func spells(steps []syntax.Step, names ...string) bool {
	return slices.EqualFunc(steps, names, func(step syntax.Step, name string) bool { return step.Text == name })
}

func (b *binder) descend(root eval.Expr, steps []syntax.Step) eval.Expr {
	bound := make([]eval.Step, len(steps))
	for i, step := range steps {
		if step.Index != nil {
			bound[i] = eval.Element(b.number(step.Index))
		} else {
			bound[i] = eval.Field(step.Text)
		}
	}
	return eval.Path(root, bound)
}

func (b *binder) meta(steps []syntax.Step) eval.Expr {
	if len(steps) == 0 {
		return eval.Object(metaColumns)
	}
	field, ok := metaFields[steps[0].Text]
	if !ok {
		b.fail(steps[0].Errorf("expected topic, partition, offset, timestamp, __keysize or __valuesize after _meta"))
	} else if len(steps) > 1 {
		b.fail(steps[1].Errorf("a record's %s has no parts", steps[0].Text))
	}
	return field
}

func (b *binder) header(steps []syntax.Step) eval.Expr {
	switch {
	case len(steps) == 0:
		return eval.AllHeaders
	case steps[0].Index != nil:
		b.fail(steps[0].Errorf("expected a dot and a header's name after _headers"))
	case len(steps) > 1:
		b.fail(steps[1].Errorf("a header has no parts; a name with dots needs backticks"))
	}
	return eval.Header(steps[0].Text)
}
