package serde

import (
	"unsafe"

	"loupe/actors/internal/serde/value"
)

// Decoder reads one part of a record.
type Decoder struct {
	Format  Format
	Nesting int // how deep JSON may nest
}

// Decode returns a value that points into data, which must not change while the value is in use.
// Only nil gives null, so that a tombstone differs from empty text and from the text null.
func (d Decoder) Decode(data []byte) (value.Value, error) {
	if data == nil {
		return value.Null(), nil
	}
	source := unsafe.String(unsafe.SliceData(data), len(data)) // a scan cannot afford to copy each record
	if d.Format == String || d.Format == Detect && !opensObjectOrArray(source) {
		return decodeText(source), nil
	}
	if err := checkNesting(source, d.Nesting); err != nil {
		return value.Value{}, err
	}
	if !isJSON(source) {
		if d.Format == JSON {
			return value.Value{}, errNotJSON
		}
		return decodeText(source), nil
	}
	if v := value.FromJSON(source); !v.IsNull() {
		return v, nil
	}
	return value.Text(source), nil
}

// Text decodes data in the String format.
func Text(data []byte) value.Value {
	v, _ := Decoder{Format: String}.Decode(data)
	return v
}
