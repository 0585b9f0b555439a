package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
)

// layout is what reading a type of message needs, worked out once.
type layout struct {
	descriptor protoreflect.MessageDescriptor
	special    special
	slots      []slot // one for each field, in order
	byNumber   map[protowire.Number]int
}

type slot struct {
	field    protoreflect.FieldDescriptor
	kind     protoreflect.Kind
	repeated bool
	label    string  // the name in JSON, and a colon
	absent   string  // what shows without it, or "" if it is required
	oneof    uint64  // a bit that it shares with the rest of its oneof, or zero
	inner    *layout // of a message
}

type layouts map[protoreflect.MessageDescriptor]*layout

func (all layouts) addAll(messages protoreflect.MessageDescriptors) {
	for i := range messages.Len() {
		all.add(messages.Get(i))
		all.addAll(messages.Get(i).Messages())
	}
}

func (all layouts) add(m protoreflect.MessageDescriptor) *layout {
	if m == nil || all[m] != nil {
		return all[m]
	}
	l := &layout{descriptor: m, special: wellKnown(m), byNumber: map[protowire.Number]int{}}
	all[m] = l
	for i := range m.Fields().Len() {
		f := m.Fields().Get(i)
		s := slot{
			field: f, kind: f.Kind(), repeated: f.Cardinality() == protoreflect.Repeated,
			label: string(typed.AppendString(nil, string(f.Name()))) + ":", absent: absent(f), inner: all.add(f.Message()),
		}
		if group := f.ContainingOneof(); group != nil && group.Fields().Len() > 1 {
			s.oneof = 1 << (group.Index() % 64) // two that share a bit only cost time
		}
		l.slots, l.byNumber[f.Number()] = append(l.slots, s), i
	}
	return l
}

func absent(f protoreflect.FieldDescriptor) string {
	switch {
	case f.Cardinality() == protoreflect.Required:
		return ""
	case f.IsMap():
		return "{}"
	case f.IsList():
		return "[]"
	case f.HasPresence():
		return "null"
	}
	shown, _ := appendScalar(nil, f, f.Default()) // only a string can fail, and this one is empty
	return string(shown)
}

// wireType returns how one value of a kind is encoded.
func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}
