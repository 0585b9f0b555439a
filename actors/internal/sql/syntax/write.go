package syntax

import "strings"

// holdsContent marks the literals from here to the call of the result as record content,
// which is left out if the script writes.
func (p *parser) holdsContent() (end func()) {
	start := len(p.tokens)
	return func() {
		for i := start; i < len(p.tokens); i++ {
			t := &p.tokens[i]
			t.content = t.isLiteral()
		}
	}
}

func (p *parser) insert() *Insert {
	p.writes = true
	defer p.holdsContent()()
	first := p.advance()
	s := &Insert{Topic: p.topicAfter("INTO")}
	if p.current.is("(") {
		s.Columns = inParentheses(p, p.dottedName)
	}
	if p.processor && p.current.is("STORE") {
		s.Store = p.store()
	}
	if p.processor && p.current.is("WITH") {
		s.withs = p.withs()
	}
	switch {
	case p.current.is("SELECT"):
		s.Query = p.query()
	case p.processor && p.current.is("VALUES"):
		p.notInProcessor(p.current.Span, "VALUES")
	case p.processor:
		p.expected("STORE or SELECT")
	case p.current.is("STORE"):
		p.onlyInProcessor(p.current.Span, "STORE")
	case s.Columns == nil:
		p.expected("a list of columns or SELECT")
	case p.accept("VALUES"):
		s.Rows, p.mayFollow = list(p, func() []Expr { return p.row(len(s.Columns)) }), "a comma"
	default:
		p.expected("VALUES or SELECT")
	}
	s.Span = p.since(first)
	return s
}

func (p *parser) row(columns int) []Expr {
	first := p.current
	values := inParentheses(p, p.expression)
	if len(values) != columns {
		p.fail(p.since(first).Errorf("expected %d values, one for each column, but found %d", columns, len(values)))
	}
	return values
}

func (p *parser) deletion() *Delete {
	p.writes = true
	defer p.holdsContent()()
	p.lexer.findTopics()
	s, first := new(Delete), p.current
	if s.Truncate = first.is("TRUNCATE"); s.Truncate {
		s.Topic = p.topicAfterTable()
	} else {
		p.advance()
		if s.Topic, p.mayFollow = p.topicAfter("FROM"), "WHERE"; p.accept("WHERE") {
			s.Filter, p.mayFollow = p.expression(), "AND, OR"
		}
	}
	s.Span = p.since(first)
	return s
}

func (p *parser) create() *Create {
	s, first := new(Create), p.advance()
	if p.current.is("VIEW", "SYNONYM") {
		p.unsupported(p.since(first), "CREATE "+strings.ToUpper(p.current.text))
	}
	if s.IfNotExists = p.current.is("TABLE") && p.peek(1).is("IF") && p.peek(2).is("NOT"); s.IfNotExists {
		p.advance()
		p.advance()
		p.advance()
		s.Topic = p.topicAfter("EXISTS")
	} else {
		s.Topic = p.topicAfter("TABLE")
	}
	if p.mayFollow = "FORMAT, PROPERTIES"; p.current.is("(") {
		s.Columns = inParentheses(p, func() ColumnType { return ColumnType{Path: p.dottedName(), Type: p.typeName()} })
	}
	if p.accept("FORMAT") {
		p.expect("(")
		s.KeyFormat = new(p.settingWord("the key's format", RoleKeyword))
		p.expect(",")
		s.ValueFormat, p.mayFollow = new(p.settingWord("the value's format", RoleKeyword)), "PROPERTIES"
		p.expect(")")
	}
	if p.accept("PROPERTIES") {
		p.require("(")
		for s.Properties = []*Set{p.setting()}; p.current.is(","); {
			s.Properties = append(s.Properties, p.setting())
		}
		p.expect(")")
		p.mayFollow = ""
	}
	s.Span = p.since(first)
	return s
}

// typeName reads a type such as int, decimal(9, 2) or string[].
func (p *parser) typeName() Name {
	first := p.current
	if first.kind != tokenWord {
		p.expected("a type")
	}
	name := strings.ToLower(p.advance().text)
	if p.current.is("(") {
		sizes := inParentheses(p, func() string {
			if p.current.kind != tokenNumber {
				p.expected("a number")
			}
			return p.advance().text
		})
		name += "(" + strings.Join(sizes, ",") + ")"
	}
	dimensions := 0
	for ; p.accept("["); dimensions++ {
		p.expect("]")
	}
	p.checkDepth(dimensions)
	return Name{Span: p.since(first), Text: name + strings.Repeat("[]", dimensions)}
}
