package value

import (
	"math"

	"github.com/cockroachdb/apd/v3"
)

const (
	// maxDigits bounds an operand's length and exponent, and with them the cost of one operation.
	maxDigits = 1000
	// quotientDigits is the precision of IEEE 754 decimal128.
	quotientDigits = 34
)

var (
	// exact has room for any sum, product or remainder of operands within maxDigits.
	exact    = apd.BaseContext.WithPrecision(4 * maxDigits)
	quotient = apd.BaseContext.WithPrecision(quotientDigits)
)

// Add returns a + b. Like all arithmetic, it gives null unless both convert to numbers.
func Add(a, b Value) Value {
	if x, y, scale, ok := align(a, b); ok && (x+y > x) == (y > 0) {
		return short(x+y, scale)
	}
	return calculate(exact.Add, a, b)
}

// Subtract returns a - b.
func Subtract(a, b Value) Value {
	if x, y, scale, ok := align(a, b); ok && (x-y < x) == (y > 0) {
		return short(x-y, scale)
	}
	return calculate(exact.Sub, a, b)
}

// Multiply returns a × b.
func Multiply(a, b Value) Value {
	if a.fitsInt32() && b.fitsInt32() && a.scale+b.scale <= maxScale {
		return short(a.n*b.n, a.scale+b.scale)
	}
	return calculate(exact.Mul, a, b)
}

// Divide returns a ÷ b, or null if b is zero. Integers are not truncated: 7 ÷ 2 is 3.5.
// The result is rounded to 34 significant digits unless it is a whole number.
func Divide(a, b Value) Value {
	if a.isInt && b.isInt && b.n > 0 && a.n%b.n == 0 {
		return Int(a.n / b.n)
	}
	return calculate(divide, a, b)
}

func divide(result, x, y *apd.Decimal) (apd.Condition, error) {
	if _, err := exact.Rem(result, x, y); err == nil && result.IsZero() {
		return exact.QuoInteger(result, x, y)
	}
	condition, err := quotient.Quo(result, x, y)
	result.Reduce(result)
	return condition, err
}

// Remainder returns what is left of a after dividing by b, with the sign of a, or null if b is zero.
func Remainder(a, b Value) Value {
	if a.isInt && b.isInt && b.n != 0 {
		return Int(a.n % b.n)
	}
	return calculate(exact.Rem, a, b)
}

func (v Value) fitsInt32() bool { return v.isShort() && math.MinInt32 <= v.n && v.n <= math.MaxInt32 }

func calculate(operation func(result, x, y *apd.Decimal) (apd.Condition, error), a, b Value) Value {
	var result, x, y apd.Decimal
	if !a.ToDecimal(&x) || !b.ToDecimal(&y) {
		return Null()
	}
	if _, err := operation(&result, &x, &y); err != nil {
		return Null()
	}
	return Decimal(&result)
}

// Decimal returns the number d, which must be finite, written without an exponent.
func Decimal(d *apd.Decimal) Value {
	if d.IsZero() {
		return Int(0)
	}
	return Number(d.Text('f'))
}

// ToDecimal sets d to v. It reports false unless v converts to a number that arithmetic accepts.
func (v Value) ToDecimal(d *apd.Decimal) bool {
	number := v.AsNumber()
	if number.isShort() {
		d.SetFinite(number.n, -int32(number.scale))
		return true
	}
	if number.IsNull() || len(number.text) > maxDigits {
		return false
	}
	_, _, err := d.SetString(number.text)
	return err == nil && -maxDigits <= d.Exponent && d.Exponent <= maxDigits
}
