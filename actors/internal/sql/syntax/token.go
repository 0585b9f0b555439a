package syntax

import (
	"fmt"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuotedName
	tokenString
	tokenNumber
	tokenSymbol
)

type token struct {
	Span
	kind       tokenKind
	text       string // without quotes; a number is spelled as in JSON
	start, end int    // byte offsets in the SQL text
}

// reserved lists the only words that need backticks to begin a path. It is short because
// records have fields called order, group, key, user, type and end.
var reserved = []string{
	"AND", "AS", "BETWEEN", "CASE", "DISTINCT", "FALSE", "FROM", "IN", "IS", "LIKE", "LIMIT",
	"NOT", "NULL", "OR", "SELECT", "TRUE", "WHERE",
}

// is reports whether t is one of these symbols or keywords.
func (t token) is(spellings ...string) bool {
	return (t.kind == tokenWord || t.kind == tokenSymbol) &&
		slices.ContainsFunc(spellings, func(s string) bool { return len(s) == len(t.text) && strings.EqualFold(s, t.text) })
}

func (t token) isName() bool {
	return t.kind == tokenQuotedName || t.kind == tokenWord && !t.is(reserved...)
}

// String describes t in an error.
func (t token) String() string {
	switch t.kind {
	case tokenEnd:
		return "the end of the statement"
	case tokenString:
		return fmt.Sprintf("the string %.40q", t.text)
	default:
		return fmt.Sprintf("%.40q", t.text)
	}
}

// Quote spells one name of a path, with backticks if it needs them.
func Quote(name string) string { return quote(name, (*lexer).next) }

// QuoteTopic spells a topic's name, with backticks if it needs them.
func QuoteTopic(name string) string { return quote(name, (*lexer).nextTopic) }

func quote(name string, next func(*lexer) (token, error)) string {
	l := newLexer(name)
	if t, _ := next(&l); t.kind == tokenWord && t.isName() && t.text == name {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
