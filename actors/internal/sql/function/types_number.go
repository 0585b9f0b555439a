package function

import (
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

func numberType(v value.Value) typed.Type {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(v.Text(), "-"), ".")
	switch n, fits := v.AsInt(); {
	case strings.ContainsAny(v.Text(), "eE"):
		return typed.Of(typed.KindDouble)
	case hasPoint || !fits:
		return typed.DecimalOf(len(whole), len(fraction))
	case n == int64(int32(n)):
		return typed.Of(typed.KindInt)
	}
	return typed.Of(typed.KindLong)
}

// asNumber returns the type that arithmetic sees. Text may spell any number, so that is unknown.
func asNumber(t typed.Type) typed.Type {
	switch {
	case t.IsNumber():
		return t
	case t.Kind == typed.KindTimestamp, t.Kind == typed.KindDate, t.Kind == typed.KindNull:
		return typed.Of(typed.KindLong)
	}
	return typed.Type{}
}

// Calculated returns the type of a + b, or of another arithmetic operator's result.
func Calculated(operator string, a, b typed.Type) typed.Type {
	a, b = asNumber(a), asNumber(b)
	aWhole, aScale, aBounded := a.Digits()
	bWhole, bScale, bBounded := b.Digits()
	switch {
	case operator == "/", a.IsFloat(), b.IsFloat():
		return typed.Of(typed.KindDouble)
	case a.Kind == typed.KindUnknown, b.Kind == typed.KindUnknown:
		return typed.Type{}
	case a.IsWhole() && b.IsWhole():
		return typed.Of(typed.KindLong)
	case !aBounded || !bBounded:
		return typed.Of(typed.KindDecimal)
	case operator == "*":
		return typed.DecimalOf(aWhole+bWhole, aScale+bScale)
	case operator == "%":
		return typed.DecimalOf(aWhole, max(aScale, bScale))
	}
	return typed.DecimalOf(max(aWhole, bWhole)+1, max(aScale, bScale))
}

func sumType(args []Argument) typed.Type {
	const usualPrecision, leastRoom = 38, 10 // most databases stop at the first
	t := Calculated("%", args[0].Type, args[0].Type)
	if whole, scale, ok := t.Digits(); ok && !t.IsWhole() {
		return typed.DecimalOf(max(usualPrecision-scale, whole+leastRoom), scale)
	}
	return t
}

func roundedType(args []Argument) typed.Type {
	t := Calculated("%", args[0].Type, args[0].Type)
	whole, scale, ok := t.Digits()
	if !ok || t.IsWhole() {
		return t
	} else if len(args) == 1 {
		scale = 0
	} else if args[1].Constant != nil {
		places, _ := wholeOf(*args[1].Constant)
		scale = int(max(0, min(int64(scale), places)))
	}
	return typed.DecimalOf(whole+1, scale)
}
