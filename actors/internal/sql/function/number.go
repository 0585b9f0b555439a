package function

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
)

const (
	// maxPlaces bounds the digits that rounding and powers may ask for, as arithmetic bounds its operands.
	maxPlaces = 1000
	// maxPowerBits is twice the bits in maxPlaces digits, because a base's bit length may be twice its logarithm.
	maxPowerBits = 2 * 3322
)

// rootContext has the precision of division.
var rootContext = apd.BaseContext.WithPrecision(34)

var numberFunctions = []*Scalar{
	define("ABS(x)", "number", "x without its sign", strict(abs)),
	define("SIGN(x)", "number", "-1, 0 or 1", strict(sign)),
	define("CEIL(x)", "number", "x rounded up", rounding(apd.RoundCeiling), "CEILING"),
	define("FLOOR(x)", "number", "x rounded down", rounding(apd.RoundFloor)),
	define("ROUND(x[, places])", "number", "x rounded, with halves away from zero", rounding(apd.RoundHalfUp)),
	define("TRUNC(x[, places])", "number", "x rounded towards zero", rounding(apd.RoundDown)),
	define("MOD(x, y)", "number", "The remainder of x / y, with the sign of x",
		strict(func(args []value.Value) value.Value { return value.Remainder(args[0], args[1]) })),
	define("POW(x, y)", "number", "x to the power y", strict(power), "POWER"),
	define("SQRT(x)", "number", "The square root", root(rootContext.Sqrt)),
	define("CBRT(x)", "number", "The cube root", root(rootContext.Cbrt)),
	define("EXP(x)", "number", "e to the power x", onFloat(math.Exp)),
	define("LN(x)", "number", "The natural logarithm", onFloat(math.Log)),
	define("LOG([base, ]x)", "number", "The logarithm, to base 10 by default", strict(anyLogarithm)),
	define("LOG10(x)", "number", "The logarithm to base 10", onFloat(func(x float64) float64 { return logarithm(10, x) })),
	define("LOG2(x)", "number", "The logarithm to base 2", onFloat(math.Log2)),
	define("SIN(x)", "number", "The sine of x radians", onFloat(math.Sin)),
	define("COS(x)", "number", "The cosine of x radians", onFloat(math.Cos)),
	define("TAN(x)", "number", "The tangent of x radians", onFloat(math.Tan)),
	define("ASIN(x)", "number", "The arc sine, in radians", onFloat(math.Asin)),
	define("ACOS(x)", "number", "The arc cosine, in radians", onFloat(math.Acos)),
	define("ATAN(x)", "number", "The arc tangent, in radians", onFloat(math.Atan)),
	define("ATAN2(y, x)", "number", "The angle of the point (x, y), in radians",
		strict(func(args []value.Value) value.Value {
			return fromFloat(math.Atan2(floatOf(args[0]), floatOf(args[1])), 64)
		})),
	define("DEGREES(x)", "number", "x radians in degrees", onFloat(func(x float64) float64 { return x * (180 / math.Pi) })),
	define("RADIANS(x)", "number", "x degrees in radians", onFloat(func(x float64) float64 { return x * (math.Pi / 180) })),
	define("PI()", "number", "π", strict(func([]value.Value) value.Value { return fromFloat(math.Pi, 64) })),
	volatile(define("RANDOM()", "number", "A random number, at least 0 and below 1",
		strict(func([]value.Value) value.Value { return fromFloat(rand.Float64(), 64) }))),
}

func abs(args []value.Value) value.Value {
	number := args[0].AsNumber()
	if number.IsNull() {
		return number
	}
	return value.Number(strings.TrimPrefix(number.Text(), "-"))
}

func sign(args []value.Value) value.Value {
	if order, ok := value.Compare(args[0].AsNumber(), value.Int(0)); ok {
		return value.Int(int64(order))
	}
	return value.Null()
}

func rounding(mode apd.Rounder) binder {
	return strict(func(args []value.Value) value.Value {
		if places, ok := wholeOf(optional(args, 1, value.Int(0))); ok {
			return round(args[0], places, mode)
		}
		return value.Null()
	})
}

