package typed

import (
	"regexp"
	"strings"
)

// Needle is text to search records for, with what is known of where it could appear.
type Needle struct {
	Pattern
	// Numeric is set if a number or a time could contain the text.
	Numeric bool
	// Core is the part of the text that must be among a string's own bytes if the text is in the JSON
	// that shows the string. It is empty if JSON's punctuation or escapes could supply all of it.
	Core Pattern
}

// escapeTail matches what [AppendString] may write after a backslash, or any end of that.
var escapeTail = regexp.MustCompile(`^(n|u?0{0,2}[01]?[0-9a-f]?)`)

// NewNeedle prepares text.
func NewNeedle(text string) *Needle {
	n := &Needle{Pattern: newPattern(text), Numeric: strings.Trim(text, "0123456789+-.:eTZ") == ""}
	if !strings.ContainsAny(text, `"\,:[]{}`) {
		n.Core = newPattern(text[len(escapeTail.FindString(text)):])
	}
	return n
}

// Pattern is text that is searched for by its rarest byte, where strings.Contains takes the first.
type Pattern struct {
	text   string
	rarest int
}

// commonBytes is a guess at what records hold, the most frequent last.
const commonBytes = `zqjxkvw_bfygh.9876543pm-21dlcu0 ,:srnoiate"`

func newPattern(text string) Pattern {
	p := Pattern{text: text}
	for i := range len(text) {
		if strings.IndexByte(commonBytes, text[i]) < strings.IndexByte(commonBytes, text[p.rarest]) {
			p.rarest = i
		}
	}
	return p
}

func (p *Pattern) String() string { return p.text }

// In reports whether s contains the pattern.
func (p *Pattern) In(s string) bool {
	const tries = 8 // after which the guess was wrong
	for range tries {
		if len(s) < len(p.text) || p.text == "" {
			break
		}
		start := strings.IndexByte(s[p.rarest:], p.text[p.rarest])
		if start < 0 {
			return false
		}
		if s[start] == p.text[0] && strings.HasPrefix(s[start:], p.text) {
			return true
		}
		s = s[start+1:]
	}
	return strings.Contains(s, p.text)
}
