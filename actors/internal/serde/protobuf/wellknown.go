package protobuf

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// special is a type of message that shows as a plain value.
type special uint8

const (
	ordinary special = iota
	wrapper
	timestamp
	decimal
	date
	freeJSON
)

var specials = map[protoreflect.FullName]struct {
	special special
	kinds   string // of its fields
}{
	"google.protobuf.Timestamp":   {timestamp, "int64 int32"},
	"google.protobuf.BoolValue":   {wrapper, "bool"},
	"google.protobuf.BytesValue":  {wrapper, "bytes"},
	"google.protobuf.DoubleValue": {wrapper, "double"},
	"google.protobuf.FloatValue":  {wrapper, "float"},
	"google.protobuf.Int32Value":  {wrapper, "int32"},
	"google.protobuf.Int64Value":  {wrapper, "int64"},
	"google.protobuf.StringValue": {wrapper, "string"},
	"google.protobuf.UInt32Value": {wrapper, "uint32"},
	"google.protobuf.UInt64Value": {wrapper, "uint64"},
	"google.protobuf.Struct":      {freeJSON, ""},
	"google.protobuf.ListValue":   {freeJSON, ""},
	"google.protobuf.Value":       {freeJSON, ""},
	"google.type.Date":            {date, "int32 int32 int32"},
	"confluent.type.Decimal":      {decimal, "bytes uint32 int32"},
}

// wellKnown checks the shape as well as the name, since any schema may use any name.
func wellKnown(m protoreflect.MessageDescriptor) special {
	known := specials[m.FullName()]
	switch known.special {
	case ordinary:
		return ordinary
	case freeJSON:
		if m.ParentFile().Path() != structFile {
			return ordinary
		}
		return freeJSON
	}
	fields, i := m.Fields(), 0
	for kind := range strings.FieldsSeq(known.kinds) {
		if i == fields.Len() || fields.Get(i).IsList() || fields.Get(i).Kind().String() != kind {
			return ordinary
		}
		i++
	}
	return known.special
}

// The seconds at which years 1 and 10000 begin, between which Protobuf's timestamps lie.
const firstSecond, endSecond = -62135596800, 253402300800

var errTimestampRange = errors.New("a Timestamp is outside the years 1 to 9999")

// parts are the fields of a special message.
type parts [3]protoreflect.Value

func (s special) partCount() int { return [...]int{wrapper: 1, timestamp: 2, decimal: 3, date: 3}[s] }

func (s special) show(dst []byte, m protoreflect.Message) ([]byte, error) {
	if s == freeJSON {
		shown, err := protojson.Marshal(m.Interface())
		if err != nil {
			return nil, errMalformed
		}
		return value.FromJSON(string(shown)).AppendJSON(dst), nil // the library spaces its output at random
	}
	var held parts
	fields := m.Descriptor().Fields()
	for i := range s.partCount() {
		held[i] = m.Get(fields.Get(i))
	}
	return s.showParts(dst, fields.Get(0), held)
}

func (s special) showParts(dst []byte, first protoreflect.FieldDescriptor, part parts) ([]byte, error) {
	switch s {
	case timestamp:
		seconds, nanos := part[0].Int(), part[1].Int()
		if seconds < firstSecond || seconds >= endSecond {
			return nil, errTimestampRange
		}
		digits := 9
		if nanos%1e6 == 0 {
			digits = 3
		} else if nanos%1e3 == 0 {
			digits = 6
		}
		return append(typed.AppendInstant(append(dst, '"'), time.Unix(seconds, nanos), digits), `Z"`...), nil
	case date:
		return fmt.Appendf(dst, `"%04d-%02d-%02d"`, part[0].Int(), part[1].Int(), part[2].Int()), nil
	case decimal:
		return typed.AppendDecimal(dst, part[0].Bytes(), int(part[2].Int()))
	}
	return appendScalar(dst, first, part[0])
}

// fill undoes show.
func (s special) fill(m protoreflect.Message, v value.Value) error {
	fields := m.Descriptor().Fields()
	set := func(parts ...any) {
		for i, part := range parts {
			m.Set(fields.Get(i), protoreflect.ValueOf(part))
		}
	}
	switch s {
	case timestamp:
		t, err := typed.Instant(v)
		if err == nil && (t.Unix() < firstSecond || t.Unix() >= endSecond) {
			return errTimestampRange
		}
		set(t.Unix(), int32(t.Nanosecond()))
		return err
	case date:
		// A Date may leave its year, month or day as zero.
		var year, month, day uint16
		if _, err := fmt.Sscanf(v.Text()+"\n", "%4d-%2d-%2d\n", &year, &month, &day); err == nil && min(year, month, day) == 0 {
			set(int32(year), int32(month), int32(day))
			return nil
		}
		t, err := typed.Date(v)
		set(int32(t.Year()), int32(t.Month()), int32(t.Day()))
		return err
	case decimal:
		unscaled, scale, err := typed.Decimal(v)
		if err == nil {
			set(typed.TwosComplement(unscaled, 0), uint32(typed.Precision(unscaled)), int32(scale))
		}
		return err
	case freeJSON:
		if err := fitsDoubles(v); err != nil {
			return err
		}
		if protojson.Unmarshal(v.AppendJSON(nil), m.Interface()) != nil {
			return typed.Expected("a "+string(m.Descriptor().FullName()), v)
		}
		return nil
	}
	content, err := scalar(fields.Get(0), v)
	if err == nil {
		m.Set(fields.Get(0), content)
	}
	return err
}

// fitsDoubles checks the numbers of a Struct, which holds them all as doubles.
func fitsDoubles(v value.Value) (err error) {
	if v.Kind() == value.KindNumber {
		_, err = typed.Float(v, 64)
	}
	for _, inner := range v.Fields() {
		if err = fitsDoubles(inner); err != nil {
			return err
		}
	}
	for inner := range v.Elements() {
		if err = fitsDoubles(inner); err != nil {
			return err
		}
	}
	return err
}
