package avro

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	library "github.com/twmb/avro"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

const nesting = 16

func compiled(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Compile(text, nil, nesting)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func logicalType(base, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, name)
}

const (
	money = `{"type":"bytes","logicalType":"decimal","precision":30,"scale":2}`
	list  = `{"type":"record","name":"L","fields":[{"name":"next","type":["null","L"]}]}`
)

func TestEachTypeReadsAndWritesBack(t *testing.T) {
	for _, c := range [][3]string{
		{`"long"`, long(math.MinInt64), `-9223372036854775808`},
		{`"float"`, "\xcd\xcc\xcc\x3d", `0.1`},
		{`"float"`, "\x00\x00\x80\xff", `"-Infinity"`},
		{`"float"`, "\x00\x00\xc0\x7f", `"NaN"`},
		{`"bytes"`, "\xff\x00", `"/wA="`},
		{money, "\x02\x05", `5.17`}, // read with a length, it was 0.05
		{`["bytes"]`, "\x00\x04\xff\x00", `"/wA="`},
		{money, "\xfb", `-0.05`},
		{"[" + money + "]", "\x00\x04\x00\x80", `1.28`},
		{money, "\x80\x00\x00\x00\x00\x00\x00\x00\x00", `-23611832414348226068.48`},
		{`{"type":"fixed","name":"D","size":4,"logicalType":"decimal","precision":5,"scale":3}`, "\xff\xff\xfc\x18", `-1.000`},
		{logicalType("int", "date"), long(-1), `"1969-12-31"`},
		{logicalType("int", "date"), long(math.MinInt32), `"-5877641-06-23"`},
		{logicalType("int", "time-millis"), long(3723004), `"01:02:03.004"`},
		{logicalType("long", "time-micros"), long(-1), `-1`},
		{logicalType("long", "timestamp-millis"), long(math.MaxInt64), `"292278994-08-17T07:12:55.807Z"`},
		{logicalType("long", "timestamp-micros"), long(-1), `"1969-12-31T23:59:59.999999Z"`},
		{logicalType("long", "timestamp-nanos"), long(1000), `"1970-01-01T00:00:00.000001000Z"`},
		{logicalType("long", "local-timestamp-millis"), long(0), `"1970-01-01T00:00:00.000"`},
		{logicalType("string", "date"), "\x02x", `"x"`},
		{`{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}`, "0123456789abcdef", `"30313233-3435-3637-3839-616263646566"`},
		{`{"type":"fixed","name":"D","size":12,"logicalType":"duration"}`, "\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00", `{"months":1,"days":2,"milliseconds":3}`},
		{`["int","string"]`, "\x02\x0412", `"12"`},
		{`["string","float","double"]`, "\x04\x18\x2d\x44\x54\xfb\x21\x09\x40", `3.141592653589793`},
		{list, "\x02\x00", `{"next":{"next":null}}`},
	} {
		s := compiled(t, c[0])
		if got, err := s.AppendJSON(nil, []byte(c[1])); string(got) != c[2] {
			t.Errorf("%s: got %s, error %v, want %s", c[0], got, err, c[2])
		}
		if got, err := s.Append(nil, value.FromJSON(c[2])); string(got) != c[1] || err != nil {
			t.Errorf("%s: wrote %s as %q, error %v", c[0], c[2], got, err)
		}
	}
}

func TestBlocksMayGiveTheirSize(t *testing.T) {
	s := compiled(t, `{"type":"record","name":"R","fields":[{"name":"a","type":{"type":"array","items":"int"}},{"name":"b","type":"int"}]}`)
	data := []byte("\x03\x04\x02\x04\x02\x06\x00\x08")
	got, err := s.AppendJSON(nil, data)
	if b, _ := s.Peek(new([]byte), data, "b"); string(got) != `{"a":[1,2,3],"b":4}` || b.Text() != "4" {
		t.Errorf("got %s, error %v, and peeked %s", got, err, b.Text())
	}
}

