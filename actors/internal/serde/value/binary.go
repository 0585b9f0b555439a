package value

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// ErrDamaged is returned for bytes that AppendStored did not write.
var ErrDamaged = errors.New("a stored value is damaged")

// The first byte of a stored value. Changelogs hold these, so they never change.
const (
	storedMissing   = 0
	storedNull      = 1
	storedFalse     = 2
	storedTrue      = 3
	storedInt       = 4
	storedTimestamp = 5
	storedText      = 6
	storedJSON      = 7
)

// AppendStored appends v in the form that ReadStored reads. Unlike JSON, it keeps every kind apart.
func (v Value) AppendStored(dst []byte) []byte {
	switch {
	case v.kind == KindMissing:
		return append(dst, storedMissing)
	case v.kind == KindNull:
		return append(dst, storedNull)
	case v.kind == KindBool:
		return append(dst, storedFalse+byte(v.n&1))
	case v.kind == KindTimestamp:
		return binary.AppendVarint(append(dst, storedTimestamp), v.n)
	case v.kind == KindNumber && v.isInt && (v.n != 0 || len(v.text) < 2): // -0 keeps its sign
		return binary.AppendVarint(append(dst, storedInt), v.n)
	}
	tag, text := byte(storedJSON), v.text
	if v.kind == KindText {
		tag = storedText
	}
	if v.kind == KindText || v.kind == KindNumber {
		text = v.Text()
	}
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(text))), text...)
}

// ReadStored reads the value at the start of data, and returns what follows. The value points into data.
func ReadStored(data []byte) (v Value, rest []byte, err error) {
	if len(data) == 0 {
		return v, nil, ErrDamaged
	}
	switch tag, data := data[0], data[1:]; tag {
	case storedMissing:
		return v, data, nil
	case storedNull:
		return Null(), data, nil
	case storedFalse, storedTrue:
		return Bool(tag == storedTrue), data, nil
	case storedInt, storedTimestamp:
		if n, width := binary.Varint(data); width > 0 && tag == storedInt {
			return Int(n), data[width:], nil
		} else if width > 0 {
			return Timestamp(n), data[width:], nil
		}
	case storedText, storedJSON:
		size, width := binary.Uvarint(data)
		if width <= 0 || size > uint64(len(data)-width) || size == 0 && tag == storedJSON {
			break
		}
		data = data[width:]
		text := unsafe.String(unsafe.SliceData(data), size)
		if tag == storedText {
			return Text(text), data[size:], nil
		}
		return FromJSON(text), data[size:], nil
	}
	return v, nil, ErrDamaged
}
