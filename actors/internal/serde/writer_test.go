package serde

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

func TestWritePlainFormats(t *testing.T) {
	const columns = `{"type":"record","name":"R","fields":[{"name":"a-b","type":["null","int"]}]}`
	for _, c := range []struct {
		format                      Format
		schema, source, want, error string
	}{
		{Detect, "", `"a\nb"`, "a\nb", ""},
		{Detect, "", `""`, "", ""},
		{Detect, "", `{"a": 1.50}`, `{"a":1.50}`, ""},
		{String, "", `42`, `42`, ""},
		{JSON, "", `"a"`, `"a"`, ""},
		{JSON, "", `"{\"a\": 1}"`, `{"a":1}`, ""},
		{JSON, "", `"{\"a\":"`, `"{\"a\":"`, ""},
		{JSON, "", strings.Repeat("[", 99) + strings.Repeat("]", 99), "", "limits.nesting"},
		{JSON, `"string"`, `"[1]"`, `"[1]"`, ""},
		{JSON, columns, `{}`, `{}`, ""},
		{JSON, columns, `{"a-b":"1"}`, "", "field a-b: expected int, got text"},
		{JSON, columns, `"{\"b\":1}"`, "", "field b: the schema has no such field"},
		{Int, "", `"-2"`, "\xff\xff\xff\xfe", ""},
		{Int, "", `2147483648`, "", "32-bit"},
		{Long, "", `1e2`, "\x00\x00\x00\x00\x00\x00\x00\x64", ""},
		{Long, "", `1.5`, "", "whole number"},
		{Bytes, "", `"/wA="`, "\xff\x00", ""},
		{Bytes, "", `""`, "", ""},
		{Bytes, "", `"?"`, "", "base64"},
		{Avro, nameSchema, `"{\"name\":\"Ada\"}"`, "\x02\x06Ada", ""},
	} {
		w := writer(t, NewFormats(nil, testNesting), c.format, c.schema)
		got, err := w.Encode(value.FromJSON(c.source))
		if (got == nil) != (c.error != "") || string(got) != c.want || err != nil && !strings.Contains(err.Error(), c.error) {
			t.Errorf("%s as %s: got %q, error %v", c.source, c.format, got, err)
		}
		if got, err := w.Encode(value.Null()); got != nil || err != nil {
			t.Errorf("null as %s: got %q, error %v", c.format, got, err)
		}
	}
	for _, format := range []Format{XML, CSV} {
		_, err := NewFormats(nil, testNesting).Writer(t.Context(), orders(format, ""))
		expectError(t, err, message.Invalid, "not written")
	}
}

func TestWriterChoosesASchemaAndRegistersNone(t *testing.T) {
	s := newSite(t)
	_, err := s.Writer(t.Context(), orders(Avro, `"int"`))
	expectError(t, err, message.Invalid, ownSubject)

	first, latest := s.register(ownSubject, Avro, `"int"`), s.register(ownSubject, Avro, `"long"`)
	for declared, id := range map[string]int{`"int"`: first, `"double"`: latest, "": latest} {
		if got := encode(t, writer(t, s.Formats, Avro, declared), `1`); !bytes.Equal(got, prefixed(id, "\x02")) {
			t.Errorf("declaring %s: got %q", declared, got)
		}
	}
	if _, ok := s.fake.GetSchema(ownSubject, 3); ok {
		t.Error("a schema was registered")
	}
	_, err = s.Writer(t.Context(), orders(Protobuf, ""))
	expectError(t, err, message.Invalid, "holds AVRO")
}

func TestJSONSchemaIsEnforcedThroughReferences(t *testing.T) {
	s := newSite(t)
	s.register("item", JSONSchema, `{"properties":{"code":{"pattern":"^[0-9]+$"},"n":{"maximum":9007199254740992}},"required":["code"]}`)
	s.register(ownSubject, JSONSchema, `{"$id":"https://example.com/order","properties":{"item":{"$ref":"item.json"}},"additionalProperties":false}`,
		registry.Reference{Name: "item.json", Subject: "item", Version: 1})
	w := writer(t, s.Formats, JSONSchema, "")
	expect(t, reader(t, s.Formats, Detect, ""), encode(t, w, `{"item": {"code": "1"}}`), nil, `{"item":{"code":"1"}}`)
	for source, want := range map[string]string{
		`{"item":{"code":"secret"}}`:                 `field item.code: it breaks the schema's rule "pattern"`,
		`{"item":{"code":"1","n":9007199254740993}}`: `field item.n`,
		`{"item":{}}`: "field item.code: it is required",
		`{"x":1}`:     "field x: the schema has no such field",
	} {
		_, err := w.Encode(value.FromJSON(source))
		expectError(t, err, message.Invalid, want)
	}
	expectError(t, NewFormats(nil, testNesting).Check(t.Context(), orders(JSONSchema, `{"$ref":"other.json"}`)), message.Invalid, "not among")
}

