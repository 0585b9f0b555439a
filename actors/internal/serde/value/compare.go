package value

import (
	"cmp"
	"strconv"
	"strings"
)

// Compare orders a and b as cmp.Compare does. They have no order if either is null, or if their
// kinds differ and one does not convert to the other.
func Compare(a, b Value) (order int, ok bool) {
	switch {
	case a.isInt && b.isInt:
		return cmp.Compare(a.n, b.n), true
	case a.IsNull() || b.IsNull():
		return 0, false
	case a.kind == KindTimestamp || b.kind == KindTimestamp:
		return compareNumbers(a.asMillis(), b.asMillis())
	case a.kind == KindNumber || b.kind == KindNumber:
		return compareNumbers(a.AsNumber(), b.AsNumber())
	case a.kind == KindBool || b.kind == KindBool:
		x, xOK := a.AsBool()
		y, yOK := b.AsBool()
		return cmp.Compare(Bool(x).n, Bool(y).n), xOK && yOK
	}
	return strings.Compare(a.Text(), b.Text()), true
}

func (v Value) asMillis() Value {
	if number := v.AsNumber(); !number.IsNull() {
		return number
	}
	return v.AsTimestamp().AsNumber()
}

// compareNumbers works on the digits, so numbers of any length compare exactly and in linear time.
func compareNumbers(a, b Value) (order int, ok bool) {
	if a.IsNull() || b.IsNull() {
		return 0, false
	}
	x, y := splitDigits(a.Text()), splitDigits(b.Text())
	if x.sign != y.sign || x.sign == 0 {
		return cmp.Compare(x.sign, y.sign), true
	}
	order = cmp.Compare(x.magnitude, y.magnitude)
	for i := 0; order == 0 && i < max(x.len(), y.len()); i++ {
		order = cmp.Compare(x.at(i), y.at(i))
	}
	return order * x.sign, true
}

// digits is the number sign × 0.<whole><fraction> × 10^magnitude, whose first digit is not zero.
type digits struct {
	sign            int
	whole, fraction string
	magnitude       int64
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
