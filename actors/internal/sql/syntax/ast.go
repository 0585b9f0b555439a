// Package syntax parses SQL text into a tree. Start with [Parse].
package syntax

import (
	"fmt"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Span is a stretch of the SQL text. To is the place just after its last character.
type Span struct {
	From, To message.Position
}

// Where returns the span, for the nodes that embed one.
func (s Span) Where() Span { return s }

// Errorf returns a *message.SQLError that points at the span.
func (s Span) Errorf(format string, args ...any) error {
	return &message.SQLError{From: s.From, To: s.To, Text: fmt.Sprintf(format, args...)}
}

// Name is an identifier, without its backticks.
type Name struct {
	Span
	Text string
}

// Expr is an expression. Chains of operators are lists, so a tree's depth follows the nesting
// of the text, which is limited, and never its length.
type Expr interface {
	Where() Span
}

// Literal is a number, a string, TRUE, FALSE or NULL.
type Literal struct {
	Span
	Value value.Value
}

// Path is a field, such as lines[0].sku. Its first step is a name.
type Path struct {
	Span
	Steps []Step
	label string
}

// Step is a name in a path or, if Index is set, an [index].
type Step struct {
	Name
	Index Expr
}

// Star is * or path.* in the select list.
type Star struct {
	Span
	Steps []Step
}

// Operator is a symbol or an upper-case keyword. <> is given as !=.
type Operator string

// Logical is two or more operands joined by AND, or by OR.
type Logical struct {
	Span
	Operator Operator
	Operands []Expr
}

// Not is NOT x, and also wraps NOT LIKE, NOT IN, NOT BETWEEN and IS NOT NULL.
type Not struct {
	Span
	Operand Expr
}

// Comparison is = != < <= > or >=.
type Comparison struct {
	Span
	Operator    Operator
	Left, Right Expr
}

// Arithmetic is operations of one precedence, applied from left to right. -x is given as 0 - x.
type Arithmetic struct {
	Span
	Operands  []Expr
	Operators []Operator // Operators[i] stands before Operands[i+1]
}

// Like is x LIKE pattern [ESCAPE 'c'].
type Like struct {
	Span
	Operand, Pattern Expr
	Escape           string // one character, or empty
}

// In is x IN (list).
type In struct {
	Span
	Operand Expr
	List    []Expr
}

// Between is x BETWEEN low AND high.
type Between struct {
	Span
	Operand, Low, High Expr
}

// IsNull is x IS NULL.
type IsNull struct {
	Span
	Operand Expr
}

// Concatenation is the function as which a || b is given.
const Concatenation = "||"

// Call is a function with its arguments. COUNT(*) is given as COUNT(1).
type Call struct {
	Span
	Function  Name
	Distinct  bool
	Arguments []Expr
}

// Cast is CAST(x AS type).
type Cast struct {
	Span
	Operand Expr
	Type    Name
}

// Case is CASE [x] WHEN a THEN b ... [ELSE c] END.
type Case struct {
	Span
	Operand    Expr // nil if each When is a condition
	When, Then []Expr
	Else       Expr // nil if absent
}

// Array is [a, b].
type Array struct {
	Span
	Items []Expr
}

// Access is steps into something that is not a field, such as SPLIT(a, ',')[0].
type Access struct {
	Span
	Operand Expr
	Steps   []Step
}
