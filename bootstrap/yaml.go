package bootstrap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// place is where in a file something was said. Structs embed it to have it filled in.
type place struct {
	file string
	line int
}

func (p *place) setPlace(at place) { *p = at }

func (p place) errorf(format string, args ...any) error {
	if p.file == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s, line %d: %w", p.file, p.line, fmt.Errorf(format, args...))
}

func (c *config) readFile(name string) error {
	text, err := readText(name)
	if err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	return yamlReader{file: name}.read(text, c)
}

// yamlReader fills structs from YAML's nodes. The library's own decoder cannot suggest a key,
// forgive a spelling, or expand variables without letting their values change the structure.
type yamlReader struct{ file string }

func (r yamlReader) read(text []byte, into *config) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s is not valid YAML: %s%s", r.file, strings.TrimPrefix(err.Error(), "yaml: "), yamlHint(text))
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		} else if found {
			return r.at(root).errorf("a second document starts here, and there may be only one")
		}
		if err := r.value(root, "the file", reflect.ValueOf(into).Elem()); err != nil {
			return err
		}
		found = true
	}
}

// yamlHint names the usual causes, which are hard to see and which the parser's message hides.
func yamlHint(text []byte) (hint string) {
	for _, cause := range []struct{ pattern, name string }{
		{`(?m)^ *\t`, "is indented with a tab, and YAML needs spaces"},
		{`\x{a0}`, "has a no-break space"},
		{"(?m)^```", "is a Markdown fence"},
	} {
		if at := regexp.MustCompile(cause.pattern).FindIndex(text); at != nil {
			hint += fmt.Sprintf("; line %d %s", 1+bytes.Count(text[:at[0]], []byte("\n")), cause.name)
		}
	}
	return hint
}

func (r yamlReader) at(node *yaml.Node) place { return place{r.file, node.Line} }

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (r yamlReader) value(node *yaml.Node, name string, into reflect.Value) error {
	node = resolved(node)
	if isNull(node) && into.Type() != reflect.TypeFor[*tlsConfig]() { // a bare "tls:" must not mean plaintext
		if into.Kind() == reflect.Pointer {
			into.SetZero() // takes back what a merge gave
		}
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	_, parsesItself := into.Addr().Interface().(setter)
	switch {
	case into.Kind() == reflect.Struct:
		return r.mapping(node, name, into)
	case into.Kind() == reflect.Map:
		return r.entries(node, name, into)
	case into.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		into.SetZero()
		for _, item := range node.Content {
			var err error
			if parsesItself {
				err = r.scalar(resolved(item), name, into)
			} else {
				into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
				err = r.mapping(resolved(item), "each of "+name, into.Index(into.Len()-1))
			}
			if err != nil {
				return err
			}
		}
		return nil
	case into.Kind() == reflect.Slice && !parsesItself:
		return r.at(node).errorf("%s must be a list, with '- ' before each item", name)
	}
	into.SetZero()
	return r.scalar(node, name, into)
}

func (r yamlReader) mapping(node *yaml.Node, name string, into reflect.Value) error {
	if placed, ok := into.Addr().Interface().(interface{ setPlace(place) }); ok {
		placed.setPlace(r.at(node))
	}
	fields := keysOf(into.Type())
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
		field, known := fields[plain(key.Value)]
		switch first := seen[plain(key.Value)]; {
		case key.Tag == "!!merge" && i == 0 && value.Kind == yaml.AliasNode && !hasMerge(value.Alias):
			if err := r.mapping(value.Alias, name, into); err != nil {
				return err
			}
			continue
		case key.Tag == "!!merge":
			return r.at(key).errorf("<< must come first, and name one anchor that has no << of its own")
		case !known:
			return r.at(key).errorf("unknown key %q; the nearest known key is %q", key.Value, nearest(key.Value, fields))
		case first != 0:
			return r.at(key).errorf("%s is already given on line %d", field.Name, first)
		}
		seen[plain(key.Value)] = key.Line
		if err := r.value(value, field.Name, into.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

func (r yamlReader) notAMapping(node *yaml.Node, name string) error {
	return r.at(node).errorf("%s must hold keys and values, as in 'key: value'", name)
}

// entries fills a map, whose keys are the user's own names.
func (r yamlReader) entries(node *yaml.Node, name string, into reflect.Value) error {
	if node.Kind != yaml.MappingNode {
		return r.notAMapping(node, name)
	}
	into.Set(reflect.MakeMap(into.Type()))
	seen := make(map[string]int)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], resolved(node.Content[i+1])
		own := strings.TrimSpace(key.Value)
		switch first := seen[strings.ToLower(own)]; {
		case key.Kind != yaml.ScalarNode || key.Tag == "!!merge" || own == "":
			return r.at(key).errorf("each key under %s must be a plain name", name)
		case first != 0:
			return r.at(key).errorf("%s.%s is already given on line %d", name, own, first)
		case isNull(value):
			return r.at(key).errorf("%s.%s has no value", name, own)
		}
		seen[strings.ToLower(own)] = key.Line
		item := reflect.New(into.Type().Elem()).Elem()
		if err := r.value(value, name+"."+own, item); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(own), item)
	}
	return nil
}

func hasMerge(node *yaml.Node) bool {
	return slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" })
}

// keysOf returns a struct's fields by their plain keys, each renamed to its documented key.
func keysOf(t reflect.Type) map[string]reflect.StructField {
	fields := make(map[string]reflect.StructField)
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() {
			field.Name = cmp.Or(field.Tag.Get("key"), strings.ToLower(field.Name[:1])+field.Name[1:])
			fields[plain(field.Name)] = field
		}
	}
	return fields
}

func nearest(key string, fields map[string]reflect.StructField) string {
	distance := func(known string) int { return levenshtein.ComputeDistance(plain(key), known) }
	best := slices.MinFunc(slices.Sorted(maps.Keys(fields)), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return fields[best].Name
}

func (r yamlReader) scalar(node *yaml.Node, name string, into reflect.Value) error {
	if node.Kind != yaml.ScalarNode {
		return r.at(node).errorf("%s must be a single value; quote it if it starts with [ or {, or holds ': '", name)
	} else if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		return r.at(node).errorf("%s starts with !, which YAML takes for a tag; quote it", name)
	}
	text, err := expand(node.Value)
	if err != nil {
		return r.at(node).errorf("%s: %w", name, err)
	}
	switch target := into.Addr().Interface().(type) {
	case setter:
		err = target.Set(text)
	case *bool:
		*target, err = parseBool(text)
	case *path:
		if *target = path(text); text != "" && !filepath.IsAbs(text) {
			*target = path(filepath.Join(filepath.Dir(r.file), text))
		}
	default:
		into.SetString(text)
	}
	if err != nil {
		return r.at(node).errorf("%s is %q, and %w", name, text, err)
	}
	return nil
}

var variable = regexp.MustCompile(`\$?\$\{([^}]*)\}`)

// expand replaces ${NAME}, and turns $${NAME} into ${NAME}. Any other $ stays as it is.
func expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		value, set := os.LookupEnv(match[2 : len(match)-1])
		if !set {
			err = fmt.Errorf("the variable %s is not set", match)
		}
		return value
	})
	return expanded, err
}
