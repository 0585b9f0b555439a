package protobuf

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"loupe/actors/internal/serde/typed"
)

var errMalformed = errors.New("the bytes do not fit the Protobuf schema")

// AppendJSON validates data and appends it to dst as JSON.
func (m Message) AppendJSON(dst, data []byte) ([]byte, error) {
	var spare [64]span
	if d := m.decoder(dst, data); d.direct(m.layout, data, m.nesting, spare[:]) {
		return d.out, nil
	}
	return m.appendByLibrary(dst, data)
}

func (m Message) appendByLibrary(dst, data []byte) ([]byte, error) {
	decoded := dynamicpb.NewMessage(m.descriptor)
	if err := m.unmarshal(data, decoded); err != nil {
		return nil, err
	}
	// Unknown fields are normal, but a message with nothing else is of some other type.
	if len(data) > 0 && len(decoded.GetUnknown()) == len(data) {
		return nil, errMalformed
	}
	d := m.decoder(dst, data)
	err := d.message(decoded, m.nesting)
	return d.out, err
}

func (m Message) unmarshal(data []byte, into proto.Message) (err error) {
	defer func() {
		if recover() != nil { // the library panics on a map entry that gives its key again as another type
			err = errMalformed
		}
	}()
	// A level of JSON takes up to three of Protobuf, so this only guards the stack.
	switch err := (proto.UnmarshalOptions{RecursionLimit: 3*m.nesting + 3}).Unmarshal(data, into); {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "recursion depth"): // the library exports no such error
		return typed.TooDeep("record", m.nesting)
	}
	return errMalformed
}

type decoder struct {
	out     []byte
	maxOut  int
	nesting int
}

func (m Message) decoder(dst, data []byte) decoder {
	return decoder{out: dst, maxOut: len(dst) + typed.MaxShown(len(data)), nesting: m.nesting}
}

// message shows a message that may nest room levels deep.
func (d *decoder) message(m protoreflect.Message, room int) (err error) {
	if len(d.out) > d.maxOut {
		return typed.ErrTooLarge
	}
	if known := wellKnown(m.Descriptor()); known != ordinary {
		d.out, err = known.show(d.out, m)
		return err
	}
	if room <= 0 {
		return typed.TooDeep("record", d.nesting)
	}
	d.out = append(d.out, '{')
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		d.out = append(typed.AppendString(typed.Separate(d.out), string(f.Name())), ':')
		switch {
		case f.HasPresence() && !m.Has(f):
			d.out = append(d.out, "null"...)
		case f.Cardinality() != protoreflect.Repeated:
			err = d.single(f, m.Get(f), room-1)
		case room <= 1:
			err = typed.TooDeep("record", d.nesting)
		case f.IsMap():
			err = d.entries(f.MapValue(), m.Get(f).Map(), room-2)
		default:
			err = d.list(f, m.Get(f).List(), room-2)
		}
		if err != nil {
			return err
		}
	}
	d.out = append(d.out, '}')
	return nil
}

func (d *decoder) list(f protoreflect.FieldDescriptor, list protoreflect.List, room int) error {
	d.out = append(d.out, '[')
	for i := range list.Len() {
		d.out = typed.Separate(d.out)
		if err := d.single(f, list.Get(i), room); err != nil {
			return err
		}
	}
	d.out = append(d.out, ']')
	return nil
}

// entries sorts by key, so that a record always looks the same.
func (d *decoder) entries(f protoreflect.FieldDescriptor, entries protoreflect.Map, room int) error {
	byKey := make(map[string]protoreflect.Value, entries.Len())
	for key, v := range entries.Range {
		byKey[key.String()] = v
	}
	d.out = append(d.out, '{')
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if !utf8.ValidString(key) {
			return typed.ErrNotUTF8
		}
		d.out = append(typed.AppendString(typed.Separate(d.out), key), ':')
		if err := d.single(f, byKey[key], room); err != nil {
			return err
		}
	}
	d.out = append(d.out, '}')
	return nil
}

func (d *decoder) single(f protoreflect.FieldDescriptor, v protoreflect.Value, room int) (err error) {
	if f.Message() != nil {
		return d.message(v.Message(), room)
	}
	d.out, err = appendScalar(d.out, f, v)
	return err
}

func appendScalar(dst []byte, f protoreflect.FieldDescriptor, v protoreflect.Value) ([]byte, error) {
	switch f.Kind() {
	case protoreflect.BoolKind:
		return strconv.AppendBool(dst, v.Bool()), nil
	case protoreflect.StringKind:
		if !utf8.ValidString(v.String()) {
			return nil, typed.ErrNotUTF8
		}
		return typed.AppendString(dst, v.String()), nil
	case protoreflect.BytesKind:
		return typed.AppendBytes(dst, v.Bytes()), nil
	case protoreflect.FloatKind:
		return typed.AppendFloat(dst, v.Float(), 32), nil
	case protoreflect.DoubleKind:
		return typed.AppendFloat(dst, v.Float(), 64), nil
	case protoreflect.EnumKind:
		if symbol := f.Enum().Values().ByNumber(v.Enum()); symbol != nil {
			return typed.AppendString(dst, string(symbol.Name())), nil
		}
		return strconv.AppendInt(dst, int64(v.Enum()), 10), nil
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return strconv.AppendUint(dst, v.Uint(), 10), nil
	}
	return strconv.AppendInt(dst, v.Int(), 10), nil
}
