package jsonpath

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"loupe/actors/message"
)

var (
	nameSyntax    = regexp.MustCompile(`^[-\w[:^ascii:]]+`)
	integerSyntax = regexp.MustCompile(`^-?\d{1,16}`)
	stringSyntax  = regexp.MustCompile(`^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`)
	// toJSON respells the inside of either kind of string for double quotes.
	toJSON = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)
)

// Parse compiles a query. Beyond the standard, a name after a dot may have hyphens or begin with a digit.
// The caller bounds the text's length, and with it the depth of recursion.
func Parse(text string) (*Path, error) {
	p := &parser{whole: text, rest: text}
	p.expect("$")
	q := p.query(true)
	if p.skipSpace(); p.rest != "" {
		p.fail(". or [")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Path{q}, nil
}

// parser keeps its first error and drops the rest of the text, so every loop ends.
type parser struct {
	whole, rest string
	err         error
}

func (p *parser) fail(expected string) {
	if p.err == nil {
		at := utf8.RuneCountInString(p.whole[:len(p.whole)-len(p.rest)]) + 1
		p.err, p.rest = message.Invalid.Errorf("the JSONPath needs %s at character %d", expected, at), ""
	}
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) take(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail(token)
	}
}

func (p *parser) match(syntax *regexp.Regexp) string {
	p.skipSpace()
	token := syntax.FindString(p.rest)
	p.rest = p.rest[len(token):]
	return token
}

// query reads the segments after $ or @.
func (p *parser) query(fromRoot bool) query {
	q := query{fromRoot: fromRoot, singular: true}
	for {
		var segment selector
		var singular bool
		switch {
		case p.take(".."):
			segment, _ = p.segment()
			segment = descendants(segment)
		case p.take("."), strings.HasPrefix(p.rest, "["):
			segment, singular = p.segment()
		default:
			return q
		}
		q.segments, q.singular = append(q.segments, segment), q.singular && singular
	}
}

func (p *parser) segment() (s selector, singular bool) {
	if p.take("*") {
		return wildcard, false
	}
	if !p.take("[") {
		name := p.match(nameSyntax)
		if name == "" {
			p.fail("a name")
		}
		return named(name), true
	}
	var selectors []selector
	for more := true; more; more = p.take(",") {
		s, singular = p.selector()
		selectors = append(selectors, s)
	}
	p.expect("]")
	return union(selectors), singular && len(selectors) == 1
}

func (p *parser) selector() (s selector, singular bool) {
	if p.take("*") {
		return wildcard, false
	}
	if p.take("?") {
		return filtered(p.or()), false
	}
	if name, ok := p.text(); ok {
		return named(name), true
	}
	start := p.integer()
	if p.take(":") {
		end, step := p.integer(), int64(1)
		if p.take(":") {
			if given := p.integer(); given != nil {
				step = *given
			}
		}
		return sliced(start, end, step), false
	}
	if start == nil {
		p.fail("a quoted name, an index, a slice, * or ?")
		return nil, false
	}
	return indexed(*start), true
}

// integer returns nil if there is none.
func (p *parser) integer() *int64 {
	n, err := strconv.ParseInt(p.match(integerSyntax), 10, 64)
	if err != nil {
		return nil
	}
	return &n
}

func (p *parser) text() (text string, found bool) {
	token := p.match(stringSyntax)
	if token == "" {
		return "", false
	}
	if json.Unmarshal([]byte(`"`+toJSON.Replace(token[1:len(token)-1])+`"`), &text) != nil {
		p.fail("valid escapes in the string that ends")
	}
	return text, true
}