func columns(declarations ...string) (fields []Field) {
	for _, declaration := range declarations {
		path, typ, _ := strings.Cut(declaration, " ")
		field := Field{Type: typ}
		if path != "" {
			field.Path = strings.Split(path, ".")
		}
		fields = append(fields, field)
	}
	return fields
}

func TestNewTableTakesItsColumnsInEveryFormat(t *testing.T) {
	const row = `{"id":9007199254740993,"n":1,"ok":true,"price":40.58,"at":"2025-01-31T09:30:00.000Z","on":"2025-01-31",` +
		`"raw":"/wA=","tags":["a"],"to":{"city":"Leeds","to":{"x":0.1}},"note":null}`
	for format, decimal := range map[Format]string{Avro: "decimal(6,2)", Protobuf: "decimal", JSONSchema: "decimal(6,2)", JSON: "decimal(6,2)"} {
		declare := func(long, decimal string) []Field {
			return columns("id "+long, "n int", "ok boolean", "price "+decimal, "at timestamp", "on date",
				"raw bytes", "tags string[]", "to.city string", "to.to.x double", "note string")
		}
		s := newSite(t)
		schema, err := s.SchemaFor(orders(format, ""), declare("bigint", "decimal(6, 2)"))
		if err != nil {
			t.Fatal(err)
		}
		s.register(ownSubject, format, schema)
		w := writer(t, s.Formats, format, schema)
		expect(t, reader(t, s.Formats, Detect, ""), encode(t, w, row), nil, row)
		encode(t, w, `{}`)
		_, err = w.Encode(value.FromJSON(`{"to":{"town":"Leeds"}}`))
		expectError(t, err, message.Invalid, "field to.town")

		d, err := s.Describe(t.Context(), orders(format, schema), nil, nil)
		if diff := cmp.Diff(Description{format, schema, declare("long", decimal)}, d); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", format, err, diff)
		}

		primitive, err := s.SchemaFor(orders(format, ""), columns(" long"))
		if err != nil {
			t.Fatal(err)
		}
		alone := NewFormats(nil, testNesting)
		expect(t, reader(t, alone, format, primitive), encode(t, writer(t, alone, format, primitive), `7`), nil, `7`)
	}
}

func TestColumnsThatDoNotSuitAFormatAreRefused(t *testing.T) {
	f := NewFormats(nil, testNesting)
	for _, c := range []struct {
		format Format
		fields []Field
		want   string
	}{
		{String, columns("a string"), "no fields"},
		{Int, columns(" long"), "one int"},
		{Avro, columns("a-b int"), "a-b"},
		{Avro, columns("a varchar"), `unknown type "varchar"`},
		{Avro, columns("a decimal(2,3)"), "precision"},
		{JSON, columns("a int", "a.b int"), `column "a.b"`},
		{JSON, columns("a int", "a int"), "twice"},
		{Protobuf, columns("a int[][]"), "arrays of arrays"},
		{CSV, columns("a.b int"), "nested"},
	} {
		_, err := f.SchemaFor(orders(c.format, ""), c.fields)
		expectError(t, err, message.Invalid, c.want)
	}
	for format, schema := range map[Format]string{Avro: `{"type":"nope"}`, JSON: `{`, Protobuf: `message {`, JSONSchema: `{"type":5}`} {
		expectError(t, f.Check(t.Context(), orders(format, schema)), message.Invalid, "declared value schema")
	}
}

func TestDescribeUsesTheBestSource(t *testing.T) {
	s := newSite(t)
	describe := func(format Format, sample []byte, want Description) {
		t.Helper()
		got, err := s.Describe(t.Context(), orders(format, ""), sample, nil)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q as %q: %v\n%s", sample, format, err, diff)
		}
	}
	describe(Detect, nil, Description{})
	s.register(ownSubject, Avro, nameSchema)
	latest := Description{Avro, nameSchema, columns("name string")}
	describe(Detect, nil, latest)
	describe(Avro, []byte("bad"), latest)
	describe(Detect, prefixed(s.register("shop", Protobuf, shopProto), "\x04\x02\x04\x08\x01"), Description{Protobuf, shopProto, columns("open boolean")})
	describe(Detect, []byte(`{"a":{"b":1,"c":[1.5]},"d":"x"}`), Description{JSON, "", columns("a.b long", "a.c double[]", "d string")})
	describe(Detect, []byte(`text`), Description{String, "", columns(" string")})
	describe(Long, nil, Description{Long, "", columns(" long")})
}

// The JSON Schema library panics when it compares such a number with a bound.
func TestJSONSchemaRefusesAnEndlessNumber(t *testing.T) {
	w := writer(t, NewFormats(nil, testNesting), JSONSchema, `{"properties":{"n":{"items":{"minimum":0}}}}`)
	encode(t, w, `{"n":[1e400]}`)
	for _, number := range []string{"1e9999999", "1e-99999"} {
		_, err := w.Encode(value.FromJSON(`{"n":[` + number + `]}`))
		expectError(t, err, message.Invalid, "field n: a number has more than")
	}
}
