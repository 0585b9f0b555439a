package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/avro"
	"loupe/actors/internal/serde/jsonschema"
	"loupe/actors/internal/serde/protobuf"
	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/message"
)

// Bounds on all that one schema refers to, directly or not.
const (
	maxReferences    = 1000
	maxReferenceText = 16 << 20
)

// schema is a compiled schema. It has the one codec that its format names.
type schema struct {
	format     Format
	source     registry.Schema
	references references

	avro     *avro.Schema
	protobuf *protobuf.Schema
	json     *jsonschema.Schema
	// unwritable is why a JSON Schema did not compile. Its records can still be read.
	unwritable error
}

// references are the schemas that another uses.
type references struct {
	inOrder []string // each after those that it uses
	byName  map[string]string
}

// schemaByID fails with NotFound only if the registry does not know the id.
func (f *Formats) schemaByID(ctx context.Context, id schemaID) (*schema, error) {
	return f.registered.get(ctx, id, forever, func(ctx context.Context) (s *schema, err error) {
		var source registry.Schema
		if id.number == 0 {
			source, err = f.registry.ByGUID(ctx, id.guid)
		} else {
			source, err = f.registry.ByID(ctx, int(id.number))
		}
		if err != nil {
			return nil, err
		}
		if s, err = f.compile(ctx, source); err != nil {
			return nil, fmt.Errorf("schema %s: %w", id, err)
		}
		return s, nil
	})
}

// schemaOfVersion refuses a version of the spec's subject that is not in the spec's format, if it has one.
func (f *Formats) schemaOfVersion(ctx context.Context, spec Spec, version registry.Version) (*schema, error) {
	s, err := f.schemaByID(ctx, schemaID{number: uint32(version.ID)})
	if err == nil && spec.Format != Detect && spec.Format.Inner() != s.format {
		return nil, message.Invalid.Errorf("the subject %q holds %s, not %s", spec.Subject(), s.format, spec.Format)
	}
	return s, err
}

// declaredSchema returns nil if spec declares none, or its format has no use for one.
func (f *Formats) declaredSchema(ctx context.Context, spec Spec) (*schema, error) {
	if strings.TrimSpace(spec.Schema) == "" || spec.Format == Detect || spec.Format.scalarType() != "" {
		return nil, nil
	}
	return f.declared.get(ctx, spec, forever, func(ctx context.Context) (*schema, error) {
		source := registry.Schema{Schema: strings.TrimPrefix(spec.Schema, byteOrderMark), Type: spec.Format.SchemaType()}
		s, err := f.compileUsable(ctx, source)
		if err != nil && spec.Format.Registered() && f.registry != nil {
			// A declaration is only text, so it borrows the references of its subject.
			latest, lookupErr := f.registry.Latest(ctx, spec.Subject())
			if errors.Is(lookupErr, message.Unavailable) {
				return nil, lookupErr
			}
			if source.References = latest.References; len(source.References) > 0 {
				s, err = f.compileUsable(ctx, source)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the declared %s schema: %w", spec.Part, err)
		}
		return s, nil
	})
}

func (f *Formats) compileUsable(ctx context.Context, source registry.Schema) (*schema, error) {
	s, err := f.compile(ctx, source)
	if err != nil {
		return nil, err
	}
	return s, s.unwritable
}

func (f *Formats) compile(ctx context.Context, source registry.Schema) (*schema, error) {
	r := resolver{formats: f, texts: map[pinned]string{}, references: references{byName: map[string]string{}}}
	err := r.resolve(ctx, source, nil)
	if err != nil {
		return nil, err
	}
	s := &schema{source: source, references: r.references}
	switch source.Type {
	case registry.Protobuf:
		s.format = Protobuf
		s.protobuf, err = protobuf.Compile(ctx, source.Schema, r.byName, f.nesting)
	case registry.JSONSchema:
		s.format = JSONSchema
		if s.json, err = jsonschema.Compile(source.Schema, r.byName); err != nil {
			s.unwritable = message.Invalid.Errorf("not a usable JSON Schema: %w", err)
		}
		return s, nil
	default:
		s.format = Avro
		s.avro, err = avro.Compile(source.Schema, r.inOrder, f.nesting)
	}
	if err != nil {
		return nil, message.Invalid.Errorf("not a usable %s schema: %w", s.format, err)
	}
	return s, nil
}

type pinned struct {
	subject string
	version int
}

// resolver fetches each reference once, however many schemas share it.
type resolver struct {
	references
	formats *Formats
	texts   map[pinned]string
	size    int
}

func (r *resolver) resolve(ctx context.Context, source registry.Schema, within []pinned) error {
	if len(within) > r.formats.nesting || skip.NestsPast(source.Schema, r.formats.nesting) {
		return typed.TooDeep("schema", r.formats.nesting)
	}
	for _, reference := range source.References {
		at := pinned{reference.Subject, reference.Version}
		if slices.Contains(within, at) {
			return message.Invalid.Errorf("version %d of subject %q refers back to itself", at.version, at.subject)
		}
		if _, fetched := r.texts[at]; !fetched {
			if err := r.fetch(ctx, at, within); err != nil {
				return err
			}
		}
		r.byName[reference.Name] = r.texts[at]
	}
	return nil
}

func (r *resolver) fetch(ctx context.Context, at pinned, within []pinned) error {
	found, err := r.formats.registry.Version(ctx, at.subject, at.version)
	if errors.Is(err, message.NotFound) {
		return message.Invalid.Errorf("it refers to version %d of subject %q, which the registry lacks", at.version, at.subject)
	} else if err != nil {
		return err
	}
	text := found.Schema.Schema
	r.texts[at] = text
	if r.size += len(text); r.size > maxReferenceText || len(r.texts) > maxReferences {
		return message.OverLimit.Errorf("it refers to more than %d schemas or %d MiB", maxReferences, maxReferenceText>>20)
	}
	if err := r.resolve(ctx, found.Schema, append(within, at)); err != nil {
		return err
	}
	r.inOrder = append(r.inOrder, text)
	return nil
}
