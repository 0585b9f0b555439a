package plan

import (
	"slices"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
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
	directions = map[syntax.Operator]int{"+": 1, "-": -1}
)

func (b *binder) expression(e syntax.Expr) eval.Expr {
	if literal, ok := e.(*syntax.Literal); ok {
		return eval.Constant(literal.Value)
	} else if b.useOf(e) == 0 {
		return b.fold(e)
	} else if column, ok := b.aliases[bareName(e)]; ok && bareName(e) != "" {
		return column
	} else if key, ok := b.groupKey(e); ok {
		return key
	}
	return b.node(e)
}

// operand binds a part of an expression that opens its parts.
func (b *binder) operand(e syntax.Expr) eval.Expr {
	if b.flow == nil || b.useOf(e) == 0 {
		return b.expression(e)
	}
	return eval.Operand(b.expression(e))
}

// opens reports whether e's result may hold some of what is inside its parts.
func opens(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Access, *syntax.Array, *syntax.Case, *syntax.Cast, *syntax.Call:
		return true
	}
	return false
}

// fold works a constant out once.
func (b *binder) fold(e syntax.Expr) eval.Expr {
	if folded, ok := b.constants[e]; ok {
		return folded
	}
	bound, v := b.node(e), value.Null()
	if b.err == nil {
		if v = bound(&b.folding); b.folding.Err() != nil {
			b.fail(e.Where().Errorf("%v", b.folding.Err()))
		}
	}
	b.constants[e] = eval.Constant(v)
	return b.constants[e]
}

// constant returns the value of a constant other than null.
func (b *binder) constant(e syntax.Expr) (value.Value, bool) {
	if b.useOf(e) != 0 {
		return value.Value{}, false
	}
	v := b.expression(e)(nil)
	return v, !v.IsNull()
}

func (b *binder) node(e syntax.Expr) eval.Expr {
	switch e := e.(type) {
	case *syntax.Path:
		if f := b.fallbacks[e]; f != nil {
			return b.fieldOr(e, f)
		}
		return b.path(e)
	case *syntax.Access:
		return b.descend(b.operand(e.Operand), e.Steps)
	case *syntax.Logical:
		return connectives[e.Operator](bindAll(e.Operands, b.condition)...)
	case *syntax.Not:
		return eval.Not(b.condition(e.Operand))
	case *syntax.IsNull:
		return eval.IsNull(b.expression(e.Operand))
	case *syntax.Like:
		return eval.Like(b.expression(e.Operand), b.expression(e.Pattern), e.Escape)
	case *syntax.Comparison:
		return eval.Compare(b.comparedWith(e.Right)(e.Left), comparisons[e.Operator], b.comparedWith(e.Left)(e.Right))
	case *syntax.In:
		return eval.In(b.expression(e.Operand), bindAll(e.List, b.comparedWith(e.Operand)))
	case *syntax.Between:
		bound := b.comparedWith(e.Operand)
		return eval.Between(b.expression(e.Operand), bound(e.Low), bound(e.High))
	case *syntax.Arithmetic:
		return b.arithmetic(e)
	case *syntax.Case:
		return b.choice(e)
	case *syntax.Array:
		return eval.Array(bindAll(e.Items, b.operand), b.env.MaxBytes)
	case *syntax.Cast:
		return b.cast(e)
	case *syntax.Call:
		return b.call(e)
	}
	b.fail(e.Where().Errorf("this expression is not supported here"))
	return nil
}

func (b *binder) choice(e *syntax.Case) eval.Expr {
	then, otherwise := bindAll(e.Then, b.operand), eval.Constant(value.Null())
	if e.Else != nil {
		otherwise = b.operand(e.Else)
	}
	if e.Operand == nil {
		return eval.Case(nil, bindAll(e.When, b.condition), then, otherwise)
	}
	return eval.Case(b.expression(e.Operand), bindAll(e.When, b.comparedWith(e.Operand)), then, otherwise)
}

func (b *binder) arithmetic(e *syntax.Arithmetic) eval.Expr {
	first := b.number
	operations := make([]eval.Operation, len(e.Operators))
	for i, operator := range e.Operators {
		operand := e.Operands[i+1]
		v, _ := b.constant(operand)
		duration, shifts := shiftBy(operator, v)
		if !shifts {
			operations[i] = eval.Operation{Apply: calculations[operator], Operand: b.number(operand)}
			continue
		} else if i == 0 {
			first = b.instant
		}
		shift := func(at, _ value.Value) value.Value { return duration.AddTo(at, directions[operator]) }
		operations[i] = eval.Operation{Apply: shift, Operand: eval.Constant(v)}
	}
	return eval.Arithmetic(first(e.Operands[0]), operations)
}

// shiftBy returns the duration by which an operation with this constant moves a time, if it does.
func shiftBy(operator syntax.Operator, v value.Value) (value.Duration, bool) {
	duration, ok := value.ParseDuration(v.Text())
	return duration, ok && directions[operator] != 0 && v.AsNumber().IsNull()
}

// The rules below refuse what would be null for every record, and so pass for an empty result.

func (b *binder) condition(e syntax.Expr) eval.Expr {
	_, isArithmetic := e.(*syntax.Arithmetic)
	if v, ok := b.constant(e); isArithmetic || ok && v.Kind() != value.KindBool {
		b.fail(e.Where().Errorf("expected a condition, such as a comparison"))
	} else if call, ok := e.(*syntax.Call); ok {
		if f, ok := function.LookupScalar(call.Function.Text); ok && slices.Contains([]string{"array", "number", "timestamp"}, f.Returns) {
			b.fail(call.Errorf("expected a condition, such as a comparison or REGEXP_LIKE, but %s gives a value of type %s", f.Name, f.Returns))
		}
	}
	return b.expression(e)
}

func (b *binder) number(e syntax.Expr) eval.Expr {
	if v, ok := b.constant(e); ok && v.AsNumber().IsNull() {
		if instant := v.AsTimestamp(); !instant.IsNull() {
			return eval.Constant(instant)
		}
		b.fail(e.Where().Errorf("expected a number, or after + or - a duration such as '2h', but found %.40q", v.Text()))
	}
	return b.expression(e)
}

// instant parses a time in a string here, once.
func (b *binder) instant(e syntax.Expr) eval.Expr {
	v, ok := b.constant(e)
	if !ok || !v.AsNumber().IsNull() {
		return b.expression(e)
	}
	at, ok := v.AsTime()
	if !ok {
		b.fail(e.Where().Errorf("expected Unix milliseconds or a time such as '2030-01-31T12:00:00Z' but found %.40q", v.Text()))
	} else if at.Nanosecond()%1e6 != 0 {
		return eval.Constant(v) // a timestamp could not hold its last digits
	}
	return eval.Constant(value.Time(at))
}

// comparedWith binds what is compared with other.
func (b *binder) comparedWith(other syntax.Expr) func(syntax.Expr) eval.Expr {
	if b.isMeta(other, "timestamp") {
		return b.instant
	}
	return b.expression
}
