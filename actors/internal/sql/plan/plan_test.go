package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/message"
)

var limits = message.QueryLimits{TextBytes: 1 << 20, Nesting: 16, BatchBytes: 1 << 12}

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

func recordOf(value []byte) *eval.Record {
	return &eval.Record{
		Topic: "orders", Partition: 2, Offset: 7, Timestamp: 1_700_000_000_123,
		Key: []byte("42"), Value: value,
		Headers: headers{"trace-id": []byte("t1"), "retries": []byte("10"), "none": nil},
	}
}

func compile(t *testing.T, text string) *Plan {
	t.Helper()
	p, err := Compile(text, limits)
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return p
}

func rowOf(t *testing.T, text string, value []byte) string {
	t.Helper()
	row, err := compile(t, text).Projection.AppendRow(nil, recordOf(value))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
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
	},
	"false": {"id = 73314510714175488", "name LIKE 'zo%'", "_key = '42.0'", "NULL AND FALSE", "NOT paid", "1 <> 1", "1 < 1", "1 >= 2"},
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
		filter := compile(t, "SELECT * FROM t WHERE "+condition).Filter
		for j, value := range values {
			if got := filter.Holds(recordOf(value)); got != (i == j) {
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
	if !compile(t, text).Filter.Holds(recordOf(nil)) {
		t.Error("the record was filtered out")
	}
}

func TestOnlyWhatIsUsedIsDecoded(t *testing.T) {
	for condition, wantErr := range map[string]bool{"_key = 42": false, "a = 1": true} {
		r := recordOf([]byte("not JSON"))
		compile(t, "SELECT _key FROM t WHERE _vtype = JSON AND "+condition).Filter.Holds(r)
		if (r.Err() != nil) != wantErr {
			t.Errorf("%s: got error %v", condition, r.Err())
		}
	}
}

func TestRefusalsPointAtTheMistake(t *testing.T) {
	// A caret marks where the error must begin.
	for marked, want := range map[string]string{
		"SELECT * FROM t WHERE _vtype = ^AVRO":                     "expected JSON or STRING",
		"SELECT * FROM t WHERE _vtype = JSON AND ^_vtype = STRING": "already JSON",
		"SELECT * FROM t WHERE a OR ^_ktype = JSON":                "allowed only as _ktype = format",
		"SELECT * FROM t WHERE ^_sample = 2":                       "_sample is not supported",
		"SELECT * FROM t WHERE ^'a = 1'":                           "expected a condition",
		"SELECT * FROM t WHERE a = 1 OR ^2":                        "expected a condition",
		"SELECT * FROM t WHERE _ts > ^'yesterday'":                 "expected Unix milliseconds",
		"SELECT _ts - ^'2h' FROM t":                                "expected a number",
		"SELECT a[^'b'] FROM t":                                    "expected a number",
		"SELECT _meta.^ofset FROM t":                               "expected topic, partition, offset",
		"SELECT _offset.^x FROM t":                                 "has no parts",
		"SELECT _headers.a.^b FROM t":                              "needs backticks",
		"SELECT _headers^[0] FROM t":                               "a header's name",
		"SELECT a.id, ^b.id FROM t":                                `two columns are called "id"`,
		"SELECT ^a.* FROM t":                                       ".* is supported only",
		"^SELECT * FROM t" + strings.Repeat(" ", 1<<20):            "limits.sqlText",
	} {
		_, err := Compile(strings.Replace(marked, "^", "", 1), limits)
		e, ok := errors.AsType[*message.SQLError](err)
		if !ok || e.From.Column != strings.Index(marked, "^")+1 || !strings.Contains(e.Text, want) {
			t.Errorf("%.80s: got %#v", marked, err)
		}
	}
}

func TestLongChainsAreNotNesting(t *testing.T) {
	text := "SELECT * FROM t WHERE " + strings.Repeat("a = 0 OR ", 2000) + strings.Repeat("1 + ", 2000) + "0 = 2000"
	if !compile(t, text).Filter.Holds(recordOf(nil)) {
		t.Fatal("the condition does not hold")
	}
}

func TestColumnsCannotMultiplyARecordWithoutBound(t *testing.T) {
	text := "SELECT _key"
	for i := range 100 {
		text += fmt.Sprintf(", _value AS v%d", i)
	}
	_, err := compile(t, text+" FROM t").Projection.AppendRow(nil, recordOf([]byte(order)))
	if !errors.Is(err, message.OverLimit) {
		t.Fatalf("got error %v", err)
	}
}

// Whatever compiles gives one line of valid JSON for any record.
func FuzzQuery(f *testing.F) {
	for _, list := range expressions {
		f.Add("SELECT *, "+list[0]+" FROM t WHERE _vtype = JSON", []byte(order))
	}
	f.Fuzz(func(t *testing.T, text string, value []byte) {
		p, err := Compile(text, limits)
		if err != nil {
			return
		}
		r := recordOf(value)
		p.Filter.Holds(r)
		if row, err := p.Projection.AppendRow(nil, r); err == nil && (!json.Valid(row) || strings.ContainsAny(string(row), "\r\n")) {
			t.Fatalf("got %q", row)
		}
	})
}
