package syntax

// Parse reads a script whose expressions nest at most nesting levels deep.
// An error is a *message.SQLError.
func Parse(text string, nesting int) (*Script, error) {
	p := parse(text, nesting)
	script := &Script{Statements: p.script(), Text: text, read: p}
	if p.err != nil {
		return nil, p.err
	} else if p.writes {
		script.Text = p.withoutContent()
	}
	return script, nil
}

func parse(text string, nesting int) *parser {
	p := &parser{lexer: newLexer(text), maxDepth: nesting}
	p.advance()
	return p
}

// parser descends recursively. After the first error it sees only the end of the text, so
// every rule unwinds without checking, and the tree that they return is thrown away.
type parser struct {
	lexer             lexer
	current, previous token
	depth, maxDepth   int
	mayFollow         string  // what could go on with the statement so far
	tokens            []Token // those read
	writes            bool
	processor         bool // the dialect is that of processors
	needsProcessor    bool // the error is one that a processor would not have
	err               error
}

// advance moves on by one token and returns the one that it left.
func (p *parser) advance() token { return p.advanceBy(p.lexer.next) }

func (p *parser) advanceBy(next func() (token, error)) token {
	if p.previous = p.current; p.current.kind != tokenEnd {
		p.tokens = append(p.tokens, p.current.withRole())
	}
	if p.err == nil {
		p.current, p.err = next()
	}
	return p.previous
}

// name reads a name, and refuses anything else.
func (p *parser) name(role Role) Name {
	if !p.current.isName() {
		p.expected("a name")
	}
	return p.take(role)
}

// take reads the current token as a name, whatever it is.
func (p *parser) take(role Role) Name {
	t := p.advance()
	if t.kind != tokenEnd {
		p.tokens[len(p.tokens)-1].Role = role
	}
	return Name{Span: t.Span, Text: t.text}
}

// peek returns the token that comes so many after the current one.
func (p *parser) peek(distance int) token {
	bookmark := p.lexer
	var t token
	for range distance {
		t, _ = bookmark.next() // advance reports the error on getting there
	}
	return t
}

func (p *parser) accept(spelling string) bool {
	found := p.current.is(spelling)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(spelling string) {
	if !p.accept(spelling) {
		p.expected(spelling)
	}
}

// require is expect that stays on the token, for when the next is to be cut in another way.
func (p *parser) require(spelling string) {
	if !p.current.is(spelling) {
		p.expected(spelling)
	}
}

func (p *parser) expected(what string) {
	p.fail(p.current.Errorf("expected %s but found %s", what, p.current))
}

func (p *parser) unsupported(at Span, what string) {
	p.fail(at.Errorf("%s is not supported", what))
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.current = token{}
}

// since returns the span from the start of first to the end of the last token read.
func (p *parser) since(first token) Span { return Span{From: first.From, To: p.previous.To} }

// textSince returns what since covers.
func (p *parser) textSince(first token) string {
	if p.err != nil {
		return ""
	}
	return p.lexer.text[first.start:p.previous.end]
}

// nested runs a rule one level deeper. Every cycle of rules passes through it.
func (p *parser) nested(rule func() Expr) Expr {
	if p.checkDepth(p.depth + 1); p.err != nil {
		return nil
	}
	p.depth++
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) checkDepth(depth int) {
	if depth > p.maxDepth {
		p.fail(p.previous.Errorf("the statement nests more than %d levels deep (limits.nesting)", p.maxDepth))
	}
}

// list reads one or more of something, with commas between.
func list[T any](p *parser, rule func() T) []T {
	all := []T{rule()}
	for p.accept(",") {
		all = append(all, rule())
	}
	return all
}

func inParentheses[T any](p *parser, rule func() T) []T {
	p.expect("(")
	all := list(p, rule)
	p.closeList(")")
	return all
}

func (p *parser) closeList(bracket string) {
	if !p.accept(bracket) {
		p.expected("a comma or " + bracket)
	}
}
