package eval

import (
	"slices"

	"loupe/actors/internal/serde/value"
)

// Column is one entry of a select list.
type Column struct {
	Name string
	Expr Expr
	// Spread puts an object's fields in the row, except those that another column names.
	// Any other value goes under Name, unless it is missing.
	Spread bool
	// Qualifier goes before a name that an earlier spread has taken.
	Qualifier string
}

// Projection makes a record into the JSON of a row.
type Projection struct {
	Columns  []Column
	MaxBytes int64 // that a row may make
	// SkipsNull makes a spread of null give no field, for which a schema would have no place.
	SkipsNull bool
}

// IsBare reports whether the row is its only column's value, and not an object around it.
func (p Projection) IsBare() bool { return len(p.Columns) == 1 && p.Columns[0].Spread }

// AppendRow appends the row. It is not valid if r has an error.
func (p Projection) AppendRow(dst []byte, r *Record) []byte {
	if p.IsBare() {
		return p.Columns[0].Expr(r).AppendJSON(dst)
	}
	var earlier value.Value // what has been spread
	dst = append(dst, '{')
	for i, column := range p.Columns {
		before := len(dst)
		switch v := column.Expr(r); {
		case !column.Spread:
			dst = value.AppendField(dst, column.Name, v)
		case v.Kind() == value.KindObject:
			dst, earlier = p.appendSpread(dst, column, v, earlier), v
		case p.SkipsNull && v.IsNull():
		case v.Kind() != value.KindMissing && !p.names(column.Name):
			dst = value.AppendField(dst, column.Name, v)
		}
		// The first column is free, so that any record can be shown.
		if i > 0 && !r.spend(int64(len(dst)-before), p.MaxBytes) {
			break
		}
	}
	return append(dst, '}')
}

func (p Projection) appendSpread(dst []byte, column Column, v, earlier value.Value) []byte {
	var taken map[string]bool
	for name := range earlier.Fields() {
		if taken == nil {
			taken = make(map[string]bool)
		}
		taken[name] = true
	}
	for name, field := range v.Fields() {
		if taken[name] {
			name = column.Qualifier + "." + name
		}
		if !p.names(name) {
			dst = value.AppendField(dst, name, field)
		}
	}
	return dst
}

func (p Projection) names(name string) bool {
	return slices.ContainsFunc(p.Columns, func(c Column) bool { return !c.Spread && c.Name == name })
}

// Expr gives the row as a value.
func (p Projection) Expr() Expr {
	if p.IsBare() {
		return p.Columns[0].Expr
	}
	return func(r *Record) value.Value {
		var room [256]byte
		return value.FromJSON(string(p.AppendRow(room[:0], r)))
	}
}
