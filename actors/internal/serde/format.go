package serde

import (
	"slices"
	"strings"

	"loupe/actors/internal/registry"
	"loupe/actors/message"
)

// Format says how bytes and values correspond.
type Format string

// The formats. XML and CSV can only be read.
const (
	// Detect tries, for each record, a registry's schema, then a JSON object or array, then String.
	// Bare scalars stay text, or the key 1.0 would equal the key 1.
	Detect     Format = ""
	JSON       Format = "JSON"
	String     Format = "STRING"
	Int        Format = "INT"
	Long       Format = "LONG"
	Bytes      Format = "BYTES"
	Avro       Format = "AVRO"
	Protobuf   Format = "PROTOBUF"
	JSONSchema Format = "JSON_SCHEMA"
	XML        Format = "XML"
	CSV        Format = "CSV"
)

var (
	named   = []Format{JSON, String, Int, Long, Bytes, Avro, Protobuf, JSONSchema, XML, CSV}
	aliases = map[Format]Format{
		"PROTO": Protobuf, "JSON-SCHEMA": JSONSchema, "JSON SCHEMA": JSONSchema, "JSONSCHEMA": JSONSchema, "JSON_SR": JSONSchema,
		"INTEGER": Int, "BIGINT": Long, "TEXT": String, "BINARY": Bytes,
	}
)

// ParseFormat finds a format by its name, in any case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToUpper(strings.TrimSpace(name)))
	if meant, ok := aliases[format]; ok {
		return meant, nil
	}
	if windowed, err := parseWindowed(string(format)); windowed != Detect || err != nil {
		return windowed, err
	}
	if !slices.Contains(named, format) {
		return Detect, message.Invalid.Errorf(
			"unknown format %q; expected JSON, STRING, INT, LONG, BYTES, AVRO, PROTOBUF, JSON_SCHEMA, XML or CSV, "+
				"or for a key with a window TW[format] or SW[format]", name)
	}
	return format, nil
}

// Registered reports whether records of this format name a schema in a registry.
func (f Format) Registered() bool {
	f = f.Inner()
	return f == Avro || f == Protobuf || f == JSONSchema
}

// Writable reports whether records can be written in this format.
func (f Format) Writable() bool { return f != XML && f != CSV }

// Structured reports whether the format's records may have fields.
func (f Format) Structured() bool { return f != Detect && f.scalarType() == "" }

// SchemaType is the language in which the format's schemas are written.
func (f Format) SchemaType() registry.Type {
	switch f.Inner() {
	case Protobuf:
		return registry.Protobuf
	case JSONSchema:
		return registry.JSONSchema
	}
	return registry.Avro
}

// scalarType returns the type of the one value that a format holds, or "" if it has fields.
func (f Format) scalarType() string {
	if f == String || f == Int || f == Long || f == Bytes {
		return strings.ToLower(string(f))
	}
	return ""
}

// Part is the key or the value of a record.
type Part string

// The parts.
const (
	Key   Part = "key"
	Value Part = "value"
)

// Spec says how one part of a topic's records is read or written.
type Spec struct {
	Topic  string
	Part   Part
	Format Format
	Schema string // the declared schema, if any
}

// Subject is where a registry keeps the part's schemas.
func (s Spec) Subject() string { return s.Topic + "-" + string(s.Part) }

// As returns the spec with another format, unless that is Detect. A schema goes with its format.
func (s Spec) As(format Format) Spec {
	if format != Detect && format != s.Format {
		s.Format, s.Schema = format, ""
	}
	return s
}

// Headers are a record's headers. Nil means none.
type Headers interface {
	// Header returns the last header of this name, or nil.
	Header(name string) []byte
}
