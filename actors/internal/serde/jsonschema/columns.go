package jsonschema

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/typed"
)

// maxDepth ends the description of a schema that refers to itself through arrays or choices.
const maxDepth = 32

// Fields lists a schema's columns. What another document defines is shown as an object.
func Fields(text string) []typed.Field {
	root := gjson.Parse(text)
	var fields []typed.Field
	var walk func(s gjson.Result, path []string, within []string)
	walk = func(s gjson.Result, path []string, within []string) {
		s = resolve(root, s)
		before := len(fields)
		if properties := s.Get("properties"); properties.IsObject() && !slices.Contains(within, s.Raw) {
			for name, property := range properties.ForEach {
				if len(fields) >= typed.MaxFields {
					return
				}
				walk(property, typed.Below(path, name.Str), append(within, s.Raw))
			}
		}
		if len(fields) == before {
			fields = append(fields, typed.Field{Path: path, Type: typeName(root, s, maxDepth)})
		}
	}
	walk(root, nil, nil)
	return fields
}

// resolve follows references within the document, and choices between null and one other schema.
func resolve(root, s gjson.Result) gjson.Result {
	for range maxDepth {
		choices := slices.DeleteFunc(append(s.Get("oneOf").Array(), s.Get("anyOf").Array()...), func(choice gjson.Result) bool {
			return choice.Get("type").Str == "null"
		})
		if pointer, local := strings.CutPrefix(s.Get("$ref").Str, "#"); local {
			s = root
			for _, step := range strings.Split(pointer, "/")[1:] {
				s = s.Get(gjson.Escape(step))
			}
		} else if len(choices) == 1 {
			s = choices[0]
		} else {
			break
		}
	}
	return s
}

func typeName(root, s gjson.Result, room int) string {
	var name string
	for _, t := range s.Get("type").Array() {
		if t.Str != "null" {
			name = cmp.Or(name, t.Str)
		}
	}
	switch format := s.Get("format").Str; {
	case name == "array" && room > 0:
		return typeName(root, resolve(root, s.Get("items")), room-1) + "[]"
	case format == "date-time":
		return "timestamp"
	case format == "date":
		return "date"
	case s.Get("contentEncoding").Str == "base64":
		return "bytes"
	case name == "integer" && s.Get("maximum").Int() == math.MaxInt32:
		return "int"
	case name == "integer":
		return "long"
	case name == "number" && s.Get("precision").Exists():
		return fmt.Sprintf("decimal(%d,%d)", s.Get("precision").Int(), s.Get("scale").Int())
	case name == "number":
		return "double"
	case name == "" && s.Get("enum").Exists():
		return "enum"
	}
	return cmp.Or(name, "object")
}

var columnTypes = map[string]struct{ name, rules string }{
	"string":    {name: "string"},
	"boolean":   {name: "boolean"},
	"float":     {name: "number"},
	"double":    {name: "number"},
	"decimal":   {name: "number"},
	"int":       {"integer", `,"minimum":-2147483648,"maximum":2147483647`},
	"long":      {"integer", `,"minimum":-9223372036854775808,"maximum":9223372036854775807`},
	"bytes":     {"string", `,"contentEncoding":"base64"`},
	"timestamp": {"string", `,"format":"date-time"`},
	"date":      {"string", `,"format":"date"`},
}

// SchemaFor writes a schema whose columns may all be null or absent. name is its title.
func SchemaFor(name string, root *typed.Column) string {
	return fmt.Sprintf(`{"$schema":"http://json-schema.org/draft-07/schema#","title":%q,%s}`,
		typed.Identifier(name), keywords(root, root.Dimensions, `%q`))
}

// keywords writes a schema without its braces. typeFormat may add null to its type.
func keywords(c *typed.Column, dimensions int, typeFormat string) string {
	t := columnTypes[c.Type]
	switch {
	case dimensions > 0:
		t.name, t.rules = "array", `,"items":{`+keywords(c, dimensions-1, `%q`)+`}`
	case c.Type == "decimal":
		t.rules = fmt.Sprintf(`,"precision":%d,"scale":%d,"multipleOf":1e-%[2]d,"exclusiveMinimum":-1e%d,"exclusiveMaximum":1e%[3]d`,
			c.Precision, c.Scale, c.Precision-c.Scale)
	case c.Type == "":
		var properties []string
		for _, child := range c.Children {
			properties = append(properties, fmt.Sprintf(`%s:{%s}`, typed.AppendString(nil, child.Name), keywords(child, child.Dimensions, `[%q,"null"]`)))
		}
		t.name, t.rules = "object", `,"properties":{`+strings.Join(properties, ",")+`},"additionalProperties":false`
	}
	return `"type":` + fmt.Sprintf(typeFormat, t.name) + t.rules
}
