package syntax

import "loupe/actors/message"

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

	at         message.Position
	content    bool // it may be a part of a record
	countsRows bool // it belongs to LIMIT
}

func (t token) withRole() Token {
	role := [...]Role{tokenWord: RoleKeyword, tokenQuotedName: RoleField, tokenString: RoleString, tokenNumber: RoleNumber, tokenSymbol: RoleSymbol}[t.kind]
	if t.is("TRUE", "FALSE") {
		role = RoleBoolean
	}
	return Token{Role: role, Text: t.text, Start: t.start, End: t.end, at: t.From}
}

// Tokens cuts up a text that may be unfinished. Past the first mistake, roles are guessed.
func Tokens(text string, nesting int) []Token {
	p := parse(text, nesting)
	p.processor = IsProcessor(text, nesting)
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
