// Package document reads and writes the YAML and JSON files that people edit: the configuration,
// and exports. Start with [Reader] and [Encode].
package document

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Reader fills structs from YAML's nodes. The library's own decoder cannot suggest a key,
// forgive a spelling, or expand variables without letting their values change the structure.
//
// A field's key is its key tag, or else its json tag, or else its name. A field tagged short may
// stand for its whole block, and one tagged required may not be left out or empty.
type Reader struct {
	File string
	// Foreign is for a file that holds other programs' settings. Their ${provider:key} references
	// stay as they are, keys of a map may differ in case alone, and an empty variable is an error.
	Foreign bool

	depth int // inside a Free
}

// Meaningful is a type whose key says something even with no value, so null is not passed over.
type Meaningful interface{ EvenIfEmpty() }

// Read reports every fault, each with its line. If into is a slice, the file may hold one bare item.
func Read[T any](r Reader, text []byte, into *T) error {
	root, err := r.parse(text)
	if root == nil {
		return err
	}
	target := reflect.ValueOf(into).Elem()
	if target.Kind() == reflect.Slice && root.Kind != yaml.SequenceNode {
		root = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{root}}
	}
	return r.value(root, "the file", target)
}

func (r Reader) at(node *yaml.Node) Place { return Place{r.File, node} }

func (r Reader) value(node *yaml.Node, name string, into reflect.Value) error {
	node = resolved(node)
	if isNull(node) && !into.Type().Implements(reflect.TypeFor[Meaningful]()) {
		if into.Kind() == reflect.Pointer {
			into.SetZero() // takes back what a merge gave
		}
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch target := into.Addr().Interface().(type) {
	case *Free:
		return r.free(node, name, target)
	case *Optional:
		return r.optional(node, name, target)
	}
	_, parsesItself := into.Addr().Interface().(Setter)
	switch {
	case into.Kind() == reflect.Struct:
		return r.mapping(node, name, into)
	case into.Kind() == reflect.Map:
		return r.entries(node, name, into)
	case into.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		return r.list(node, name, into, parsesItself)
	case into.Kind() == reflect.Slice && !parsesItself:
		return r.at(node).Errorf("%s must be a list, with '- ' before each item", name)
	}
	into.SetZero()
	return r.scalar(node, name, into)
}

func (r Reader) list(node *yaml.Node, name string, into reflect.Value, parsesItself bool) (faults error) {
	if into.SetZero(); !parsesItself {
		into.Set(reflect.MakeSlice(into.Type(), 0, len(node.Content))) // an empty list may mean none where no list means all
	}
	for _, item := range node.Content {
		if parsesItself {
			faults = errors.Join(faults, r.scalar(resolved(item), name, into))
			continue
		}
		into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
		fill := r.scalar
		if into.Type().Elem().Kind() == reflect.Struct {
			fill = r.mapping
		}
		faults = errors.Join(faults, fill(resolved(item), "each item of "+name, into.Index(into.Len()-1)))
	}
	return faults
}

func (r Reader) mapping(node *yaml.Node, name string, into reflect.Value) error {
	fields := keysOf(into.Type())
	faults := r.fields(node, name, into, fields)
	if placed, ok := into.Addr().Interface().(interface{ setPlace(Place) }); ok {
		placed.setPlace(r.at(node))
	}
	if faults != nil {
		return faults // what seems to be missing may only be misspelt
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if _, required := fields[key].Tag.Lookup("required"); required && into.FieldByIndex(fields[key].Index).IsZero() {
			faults = errors.Join(faults, r.at(node).Errorf("%s is missing", fields[key].Name))
		}
	}
	return faults
}

func (r Reader) fields(node *yaml.Node, name string, into reflect.Value, fields map[string]reflect.StructField) (faults error) {
	if node.Kind != yaml.MappingNode {
		for _, field := range fields {
			if _, short := field.Tag.Lookup("short"); short {
				return r.value(node, name, into.FieldByIndex(field.Index))
			}
		}
		return r.notAMapping(node, name)
	}
	seen := make(map[string]int)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		field, known := fields[Plain(key.Value)]
		var err error
		switch first := seen[Plain(key.Value)]; {
		case key.Tag == "!!merge" && i == 0 && value.Kind == yaml.AliasNode && !hasMerge(value.Alias):
			err = r.fields(value.Alias, name, into, fields)
		case key.Tag == "!!merge":
			err = r.at(key).Errorf("<< must come first, and name one anchor that has no << of its own")
		case !known && (strings.Contains(key.Value, ":") || node.Style == yaml.FlowStyle && isNull(value) && value.Value == ""): // it may be a piece of a password
			err = r.at(key).Errorf("an unknown key under %s; put a space after each key's colon, and quote a value that has a comma", name)
		case !known:
			err = r.at(key).Errorf("unknown key %q; the nearest known key is %q", key.Value, fields[Nearest(key.Value, slices.Sorted(maps.Keys(fields)))].Name)
		case first != 0:
			err = r.at(key).Errorf("%s is already given on line %d", field.Name, first)
		default:
			seen[Plain(key.Value)] = key.Line
			err = r.value(value, field.Name, into.FieldByIndex(field.Index))
		}
		faults = errors.Join(faults, err)
	}
	return faults
}

func (r Reader) notAMapping(node *yaml.Node, name string) error {
	return r.at(node).Errorf("%s must hold keys and values, as in 'key: value'", name)
}

// entries fills a map, whose keys are the user's own names.
func (r Reader) entries(node *yaml.Node, name string, into reflect.Value) (faults error) {
	if node.Kind != yaml.MappingNode {
		return r.notAMapping(node, name)
	}
	into.Set(reflect.MakeMap(into.Type()))
	seen := make(map[string]int)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], resolved(node.Content[i+1])
		own := strings.TrimSpace(key.Value)
		same := own
		if !r.Foreign {
			same = strings.ToLower(own)
		}
		var err error
		switch first := seen[same]; {
		case key.Kind != yaml.ScalarNode || key.Tag == "!!merge" || own == "":
			err = r.at(key).Errorf("each key under %s must be a plain name", name)
		case first != 0:
			err = r.at(key).Errorf("%s.%s is already given on line %d", name, own, first)
		case isNull(value):
			err = r.at(key).Errorf("%s.%s has no value", name, own)
		default:
			seen[same] = key.Line
			item := reflect.New(into.Type().Elem()).Elem()
			err = r.value(value, name+"."+own, item)
			into.SetMapIndex(reflect.ValueOf(own), item)
		}
		faults = errors.Join(faults, err)
	}
	return faults
}

func hasMerge(node *yaml.Node) bool {
	return slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" })
}

// keysOf returns a struct's fields by their plain keys, each renamed to its documented key.
func keysOf(t reflect.Type) map[string]reflect.StructField {
	fields := make(map[string]reflect.StructField)
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			field.Name = cmp.Or(field.Tag.Get("key"), inJSON, strings.ToLower(field.Name[:1])+field.Name[1:])
			fields[Plain(field.Name)] = field
		}
	}
	return fields
}

// Nearest returns the first of the known names that is most like the typed one.
func Nearest(typed string, known []string) string {
	distance := func(name string) int { return levenshtein.ComputeDistance(Plain(typed), Plain(name)) }
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
