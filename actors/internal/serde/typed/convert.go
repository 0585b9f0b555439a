package typed

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"loupe/actors/internal/serde/value"
)

// Int returns v as a signed integer of this width.
func Int(v value.Value, bits int) (int64, error) {
	if n, ok := v.AsInt(); ok && n<<(64-bits)>>(64-bits) == n {
		return n, nil
	}
	n, err := Unscaled(v, 0)
	if err != nil {
		return 0, err
	}
	if small := n.Int64(); n.IsInt64() && small<<(64-bits)>>(64-bits) == small {
		return small, nil
	}
	return 0, fmt.Errorf("the number does not fit a %d-bit integer", bits)
}

// Uint returns v as an unsigned integer of this width.
func Uint(v value.Value, bits int) (uint64, error) {
	n, err := Unscaled(v, 0)
	if err != nil {
		return 0, err
	}
	if n.Sign() < 0 || n.BitLen() > bits {
		return 0, fmt.Errorf("the number does not fit an unsigned %d-bit integer", bits)
	}
	return n.Uint64(), nil
}

var nonFinite = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

// Float returns the float of this width that is nearest to v. It refuses to change a whole number.
func Float(v value.Value, bits int) (float64, error) {
	if f, ok := nonFinite[v.Text()]; ok {
		return f, nil
	}
	number := v.AsNumber()
	if number.IsNull() {
		return 0, Expected("a number", v)
	}
	digits := number.Text()
	f, err := strconv.ParseFloat(digits, bits)
	if err != nil {
		return 0, fmt.Errorf("the number is too large for a %d-bit float", bits)
	}
	if !strings.ContainsAny(digits, ".eE") && strconv.FormatFloat(f, 'f', -1, bits) != digits && big.NewFloat(f).Text('f', 0) != digits {
		return 0, fmt.Errorf("a %d-bit float cannot hold this whole number exactly", bits)
	}
	return f, nil
}

// Bool returns v as a truth value.
func Bool(v value.Value) (bool, error) {
	if v.Kind() == value.KindText {
		v = value.Text(strings.ToLower(v.Text()))
	}
	b, ok := v.AsBool()
	if !ok {
		return false, Expected("true or false", v)
	}
	return b, nil
}

// String returns any scalar as text.
func String(v value.Value) (string, error) {
	if v.IsNull() || v.Kind() == value.KindObject || v.Kind() == value.KindArray {
		return "", Expected("text", v)
	}
	return v.Text(), nil
}

var base64Alphabet = strings.NewReplacer("-", "+", "_", "/")

// Bytes returns what v spells in base64, in either alphabet, padded or not.
func Bytes(v value.Value) ([]byte, error) {
	if v.Kind() != value.KindText {
		return nil, Expected("base64 text", v)
	}
	data, err := base64.RawStdEncoding.DecodeString(base64Alphabet.Replace(strings.TrimRight(v.Text(), "=\r\n")))
	if err != nil {
		return nil, errors.New("the text is not base64")
	}
	return data, nil
}
