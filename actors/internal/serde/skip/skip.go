// Package skip moves through JSON without validating it. It is safe on any text.
package skip

import (
	"math/bits"
	"strings"
)

// Space returns where the white space at i ends.
func Space(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// Value returns where the value at i ends, or at least len(s).
func Value(s string, i int) int {
	switch s[i] {
	case '"':
		return String(s, i)
	case '{', '[':
		return nested(s, i)
	}
	for i++; i < len(s) && s[i] != ',' && s[i] != '}' && s[i] > ' '; {
		i++
	}
	return i
}

// String returns where the string at i ends, or more than len(s).
func String(s string, i int) int {
	for i = ToQuoteOrEscape(s, i+1); i < len(s) && s[i] == '\\'; {
		i = ToQuoteOrEscape(s, i+2)
	}
	return i + 1
}

func nested(s string, i int) int {
	for depth := 0; i < len(s); {
		switch s[i] {
		case '"':
			i = String(s, i)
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

// ToQuoteOrEscape finds the next quote or backslash, eight bytes at a time.
func ToQuoteOrEscape(s string, i int) int {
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

// NestsPast reports whether brackets nest deeper than limit.
func NestsPast(source string, limit int) bool {
	// Counting is vectorised and clears nearly every record.
	if strings.Count(source, "{")+strings.Count(source, "[") <= limit {
		return false
	}
	for i, depth := 0, 0; i < len(source); i++ {
		switch source[i] {
		case '"':
			i = String(source, i) - 1
		case '}', ']':
			depth--
		case '{', '[':
			if depth++; depth > limit {
				return true
			}
		}
	}
	return false
}
