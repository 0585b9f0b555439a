package syntax

import (
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
)

var synonyms = strings.NewReplacer("<>", "!=", "==", "=")

// The rules run from the loosest binding to the tightest.

func (p *parser) expression() Expr  { return p.logical("OR", p.conjunction) }
func (p *parser) conjunction() Expr { return p.logical("AND", p.negation) }

func (p *parser) logical(keyword string, operand func() Expr) Expr {
	first := p.current
	operands := []Expr{operand()}
	for p.accept(keyword) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &Logical{Span: p.since(first), Operator: Operator(keyword), Operands: operands}
}

func (p *parser) negation() Expr {
	first := p.current
	if !p.accept("NOT") {
		return p.predicate()
	}
	operand := p.nested(p.negation)
	return &Not{Span: p.since(first), Operand: operand}
}

func (p *parser) predicate() Expr {
	first := p.current
	left := p.concatenation()
	if p.current.is("=", "==", "!=", "<>", "<", "<=", ">", ">=") {
		operator := Operator(synonyms.Replace(p.advance().text))
		right := p.concatenation()
		return &Comparison{Span: p.since(first), Operator: operator, Left: left, Right: right}
	}
	if !p.current.is("IS", "NOT", "LIKE", "IN", "BETWEEN") {
		return left
	}
	isNull, negated := p.accept("IS"), p.accept("NOT")
	var test Expr
	if isNull {
		p.expect("NULL")
		test = &IsNull{Span: p.since(first), Operand: left}
	} else {
		test = p.match(first, left)
	}
	if negated {
		return &Not{Span: p.since(first), Operand: test}
	}
	return test
}

func (p *parser) match(first token, operand Expr) Expr {
	switch {
	case p.accept("LIKE"):
		like := &Like{Operand: operand, Pattern: p.concatenation()}
		if p.accept("ESCAPE") {
			if p.current.kind != tokenString || utf8.RuneCountInString(p.current.text) != 1 {
				p.expected("one character in quotes")
			}
			like.Escape = p.advance().text
		}
		like.Span = p.since(first)
		return like
	case p.accept("IN"):
		list := inParentheses(p, p.concatenation)
		return &In{Span: p.since(first), Operand: operand, List: list}
	case p.accept("BETWEEN"):
		low := p.concatenation()
		p.expect("AND")
		high := p.concatenation()
		return &Between{Span: p.since(first), Operand: operand, Low: low, High: high}
	}
	p.expected("LIKE, IN or BETWEEN")
	return nil
}

func (p *parser) concatenation() Expr {
	first := p.current
	operands := []Expr{p.sum()}
	for p.accept(Concatenation) {
		operands = append(operands, p.sum())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &Call{Span: p.since(first), Function: Name{Span: p.since(first), Text: Concatenation}, Arguments: operands}
}

func (p *parser) sum() Expr     { return p.arithmetic(p.product, "+", "-") }
func (p *parser) product() Expr { return p.arithmetic(p.signed, "*", "/", "%") }

func (p *parser) arithmetic(operand func() Expr, symbols ...string) Expr {
	first := p.current
	operands := []Expr{operand()}
	var operators []Operator
	for p.current.is(symbols...) {
		operators = append(operators, Operator(p.advance().text))
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &Arithmetic{Span: p.since(first), Operands: operands, Operators: operators}
}

func (p *parser) signed() Expr {
	if !p.current.is("-", "+") {
		return p.primary()
	}
	sign := p.advance()
	if sign.is("-") && p.current.kind == tokenNumber {
		number := value.Number("-" + p.advance().text)
		return &Literal{Span: p.since(sign), Value: number}
	}
	operands := []Expr{&Literal{Span: sign.Span, Value: value.Int(0)}, p.nested(p.signed)}
	return &Arithmetic{Span: p.since(sign), Operands: operands, Operators: []Operator{Operator(sign.text)}}
}
