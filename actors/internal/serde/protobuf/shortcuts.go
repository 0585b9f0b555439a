package protobuf

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// simpleField finds a scalar field whose last occurrence alone decides its value.
func (m Message) simpleField(name string) protoreflect.FieldDescriptor {
	f := m.descriptor.Fields().ByName(protoreflect.Name(name))
	if f == nil || f.IsList() || f.Message() != nil || f.HasDefault() || wellKnown(m.descriptor) != ordinary {
		return nil
	}
	if group := f.ContainingOneof(); group != nil && group.Fields().Len() > 1 {
		return nil
	}
	return f
}

// Lacks is true only if a top-level field is a string that cannot contain the needle.
func (m Message) Lacks(data []byte, name string, needle *typed.Needle) bool {
	f := m.simpleField(name)
	return f != nil && f.Kind() == protoreflect.StringKind && !needle.In(typed.View(data))
}

// Peek reads one top-level scalar and validates nothing else.
// The value may point into data, or into what Peek appends to scratch.
func (m Message) Peek(scratch *[]byte, data []byte, name string) (v value.Value, ok bool) {
	f := m.simpleField(name)
	if f == nil {
		return v, false
	}
	var last []byte
	var lastType protowire.Type
	for sought := f.Number(); len(data) > 0; {
		number, typ, tagSize := protowire.ConsumeTag(data)
		if tagSize < 0 {
			return v, false
		}
		size := protowire.ConsumeFieldValue(number, typ, data[tagSize:])
		if size < 0 {
			return v, false
		}
		if number == sought {
			last, lastType = data[tagSize:tagSize+size], typ
		}
		data = data[tagSize+size:]
	}
	if last == nil && f.HasPresence() {
		return value.Null(), true
	}
	content := f.Default()
	if last != nil {
		content = fromWire(f.Kind(), lastType, last)
	}
	if !content.IsValid() {
		return v, false
	}
	if f.Kind() == protoreflect.StringKind {
		return value.Text(content.String()), true
	}
	start := len(*scratch)
	*scratch, _ = appendScalar(*scratch, f, content) // only a string can fail
	return typed.FromJSON(typed.View((*scratch)[start:])), true
}

// fromWire reads the common kinds. It gives an invalid value for the rest, and for a wrong wire type.
func fromWire(kind protoreflect.Kind, typ protowire.Type, data []byte) (v protoreflect.Value) {
	switch {
	case typ == protowire.BytesType && kind == protoreflect.StringKind:
		content, _ := protowire.ConsumeBytes(data)
		return protoreflect.ValueOfString(typed.View(content))
	case typ == protowire.Fixed64Type && kind == protoreflect.DoubleKind:
		bits, _ := protowire.ConsumeFixed64(data)
		return protoreflect.ValueOfFloat64(math.Float64frombits(bits))
	case typ == protowire.Fixed32Type && kind == protoreflect.FloatKind:
		bits, _ := protowire.ConsumeFixed32(data)
		return protoreflect.ValueOfFloat32(math.Float32frombits(bits))
	case typ != protowire.VarintType:
		return v
	}
	switch n, _ := protowire.ConsumeVarint(data); kind {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(n != 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n))
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(n))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOfInt64(int64(n))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOfUint32(uint32(n))
	case protoreflect.Uint64Kind:
		return protoreflect.ValueOfUint64(n)
	}
	return v
}
