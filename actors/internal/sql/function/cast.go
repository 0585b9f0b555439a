package function

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var typeSyntax = regexp.MustCompile(`^\s*([a-z]+(?: precision)?)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?\s*$`)

// castKinds has no float, since a cast keeps all of a number's digits.
var castKinds = map[string]typed.Kind{
	"string": typed.KindString, "text": typed.KindString, "varchar": typed.KindString, "char": typed.KindString,
	"int": typed.KindInt, "integer": typed.KindInt, "long": typed.KindLong, "bigint": typed.KindLong,
	"float": typed.KindDouble, "double": typed.KindDouble, "double precision": typed.KindDouble, "real": typed.KindDouble,
	"decimal": typed.KindDecimal, "numeric": typed.KindDecimal, "boolean": typed.KindBoolean, "bool": typed.KindBoolean,
	"timestamp": typed.KindTimestamp, "datetime": typed.KindTimestamp, "date": typed.KindDate,
}

func parseType(typeName string) (kind typed.Kind, size, scale string) {
	if parts := typeSyntax.FindStringSubmatch(strings.ToLower(typeName)); parts != nil {
		return castKinds[parts[1]], parts[2], parts[3]
	}
	return typed.KindUnknown, "", ""
}

// Cast returns the conversion to a type, named in any case. What does not convert gives null.
func Cast(typeName string) (func(value.Value) value.Value, error) {
	switch kind, size, scale := parseType(typeName); kind {
	case typed.KindString:
		return castText, nil
	case typed.KindInt:
		return castInt, nil
	case typed.KindLong:
		return castLong, nil
	case typed.KindDouble:
		return castNumber, nil
	case typed.KindDecimal:
		return castDecimal(size, scale)
	case typed.KindBoolean:
		return castBool, nil
	case typed.KindTimestamp:
		return castTimestamp, nil
	case typed.KindDate:
		return castDate, nil
	}
	return nil, message.Invalid.Errorf(
		"there is no type %q; use string, int, long, double, decimal(p,s), boolean, timestamp or date", typeName)
}

func castText(v value.Value) value.Value {
	switch {
	case v.IsNull():
		return value.Null()
	case v.Kind() == value.KindText:
		return v
	}
	return value.Text(v.Text())
}

func castNumber(v value.Value) value.Value {
	if v.Kind() == value.KindBool {
		if b, _ := v.AsBool(); b {
			return value.Int(1)
		}
		return value.Int(0)
	}
	if number := typedNumber(v); !number.IsNull() {
		return number
	}
	return v.AsTimestamp().AsNumber()
}

var numberSyntax = regexp.MustCompile(`^\s*(?:(-)|\+)?([0-9]*)(?:(\.[0-9]+)|\.)?([eE][-+]?[0-9]+)?\s*$`)

// typedNumber is Value.AsNumber that also reads numbers as people type them: ' 7', '+7', '007', '.5' and '5.'.
func typedNumber(v value.Value) value.Value {
	if number := v.AsNumber(); !number.IsNull() || v.Kind() != value.KindText {
		return number
	}
	parts := numberSyntax.FindStringSubmatch(v.Text())
	if parts == nil || parts[2]+parts[3] == "" {
		return value.Null()
	}
	return value.Number(parts[1] + cmp.Or(strings.TrimLeft(parts[2], "0"), "0") + parts[3] + parts[4])
}

func castLong(v value.Value) value.Value {
	if n, ok := wholeOf(castNumber(v)); ok {
		return value.Int(n)
	}
	return value.Null()
}

func castInt(v value.Value) value.Value {
	if n, ok := castLong(v).AsInt(); ok && math.MinInt32 <= n && n <= math.MaxInt32 {
		return value.Int(n)
	}
	return value.Null()
}

func castDecimal(precisionText, scaleText string) (func(value.Value) value.Value, error) {
	if precisionText == "" {
		return castNumber, nil
	}
	precision, _ := strconv.Atoi(precisionText)
	scale, _ := strconv.Atoi(scaleText) // 0 if it is left out
	if precision < 1 || precision > maxPlaces || scale > precision {
		return nil, message.Invalid.Errorf("decimal(p,s) needs a p from 1 to %d, and an s no greater than p", maxPlaces)
	}
	context := apd.BaseContext.WithPrecision(uint32(precision))
	return func(v value.Value) value.Value {
		var d apd.Decimal
		if !round(castNumber(v), int64(scale), apd.RoundHalfUp).ToDecimal(&d) {
			return value.Null()
		}
		if _, err := context.Quantize(&d, &d, -int32(scale)); err != nil {
			return value.Null()
		}
		return value.Number(d.Text('f'))
	}, nil
}

func castBool(v value.Value) value.Value {
	switch strings.ToLower(strings.TrimSpace(v.Text())) {
	case "true", "t", "yes", "y":
		return value.Bool(true)
	case "false", "f", "no", "n":
		return value.Bool(false)
	}
	if order, ok := value.Compare(v.AsNumber(), value.Int(0)); ok {
		return value.Bool(order != 0)
	}
	return value.Null()
}

func castTimestamp(v value.Value) value.Value {
	if t, ok := timeOf(v); ok {
		return value.Time(t)
	}
	return value.Null()
}

func castDate(v value.Value) value.Value {
	if t, ok := timeOf(v); ok {
		return value.Time(t.Truncate(24 * time.Hour))
	}
	return value.Null()
}
