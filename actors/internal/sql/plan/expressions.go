package plan

import (
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

var (
	connectives = map[syntax.Operator]func(...eval.Expr) eval.Expr{"AND": eval.And, "OR": eval.Or}
	comparisons = map[syntax.Operator]eval.Orders{
		"=": eval.Equal, "!=": eval.Less | eval.Greater,
		"<": eval.Less, "<=": eval.Less | eval.Equal,
		">": eval.Greater, ">=": eval.Greater | eval.Equal,
	}
	calculations = map[syntax.Operator]func(a, b value.Value) value.Value{
		"+": value.Add, "-": value.Subtract, "*": value.Multiply, "/": value.Divide, "%": value.Remainder,
	}
)

func (b *binder) expression(e syntax.Expr) eval.Expr {
	switch e := e.(type) {
	case *syntax.Literal:
		return eval.Constant(e.Value)
	case *syntax.Path:
		b.readsRecord = b.readsRecord || !b.isMeta(e, "partition")
		return b.path(e)
	case *syntax.Logical:
		return connectives[e.Operator](bindAll(e.Operands, b.condition)...)
	case *syntax.Not:
		return eval.Not(b.condition(e.Operand))
	case *syntax.IsNull:
		return eval.IsNull(b.expression(e.Operand))
	case *syntax.Like:
		return eval.Like(b.expression(e.Operand), b.expression(e.Pattern))
	case *syntax.Comparison:
		return eval.Compare(b.comparedWith(e.Right)(e.Left), comparisons[e.Operator], b.comparedWith(e.Left)(e.Right))
	case *syntax.In:
		return eval.In(b.expression(e.Operand), bindAll(e.List, b.comparedWith(e.Operand)))
	case *syntax.Between:
		bound := b.comparedWith(e.Operand)
		return eval.Between(b.expression(e.Operand), bound(e.Low), bound(e.High))
	case *syntax.Arithmetic:
		return b.arithmetic(e)
	}
	b.fail(e.Where().Errorf("this expression is not supported"))
	return nil
}

func bindAll[T any](list []syntax.Expr, bind func(syntax.Expr) T) []T {
	bound := make([]T, len(list))
	for i, e := range list {
		bound[i] = bind(e)
	}
	return bound
}

func (b *binder) arithmetic(e *syntax.Arithmetic) eval.Expr {
	operands := bindAll(e.Operands, b.number)
	operations := make([]eval.Operation, len(e.Operators))
	for i, operator := range e.Operators {
		operations[i] = eval.Operation{Apply: calculations[operator], Operand: operands[i+1]}
	}
	return eval.Arithmetic(operands[0], operations)
}

// The rules below refuse what would be null for every record, and so pass for an empty result.

func (b *binder) condition(e syntax.Expr) eval.Expr {
	_, isArithmetic := e.(*syntax.Arithmetic)
	if v, ok := constant(e); isArithmetic || ok && v.Kind() != value.KindBool {
		b.fail(e.Where().Errorf("expected a condition, such as a comparison"))
	}
	return b.expression(e)
}

func (b *binder) number(e syntax.Expr) eval.Expr {
	if v, ok := constant(e); ok && v.AsNumber().IsNull() {
		b.fail(e.Where().Errorf("expected a number but found %.40q", v.Text()))
	}
	return b.expression(e)
}

// comparedWith binds what is compared with other. A time in a string is parsed here, once.
func (b *binder) comparedWith(other syntax.Expr) func(syntax.Expr) eval.Expr {
	if !b.isMeta(other, "timestamp") {
		return b.expression
	}
	return func(e syntax.Expr) eval.Expr {
		v, ok := constant(e)
		if !ok || !v.AsNumber().IsNull() {
			return b.expression(e)
		}
		instant := v.AsTimestamp()
		if instant.IsNull() {
			b.fail(e.Where().Errorf("expected Unix milliseconds or a time such as '2030-01-31T12:00:00Z' but found %.40q", v.Text()))
		}
		return eval.Constant(instant)
	}
}

// constant returns the value of a literal other than NULL.
func constant(e syntax.Expr) (value.Value, bool) {
	if literal, ok := e.(*syntax.Literal); ok && !literal.Value.IsNull() {
		return literal.Value, true
	}
	return value.Value{}, false
}
