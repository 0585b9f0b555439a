package protobuf

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
)

// nextField returns the field that data begins with. size includes the tag, and is negative if
// the field is damaged.
func nextField(data []byte) (number protowire.Number, typ protowire.Type, content []byte, size int) {
	number, typ, tagSize := protowire.ConsumeTag(data)
	if tagSize < 0 || number > protowire.MaxValidNumber {
		return 0, 0, nil, -1
	}
	if size = protowire.ConsumeFieldValue(number, typ, data[tagSize:]); size < 0 {
		return 0, 0, nil, -1
	}
	return number, typ, data[tagSize : tagSize+size], tagSize + size
}

// fromWire reads a scalar, which may point into data. It gives an invalid value for a message,
// and for a wrong wire type.
func fromWire(kind protoreflect.Kind, typ protowire.Type, data []byte) (v protoreflect.Value) {
	var n uint64
	switch {
	case typ != wireType(kind), kind == protoreflect.MessageKind, kind == protoreflect.GroupKind:
		return v
	case kind == protoreflect.StringKind:
		content, _ := protowire.ConsumeBytes(data)
		return protoreflect.ValueOfString(typed.View(content))
	case kind == protoreflect.BytesKind:
		content, _ := protowire.ConsumeBytes(data)
		return protoreflect.ValueOfBytes(content)
	case typ == protowire.Fixed32Type:
		bits, _ := protowire.ConsumeFixed32(data)
		n = uint64(bits)
	case typ == protowire.Fixed64Type:
		n, _ = protowire.ConsumeFixed64(data)
	default:
		n, _ = protowire.ConsumeVarint(data)
	}
	switch kind {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(n != 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n))
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(n)))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(math.Float64frombits(n))
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(int32(n))
	case protoreflect.Sint32Kind:
		return protoreflect.ValueOfInt32(int32(protowire.DecodeZigZag(n & math.MaxUint32)))
	case protoreflect.Sint64Kind:
		return protoreflect.ValueOfInt64(protowire.DecodeZigZag(n))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOfUint32(uint32(n))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOfUint64(n)
	}
	return protoreflect.ValueOfInt64(int64(n))
}
