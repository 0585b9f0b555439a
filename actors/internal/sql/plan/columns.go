package plan

import (
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

func (b *binder) columns(items []syntax.Item) []eval.Column {
	var columns []eval.Column
	taken := map[string]bool{}
	for _, item := range items {
		for _, column := range b.itemColumns(item) {
			name := column.Name
			if column.Spread {
				name = "*"
			}
			if taken[name] {
				b.fail(item.Errorf("two columns are called %.40q; drop one or rename it with AS", name))
			}
			taken[name] = true
			columns = append(columns, column)
		}
	}
	return columns
}

func (b *binder) itemColumns(item syntax.Item) []eval.Column {
	if star, ok := item.Expr.(*syntax.Star); ok {
		return b.starColumns(star)
	}
	column := eval.Column{Name: item.Label, Expr: b.expression(item.Expr)}
	if item.Alias != nil {
		column.Name = item.Alias.Text
	}
	return []eval.Column{column}
}

func (b *binder) starColumns(star *syntax.Star) []eval.Column {
	steps := star.Steps
	if len(steps) > 0 && steps[0].Text == b.qualifier {
		steps = steps[1:]
	}
	switch {
	case len(steps) == 0, spells(steps, "_value"):
		return []eval.Column{{Name: "_value", Expr: eval.Value(b.value), Spread: true}}
	case spells(steps, "_meta"):
		return metaColumns
	}
	b.fail(star.Errorf(".* is supported only after the topic, its alias, _value and _meta; without it you get the whole object"))
	return nil
}
