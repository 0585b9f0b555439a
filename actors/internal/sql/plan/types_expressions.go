package plan

import (
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

// rowTypes gives types to the expressions of a flow that has been bound.
type rowTypes struct {
	*binder
	items      []syntax.Item
	sides      [2]results
	orRightKey bool                  // a row without a left record has the right one's key
	elements   map[string]typed.Type // of the laterals
}

var metaKinds = map[string]typed.Kind{
	"topic": typed.KindString, "partition": typed.KindInt, "offset": typed.KindLong, "timestamp": typed.KindTimestamp,
	"__keysize": typed.KindInt, "__valuesize": typed.KindInt, "__valsize": typed.KindInt,
}

func (r *rowTypes) typeOf(e syntax.Expr) typed.Type {
	switch e := e.(type) {
	case *syntax.Literal:
		return function.TypeOf(e.Value)
	case *syntax.Path:
		return r.pathType(e)
	case *syntax.Access:
		return below(r.typeOf(e.Operand), e.Steps)
	case *syntax.Logical, *syntax.Not, *syntax.IsNull, *syntax.Like, *syntax.Comparison, *syntax.In, *syntax.Between:
		return typed.Of(typed.KindBoolean)
	case *syntax.Arithmetic:
		return r.arithmeticType(e)
	case *syntax.Case:
		branches := bindAll(e.Then, r.typeOf)
		if e.Else != nil {
			branches = append(branches, r.typeOf(e.Else))
		}
		return typed.Either(branches...)
	case *syntax.Array:
		return typed.ArrayOf(typed.Either(bindAll(e.Items, r.typeOf)...))
	case *syntax.Cast:
		return function.CastType(e.Type.Text)
	case *syntax.Call:
		t, _ := function.ResultType(e.Function.Text, bindAll(e.Arguments, r.argument))
		return t
	}
	return typed.Type{}
}

func (r *rowTypes) argument(e syntax.Expr) function.Argument {
	argument := function.Argument{Type: r.typeOf(e)}
	if v, ok := r.folded(e); ok {
		argument.Constant = &v
	}
	return argument
}

// folded is constant for a plan that is finished, and so must not change.
func (r *rowTypes) folded(e syntax.Expr) (value.Value, bool) {
	if literal, ok := e.(*syntax.Literal); ok {
		return literal.Value, true
	} else if constant, ok := r.constants[e]; ok {
		return constant(nil), true
	}
	return value.Value{}, false
}

func (r *rowTypes) arithmeticType(e *syntax.Arithmetic) typed.Type {
	t := r.operandType(e.Operands[0])
	for i, operator := range e.Operators {
		v, _ := r.folded(e.Operands[i+1])
		if _, shifts := shiftBy(operator, v); shifts {
			t = typed.Of(typed.KindTimestamp)
		} else {
			t = function.Calculated(string(operator), t, r.operandType(e.Operands[i+1]))
		}
	}
	return t
}

// operandType sees the number or the time that a constant text spells.
func (r *rowTypes) operandType(e syntax.Expr) typed.Type {
	if v, ok := r.folded(e); ok && v.Kind() == value.KindText {
		return function.TypeOf(v.AsNumber())
	}
	return r.typeOf(e)
}

// pathType takes a field that the schema lacks for unknown: it is misspelt, or of a later version.
func (r *rowTypes) pathType(p *syntax.Path) (t typed.Type) {
	if side, steps := r.canonical(p.Steps); side == eitherSide {
		t = typed.Either(r.onSide(left, steps), r.onSide(right, steps))
	} else {
		t = r.onSide(side, steps)
	}
	if t.Kind == typed.KindNull {
		return typed.Type{}
	}
	return t
}

func (r *rowTypes) onSide(side int, steps []syntax.Step) (t typed.Type) {
	switch steps[0].Text {
	case "_key":
		if t = r.sides[side].key.shown(); side == left && r.orRightKey {
			t = typed.Either(t, r.sides[right].key.shown())
		}
	case "_value":
		t = r.sides[side].value.shown()
	case "_headers":
		t = typed.Type{Kind: typed.KindMap, Items: new(typed.Of(typed.KindString))}
	case "_meta":
		if len(steps) > 1 {
			return typed.Of(metaKinds[steps[1].Text])
		}
		t = typed.Of(typed.KindRecord)
		for _, meta := range metaColumns {
			t.Members = append(t.Members, typed.Member{Name: meta.Name, Type: typed.Of(metaKinds[meta.Name])})
		}
	case lateralPart:
		return below(r.elements[steps[1].Text], steps[2:])
	case windowPart:
		return typed.Of(typed.KindTimestamp)
	}
	return below(t, steps[1:])
}

func below(t typed.Type, steps []syntax.Step) typed.Type {
	for _, step := range steps {
		if step.Index != nil {
			t = t.Element()
		} else {
			t = t.Field(step.Text)
		}
	}
	return t
}
