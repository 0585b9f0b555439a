package syntax

import "loupe/actors/internal/serde/value"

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
	case t.kind == tokenWord && t.isName() && p.peek(1).is("("):
		return p.access(t, p.nested(p.call))
	case t.is("CURRENT_TIMESTAMP"):
		return &Call{Span: p.advance().Span, Function: Name{Span: t.Span, Text: "NOW"}}
	case t.isName():
		return p.path()
	case p.accept("("):
		inner := p.nested(p.expression)
		p.expect(")")
		return p.access(t, inner)
	case t.is("["):
		return p.access(t, p.nested(p.array))
	case t.is("CASE"):
		return p.nested(p.choice)
	case t.is("SELECT"):
		p.unsupported(t.Span, "a subquery")
	default:
		p.expected("a field or a value")
	}
	return nil
}

func (p *parser) literal(v value.Value) Expr { return &Literal{Span: p.advance().Span, Value: v} }

func (p *parser) path() Expr {
	first := p.current
	steps, lastName := p.steps([]Step{{Name: p.take(RoleField)}}, first)
	indexes := p.textSince(token{start: lastName.end})
	return &Path{Span: p.since(first), Steps: steps, label: lastName.text + indexes}
}

// access reads any steps after an operand that is not a field.
func (p *parser) access(first token, operand Expr) Expr {
	steps, _ := p.steps(nil, first)
	if steps == nil {
		return operand
	}
	return &Access{Span: p.since(first), Operand: operand, Steps: steps}
}

func (p *parser) steps(steps []Step, lastName token) ([]Step, token) {
	for ; p.current.is(".", "["); p.checkDepth(len(steps)) {
		if opening := p.advanceInPath(); opening.is("[") {
			index := p.nested(p.expression)
			p.expect("]")
			steps = append(steps, Step{Name: Name{Span: p.since(opening)}, Index: index})
		} else {
			lastName = p.current
			steps = append(steps, Step{Name: p.nameAfterDot()})
		}
	}
	return steps, lastName
}

// advanceInPath lets a header's name have hyphens, as so many do.
func (p *parser) advanceInPath() token {
	if p.current.is(".") && p.previous.is("_headers") {
		return p.advanceBy(p.lexer.nextHeader)
	}
	return p.advance()
}

// nameAfterDot takes even a reserved word.
func (p *parser) nameAfterDot() Name {
	if p.current.kind != tokenWord && p.current.kind != tokenQuotedName {
		p.expected("a field's name")
	}
	return p.take(RoleField)
}

// dottedName reads the name of a column, which nests at each dot.
func (p *parser) dottedName() []Name {
	names := []Name{p.name(RoleField)}
	for p.current.is(".") {
		p.advanceInPath()
		names = append(names, p.nameAfterDot())
	}
	p.checkDepth(len(names))
	return names
}

func (p *parser) call() Expr {
	first := p.current
	c := &Call{Function: p.take(RoleFunction)}
	p.expect("(")
	c.Distinct = p.accept("DISTINCT")
	switch {
	case first.is("CAST") && !c.Distinct:
		cast := &Cast{Operand: p.expression()}
		p.expect("AS")
		cast.Type = p.typeName()
		p.expect(")")
		cast.Span = p.since(first)
		return cast
	case first.is("POSITION"):
		c.Arguments = []Expr{p.concatenation()}
		if !p.accept(",") {
			p.expect("IN")
		}
		c.Arguments = append(c.Arguments, list(p, p.expression)...)
	case first.is("COUNT") && p.current.is("*") && !c.Distinct:
		c.Arguments = []Expr{p.literal(value.Int(1))}
	case !p.current.is(")"):
		c.Arguments = list(p, p.expression)
	}
	p.closeList(")")
	c.Span = p.since(first)
	return c
}

func (p *parser) array() Expr {
	a, first := new(Array), p.advance()
	if !p.current.is("]") {
		a.Items = list(p, p.expression)
	}
	p.closeList("]")
	a.Span = p.since(first)
	return a
}

func (p *parser) choice() Expr {
	c, first := new(Case), p.advance()
	if !p.current.is("WHEN") {
		c.Operand = p.expression()
	}
	for p.expect("WHEN"); ; {
		c.When = append(c.When, p.expression())
		p.expect("THEN")
		if c.Then = append(c.Then, p.expression()); !p.accept("WHEN") {
			break
		}
	}
	if p.accept("ELSE") {
		c.Else = p.expression()
	} else if !p.current.is("END") {
		p.expected("WHEN, ELSE or END")
	}
	p.expect("END")
	c.Span = p.since(first)
	return c
}
