package syntax

import (
	"slices"
	"strings"
	"unicode"

	"loupe/actors/internal/serde/value"
)

func (t token) isWindow() bool {
	return t.is(string(Tumble), string(Hop), string(Session), string(Sliding))
}

// groupKeys reads the list after GROUP BY, where the old syntax has its window.
func (p *parser) groupKeys(c *Continuous) []Expr {
	keys := columns(p, func() Expr {
		if !p.current.isWindow() || !p.peek(1).is("(") {
			return p.expression()
		}
		p.window(c, true)
		return nil
	})
	if keys = slices.DeleteFunc(keys, func(key Expr) bool { return key == nil }); len(keys) == 0 {
		return nil
	}
	return keys
}

// window reads TUMBLE 5m or HOP 5m,1m, and also tumble(5, m) or HOP(5, m, 1, m).
func (p *parser) window(c *Continuous, inGroupBy bool) {
	first := p.current
	if !first.isWindow() {
		p.expected("TUMBLE, HOP or SESSION")
	}
	w := &Window{Kind: WindowKind(strings.ToUpper(first.text)), InGroupBy: inGroupBy}
	enclosed := p.peek(1).is("(")
	if enclosed {
		p.advance()
	}
	if w.Size = p.length(); w.Kind == Hop {
		if !p.current.is(",") {
			p.expected("a comma and how far the window advances")
		}
		w.Advance = p.length()
	}
	if enclosed {
		p.expect(")")
	}
	if w.Span = p.since(first); c.Window != nil {
		p.fail(w.Errorf("a SELECT has one window at most"))
	}
	c.Window = w
}

// length reads a length of time after the current token: 5m, '5m', 5 minutes or 5, m.
func (p *parser) length() Name {
	p.advanceBy(p.lexer.nextTopic)
	first := p.current
	length := p.settingWord("a length of time such as 5m", RoleNumber)
	if !strings.ContainsFunc(length.Text, unicode.IsLetter) {
		if p.current.is(",") && p.peek(1).isUnit() {
			p.advance()
		}
		if p.current.isUnit() {
			length.Text += p.take(RoleKeyword).Text
		}
	}
	length.Span = p.since(first)
	return length
}

func (t token) isUnit() bool {
	_, ok := value.ParseDuration("1" + t.text)
	return ok && t.kind != tokenNumber && !strings.ContainsFunc(t.text, isDigit)
}