// round keeps at most so many decimal places. Negative places round to tens, hundreds and so on.
func round(v value.Value, places int64, mode apd.Rounder) value.Value {
	if n, ok := v.AsInt(); ok && places >= 0 {
		return value.Int(n)
	}
	var d apd.Decimal
	if !v.ToDecimal(&d) || places < -maxPlaces {
		return value.Null()
	}
	if -int64(d.Exponent) <= places {
		return value.Decimal(&d)
	}
	// apd's Quantize gives zero whenever every digit is dropped, whatever the mode.
	var unit, rest apd.BigInt
	unit.Exp(apd.NewBigInt(10), apd.NewBigInt(-int64(d.Exponent)-places), nil)
	d.Coeff.QuoRem(&d.Coeff, &unit, &rest)
	if rest.Sign() != 0 && mode.ShouldAddOne(&d.Coeff, d.Negative, rest.Lsh(&rest, 1).Cmp(&unit)) {
		d.Coeff.Add(&d.Coeff, apd.NewBigInt(1))
	}
	d.Exponent = -int32(places)
	return value.Decimal(&d)
}

// wholeOf reads a count or a position, dropping any fraction.
func wholeOf(v value.Value) (int64, bool) { return round(v, 0, apd.RoundDown).AsInt() }

func power(args []value.Value) value.Value {
	if result := exactPower(args[0], args[1]); !result.IsNull() {
		return result
	}
	x, y := floatOf(args[0]), floatOf(args[1])
	if math.IsNaN(x) || math.IsNaN(y) { // math.Pow has answers for some of these
		return value.Null()
	}
	return fromFloat(math.Pow(x, y), 64)
}

// exactPower gives null unless the exponent is whole and the result is of a size that arithmetic can afford.
func exactPower(base, exponent value.Value) value.Value {
	var d apd.Decimal
	n, ok := wholeOf(exponent)
	if !ok || value.Order(value.Int(n), exponent.AsNumber()) != 0 || !base.ToDecimal(&d) {
		return value.Null()
	}
	d.Reduce(&d)
	if d.Exponent == 0 && d.Coeff.BitLen() == 1 {
		n %= 2 // the base is 1 or -1
	}
	times := max(n, -n)
	if times < 0 || times > maxPowerBits || times*int64(d.Coeff.BitLen()) > maxPowerBits ||
		times*int64(max(d.Exponent, -d.Exponent)) > maxPlaces {
		return value.Null()
	}
	d.Coeff.Exp(&d.Coeff, apd.NewBigInt(times), nil)
	d.Exponent *= int32(times)
	d.Negative = d.Negative && times%2 == 1
	if n < 0 {
		return value.Divide(value.Int(1), value.Decimal(&d))
	}
	return value.Decimal(&d)
}

func root(operation func(result, x *apd.Decimal) (apd.Condition, error)) binder {
	return strict(func(args []value.Value) value.Value {
		var result, x apd.Decimal
		if !args[0].ToDecimal(&x) {
			return value.Null()
		}
		if _, err := operation(&result, &x); err != nil {
			return value.Null()
		}
		result.Reduce(&result)
		return value.Decimal(&result)
	})
}

func anyLogarithm(args []value.Value) value.Value {
	base := 10.0
	if len(args) == 2 {
		base = floatOf(args[0])
	}
	return fromFloat(logarithm(base, floatOf(args[len(args)-1])), 64)
}

// logarithm is whole for a whole power of the base, where dividing alone makes LOG(1000) 2.9999999999999996.
func logarithm(base, x float64) float64 {
	if base <= 0 {
		return math.NaN()
	}
	result := math.Log(x) / math.Log(base)
	if whole := math.Round(result); math.Pow(base, whole) == x {
		return whole
	}
	return result
}

func onFloat(f func(float64) float64) binder {
	return strict(func(args []value.Value) value.Value { return fromFloat(f(floatOf(args[0])), 64) })
}

// floatOf gives NaN for what is not a number or is too large for a float.
func floatOf(v value.Value) float64 {
	f, err := strconv.ParseFloat(v.AsNumber().Text(), 64)
	if err != nil {
		return math.NaN()
	}
	return f
}

// fromFloat returns the shortest decimal that identifies f, or null if f is not finite.
func fromFloat(f float64, bitSize int) value.Value {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return value.Null()
	case size == 0:
		return value.Int(0)
	case size < 1e-6 || size >= 1e21:
		return value.Number(strconv.FormatFloat(f, 'e', -1, bitSize))
	}
	return value.Number(strconv.FormatFloat(f, 'f', -1, bitSize))
}
