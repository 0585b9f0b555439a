package serde

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"loupe/actors/internal/serde/jsonschema"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Description is what is known of one part of a topic's records.
type Description struct {
	Format Format // Detect if nothing is known
	Schema string
	Fields []Field
}

// Describe goes by the declaration, else the sample's schema, else the subject's latest schema,
// else the sample's own shape. The sample may be nil, and is ignored if it cannot be read.
func (f *Formats) Describe(ctx context.Context, spec Spec, sample []byte, h Headers) (Description, error) {
	if window := spec.Format.Window(); window != NoWindow {
		spec.Format = spec.Format.Inner()
		inner, err := f.Describe(ctx, spec, window.innerOf(sample), h)
		return window.describe(inner), err
	} else if only := spec.Format.scalarType(); only != "" {
		return Description{Format: spec.Format, Fields: []Field{{Type: only}}}, nil
	}
	declared, err := f.declaredSchema(ctx, spec)
	if err != nil {
		return Description{}, err
	}
	if declared != nil {
		return describeFramed(spec.Format, &framed{schema: declared}), nil
	}
	d := Description{Format: spec.Format}
	if sample != nil && (f.registry != nil || spec.Format != Avro && spec.Format != Protobuf) {
		if d, err = f.describeSample(ctx, spec, sample, h); err != nil || d.Schema != "" {
			return d, err
		}
	}
	if f.registry == nil || !spec.Format.Registered() && (spec.Format != Detect || sample != nil) {
		return d, nil
	}
	latest, err := f.registry.Latest(ctx, spec.Subject())
	if errors.Is(err, message.NotFound) {
		return d, nil
	} else if err != nil {
		return Description{}, err
	}
	s, err := f.schemaOfVersion(ctx, spec, latest)
	if err != nil {
		return Description{}, err
	}
	return describeFramed(s.format, &framed{schema: s}), nil
}

func (f *Formats) describeSample(ctx context.Context, spec Spec, sample []byte, h Headers) (Description, error) {
	r, err := f.Reader(ctx, spec)
	if err != nil {
		return Description{}, err
	}
	v, err := r.Decode(sample, h)
	var at framed
	if err == nil && r.Format().Registered() {
		err = r.locate(&at, sample, h)
	}
	switch {
	case errors.Is(err, ErrBadRecord):
		return Description{Format: spec.Format}, nil
	case err != nil:
		return Description{}, err
	case at.schema != nil && at.schema.format == r.Format():
		return describeFramed(r.Format(), &at), nil
	case r.Format() == Bytes:
		return Description{Format: Bytes, Fields: []Field{{Type: "bytes"}}}, nil
	}
	return Description{Format: r.Format(), Fields: appendShape(nil, nil, v)}, nil
}

func describeFramed(format Format, f *framed) Description {
	d := Description{Format: format, Schema: f.schema.source.Schema}
	switch f.schema.format {
	case Avro:
		d.Fields = f.schema.avro.Fields()
	case JSONSchema:
		d.Fields = jsonschema.Fields(d.Schema)
	default:
		if m, _, err := f.message(); err == nil {
			d.Fields = m.Fields()
		}
	}
	return d
}

func appendShape(fields []Field, path []string, v value.Value) []Field {
	before := len(fields)
	for name, inner := range v.Fields() {
		if len(fields) >= typed.MaxFields {
			return fields
		}
		fields = appendShape(fields, typed.Below(path, strings.Clone(name)), inner)
	}
	if len(fields) == before {
		fields = append(fields, Field{Path: path, Type: typeOf(v)})
	}
	return fields
}

var typesByKind = map[value.Kind]string{
	value.KindBool: "boolean", value.KindText: "string", value.KindNumber: "double", value.KindObject: "object",
}

func typeOf(v value.Value) string {
	switch {
	case v.Kind() == value.KindArray:
		return typeOf(v.Element(0)) + "[]"
	case v.Kind() == value.KindNumber && !strings.ContainsAny(v.Text(), ".eE"):
		return "long"
	}
	return cmp.Or(typesByKind[v.Kind()], "null")
}
