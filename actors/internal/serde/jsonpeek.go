package serde

import (
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// peekJSON finds the first top-level field of this name. It is right for valid JSON, and merely
// safe for anything else. BenchmarkPeekJSON sets it beside gjson.
func peekJSON(s, name string, nesting int) (v value.Value, ok bool) {
	i := skipSpace(s, 0)
	if strings.HasPrefix(s, byteOrderMark) {
		i = skipSpace(s, len(byteOrderMark))
	}
	if i >= len(s) || s[i] != '{' || name == "" {
		return v, false
	} else if source, found := findFlat(s[i+1:], name); found {
		return peeked(source, nesting)
	}
	for {
		if i = skipSpace(s, i+1); i >= len(s) || s[i] != '"' {
			return v, i < len(s) && s[i] == '}'
		}
		end := quoteOrEscape(s, i+1)
		if end >= len(s) || s[end] != '"' {
			return v, false // an escaped key may spell the name
		}
		key := s[i+1 : end]
		if i = skipSpace(s, end+1); i >= len(s) || s[i] != ':' {
			return v, false
		}
		if i = skipSpace(s, i+1); i >= len(s) {
			return v, false
		}
		if end = skipValue(s, i); end >= len(s) {
			return v, false
		}
		if key == name {
			return peeked(s[i:end], nesting)
		}
		if i = skipSpace(s, end); i >= len(s) || s[i] != ',' {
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
	if start := skipSpace(s, colon+1); start < len(s) {
		if end := skipValue(s, start); end < len(s) {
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
		if nestsPast(source, nesting) {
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

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// skipValue returns where the value at i ends, or at least len(s).
func skipValue(s string, i int) int {
	switch s[i] {
	case '"':
		return skipString(s, i)
	case '{', '[':
		return skipNested(s, i)
	}
	for i++; i < len(s) && s[i] != ',' && s[i] != '}' && s[i] > ' '; {
		i++
	}
	return i
}

func skipString(s string, i int) int {
	for i = quoteOrEscape(s, i+1); i < len(s) && s[i] == '\\'; {
		i = quoteOrEscape(s, i+2)
	}
	return i + 1
}

func skipNested(s string, i int) int {
	for depth := 0; i < len(s); {
		switch s[i] {
		case '"':
			i = skipString(s, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		i++
	}
	return i
}

// quoteOrEscape finds the next quote or backslash, eight bytes at a time.
func quoteOrEscape(s string, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte that matches becomes zero, and subtracting one then sets its top bit.
		quotes, escapes := word^(ones*'"'), word^(ones*'\\')
		if found := ((quotes-ones)&^quotes | (escapes-ones)&^escapes) & tops; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}
