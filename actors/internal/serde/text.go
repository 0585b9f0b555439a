package serde

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
)

// decodeText returns valid UTF-8 as it is. Otherwise it writes each stray byte as \xNN and doubles
// each backslash, so the bytes can be recovered and the readable parts can still be searched.
func decodeText(source string) value.Value {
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
