// Package avro converts between Avro's binary encoding and JSON text.
//
// It has a codec of its own because a scan must skip to one field without allocating, and must keep
// the order of fields. github.com/twmb/avro judges new schemas, and the tests hold the codec to it.
package avro

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindFixed
	kindEnum
	kindArray
	kindMap
	kindUnion
	kindRecord
)

var kindNames = []string{
	"null", "boolean", "int", "long", "float", "double", "bytes", "string", "fixed", "enum", "array", "map", "union", "record",
}

type logical uint8

const (
	plain logical = iota
	decimal
	uuidBytes
	date
	timeOfDay
	instant
	localInstant
	duration
)

// varies is the width of a type whose values differ in length. Each takes at least one byte.
const varies = -1

// node is one type. Recursive types make cycles.
type node struct {
	kind      kind
	logical   logical
	width     int // the bytes that every value takes, or varies
	precision int
	scale     int // digits after the point, of a decimal or of seconds
	items     *node
	branches  []*node
	fields    []field
	positions map[string]int // of fields
	symbols   []string
}

type field struct {
	name     string
	label    string // the name in JSON, and a colon
	typ      *node
	fallback string // the default in JSON, or ""
}

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	root    *node
	nesting int
	steps   []step       // how to skip each top-level field
	shown   []vocabulary // what each can show
}

// isRaw reports whether records are bare bytes. Confluent's serialisers give those no length,
// even as a decimal.
func (s *Schema) isRaw() bool { return s.root.kind == kindBytes }

// nullable returns the only type that a union has besides null, or else n.
func (n *node) nullable() *node {
	switch {
	case len(n.branches) == 1, len(n.branches) == 2 && n.branches[1].kind == kindNull:
		return n.branches[0]
	case len(n.branches) == 2 && n.branches[0].kind == kindNull:
		return n.branches[1]
	}
	return n
}
