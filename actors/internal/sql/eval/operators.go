package eval

import "loupe/actors/internal/serde/value"

// Holds reports whether a condition is true. Unknown is not true.
func (e Expr) Holds(r *Record) bool {
	truth, _ := e(r).AsBool()
	return truth
}

// And is false if any operand is, or else null if any is unknown.
func And(operands ...Expr) Expr { return decidedBy(false, operands) }

// Or is true if any operand is, or else null if any is unknown.
func Or(operands ...Expr) Expr { return decidedBy(true, operands) }

func decidedBy(decisive bool, operands []Expr) Expr {
	return func(r *Record) value.Value {
		result := value.Bool(!decisive)
		for _, operand := range operands {
			if truth, known := operand(r).AsBool(); !known {
				result = value.Null()
			} else if truth == decisive {
				return value.Bool(decisive)
			}
		}
		return result
	}
}

// Not negates a condition. Unknown stays unknown.
func Not(operand Expr) Expr {
	return func(r *Record) value.Value {
		if truth, known := operand(r).AsBool(); known {
			return value.Bool(!truth)
		}
		return value.Null()
	}
}

// IsNull is true for a null or missing value, and never unknown.
func IsNull(operand Expr) Expr {
	return func(r *Record) value.Value { return value.Bool(operand(r).IsNull()) }
}

// Orders is a set of outcomes of a comparison: <= is Less | Equal.
type Orders uint8

// The outcomes of a comparison.
const (
	Less Orders = 1 << iota
	Equal
	Greater
)

// Mirrored returns the orders with the sides swapped: a <= b is b >= a.
func (o Orders) Mirrored() Orders { return o&Equal | o&Less<<2 | o&Greater>>2 }

// Compare is true if left stands to right in one of these orders, and null if they have no order.
func Compare(left Expr, accepted Orders, right Expr) Expr {
	return func(r *Record) value.Value {
		if order, ok := value.Compare(left(r), right(r)); ok {
			return value.Bool(accepted&(Less<<(order+1)) != 0)
		}
		return value.Null()
	}
}

// In is Or over equality with each item. It evaluates operand once.
func In(operand Expr, list []Expr) Expr {
	return func(r *Record) value.Value {
		wanted, result := operand(r), value.Bool(false)
		for _, item := range list {
			if order, ok := value.Compare(wanted, item(r)); !ok {
				result = value.Null()
			} else if order == 0 {
				return value.Bool(true)
			}
		}
		return result
	}
}

// Between is low <= operand AND operand <= high. It evaluates operand once, or else nested
// BETWEENs would take exponential time.
func Between(operand, low, high Expr) Expr {
	return func(r *Record) value.Value {
		v := operand(r)
		toLow, lowKnown := value.Compare(v, low(r))
		toHigh, highKnown := value.Compare(v, high(r))
		switch {
		case lowKnown && toLow < 0, highKnown && toHigh > 0:
			return value.Bool(false)
		case lowKnown && highKnown:
			return value.Bool(true)
		}
		return value.Null()
	}
}

// Operation is one link in a chain of arithmetic.
type Operation struct {
	Apply   func(left, right value.Value) value.Value
	Operand Expr
}

// Arithmetic applies operations to first, from left to right.
func Arithmetic(first Expr, operations []Operation) Expr {
	return func(r *Record) value.Value {
		result := first(r)
		for _, operation := range operations {
			result = operation.Apply(result, operation.Operand(r))
		}
		return result
	}
}

// AppendMatchKey appends the key by which a join finds partners. It is not ok if a part is null, which equals nothing.
func AppendMatchKey(dst []byte, parts []Expr, r *Record) (key []byte, ok bool) {
	for _, part := range parts {
		v := part(r)
		if v.IsNull() {
			return nil, false
		}
		dst = v.AppendMatchKey(dst)
	}
	return dst, true
}
