package serde

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var errNoSchema = errors.New("it names no schema that the registry knows")

// Reader decodes one part of a topic's records, on one goroutine.
type Reader struct {
	ctx      context.Context // a reader lasts for one scan
	formats  *Formats
	spec     Spec // of the inner key, if there is a window
	window   Window
	subject  string
	header   string  // the one that may name a record's schema
	declared *schema // or nil
	lookups
	masker *mask.Masker // nil unless a data policy covers this part

	found    Format
	scratch  []byte
	windowed []byte // the scratch of a key with its window
	peeks    peeks
	trace    trace
	allowed  search // the last that the masker found safe
}

// Reader is cheap. ctx bounds the reader's look-ups in the registry.
func (f *Formats) Reader(ctx context.Context, spec Spec) (*Reader, error) {
	spec, window, err := spec.unwindowed()
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, formats: f, spec: spec, window: window, subject: spec.Subject(), header: ValueSchemaHeader}
	if spec.Part == Key {
		r.header = KeySchemaHeader
	}
	r.masker = f.fieldsOf(spec).Masker()
	if spec.Format == Avro || spec.Format == Protobuf || spec.Format == CSV {
		if r.declared, err = f.declaredSchema(ctx, spec); err != nil {
			return nil, err
		}
		if spec.Format != CSV && r.declared == nil && f.registry == nil {
			return nil, needsSchema(spec.Format)
		}
	}
	return r, nil
}

func needsSchema(format Format) error {
	return message.Invalid.Errorf("%s needs a schema registry (--schema-registry) or a declared schema", format)
}

// Format says how the last Decode read its data. Under Detect, Bytes means that it was not text.
func (r *Reader) Format() Format { return r.found }

// Decode validates data and returns its masked value, which may point into data and lasts until the next
// Decode. Only nil is a tombstone. An error that is not [ErrBadRecord] should end the query.
func (r *Reader) Decode(data []byte, h Headers) (value.Value, error) {
	content, err := r.Open(data, h)
	v, _ := content.Whole()
	return v, err
}

func (r *Reader) unmasked(data []byte, h Headers) (v value.Value, err error) {
	if r.found = r.spec.Format; data == nil {
		return value.Null(), nil
	}
	var f framed
	if r.usesSchemas() {
		if err := r.locate(&f, data, h); err != nil {
			r.failure = nil
			return v, err
		}
	}
	if v, err = r.decode(&f, data); err != nil {
		if message.KindOf(err) == "" {
			err = message.Invalid.Errorf("%w", err)
		}
		return value.Value{}, badRecord{err}
	}
	return v, nil
}

func (r *Reader) usesSchemas() bool {
	return r.spec.Format == Detect || r.spec.Format == Avro || r.spec.Format == Protobuf
}

func (r *Reader) decode(f *framed, data []byte) (value.Value, error) {
	switch r.spec.Format {
	case Detect:
		return r.detect(f, data)
	case JSON, JSONSchema:
		return decodeJSON(withoutPrefix(data), r.formats.nesting)
	case Avro, Protobuf:
		return r.decodeDeclared(f, data)
	case Int, Long:
		return decodeInteger(data, r.spec.Format)
	case Bytes:
		return ShowBytes(data), nil
	case XML:
		root, name, err := parseXML(data, r.formats.nesting)
		if err != nil {
			return value.Value{}, err
		} else if r.masker != nil {
			r.masker.Within(name)
		}
		return r.show(root.appendJSON(r.scratch[:0]), nil)
	case CSV:
		if r.masker != nil && (namesItsFields(data) || r.masker.Mentions(typed.View(data))) {
			return value.Value{}, errMasked
		}
		return r.show(appendCSV(r.scratch[:0], data, r.declared))
	}
	return Text(data), nil
}

// detect takes a header at its word. A prefix is only a guess until the rest has decoded.
func (r *Reader) detect(f *framed, data []byte) (value.Value, error) {
	if f.schema != nil {
		r.found = f.schema.format
		if v, err := r.decodeFramed(f); err == nil || f.place == inHeader || errors.Is(err, message.OverLimit) {
			return v, err
		}
	} else if body := withoutPrefix(data); opensObjectOrArray(body) && (len(data) != longSize || data[0] != 0) {
		r.found = JSON
		// Binary data may hold any number of brackets.
		if v, err := decodeJSON(body, r.formats.nesting); err == nil || errors.Is(err, message.OverLimit) && isText(body) {
			return v, err
		}
	}
	if r.found = String; !isText(data) {
		r.found = Bytes
	}
	return Text(data), nil
}

func (r *Reader) decodeDeclared(f *framed, data []byte) (v value.Value, err error) {
	err = errNoSchema
	if f.schema != nil {
		if f.schema.format != r.spec.Format {
			err = fmt.Errorf("its schema is %s, not %s", f.schema.format, r.spec.Format)
		} else {
			v, err = r.decodeFramed(f)
		}
		if err == nil || !f.doubted || r.masker != nil {
			return v, err
		}
	}
	if r.declared == nil || r.masker != nil && namesItsFields(data) {
		return v, err
	}
	v, err = r.decodeFramed(&framed{schema: r.declared, payload: data})
	if err != nil && r.formats.registry == nil && prefixID(data) != 0 {
		return r.decodeFramed(&framed{schema: r.declared, place: inPrefix, payload: data[prefixSize:]})
	}
	return v, err
}

func (r *Reader) decodeFramed(f *framed) (value.Value, error) {
	switch f.schema.format {
	case Avro:
		return r.show(f.schema.avro.AppendJSON(r.scratch[:0], f.payload))
	case Protobuf:
		m, payload, err := f.message()
		if err != nil {
			return value.Value{}, err
		}
		return r.show(m.AppendJSON(r.scratch[:0], payload))
	}
	return decodeJSON(f.payload, r.formats.nesting)
}

// show takes the JSON that a codec wrote into the scratch.
func (r *Reader) show(shown []byte, err error) (value.Value, error) {
	if err != nil {
		return value.Value{}, err
	}
	r.scratch = shown
	return typed.FromJSON(typed.View(shown)), nil
}

func decodeInteger(data []byte, format Format) (value.Value, error) {
	switch {
	case len(data) == longSize:
		return value.Int(int64(binary.BigEndian.Uint64(data))), nil
	case format == Long:
		return value.Value{}, fmt.Errorf("a LONG has 8 bytes, not %d", len(data))
	case len(data) != 4:
		return value.Value{}, fmt.Errorf("an INT has 4 or 8 bytes, not %d", len(data))
	}
	return value.Int(int64(int32(binary.BigEndian.Uint32(data)))), nil
}
