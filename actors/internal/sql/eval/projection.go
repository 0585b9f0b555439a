package eval

import (
	"slices"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Column is one entry of a select list.
type Column struct {
	Name string
	Expr Expr
	// Spread puts an object's fields in the row, except those that another column names.
	// Any other value goes under Name.
	Spread bool
}

// Projection makes a record into the JSON of a row.
type Projection struct {
	Columns []Column
	// MaxBytes keeps a long list of columns from multiplying a large record without bound.
	MaxBytes int64
}

// AppendRow appends an object with the columns, or the bare value if the only column is a spread.
func (p Projection) AppendRow(dst []byte, r *Record) ([]byte, error) {
	if len(p.Columns) == 1 && p.Columns[0].Spread {
		return p.Columns[0].Expr(r).AppendJSON(dst), nil
	}
	start := len(dst)
	dst = append(dst, '{')
	for _, column := range p.Columns {
		if int64(len(dst)-start) > p.MaxBytes {
			return nil, message.OverLimit.Errorf("the row for offset %d is larger than %d bytes (limits.recordBatch)", r.Offset, p.MaxBytes)
		}
		if v := column.Expr(r); !column.Spread {
			dst = value.AppendField(dst, column.Name, v)
		} else if v.Kind() != value.KindObject {
			dst = p.appendUnlessNamed(dst, column.Name, v)
		} else {
			for name, field := range v.Fields() {
				dst = p.appendUnlessNamed(dst, name, field)
			}
		}
	}
	return append(dst, '}'), nil
}

func (p Projection) appendUnlessNamed(dst []byte, name string, v value.Value) []byte {
	if slices.ContainsFunc(p.Columns, func(c Column) bool { return !c.Spread && c.Name == name }) {
		return dst
	}
	return value.AppendField(dst, name, v)
}

// Object gives an object with these columns, none of which may be a spread.
func Object(columns []Column) Expr {
	return func(r *Record) value.Value {
		object := []byte{'{'}
		for _, column := range columns {
			object = value.AppendField(object, column.Name, column.Expr(r))
		}
		return value.FromJSON(string(append(object, '}')))
	}
}
