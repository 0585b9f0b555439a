package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/typed"
)

// Type returns the type of a schema's records. What it leaves to choices or other documents is unknown.
func Type(text string) typed.Type {
	root, room := gjson.Parse(text), typed.MaxFields
	var walk func(s gjson.Result, depth int) typed.Type
	walk = func(s gjson.Result, depth int) typed.Type {
		s = resolve(root, s)
		names := slices.DeleteFunc(s.Get("type").Array(), func(name gjson.Result) bool { return name.Str == "null" })
		if room--; len(names) != 1 || depth > maxDepth || room <= 0 {
			return typed.Type{}
		}
		switch others := s.Get("additionalProperties"); {
		case names[0].Str == "array":
			return typed.ArrayOf(walk(s.Get("items"), depth+1))
		case names[0].Str != "object":
			return scalarType(names[0].Str, typeName(root, s, 0), s)
		case others.IsObject() && !s.Get("properties").Exists():
			return typed.Type{Kind: typed.KindMap, Items: new(walk(others, depth+1))}
		default:
			t := typed.Type{Kind: typed.KindRecord, Open: others.Type != gjson.False || s.Get("patternProperties").Exists()}
			for name, property := range s.Get("properties").ForEach {
				required := slices.ContainsFunc(s.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name.Str })
				t.Members = append(t.Members, typed.Member{Name: name.Str, Type: walk(property, depth+1), Required: required})
			}
			return t
		}
	}
	return walk(root, 0)
}

func scalarType(jsonName, name string, s gjson.Result) typed.Type {
	precision, scale := int(s.Get("precision").Int()), int(s.Get("scale").Int())
	switch {
	case jsonName == "string": // its format is only a remark
		return typed.Of(typed.KindString)
	case strings.HasPrefix(name, "decimal") && 0 <= scale && scale <= precision:
		return typed.DecimalOf(precision-scale, scale)
	case slices.Contains([]string{"int", "long", "double", "boolean"}, name):
		return typed.Of(typed.Kind(name))
	}
	return typed.Type{}
}

// SchemaOf writes a schema in which anything may be null or absent, and what is unknown may be anything.
func SchemaOf(title string, t typed.Type) string {
	head := fmt.Sprintf(`{"$schema":"http://json-schema.org/draft-07/schema#","title":%q`, title)
	if body := keywordsOf(t, `%q`); body != "" {
		return head + "," + body + "}"
	}
	return head + "}"
}

// keywordsOf writes a schema without its braces. typeFormat may add null to its type.
func keywordsOf(t typed.Type, typeFormat string) string {
	inner := func(t typed.Type) string { return "{" + keywordsOf(t, `[%q,"null"]`) + "}" }
	name, rules := columnTypes[string(t.Kind)].name, columnTypes[string(t.Kind)].rules
	switch t.Kind {
	case typed.KindUnknown, typed.KindUnion, typed.KindNull:
		return ""
	case typed.KindEnum, typed.KindDate, typed.KindTimestamp: // no format, since a date may stand for its midnight, and the reverse
		name, rules = "string", ""
	case typed.KindArray:
		name, rules = "array", `,"items":`+inner(*t.Items)
	case typed.KindMap:
		name, rules = "object", `,"additionalProperties":`+inner(*t.Items)
	case typed.KindRecord:
		var properties []string
		for _, m := range t.Members {
			properties = append(properties, string(typed.AppendString(nil, m.Name))+":"+inner(m.Type))
		}
		name, rules = "object", fmt.Sprintf(`,"properties":{%s},"additionalProperties":%t`, strings.Join(properties, ","), t.Open)
	}
	return `"type":` + fmt.Sprintf(typeFormat, name) + rules
}
