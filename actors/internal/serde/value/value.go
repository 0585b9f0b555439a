// Package value is the data model that decoded records and SQL expressions share.
// Numbers keep their digits and never pass through a float.
package value

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	KindMissing Kind = iota // no such field; it behaves as null
	KindNull
	KindBool
	KindNumber
	KindText
	KindTimestamp
	KindObject
	KindArray
)

// Value is one datum. The zero Value is missing.
// A Value from a record points into the record's bytes and must not outlive them.
type Value struct {
	kind    Kind
	isInt   bool   // a number or timestamp that n holds exactly
	escaped bool   // text is a JSON string, quotes and all
	n       int64  // an integer, Unix milliseconds, or 1 for true
	text    string // text, a number's digits if it was not computed, or JSON source
}

// Null returns the null value.
func Null() Value { return Value{kind: KindNull} }

// Bool returns true or false.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, n: 1}
	}
	return Value{kind: KindBool}
}

// Int returns an integer.
func Int(n int64) Value { return Value{kind: KindNumber, isInt: true, n: n} }

// Number returns the number that digits spells. They must be a valid JSON number.
func Number(digits string) Value {
	v := Value{kind: KindNumber, text: digits}
	if !strings.ContainsAny(digits, ".eE") {
		n, err := strconv.ParseInt(digits, 10, 64)
		v.n, v.isInt = n, err == nil
	}
	return v
}

// Text returns text, which must be valid UTF-8.
func Text(s string) Value { return Value{kind: KindText, text: s} }

// Timestamp returns an instant, given in Unix milliseconds.
func Timestamp(millis int64) Value { return Value{kind: KindTimestamp, isInt: true, n: millis} }

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is null or missing.
func (v Value) IsNull() bool { return v.kind == KindMissing || v.kind == KindNull }

// Text returns v as LIKE sees it: text as it is, and anything else as it is written.
// It is empty for null.
func (v Value) Text() string {
	switch {
	case v.escaped:
		return gjson.Parse(v.text).Str
	case v.kind == KindBool:
		return strconv.FormatBool(v.n == 1)
	case v.kind == KindTimestamp:
		return time.UnixMilli(v.n).UTC().Format("2006-01-02T15:04:05.000Z")
	case v.kind == KindNumber && v.text == "":
		return strconv.FormatInt(v.n, 10)
	}
	return v.text
}

// AsInt returns v as an integer, if it is one, spells one and fits.
func (v Value) AsInt() (n int64, ok bool) {
	number := v.AsNumber()
	return number.n, number.isInt
}

// AsBool returns v as a truth value, if it is one or is the text true or false.
func (v Value) AsBool() (b, ok bool) {
	if v.kind == KindText {
		text := v.Text()
		return text == "true", text == "true" || text == "false"
	}
	return v.kind == KindBool && v.n == 1, v.kind == KindBool
}

// AsNumber returns a number as it is, a timestamp's milliseconds, or the number that text
// spells as JSON would. Anything else gives null.
func (v Value) AsNumber() Value {
	switch {
	case v.kind == KindNumber:
		return v
	case v.kind == KindTimestamp:
		return Int(v.n)
	case v.kind == KindText && spellsNumber(v.Text()):
		return Number(v.Text())
	}
	return Null()
}

func spellsNumber(s string) bool {
	return s != "" && (s[0] == '-' || isDigit(s[0])) && isDigit(s[len(s)-1]) && gjson.Valid(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Layouts without a zone mean UTC. Go accepts a fraction after the seconds of any of them.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly}

// AsTimestamp returns a timestamp as it is, or the instant that text spells in ISO 8601,
// to the millisecond. Anything else gives null.
func (v Value) AsTimestamp() Value {
	if v.kind == KindTimestamp {
		return v
	}
	if v.kind == KindText {
		for _, layout := range timeLayouts {
			if t, err := time.Parse(layout, v.Text()); err == nil {
				return Timestamp(t.UnixMilli())
			}
		}
	}
	return Null()
}
