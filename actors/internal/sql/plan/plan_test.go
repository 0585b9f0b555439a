package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/message"
)

var limits = message.QueryLimits{TextBytes: 1 << 20, Nesting: 16, Memory: 8 << 12}

type headers map[string][]byte

func (h headers) Header(name string) []byte { return h[name] }

func (h headers) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for name, value := range h {
			if !yield([]byte(name), value) {
				return
			}
		}
	}
}

const order = `{"id": 73314510714175489, "price": 40.50, "paid": true, "note": null, "name": "Zo\u00eb",
	"buyer": {"city": "Oslo"}, "lines": [{"sku": "a"}, {"sku": "b"}], "a.b": 1, "_key": "inner"}`

func recordOf(p *Select, value []byte) *eval.Record {
	reader := func(part serde.Part, format serde.Format) *serde.Reader {
		r, err := serde.NewFormats(nil, limits.Nesting).Reader(context.Background(), serde.Spec{Part: part, Format: format})
		if err != nil { // a format that needs a registry
			r, _ = serde.NewFormats(nil, limits.Nesting).Reader(context.Background(), serde.Spec{Part: part})
		}
		return r
	}
	return &eval.Record{
		Topic: "orders", KeyReader: reader(serde.Key, p.From.KeyFormat), ValueReader: reader(serde.Value, p.From.ValueFormat),
		Stored: eval.Stored{
			Partition: 2, LastOffset: 9, Offset: 7, Timestamp: 1_700_000_000_123, Key: []byte("42"), Value: value,
			Headers: headers{"trace-id": []byte("t1"), "retries": []byte("10"), "none": nil},
		},
	}
}

func compile(t *testing.T, text string) *Select {
	t.Helper()
	script, err := Compile(text, limits, false)
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return script.Statements[0].(*Select)
}

func passes(p *Select, value []byte) bool { return p.From.Filter(recordOf(p, value)) }

func rowOf(t *testing.T, text string, value []byte) string {
	t.Helper()
	p := compile(t, text)
	r := recordOf(p, value)
	row := p.Projection.AppendRow(nil, r)
	if r.Err() != nil {
		t.Fatalf("%s: %v", text, r.Err())
	}
	return string(row)
}

var expressions = map[string][]string{
	"true": {
		"id = 73314510714175489", "id > 73314510714175488.9", "price = 40.5", "0.1 + 0.2 = 0.3",
		"name = 'Zoë'", "name LIKE 'Zo_'", "id LIKE '733%'", "_value LIKE '%Oslo%'", "paid", "paid = TRUE",
		"_key = 42", "_key = '42'", "_headers.retries > 9", "_headers.none IS NULL", "_headers.absent IS NULL",
		"note IS NULL", "absent.x[0] IS NULL", "buyer IS NOT NULL", "NULL OR TRUE", "1 IN (NULL, 1)",
		"price BETWEEN 40.5 AND 41", "price NOT BETWEEN NULL AND 1", "_partition NOT IN (0, 1)", "_offset <= 7",
		"_ts = 1700000000123", "_ts > '2023-11-14'", "'2023-11-14T23:13:20.123+01:00' = _meta.timestamp",
		"_ts < NOW() - '2h'", "_ts + '1d' - '24h' = _ts", "'2024-01-31' + '1M' = '2024-02-29'", "'2030-01-31T09:00:00Z' < '2030-01-31 10:00:00'",
		"_KEY = 42 AND _Meta.OFFSET = _OFFSET", "_headers.trace-id = 't1'", "_headers.retries-1 = 9", "_ts < current_timestamp",
		"_ts > '2023-11-14 22:13' AND _ts < '2023-11-14T23:14+0100' AND _ts < '2023-11-14T23:14:00+01' AND _ts < '2023-11-14T22:14Z'",
		"EXISTS(note) AND NOT EXISTS(absent)", "_offset = LAST_OFFSET() - 2", "HeaderAsInt('retries') = 10", "'5%_' LIKE '_!%!_' ESCAPE '!'",
		"CASE buyer.city WHEN 'Rome' THEN FALSE WHEN 'Oslo' THEN TRUE END", "[1, _partition][1] = 2", "_key || '-' || 1 = '42-1'",
	},
	"false": {"id = 73314510714175488", "name LIKE 'zo%'", "_key = '42.0'", "NULL AND FALSE", "NOT paid", "1 <> 1", "1 < 1", "1 >= 2", "'50' LIKE '_!%' ESCAPE '!'"},
	"null": {
		"note = NULL", "absent != 1", "NOT (note = 1)", "NULL AND TRUE", "NULL OR FALSE", "2 NOT IN (NULL, 1)",
		"note LIKE '%'", "price BETWEEN NULL AND 99", "name > 1", "name + 1", "1 / 0",
		"lines[2]", "lines[-1]", "lines[0.5]", "lines.`0`", "buyer[0]", "ID",
	},
	"73314510714175490":                    {"id + 1"},
	"9223372036854775808":                  {"9223372036854775807 + 1", "- -9223372036854775808"},
	"40.50":                                {"price", "_value.price", "orders.price", "orders._value.price"},
	"3.5":                                  {"7 / 2"},
	"0.3333333333333333333333333333333333": {"1 / 3"},
	"1":                                    {"`a.b`", "7 % 3", "10 - 3 * 3", "8 / 4 / 2"},
	`"b"`:                                  {"lines[1].sku", "lines[_partition - 1].sku"},
	`"inner"`:                              {"_value._key"},
	`"orders"`:                             {"_topic", "_meta.topic"},
	`"t1"`:                                 {"_headers.`trace-id`"},
	`"2023-11-14T22:13:20.123Z"`:           {"_ts", "orders._meta.timestamp"},
}

