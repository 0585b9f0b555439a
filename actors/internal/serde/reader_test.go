package serde

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

const (
	nameSchema = `{"type":"record","name":"N","fields":[{"name":"name","type":["null","string"]}]}`
	shopProto  = `syntax = "proto3";
		import "google/protobuf/timestamp.proto";
		message Order { int64 id = 1; }
		message Shop {
			message Till { string name = 1; }
			message Shelf { google.protobuf.Timestamp filled = 1; }
			message Door { bool open = 1; }
		}`
)

// The long begins with a zero and a known id, and the rest is a valid Avro string.
func TestLongIsNotTakenForAvro(t *testing.T) {
	s := newSite(t)
	long := prefixed(s.register("other-key", Avro, `"string"`), "\x04ab")
	r := reader(t, s.Formats, Detect, "")
	expect(t, r, long, nil, string(Text(long).AppendJSON(nil)))
	if r.Format() != Bytes {
		t.Errorf("read as %s", r.Format())
	}
	expect(t, reader(t, s.Formats, Long, ""), long, nil, fmt.Sprint(binary.BigEndian.Uint64(long)))

	// Eight bytes are Avro if the topic's own subject says so.
	expect(t, r, prefixed(s.register(ownSubject, Avro, `"int"`), "\x80\x80\x02"), nil, `16384`)
}

func TestBinaryDataDoesNotFloodTheRegistry(t *testing.T) {
	for _, size := range []int{8, 16} {
		s := newSite(t)
		id := s.register(ownSubject, Avro, nameSchema)
		r := reader(t, s.Formats, Detect, "")
		random := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			data := append(binary.BigEndian.AppendUint64(nil, random.Uint64()>>9), make([]byte, size-8)...)
			expect(t, r, data, nil, string(Text(data).AppendJSON(nil)))
		}
		if n := s.requests.Load(); n > 2*maxMisses {
			t.Errorf("%d requests for records of %d bytes", n, size)
		}
		expect(t, r, prefixed(id, "\x02\x06Ada"), nil, `{"name":"Ada"}`)
	}
}

func TestGuessMustDecodeFully(t *testing.T) {
	s := newSite(t)
	id := s.register(ownSubject, Avro, nameSchema)
	for data, why := range map[string]string{
		string(prefixed(id, "\x02\x06Ada!")): "left over", string(prefixed(id, "\x02\x08Ada")): "do not fit",
		string(prefixed(id+1, "\x02\x06Ada")): "no schema", "plain": "no schema", "": "no schema",
	} {
		expect(t, reader(t, s.Formats, Detect, ""), []byte(data), nil, string(Text([]byte(data)).AppendJSON(nil)))
		expect(t, reader(t, s.Formats, Avro, ""), []byte(data), nil, "bad: "+why)
	}
	expect(t, reader(t, s.Formats, Protobuf, ""), prefixed(id, "\x00"), nil, "bad: its schema is AVRO")
}

func TestAvroShowsExactNumbersAndPlainUnions(t *testing.T) {
	s := newSite(t)
	id := s.register(ownSubject, Avro, `{"type":"record","name":"Order","fields":[
		{"name":"id","type":"long"},
		{"name":"price","type":["null",{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}]},
		{"name":"name","type":["null","string"]},
		{"name":"note","type":["null","string"]}]}`)
	data := prefixed(id, string(binary.AppendVarint(nil, 73314510714175488))+"\x02\x04\x0f\xda\x02\x02x\x00")
	r := reader(t, s.Formats, Detect, "")
	expect(t, r, data, nil, `{"id":73314510714175488,"price":40.58,"name":"x","note":null}`)
	price, _ := r.Peek(data, nil, NewPath("price"))
	if order, ok := value.Compare(price, value.Number("40.580")); order != 0 || !ok || r.Format() != Avro {
		t.Errorf("got the price %s, read as %s", price.Text(), r.Format())
	}
}

func TestReferencesResolveAtTheirPinnedVersions(t *testing.T) {
	s := newSite(t)
	s.register("colour", Avro, `{"type":"enum","name":"shop.Colour","symbols":["RED","BLUE"]}`)
	s.register("colour", Avro, `{"type":"enum","name":"shop.Colour","symbols":["GREEN","RED","BLUE"]}`)
	colour := registry.Reference{Name: "shop.Colour", Subject: "colour", Version: 1}
	s.register("item", Avro, `{"type":"record","name":"Item","namespace":"shop","fields":[{"name":"colour","type":"Colour"}]}`, colour)
	const order = `{"type":"record","name":"Order","fields":[{"name":"item","type":"shop.Item"},{"name":"box","type":"shop.Colour"}]}`
	id := s.register(ownSubject, Avro, order, registry.Reference{Name: "shop.Item", Subject: "item", Version: 1}, colour)

	var readers sync.WaitGroup
	for range 8 {
		r := reader(t, s.Formats, Detect, "")
		readers.Go(func() { expect(t, r, prefixed(id, "\x00\x02"), nil, `{"item":{"colour":"RED"},"box":"BLUE"}`) })
	}
	readers.Wait()
	if n := s.requests.Load(); n != 3 {
		t.Errorf("%d requests for three schemas", n)
	}
	if err := s.Check(t.Context(), orders(Avro, order)); err != nil {
		t.Errorf("a declaration did not borrow its subject's references: %v", err)
	}
}

