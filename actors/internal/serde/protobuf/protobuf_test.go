package protobuf

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"loupe/actors/internal/serde/value"
)

const nesting = 8

func first(t testing.TB, text string, references map[string]string) Message {
	t.Helper()
	s, err := Compile(t.Context(), text, references, nesting)
	if err != nil {
		t.Fatal(err)
	}
	m, err := s.First()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func withFields(t testing.TB, fields string) Message {
	return first(t, `syntax = "proto3";
		import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto"; import "google/protobuf/struct.proto";
		import "google/type/date.proto"; import "confluent/type/decimal.proto"; import "confluent/meta.proto";
		message M { `+fields+` } enum E { A = 0; B = 1; }`, nil)
}

var examples = [][3]string{
	{`int64 snake_case = 1 [(confluent.field_meta) = {doc: "x"}];`, "\x08\x81\x80\x80\x80\x80\x80\x80\x10", `{"snake_case":9007199254740993}`},
	{`uint64 f = 1;`, "\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", `{"f":18446744073709551615}`},
	{`sint32 f = 1; float g = 2;`, "\x08\x01\x15\xcd\xcc\xcc\x3d", `{"f":-1,"g":0.1}`},
	{`string s = 1; E e = 2; optional int32 o = 3; M m = 4; repeated bytes r = 5; map<int32, E> p = 6;`, "", `{"s":"","e":"A","o":null,"m":null,"r":[],"p":{}}`},
	{`repeated E f = 1;`, "\x0a\x02\x01\x07", `{"f":["B",7]}`},
	{`map<bool, bytes> f = 1;`, "\x0a\x05\x08\x01\x12\x01\xff", `{"f":{"true":"/w=="}}`},
	{`oneof o { int32 a = 1; string f = 2; }`, "\x12\x00", `{"a":null,"f":""}`},
	{`google.protobuf.Int32Value f = 1;`, "\x0a\x00", `{"f":0}`},
	{`google.protobuf.Timestamp f = 1;`, "\x0a\x05\x08\x01\x10\xe8\x07", `{"f":"1970-01-01T00:00:01.000001Z"}`},
	{`google.type.Date f = 1;`, "\x0a\x04\x10\x02\x18\x1d", `{"f":"0000-02-29"}`},
	{`confluent.type.Decimal f = 1;`, "\x0a\x08\x0a\x02\x0f\xda\x10\x04\x18\x02", `{"f":40.58}`},
	{`google.protobuf.Struct f = 1;`, "\x0a\x09\x0a\x07\x0a\x01k\x12\x02\x20\x01", `{"f":{"k":true}}`},
}

func TestEachTypeReadsAndWritesBack(t *testing.T) {
	for _, c := range examples {
		m := withFields(t, c[0])
		if got, err := m.AppendJSON(nil, []byte(c[1])); string(got) != c[2] {
			t.Errorf("%s: got %s, error %v, want %s", c[0], got, err, c[2])
		}
		if got, err := m.Append(nil, value.FromJSON(c[2])); string(got) != c[1] || err != nil {
			t.Errorf("%s: wrote %q, error %v", c[0], got, err)
		}
	}
}

func TestWritingRefusesWhatDoesNotFit(t *testing.T) {
	m := withFields(t, `uint32 n = 1; oneof o { int32 a = 2; int32 b = 3; } repeated E list = 4; M inner = 5; google.protobuf.Struct s = 6;`)
	for source, want := range map[string]string{
		`{"n":-1}`: "field n: the number does not fit", `{"a":1,"b":1}`: "oneof o", `{"list":["A","C"]}`: "field list[1]",
		`{"inner":{"x":1}}`: "field inner.x", `{"n":1,"n":1}`: "twice", `[]`: "expected an object", `{"s":{"k":[9007199254740993]}}`: "exactly",
	} {
		if _, err := m.Append(nil, value.FromJSON(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", source, err, want)
		}
	}
	old := first(t, `syntax = "proto2"; message M { required int32 id = 1; }`, nil)
	if _, err := old.Append(nil, value.FromJSON(`{}`)); err == nil || !strings.Contains(err.Error(), "field id: it is required") {
		t.Errorf("got error %v", err)
	}
}

func TestBadDataIsRefused(t *testing.T) {
	m := withFields(t, `M inner = 1; string s = 2;`)
	nested := func(depth int) string {
		data := ""
		for range depth - 1 {
			data = "\x0a" + string(rune(len(data))) + data
		}
		return data
	}
	if _, err := m.AppendJSON(nil, []byte(nested(nesting)+"\x18\x01")); err != nil {
		t.Errorf("at the limit, and with an unknown field: %v", err)
	}
	for data, want := range map[string]string{
		nested(nesting + 1): "limits.nesting", nested(60): "limits.nesting", "\x12\x05a": "do not fit", "\x12\x01\xff": "do not fit", "\x18\x01": "do not fit",
	} {
		if _, err := m.AppendJSON(nil, []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", data, err, want)
		}
	}
}

func TestAMapKeyThatIsGivenAgainAsAnotherTypeIsRefused(t *testing.T) {
	m := withFields(t, "map<string, int32> f = 1;")
	if shown, err := m.AppendJSON(nil, []byte("\x0a\x05\x0a\x01k\x08\x01")); !errors.Is(err, errMalformed) {
		t.Errorf("got %s and %v", shown, err)
	}
}

func TestSchemasMayBeTextOrDescriptors(t *testing.T) {
	const item, order = `syntax = "proto3"; message Item { optional string name = 1; int32 in_stock = 2; }`, `syntax = "proto3"; import "item.proto"; message Order { Item item = 1; }`
	references := map[string]string{"item.proto": item}
	descriptor := func(text string) string {
		file := protodesc.ToFileDescriptorProto(first(t, text, references).descriptor.ParentFile())
		for _, field := range file.MessageType[0].Field {
			field.JsonName = nil // as Python registers it
		}
		data, _ := proto.Marshal(file)
		return base64.StdEncoding.EncodeToString(data)
	}
	for _, m := range []Message{first(t, order, references), first(t, descriptor(order), map[string]string{"item.proto": descriptor(item)})} {
		if got, err := m.AppendJSON(nil, []byte("\x0a\x03\x0a\x01x")); string(got) != `{"item":{"name":"x","in_stock":0}}` {
			t.Errorf("got %s, error %v", got, err)
		}
	}
	if _, err := Compile(t.Context(), order, nil, nesting); err == nil || !strings.Contains(err.Error(), "item.proto") {
		t.Errorf("got error %v", err)
	}
}

func TestMapSpeltAsAMessageIsAMap(t *testing.T) {
	m := first(t, `syntax = "proto3"; package shop;
		message M {
			repeated .shop.M.LabelsEntry labels = 1;
			optional int32 n = 2;
			message LabelsEntry { option map_entry = true; string key = 1; string value = 2; }
		}`, nil)
	const data, want = "\x0a\x06\x0a\x01k\x12\x01v", `{"labels":{"k":"v"},"n":null}`
	if got, err := m.AppendJSON(nil, []byte(data)); string(got) != want {
		t.Errorf("got %s, error %v", got, err)
	}
	if got, err := m.Append(nil, value.FromJSON(want)); string(got) != data {
		t.Errorf("wrote %q, error %v", got, err)
	}
}

// Counting the hidden entry of a map once had a B read as an A.
func TestIndexesCountTheMessagesThatTheSourceSpells(t *testing.T) {
	const spelt = `repeated MEntry m = 1; message MEntry { option map_entry = true; int32 key = 1; int32 value = 2; }`
	for field, want := range map[string]string{`map<int32, int32> m = 1;`: "A B B -", spelt: "- A B -"} {
		s, err := Compile(t.Context(), `syntax = "proto3"; message M { `+field+` message A {} message B {} }`, nil, nesting)
		if err != nil {
			t.Fatal(err)
		}
		got := []string{"-", "-", "-", "-"}
		for i := range got {
			if m, _, err := s.Choose([]byte{4, 0, byte(2 * i)}); err == nil {
				got[i] = string(m.descriptor.Name())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", field, got, want)
		}
	}
}

func TestDamagedSchemaIsRefusedBeforeItCanCrashAnything(t *testing.T) {
	file := protodesc.ToFileDescriptorProto(first(t, `syntax = "proto3"; message M { map<int32, int32> m = 1; }`, nil).descriptor.ParentFile())
	file.MessageType[0].NestedType[0].Field = []*descriptorpb.FieldDescriptorProto{}
	keyless, _ := proto.Marshal(file)
	references := map[string]string{"keyless.proto": base64.StdEncoding.EncodeToString(keyless)}
	for text, want := range map[string]string{
		`import "keyless.proto";`:                  "invalid map",
		base64.StdEncoding.EncodeToString(keyless): "invalid map",
		`syntax = "proto3"; message M { repeated MEntry m = 1; message MEntry { option map_entry = true; } }`: "invalid map",
		"option (x) = {" + strings.Repeat("a<", nesting):                                                      "limits.nesting",
		"// \"\noption (x) = {" + strings.Repeat("a{ s: '}' /* } */", nesting):                                "limits.nesting",
	} {
		if _, err := Compile(t.Context(), text, references, nesting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got error %v, want %q", text, err, want)
		}
	}
}

func TestBundledImportsCompileTogether(t *testing.T) {
	text := `syntax = "proto3"; message M { google.type.Money cost = 1; }`
	files, _ := fs.Glob(imports, "imports/*/*/*.proto")
	for _, file := range files {
		text += `import "` + strings.TrimPrefix(file, "imports/") + `";`
	}
	if got := first(t, text, nil).Fields(); len(got) != 3 {
		t.Errorf("got %v", got)
	}
}

func FuzzEachType(f *testing.F) {
	var messages []Message
	for i, c := range examples {
		messages = append(messages, withFields(f, c[0]))
		f.Add(uint8(i), []byte(c[1]))
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) {
		m := messages[int(i)%len(messages)]
		peeked, ok := m.Peek(new([]byte), data, "f")
		shown, err := m.AppendJSON(nil, data)
		if err != nil {
			return
		}
		if want := value.FromJSON(string(shown)).Field(value.NewName("f")); !json.Valid(shown) || ok && peeked.Text() != want.Text() {
			t.Fatalf("got %q, and peeked %q", shown, peeked.Text())
		}
	})
}
