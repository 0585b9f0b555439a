package http

import (
	"cmp"
	"encoding/json"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

// unknownFormat is how Lenses names a key or a value of which nothing is known.
const unknownFormat = "BYTES"

type topicMetadata struct {
	TopicName   string        `json:"topicName"`
	KeyType     string        `json:"keyType"`
	ValueType   string        `json:"valueType"`
	KeySchema   *string       `json:"keySchema,omitempty"`
	ValueSchema *string       `json:"valueSchema,omitempty"`
	Declared    bool          `json:"declared"`
	KeyFields   []recordField `json:"keyFields,omitempty"`
	ValueFields []recordField `json:"valueFields,omitempty"`
}

type recordField struct {
	Path []string `json:"path"`
	Type string   `json:"type"`
}

func newTopicMetadata(f message.TopicFormats) topicMetadata {
	field := func(f message.Field) recordField { return recordField{orEmpty(f.Path), f.Type} }
	return topicMetadata{
		TopicName: f.Topic, KeyType: typeOf(f.Key), ValueType: typeOf(f.Value), KeySchema: schemaIn(f.Key), ValueSchema: schemaIn(f.Value),
		Declared: f.Declared, KeyFields: mapped(f.KeyFields, field), ValueFields: mapped(f.ValueFields, field),
	}
}

func typeOf(f message.Format) string { return cmp.Or(f.Type, unknownFormat) }

// schemaIn always gives JSON, because Lenses' clients parse it. Other text, such as Protobuf's,
// becomes a JSON string.
func schemaIn(f message.Format) *string {
	if f.Schema == "" {
		return nil
	} else if json.Valid([]byte(f.Schema)) {
		return &f.Schema
	}
	quoted, _ := event.Marshal(f.Schema) // a string always encodes
	return new(string(quoted))
}

// schemaText is a schema in a string, or a JSON one written in place.
type schemaText string

func (s *schemaText) UnmarshalJSON(data []byte) error {
	*s = schemaText(unwrapped(data))
	return nil
}

// of undoes schemaIn. A single word in quotes stays if it could be an Avro schema in its own right.
func (s schemaText) of(format string) message.Format {
	var inner string // stays empty for null
	protobuf := strings.Contains(strings.ToUpper(format), "PROTO")
	if json.Unmarshal([]byte(s), &inner) == nil && (inner == "" || protobuf || strings.Contains(inner, "{")) {
		return message.Format{Type: format, Schema: inner}
	}
	return message.Format{Type: format, Schema: string(s)}
}
