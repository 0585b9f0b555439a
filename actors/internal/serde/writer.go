package serde

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Writer encodes one part of a topic's records, on one goroutine.
type Writer struct {
	spec    Spec // of the inner key, if there is a window
	window  Window
	nesting int
	schema  *schema // or nil
	prefix  []byte  // what each record begins with
}

// Writer chooses the schema that its records will have. It never registers one.
func (f *Formats) Writer(ctx context.Context, spec Spec) (*Writer, error) {
	if !spec.Format.Writable() {
		return nil, message.Invalid.Errorf("the %s is %s, which can be read but not written", spec.Part, spec.Format)
	}
	spec, window, err := spec.unwindowed()
	if err != nil {
		return nil, err
	}
	declared, err := f.declaredSchema(ctx, spec)
	if err != nil {
		return nil, err
	}
	w := &Writer{spec: spec, window: window, nesting: f.nesting, schema: declared}
	switch {
	case !spec.Format.Registered():
	case f.registry != nil:
		err = w.useRegistry(ctx, f)
	case declared == nil:
		err = needsSchema(spec.Format)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Writer) useRegistry(ctx context.Context, f *Formats) error {
	version, err := f.chooseVersion(ctx, w.spec.Subject(), w.schema)
	if errors.Is(err, message.NotFound) {
		return message.Invalid.Errorf("writing %s needs a schema in the subject %q, and the registry has none", w.spec.Format, w.spec.Subject())
	} else if err != nil {
		return err
	}
	if w.schema, err = f.schemaOfVersion(ctx, w.spec, version); err != nil {
		return err
	}
	if w.prefix = appendPrefix(nil, version.ID); w.spec.Format == Protobuf {
		w.prefix = append(w.prefix, 0) // the indexes of the first message
	}
	return w.schema.unwritable
}

func (f *Formats) chooseVersion(ctx context.Context, subject string, declared *schema) (registry.Version, error) {
	if declared != nil {
		if version, err := f.registry.Find(ctx, subject, declared.source); !errors.Is(err, message.NotFound) {
			return version, err
		}
	}
	return f.registry.Latest(ctx, subject)
}

// Encode returns bytes that the caller owns. Null gives nil, which is a tombstone.
// An error names the field and never quotes its value.
func (w *Writer) Encode(v value.Value) ([]byte, error) {
	if v.IsNull() {
		return nil, nil
	}
	encode := w.encodeTextOrJSON
	if w.window != NoWindow {
		encode = w.encodeWindowed
	}
	data, err := encode(v)
	if err != nil {
		err = fmt.Errorf("cannot write the %s as %s: %w", w.spec.Part, w.window.Of(w.spec.Format), err)
		if message.KindOf(err) == "" {
			err = message.Invalid.Errorf("%w", err)
		}
		return nil, err
	}
	return data, nil
}

// encodeTextOrJSON lets text that spells an object or an array stand for one.
// JSON prefers that reading, and the other formats turn to it only if the text does not fit.
func (w *Writer) encodeTextOrJSON(v value.Value) ([]byte, error) {
	asText, err := w.encode(v)
	prefersJSON := w.spec.Format == JSON || w.spec.Format == JSONSchema
	if v.Kind() != value.KindText || err == nil && !prefersJSON || w.spec.Format.scalarType() != "" {
		return asText, err
	}
	source := []byte(v.Text())
	if !opensObjectOrArray(source) {
		return asText, err
	}
	spelt, jsonErr := decodeJSON(source, w.nesting)
	if errors.Is(jsonErr, message.OverLimit) {
		return nil, jsonErr
	} else if jsonErr != nil {
		return asText, err
	}
	asJSON, jsonErr := w.encode(spelt)
	if jsonErr != nil && err == nil {
		return asText, nil
	}
	return asJSON, jsonErr
}

func (w *Writer) encode(v value.Value) ([]byte, error) {
	dst := append([]byte{}, w.prefix...)
	nested := v.Kind() == value.KindObject || v.Kind() == value.KindArray
	switch w.spec.Format {
	case Detect, String:
		if nested {
			return v.AppendJSON(dst), nil
		}
		return append(dst, v.Text()...), nil
	case Int:
		n, err := typed.Int(v, 32)
		return binary.BigEndian.AppendUint32(dst, uint32(n)), err
	case Long:
		n, err := typed.Int(v, 64)
		return binary.BigEndian.AppendUint64(dst, uint64(n)), err
	case Bytes:
		return typed.Bytes(v)
	}
	if nested && skip.NestsPast(v.Text(), w.nesting) {
		return nil, typed.TooDeep("record", w.nesting)
	}
	switch w.spec.Format {
	case Avro:
		return w.schema.avro.Append(dst, v)
	case Protobuf:
		m, err := w.schema.protobuf.First()
		if err != nil {
			return nil, err
		}
		return m.Append(dst, v)
	case JSONSchema:
		dst = v.AppendJSON(dst)
		return dst, w.schema.json.Validate(typed.View(dst[len(w.prefix):]))
	}
	if w.schema != nil {
		return v.AppendJSON(dst), w.schema.avro.Fits(v)
	}
	return v.AppendJSON(dst), nil
}
