package typed

import (
	"fmt"
	"slices"
)

// Kind is a class of types.
type Kind string

// The kinds.
const (
	KindUnknown   Kind = ""
	KindNull      Kind = "null" // of what is never anything else
	KindBoolean   Kind = "boolean"
	KindInt       Kind = "int"
	KindLong      Kind = "long"
	KindDecimal   Kind = "decimal"
	KindFloat     Kind = "float"
	KindDouble    Kind = "double"
	KindString    Kind = "string"
	KindBytes     Kind = "bytes"
	KindEnum      Kind = "enum"
	KindDate      Kind = "date"
	KindTimestamp Kind = "timestamp"
	KindArray     Kind = "array"
	KindMap       Kind = "map"
	KindRecord    Kind = "record"
	KindUnion     Kind = "union"
)

// Type is what is known of some values, whatever their format. Any of them may be null.
type Type struct {
	Kind Kind
	// Precision is zero for a decimal with any number of digits. Scale is also a timestamp's digits after the seconds.
	Precision, Scale int
	Items            *Type    // of an array or a map
	Members          []Member // of a record
	Open             bool     // a record may have other members too
	Branches         []Type   // of a union
	Symbols          []string // of an enum
}

// Member is a field of a record.
type Member struct {
	Name string
	Type
	Required bool // a schema allows it to be neither null nor left out
}

// Of returns the type of a kind that has no parts.
func Of(kind Kind) Type {
	if kind == KindTimestamp {
		return Type{Kind: kind, Scale: 3}
	}
	return Type{Kind: kind}
}

// ArrayOf returns the type of an array.
func ArrayOf(items Type) Type { return Type{Kind: KindArray, Items: &items} }

// DecimalOf returns the type of a decimal, which has any number of digits if these are too many.
func DecimalOf(whole, scale int) Type {
	const most = 1000
	if whole+scale > most {
		return Type{Kind: KindDecimal}
	}
	return Type{Kind: KindDecimal, Precision: max(1, whole+scale), Scale: scale}
}

// Find returns the index of a member, or -1.
func (t Type) Find(name string) int {
	return slices.IndexFunc(t.Members, func(m Member) bool { return m.Name == name })
}

// Field returns the type of a field, which is null if there can be none.
func (t Type) Field(name string) Type {
	switch i := t.Find(name); {
	case i >= 0:
		return t.Members[i].Type
	case t.Kind == KindMap:
		return *t.Items
	case t.Kind == KindUnknown, t.Open:
		return Type{}
	}
	return t.inBranches(func(branch Type) Type { return branch.Field(name) })
}

// Element returns the type of an array's elements, which is null if there can be none.
func (t Type) Element() Type {
	switch t.Kind {
	case KindArray:
		return *t.Items
	case KindUnknown:
		return t
	}
	return t.inBranches(Type.Element)
}

func (t Type) inBranches(part func(Type) Type) Type {
	found := Of(KindNull)
	for _, branch := range t.Branches {
		found = Either(found, part(branch))
	}
	return found
}

// IsNumber reports whether all the values are numbers.
func (t Type) IsNumber() bool { return t.IsWhole() || t.IsFloat() || t.Kind == KindDecimal }

// IsWhole reports whether the type is an integer's.
func (t Type) IsWhole() bool { return t.Kind == KindInt || t.Kind == KindLong }

// IsFloat reports whether the type is a binary fraction's.
func (t Type) IsFloat() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsObject reports whether the values have fields.
func (t Type) IsObject() bool { return t.Kind == KindRecord || t.Kind == KindMap }

// IsScalar reports whether the values are known to have no parts.
func (t Type) IsScalar() bool {
	return !t.IsObject() && t.Kind != KindArray && t.Kind != KindUnion && t.Kind != KindUnknown
}

// Digits returns how many digits an exact number may have before and after its point, if that is bounded.
func (t Type) Digits() (whole, scale int, ok bool) {
	switch t.Kind {
	case KindInt:
		return 10, 0, true
	case KindLong:
		return 19, 0, true
	}
	return t.Precision - t.Scale, t.Scale, t.Kind == KindDecimal && t.Precision > 0
}

// Bounded returns t, or unknown if it has too many parts. Types that share types can spell out to millions.
func (t Type) Bounded() Type {
	if t.spend(4*MaxFields) < 0 {
		return Type{}
	}
	return t
}

func (t Type) spend(room int) int {
	if room--; t.Items != nil && room >= 0 {
		room = t.Items.spend(room)
	}
	for i := 0; i < len(t.Members) && room >= 0; i++ {
		room = t.Members[i].spend(room)
	}
	for i := 0; i < len(t.Branches) && room >= 0; i++ {
		room = t.Branches[i].spend(room)
	}
	return room
}

func (t Type) String() string {
	switch {
	case t.Kind == KindDecimal && t.Precision > 0:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == KindUnknown:
		return "unknown"
	}
	return string(t.Kind)
}
