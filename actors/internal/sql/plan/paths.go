package plan

import (
	"slices"
	"strings"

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

var (
	// oldMetaNames maps the names from before _meta to its fields.
	oldMetaNames = map[string]string{"_partition": "partition", "_offset": "offset", "_ts": "timestamp", "_topic": "topic"}
	parts        = []string{"_key", "_value", "_meta", "_headers"}
	pseudoFields = []string{"_ktype", "_vtype", "_sample", "_sampleWindow"}
)

// reserved returns the usual spelling of a name that is not a field's, and any other name as it is.
func reserved(name string) string {
	if lower := strings.ToLower(name); oldMetaNames[lower] != "" || slices.Contains(parts, lower) {
		return lower
	} else if i := slices.IndexFunc(pseudoFields, func(pseudo string) bool { return strings.EqualFold(pseudo, name) }); i >= 0 {
		return pseudoFields[i]
	}
	return name
}

type spelling struct {
	side  int
	steps []syntax.Step
}

// canonical drops a leading topic or alias, and spells a path from the part of the record that it is in.
func (b *binder) canonical(steps []syntax.Step) (side int, _ []syntax.Step) {
	known, ok := b.spelt[&steps[0]]
	if !ok {
		known.side, known.steps = b.spell(steps)
		b.spelt[&steps[0]] = known
	}
	return known.side, known.steps
}

func (b *binder) spell(steps []syntax.Step) (side int, _ []syntax.Step) {
	side = slices.Index(b.qualifiers, steps[0].Text)
	qualified := side >= 0 && len(steps) > 1 && steps[1].Index == nil
	if qualified {
		steps = steps[1:]
	} else {
		side = left
	}
	named := func(text string) syntax.Step { return syntax.Step{Name: syntax.Name{Span: steps[0].Span, Text: text}} }
	if inFlow := b.flow.spell(steps); inFlow != nil && !qualified {
		return left, inFlow
	}
	first := reserved(steps[0].Text)
	if field, ok := oldMetaNames[first]; ok {
		return side, append([]syntax.Step{named("_meta"), named(field)}, steps[1:]...)
	} else if slices.Contains(parts, first) || slices.Contains(pseudoFields, first) {
		steps = append([]syntax.Step{named(first)}, steps[1:]...)
		if first == "_meta" && len(steps) > 1 {
			steps[1].Text = strings.ToLower(steps[1].Text)
		}
		return side, steps
	} else if !qualified && len(b.qualifiers) > 1 {
		side = eitherSide
	}
	return side, append([]syntax.Step{named("_value")}, steps...)
}

func (b *binder) isMeta(e syntax.Expr, field string) bool {
	path, ok := e.(*syntax.Path)
	if !ok {
		return false
	}
	_, steps := b.canonical(path.Steps)
	return spells(steps, "_meta", field)
}

func spells(steps []syntax.Step, names ...string) bool {
	return slices.EqualFunc(steps, names, func(step syntax.Step, name string) bool { return step.Text == name })
}

// hasRecord fails unless e stands where there is a record to read.
func (b *binder) hasRecord(e syntax.Expr) bool {
	if len(b.qualifiers) == 0 {
		b.fail(e.Where().Errorf("expected a value, since there is no record to read here; text needs quotes"))
	} else if b.groups != nil {
		b.fail(e.Where().Errorf("this must be in GROUP BY, or inside an aggregate such as FIRST"))
	}
	return b.err == nil
}

func (b *binder) path(p *syntax.Path) eval.Expr {
	side, steps := b.canonical(p.Steps)
	if steps[0].Text == windowPart {
		return b.windowBound(p, steps[1:])
	} else if !b.hasRecord(p) {
		return nil
	} else if side != eitherSide {
		return b.onSide(side, steps)
	}
	name := steps[1].Text
	ambiguous := p.Errorf("both topics have a field %.40q, with different values; write %s.%[1]s or %[3]s.%[1]s", name, b.qualifiers[left], b.qualifiers[right])
	return b.descend(eval.EitherSide(b.onSide(left, steps[:2]), b.onSide(right, steps[:2]), ambiguous), steps[2:])
}

// onSide binds a canonical path. A join keeps what it needs of the right side, up to the first
// index, which may depend on the left.
func (b *binder) onSide(side int, steps []syntax.Step) eval.Expr {
	if side == b.scanned {
		return b.inRecord(steps)
	}
	kept := slices.IndexFunc(steps, func(step syntax.Step) bool { return step.Index != nil })
	if kept < 0 {
		kept = len(steps)
	}
	name := syntax.Head(&syntax.Path{Steps: steps[:kept]})
	if _, ok := b.heldAt[name]; !ok {
		b.heldAt[name], b.held = len(b.held), append(b.held, eval.Kept(b.inRecord(steps[:kept]), b.env.MaxBytes))
		b.heldPaths = append(b.heldPaths, steps[:kept])
	}
	return b.descend(eval.Slot(b.heldAt[name]), steps[kept:])
}

func (b *binder) inRecord(steps []syntax.Step) eval.Expr {
	switch first, rest := steps[0], steps[1:]; first.Text {
	case "_key":
		return b.descend(eval.Key, rest)
	case "_value":
		if len(rest) == 0 {
			return eval.Value
		}
		return b.inValue(rest)
	case "_meta":
		return b.meta(rest)
	case "_headers":
		return b.header(rest)
	case lateralPart:
		return b.descend(b.flow.element(rest[0].Text), rest[1:])
	case windowPart:
		return b.windowBound(first, nil)
	default:
		b.fail(first.Errorf("%s is allowed only as %[1]s = value, joined to the rest of WHERE by AND", first.Text))
		return nil
	}
}

// inValue goes as far as the first index in one step, so that the fields beside it need no masking.
func (b *binder) inValue(steps []syntax.Step) eval.Expr {
	var names []string
	for ; len(steps) > 0 && steps[0].Index == nil; steps = steps[1:] {
		names = append(names, steps[0].Text)
	}
	if names == nil {
		return b.descend(eval.Structure, steps)
	} else if b.peeking {
		return b.descend(eval.Peek(names), steps)
	}
	return b.descend(eval.InValue(names), steps)
}

func (b *binder) descend(root eval.Expr, steps []syntax.Step) eval.Expr {
	if len(steps) == 0 {
		return root
	}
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
		return b.projection(metaColumns).Expr()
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