func TestHostileDataIsBounded(t *testing.T) {
	doubling := `"null"`
	for i := range 14 {
		again := fmt.Sprintf(`"R%d"`, i-1)
		if i == 0 {
			again = doubling
		}
		doubling = fmt.Sprintf(`{"type":"record","name":"R%d","fields":[{"name":"a","type":%s},{"name":"b","type":%s},{"name":"c","type":%[3]s}]}`, i, doubling, again)
	}
	for _, c := range [][3]string{
		{`"string"`, long(math.MaxInt64), "do not fit"},
		{`"string"`, long(-1), "do not fit"},
		{`"string"`, "\x02\xff", "UTF-8"},
		{`"int"`, long(1 << 31), "do not fit"},
		{`"boolean"`, "\x02", "do not fit"},
		{`["null"]`, "\x02", "do not fit"},
		{`{"type":"array","items":"null"}`, long(math.MaxInt64), "grows"},
		{`{"type":"array","items":"int"}`, long(math.MinInt64) + "\x00", "do not fit"},
		{`{"type":"map","values":"null"}`, long(math.MaxInt64), "do not fit"},
		{doubling, "", "grows"},
		{list, strings.Repeat("\x02", 1<<20), "limits.nesting"},
		{`{"type":"record","name":"E","fields":[{"name":"e","type":"E"}]}`, "", "limits.nesting"},
	} {
		s := compiled(t, `{"type":"record","name":"Top","fields":[{"name":"a","type":`+c[0]+`},{"name":"b","type":"int"}]}`)
		if _, err := s.AppendJSON(nil, []byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.60s: got error %v, want %q", c[0], err, c[2])
		}
		if _, ok := s.Peek(new([]byte), []byte(c[1]), "b"); ok {
			t.Errorf("%.60s: peeked a field that is not there", c[0])
		}
	}
}

func TestWritingConvertsOrRefuses(t *testing.T) {
	const omitted = ""
	for _, c := range [][3]string{
		{`"int"`, `"12"`, `12`},
		{`"int"`, `12.0`, `12`},
		{`"int"`, `12.5`, "field f: expected a whole number"},
		{`"int"`, `null`, "field f: expected a number, got null"},
		{`"int"`, omitted, "field f: it is required"},
		{`"long"`, `9223372036854775808`, "64-bit"},
		{`"long"`, `1e99999`, "digits"},
		{`"double"`, `9007199254740993`, "exactly"},
		{`"float"`, `1e39`, "too large"},
		{`"boolean"`, `"TRUE"`, `true`},
		{money, `"1.5"`, `1.50`},
		{money, `1.005`, "2 decimal places"},
		{money, `1e28`, "decimal(30,2)"},
		{logicalType("long", "timestamp-micros"), `1000`, `"1970-01-01T00:00:01.000000Z"`},
		{logicalType("long", "timestamp-micros"), `1700000000000000`, "milliseconds"},
		{logicalType("long", "timestamp-millis"), `"2025-01-31 10:30:00+01:00"`, `"2025-01-31T09:30:00.000Z"`},
		{logicalType("long", "timestamp-millis"), `"2025-01-31T09:30:00.0001Z"`, "3 digits"},
		{logicalType("int", "date"), `"2025-01-31T09:30:00Z"`, "time of day"},
		{`["string","double"]`, `1.50`, `1.5`},
		{`["int","boolean"]`, `"x"`, "expected int|boolean, got text"},
		{`["string","null"]`, omitted, `null`},
		{`{"type":"enum","name":"E","symbols":["A","B"]}`, `"C"`, "one of A, B"},
		{`{"type":"array","items":` + list + `}`, `[{},{"next":{"x":1}}]`, "field f[1].next.x: the schema has no such field"},
		{list, `{"next":null,"next":null}`, "twice"},
		{money + `,"default":"\u000f\u00da"`, omitted, `40.58`},
		{logicalType("int", "date") + `,"default":1`, omitted, `"1970-01-02"`},
		{`["int","string"],"default":1`, omitted, `1`},
		{`"string","default":null`, omitted, "its default does not fit"},
	} {
		s := compiled(t, `{"type":"record","name":"R","fields":[{"name":"f","type":`+c[0]+`}]}`)
		source := `{"f":` + c[1] + `}`
		if c[1] == omitted {
			source = `{}`
		}
		data, err := s.Append(nil, value.FromJSON(source))
		got, _ := s.AppendJSON(nil, data)
		if err == nil && string(got) != `{"f":`+c[2]+`}` || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s as %s: got %s, error %v, want %s", c[1], c[0], got, err, c[2])
		}
	}
	s := compiled(t, logicalType("long", "timestamp-micros"))
	if got, err := s.Append(nil, value.Timestamp(5)); string(got) != long(5000) {
		t.Errorf("wrote a timestamp as %q, error %v", got, err)
	}
}

// example is a schema, and a maker of values as the library takes them and as Loupe shows them.
type example struct {
	schema string
	make   func() (native any, shown string)
}

func asJSON(native any) (any, string) {
	shown, _ := json.Marshal(native)
	return native, string(shown)
}

