package shape

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	nesting = 32
	orders  = `{"type":"record","name":"Order","fields":[
		{"name":"id","type":"long"},{"name":"n","type":["null","int"]},{"name":"city","type":"string"},{"name":"kg","type":"double"},
		{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}},{"name":"paid","type":"boolean"},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"day","type":{"type":"int","logicalType":"date"}},
		{"name":"state","type":{"type":"enum","name":"State","symbols":["NEW","SENT"]}},{"name":"raw","type":"bytes"},
		{"name":"tags","type":{"type":"array","items":"string"}},{"name":"marks","type":{"type":"map","values":"int"}},
		{"name":"lines","type":{"type":"array","items":{"type":"record","name":"Line","fields":[{"name":"sku","type":"string"},{"name":"qty","type":"int"}]}}},
		{"name":"top","type":["null","Line"]}]}`
	cities  = `syntax = "proto3"; message City { string name = 1; uint64 people = 2; } message Other { bool b = 1; }`
	strict  = `{"type":"record","name":"S","fields":[{"name":"id","type":"long"},{"name":"note","type":["null","string"],"default":null}]}`
	integer = `"int"`
)

var limits = message.QueryLimits{TextBytes: 1 << 20, Nesting: nesting, Memory: 1 << 28}

// site is an environment whose topics are named after their formats.
type site struct {
	*testing.T
	formats  *serde.Formats
	fake     *srfake.Registry
	topics   map[string]Topic
	policies []event.DataPolicy
}

func newSite(t *testing.T) *site {
	s := &site{T: t, fake: srfake.New(), topics: make(map[string]Topic)}
	t.Cleanup(s.fake.Close)
	client, err := registry.New(message.RegistrySettings{URLs: []string{s.fake.URL()}})
	if err != nil {
		t.Fatal(err)
	}
	s.formats = serde.NewFormats(client, nesting).MaskedBy(func() *mask.Set { return mask.New(s.policies) })
	text, json := serde.Description{Format: serde.String}, serde.Description{Format: serde.JSON}
	declared := func(key, value string) event.Formats {
		return event.Formats{Key: event.Format{Type: key}, Value: event.Format{Type: value}}
	}
	for _, topic := range []Topic{
		{Name: "empty"},
		{Name: "seen", Key: text, Value: json},
		{Name: "binary", Key: serde.Description{Format: serde.Bytes}, Value: json},
		{Name: "json", Declared: declared("LONG", "JSON")},
		{Name: "xml", Declared: declared("STRING", "XML")},
		{Name: "counts", Declared: declared("TW[STRING]", "LONG")},
		{Name: "orders", Key: text, Value: serde.Description{Format: serde.Avro, Schema: orders}},
		{Name: "cities", Key: text, Value: serde.Description{Format: serde.Protobuf, Schema: cities}},
		{Name: "others", Key: text, Value: serde.Description{Format: serde.Protobuf, Schema: cities, Fields: []serde.Field{{Path: []string{"b"}}}}},
		{Name: "keyed", Key: serde.Description{Format: serde.Avro, Schema: integer}, Value: json},
	} {
		s.topics[topic.Name] = topic
	}
	s.register("strict-value", message.Format{Type: "AVRO", Schema: strict})
	return s
}

func (s *site) register(subject string, format message.Format) int {
	id, _, err := s.fake.RegisterSchema(subject, registry.Schema{Schema: format.Schema, Type: serde.Format(format.Type).SchemaType()})
	if err != nil {
		s.Fatal(err)
	}
	return id
}

func (s *site) targets(sql string) (*plan.Processor, []Target, error) {
	s.Helper()
	p, err := plan.CompileProcessor(sql, limits)
	if err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
	var sources []Topic
	for _, input := range p.Sources() {
		sources = append(sources, s.topics[input.Topic.Text])
	}
	targets, err := Targets(s.Context(), p, s.formats, sources, s.topics)
	return p, targets, err
}

func (s *site) last(sql string) Target {
	s.Helper()
	_, targets, err := s.targets(sql)
	if err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
	return targets[len(targets)-1]
}

func (s *site) fields(part serde.Part, format event.Format) string {
	d, err := s.formats.Describe(s.Context(), serde.Spec{Topic: "out", Part: part, Format: serde.Format(format.Type), Schema: format.Schema}, nil, nil)
	if err != nil {
		s.Fatal(err)
	}
	var fields []string
	for _, f := range d.Fields {
		fields = append(fields, strings.Join(f.Path, ".")+":"+f.Type)
	}
	return strings.Join(fields, " ")
}

