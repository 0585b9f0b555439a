package serde

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/avro"
	"loupe/actors/internal/serde/jsonschema"
	"loupe/actors/internal/serde/protobuf"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// HasRegistry reports whether schemas can be registered.
func (f *Formats) HasRegistry() bool { return f.registry != nil }

// TypeOf returns the type of a part's values before any mask, going by the spec's format and schema alone.
func (f *Formats) TypeOf(ctx context.Context, spec Spec) (typed.Type, error) {
	if window := spec.Format.Window(); window != NoWindow {
		spec.Format = spec.Format.Inner()
		inner, err := f.TypeOf(ctx, spec)
		return window.TypeOf(inner), err
	} else if only := spec.Format.scalarType(); only != "" {
		return typed.Of(typed.Kind(only)), nil
	}
	s, err := f.declaredSchema(ctx, spec)
	switch {
	case err != nil, spec.Format == XML: // its values are text, whatever is declared
		return typed.Type{}, err
	case s == nil && spec.Format == CSV:
		return typed.ArrayOf(typed.Of(typed.KindString)), nil
	case s == nil:
		return typed.Type{}, nil
	case s.format == Avro:
		return s.avro.Type(), nil
	case s.format == JSONSchema:
		return jsonschema.Type(s.source.Schema), nil
	}
	m, err := s.protobuf.First()
	if err != nil {
		return typed.Type{}, err
	}
	return m.Type(), nil
}

// TypeOf returns the type of what a key with this window shows.
func (w Window) TypeOf(inner typed.Type) typed.Type {
	if w == NoWindow {
		return inner
	}
	bounds := typed.Member{Name: windowName.String(), Type: typed.Of(typed.KindRecord), Required: true}
	for _, name := range w.Bounds() {
		bounds.Members = append(bounds.Members, typed.Member{Name: name, Type: typed.Of(typed.KindLong), Required: true})
	}
	return typed.Type{Kind: typed.KindRecord, Members: []typed.Member{{Name: innerName.String(), Type: inner}, bounds}}
}

// Masked returns what the data policies in force make of a part's type, and whether that differs.
func (f *Formats) Masked(spec Spec, t typed.Type) (_ typed.Type, changed bool) {
	masker := f.fieldsOf(spec).Masker()
	if masker == nil {
		return t, false
	}
	var walk func(t typed.Type, path []value.Name) typed.Type
	walk = func(t typed.Type, path []value.Name) typed.Type {
		if t.IsScalar() && t.Kind != typed.KindString && t.Kind != typed.KindNull && masks(masker, spec, path) {
			changed = true
			return typed.Of(typed.KindString)
		} else if t.Items != nil {
			t.Items = new(walk(*t.Items, path))
		}
		t.Members, t.Branches = slices.Clone(t.Members), slices.Clone(t.Branches)
		for i, m := range t.Members {
			t.Members[i].Type = walk(m.Type, append(slices.Clip(path), value.NewName(m.Name)))
		}
		for i, branch := range t.Branches {
			t.Branches[i] = walk(branch, path)
		}
		return typed.Either(t)
	}
	t = walk(t, nil)
	return t, changed
}

func masks(masker *mask.Masker, spec Spec, path []value.Name) bool {
	_, masked := masker.At(&Path{Names: path}, value.Bool(true))
	if !masked && spec.Format.Window() != NoWindow && len(path) > 0 && path[0].String() == innerName.String() {
		_, masked = masker.At(&Path{Names: path[1:]}, value.Bool(true))
	}
	return masked
}

// SchemaOf writes a schema, in a registry's format, that holds the values of a type. The record's
// name and namespace may be empty. A fault in one column is a *typed.MemberError.
func (f *Formats) SchemaOf(spec Spec, t typed.Type, record, namespace string) (schema string, err error) {
	name := cmp.Or(record, typed.Identifier(spec.Subject()))
	switch spec.Format.Inner() {
	case Protobuf:
		schema, err = protobuf.SchemaOf(name, t)
	case JSONSchema:
		schema = jsonschema.SchemaOf(name, t)
	default:
		if namespace != "" {
			name = namespace + "." + name
		}
		schema, err = avro.SchemaOf(name, t)
	}
	if spec.Schema = schema; err != nil {
		return "", err
	}
	return schema, f.CheckAlone(spec)
}

// CheckAlone is Check for a schema that may refer to no other.
func (f *Formats) CheckAlone(spec Spec) error {
	return NewFormats(nil, f.nesting).Check(context.Background(), spec)
}

// Written returns the spec with the schema that a writer would use now. Under Detect that is the
// subject's, which also gives the format. registered is false if the subject is absent or of no use.
func (f *Formats) Written(ctx context.Context, spec Spec) (_ Spec, registered bool, err error) {
	if f.registry == nil || spec.Format != Detect && !spec.Format.Registered() {
		return spec, false, nil
	}
	inner, _, err := spec.unwindowed()
	if err != nil {
		return spec, false, err
	}
	declared, err := f.declaredSchema(ctx, inner)
	if err != nil {
		return spec, false, err
	}
	version, err := f.chooseVersion(ctx, spec.Subject(), declared)
	if errors.Is(err, message.NotFound) {
		return spec, false, nil
	} else if err != nil {
		return spec, false, err
	}
	s, err := f.schemaOfVersion(ctx, spec, version)
	if err != nil {
		return spec, false, err
	}
	spec.Format, spec.Schema = cmp.Or(spec.Format, s.format), s.source.Schema
	return spec, true, nil
}
