package serde

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// isText tells text from binary data, such as a small number, that happens to be valid UTF-8.
func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// IsBinary allows the control characters of log lines: white space, and the escape of colours.
func IsBinary(data []byte) bool {
	return !utf8.Valid(data) || bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", r) })
}

// Text reads data in the String format: valid UTF-8 as it is, pointing into data, and nil as null.
// Otherwise it writes each stray byte as \xNN and doubles each backslash, so the bytes can be
// recovered and the readable parts can still be searched.
func Text(data []byte) value.Value {
	if data == nil {
		return value.Null()
	}
	source := typed.View(data)
	if utf8.ValidString(source) {
		return value.Text(source)
	}
	var shown strings.Builder
	for source != "" {
		r, size := utf8.DecodeRuneInString(source)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, `\x%02x`, source[0])
		case r == '\\':
			shown.WriteString(`\\`)
		default:
			shown.WriteString(source[:size])
		}
		source = source[size:]
	}
	return value.Text(shown.String())
}
