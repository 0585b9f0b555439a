package syntax

import (
	"cmp"
	"slices"
	"strings"

	"loupe/actors/message"
)

// Without is Text with ? for each literal inside the spans, which must not overlap, and without comments.
func (s *Script) Without(spans []Span) string {
	if s.read.writes {
		return s.Text
	}
	spans = slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return compare(a.From, b.From) })
	text, changed, end := s.read.lexer.text, false, newLexer(s.read.lexer.text).offset
	for i := range s.read.tokens {
		t := &s.read.tokens[i]
		for len(spans) > 0 && compare(spans[0].To, t.at) <= 0 {
			spans = spans[1:]
		}
		t.content = t.isLiteral() && len(spans) > 0 && compare(spans[0].From, t.at) <= 0
		changed, end = changed || t.content || strings.TrimSpace(text[end:t.Start]) != "", t.End
	}
	if !changed && strings.TrimSpace(text[end:]) == "" {
		return text
	}
	return s.read.withoutContent()
}

func compare(a, b message.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

func (t Token) isLiteral() bool {
	return (t.Role == RoleString || t.Role == RoleNumber || t.Role == RoleBoolean) && !t.countsRows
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
