package plan

import (
	"slices"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// column is an entry of a select list, or a part of what * stands for.
type column struct {
	eval.Column
	at      syntax.Span
	path    []syntax.Name // where it goes, if the statement says
	written string        // its name if the usual one is taken
	item    syntax.Expr
	spread  spelling // what a * stands for
}

// columns also makes the aliases known to the clauses that are bound after it.
func (b *binder) columns(items []syntax.Item, options Options) (columns []column) {
	aliases := make(map[string]eval.Expr)
	for _, item := range items {
		if star, ok := item.Expr.(*syntax.Star); ok {
			columns = append(columns, b.starColumns(star)...)
			continue
		}
		c := column{at: item.Span, path: item.Alias, written: item.Written, item: item.Expr}
		if c.Name, c.Expr = item.Label, b.expression(item.Expr); len(item.Alias) == 1 {
			c.Expr = b.memo(c.Expr)
			aliases[item.Alias[0].Text] = c.Expr
		}
		columns = append(columns, c)
	}
	for i := range columns {
		if options.NumericTimes {
			columns[i].Expr = eval.Convert(columns[i].Expr, timeAsNumber)
		}
	}
	b.aliases = aliases
	return columns
}

func timeAsNumber(v value.Value) value.Value {
	if v.Kind() == value.KindTimestamp {
		return v.AsNumber()
	}
	return v
}

// starPath returns the canonical path whose fields a * stands for, and on which sides.
func (b *binder) starPath(star *syntax.Star) (_ []syntax.Step, sides []int) {
	if len(star.Steps) == 0 {
		return []syntax.Step{{Name: syntax.Name{Text: "_value"}}}, []int{left, right}[:len(b.qualifiers)]
	}
	side, spelt := b.canonical(append(slices.Clip(star.Steps), syntax.Step{}))
	if side == eitherSide {
		b.fail(star.Errorf("expected %s or %s before this", b.qualifiers[left], b.qualifiers[right]))
		return nil, nil
	}
	return spelt[:len(spelt)-1], []int{side}
}

func (b *binder) starColumns(star *syntax.Star) (columns []column) {
	if !b.hasRecord(star) {
		return nil
	}
	steps, sides := b.starPath(star)
	for _, side := range sides {
		qualifier, name := b.qualifiers[side], steps[len(steps)-1].Text
		if spells(steps, "_meta") {
			for _, meta := range metaColumns {
				meta.Expr = b.onSide(side, append(steps[:1:1], syntax.Step{Name: syntax.Name{Text: meta.Name}}))
				columns = append(columns, column{Column: meta, at: star.Span, written: qualifier + "." + meta.Name})
			}
			continue
		} else if side == right {
			name = qualifier + "." + name
		}
		spread := eval.Column{Name: name, Expr: b.onSide(side, steps), Spread: true, Qualifier: qualifier}
		columns = append(columns, column{Column: spread, at: star.Span, spread: spelling{side, steps}})
	}
	return columns
}

func (b *binder) projection(columns []eval.Column) eval.Projection {
	return eval.Projection{Columns: columns, MaxBytes: b.env.MaxBytes, SkipsNull: b.flow != nil}
}

// shape names the columns, and nests those whose aliases have dots.
func (b *binder) shape(columns []column) eval.Projection {
	if len(columns) == 0 || !b.afford(cells, len(columns), columns[0].at) {
		return eval.Projection{}
	}
	aliased := make(map[string][]column)
	for _, c := range columns {
		if c.path != nil {
			aliased[c.path[0].Text] = append(aliased[c.path[0].Text], c)
		}
	}
	var shaped []eval.Column
	taken, spreads := make(map[string]bool), 0
	for _, c := range columns {
		switch {
		case c.Spread:
			if spreads++; spreads > 2 || taken["*"+c.Name] {
				b.fail(c.at.Errorf("a select list may have * twice at most, and for different things"))
			}
			taken["*"+c.Name] = true
		case c.path == nil:
			if taken[c.Name] || aliased[c.Name] != nil {
				c.Name = c.written
			}
			if taken[c.Name] || aliased[c.Name] != nil {
				b.failOnTwin(c, c.Name)
			}
			taken[c.Name] = true
		case taken[c.path[0].Text]:
			continue // it went with the first of its name
		default:
			c.Name, c.Expr = c.path[0].Text, b.nest(aliased[c.path[0].Text])
			taken[c.Name] = true
		}
		shaped = append(shaped, c.Column)
	}
	return b.projection(shaped)
}

// nest joins the columns whose paths begin with the same name.
func (b *binder) nest(columns []column) eval.Expr {
	if len(columns) == 1 && len(columns[0].path) == 1 {
		return columns[0].Expr
	}
	inner := slices.Clone(columns)
	for i, c := range inner {
		if len(c.path) == 1 {
			b.failOnTwin(columns[len(columns)-1], c.path[0].Text)
			return nil
		}
		inner[i].path = c.path[1:]
	}
	return b.shape(inner).Expr()
}

func (b *binder) failOnTwin(c column, name string) {
	b.fail(c.at.Errorf("two columns are called %.40q; drop one or rename it with AS", name))
}
