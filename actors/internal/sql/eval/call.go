package eval

import (
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
)

// Call applies a function. A row may make up to maxBytes in all.
func Call(call function.Call, arguments []Expr, maxBytes int64) Expr {
	return func(r *Record) value.Value {
		base := len(r.arguments)
		for _, argument := range arguments {
			v := argument(r)
			r.arguments = append(r.arguments, v)
		}
		values := r.arguments[base:]
		if r.arguments = r.arguments[:base]; r.err != nil {
			return value.Null()
		}
		result, err := call(values)
		if err != nil {
			return r.fail(err)
		}
		r.spend(result.Size(), maxBytes)
		return result
	}
}

// Array gives an array of items.
func Array(items []Expr, maxBytes int64) Expr {
	return func(r *Record) value.Value {
		values := make([]value.Value, len(items))
		for i, item := range items {
			if values[i] = item(r); !r.spend(values[i].Size(), maxBytes) {
				return value.Null()
			}
		}
		return value.Array(values)
	}
}

// Kept is for a value that will be copied, such as a key. It counts against what the row may make.
func Kept(e Expr, maxBytes int64) Expr {
	return func(r *Record) value.Value {
		if v := e(r); r.spend(v.Size(), maxBytes) {
			return v
		}
		return value.Null()
	}
}

// Convert applies a function that cannot fail.
func Convert(operand Expr, convert func(value.Value) value.Value) Expr {
	return func(r *Record) value.Value { return convert(operand(r)) }
}

// Case gives the result for the first when that is true or, with an operand, equals it.
// operand may be nil.
func Case(operand Expr, when, then []Expr, otherwise Expr) Expr {
	if operand == nil {
		operand = Constant(value.Bool(true))
	}
	return func(r *Record) value.Value {
		wanted := operand(r)
		for i := range when {
			if order, ok := value.Compare(wanted, when[i](r)); ok && order == 0 {
				return then[i](r)
			}
		}
		return otherwise(r)
	}
}

// Slot gives a value that was worked out before: a joined record's, or a group's. A row without
// slots, which is a left join's that found no partner, has them all missing.
func Slot(index int) Expr {
	return func(r *Record) value.Value {
		if r.slots == nil {
			return value.Value{}
		}
		return r.slots[index]
	}
}

// Memo evaluates an expression once for each row, however many others refer to it.
func Memo(index int, e Expr) Expr {
	return func(r *Record) value.Value {
		for len(r.memos) <= index {
			r.memos = append(r.memos, decoded{})
		}
		if !r.memos[index].done {
			v := e(r)
			r.memos[index] = decoded{done: true, value: v}
		}
		return r.memos[index].value
	}
}

// Otherwise gives a field or, if it is missing, another value.
func Otherwise(field, other Expr) Expr {
	return func(r *Record) value.Value {
		if v := field(r); v.Kind() != value.KindMissing {
			return v
		}
		return other(r)
	}
}

// EitherSide gives a field from the side of a join that has it. If the two differ, it fails
// the query with ambiguous.
func EitherSide(left, right Expr, ambiguous error) Expr {
	return func(r *Record) value.Value {
		a, b := left(r), right(r)
		if a.Kind() == value.KindMissing {
			return b
		} else if b.Kind() != value.KindMissing && value.Order(a, b) != 0 {
			return r.fail(ambiguous)
		}
		return a
	}
}