func TestExpressionValues(t *testing.T) {
	for want, list := range expressions {
		for _, expression := range list {
			if got := rowOf(t, "SELECT "+expression+" AS x FROM orders", []byte(order)); got != `{"x":`+want+`}` {
				t.Errorf("%s: got %s, want %s", expression, got, want)
			}
		}
	}
}

func TestRowShapes(t *testing.T) {
	const value = `{"a": {"b": [1, 2]}, "offset": "mine"}`
	const meta = `"partition":2,"offset":7,"timestamp":"2023-11-14T22:13:20.123Z","__keysize":2,"__valuesize":38`
	for _, c := range []struct{ items, value, want string }{
		{"*", value, `{"a":{"b":[1,2]},"offset":"mine"}`},
		{"o.*", "plain", `"plain"`},
		{"a.b, o.a.b[1], `x y`, 1 +  1, _key, _offset", value, `{"b":[1,2],"b[1]":2,"x y":null,"1 +  1":2,"_key":"42","_offset":7}`},
		{"_key AS key, _value.*", value, `{"key":"42","a":{"b":[1,2]},"offset":"mine"}`},
		{"*, _meta.*", value, `{"a":{"b":[1,2]},` + meta + `}`},
		{"a.*, 1 AS n.x, upper(offset), 2 AS n.y.z, UPPER('b'), a.b[0] first", value, `{"b":[1,2],"n":{"x":1,"y":{"z":2}},"UPPER":"MINE","UPPER('b')":"B","first":1}`},
		{"offset, _meta.offset, HEADERKEYS()", value, `{"offset":"mine","_meta.offset":7,"HEADERKEYS":["none","retries","trace-id"]}`},
		{"*, _key", "plain", `{"_value":"plain","_key":"42"}`},
		{"_meta, _headers", value, `{"_meta":{` + meta + `},"_headers":{"none":null,"retries":"10","trace-id":"t1"}}`},
	} {
		if got := rowOf(t, "SELECT "+c.items+" FROM orders AS o", []byte(c.value)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.items, got, c.want)
		}
	}
}

