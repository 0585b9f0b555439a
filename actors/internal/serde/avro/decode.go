package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"loupe/actors/internal/serde/typed"
)

var (
	errMalformed = errors.New("the bytes do not fit the Avro schema")
	errLeftOver  = errors.New("bytes are left over after the Avro value")
)

// AppendJSON validates data and appends it to dst as JSON.
func (s *Schema) AppendJSON(dst, data []byte) ([]byte, error) {
	if s.isRaw() {
		return s.root.appendBytes(dst, data)
	}
	d := s.decoder(dst, data, 0)
	if err := d.decode(s.root, s.nesting); err != nil {
		return nil, err
	}
	if d.at != len(data) {
		return nil, errLeftOver
	}
	return d.out, nil
}

type decoder struct {
	data    []byte
	at      int
	out     []byte
	maxOut  int
	nesting int
}

func (s *Schema) decoder(dst, data []byte, at int) decoder {
	return decoder{data: data, at: at, out: dst, maxOut: len(dst) + typed.MaxShown(len(data)), nesting: s.nesting}
}

// decode shows one value that may nest room levels deep.
func (d *decoder) decode(n *node, room int) error {
	if len(d.out) > d.maxOut {
		return typed.ErrTooLarge
	}
	if n.kind == kindUnion {
		if n, d.at = n.readBranch(d.data, d.at); n == nil {
			return errMalformed
		}
	}
	switch {
	case n.kind == kindInt, n.kind == kindLong, n.kind == kindEnum:
		return d.integer(n)
	case n.kind == kindString:
		return d.text()
	case n.kind < kindArray:
		return d.sized(n)
	case room <= 0:
		return typed.TooDeep("record", d.nesting)
	case n.kind == kindRecord:
		return d.record(n, room-1)
	}
	return d.blocks(n, room-1)
}

func (d *decoder) integer(n *node) error {
	var i int64
	i, d.at = readLong(d.data, d.at)
	switch {
	case d.at == failed, n.kind == kindInt && int64(int32(i)) != i, n.kind == kindEnum && uint64(i) >= uint64(len(n.symbols)):
		return errMalformed
	case n.kind == kindEnum:
		d.out = typed.AppendString(d.out, n.symbols[i])
	case n.logical == plain:
		d.out = strconv.AppendInt(d.out, i, 10)
	default:
		d.out = n.appendTime(d.out, i)
	}
	return nil
}

func (d *decoder) text() error {
	var content []byte
	if content, d.at = readBytes(d.data, d.at, varies); d.at == failed {
		return errMalformed
	}
	if !utf8.Valid(content) {
		return typed.ErrNotUTF8
	}
	d.out = typed.AppendString(d.out, typed.View(content))
	return nil
}

func (d *decoder) sized(n *node) (err error) {
	var content []byte
	content, d.at = readBytes(d.data, d.at, n.width)
	switch {
	case d.at == failed, n.kind == kindBoolean && content[0] > 1:
		return errMalformed
	case n.kind == kindNull:
		d.out = append(d.out, "null"...)
	case n.kind == kindBoolean:
		d.out = strconv.AppendBool(d.out, content[0] == 1)
	case n.kind == kindFloat:
		d.out = typed.AppendFloat(d.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(content))), 32)
	case n.kind == kindDouble:
		d.out = typed.AppendFloat(d.out, math.Float64frombits(binary.LittleEndian.Uint64(content)), 64)
	default:
		d.out, err = n.appendBytes(d.out, content)
	}
	return err
}

func (d *decoder) record(n *node, room int) error {
	d.out = append(d.out, '{')
	for i := range n.fields {
		f := &n.fields[i]
		d.out = append(typed.Separate(d.out), f.label...)
		if err := d.decode(f.typ, room); err != nil {
			return err
		}
	}
	d.out = append(d.out, '}')
	return nil
}

func (d *decoder) blocks(n *node, room int) error {
	brackets := "[]"
	if n.kind == kindMap {
		brackets = "{}"
	}
	d.out = append(d.out, brackets[0])
	for count := int64(0); ; count-- {
		if count == 0 {
			if count, d.at = readCount(d.data, d.at); count == 0 {
				break
			}
		}
		if d.out = typed.Separate(d.out); n.kind == kindMap {
			if err := d.text(); err != nil {
				return err
			}
			d.out = append(d.out, ':')
		}
		if err := d.decode(n.items, room); err != nil {
			return err
		}
	}
	if d.at == failed {
		return errMalformed
	}
	d.out = append(d.out, brackets[1])
	return nil
}
