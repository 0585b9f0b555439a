package syntax

import (
	"strings"

	"loupe/actors/internal/serde/value"
)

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
	left := p.sum()
	if p.current.is("=", "!=", "<>", "<", "<=", ">", ">=") {
		operator := Operator(strings.ReplaceAll(p.advance().text, "<>", "!="))
		right := p.sum()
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
		pattern := p.sum()
		if p.current.is("ESCAPE") {
			p.unsupported(p.current.Span, "ESCAPE")
		}
		return &Like{Span: p.since(first), Operand: operand, Pattern: pattern}
	case p.accept("IN"):
		p.expect("(")
		list := []Expr{p.sum()}
		for p.accept(",") {
			list = append(list, p.sum())
		}
		p.expect(")")
		return &In{Span: p.since(first), Operand: operand, List: list}
	case p.accept("BETWEEN"):
		low := p.sum()
		p.expect("AND")
		high := p.sum()
		return &Between{Span: p.since(first), Operand: operand, Low: low, High: high}
	}
	p.expected("LIKE, IN or BETWEEN")
	return nil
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
	if p.current.is("||") {
		p.unsupported(p.current.Span, "the operator ||")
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

func (p *parser) primary() Expr {
	switch t := p.current; {
	case t.kind == tokenNumber:
		return p.literal(value.Number(t.text))
	case t.kind == tokenString:
		return p.literal(value.Text(t.text))
	case t.is("TRUE", "FALSE"):
		return p.literal(value.Bool(t.is("TRUE")))
	case t.is("NULL"):
		return p.literal(value.Null())
	case t.isName():
		return p.path()
	case p.accept("("):
		inner := p.nested(p.expression)
		p.expect(")")
		return inner
	case t.is("CASE", "DISTINCT"):
		p.unsupported(t.Span, strings.ToUpper(t.text))
	case t.is("SELECT"):
		p.unsupported(t.Span, "a subquery")
	case t.is("["):
		p.unsupported(t.Span, "an array literal")
	default:
		p.expected("a field or a value")
	}
	return nil
}

func (p *parser) literal(v value.Value) Expr { return &Literal{Span: p.advance().Span, Value: v} }

func (p *parser) path() Expr {
	first := p.advance()
	if p.current.is("(") {
		p.unsupported(first.Span, "the function "+first.String())
	}
	steps := []Step{{Name: first.name()}}
	lastName := first
	for p.current.is(".", "[") {
		if opening := p.advance(); opening.is("[") {
			index := p.nested(p.expression)
			p.expect("]")
			steps = append(steps, Step{Name: Name{Span: p.since(opening)}, Index: index})
			continue
		}
		// After a dot, even a reserved word is a name.
		if p.current.kind != tokenWord && p.current.kind != tokenQuotedName {
			p.expected("a field's name")
		}
		lastName = p.advance()
		steps = append(steps, Step{Name: lastName.name()})
	}
	indexes := p.textSince(token{start: lastName.end})
	return &Path{Span: p.since(first), Steps: steps, label: lastName.text + indexes}
}
