package plan

import (
	"slices"
	"strings"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// The first steps of canonical paths that only a processor has.
const (
	lateralPart = "_lateral" // and then the element's name
	windowPart  = "_window"
)

var laterals = &quota{100, "LATERALs"}

// flowScope is the names that only a processor has. Their slots follow others that are still
// being counted while the names are bound.
type flowScope struct {
	laterals   []*lateral
	windowed   bool
	start, end lateSlot
}

type lateral struct {
	syntax.Lateral
	element lateSlot
}

// lateSlot is a slot whose number is not yet known.
type lateSlot struct{ read eval.Expr }

func (s *lateSlot) expr(r *eval.Record) value.Value { return s.read(r) }

func (s *flowScope) placeSlots(held int, groups *Groups) {
	for i, l := range s.laterals {
		l.element.read = eval.Slot(held + i)
	}
	if s.windowed {
		first := len(groups.Keys) + len(groups.Aggregates)
		s.start.read, s.end.read = eval.Slot(first), eval.Slot(first+1)
	}
}

// lateral may return nil.
func (s *flowScope) lateral(name string) *lateral {
	if i := slices.IndexFunc(s.laterals, func(l *lateral) bool { return l.Name.Text == name }); i >= 0 {
		return s.laterals[i]
	}
	return nil
}

func (s *flowScope) element(name string) eval.Expr { return s.lateral(name).element.expr }

// spell returns the canonical form of a path that begins with one of the names, or else nil.
func (s *flowScope) spell(steps []syntax.Step) []syntax.Step {
	part := func(text string) []syntax.Step {
		return []syntax.Step{{Name: syntax.Name{Span: steps[0].Span, Text: text}}}
	}
	switch {
	case s == nil:
	case s.lateral(steps[0].Text) != nil:
		return append(part(lateralPart), steps...)
	case strings.EqualFold(steps[0].Text, windowPart):
		return append(part(windowPart), steps[1:]...)
	}
	return nil
}

// laterals binds each array before its element gets a name, so LATERAL tags AS tags works.
func (b *binder) laterals(all []syntax.Lateral, f *Flow) {
	for _, l := range all {
		switch name := l.Name.Text; {
		case !b.afford(laterals, 1, l.Name.Span):
			return
		case f.From.Table:
			b.fail(l.Array.Where().Errorf("a table has one row for each key, so LATERAL needs SELECT STREAM"))
		case strings.HasPrefix(name, "_"):
			b.fail(l.Name.Errorf("the name of an element cannot begin with _"))
		case b.flow.lateral(name) != nil || slices.Contains(b.qualifiers, name):
			b.fail(l.Name.Errorf("the name %.40q is taken", name))
		}
		if v, ok := b.constant(l.Array); ok && v.Kind() != value.KindArray {
			b.fail(l.Array.Where().Errorf("expected an array; a name takes backticks, not quotes"))
		}
		f.Laterals = append(f.Laterals, b.expression(l.Array))
		b.flow.laterals = append(b.flow.laterals, &lateral{Lateral: l})
	}
}

// windowBound binds the steps after _window.
func (b *binder) windowBound(at syntax.Expr, steps []syntax.Step) eval.Expr {
	switch {
	case !b.flow.windowed || b.groups == nil:
		b.fail(at.Where().Errorf("_window belongs in the select list or HAVING of a SELECT with a window, and not inside an aggregate"))
	case len(steps) == 1 && strings.EqualFold(steps[0].Text, "start"):
		return b.flow.start.expr
	case len(steps) == 1 && strings.EqualFold(steps[0].Text, "end"):
		return b.flow.end.expr
	default:
		b.fail(at.Where().Errorf("expected _window.start or _window.end"))
	}
	return nil
}