func randomExample(r *rand.Rand, depth int) example {
	scalars := []example{
		{`"boolean"`, func() (any, string) { return asJSON(r.IntN(2) == 0) }},
		{`"long"`, func() (any, string) { return asJSON(int64(r.Uint64()) >> r.IntN(64)) }},
		{`"string"`, func() (any, string) { return asJSON(strings.Repeat("é\"\n\x01x", r.IntN(20))) }},
		{`"int"`, func() (any, string) { return asJSON(int32(r.Uint32())) }},
		{`"double"`, func() (any, string) { return asJSON(r.NormFloat64() * 1e9) }},
		{`"float"`, func() (any, string) { return asJSON(r.Float32() + 1) }},
		{`{"type":"bytes"}`, func() (any, string) { return asJSON(binary.AppendUvarint(nil, r.Uint64())) }},
		{money, func() (any, string) {
			n := new(big.Rat).Mul(big.NewRat(int64(r.Uint64())>>r.IntN(64), 100), big.NewRat(1<<r.IntN(20), 1))
			return n, n.FloatString(2)
		}},
		{logicalType("long", "timestamp-micros"), func() (any, string) {
			at := time.UnixMicro(r.Int64N(4e15) - 2e15).UTC()
			return at, at.Format(`"2006-01-02T15:04:05.000000Z"`)
		}},
	}
	if depth == 0 {
		return scalars[r.IntN(len(scalars))]
	}
	switch inner := randomExample(r, r.IntN(depth)); r.IntN(4) {
	case 0:
		return example{`{"type":"array","items":` + inner.schema + `}`, func() (any, string) {
			natives, shown := make([]any, r.IntN(4)), []string{}
			for i := range natives {
				native, one := inner.make()
				natives[i], shown = native, append(shown, one)
			}
			return natives, "[" + strings.Join(shown, ",") + "]"
		}}
	case 1:
		return example{`{"type":"map","values":` + inner.schema + `}`, func() (any, string) {
			native, shown := inner.make()
			return map[string]any{"key": native}, `{"key":` + shown + `}`
		}}
	case 2:
		return example{`["boolean","null","long","string"]`, func() (any, string) {
			if r.IntN(4) == 0 {
				return asJSON(nil)
			}
			return scalars[r.IntN(3)].make()
		}}
	}
	return randomRecord(r, depth)
}

func randomRecord(r *rand.Rand, depth int) example {
	var fields []string
	parts := make([]example, r.IntN(6))
	for i := range parts {
		parts[i] = randomExample(r, r.IntN(depth))
		fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":%s}`, 9-i, parts[i].schema))
	}
	return example{fmt.Sprintf(`{"type":"record","name":"R%d","fields":[%s]}`, r.Uint64(), strings.Join(fields, ",")), func() (any, string) {
		natives, shown := map[string]any{}, []string{}
		for i, part := range parts {
			native, one := part.make()
			natives[fmt.Sprint("f", 9-i)], shown = native, append(shown, fmt.Sprintf(`"f%d":%s`, 9-i, one))
		}
		return natives, "{" + strings.Join(shown, ",") + "}"
	}}
}

func TestCodecAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		e := randomRecord(r, 4)
		ours, theirs := compiled(t, e.schema), library.MustParse(e.schema)
		native, want := e.make()
		data, err := theirs.Encode(native)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := ours.AppendJSON(nil, data); string(got) != want {
			t.Fatalf("%s:\n got %s, error %v\nwant %s", e.schema, got, err, want)
		}
		if again, err := ours.Append(nil, value.FromJSON(want)); !reflect.DeepEqual(again, data) && len(again)+len(data) > 0 {
			t.Fatalf("%s: wrote %s as %q, error %v, want %q", e.schema, want, again, err, data)
		}
		for name, field := range value.FromJSON(want).Fields() {
			if got, ok := ours.Peek(new([]byte), data, name); !ok || got.Kind() != field.Kind() || got.Text() != field.Text() {
				t.Fatalf("%s: peeked %s as %s", want, name, got.Text())
			}
			text := field.Text()
			for start := range min(len(text), 40) {
				part := text[start:min(len(text), start+1+r.IntN(7))]
				if trace := ours.Trace(name, typed.NewNeedle(part)); trace != nil && !trace.In(string(data)) {
					t.Fatalf("%s: %s does not lack %q", want, name, part)
				}
			}
		}
	}
}

// Whatever the schema and the data, what reads must be valid JSON.
func FuzzSchemaAndData(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	f.Add(list, []byte("\x02\x00"))
	for range 20 {
		e := randomRecord(r, 3)
		native, _ := e.make()
		data, _ := library.MustParse(e.schema).Encode(native)
		f.Add(e.schema, data)
	}
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		s, err := Compile(text, nil, nesting)
		if err != nil {
			return
		}
		s.Fields()
		s.Peek(new([]byte), data, "f7")
		shown, err := s.AppendJSON(nil, data)
		if err != nil {
			return
		}
		if !json.Valid(shown) {
			t.Fatalf("got %q", shown)
		}
		_, _ = s.Append(nil, value.FromJSON(string(shown)))
	})
}
