package typed

import (
	"slices"
)

// Either returns a type that holds the values of all those given.
func Either(types ...Type) Type {
	all := Of(KindNull)
	for _, t := range types {
		if t.Kind == KindUnion {
			all = Either(append([]Type{all}, t.Branches...)...)
		} else {
			all = either(all, t)
		}
	}
	return all
}

// either takes a b that is no union.
func either(a, b Type) Type {
	switch {
	case a.Kind == KindUnknown, b.Kind == KindUnknown:
		return Type{}
	case a.Kind == KindNull:
		return b
	case b.Kind == KindNull:
		return a
	}
	branches := []Type{a}
	if a.Kind == KindUnion {
		branches = slices.Clone(a.Branches)
	}
	for i, branch := range branches {
		if wider, ok := widen(branch, b); ok {
			if branches[i] = wider; len(branches) == 1 {
				return wider
			}
			return Type{Kind: KindUnion, Branches: branches}
		}
	}
	return Type{Kind: KindUnion, Branches: append(branches, b)}
}

// widen joins two types whose values are shown alike: as numbers, text, arrays or objects.
func widen(a, b Type) (Type, bool) {
	switch {
	case a.IsNumber() && b.IsNumber():
		return widenNumber(a, b), true
	case a.Kind == KindArray && b.Kind == KindArray:
		return ArrayOf(Either(*a.Items, *b.Items)), true
	case a.Kind == KindRecord && b.Kind == KindRecord:
		return widenRecord(a, b), true
	case a.IsObject() && b.IsObject():
		items := Either(a.anyField(), b.anyField())
		return Type{Kind: KindMap, Items: &items}, true
	case !a.IsScalar() || !b.IsScalar() || a.IsNumber() || b.IsNumber():
		return a, false
	case a.Kind == b.Kind && slices.Equal(a.Symbols, b.Symbols):
		a.Scale = max(a.Scale, b.Scale)
		return a, true
	case a.isTime() && b.isTime():
		return Type{Kind: KindTimestamp, Scale: max(a.Scale, b.Scale)}, true
	}
	return Of(KindString), a.Kind != KindBoolean && b.Kind != KindBoolean
}

func (t Type) isTime() bool { return t.Kind == KindDate || t.Kind == KindTimestamp }

func widenNumber(a, b Type) Type {
	aWhole, aScale, aBounded := a.Digits()
	bWhole, bScale, bBounded := b.Digits()
	switch {
	case a.Kind == b.Kind && a.Kind != KindDecimal:
		return a
	case a.IsWhole() && b.IsWhole():
		return Of(KindLong)
	case aBounded && bBounded:
		return DecimalOf(max(aWhole, bWhole), max(aScale, bScale))
	case a.IsFloat() || b.IsFloat():
		return Of(KindDouble)
	}
	return Of(KindDecimal)
}

func widenRecord(a, b Type) Type {
	wider := Type{Kind: KindRecord, Open: a.Open || b.Open}
	for _, m := range slices.Concat(a.Members, b.Members) {
		if wider.Find(m.Name) < 0 {
			wider.Members = append(wider.Members, Member{Name: m.Name, Type: Either(a.Field(m.Name), b.Field(m.Name))})
		}
	}
	return wider
}

func (t Type) anyField() Type {
	if t.Kind == KindMap {
		return *t.Items
	} else if t.Open {
		return Type{}
	}
	all := Of(KindNull)
	for _, m := range t.Members {
		all = Either(all, m.Type)
	}
	return all
}
