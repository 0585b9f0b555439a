package plan

import (
	"slices"
	"strings"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// mostNeedles is where searching the bytes for each text costs more than finding the field.
const mostNeedles = 4

func (b *binder) test(e syntax.Expr) eval.Test { return b.condition(e).Holds }

// restrict gives a source its conditions, the cheapest first. Those on the value are tried on
// the bytes, then on single fields, and only then on the validated record.
func (b *binder) restrict(source *Source, conditions []syntax.Expr, options Options) {
	var withoutValue, onBytes, onFields, onValue []eval.Test
	for _, e := range conditions {
		exact := b.test(e)
		if b.useOf(e)&(usesField|usesWholeValue) == 0 {
			withoutValue = append(withoutValue, exact)
			continue
		}
		if onValue = append(onValue, exact); options.NoShortcuts || options.ValidateAll || options.ShowBad || b.err != nil {
			continue
		}
		if needles := b.needles(e); 0 < len(needles) && len(needles) <= mostNeedles {
			onBytes = append(onBytes, eval.Any(needles...))
		}
		// A damaged record has no fields, whatever a peek finds, so the condition must fail without them.
		if b.useOf(e).only(usesSides|usesField|usesCall) && !exact(&b.probing) && b.probing.Err() == nil {
			onFields = append(onFields, within(b, scope{scanned: b.scanned, peeking: true}, func() eval.Test { return b.test(e) }))
		}
	}
	source.Filter = eval.All(slices.Concat(withoutValue, onBytes, onFields, onValue)...)
	n := &narrower{binder: b}
	if source.Narrowing, source.HasStart = n.all(conditions), n.hasStart; options.NoShortcuts || options.NoNarrowing {
		source.Narrowing = scan.Whole
	}
}

// needles returns searches of which one must succeed if e is to hold, or nil if there are none.
func (b *binder) needles(e syntax.Expr) []eval.Test {
	switch e := e.(type) {
	case *syntax.Comparison:
		if e.Operator == "=" {
			return append(b.equalText(e.Left, e.Right), b.equalText(e.Right, e.Left)...)
		}
	case *syntax.In:
		if len(e.List) > mostNeedles {
			return nil
		}
		return oneOf(bindAll(e.List, func(item syntax.Expr) []eval.Test { return b.equalText(e.Operand, item) }))
	case *syntax.Like:
		if pattern, ok := b.constant(e.Pattern); ok && e.Escape == "" {
			pieces := append(strings.FieldsFunc(pattern.Text(), func(r rune) bool { return r == '%' || r == '_' }), "")
			return b.needle(e.Operand, slices.MaxFunc(pieces, func(x, y string) int { return len(x) - len(y) }))
		}
	case *syntax.Logical:
		alternatives := bindAll(e.Operands, b.needles)
		if e.Operator == "OR" {
			return oneOf(alternatives)
		} else if i := slices.IndexFunc(alternatives, func(tests []eval.Test) bool { return tests != nil }); i >= 0 {
			return alternatives[i]
		}
	}
	return nil
}

func oneOf(alternatives [][]eval.Test) []eval.Test {
	if slices.ContainsFunc(alternatives, func(tests []eval.Test) bool { return tests == nil }) {
		return nil
	}
	return slices.Concat(alternatives...)
}

// equalText leaves out text that a number or a boolean can equal, since those have many spellings.
func (b *binder) equalText(field, other syntax.Expr) []eval.Test {
	v, _ := b.constant(other)
	_, isBool := v.AsBool()
	if _, isTime := v.AsTime(); v.Kind() != value.KindText || isBool || isTime || !v.AsNumber().IsNull() {
		return nil
	}
	return b.needle(field, v.Text())
}

func (b *binder) needle(field syntax.Expr, text string) []eval.Test {
	path, ok := field.(*syntax.Path)
	if !ok || text == "" || b.fallbacks[field] != nil {
		return nil
	}
	switch _, steps := b.canonical(path.Steps); {
	case spells(steps, "_value"):
		return []eval.Test{eval.MayContainAnywhere(text)}
	case steps[0].Text == "_value" && steps[1].Index == nil:
		return []eval.Test{eval.MayContain(steps[1].Text, text)}
	}
	return nil
}
