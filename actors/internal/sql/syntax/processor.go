package syntax

import "strings"

// ParseProcessor is Parse for the script of a processor. Its statements are *Set, *With and *Insert.
func ParseProcessor(text string, nesting int) ([]Statement, error) {
	p := parse(text, nesting)
	p.processor = true
	if statements := p.script(); p.err == nil {
		return statements, nil
	}
	return nil, p.err
}

// IsProcessor reports whether a text, which may be unfinished, has words that only a processor can.
func IsProcessor(text string, nesting int) bool {
	p := parse(text, nesting)
	p.script()
	return p.needsProcessor
}

// onlyInProcessor refuses a part of the processors' dialect in a query.
func (p *parser) onlyInProcessor(at Span, what string) {
	p.needsProcessor = p.needsProcessor || p.err == nil && (p.writes || what == "WITH")
	p.fail(at.Errorf("%s is not supported in a query, only in a processor", what))
}

func (p *parser) notInProcessor(at Span, what string) {
	p.fail(at.Errorf("%s is not supported in a processor", what))
}

// processorStatements reads up to the next semicolon, which a WITH may go without.
func (p *parser) processorStatements() (statements []Statement) {
	if p.current.is("WITH") {
		statements = p.withs()
		if p.mayFollow = "a comma, INSERT"; !p.current.is("INSERT") {
			return statements
		}
	}
	switch first := p.current; {
	case first.is("INSERT"):
		insert := p.insert()
		statements = append(append(statements, insert.withs...), insert)
	case first.is("SET", "USE"):
		if statement := p.statement(); statement != nil {
			statements = append(statements, statement)
		}
	case first.is("SELECT"):
		p.fail(first.Errorf("a processor writes to a topic, so expected INSERT INTO before SELECT"))
	case first.is("CREATE", "DELETE", "TRUNCATE", "DESCRIBE", "DESC", "SHOW", "DROP", "EXPLAIN", "UPDATE", "ALTER"):
		p.notInProcessor(first.Span, strings.ToUpper(first.text))
	default:
		p.expected("INSERT, WITH or SET")
	}
	return statements
}

// withs reads one WITH or more, with or without commas.
func (p *parser) withs() []Statement {
	statements := []Statement{p.with()}
	for p.current.is(",", "WITH") {
		if p.current.is(",") && p.peek(1).is("WITH") {
			p.advance()
		}
		statements = append(statements, p.with())
	}
	return statements
}

// with reads name AS (query) after the current token.
func (p *parser) with() *With {
	first := p.advanceBy(p.lexer.nextTopic)
	if !p.current.isName() || p.current.text == "" {
		p.expected("a name")
	}
	w := &With{Name: p.take(RoleTopic)}
	p.expect("AS")
	p.expect("(")
	p.require("SELECT")
	if w.Query = p.query(); !p.accept(")") {
		p.expected(p.mayFollow + " or )")
	}
	w.Span, p.lexer.topics = p.since(first), nil
	return w
}

func (p *parser) store() (s Store) {
	p.advance()
	for p.current.is("KEY", "VALUE", "AS") || s == (Store{}) && p.err == nil {
		part := p.current
		if !p.accept("KEY") && !p.accept("VALUE") && !part.is("AS") {
			p.expected("KEY, VALUE or AS")
		}
		p.expect("AS")
		format := new(p.settingWord("a format", RoleKeyword))
		if !part.is("VALUE") && s.Key != nil || !part.is("KEY") && s.Value != nil {
			p.fail(p.since(part).Errorf("this format is given twice"))
		}
		if !part.is("VALUE") {
			s.Key = format
		}
		if !part.is("KEY") {
			s.Value = format
		}
	}
	return s
}

// mode reads STREAM or TABLE, unless what follows shows that it is a field.
func (p *parser) mode() *Continuous {
	if p.current.is("STREAM", "TABLE") && p.peek(1).is(",", "FROM", "AS", ".") {
		return new(Continuous)
	}
	stream := p.accept("STREAM")
	return &Continuous{Stream: stream, Table: !stream && p.accept("TABLE")}
}

// continuousClauses reads what follows FROM. The clauses after the join may come in any order.
func (p *parser) continuousClauses(s *Select) {
	if p.atJoin() {
		s.Join = p.join()
	}
	given := make(map[string]bool)
	for p.err == nil {
		first := p.current
		if !p.continuousClause(s) {
			break
		}
		clause := strings.ToUpper(first.text)
		if given[clause] && clause != "LATERAL" {
			p.fail(first.Errorf("%s is given twice", clause))
		}
		given[clause] = true
	}
	switch t := p.current; {
	case p.atJoin() && s.Join != nil:
		p.fail(t.Errorf("a SELECT joins two sources at most; join these two in a WITH, and then join that to the third"))
	case p.atJoin():
		p.fail(t.Errorf("JOIN must come straight after FROM; to join the result of these clauses, put them in a WITH"))
	case t.is("ORDER"):
		p.notInProcessor(t.Span, "ORDER BY")
	case t.is("LIMIT", "UNION"):
		p.notInProcessor(t.Span, strings.ToUpper(t.text))
	case t.is("CROSS"):
		p.unsupported(t.Span, "a cross join")
	}
	p.mayFollow = "JOIN, LATERAL, EVENTTIME BY, WHERE, WINDOW BY, GRACE BY, GROUP BY, HAVING"
}

func (p *parser) continuousClause(s *Select) bool {
	switch c := s.Continuous; {
	case p.accept("LATERAL"):
		array := p.expression()
		p.expect("AS")
		c.Laterals = append(c.Laterals, Lateral{Array: array, Name: p.name(RoleField)})
	case p.accept("EVENTTIME"):
		p.expect("BY")
		c.EventTime = p.expression()
	case p.accept("WHERE"):
		s.Filter = p.expression()
	case p.current.is("WITHIN"):
		c.Within = new(p.length())
	case s.Join != nil && s.Join.On == nil && p.accept("ON"):
		s.Join.On = p.expression()
	case p.accept("WINDOW"):
		p.expect("BY")
		p.window(c, false)
	case p.accept("GRACE"):
		p.require("BY")
		c.Grace = new(p.length())
	case p.accept("GROUP"):
		p.expect("BY")
		s.GroupBy = p.groupKeys(c)
	case p.accept("HAVING"):
		s.Having = p.expression()
	default:
		return false
	}
	return true
}
