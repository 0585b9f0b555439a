package typed

import (
	"regexp"
	"strings"
)

// Needle is text to search records for, with what is known of where it could appear.
type Needle struct {
	Text string
	// Numeric is set if a number or a time could contain Text.
	Numeric bool
	// Core is the part of Text that must be among a string's own bytes if Text is in the JSON that
	// shows the string. It is empty if JSON's punctuation or escapes could supply all of it.
	Core string
}

// escapeTail matches what [AppendString] may write after a backslash, or any end of that.
var escapeTail = regexp.MustCompile(`^(n|u?0{0,2}[01]?[0-9a-f]?)`)

// NewNeedle prepares text.
func NewNeedle(text string) *Needle {
	n := &Needle{Text: text, Numeric: strings.Trim(text, "0123456789+-.:eTZ") == ""}
	if !strings.ContainsAny(text, `"\,:[]{}`) {
		n.Core = text[len(escapeTail.FindString(text)):]
	}
	return n
}
