package plan

import (
	"slices"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/sql/syntax"
)

// typedColumn is a column whose path is that inside its part of the record.
type typedColumn struct {
	column
	typ typed.Type
}

// result gives the type of what destination makes of one part's columns.
func (r *rowTypes) result(from Input, all []column, part string) Result {
	result := Result{From: from, columns: make(map[string]syntax.Span)}
	var columns []typedColumn
	for i, t := range r.columnTypes() {
		c := all[i]
		if in, inside := r.partOf(c.path); in == part {
			c.path = inside
			columns = append(columns, typedColumn{c, t})
		}
	}
	first := columns[0]
	result.at = syntax.Span{From: first.at.From, To: columns[len(columns)-1].at.To}
	if len(columns) == 1 && (first.Spread || first.path != nil && len(first.path) == 0) {
		result.Type = first.typ.Bounded()
	} else {
		result.Type = recordType(columns, result.columns).Bounded()
	}
	return result
}

// columnTypes goes through the select list as columns does, and so has an entry for each column.
func (r *rowTypes) columnTypes() (types []typed.Type) {
	for _, item := range r.items {
		star, ok := item.Expr.(*syntax.Star)
		if !ok {
			types = append(types, r.typeOf(item.Expr))
			continue
		}
		steps, sides := r.starPath(star)
		for _, side := range sides {
			t := r.onSide(side, steps)
			if !spells(steps, "_meta") {
				types = append(types, t)
				continue
			}
			for _, meta := range t.Members {
				types = append(types, meta.Type)
			}
		}
	}
	return types
}

// recordType names the members as shape and a projection's spreads do, and notes their places.
func recordType(columns []typedColumn, places map[string]syntax.Span) typed.Type {
	names, nested := make([]string, len(columns)), make(map[string][]typedColumn)
	for i, c := range columns {
		if c.path != nil {
			names[i], c.path = c.path[0].Text, c.path[1:]
			nested[names[i]] = append(nested[names[i]], c)
		}
	}
	named := make(map[string]bool)
	for i, c := range columns {
		if c.path == nil && !c.Spread {
			if names[i] = c.Name; named[c.Name] || nested[c.Name] != nil {
				names[i] = c.written
			}
			named[names[i]] = true
		}
	}
	record := typed.Of(typed.KindRecord)
	add := func(name string, t typed.Type, at syntax.Span) {
		if _, taken := places[name]; !taken {
			record.Members, places[name] = append(record.Members, typed.Member{Name: name, Type: t}), at
		}
	}
	var earlier typed.Type
	for i, c := range columns {
		_, done := places[names[i]]
		switch inner := nested[names[i]]; {
		case c.Spread:
			members, open := spread(c, earlier)
			for _, m := range slices.DeleteFunc(members, func(m typed.Member) bool { return named[m.Name] || nested[m.Name] != nil }) {
				add(m.Name, m.Type, c.at)
			}
			earlier, record.Open = c.typ, record.Open || open
		case c.path == nil, len(c.path) == 1:
			add(names[i], c.typ, c.at)
		case !done:
			add(names[i], recordType(inner, make(map[string]syntax.Span)), c.at)
		}
	}
	return record
}

// spread returns what a * gives, and whether it may give more.
func spread(c typedColumn, earlier typed.Type) (members []typed.Member, open bool) {
	if c.typ.Kind == typed.KindNull {
		return nil, true // a field that the schema lacks
	} else if c.typ.IsScalar() || c.typ.Kind == typed.KindArray {
		return []typed.Member{{Name: c.Name, Type: c.typ}}, false
	}
	for _, m := range c.typ.Members {
		if earlier.Find(m.Name) >= 0 {
			m.Name = c.Qualifier + "." + m.Name
		}
		members = append(members, m)
	}
	return members, c.typ.Kind != typed.KindRecord || c.typ.Open
}
