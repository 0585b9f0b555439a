package serde

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

var (
	orderColumns = columns("id long", "at timestamp", "user string", "country string", "currency string", "items int",
		"price double", "status string", "amount long", "paid boolean", "channel string", "to.city string", "tags string[]",
		"tax decimal(8,2)", "note string")
	probes = []string{"id", "at", "user", "price", "status", "amount", "paid", "to", "tags", "tax", "note", "absent", "", "a.b"}
)

const sampleOrder = `{"id":1234567,"at":"2025-01-31T09:30:00.000Z","user":"user-48213","country":"GB","currency":"GBP","items":3,` +
	`"price":19.99,"status":"shipped","amount":5997,"paid":true,"channel":"mobile","to":{"city":"Leeds"},"tags":["gift"],` +
	`"tax":11.99,"note":"leave it with the neighbour at number twelve"}`

// ordersIn registers the orders' schema and returns their writer and a reader that detects.
func ordersIn(t testing.TB, format Format) (*Writer, *Reader) {
	s := newSite(t)
	schema, err := s.SchemaFor(orders(format, ""), orderColumns)
	if err != nil {
		t.Fatal(err)
	}
	s.register(ownSubject, format, schema)
	return writer(t, s.Formats, format, schema), reader(t, s.Formats, Detect, "")
}

func contains(v value.Value, text string) bool {
	for name, inner := range v.Fields() {
		if strings.Contains(name, text) || contains(inner, text) {
			return true
		}
	}
	for inner := range v.Elements() {
		if contains(inner, text) {
			return true
		}
	}
	return strings.Contains(v.Text(), text)
}

// checkShortcuts holds Peek and Lacks to their contracts, and counts how often they answered.
func checkShortcuts(t *testing.T, r *Reader, data []byte, text string) (peeked, lacked int) {
	t.Helper()
	values, lacks := map[string]value.Value{}, map[string]bool{}
	for _, name := range probes {
		if v, ok := r.Peek(data, nil, NewPath(name)); ok {
			values[name] = v
		}
		lacks[name] = r.Lacks(data, nil, NewPath(name), NewNeedle(text))
	}
	record, err := r.Decode(data, nil)
	if err != nil {
		return 0, 0
	}
	if source := record.AppendJSON(nil); !json.Valid(source) || !utf8.Valid(source) {
		t.Fatalf("%q shows as %q", data, source)
	}
	for _, name := range probes {
		want := record.Field(value.NewName(name))
		if got, ok := values[name]; ok && record.Kind() == value.KindObject {
			if peeked++; got.Kind() != want.Kind() || got.Text() != want.Text() {
				t.Fatalf("%q: peeked %q as %q, want %q", data, name, got.Text(), want.Text())
			}
		}
		if lacks[name] {
			if lacked++; !want.IsNull() && contains(want, text) {
				t.Fatalf("%q: %s is %s, which does not lack %q", data, name, want.Text(), text)
			}
		}
	}
	return peeked, lacked
}

func randomOrder(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	starts, note := []string{"", "new", "é", "}", strings.Repeat("long ", 20)}, `"note":`
	if random.IntN(2) == 0 {
		starts, note = append(starts, `\u0065`, `\n`, `\t`, `\"`, `\\`), pick(note, `"n\u006fte":`)
	}
	text := func() string {
		return `"` + pick(starts...) + pick("", "ice", "0", ",") + `"`
	}
	fields := []string{
		`"id":` + fmt.Sprint(random.Int64()>>random.IntN(64)), `"at":"2025-01-31T09:30:00.000Z"`, `"user":` + text(),
		`"price":` + pick("0", "-1.5", "1e30"), `"status"` + pick(":", " : ") + text(), `"amount":` + pick("0", "-7"),
		`"paid":` + pick("true", "false", "null"), `"to":{"city":` + text() + `}`, `"tags":[` + text() + "," + text() + `]`, `"tax":-0.05`,
		note + text(),
	}
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return "{" + strings.Join(fields[random.IntN(4):], pick(",", " ,\r\n\t")) + pick("}", " }")
}

