package avro

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	library "github.com/twmb/avro"

	"loupe/actors/internal/serde/typed"
)

// Compile prepares a schema. Each of references may use those before it.
// It checks only what reading needs, since registries hold old schemas that break other rules.
func Compile(text string, references []string, nesting int) (*Schema, error) {
	c := compiler{named: map[string]*node{}}
	s := &Schema{nesting: nesting}
	for _, source := range append(slices.Clip(references), text) {
		if !gjson.Valid(source) {
			return nil, errors.New("it is not valid JSON")
		}
		var err error
		if s.root, err = c.compile(gjson.Parse(source), ""); err != nil {
			return nil, err
		}
	}
	s.planShortcuts()
	return s, nil
}

// Validate holds a schema to the whole specification. anyNames waives the rule for names.
func Validate(text string, references []string, anyNames bool) error {
	var known library.SchemaCache
	var options []library.SchemaOpt
	if anyNames {
		options = append(options, library.WithLaxNames(nil))
	}
	for _, source := range append(slices.Clip(references), text) {
		if _, err := known.Parse(source, options...); err != nil {
			return err
		}
	}
	return nil
}

type compiler struct{ named map[string]*node }

func (c compiler) compile(source gjson.Result, namespace string) (*node, error) {
	switch {
	case source.Type == gjson.String:
		return c.find(source.Str, namespace)
	case source.IsArray():
		return c.union(source, namespace)
	case !source.IsObject():
		return nil, errors.New("a type is missing")
	}
	switch typ := source.Get("type"); typ.Str {
	case "record", "error", "enum", "fixed":
		return c.define(source, namespace)
	case "array":
		items, err := c.compile(source.Get("items"), namespace)
		return &node{kind: kindArray, width: varies, items: items}, err
	case "map":
		items, err := c.compile(source.Get("values"), namespace)
		return &node{kind: kindMap, width: varies, items: items}, err
	default:
		n, err := c.compile(typ, namespace)
		if err == nil && n.kind <= kindString { // a named type is shared, and keeps its own meaning
			n.annotate(source)
		}
		return n, err
	}
}

var widths = [...]int{kindNull: 0, kindBoolean: 1, kindInt: varies, kindLong: varies, kindFloat: 4, kindDouble: 8, kindBytes: varies, kindString: varies}

func (c compiler) find(name, namespace string) (*node, error) {
	if k := slices.Index(kindNames[:len(widths)], name); k >= 0 {
		return &node{kind: kind(k), width: widths[k]}, nil
	}
	for _, full := range []string{fullName(name, namespace), name} {
		if n := c.named[full]; n != nil {
			return n, nil
		}
	}
	return nil, fmt.Errorf("the type %q is not defined", name)
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (c compiler) union(source gjson.Result, namespace string) (*node, error) {
	n := &node{kind: kindUnion, width: varies}
	for _, item := range source.Array() {
		branch, err := c.compile(item, namespace)
		if err != nil {
			return nil, err
		}
		if branch.kind == kindUnion {
			return nil, errors.New("a union is directly inside a union")
		}
		n.branches = append(n.branches, branch)
	}
	return n, nil
}

func (c compiler) define(source gjson.Result, namespace string) (*node, error) {
	if own := source.Get("namespace"); own.Type == gjson.String {
		namespace = own.Str
	}
	if source.Get("name").Str == "" {
		return nil, fmt.Errorf("a type of kind %s has no name", source.Get("type").Str)
	}
	name := fullName(source.Get("name").Str, namespace)
	n := &node{width: varies}
	c.named[name] = n
	switch source.Get("type").Str {
	case "enum":
		n.kind = kindEnum
		for _, symbol := range source.Get("symbols").Array() {
			n.symbols = append(n.symbols, symbol.Str)
		}
	case "fixed":
		size := source.Get("size")
		if !size.Exists() || size.Int() < 0 || size.Int() > math.MaxInt32 {
			return nil, fmt.Errorf("%s has no valid size", name)
		}
		n.kind, n.width = kindFixed, int(size.Int())
		n.annotate(source)
	default:
		if !source.Get("fields").IsArray() {
			return nil, fmt.Errorf("%s has no fields", name)
		}
		return n, c.record(n, source.Get("fields").Array(), name[:max(0, strings.LastIndexByte(name, '.'))])
	}
	return n, nil
}

func (c compiler) record(n *node, fields []gjson.Result, namespace string) error {
	n.kind, n.positions = kindRecord, map[string]int{}
	width := 0
	for i, source := range fields {
		name := source.Get("name").Str
		if _, taken := n.positions[name]; taken || name == "" {
			return fmt.Errorf("the field name %q is empty or repeated", name)
		}
		typ, err := c.compile(source.Get("type"), namespace)
		if err != nil {
			return typed.InField(name, err)
		}
		n.positions[name] = i
		n.fields = append(n.fields, field{name, string(typed.AppendString(nil, name)) + ":", typ, source.Get("default").Raw})
		if width == varies || typ.width == varies || typ.width > math.MaxInt32-width {
			width = varies
		} else {
			width += typ.width
		}
	}
	n.width = width
	return nil
}

var timeTypes = map[string]node{
	"date":                   {kind: kindInt, logical: date},
	"time-millis":            {kind: kindInt, logical: timeOfDay, scale: 3},
	"time-micros":            {kind: kindLong, logical: timeOfDay, scale: 6},
	"timestamp-millis":       {kind: kindLong, logical: instant, scale: 3},
	"timestamp-micros":       {kind: kindLong, logical: instant, scale: 6},
	"timestamp-nanos":        {kind: kindLong, logical: instant, scale: 9},
	"local-timestamp-millis": {kind: kindLong, logical: localInstant, scale: 3},
	"local-timestamp-micros": {kind: kindLong, logical: localInstant, scale: 6},
	"local-timestamp-nanos":  {kind: kindLong, logical: localInstant, scale: 9},
}

// annotate applies a logical type. As the specification says, one that does not fit is ignored.
func (n *node) annotate(source gjson.Result) {
	name := source.Get("logicalType").Str
	precision, scale := source.Get("precision").Int(), source.Get("scale").Int()
	switch t, isTime := timeTypes[name]; {
	case isTime && t.kind == n.kind:
		n.logical, n.scale = t.logical, t.scale
	case name == "decimal" && (n.kind == kindBytes || n.kind == kindFixed) && precision > 0 && precision <= math.MaxInt32 && 0 <= scale && scale <= precision:
		n.logical, n.precision, n.scale = decimal, int(precision), int(scale)
	case name == "uuid" && n.kind == kindFixed && n.width == 16:
		n.logical = uuidBytes
	case name == "duration" && n.kind == kindFixed && n.width == 12:
		n.logical = duration
	}
}
