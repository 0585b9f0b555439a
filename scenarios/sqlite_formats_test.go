//go:build real

package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/bufbuild/protocompile"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	. "loupe/scenarios/harness"
)

// documentFormats each register what a subject needs, and return its encoder.
var documentFormats = map[string]func(r *registry, subject string, d dice) func(document) []byte{
	"JSON": untidyJSON, "Avro": avroDocuments, "Protobuf": protobufDocuments,
}

func untidyJSON(_ *registry, _ string, d dice) func(document) []byte {
	return func(doc document) []byte {
		return []byte(jsonSpeller{dice: d, escapes: d.oneIn(4), spaces: d.oneIn(3)}.value(doc))
	}
}

// jsonSpeller chooses among the ways to write the same JSON.
type jsonSpeller struct {
	dice
	escapes, spaces bool
}

func (s jsonSpeller) space() string {
	if !s.spaces {
		return ""
	}
	return pick(s.dice, "", " ", "\t", "\r\n  ")
}

func (s jsonSpeller) value(v any) string { return s.space() + s.bare(v) + s.space() }

func (s jsonSpeller) bare(v any) string {
	var parts []string
	switch v := v.(type) {
	case document:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, s.value(name)+":"+s.value(v[name]))
		}
		s.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return "{" + strings.Join(parts, ",") + s.space() + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, s.value(element))
		}
		return "[" + strings.Join(parts, ",") + s.space() + "]"
	case string:
		for _, r := range v {
			parts = append(parts, s.character(r))
		}
		return `"` + strings.Join(parts, "") + `"`
	case float64:
		return fmt.Sprintf(pick(s.dice, "%g", "%g", "%.3f", "%.4E"), v)
	case nil:
		return "null"
	}
	return fmt.Sprint(v)
}

func (s jsonSpeller) character(r rune) (spelt string) {
	if s.escapes && s.oneIn(4) {
		for _, unit := range utf16.Encode([]rune{r}) {
			spelt += fmt.Sprintf(pick(s.dice, `\u%04x`, `\u%04X`), unit)
		}
		return spelt
	} else if s.escapes && r == '/' {
		return `\/`
	}
	quoted, _ := json.Marshal(string(r)) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

// avroDocuments mixes two schemas, whose fields are in different orders.
func avroDocuments(r *registry, subject string, d dice) func(document) []byte {
	optional := func(name, kind string) string {
		return fmt.Sprintf(`{"name":%q,"type":["null",%s],"default":null}`, name, kind)
	}
	record := func(name string, fields ...string) string {
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
	}
	n, name := optional("n", `"int"`), optional("name", `"string"`)
	fields := []string{
		n, name, optional("big", `"long"`), optional("weight", `"double"`), optional("ok", `"boolean"`),
		optional("price", `{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`),
		optional("who", record("Who", name, optional("city", `"string"`), n)),
		optional("attrs", `{"type":"map","values":"string"}`),
		optional("lines", `{"type":"array","items":`+record("Line", name, n)+`}`),
		`{"name":"qty","type":"long"}`, `{"name":"note","type":"string"}`, `{"name":"tags","type":{"type":"array","items":"string"}}`,
		`{"name":"status","type":{"type":"enum","name":"Status","symbols":["NEW","PAID","UNPAID"]}}`,
	}
	var ids [2]int
	var schemas [2]*avro.Schema
	for i := range schemas {
		d.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		text := record("Document", fields...)
		schema, err := avro.Parse(text)
		Check(r.t, err)
		ids[i], schemas[i] = r.register(subject, sr.TypeAvro, text), schema
	}
	return func(doc document) []byte {
		i := d.IntN(len(schemas))
		payload, err := schemas[i].Encode(doc)
		Check(r.t, err)
		return framed(ids[i], payload)
	}
}

const documentProto = `syntax = "proto3";
message Document {
  message Who { optional string name = 1; optional string city = 2; optional int32 n = 3; }
  message Line { optional string name = 1; optional sint64 n = 2; }
  enum Status { NEW = 0; PAID = 1; UNPAID = 2; }
  optional sint32 n = 1;
  optional string name = 2;
  optional int64 big = 3;
  optional double price = 4;
  optional float weight = 5;
  optional bool ok = 6;
  Who who = 7;
  map<string, string> attrs = 8;
  repeated Line lines = 9;
  uint32 qty = 10;
  string note = 20;
  repeated string tags = 300;
  Status status = 11;
}`

func protobufDocuments(r *registry, subject string, _ dice) func(document) []byte {
	const file = "document.proto"
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{file: documentProto})}}
	files, err := compiler.Compile(r.t.Context(), file)
	Check(r.t, err)
	id := r.register(subject, sr.TypeProtobuf, documentProto)
	return func(doc document) []byte {
		text, err := json.Marshal(doc)
		Check(r.t, err)
		message := dynamicpb.NewMessage(files[0].Messages().Get(0))
		Check(r.t, protojson.Unmarshal(text, message))
		payload, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte{0}, message)
		Check(r.t, err)
		return framed(id, payload)
	}
}
