// Package serde turns the bytes of keys, values and headers into values, and back.
// All record content leaves Loupe through a [Reader].
package serde

import (
	"context"
	"encoding/base64"
	"errors"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// ErrBadRecord matches an error that is one record's fault. Its text never quotes the record.
var ErrBadRecord = errors.New("bad record")

type badRecord struct{ error }

func (e badRecord) Unwrap() []error { return []error{e.error, ErrBadRecord} }

// Formats reads and writes the records of one environment. It is safe for concurrent use.
type Formats struct {
	registry *registry.Client
	nesting  int
}

// NewFormats takes a registry, which may be nil, and how deep records and schemas may nest.
func NewFormats(r *registry.Client, nesting int) *Formats {
	return &Formats{registry: r, nesting: nesting}
}

// ShowBytes is the lossless form in which BYTES and undecodable records are shown: base64.
func ShowBytes(data []byte) value.Value {
	if data == nil {
		return value.Null()
	}
	return value.Text(base64.StdEncoding.EncodeToString(data))
}

// Reader decodes one part of a topic's records, on one goroutine.
type Reader struct {
	decoder Decoder
	last    Format
}

// Reader is cheap. ctx bounds the reader's look-ups in the registry.
func (f *Formats) Reader(_ context.Context, spec Spec) (*Reader, error) {
	return &Reader{decoder: Decoder{Format: spec.Format, Nesting: f.nesting}}, supported(spec)
}

func supported(spec Spec) error {
	if spec.Format != Detect && spec.Format != JSON && spec.Format != String {
		return message.Invalid.Errorf("the format %s is not supported", spec.Format)
	}
	return nil
}

// Decode validates data and returns its value, which lasts until the next Decode.
func (r *Reader) Decode(data []byte, _ Headers) (value.Value, error) {
	v, err := r.decoder.Decode(data)
	if err != nil {
		return v, badRecord{err}
	}
	if r.last = r.decoder.Format; r.last == Detect {
		if r.last = String; v.Kind() == value.KindObject || v.Kind() == value.KindArray {
			r.last = JSON
		}
	}
	return v, nil
}

// Format says how the last Decode read its data.
func (r *Reader) Format() Format { return r.last }

// Raw is the gate for routes that pass on a record's bytes.
func (r *Reader) Raw(data []byte) ([]byte, error) { return data, nil }

// Peek reads one top-level field. If ok is false, the record must be decoded.
func (r *Reader) Peek([]byte, Headers, value.Name) (v value.Value, ok bool) { return v, false }

// Lacks is true only if nothing at or under a top-level field can contain the needle.
func (r *Reader) Lacks([]byte, Headers, value.Name, *Needle) bool { return false }

// Needle is text prepared for [Reader.Lacks].
type Needle struct{ text string }

// NewNeedle prepares text.
func NewNeedle(text string) *Needle { return &Needle{text: text} }

// Writer encodes one part of a topic's records, on one goroutine.
type Writer struct{}

// Writer prepares to encode.
func (f *Formats) Writer(_ context.Context, spec Spec) (*Writer, error) {
	return &Writer{}, supported(spec)
}

// Encode returns bytes that the caller owns. Null gives nil.
func (w *Writer) Encode(v value.Value) ([]byte, error) {
	switch {
	case v.IsNull():
		return nil, nil
	case v.Kind() == value.KindText:
		return append([]byte{}, v.Text()...), nil
	}
	return v.AppendJSON(nil), nil
}

// Field is a column of a table.
type Field struct {
	Path []string
	Type string
}

// Description is what is known of one part of a topic's records.
type Description struct {
	Format Format
	Schema string
	Fields []Field
}

// SchemaFor returns a schema with these fields.
func (f *Formats) SchemaFor(spec Spec, _ []Field) (schema string, err error) {
	return "", supported(spec)
}

// Check reports whether the declared schema suits the format.
func (f *Formats) Check(_ context.Context, spec Spec) error { return supported(spec) }

// Describe says what is known of a part.
func (f *Formats) Describe(_ context.Context, spec Spec, _ []byte, _ Headers) (Description, error) {
	return Description{Format: spec.Format, Schema: spec.Schema}, nil
}
