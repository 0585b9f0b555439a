package syntax

import (
	"slices"
	"strings"
)

func (p *parser) script() (statements []Statement) {
	acts := false
	for {
		for p.accept(";") {
		}
		if p.current.kind == tokenEnd && acts || p.err != nil {
			return statements
		}
		known := len(statements)
		if p.processor {
			statements = append(statements, p.processorStatements()...)
		} else if statement := p.statement(); statement != nil {
			statements = append(statements, statement)
		}
		acts = acts || slices.ContainsFunc(statements[known:], isAction)
		p.expectEnd()
	}
}

func isAction(s Statement) bool {
	switch s.(type) {
	case *Set, *With:
		return false
	}
	return true
}

// statement returns nil for USE, which changes nothing.
func (p *parser) statement() Statement {
	switch first := p.current; {
	case first.is("SELECT"):
		return p.query()
	case first.is("SET"):
		return p.setting()
	case first.is("INSERT"):
		return p.insert()
	case first.is("CREATE"):
		return p.create()
	case first.is("DELETE", "TRUNCATE"):
		return p.deletion()
	case first.is("DESCRIBE", "DESC"):
		topic := p.topicAfterTable()
		return &Describe{Span: p.since(first), Topic: topic}
	case p.accept("SHOW"):
		return p.show(first)
	case p.accept("USE"):
		if !p.current.isName() || !strings.EqualFold(p.current.text, "kafka") {
			p.expected("kafka")
		}
		p.advance()
	case first.is("WITH"):
		p.onlyInProcessor(first.Span, "WITH")
	case first.is("DROP", "EXPLAIN", "UPDATE", "ALTER"):
		p.unsupported(first.Span, strings.ToUpper(first.text))
	default:
		p.expected("SELECT, INSERT, CREATE, DELETE, TRUNCATE, SHOW, DESCRIBE or SET")
	}
	return nil
}

// expectEnd names what else could have come, which the last rule noted.
func (p *parser) expectEnd() {
	if p.current.kind != tokenEnd && !p.current.is(";") {
		if p.mayFollow != "" {
			p.mayFollow += " or "
		}
		p.expected(p.mayFollow + "the end of the statement")
	}
	p.mayFollow, p.lexer.topics = "", nil
}

// setting reads key = value after the current token.
func (p *parser) setting() *Set {
	first := p.advanceBy(p.lexer.nextTopic)
	key := p.settingWord("an option's name", RoleOption)
	p.require("=")
	p.advanceBy(p.lexer.nextTopic)
	setting := p.settingWord("a value", RoleString)
	return &Set{Span: p.since(first), Key: key, Value: setting}
}

func (p *parser) settingWord(what string, role Role) Name {
	if !slices.Contains([]tokenKind{tokenWord, tokenQuotedName, tokenString}, p.current.kind) {
		p.expected(what)
	}
	return p.take(role)
}

func (p *parser) show(first token) *Select {
	var table string
	switch {
	case p.accept("TABLES"), p.accept("TOPICS"):
		table = Tables
	case p.accept("FUNCTIONS"):
		table = Functions
	case p.accept("VIRTUAL"):
		p.expect("TABLES")
		table = VirtualTables
	default:
		p.expected("TABLES, VIRTUAL TABLES or FUNCTIONS")
	}
	at := p.since(first)
	return &Select{Span: at, Items: []Item{{Span: at, Expr: &Star{Span: at}}}, From: &Source{Topic: Name{Span: at, Text: table}}}
}

// topicAfter reads a keyword and the topic that follows it.
func (p *parser) topicAfter(keyword string) Name {
	p.require(keyword)
	p.advanceBy(p.lexer.nextTopic)
	return p.topic()
}

// topicAfterTable reads the current keyword, an optional TABLE and a topic.
func (p *parser) topicAfterTable() Name {
	if p.advanceBy(p.lexer.nextTopic); p.current.is("TABLE") {
		p.advanceBy(p.lexer.nextTopic)
	}
	return p.topic()
}

func (p *parser) topic() Name {
	if p.current.is("(") {
		p.unsupported(p.current.Span, "a subquery")
	}
	if !p.current.isName() || p.current.text == "" {
		p.expected("a topic")
	}
	return p.take(RoleTopic)
}
