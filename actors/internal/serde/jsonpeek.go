package serde

import (
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// peekJSON finds the first top-level field of this name. It is right for valid JSON, and merely
// safe for anything else. BenchmarkPeekJSON sets it beside gjson.
func peekJSON(s, name string, nesting int) (v value.Value, ok bool) {
	i := skip.Space(s, 0)
	if strings.HasPrefix(s, byteOrderMark) {
		i = skip.Space(s, len(byteOrderMark))
	}
	if i >= len(s) || s[i] != '{' || name == "" {
		return v, false
	} else if source, found := findFlat(s[i+1:], name); found {
		return peeked(source, nesting)
	}
	for {
		if i = skip.Space(s, i+1); i >= len(s) || s[i] != '"' {
			return v, i < len(s) && s[i] == '}'
		}
		end := skip.ToQuoteOrEscape(s, i+1)
		if end >= len(s) || s[end] != '"' {
			return v, false // an escaped key may spell the name
		}
		key := s[i+1 : end]
		if i = skip.Space(s, end+1); i >= len(s) || s[i] != ':' {
			return v, false
		}
		if i = skip.Space(s, i+1); i >= len(s) {
			return v, false
		}
		if end = skip.Value(s, i); end >= len(s) {
			return v, false
		}
		if key == name {
			return peeked(s[i:end], nesting)
		}
		if i = skip.Space(s, end); i >= len(s) || s[i] != ',' {
			return v, i < len(s) && s[i] == '}'
		}
	}
}

// findFlat finds a field by its name alone, with searches that take many bytes at a time. That is
// sound if nothing nests and nothing is escaped before it: no closing quote has a letter after it.
func findFlat(s, name string) (source string, found bool) {
	if letter := name[0] | 0x20; letter < 'a' || letter > 'z' {
		return "", false
	}
	at := strings.Index(s, name)
	colon := at + len(name) + 1
	if at < 1 || colon+1 >= len(s) || s[at-1] != '"' || s[colon-1] != '"' || s[colon] != ':' {
		return "", false
	}
	before := s[:colon-1]
	if strings.IndexByte(before, '{') >= 0 || strings.IndexByte(before, '\\') >= 0 || strings.IndexByte(name, '"') >= 0 {
		return "", false
	}
	if start := skip.Space(s, colon+1); start < len(s) {
		if end := skip.Value(s, start); end < len(s) {
			return s[start:end], true
		}
	}
	return "", false
}

// peeked refuses what code that trusts a value could trip on: a false number, and endless nesting.
func peeked(source string, nesting int) (v value.Value, ok bool) {
	switch first := source[0]; {
	case first == '-', '0' <= first && first <= '9':
		if !isPlainNumber(source) && !gjson.Valid(source) {
			return v, false
		}
		return value.Number(source), true
	case first == '{', first == '[':
		if skip.NestsPast(source, nesting) {
			return v, false
		}
	}
	return typed.FromJSON(source), true
}

func isPlainNumber(s string) bool {
	points := 0
	for i := range len(s) {
		if s[i] == '.' {
			points++
		} else if s[i]-'0' > 9 {
			return false
		}
	}
	return points <= 1 && s[len(s)-1] != '.'
}
