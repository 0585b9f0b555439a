package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// Parts returns the expressions directly inside e.
func Parts(e Expr) []Expr {
	switch e := e.(type) {
	case *Path:
		return indexes(e.Steps)
	case *Access:
		return append([]Expr{e.Operand}, indexes(e.Steps)...)
	case *Logical:
		return e.Operands
	case *Arithmetic:
		return e.Operands
	case *Not:
		return []Expr{e.Operand}
	case *IsNull:
		return []Expr{e.Operand}
	case *Cast:
		return []Expr{e.Operand}
	case *Comparison:
		return []Expr{e.Left, e.Right}
	case *Like:
		return []Expr{e.Operand, e.Pattern}
	case *Between:
		return []Expr{e.Operand, e.Low, e.High}
	case *In:
		return append([]Expr{e.Operand}, e.List...)
	case *Call:
		return e.Arguments
	case *Array:
		return e.Items
	case *Case:
		return slices.DeleteFunc(slices.Concat([]Expr{e.Operand, e.Else}, e.When, e.Then), func(part Expr) bool { return part == nil })
	}
	return nil
}

func indexes(steps []Step) (all []Expr) {
	for _, step := range steps {
		if step.Index != nil {
			all = append(all, step.Index)
		}
	}
	return all
}

// Head spells what e is apart from its Parts. Two expressions with the same head and the same
// parts are the same.
func Head(e Expr) string {
	switch e := e.(type) {
	case *Literal:
		return string(e.Value.AppendJSON(nil))
	case *Path:
		return spell(e.Steps)
	case *Access:
		return "()" + spell(e.Steps)
	case *Logical:
		return string(e.Operator)
	case *Arithmetic:
		return fmt.Sprint(e.Operators)
	case *Comparison:
		return string(e.Operator)
	case *Cast:
		return "CAST " + e.Type.Text
	case *Like:
		return "LIKE " + e.Escape
	case *Call:
		return fmt.Sprint(strings.ToUpper(e.Function.Text), "() ", e.Distinct)
	case *Case:
		return fmt.Sprint("CASE ", e.Operand != nil, e.Else != nil)
	}
	return fmt.Sprintf("%T", e)
}

func spell(steps []Step) string {
	var spelt []byte
	for _, step := range steps {
		if step.Index != nil {
			spelt = append(spelt, "[]"...)
		} else {
			spelt = fmt.Appendf(spelt, ".%q", step.Text)
		}
	}
	return string(spelt)
}
