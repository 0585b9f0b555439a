package avro

import (
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/serde/typed"
)

// Fields lists the schema's columns. Nested records are spelt out, until one contains itself.
func (s *Schema) Fields() []typed.Field {
	var fields []typed.Field
	var walk func(n *node, path []string, within []*node)
	walk = func(n *node, path []string, within []*node) {
		switch n = n.nullable(); {
		case len(fields) >= typed.MaxFields:
		case len(n.fields) == 0, slices.Contains(within, n):
			fields = append(fields, typed.Field{Path: path, Type: n.typeName()})
		default:
			for _, f := range n.fields {
				walk(f.typ, typed.Below(path, f.name), append(within, n))
			}
		}
	}
	walk(s.root, nil, nil)
	return fields
}

var logicalNames = map[logical]string{
	uuidBytes: "uuid", date: "date", timeOfDay: "time", instant: "timestamp", localInstant: "timestamp", duration: "duration",
}

func (n *node) typeName() string {
	switch n = n.nullable(); {
	case n.logical == decimal:
		return fmt.Sprintf("decimal(%d,%d)", n.precision, n.scale)
	case n.logical != plain:
		return logicalNames[n.logical]
	case n.kind == kindArray && n.items.nullable().kind == kindUnion:
		return "(" + n.items.typeName() + ")[]"
	case n.kind == kindArray:
		return n.items.typeName() + "[]"
	case n.kind == kindFixed:
		return "bytes"
	case n.kind == kindRecord:
		return "object"
	case n.kind == kindUnion:
		var names []string
		for _, branch := range n.branches {
			if branch.kind != kindNull {
				names = append(names, branch.typeName())
			}
		}
		return strings.Join(names, "|")
	}
	return kindNames[n.kind]
}

// SchemaFor writes a schema whose columns may all be null. name is that of its record.
func SchemaFor(name string, root *typed.Column) string {
	// A record's name is unique within the namespace that its ancestors make.
	return typeFor(root, "", typed.Identifier(name))
}

func typeFor(c *typed.Column, namespace, name string) string {
	var typ string
	switch c.Type {
	case "":
		var fields []string
		for i, child := range c.Children {
			inner := typeFor(child, fullName(name, namespace), fmt.Sprintf("%s_%d", typed.Identifier(child.Name), i+1))
			fields = append(fields, fmt.Sprintf(`{"name":%s,"type":["null",%s],"default":null}`, typed.AppendString(nil, child.Name), inner))
		}
		typ = fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, fullName(name, namespace), strings.Join(fields, ","))
	case "decimal":
		typ = fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, c.Precision, c.Scale)
	case "timestamp":
		typ = `{"type":"long","logicalType":"timestamp-millis"}`
	case "date":
		typ = `{"type":"int","logicalType":"date"}`
	default:
		typ = `"` + c.Type + `"`
	}
	return strings.Repeat(`{"type":"array","items":`, c.Dimensions) + typ + strings.Repeat("}", c.Dimensions)
}