func TestFormatsOfTargets(t *testing.T) {
	s := newSite(t)
	for sql, want := range map[string]string{
		"INSERT INTO out SELECT * FROM empty":                                                         "/ copy",
		"INSERT INTO out SELECT * FROM seen":                                                          "/",
		"INSERT INTO out SELECT STREAM a FROM empty":                                                  "/JSON declare",
		"INSERT INTO out SELECT STREAM * FROM json":                                                   "LONG/JSON copy declare",
		"INSERT INTO out SELECT STREAM * FROM xml":                                                    "STRING/JSON declare",
		"INSERT INTO out SELECT STREAM * FROM counts":                                                 "TW[STRING]/LONG copy declare",
		"INSERT INTO out SELECT STREAM _value AS n, _key.window.start FROM counts":                    "TW[STRING]/JSON declare",
		"INSERT INTO out SELECT STREAM * FROM orders":                                                 "/AVRO copy declare register",
		"INSERT INTO out SELECT STREAM * FROM others":                                                 "/PROTOBUF copy declare register",
		"INSERT INTO out STORE VALUE AS json SELECT STREAM * FROM orders":                             "/JSON declare",
		"INSERT INTO out SELECT STREAM id AS _key, city FROM orders":                                  "LONG/AVRO declare register",
		"INSERT INTO out SELECT STREAM kg AS _key, NULL AS _value FROM orders":                        "STRING/ declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS `count` FROM empty GROUP BY tumble(1, m)":          "TW[STRING]/LONG declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM orders GROUP BY tumble(1, m)":               "TW[STRING]/LONG declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM json WINDOW BY SESSION 1m GROUP BY _key":    "SW[LONG]/JSON declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM keyed WINDOW BY TUMBLE 1m GROUP BY _key":    "TW[AVRO]/JSON declare register",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM counts WINDOW BY TUMBLE 1m GROUP BY _key":   "TW[JSON]/JSON declare",
		"INSERT INTO out STORE KEY AS JSON SELECT STREAM MAX(a) FROM seen WINDOW BY TUMBLE 1m":        "TW[JSON]/JSON declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM seen GROUP BY a":                            "STRING/JSON declare",
		"INSERT INTO out SELECT STREAM COUNT(*) AS n FROM seen GROUP BY a, b":                         "JSON/JSON declare",
		"INSERT INTO out SELECT STREAM c.name, o.id FROM cities c JOIN orders o WITHIN 1m":            "/PROTOBUF declare register",
		"WITH w AS (SELECT STREAM * FROM orders WHERE paid); INSERT INTO out SELECT STREAM * FROM w":  "/AVRO copy declare register",
		"INSERT INTO strict SELECT STREAM a AS id FROM seen":                                          "/AVRO",
		"INSERT INTO json SELECT STREAM * FROM orders":                                                "LONG/JSON",
		"INSERT INTO seen SELECT STREAM id AS _key, city FROM orders":                                 "STRING/JSON",
		"INSERT INTO out SELECT STREAM a FROM seen; INSERT INTO out SELECT STREAM city FROM orders":   "/JSON",
		"INSERT INTO counts SELECT STREAM COUNT(*) FROM seen GROUP BY a, tumble(1, m)":                "TW[STRING]/LONG",
		"INSERT INTO out SELECT STREAM a FROM empty WHERE _ktype = 'INT' AND _vtype = 'JSON' AND a>1": "INT/JSON declare",
	} {
		target := s.last(sql)
		got := target.Key.Type + "/" + target.Value.Type
		if target.CopiesValue {
			got += " copy"
		}
		if target.Declare != nil {
			got += " declare"
			if target.Declare.Register {
				got += " register"
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestRefusalsPointAtTheirCause(t *testing.T) {
	s := newSite(t)
	for _, c := range [][2]string{
		{"INSERT INTO json STORE VALUE AS ^AVRO SELECT STREAM * FROM orders", "declared as JSON"},
		{"INSERT INTO out STORE VALUE AS AVRO SELECT STREAM * FROM orders; INSERT INTO out STORE VALUE AS ^JSON SELECT STREAM * FROM seen", "an earlier INSERT"},
		{"INSERT INTO out STORE VALUE AS AVRO SELECT STREAM 1 AS a, ^b FROM seen", `"b": its type is not known; CAST`},
		{"INSERT INTO out STORE VALUE AS AVRO ^SELECT STREAM * FROM seen", "register the subject out-value"},
		{"INSERT INTO out SELECT STREAM id, ^ciyt FROM orders", "not known"},
		{"INSERT INTO out SELECT STREAM ^b, 1 AS a FROM others", "not known"},
		{"INSERT INTO out SELECT STREAM id, ^city AS `the city` FROM orders", "rename it with AS"},
		{"INSERT INTO out SELECT STREAM ^CAST(kg AS decimal) AS d FROM orders", "decimal(p,s)"},
		{"INSERT INTO out SELECT STREAM name AS a_b, ^name AS aB FROM cities", "differs only"},
		{"INSERT INTO strict SELECT STREAM id, ^city FROM orders", `"city": the schema has no such field`},
		{"INSERT INTO strict SELECT STREAM ^city AS note FROM orders", `"id": the schema requires it`},
		{"INSERT INTO strict SELECT STREAM ^tags AS id FROM orders", "expected long, got array"},
		{"INSERT INTO strict STORE VALUE AS PROTOBUF SELECT STREAM ^id FROM orders", "holds AVRO"},
		{"INSERT INTO xml SELECT STREAM ^id FROM orders", "not written"},
		{"INSERT INTO counts SELECT STREAM ^id FROM orders", "expected long, got record"},
		{"INSERT INTO json SELECT STREAM MAX(a) FROM seen WINDOW BY TUMBLE 1m GROUP BY ^b", "needs TW[LONG]"},
		{"INSERT INTO out SELECT STREAM MAX(a) FROM binary GROUP BY ^_key", "declare their format"},
	} {
		_, _, err := s.targets(strings.Replace(c[0], "^", "", 1))
		refusal, ok := errors.AsType[*message.SQLError](err)
		if !ok || !strings.Contains(err.Error(), c[1]) || refusal.From.Column != strings.Index(c[0], "^")+1 {
			t.Errorf("%s: got %v (%+v)", c[0], err, refusal)
		}
	}
}

func TestGeneratedSchemas(t *testing.T) {
	s := newSite(t)
	for sql, want := range map[string]string{
		"id, price * n AS cost, price + 1 AS more, kg / 2 AS half, at, at + '1h' AS due, day, state FROM orders":         "id:long cost:decimal(16,2) more:decimal(13,2) half:double at:timestamp due:timestamp day:date state:enum",
		"city AS to.name, top AS to.line, marks, marks.a, tags[0] AS tag, _meta.offset FROM orders":                      "to.name:string to.line.sku:string to.line.qty:int marks:map a:int tag:string offset:long",
		"top.*, id AS qty, CASE WHEN paid THEN n ELSE city END AS x FROM orders":                                         "sku:string qty:long x:int|string",
		"l.qty, l, _key AS k FROM orders LATERAL lines AS l":                                                             "qty:int l.sku:string l.qty:int k:string",
		"o.id, people, c.name FROM orders o LEFT JOIN cities c WITHIN 1m":                                                "id:long people:decimal(20,0) name:string",
		"SUM(price) AS s, AVG(n) AS a, TOPK(id, 2) AS t, _window.end AS e FROM orders WINDOW BY TUMBLE 1m GROUP BY city": "s:decimal(38,2) a:double t:long[] e:timestamp",
	} {
		if got := s.fields(serde.Value, s.last("INSERT INTO out SELECT STREAM "+sql).Value); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
	target := s.last("SET defaults.topic.value.avro.record = 'Total'; SET defaults.topic.value.avro.namespace = 'com.acme';" +
		"WITH w AS (SELECT STREAM ROUND(price, 1) AS p, city AS c, id FROM orders);" +
		"INSERT INTO out STORE KEY AS AVRO SELECT STREAM MAX(p) AS most FROM w WINDOW BY SESSION 1m GROUP BY c, id")
	if got := s.fields(serde.Key, target.Key) + " " + s.fields(serde.Value, target.Value); got != "value.c:string value.id:long window.start:long window.end:long most:decimal(6,1)" {
		t.Errorf("got %s", got)
	} else if !strings.Contains(target.Value.Schema, `"name":"Total","namespace":"com.acme"`) {
		t.Errorf("got %s", target.Value.Schema)
	}
}

func TestAMaskedNumberIsText(t *testing.T) {
	s := newSite(t)
	s.policies = []event.DataPolicy{{Obfuscation: "All", Datasets: []string{"orders"}, Fields: []string{"top.qty"}}}
	target := s.last("INSERT INTO out SELECT STREAM * FROM orders")
	if got := s.fields(serde.Value, target.Value); target.CopiesValue || !strings.HasSuffix(got, "top.qty:string") || !strings.HasPrefix(got, "id:long") {
		t.Errorf("got %s", got)
	}
}

func TestATargetKeepsItsSchemaWhenTheSubjectMovesOn(t *testing.T) {
	s := newSite(t)
	if copied := s.last("INSERT INTO out SELECT * FROM orders"); copied.Declare.Value.Schema != orders {
		t.Errorf("a copy registers %s", copied.Declare.Value.Schema)
	}
	target := s.last("INSERT INTO strict SELECT STREAM id FROM orders")
	s.register("strict-value", message.Format{Type: "AVRO", Schema: strings.Replace(strict, "note", "remark", 1)})
	w, err := s.formats.Writer(t.Context(), serde.Spec{Topic: "strict", Part: serde.Value, Format: serde.Avro, Schema: target.Value.Schema})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := w.Encode(value.FromJSON(`{"id":1}`)); string(got) != "\x00\x00\x00\x00\x01\x02\x00" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTypesThatDoubleAtEachStepAreGivenUp(t *testing.T) {
	sql := "WITH w0 AS (SELECT STREAM id FROM orders);"
	for i := range 40 {
		sql += fmt.Sprintf("WITH w%d AS (SELECT STREAM _value AS a, _value AS b FROM w%d);", i+1, i)
	}
	if _, _, err := newSite(t).targets(sql + "INSERT INTO out SELECT STREAM * FROM w40"); err == nil {
		t.Error("a schema was written")
	}
}
