package syntax

import (
	"strconv"
	"strings"
)

var (
	// Known parts of the dialect get a plainer refusal than "expected something else".
	processorClauses = map[string]string{
		"RIGHT": "a right join", "FULL": "a full join", "OUTER": "a full join",
		"WINDOW": "WINDOW BY", "EVENTTIME": "EVENTTIME BY", "WITHIN": "WITHIN", "LATERAL": "LATERAL",
	}
	otherClauses = map[string]string{"CROSS": "a cross join", "UNION": "UNION"}
	afterSource  = []string{
		";", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "OUTER", "CROSS", "ON", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT",
		"WINDOW", "EVENTTIME", "WITHIN", "LATERAL", "UNION",
	}
)

func (p *parser) query() *Select {
	defer p.holdsContent()()
	p.lexer.findTopics()
	first := p.advance()
	s := new(Select)
	if !p.processor {
		p.refuseProcessorMode()
	} else if s.Continuous = p.mode(); p.current.is("DISTINCT") {
		p.notInProcessor(p.current.Span, "DISTINCT")
	}
	s.Distinct = p.accept("DISTINCT")
	s.Items = columns(p, p.item)
	if p.processor || p.current.kind != tokenEnd && !p.current.is(";") {
		p.clauses(s)
	}
	s.Span = p.since(first)
	return s
}

func (p *parser) clauses(s *Select) {
	if !p.current.is("FROM") {
		p.expected("a comma or FROM")
	}
	s.From, p.mayFollow = new(p.source("FROM")), "JOIN, WHERE, GROUP BY, ORDER BY, LIMIT"
	if p.processor {
		p.continuousClauses(s)
		return
	}
	if p.atJoin() {
		s.Join, p.mayFollow = p.join(), "WHERE, GROUP BY, ORDER BY, LIMIT"
		if p.atJoin() {
			p.unsupported(p.current.Span, "a join of more than two topics")
		}
	}
	if p.accept("WHERE") {
		s.Filter, p.mayFollow = p.expression(), "AND, OR, GROUP BY, ORDER BY, LIMIT"
	}
	if p.accept("GROUP") {
		p.expect("BY")
		s.GroupBy, p.mayFollow = columns(p, p.groupKey), "HAVING, ORDER BY, LIMIT"
	}
	if p.accept("HAVING") {
		s.Having, p.mayFollow = p.expression(), "AND, OR, ORDER BY, LIMIT"
	}
	if p.accept("ORDER") {
		p.expect("BY")
		s.OrderBy, p.mayFollow = columns(p, p.ordering), "ASC, DESC, LIMIT"
	}
	if p.accept("LIMIT") {
		s.Limit, p.mayFollow = p.limit(), ""
	}
	if word := strings.ToUpper(p.current.text); p.current.kind == tokenWord && otherClauses[word] != "" {
		p.unsupported(p.current.Span, otherClauses[word])
	} else if p.current.kind == tokenWord && processorClauses[word] != "" {
		p.onlyInProcessor(p.current.Span, processorClauses[word])
	}
}

func (p *parser) groupKey() Expr {
	if p.current.isWindow() && p.peek(1).is("(") {
		p.onlyInProcessor(p.current.Span, "a window")
	}
	return p.expression()
}

// mostColumns bounds the lists whose entries are looked up in one another.
const mostColumns = 2000

func columns[T any](p *parser, rule func() T) []T {
	first := p.current
	all := list(p, rule)
	if len(all) > mostColumns {
		p.fail(p.since(first).Errorf("expected at most %d entries in this list", mostColumns))
	}
	return all
}

// refuseProcessorMode tells SELECT STREAM a from a field that is called stream.
func (p *parser) refuseProcessorMode() {
	if !p.current.is("STREAM", "TABLE") {
		return
	}
	if next := p.peek(1); next.isName() || next.is("*") && p.peek(2).is("FROM", ",") {
		p.onlyInProcessor(p.current.Span, "SELECT "+strings.ToUpper(p.current.text))
	}
}

func (p *parser) item() Item {
	first := p.current
	if star := p.star(); star != nil {
		return Item{Span: star.Span, Expr: star}
	}
	item := Item{Expr: p.expression()}
	item.Written = p.textSince(first)
	switch e := item.Expr.(type) {
	case *Path:
		item.Label = e.label
	case *Call:
		item.Label = strings.ToUpper(e.Function.Text)
	case *Cast:
		item.Label = "CAST"
	}
	if item.Label == "" || item.Label == Concatenation {
		item.Label = item.Written
	}
	if named := p.accept("AS"); named && p.current.kind == tokenString {
		item.Alias = []Name{p.take(RoleField)}
	} else if named || p.current.isName() && (p.peek(1).is(",", "FROM", ";") || p.peek(1).kind == tokenEnd) {
		item.Alias = p.dottedName()
	}
	item.Span = p.since(first)
	return item
}

// star reads * or name.name.*, or else reads nothing and returns nil.
func (p *parser) star() *Star {
	bookmark := *p
	var steps []Step
	for p.current.isName() && p.peek(1).is(".") {
		steps = append(steps, Step{Name: p.take(RoleField)})
		p.advance()
	}
	if !p.accept("*") {
		*p = bookmark
		return nil
	}
	return &Star{Span: p.since(bookmark.current), Steps: steps}
}

// source takes a word as an alias without AS only where a clause can follow it, so that a
// misspelt keyword is reported as one.
func (p *parser) source(keyword string) Source {
	s := Source{Topic: p.topicAfter(keyword)}
	next := p.peek(1)
	if p.accept("AS") || p.current.isName() && !p.endsSource(p.current) && p.endsSource(next) {
		s.Alias = new(p.name(RoleTopic))
	}
	return s
}

func (p *parser) endsSource(t token) bool {
	return t.kind == tokenEnd || t.is(afterSource...) || p.processor && t.is(")", "GRACE")
}

func (p *parser) atJoin() bool {
	return p.current.is("JOIN", "INNER", "LEFT") || p.processor && p.current.is("RIGHT", "FULL", "OUTER")
}

func (p *parser) join() *Join {
	first := p.current
	j := &Join{Left: first.is("LEFT", "FULL", "OUTER"), Right: first.is("RIGHT", "FULL", "OUTER")}
	if !first.is("JOIN") && p.advance().is("LEFT", "RIGHT", "FULL") {
		p.accept("OUTER")
	}
	j.At = Span{From: first.From, To: p.current.To}
	if j.Source = p.source("JOIN"); p.accept("ON") {
		j.On = p.expression()
	}
	return j
}

func (p *parser) ordering() Ordering {
	o := Ordering{Expr: p.expression()}
	o.Descending = !p.accept("ASC") && p.accept("DESC")
	if o.NullsFirst = !o.Descending; p.accept("NULLS") {
		if o.NullsFirst = p.accept("FIRST"); !o.NullsFirst && !p.accept("LAST") {
			p.expected("FIRST or LAST")
		}
	}
	return o
}

func (p *parser) limit() *Limit {
	switch first := p.rowCount(); {
	case p.accept(","):
		return &Limit{Skip: first, Count: p.rowCount()}
	case p.accept("OFFSET"):
		return &Limit{Count: first, Skip: p.rowCount()}
	default:
		return &Limit{Count: first}
	}
}

func (p *parser) rowCount() int64 {
	n, err := strconv.ParseInt(p.current.text, 10, 64)
	if p.current.kind != tokenNumber && p.current.kind != tokenString || err != nil || n < 0 {
		p.expected("a whole number of rows")
	}
	if p.advance(); p.err == nil {
		p.tokens[len(p.tokens)-1].countsRows = true
	}
	return n
}
