package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// maxRetries bounds the search of unions inside unions, which can double at each level.
const maxRetries = 1 << 18

var errAmbiguous = errors.New("too many branches of nested unions had to be tried")

// Append encodes v. It takes what AppendJSON shows, and converts scalars where nothing is lost.
func (s *Schema) Append(dst []byte, v value.Value) ([]byte, error) {
	if s.isRaw() {
		content, err := s.root.content(v)
		return append(dst, content...), err
	}
	e := encoder{schema: s}
	return e.encode(dst, s.root, v, s.nesting)
}

// Fits reports whether v has the schema's types as it stands, without conversions.
func (s *Schema) Fits(v value.Value) error {
	e := encoder{schema: s, strict: true}
	_, err := e.encode(nil, s.root, v, s.nesting)
	return err
}

type encoder struct {
	schema    *Schema
	strict    bool
	inDefault bool // a default is written in the underlying type, with a character for each byte
	inUnions  int
	retries   int
}

func (e *encoder) encode(dst []byte, n *node, v value.Value, room int) ([]byte, error) {
	switch {
	case n.kind == kindUnion:
		return e.union(dst, n, v, room)
	case n.kind < kindArray:
		return e.scalar(dst, n, v)
	case room <= 0:
		return nil, typed.TooDeep("record", e.schema.nesting)
	case n.kind == kindArray && v.Kind() != value.KindArray:
		return nil, typed.Expected("an array", v)
	case n.kind != kindArray && v.Kind() != value.KindObject:
		return nil, typed.Expected("an object", v)
	case n.kind == kindRecord:
		return e.record(dst, n, v, room-1)
	}
	return e.block(dst, n, v, room-1)
}

func (e *encoder) scalar(dst []byte, n *node, v value.Value) ([]byte, error) {
	if e.strict && !e.inDefault && !n.holds(v) {
		return nil, typed.Expected(n.typeName(), v)
	}
	switch n.kind {
	case kindNull:
		if !v.IsNull() {
			return nil, typed.Expected("null", v)
		}
		return dst, nil
	case kindBoolean:
		b, err := typed.Bool(v)
		if b {
			return append(dst, 1), err
		}
		return append(dst, 0), err
	case kindInt:
		return e.integer(dst, n, v, 32)
	case kindLong:
		return e.integer(dst, n, v, 64)
	case kindFloat:
		f, err := typed.Float(v, 32)
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f))), err
	case kindDouble:
		f, err := typed.Float(v, 64)
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f)), err
	case kindString:
		text, err := typed.String(v)
		return appendText(dst, text), err
	case kindEnum:
		i := slices.Index(n.symbols, v.Text())
		if i < 0 {
			return nil, fmt.Errorf("expected one of %.200s", strings.Join(n.symbols, ", "))
		}
		return binary.AppendVarint(dst, int64(i)), nil
	}
	return e.bytes(dst, n, v)
}

// holds reports whether a scalar type takes values of this kind without converting them.
func (n *node) holds(v value.Value) bool {
	numeric := kindInt <= n.kind && n.kind <= kindDouble || n.logical == decimal
	switch v.Kind() {
	case value.KindNumber:
		return numeric
	case value.KindBool:
		return n.kind == kindBoolean
	case value.KindText, value.KindTimestamp:
		return n.kind != kindBoolean && (!numeric || n.logical != plain && n.logical != decimal)
	}
	return true
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func (e *encoder) integer(dst []byte, n *node, v value.Value, bits int) (_ []byte, err error) {
	if n.logical != plain && !e.inDefault {
		if v, err = n.ticks(v); err != nil {
			return nil, err
		}
	}
	i, err := typed.Int(v, bits)
	return binary.AppendVarint(dst, i), err
}

func (e *encoder) bytes(dst []byte, n *node, v value.Value) (_ []byte, err error) {
	var content []byte
	if e.inDefault && v.Kind() == value.KindText {
		for _, r := range v.Text() {
			content = append(content, byte(r))
		}
	} else if content, err = n.content(v); err != nil {
		return nil, err
	}
	if n.kind == kindBytes {
		return appendText(dst, typed.View(content)), nil
	}
	if len(content) != n.width {
		return nil, fmt.Errorf("expected %d bytes, got %d", n.width, len(content))
	}
	return append(dst, content...), nil
}

func (e *encoder) record(dst []byte, n *node, v value.Value, room int) (_ []byte, err error) {
	given := make([]value.Value, len(n.fields))
	for name, content := range v.Fields() {
		switch i, known := n.positions[name]; {
		case !known:
			return nil, typed.InField(name, typed.ErrUnknownField)
		case given[i].Kind() != value.KindMissing:
			return nil, typed.InField(name, typed.ErrRepeated)
		default:
			given[i] = content
		}
	}
	for i, f := range n.fields {
		if given[i].Kind() == value.KindMissing {
			dst, err = e.omitted(dst, f, room)
		} else {
			dst, err = e.encode(dst, f.typ, given[i], room)
		}
		if err != nil {
			return nil, typed.InField(f.name, err)
		}
	}
	return dst, nil
}

func (e *encoder) omitted(dst []byte, f field, room int) (_ []byte, err error) {
	if f.fallback == "" {
		if dst, err = e.encode(dst, f.typ, value.Null(), room); err != nil {
			return nil, typed.ErrRequired
		}
		return dst, nil
	}
	if e.inDefault {
		if e.retries++; e.retries > maxRetries {
			return nil, typed.ErrTooLarge // defaults of defaults can double at each level too
		}
	}
	defer func(was bool) { e.inDefault = was }(e.inDefault)
	e.inDefault = true
	if dst, err = e.encode(dst, f.typ, value.FromJSON(f.fallback), room); err != nil {
		return nil, fmt.Errorf("it is left out, and its default does not fit: %w", err)
	}
	return dst, nil
}

func (e *encoder) block(dst []byte, n *node, v value.Value, room int) (_ []byte, err error) {
	start, count := len(dst), 0
	for item := range v.Elements() {
		if dst, err = e.encode(dst, n.items, item, room); err != nil {
			return nil, typed.InElement(count, err)
		}
		count++
	}
	for key, item := range v.Fields() {
		if dst, err = e.encode(appendText(dst, key), n.items, item, room); err != nil {
			return nil, typed.InElement(count, err) // a map's key is content
		}
		count++
	}
	if count > 0 {
		dst = slices.Insert(dst, start, binary.AppendVarint(nil, int64(count))...)
	}
	return append(dst, 0), nil
}