func TestBrokenReferencesFailTheRecord(t *testing.T) {
	s := newSite(t)
	// No registry would accept these: 1 leads to a cycle, 2 to nothing, and 3 goes on for ever.
	s.fake.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "gone") {
			return false
		}
		next := map[string]string{"/schemas/ids/1": "cycle", "/schemas/ids/2": "gone", "/subjects/cycle/versions/1": "cycle"}[r.URL.Path]
		_, _ = fmt.Fprintf(w, `{"schema":"\"string\"","references":[{"name":"x","subject":%q,"version":1}]}`, cmp.Or(next, uuid.NewString()))
		return true
	})
	r := reader(t, s.Formats, Detect, "")
	expect(t, r, prefixed(1, "\x00"), nil, "bad: refers back to itself")
	expect(t, r, prefixed(2, "\x00"), nil, `bad: subject "gone", which the registry lacks`)
	expect(t, r, prefixed(3, "\x00"), nil, "bad: limits.nesting")
}

func TestProtobufIndexesChooseTheMessage(t *testing.T) {
	s := newSite(t)
	id := s.register(ownSubject, Protobuf, shopProto)
	r := reader(t, s.Formats, Protobuf, "")
	for _, c := range [][2]string{
		{"\x00\x08\x07", `{"id":7}`},
		{"\x04\x04\x02\x08\x01", "bad: indexes"}, // [1,2] written backwards
		{"\x04\x02\x04\x08\x01", `{"open":true}`},
		{"\x04\x02\x02\x0a\x02\x08\x01", `{"filled":"1970-01-01T00:00:01.000Z"}`},
		{"\x02\x00", `{"id":0}`},
		{"\x02\x01", "bad: indexes"},
		{"\xfe\xff\xff\xff\x0f", "bad: indexes"},
		{"", "bad: indexes"},
	} {
		expect(t, r, prefixed(id, c[0]), nil, c[1])
	}
}

func TestHeaderNamesTheSchema(t *testing.T) {
	s := newSite(t)
	byGUID := func(subject string, format Format, text, indexes string) headers {
		s.register(subject, format, text)
		version, _ := s.fake.GetSchema(subject, 1)
		guid := uuid.MustParse(version.GUID)
		return headers{"__value_schema_id": append(append([]byte{1}, guid[:]...), indexes...)}
	}
	r := reader(t, s.Formats, Detect, "")
	avro := byGUID("a", Avro, nameSchema, "")
	expect(t, r, []byte("\x02\x06Ada"), avro, `{"name":"Ada"}`)
	expect(t, r, []byte("\x02\x06Ada"), headers{"__value_schema_id": prefixed(1, "")}, `{"name":"Ada"}`)
	expect(t, r, []byte("Ada"), headers{"__key_schema_id": avro["__value_schema_id"]}, `"Ada"`)
	expect(t, r, []byte("Ada"), avro, "bad: do not fit")
	expect(t, r, nil, avro, `null`)
	expect(t, r, []byte{}, byGUID("p", Protobuf, shopProto, "\x04\x02\x04"), `{"open":false}`)
	expect(t, r, []byte(`42`), byGUID("j", JSONSchema, `{"type":"integer"}`, ""), `42`)
	if r.Format() != JSONSchema {
		t.Errorf("read as %s", r.Format())
	}
	expect(t, r, []byte(`{"a":1}`), headers{"__value_schema_id": append([]byte{1}, uuid.Max[:]...)}, `{"a":1}`)
}

func TestOutageEndsTheQueryAndIsNotRemembered(t *testing.T) {
	s := newSite(t)
	data := prefixed(s.register(ownSubject, Avro, nameSchema), "\x00")
	r := reader(t, s.Formats, Detect, "")
	s.down.Store(true)
	expect(t, r, []byte(`{"a":1}`), nil, `{"a":1}`)
	expect(t, reader(t, s.Formats, Bytes, ""), data, nil, `"AAAAAAEA"`)

	name := NewPath("name")
	if _, ok := r.Peek(data, nil, name); ok || r.Lacks(data, nil, name, NewNeedle("x")) {
		t.Error("a shortcut hid the outage")
	}
	_, err := r.Decode(data, nil)
	expectError(t, err, message.Unavailable, "_vtype")
	if errors.Is(err, ErrBadRecord) || s.requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, s.requests.Load())
	}
	s.down.Store(false)
	expect(t, r, data, nil, `{"name":null}`)
}

