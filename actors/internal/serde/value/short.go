package value

import (
	"math"
	"math/bits"
	"strconv"
)

// A short number is an int64 and a count of decimal places. Most numbers in records are short,
// and they are compared and added without touching their text.
const (
	maxScale    = 18
	shortLength = 24 // room for any short number as text
)

var powersOfTen = [maxScale + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

func short(n int64, scale uint8) Value {
	if scale == 0 || n == 0 {
		return Int(n)
	}
	return Value{kind: KindNumber, form: form{scale: scale}, n: n}
}

func (v Value) isShort() bool { return v.isInt || v.scale > 0 }

func parseShort(number string) (n int64, scale uint8, ok bool) {
	limit := uint64(math.MaxInt64)
	negative := number != "" && number[0] == '-'
	if negative {
		number, limit = number[1:], limit+1
	}
	var magnitude uint64
	for i := range len(number) {
		switch c := number[i]; {
		case isDigit(c) && magnitude < 1e18:
			magnitude = magnitude*10 + uint64(c-'0')
		case c == '.' && len(number)-i-1 <= maxScale:
			scale = uint8(len(number) - i - 1)
		default:
			return 0, 0, false
		}
	}
	switch {
	case magnitude > limit:
		return 0, 0, false
	case negative:
		return -int64(magnitude), scale, true
	}
	return int64(magnitude), scale, true
}

// align returns a and b as multiples of 10^-scale, if both are short and still fit.
func align(a, b Value) (x, y int64, scale uint8, ok bool) {
	switch {
	case !a.isShort() || !b.isShort():
		return 0, 0, 0, false
	case a.scale < b.scale:
		x, ok = scaleUp(a.n, b.scale-a.scale)
		return x, b.n, b.scale, ok
	}
	y, ok = scaleUp(b.n, a.scale-b.scale)
	return a.n, y, a.scale, ok
}

func scaleUp(n int64, places uint8) (int64, bool) {
	high, low := bits.Mul64(absolute(n), powersOfTen[places])
	return n * int64(powersOfTen[places]), high == 0 && low <= math.MaxInt64
}

func absolute(n int64) uint64 { return uint64(max(n, -n)) }

// appendNumber appends a number's digits, or a timestamp's milliseconds.
func (v Value) appendNumber(dst []byte) []byte {
	switch {
	case v.text != "":
		return append(dst, v.text...)
	case v.scale == 0:
		return strconv.AppendInt(dst, v.n, 10)
	case v.n < 0:
		dst = append(dst, '-')
	}
	unit := powersOfTen[v.scale]
	dst = strconv.AppendUint(dst, absolute(v.n)/unit, 10)
	// Adding the unit keeps the fraction's leading zeros, and its 1 holds the place of the point.
	point := len(dst)
	dst = strconv.AppendUint(dst, unit+absolute(v.n)%unit, 10)
	dst[point] = '.'
	return dst
}
