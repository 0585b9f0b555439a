// Package timepattern writes and reads times in the patterns of Java's DateTimeFormatter,
// such as yyyy-MM-dd HH:mm. Names are English. Go's own layouts cannot quote text or skip a section.
package timepattern

import (
	"strings"

	"loupe/actors/message"
)

const (
	numberLetters = "yuYMLdDHkKhmsS"
	textLetters   = "EaXxZzV"
	// A week or a quarter does not say which day is meant.
	formatOnlyLetters = "wQ"

	maxWidth = 9
)

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	elements []element
	hasWeek  bool
}

// element is a run of one letter, literal text, or one of the brackets round an optional section.
type element struct {
	letter  byte // 0 for literal text
	width   int
	literal string
}

func (e element) isNumber() bool {
	return strings.IndexByte(numberLetters, e.letter) >= 0 && (e.letter != 'M' && e.letter != 'L' || e.width < 3)
}

// ForFormatting compiles a pattern for Format.
func ForFormatting(text string) (*Pattern, error) {
	return compile(text, numberLetters+textLetters+formatOnlyLetters)
}

// ForParsing compiles a pattern for Parse.
func ForParsing(text string) (*Pattern, error) { return compile(text, numberLetters+textLetters) }

func compile(text, letters string) (*Pattern, error) {
	p, depth := new(Pattern), 0
	for text != "" {
		c := text[0]
		e, size := element{literal: text[:1]}, 1
		switch {
		case c == '\'':
			if e.literal, size = quoted(text); size == 0 {
				return nil, message.Invalid.Errorf("a quote in the time pattern is not closed")
			}
		case c == '[':
			e, depth = element{letter: c}, depth+1
		case c == ']':
			if e, depth = (element{letter: c}), depth-1; depth < 0 {
				return nil, message.Invalid.Errorf("a ] in the time pattern has no [ before it")
			}
		case isLetter(c):
			size = len(text) - len(strings.TrimLeft(text, text[:1]))
			e = element{letter: c, width: size}
			if err := check(e, letters); err != nil {
				return nil, err
			}
		}
		p.elements, p.hasWeek, text = append(p.elements, e), p.hasWeek || c == 'w', text[size:]
	}
	return p, nil
}

func check(e element, letters string) error {
	switch {
	case strings.IndexByte(letters, e.letter) >= 0 && e.width <= maxWidth:
		return nil
	case e.width > maxWidth:
		return message.Invalid.Errorf("the time pattern repeats %c more than %d times", e.letter, maxWidth)
	case strings.IndexByte(formatOnlyLetters, e.letter) >= 0:
		return message.Invalid.Errorf("the pattern letter %c can write a time but not read one", e.letter)
	}
	return message.Invalid.Errorf("%c is not a time pattern letter; put literal text in single quotes", e.letter)
}

// quoted reads the quotation that text begins with. Two quotes stand for one, inside a quotation or out.
// The size is 0 if it does not end.
func quoted(text string) (literal string, size int) {
	if strings.HasPrefix(text, "''") {
		return "'", 2
	}
	for i := 1; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == '\'':
			return strings.ReplaceAll(text[1:i], "''", "'"), i + 1
		}
	}
	return "", 0
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
