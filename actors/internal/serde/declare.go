package serde

import (
	"context"
	"fmt"

	"loupe/actors/internal/serde/avro"
	"loupe/actors/internal/serde/jsonschema"
	"loupe/actors/internal/serde/protobuf"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/message"
)

// Field is a column of a table.
type Field = typed.Field

// SchemaFor writes the schema of a new table, in which every column may be null.
// JSON, XML and CSV get an Avro schema. A format of one value gets none, and nor does Detect.
func (f *Formats) SchemaFor(spec Spec, fields []Field) (schema string, err error) {
	if schema, err = f.schemaFor(spec, fields); err != nil {
		return "", message.Invalid.Errorf("the %s cannot be %s: %w", spec.Part, spec.Format, err)
	}
	return schema, nil
}

func (f *Formats) schemaFor(spec Spec, fields []Field) (schema string, err error) {
	spec.Format = spec.Format.Inner()
	only := spec.Format.scalarType()
	if spec.Format == Detect || only != "" && len(fields) == 0 {
		return "", nil
	}
	for _, field := range fields {
		if len(field.Path) > f.nesting {
			return "", typed.TooDeep("schema", f.nesting)
		}
	}
	root, err := typed.Columns(fields)
	if err != nil {
		return "", err
	}
	name := spec.Subject()
	switch {
	case only != "":
		if root.Type != only || root.Dimensions > 0 {
			err = fmt.Errorf("it holds one %s and has no fields", only)
		}
		return "", err
	case spec.Format == Protobuf:
		schema, err = protobuf.SchemaFor(name, root)
	case spec.Format == JSONSchema:
		schema = jsonschema.SchemaFor(name, root)
	default:
		schema = avro.SchemaFor(name, root)
	}
	if err != nil {
		return "", err
	}
	spec.Schema = schema
	return schema, f.CheckAlone(spec)
}

// Check reports whether the declared schema, if there is one, is valid for the format.
func (f *Formats) Check(ctx context.Context, spec Spec) error {
	spec, _, err := spec.unwindowed()
	if err != nil {
		return err
	}
	s, err := f.declaredSchema(ctx, spec)
	if err != nil || s == nil {
		return err
	}
	switch s.format {
	case Protobuf:
		_, err = s.protobuf.First()
	case Avro:
		// A field of plain JSON may have any name.
		err = avro.Validate(s.source.Schema, s.references.inOrder, spec.Format != Avro)
		if err == nil && spec.Format == CSV {
			err = checkCSVColumns(s.avro.Fields())
		}
	}
	if err != nil {
		return message.Invalid.Errorf("the declared %s schema: %w", spec.Part, err)
	}
	return nil
}