func TestNullEmptyAndTheTextNullMatchSeparately(t *testing.T) {
	values := [][]byte{nil, {}, []byte("null")}
	for i, condition := range []string{"_value IS NULL", "_value = ''", "_value = 'null'"} {
		filter := compile(t, "SELECT * FROM t WHERE "+condition)
		for j, value := range values {
			if got := passes(filter, value); got != (i == j) {
				t.Errorf("%s on %#v: got %t", condition, value, got)
			}
		}
	}
}

func TestFormatConditionsChooseDecodersAndDoNotFilter(t *testing.T) {
	const text = "SELECT _key, _value FROM t WHERE (_vtype = string AND _offset = 7) AND _ktype = 'JSON'"
	if got, want := rowOf(t, text, []byte("[1]")), `{"_key":42,"_value":"[1]"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !passes(compile(t, text), nil) {
		t.Error("the record was filtered out")
	}
}

func TestOnlyWhatIsUsedIsDecoded(t *testing.T) {
	for condition, wantErr := range map[string]bool{"_key = 42": false, "a = 1": true} {
		p := compile(t, "SET shortcuts=false; SELECT _key FROM t WHERE _vtype = JSON AND "+condition)
		r := recordOf(p, []byte("not JSON"))
		if p.From.Filter(r); (r.Bad() != nil) != wantErr {
			t.Errorf("%s: got error %v", condition, r.Bad())
		}
	}
}

func TestRefusalsPointAtTheMistake(t *testing.T) {
	// A caret marks where the error must begin.
	for marked, want := range map[string]string{
		"SELECT * FROM t WHERE _vtype = ^YAML":                             "PROTOBUF",
		"SELECT * FROM t WHERE _vtype = JSON AND ^_vtype = STRING":         "already JSON",
		"SELECT * FROM t WHERE a OR ^_ktype = JSON":                        "allowed only as _ktype = value",
		"SELECT * FROM t WHERE _sample = ^0":                               "from 1 up",
		"SELECT * FROM t WHERE ^'a = 1'":                                   "expected a condition",
		"SELECT * FROM t WHERE a = 1 OR ^2":                                "expected a condition",
		"SELECT * FROM t WHERE _ts > ^'yesterday'":                         "expected Unix milliseconds",
		"SELECT _ts - ^'2 moons' FROM t":                                   "expected a number",
		"SELECT a[^'b'] FROM t":                                            "expected a number",
		"SELECT _meta.^ofset FROM t":                                       "expected topic, partition, offset",
		"SELECT _offset.^x FROM t":                                         "has no parts",
		"SELECT _headers.a.^b FROM t":                                      "needs backticks",
		"SELECT _headers^[0] FROM t":                                       "a header's name",
		"SELECT a AS id, ^b AS id.x FROM t":                                `two columns are called "id"`,
		"SELECT ^a, COUNT(*) FROM t":                                       "must be in GROUP BY",
		"SELECT ^* FROM t GROUP BY a":                                      "must be in GROUP BY",
		"SELECT a FROM t WHERE ^SUM(a) > 1":                                "an aggregate is allowed only",
		"SELECT SUM(^MAX(a)) FROM t":                                       "not inside another",
		"SELECT ^UPER(a) FROM t":                                           "did you mean UPPER?",
		"SELECT ^UPPER(a, b) FROM t":                                       "found 2 arguments",
		"SELECT REGEXP(a, ^'(') FROM t":                                    "(",
		"SELECT CAST(a AS ^blob) FROM t":                                   "blob",
		"SELECT a FROM t ORDER BY ^2":                                      "from 1 to 1",
		`SELECT a FROM t ORDER BY ^"a"`:                                    "backticks",
		"SELECT * FROM t JOIN ^t":                                          "give one an alias",
		"INSERT INTO t SELECT ^*":                                          "no record to read",
		"INSERT INTO t SELECT * FROM s WHERE ^lenght(a) > 1":               "did you mean LENGTH?",
		`DELETE FROM t WHERE _offset < 5 OR ^"email" IS NOT NULL`:          "backticks",
		"SELECT REGEXP(a, ^'(a{999}){1}b{999}c{999}d{999}e{999}')  FROM t": "counting its repeats",
		"SELECT ^" + strings.Repeat("a,", 2000) + "a FROM t":               "at most 2000",
		"SELECT a" + strings.Repeat(".a", 15) + ".^a FROM t":               "limits.nesting",
		"SELECT * FROM t WHERE " + strings.Repeat("REGEXP_LIKE(a, 'b') OR ", 100) + "^REGEXP_LIKE(a, 'b')": "regular expressions",
		"SELECT * FROM t WHERE ^REGEXP(a, 'b')":    "REGEXP_LIKE",
		"INSERT INTO t(a, ^_offset) VALUES (1, 2)": "cannot be written",
		"SELECT ^a":                                              "no record to read",
		"SET ^max.sise=1; SELECT 1":                              "did you mean max.size?",
		"SET max.size=^'lots'; SELECT 1":                         "a size",
		"SET max.time=^-1; SELECT 1":                             "a duration",
		"SET live=true; SELECT * FROM t ORDER BY ^a":             "cannot have ORDER BY",
		"SET live=true; ^SELECT * FROM t; SELECT 1":              "must be the last",
		"INSERT INTO t(^_key) VALUES (1)":                        "a column for the value",
		"INSERT INTO t(^_value, a) VALUES (1, 2)":                "given whole",
		"INSERT INTO t(a) VALUES (^b)":                           "text needs quotes",
		"INSERT INTO t(a) ^SELECT * FROM u":                      "1 items without *",
		"DELETE FROM t WHERE ^_vtype = JSON":                     "leave WHERE out",
		"CREATE TABLE t PROPERTIES(partitions=1, ^Partitions=2)": "given twice",
		"^SELECT * FROM t" + strings.Repeat(" ", 1<<20):          "limits.sqlText",
	} {
		_, err := Compile(strings.Replace(marked, "^", "", 1), limits, false)
		e, ok := errors.AsType[*message.SQLError](err)
		if !ok || e.From.Column != strings.Index(marked, "^")+1 || !strings.Contains(e.Text, want) {
			t.Errorf("%.80s: got %#v", marked, err)
		}
	}
}

func TestLongChainsAreNotNesting(t *testing.T) {
	text := "SELECT * FROM t WHERE " + strings.Repeat("a = 0 OR ", 2000) + strings.Repeat("1 + ", 2000) + "0 = 2000"
	if !passes(compile(t, text), nil) {
		t.Fatal("the condition does not hold")
	}
}

func TestColumnsCannotMultiplyARecordWithoutBound(t *testing.T) {
	text := "SELECT _key"
	for i := range 100 {
		text += fmt.Sprintf(", _value AS v%d", i)
	}
	p := compile(t, text+" FROM t")
	r := recordOf(p, []byte(order))
	if p.Projection.AppendRow(nil, r); !errors.Is(r.Err(), message.OverLimit) {
		t.Fatalf("got error %v", r.Err())
	}
}

func TestLikeThatWouldTakeMinutesIsRefused(t *testing.T) {
	roomy := limits
	roomy.Memory = 1 << 30
	if _, err := Compile("SELECT LPAD('', 1000000, 'a') LIKE '%' || LPAD('', 100000, '_') || 'b%'", roomy, false); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Fatalf("got error %v", err)
	}
}

func TestSortKeysCannotMultiplyARecordWithoutBound(t *testing.T) {
	p := compile(t, "SELECT 1 FROM t ORDER BY _value"+strings.Repeat(", _value", 100))
	r := recordOf(p, []byte(order))
	for _, key := range p.Order {
		key.Expr(r)
	}
	if !errors.Is(r.Err(), message.OverLimit) {
		t.Fatalf("got error %v", r.Err())
	}
}

func TestNaturalSpellingsFindTheRecord(t *testing.T) {
	for _, text := range []string{
		"SELECT shop-orders.v2.name FROM shop-orders.v2 WHERE shop-orders.v2.buyer.city = 'Oslo'",
		"SELECT price * 2 AS total FROM t WHERE total > 80",
		"SELECT UPPER(buyer.city) AS place FROM t WHERE place = 'OSLO'",
		"SELECT 1 AS price FROM t WHERE price > 40",
	} {
		if !passes(compile(t, text), []byte(order)) {
			t.Errorf("%s does not find it", text)
		}
	}
}

func TestOptionsReadAsPeopleTypeThem(t *testing.T) {
	got := compile(t, "SET `MAX.SIZE`='1.5 MB'; SET max.bytes=2k; SET max.time='90s'; SET max.idle.time=250; SET query.parallel='64';"+
		"SET max.poll.records=5; SET skip.bad.records=FALSE; SELECT * FROM t WHERE _sample = 2 AND _sampleWindow = '200'").Options
	want := Options{
		ScannedBytes: 3 << 19, ReturnedBytes: 2048, Time: 90 * time.Second, Idle: 250 * time.Millisecond, Parallel: 8,
		ValidateAll: true, FailOnBad: true, SampleRows: 2, SampleWindow: 200 * time.Millisecond,
	}
	if got != want {
		t.Fatalf("got %+v", got)
	}
}

// A wrong answer here deletes records that the condition does not cover.
func TestDeleteTrimsOnlyWhatItsConditionPicks(t *testing.T) {
	const doesNotTrim = -1
	for condition, want := range map[string]int64{
		"_offset < 15": 15, "15 >= _meta.offset": 16, "_offset < 14.5": 15, "_offset < 3": 10, "_offset < 99": 20, "_offset < 'x'": 10, "_offset < NULL": 10,
		"_partition = 2": 20, "_partition = 1": 10, "_offset <= LAST_OFFSET() - 2": 18,
		"_partition = 2 AND _offset < 12 OR _partition = 1 AND _offset < 19": 12,
		"_offset = 10": doesNotTrim, "_offset > 12": doesNotTrim, "_offset != 19": doesNotTrim, "NOT _offset < 12": doesNotTrim, "_offset < n": doesNotTrim,
		"_offset < 12 AND a = 1": doesNotTrim, "_ts < 5": doesNotTrim, "_offset < RANDOM()": doesNotTrim, "_offset < _offset": doesNotTrim,
	} {
		script, err := Compile("DELETE FROM t WHERE "+condition, limits, false)
		if err != nil {
			t.Fatal(err)
		}
		got := int64(doesNotTrim)
		if d := script.Statements[0].(*Delete); d.Trims {
			got = d.Start(scan.Log{Partition: 2, Located: true, Begin: 10, End: 20}, 20)
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", condition, got, want)
		}
	}
}

// Whatever compiles gives one line of valid JSON for any record.
func FuzzQuery(f *testing.F) {
	for _, list := range expressions {
		f.Add("SELECT *, "+list[0]+" FROM t WHERE _vtype = JSON", []byte(order))
	}
	for _, text := range []string{
		"SELECT DISTINCT a.x, COUNT(*) n FROM t a LEFT JOIN u b ON a.x = b.y[0] WHERE z LIKE '%a' GROUP BY 1 HAVING n > 1 ORDER BY 2 DESC",
		"INSERT INTO u(_key.a, b.c) VALUES (1, [2]); INSERT INTO u SELECT _key, a AS _meta.partition, * FROM t",
		"CREATE TABLE t(_key int, a.b decimal(9,2)[]) FORMAT(int, avro) PROPERTIES(compacted=true); DELETE FROM t WHERE _offset < 5",
	} {
		f.Add(text, []byte(order))
	}
	f.Fuzz(func(t *testing.T, text string, value []byte) {
		script, err := Compile(text, limits, false)
		if err != nil {
			return
		}
		p, ok := script.Statements[0].(*Select)
		if !ok {
			return
		}
		p.From.Narrowing(scan.Log{Located: true, End: 10})
		r := recordOf(p, value)
		p.From.Filter(r)
		if row := p.Projection.AppendRow(nil, r); r.Err() == nil && (!json.Valid(row) || strings.ContainsAny(string(row), "\r\n")) {
			t.Fatalf("got %q", row)
		}
	})
}