// A 404 from a proxy once passed for an unknown id, so Avro was shown, searched and polled as text.
func TestOnlyTheRegistryMaySayThatASchemaIsUnknown(t *testing.T) {
	for missing, want := range map[string]message.Kind{"": message.Unavailable, "/subjects": ""} {
		s := newSite(t)
		data := prefixed(s.register(ownSubject, Avro, `"int"`), "\x80\x80\x02")
		s.fake.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			lost := strings.HasSuffix(r.URL.Path, missing)
			if lost {
				http.NotFound(w, r)
			}
			return lost
		})
		v, err := reader(t, s.Formats, Detect, "").Decode(data, nil)
		if message.KindOf(err) != want || errors.Is(err, ErrBadRecord) || err == nil && v.Text() != "16384" {
			t.Errorf("without the routes that end in %q: got %q, error %v", missing, v.Text(), err)
		}
	}
}

func TestCancellingIsNotTheRecordsFault(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithCancel(t.Context())
	r, _ := s.Reader(ctx, orders(Detect, ""))
	cancel()
	if _, err := r.Decode(prefixed(1, "data"), nil); !errors.Is(err, context.Canceled) || errors.Is(err, ErrBadRecord) {
		t.Errorf("got error %v", err)
	}
}

func TestDeclaredSchemaReadsUnframedData(t *testing.T) {
	const five = `{"type":"record","name":"F","fields":[{"name":"a","type":{"type":"fixed","name":"A","size":4}},{"name":"b","type":"int"}]}`
	s := newSite(t)
	other := s.register("other", Avro, nameSchema)
	for _, f := range []*Formats{s.Formats, NewFormats(nil, testNesting)} {
		expect(t, reader(t, f, Avro, nameSchema), []byte("\x02\x06Ada"), nil, `{"name":"Ada"}`)
		expect(t, reader(t, f, Avro, nameSchema), prefixed(other, "\x02\x06Ada"), nil, `{"name":"Ada"}`)
		expect(t, reader(t, f, Avro, five), prefixed(other, ""), nil, `{"a":"AAAAAA==","b":-1}`)
		expect(t, reader(t, f, Protobuf, shopProto), []byte("\x08\x07"), nil, `{"id":7}`)
	}
	for _, format := range []Format{Avro, Protobuf} {
		_, err := NewFormats(nil, testNesting).Reader(t.Context(), orders(format, ""))
		expectError(t, err, message.Invalid, "--schema-registry")
	}
}

func TestPlainFormats(t *testing.T) {
	f := NewFormats(nil, testNesting)
	const columns = `{"type":"record","name":"R","fields":[{"name":"id","type":["null","long"]},{"name":"first name","type":"string"}]}`
	for _, c := range []struct {
		format             Format
		schema, data, want string
	}{
		{Int, "", "\xff\xff\xff\xfe", `-2`},
		{Int, "", "\x00\x00\x00\x01\x00\x00\x00\x00", `4294967296`},
		{Int, "", "12", "bad: 4 or 8 bytes"},
		{Long, "", "\x7f\xff\xff\xff\xff\xff\xff\xff", `9223372036854775807`},
		{Long, "", "\x00\x00\x00\x01", "bad: 8 bytes"},
		{Bytes, "", "\xff\x00", `"/wA="`},
		{JSONSchema, "", "\x00\x00\x00\x00\x09[1]", `[1]`},
		{CSV, "", "\ufeff1,\"a, \"\"b\"\"\",\r\n", `["1","a, \"b\"",""]`},
		{CSV, "", "a\nb", "bad: one line"},
		{CSV, columns, " 9007199254740993,Ada", `{"id":9007199254740993,"first name":"Ada"}`},
		{CSV, columns, ",", `{"id":null,"first name":""}`},
		{CSV, strings.Replace(columns, `["null","long"]`, `["long","null"],"default":5`, 1), ",", `{"id":null,"first name":""}`},
		{CSV, columns, "x,Ada", "bad: field id: expected a number"},
		{CSV, columns, "1", "bad: 1 cells"},
		{XML, "", `<o id="1" xmlns="u"><i>a</i><p c="GBP"> 2 </p><i><![CDATA[<b>]]>&amp;</i><e/></o>`,
			`{"id":"1","i":["a","<b>&"],"p":{"c":"GBP","_text":"2"},"e":""}`},
		{XML, "", "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\r\n<a>caf\xe9</a>\r\n", `"café"`},
		{XML, "", "\xff\xfe<\x00a\x00>\x00\xe9\x00<\x00/\x00a\x00>\x00", `"é"`},
		{XML, "", "\ufeff<a/>", `""`},
		{XML, "", `<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`, "bad: not one XML element"},
		{XML, "", "<a/><a/>", "bad: not one XML element"},
		{XML, "", "<a>\n<b>", "bad: line 2"},
		{XML, "", strings.Repeat("<a>", testNesting+1), "bad: limits.nesting"},
	} {
		expect(t, reader(t, f, c.format, c.schema), []byte(c.data), nil, c.want)
	}
}
