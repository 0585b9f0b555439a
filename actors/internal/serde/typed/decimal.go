package typed

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
)

// maxDigits bounds the cost of one decimal. Databases stop at about a thousand.
const maxDigits = 4096

var errLongDecimal = fmt.Errorf("a number has more than %d digits", maxDigits)

// AppendDecimal appends unscaled × 10^-scale. unscaled is big-endian two's complement.
func AppendDecimal(dst, unscaled []byte, scale int) ([]byte, error) {
	if len(unscaled) > maxDigits {
		return nil, errLongDecimal
	}
	var room [20]byte
	var digits []byte
	negative := len(unscaled) > 0 && unscaled[0] >= 0x80
	if len(unscaled) <= 8 {
		var n int64
		if negative {
			n = -1
		}
		for _, b := range unscaled {
			n = n<<8 | int64(b)
		}
		digits = strconv.AppendInt(room[:0], n, 10)
	} else {
		n := new(big.Int).SetBytes(unscaled)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		digits = n.Append(nil, 10)
	}
	if negative {
		dst, digits = append(dst, '-'), digits[1:]
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...), nil
	case scale < 0 || scale > maxDigits:
		return strconv.AppendInt(append(append(dst, digits...), 'e'), -int64(scale), 10), nil
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...), nil
	default:
		return append(append(append(dst, "0."...), strings.Repeat("0", -whole)...), digits...), nil
	}
}

// Decimal returns v as unscaled × 10^-scale, with the digits that it was written with.
func Decimal(v value.Value) (unscaled *big.Int, scale int, err error) {
	number := v.AsNumber()
	if number.IsNull() {
		return nil, 0, Expected("a number", v)
	}
	if len(number.Text()) > maxDigits {
		return nil, 0, errLongDecimal
	}
	d, _, err := apd.NewFromString(number.Text())
	if err != nil {
		return nil, 0, errLongDecimal
	}
	if unscaled = d.Coeff.MathBigInt(); d.Negative {
		unscaled.Neg(unscaled)
	}
	return unscaled, -int(d.Exponent), nil
}

// CheckLength refuses a number that is too long to work with once its exponent is spelt out.
func CheckLength(number value.Value) error {
	_, scale, err := Decimal(number)
	if err == nil && max(scale, -scale) > maxDigits {
		return errLongDecimal
	}
	return err
}

// Unscaled returns v × 10^scale, if that is a whole number.
func Unscaled(v value.Value, scale int) (*big.Int, error) {
	n, has, err := Decimal(v)
	if err != nil {
		return nil, err
	}
	shift := max(scale-has, has-scale)
	if shift > maxDigits {
		return nil, errLongDecimal
	}
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(shift)), nil)
	if has <= scale {
		return n.Mul(n, factor), nil
	}
	switch _, rest := n.QuoRem(n, factor, new(big.Int)); {
	case rest.Sign() == 0:
		return n, nil
	case scale == 0:
		return nil, errors.New("expected a whole number, got a fraction")
	}
	return nil, fmt.Errorf("the number has more than %d decimal places", scale)
}

// Precision counts the digits of n.
func Precision(n *big.Int) int { return len(strings.TrimPrefix(n.String(), "-")) }

// TwosComplement returns n big-endian, in as few bytes as hold it and at least size.
func TwosComplement(n *big.Int, size int) []byte {
	magnitude := n
	if n.Sign() < 0 {
		magnitude = new(big.Int).Not(n)
	}
	data := magnitude.FillBytes(make([]byte, max(size, magnitude.BitLen()/8+1)))
	if n.Sign() < 0 {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	return data
}
