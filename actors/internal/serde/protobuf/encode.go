package protobuf

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// Append encodes v. It takes what AppendJSON shows, and converts scalars where nothing is lost.
// The caller bounds how deep v nests.
func (m Message) Append(dst []byte, v value.Value) ([]byte, error) {
	filled := dynamicpb.NewMessage(m.descriptor)
	if err := fillMessage(filled, v); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, filled)
}

func fillMessage(m protoreflect.Message, v value.Value) error {
	if known := wellKnown(m.Descriptor()); known != ordinary {
		return known.fill(m, v)
	}
	if v.Kind() != value.KindObject {
		return typed.Expected("an object", v)
	}
	fields := m.Descriptor().Fields()
	given := make([]bool, fields.Len())
	for name, content := range v.Fields() {
		f := fields.ByName(protoreflect.Name(name))
		if f == nil {
			f = fields.ByJSONName(name)
		}
		switch {
		case f == nil:
			return typed.InField(name, typed.ErrUnknownField)
		case given[f.Index()]:
			return typed.InField(name, typed.ErrRepeated)
		}
		given[f.Index()] = true
		if err := fillField(m, f, content); err != nil {
			return typed.InField(name, err)
		}
	}
	for i := range fields.Len() {
		if f := fields.Get(i); f.Cardinality() == protoreflect.Required && !m.Has(f) {
			if !f.HasDefault() {
				return typed.InField(string(f.Name()), typed.ErrRequired)
			}
			m.Set(f, f.Default())
		}
	}
	return nil
}

func fillField(m protoreflect.Message, f protoreflect.FieldDescriptor, v value.Value) error {
	switch group := f.ContainingOneof(); {
	case v.IsNull():
		return nil
	case f.IsMap():
		return fillMap(m.Mutable(f).Map(), f, v)
	case f.IsList():
		return fillList(m.Mutable(f).List(), f, v)
	case group != nil && m.WhichOneof(group) != nil:
		return fmt.Errorf("%s is given too, and oneof %s takes only one", m.WhichOneof(group).Name(), group.Name())
	}
	content, err := single(f, v)
	if err == nil {
		m.Set(f, content)
	}
	return err
}

func fillList(list protoreflect.List, f protoreflect.FieldDescriptor, v value.Value) error {
	if v.Kind() != value.KindArray {
		return typed.Expected("an array", v)
	}
	for item := range v.Elements() {
		content, err := single(f, item)
		if err != nil {
			return typed.InElement(list.Len(), err)
		}
		list.Append(content)
	}
	return nil
}

func fillMap(entries protoreflect.Map, f protoreflect.FieldDescriptor, v value.Value) error {
	if v.Kind() != value.KindObject {
		return typed.Expected("an object", v)
	}
	for name, item := range v.Fields() {
		key, err := scalar(f.MapKey(), value.Text(name))
		if err == nil && entries.Has(key.MapKey()) {
			err = typed.ErrRepeated
		}
		var content protoreflect.Value
		if err == nil {
			content, err = single(f.MapValue(), item)
		}
		if err != nil {
			return typed.InElement(entries.Len(), err) // a map's key is content
		}
		entries.Set(key.MapKey(), content)
	}
	return nil
}

func single(f protoreflect.FieldDescriptor, v value.Value) (protoreflect.Value, error) {
	if f.Message() == nil {
		return scalar(f, v)
	}
	m := dynamicpb.NewMessage(f.Message())
	return protoreflect.ValueOfMessage(m), fillMessage(m, v)
}

func scalar(f protoreflect.FieldDescriptor, v value.Value) (protoreflect.Value, error) {
	switch f.Kind() {
	case protoreflect.BoolKind:
		b, err := typed.Bool(v)
		return protoreflect.ValueOfBool(b), err
	case protoreflect.StringKind:
		text, err := typed.String(v)
		return protoreflect.ValueOfString(text), err
	case protoreflect.BytesKind:
		data, err := typed.Bytes(v)
		return protoreflect.ValueOfBytes(data), err
	case protoreflect.FloatKind:
		x, err := typed.Float(v, 32)
		return protoreflect.ValueOfFloat32(float32(x)), err
	case protoreflect.DoubleKind:
		x, err := typed.Float(v, 64)
		return protoreflect.ValueOfFloat64(x), err
	case protoreflect.EnumKind:
		return symbol(f.Enum(), v)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := typed.Uint(v, 32)
		return protoreflect.ValueOfUint32(uint32(n)), err
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, err := typed.Uint(v, 64)
		return protoreflect.ValueOfUint64(n), err
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		n, err := typed.Int(v, 32)
		return protoreflect.ValueOfInt32(int32(n)), err
	}
	n, err := typed.Int(v, 64)
	return protoreflect.ValueOfInt64(n), err
}

func symbol(enum protoreflect.EnumDescriptor, v value.Value) (protoreflect.Value, error) {
	if named := enum.Values().ByName(protoreflect.Name(v.Text())); named != nil {
		return protoreflect.ValueOfEnum(named.Number()), nil
	}
	n, err := typed.Int(v, 32)
	if err != nil {
		err = fmt.Errorf("expected a name or a number of the enum %s", enum.FullName())
	}
	return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), err
}
