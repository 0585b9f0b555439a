package protobuf

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
)

// Fields lists the message's columns. Nested messages are spelt out, until one contains itself.
func (m Message) Fields() []typed.Field {
	var fields []typed.Field
	var walk func(d protoreflect.MessageDescriptor, path []string, within []protoreflect.FullName)
	walk = func(d protoreflect.MessageDescriptor, path []string, within []protoreflect.FullName) {
		if wellKnown(d) != ordinary || d.Fields().Len() == 0 || slices.Contains(within, d.FullName()) {
			fields = append(fields, typed.Field{Path: path, Type: messageType(d)})
			return
		}
		for i := 0; i < d.Fields().Len() && len(fields) < typed.MaxFields; i++ {
			f := d.Fields().Get(i)
			switch below := typed.Below(path, string(f.Name())); {
			case f.IsMap():
				fields = append(fields, typed.Field{Path: below, Type: "map"})
			case f.IsList():
				fields = append(fields, typed.Field{Path: below, Type: fieldType(f) + "[]"})
			case f.Message() == nil:
				fields = append(fields, typed.Field{Path: below, Type: fieldType(f)})
			default:
				walk(f.Message(), below, append(within, d.FullName()))
			}
		}
	}
	walk(m.descriptor, nil, nil)
	return fields
}

func messageType(d protoreflect.MessageDescriptor) string {
	switch wellKnown(d) {
	case wrapper:
		return fieldType(d.Fields().Get(0))
	case timestamp:
		return "timestamp"
	case date:
		return "date"
	case decimal:
		return "decimal"
	}
	return "object"
}

func fieldType(f protoreflect.FieldDescriptor) string {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return messageType(f.Message())
	case protoreflect.BoolKind:
		return "boolean"
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return "int"
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.FloatKind, protoreflect.DoubleKind, protoreflect.EnumKind:
		return f.Kind().String()
	}
	return "long"
}

var columnTypes = map[string]struct{ name, file, wrapper string }{
	"string":    {name: "string", wrapper: "StringValue"},
	"int":       {name: "int32", wrapper: "Int32Value"},
	"long":      {name: "int64", wrapper: "Int64Value"},
	"float":     {name: "float", wrapper: "FloatValue"},
	"double":    {name: "double", wrapper: "DoubleValue"},
	"boolean":   {name: "bool", wrapper: "BoolValue"},
	"bytes":     {name: "bytes", wrapper: "BytesValue"},
	"decimal":   {name: ".confluent.type.Decimal", file: "confluent/type/decimal.proto"},
	"timestamp": {name: ".google.protobuf.Timestamp", file: "google/protobuf/timestamp.proto"},
	"date":      {name: ".google.type.Date", file: "google/type/date.proto"},
}

const syntaxLine = "syntax = \"proto3\";\n"

// SchemaFor writes a schema whose columns may all be unset. name is that of its message.
func SchemaFor(name string, root *typed.Column) (string, error) {
	if root.Type != "" {
		t := columnTypes[root.Type]
		if t.wrapper == "" || root.Dimensions > 0 {
			return "", errors.New("Protobuf needs a named column for this type")
		}
		return fmt.Sprintf("%spackage google.protobuf;\n\nmessage %s {\n  %s value = 1;\n}\n", syntaxLine, t.wrapper, t.name), nil
	}
	p := printer{imports: map[string]bool{}}
	if err := p.message(typed.Identifier(name), root, ""); err != nil {
		return "", err
	}
	return p.schema(), nil
}

func (p *printer) schema() string {
	head := syntaxLine
	for _, file := range slices.Sorted(maps.Keys(p.imports)) {
		head += fmt.Sprintf("import %q;\n", file)
	}
	return head + "\n" + p.body.String()
}

type printer struct {
	body    strings.Builder
	imports map[string]bool
}

func (p *printer) message(name string, c *typed.Column, indent string) error {
	fmt.Fprintf(&p.body, "%smessage %s {\n", indent, name)
	for i, child := range c.Children {
		t, label := columnTypes[child.Type], "optional"
		switch {
		case !protoreflect.Name(child.Name).IsValid():
			return fmt.Errorf("column %q: a Protobuf name has only letters, digits and _", child.Name)
		case child.Dimensions > 1:
			return fmt.Errorf("column %q: Protobuf has no arrays of arrays", child.Name)
		case child.Dimensions == 1:
			label = "repeated"
		case child.Type == "":
			t.name = fmt.Sprintf("%s_%d", child.Name, i+1)
			if err := p.message(t.name, child, indent+"  "); err != nil {
				return err
			}
		}
		if t.file != "" {
			p.imports[t.file] = true
		}
		fmt.Fprintf(&p.body, "%s  %s %s %s = %d;\n", indent, label, t.name, child.Name, i+1)
	}
	fmt.Fprintf(&p.body, "%s}\n", indent)
	return nil
}
