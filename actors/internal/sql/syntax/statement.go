package syntax

import (
	"strconv"
	"strings"
)

// Known parts of the dialect get a plainer refusal than "expected something else".
var (
	otherStatements = []string{"CREATE", "DELETE", "DESCRIBE", "DROP", "EXPLAIN", "INSERT", "SET", "SHOW", "TRUNCATE", "UPDATE", "WITH"}
	otherClauses    = map[string]string{
		"JOIN": "JOIN", "INNER": "JOIN", "LEFT": "JOIN", "RIGHT": "JOIN", "FULL": "JOIN", "OUTER": "JOIN", "CROSS": "JOIN",
		"GROUP": "GROUP BY", "ORDER": "ORDER BY", "WINDOW": "WINDOW BY", "EVENTTIME": "EVENTTIME BY",
		"HAVING": "HAVING", "LATERAL": "LATERAL", "UNION": "UNION", "OFFSET": "OFFSET",
	}
)

func (p *parser) script() *Select {
	if p.accept("USE") {
		if !p.current.isName() || !strings.EqualFold(p.current.text, "kafka") {
			p.expected("kafka")
		}
		p.advance()
		p.expect(";")
	}
	if p.current.is(otherStatements...) {
		p.unsupported(p.current.Span, strings.ToUpper(p.current.text))
	}
	statement := p.selectStatement()
	for p.accept(";") {
	}
	if p.current.kind != tokenEnd {
		p.unsupported(p.current.Span, "a second statement")
	}
	return statement
}

func (p *parser) selectStatement() *Select {
	p.expect("SELECT")
	p.refuseProcessorMode()
	s := &Select{Items: []Item{p.item()}}
	for p.accept(",") {
		s.Items = append(s.Items, p.item())
	}
	s.From = p.source()
	mayFollow := "AS, WHERE, LIMIT or "
	if s.From.Alias != nil {
		mayFollow = "WHERE, LIMIT or "
	}
	if p.accept("WHERE") {
		s.Where, mayFollow = p.expression(), "AND, OR, LIMIT or "
	}
	if p.accept("LIMIT") {
		s.Limit, mayFollow = p.limit(), ""
	}
	if clause, known := otherClauses[strings.ToUpper(p.current.text)]; known && p.current.kind == tokenWord {
		p.unsupported(p.current.Span, clause)
	}
	if p.current.kind != tokenEnd && !p.current.is(";") {
		p.expected(mayFollow + "the end of the statement")
	}
	return s
}

// refuseProcessorMode tells SELECT STREAM a from a field that is called stream.
func (p *parser) refuseProcessorMode() {
	if !p.current.is("STREAM", "TABLE") {
		return
	}
	if next := p.peek(1); next.isName() || next.is("*") && p.peek(2).is("FROM", ",") {
		p.unsupported(p.current.Span, "SELECT "+strings.ToUpper(p.current.text))
	}
}

func (p *parser) item() Item {
	first := p.current
	if star := p.star(); star != nil {
		return Item{Span: star.Span, Expr: star}
	}
	item := Item{Expr: p.expression()}
	item.Label = p.textSince(first)
	if path, ok := item.Expr.(*Path); ok {
		item.Label = path.label
	}
	item.Alias = p.alias()
	item.Span = p.since(first)
	return item
}

// star reads * or name.name.*, or else reads nothing and returns nil.
func (p *parser) star() *Star {
	bookmark := *p
	var steps []Step
	for p.current.isName() && p.peek(1).is(".") {
		steps = append(steps, Step{Name: p.advance().name()})
		p.advance()
	}
	if !p.accept("*") {
		*p = bookmark
		return nil
	}
	return &Star{Span: p.since(bookmark.current), Steps: steps}
}

func (p *parser) source() Source {
	if !p.current.is("FROM") {
		p.expected("a comma or FROM")
	}
	p.advanceBy(p.lexer.nextTopic)
	if p.current.is("(") {
		p.unsupported(p.current.Span, "a subquery")
	}
	if !p.current.isName() || p.current.text == "" {
		p.expected("a topic")
	}
	return Source{Topic: p.advance().name(), Alias: p.alias()}
}

func (p *parser) alias() *Name {
	if !p.accept("AS") {
		return nil
	}
	if !p.current.isName() {
		p.expected("a name")
	}
	return new(p.advance().name())
}

func (p *parser) limit() *Limit {
	first := p.rowCount()
	if p.accept(",") {
		return &Limit{Skip: first, Count: p.rowCount()}
	}
	return &Limit{Count: first}
}

func (p *parser) rowCount() int64 {
	n, err := strconv.ParseInt(p.current.text, 10, 64)
	if p.current.kind != tokenNumber || err != nil {
		p.expected("a whole number of rows")
	}
	p.advance()
	return n
}