func TestShortcutsAgreeWithDecode(t *testing.T) {
	for _, format := range []Format{JSON, JSONSchema, Avro, Protobuf} {
		w, r := ordersIn(t, format)
		random := rand.New(rand.NewPCG(3, 4))
		const rounds = 1000
		var peeked, lacked int
		for range rounds {
			source := randomOrder(random)
			data := encode(t, w, source)
			whole := shown(t, r, data, nil)
			if again := encode(t, w, whole); string(again) != string(data) {
				t.Fatalf("%s: %q was written back as %q", format, data, again)
			}
			if format == JSON { // as typed, and with a repeated key
				data = []byte(strings.Replace(source, `"tax"`, `"id"`, random.IntN(2)))
			}
			if random.IntN(4) == 0 {
				data[random.IntN(len(data))] = byte(random.Uint32())
			}
			whole += shown(t, r, encode(t, w, sampleOrder), nil)
			start := random.IntN(len(whole))
			p, l := checkShortcuts(t, r, data, whole[start:min(len(whole), start+1+random.IntN(6))])
			peeked, lacked = peeked+p, lacked+l
		}
		if peeked < rounds || lacked < rounds/20 {
			t.Errorf("%s: only %d peeks and %d searches gave an answer", format, peeked, lacked)
		}
	}
}

func TestShortcutsDoNotAllocate(t *testing.T) {
	for _, format := range []Format{JSON, JSONSchema, Avro, Protobuf} {
		w, r := ordersIn(t, format)
		records := [][]byte{encode(t, w, sampleOrder), encode(t, w, sampleOrder)}
		names := []*Path{NewPath("status"), NewPath("amount"), NewPath("price")}
		needle := NewNeedle("refunded")
		allocations := testing.AllocsPerRun(100, func() {
			for _, data := range records {
				for _, name := range names {
					if _, ok := r.Peek(data, nil, name); !ok || !r.Lacks(data, nil, names[0], needle) {
						t.Fatalf("%s: no shortcut for %s", format, name)
					}
				}
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", format, allocations)
		}
	}
}

func fuzzFormat(f *testing.F, format Format, schema string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed), "ee")
	}
	r := reader(f, NewFormats(nil, testNesting), format, schema)
	f.Fuzz(func(t *testing.T, data []byte, text string) { checkShortcuts(t, r, data, text) })
}

func fuzzOrders(f *testing.F, format Format) {
	formats := NewFormats(nil, testNesting)
	schema, err := formats.SchemaFor(orders(format, ""), orderColumns)
	if err != nil {
		f.Fatal(err)
	}
	data := string(encode(f, writer(f, formats, format, schema), sampleOrder))
	fuzzFormat(f, format, schema, data, string(prefixed(1, "\x00"+data)))
}

func FuzzJSON(f *testing.F) {
	fuzzFormat(f, JSON, "", sampleOrder, `{"i\u0064":1,"id":2}`, `{"":1,"a.b":[{"id":"]"}]}`, "\ufeff { }")
}
func FuzzAvro(f *testing.F)     { fuzzOrders(f, Avro) }
func FuzzProtobuf(f *testing.F) { fuzzOrders(f, Protobuf) }
func FuzzCSV(f *testing.F)      { fuzzFormat(f, CSV, "", `a,"b""c",`) }
func FuzzXML(f *testing.F) {
	fuzzFormat(f, XML, "", `<?xml version="1.0" encoding="latin1"?><a id="1">x<b>&lt;</b><b/></a>`)
}

func BenchmarkRead(b *testing.B) {
	for _, format := range []Format{JSON, Avro, Protobuf} {
		w, r := ordersIn(b, format)
		data, needle := encode(b, w, sampleOrder), NewNeedle("refunded")
		b.Run(string(format)+"/lacks", func(b *testing.B) {
			for name := NewPath("status"); b.Loop(); {
				r.Lacks(data, nil, name, needle)
			}
		})
		for _, field := range []string{"status", "amount", "price"} {
			b.Run(string(format)+"/peek-"+field, func(b *testing.B) {
				for name := NewPath(field); b.Loop(); {
					r.Peek(data, nil, name)
				}
			})
		}
		b.Run(string(format)+"/decode", func(b *testing.B) {
			for b.Loop() {
				_, _ = r.Decode(data, nil)
			}
		})
	}
}

func BenchmarkPeekJSON(b *testing.B) {
	b.Run("own", func(b *testing.B) {
		for b.Loop() {
			peekJSON(sampleOrder, "status", testNesting)
		}
	})
	b.Run("gjson", func(b *testing.B) {
		for b.Loop() {
			typed.FromJSON(gjson.Get(sampleOrder, "status").Raw)
		}
	})
}
