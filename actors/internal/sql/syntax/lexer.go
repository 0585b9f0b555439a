package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loupe/actors/message"
)

var (
	// Longer symbols come first.
	symbols       = strings.Fields("<= >= <> != == || = < > + - * / % ( ) [ ] , . ;")
	headerPattern = regexp.MustCompile(`^\pL[\pL\d_]*(-\pL[\pL\d_]*)+`)
	numberPattern = regexp.MustCompile(`^(\d*)(?:\.(\d*))?([eE][+-]?\d+)?`)
)

// lexer cuts tokens on demand, because only the parser knows where a topic's name is due.
// A copy of it is a bookmark.
type lexer struct {
	text     string
	offset   int
	position message.Position
	topics   []string // of this statement, which are one name before a dot whatever they hold
}

func newLexer(text string) lexer {
	return lexer{text: text, offset: len(text) - len(strings.TrimPrefix(text, "\ufeff")), position: message.Position{Line: 1, Column: 1}}
}

func (l *lexer) next() (token, error) {
	if err := l.skipBlanks(); err != nil {
		return token{}, err
	}
	rest := l.rest()
	for _, topic := range l.topics {
		if strings.HasPrefix(rest, topic) && strings.HasPrefix(rest[len(topic):], ".") && !strings.HasSuffix(l.text[:l.offset], ".") {
			return l.take(tokenQuotedName, len(topic)), nil
		}
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return l.take(tokenEnd, 0), nil
	case first == '\'', first == '"':
		return l.quoted(tokenString)
	case first == '`':
		return l.quoted(tokenQuotedName)
	case isDigit(first), first == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		return l.number()
	case isWordRune(first):
		return l.take(tokenWord, prefixLen(rest, isWordRune)), nil
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			return l.take(tokenSymbol, len(symbol)), nil
		}
	}
	return token{}, l.take(tokenSymbol, size).Errorf("unexpected character %q", first)
}

// nextTopic is next, except that a word may hold hyphens and dots and begin with a digit.
func (l *lexer) nextTopic() (token, error) {
	if err := l.skipBlanks(); err != nil {
		return token{}, err
	}
	if size := prefixLen(l.rest(), func(r rune) bool { return isWordRune(r) || r == '-' || r == '.' }); size > 0 {
		return l.take(tokenWord, size), nil
	}
	return l.next()
}

// nextHeader is next, except that a word goes on past a hyphen before a letter.
func (l *lexer) nextHeader() (token, error) {
	if name := headerPattern.FindString(l.rest()); name != "" {
		return l.take(tokenWord, len(name)), nil
	}
	return l.next()
}

// findTopics looks ahead for the statement's topics, since its select list may name them first.
func (l *lexer) findTopics() {
	const most = 2
	ahead := *l
	ahead.topics, l.topics = nil, nil
	for t, err := ahead.next(); len(l.topics) < most && (err != nil || t.kind != tokenEnd && !t.is(";")); t, err = ahead.next() {
		if t.is("FROM", "JOIN") {
			if t, _ = ahead.nextTopic(); t.isName() && t.text != "" {
				l.topics = append(l.topics, t.text)
			}
		}
	}
	l.topics = slices.DeleteFunc(l.topics, func(topic string) bool { return !strings.ContainsAny(topic, "-.") })
	slices.SortFunc(l.topics, func(a, b string) int { return len(b) - len(a) })
}

func (l *lexer) skipBlanks() error {
	for {
		l.move(prefixLen(l.rest(), unicode.IsSpace))
		switch rest := l.rest(); {
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"):
			l.move(prefixLen(rest, func(r rune) bool { return r != '\n' && r != '\r' }))
		case strings.HasPrefix(rest, "/*"):
			body, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return l.take(tokenSymbol, len(rest)).Errorf("expected */ to close this comment")
			}
			l.move(len(body) + len("/**/"))
		default:
			return nil
		}
	}
}

// quoted reads up to the closing quote. A doubled quote stands for one; a backslash is not special.
func (l *lexer) quoted(kind tokenKind) (token, error) {
	rest := l.rest()
	quote := rest[:1]
	size := 0
	for strings.HasPrefix(rest[size:], quote) {
		body, _, closed := strings.Cut(rest[size+1:], quote)
		if !closed {
			return token{}, l.take(kind, len(rest)).Errorf("expected a closing %s", quote)
		}
		size += len(body) + 2
	}
	t := l.take(kind, size)
	if !utf8.ValidString(t.text) {
		return token{}, t.Errorf("the quoted text is not valid UTF-8")
	}
	t.text = strings.ReplaceAll(t.text[1:size-1], quote+quote, quote)
	return t, nil
}

func (l *lexer) number() (token, error) {
	parts := numberPattern.FindStringSubmatch(l.rest())
	size, whole, fraction, exponent := len(parts[0]), parts[1], parts[2], parts[3]
	if trailing := prefixLen(l.rest()[size:], isWordRune); trailing > 0 {
		t := l.take(tokenWord, size+trailing)
		return token{}, t.Errorf("%s is not a number; a name that begins with a digit needs backticks", t)
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	t := l.take(tokenNumber, size)
	t.text = cmp.Or(strings.TrimLeft(whole, "0"), "0") + fraction + exponent
	return t, nil
}

func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) take(kind tokenKind, size int) token {
	start, from := l.offset, l.position
	l.move(size)
	return token{Span: Span{From: from, To: l.position}, kind: kind, text: l.text[start:l.offset], start: start, end: l.offset}
}

func (l *lexer) move(size int) {
	for _, r := range l.rest()[:size] {
		l.position.Column++
		if r == '\n' {
			l.position = message.Position{Line: l.position.Line + 1, Column: 1}
		}
	}
	l.offset += size
}

func prefixLen(s string, belongs func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s, belongs))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
