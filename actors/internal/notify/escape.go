package notify

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"unicode"
)

// escapeQuery writes a space as %20, which every reader of a URL understands.
func escapeQuery(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func escapePath(value string) string {
	// Servers take . and .. as steps through the path, even when they are percent-encoded.
	if value == "." || value == ".." {
		return strings.Repeat("_", len(value))
	}
	return escapeQuery(value)
}

func escapeHeader(value string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, value)
}

func escapeJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

func escapeXML(value string) string {
	var text strings.Builder
	_ = xml.EscapeText(&text, []byte(value)) // a Builder never fails
	return text.String()
}

func verbatim(value string) string { return value }
