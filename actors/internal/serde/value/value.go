// Package value is the data model that decoded records and SQL expressions share.
// Numbers keep their digits and never pass through a float.
package value

import (
	"strconv"
	"strings"
	"time"
	"unsafe"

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
	kind Kind
	form
	n    int64  // an integer, a short decimal's digits, Unix milliseconds, or 1 for true
	text string // text, a number's digits if it was not computed, or JSON source
}

// form says how to read n and text. It is a struct of its own because the compiler keeps
// a struct in registers only if it has at most four fields.
type form struct {
	isInt   bool  // a number or timestamp that n holds exactly
	escaped bool  // text is a JSON string, quotes and all
	scale   uint8 // above 0 for a short decimal, which is exactly n ÷ 10^scale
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
func Int(n int64) Value { return Value{kind: KindNumber, form: form{isInt: true}, n: n} }

// Number returns the number that digits spells. They must be a valid JSON number.
func Number(digits string) Value {
	n, scale, ok := parseShort(digits)
	return Value{kind: KindNumber, form: form{isInt: ok && scale == 0, scale: scale}, n: n, text: digits}
}

// Text returns text, which must be valid UTF-8.
func Text(s string) Value { return Value{kind: KindText, text: s} }

// Timestamp returns an instant, given in Unix milliseconds.
func Timestamp(millis int64) Value {
	return Value{kind: KindTimestamp, form: form{isInt: true}, n: millis}
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is null or missing.
func (v Value) IsNull() bool { return v.kind == KindMissing || v.kind == KindNull }

// Clone returns v with bytes of its own, so that it may outlive its record.
func (v Value) Clone() Value {
	v.text = strings.Clone(v.text)
	return v
}

// Size returns roughly how many bytes v holds.
func (v Value) Size() int64 { return int64(unsafe.Sizeof(v)) + int64(len(v.text)) }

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
		var buffer [shortLength]byte
		return string(v.appendNumber(buffer[:0]))
	}
	return v.text
}

// AsInt returns v as an integer, if it is one, spells one and fits.
func (v Value) AsInt() (n int64, ok bool) {
	if number := v.AsNumber(); number.isInt {
		return number.n, true
	}
	return 0, false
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
