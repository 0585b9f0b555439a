// Package serde turns the bytes of keys, values and headers into values.
// All record content leaves Loupe through [Decoder.Decode].
package serde

import (
	"strings"
	"unsafe"

	"loupe/actors/internal/serde/value"
)

// Format says how to read bytes.
type Format string

// The formats that can be read.
const (
	// Detect reads a valid JSON object or array as JSON, and anything else as String.
	// Bare scalars stay text, or the key 1.0 would equal the key 1.
	Detect Format = ""
	// JSON reads any valid JSON and fails on anything else.
	JSON Format = "JSON"
	// String reads text and never fails.
	String Format = "STRING"
)

// ParseFormat finds a format by its name, in any case.
func ParseFormat(name string) (Format, bool) {
	format := Format(strings.ToUpper(name))
	return format, format == JSON || format == String
}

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
