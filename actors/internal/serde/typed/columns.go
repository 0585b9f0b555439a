package typed

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Field is a column of a table. An empty Path stands for the whole key or value.
type Field struct {
	Path []string
	// Type is string, text, int, long, bigint, float, double, decimal(p,s), boolean, bytes, datetime,
	// timestamp or date, with any number of []. A description may name others, such as object.
	Type string
}

// MaxFields ends a description: types that share types can spell out to millions of columns.
const MaxFields = 5000

// Column is a [Field] with its type parsed, or a group of nested columns.
type Column struct {
	Name             string
	Type             string // never an alias; empty for a group
	Precision, Scale int
	Dimensions       int // how many [] follow the type
	Children         []*Column
}

var (
	typeSyntax  = regexp.MustCompile(`^([a-z]+)(?:\((\d{1,4})(?:,(\d{1,4}))?\))?((?:\[\]){0,16})$`)
	columnTypes = []string{"string", "int", "long", "float", "double", "decimal", "boolean", "bytes", "timestamp", "date"}
	typeAliases = map[string]string{"text": "string", "integer": "int", "bigint": "long", "datetime": "timestamp", "bool": "boolean"}
)

// Columns arranges fields as a tree. Its root is a group unless the only field has no path.
func Columns(fields []Field) (*Column, error) {
	if len(fields) == 0 {
		return nil, errors.New("there are no columns")
	}
	root := &Column{}
	for _, field := range fields {
		if err := root.add(field); err != nil {
			return nil, fmt.Errorf("column %q: %w", strings.Join(field.Path, "."), err)
		}
	}
	return root, nil
}

func (c *Column) add(field Field) error {
	for _, name := range field.Path {
		if c.Type != "" {
			return errors.New("it is inside a column that has a type of its own")
		}
		i := slices.IndexFunc(c.Children, func(child *Column) bool { return child.Name == name })
		if i < 0 {
			i, c.Children = len(c.Children), append(c.Children, &Column{Name: name})
		}
		c = c.Children[i]
	}
	if c.Type != "" || c.Children != nil {
		return errors.New("it is declared twice")
	}
	return c.setType(field.Type)
}

func (c *Column) setType(text string) error {
	parts := typeSyntax.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if parts != nil {
		if c.Type = typeAliases[parts[1]]; c.Type == "" {
			c.Type = parts[1]
		}
	}
	if !slices.Contains(columnTypes, c.Type) || c.Type != "decimal" && parts[2] != "" {
		return fmt.Errorf("unknown type %q; expected one of %s", text, strings.Join(columnTypes, ", "))
	}
	c.Dimensions = len(parts[4]) / len("[]")
	c.Precision, _ = strconv.Atoi(parts[2])
	c.Scale, _ = strconv.Atoi(parts[3])
	if c.Type == "decimal" && (c.Precision == 0 || c.Scale > c.Precision) {
		return errors.New("a decimal needs a precision, and a scale no greater, such as decimal(10,2)")
	}
	return nil
}

// Below returns the path of a field inside path, without sharing its memory.
func Below(path []string, name string) []string { return append(slices.Clip(path), name) }

// Identifier makes text fit as the name of a type.
func Identifier(text string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, text)
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}
