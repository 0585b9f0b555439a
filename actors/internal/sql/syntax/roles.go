package syntax

import "strings"

// Role is what a token does in a statement.
type Role string

// The roles.
const (
	RoleKeyword  Role = "keyword"
	RoleTopic    Role = "table"
	RoleField    Role = "field"
	RoleFunction Role = "function"
	RoleOption   Role = "option"
	RoleString   Role = "string"
	RoleNumber   Role = "number"
	RoleBoolean  Role = "boolean"
	RoleSymbol   Role = "symbol"
)

// Token is a word, literal or symbol, for an editor.
type Token struct {
	Role       Role
	Text       string // without quotes
	Start, End int    // byte offsets in the text

	content bool // it may be a part of a record
}

func (t token) withRole() Token {
	role := [...]Role{tokenWord: RoleKeyword, tokenQuotedName: RoleField, tokenString: RoleString, tokenNumber: RoleNumber, tokenSymbol: RoleSymbol}[t.kind]
	if t.is("TRUE", "FALSE") {
		role = RoleBoolean
	}
	return Token{Role: role, Text: t.text, Start: t.start, End: t.end}
}

// Tokens cuts up a text that may be unfinished. Past the first mistake, roles are guessed.
func Tokens(text string, nesting int) []Token {
	p := parse(text, nesting)
	p.script()
	tokens, l := p.tokens, newLexer(text)
	if len(tokens) > 0 {
		l.offset = tokens[len(tokens)-1].End
	}
	for previous := (token{}); ; {
		next, atTopic := l.next, previous.is("FROM", "JOIN", "INTO", "TABLE")
		if atTopic {
			next = l.nextTopic
		}
		t, err := next()
		if err == nil && t.kind == tokenEnd {
			return tokens
		} else if previous = t; err != nil {
			continue // the lexer has moved past it
		}
		guessed := t.withRole()
		if t.isName() && atTopic {
			guessed.Role = RoleTopic
		} else if t.isName() && !t.is(afterSource...) && !t.is("BY") {
			guessed.Role = RoleField
		}
		tokens = append(tokens, guessed)
	}
}

// withoutContent spells the script with ? for each literal that may be a part of a record, and
// without comments, where people leave the values that they tried before.
func (p *parser) withoutContent() string {
	var kept strings.Builder
	for i, t := range p.tokens {
		if i > 0 && t.Start > p.tokens[i-1].End {
			kept.WriteByte(' ')
		}
		if t.content {
			kept.WriteByte('?')
		} else {
			kept.WriteString(p.lexer.text[t.Start:t.End])
		}
	}
	return kept.String()
}
