package value

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Compare orders a and b as cmp.Compare does. They have no order if either is null, or if their
// kinds differ and one does not convert to the other.
func Compare(a, b Value) (order int, ok bool) {
	switch {
	case a.isInt && b.isInt:
		return cmp.Compare(a.n, b.n), true
	case a.kind == KindText && b.kind == KindText:
		return compareTexts(a, b), true
	case a.isNumeric() && b.isNumeric():
		return compareNumbers(a, b), true
	case a.IsNull() || b.IsNull():
		return 0, false
	case a.isNumeric() || b.isNumeric():
		x, y := a.asMillis(), b.asMillis()
		if x.IsNull() || y.IsNull() {
			return 0, false
		}
		return compareNumbers(x, y), true
	case a.kind == KindBool || b.kind == KindBool:
		x, xOK := a.AsBool()
		y, yOK := b.AsBool()
		return cmp.Compare(Bool(x).n, Bool(y).n), xOK && yOK
	}
	return strings.Compare(a.Text(), b.Text()), true
}

// compareTexts goes by the instants if both spell one, because a record's times arrive as text.
func compareTexts(a, b Value) int {
	if y, ok := b.parseInstant(); ok {
		if x, ok := a.parseInstant(); ok {
			return x.Compare(y)
		}
	}
	return strings.Compare(a.Text(), b.Text())
}

// Order is a total order, for sorting: null, booleans, numbers and timestamps, text, arrays, objects.
// Nothing is converted. Arrays go element by element, and objects field by field as they are stored.
func Order(a, b Value) int {
	if ranks[a.kind] != ranks[b.kind] {
		return cmp.Compare(ranks[a.kind], ranks[b.kind])
	}
	switch a.kind {
	case KindArray, KindObject:
		return slices.CompareFunc(a.parts(), b.parts(), Order)
	case KindText:
		return strings.Compare(a.Text(), b.Text())
	}
	order, _ := Compare(a, b)
	return order
}

var ranks = [...]byte{KindBool: 1, KindNumber: 2, KindTimestamp: 2, KindText: 3, KindArray: 4, KindObject: 5}

// parts returns an array's elements, or an object's names and values in turn.
func (v Value) parts() []Value {
	parts := slices.Collect(v.Elements())
	for name, field := range v.Fields() {
		parts = append(parts, Text(name), field)
	}
	return parts
}

func (v Value) isNumeric() bool { return v.kind == KindNumber || v.kind == KindTimestamp }

// compareNumbers falls back on the digits, so numbers of any length compare exactly and in linear time.
func compareNumbers(a, b Value) int {
	if x, y, _, ok := align(a, b); ok {
		return cmp.Compare(x, y)
	}
	var aBuffer, bBuffer [shortLength]byte
	x, y := a.digits(&aBuffer), b.digits(&bBuffer)
	if x.sign != y.sign || x.sign == 0 {
		return cmp.Compare(x.sign, y.sign)
	}
	order := cmp.Compare(x.magnitude, y.magnitude)
	for i := 0; order == 0 && i < max(x.len(), y.len()); i++ {
		order = cmp.Compare(x.at(i), y.at(i))
	}
	return order * x.sign
}

// digits is the number sign × 0.<whole><fraction> × 10^magnitude, whose first digit is not zero.
type digits struct {
	sign            int
	whole, fraction string
	magnitude       int64
}

// digits splits a number or timestamp. One that has no text is written to buffer, which the result then points into.
func (v Value) digits(buffer *[shortLength]byte) digits {
	if v.text != "" {
		return splitDigits(v.text)
	}
	return splitDigits(unsafe.String(&buffer[0], len(v.appendNumber(buffer[:0]))))
}

func splitDigits(number string) digits {
	d := digits{sign: 1}
	if number[0] == '-' {
		d.sign, number = -1, number[1:]
	}
	if e := strings.IndexAny(number, "eE"); e >= 0 {
		// Out of range, ParseInt gives the nearest value, and 62 bits leave room to add to it.
		d.magnitude, _ = strconv.ParseInt(number[e+1:], 10, 62)
		number = number[:e]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	d.whole, d.fraction = strings.TrimLeft(whole, "0"), fraction
	if d.whole == "" {
		d.fraction = strings.TrimLeft(fraction, "0")
	}
	d.magnitude += int64(d.len() - len(fraction))
	if d.len() == 0 {
		d.sign = 0
	}
	return d
}

func (d digits) len() int { return len(d.whole) + len(d.fraction) }

func (d digits) at(i int) byte {
	switch {
	case i < len(d.whole):
		return d.whole[i]
	case i < d.len():
		return d.fraction[i-len(d.whole)]
	}
	return '0'
}
