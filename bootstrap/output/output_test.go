package output

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"loupe/bootstrap/client"
)

const flush = "" // in place of a value

func written(t *testing.T, options Options, values ...string) string {
	t.Helper()
	var out strings.Builder
	w := New(&out, options)
	for i, value := range values {
		var err error
		if value == flush {
			err = w.Flush()
		} else {
			err = w.Write(client.Record{Key: new("=k"), Partition: int32(-i), Offset: 1<<53 + 1, Timestamp: 1500, Value: value})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatKeepsOrderDigitsAndLateFields(t *testing.T) {
	differing := []string{`{"z":9223372036854775807,"a":"日本"}`, `{"a":null,"z":-1.50}`, flush, `{"z":1}`, flush, `{"n":{"b":[1]},"z":2,"z":3}`, `"text"`}
	for name, test := range map[string]struct {
		options Options
		values  []string
		want    string
	}{
		"table": {Options{Format: Table}, differing, `z                    a
-------------------  ----
9223372036854775807  日本
-1.50                null
1

z                    a     n          z_2  _value
-------------------  ----  ---------  ---  ------
2                          {"b":[1]}  3
                                           text
`},
		"csv": {Options{Format: CSV}, differing, `z,a,n,z_2,_value
9223372036854775807,日本,,,
-1.50,,,,
1,,,,
2,,"{""b"":[1]}",3,
,,,,text
`},
		"live csv": {Options{Format: CSV, Live: true}, differing, `z,a,_other
9223372036854775807,日本,
-1.50,,
1,,
2,,"{""n"":{""b"":[1]},""z_2"":3}"
,,"{""_value"":""text""}"
`},
		"csv of nothing but null": {Options{Format: CSV}, []string{`{"a":"x"}`, `{"a":null}`, `{"a":"y"}`}, "a\nx\n\"\"\ny\n"},
		"csv with meta": {Options{Format: CSV, Meta: true}, []string{`{"_key":1}`, `{"_key":2}`},
			"_key,_partition,_offset,_ts,_key_2\n'=k,0,9007199254740993,1970-01-01T00:00:01.500Z,1\n'=k,,,,2\n"},
		"jsonl": {Options{Format: JSONLines}, differing[:2], differing[0] + "\n" + differing[1] + "\n"},
		"jsonl with meta": {Options{Format: JSONLines, Meta: true}, []string{`{"z":1.50,"a":"<"}`, "null"},
			`{"key":"=k","partition":0,"offset":9007199254740993,"timestamp":1500,"value":{"z":1.50,"a":"<"}}` + "\n" +
				`{"key":"=k","partition":null,"offset":null,"timestamp":null,"value":null}` + "\n"},
		"no rows":            {Options{Format: Table}, []string{flush}, ""},
		"control characters": {Options{Format: Table}, []string{`{"\u0007":"\u001b[2J\n\u009b\u202e"}`}, "\\a\n---------------------\n\\x1b[2J\\n\\u009b\\u202e\n"},
	} {
		if diff := cmp.Diff(test.want, written(t, test.options, test.values...)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestSpreadsheetRunsNothing(t *testing.T) {
	for text, safe := range map[string]bool{
		"=1+1": false, "+44 20": false, "-2+3": false, "@SUM(A1)": false, "\t1": false, " =1": false, "\u00a0＝1": false, "-1\n=2": false,
		"-12.5": true, "-1e-7": true, "a=b": true, " a": true,
	} {
		want := text
		if !safe {
			want = "'" + text
		}
		object, _ := json.Marshal(map[string]string{text: text})
		rows, err := csv.NewReader(strings.NewReader(written(t, Options{Format: CSV}, string(object)))).ReadAll()
		if err != nil || !cmp.Equal(rows, [][]string{{want}, {want}}) {
			t.Errorf("%q gave %q, %v", text, rows, err)
		}
	}
}

func TestBarNeedsAnEndInSight(t *testing.T) {
	for want, p := range map[string]client.Progress{
		"[======                  ]  25%  9 scanned, 2 found": {ScannedRecords: 9, TotalRecords: 2, CoveredOffsets: 10, TotalOffsets: 40},
		"[========================] 100%  0 scanned, 0 found": {CoveredOffsets: 50, TotalOffsets: 40},
		"9 scanned, 0 found": {ScannedRecords: 9},
	} {
		if got := progressLine(p); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzAnyValueIsOneHarmlessRow(f *testing.F) {
	for _, seed := range []string{`{"a":"\r\n","a":1,"a_2":2,"_other":3}`, `{}`, `[1]`, `{"":""}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !json.Valid([]byte(value)) {
			return
		}
		if lines := written(t, Options{Format: Table}, value); strings.Count(lines, "\n") < 1 || strings.Count(lines, "\n") > 3 ||
			strings.ContainsFunc(lines, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("the table is %q", lines)
		}
		text := written(t, Options{Format: CSV, Live: true}, value, `{"late":1}`, value)
		if rows, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || len(rows) != 4 || !cmp.Equal(rows[1], rows[3]) {
			t.Errorf("the CSV is %q: %v", text, err)
		}
	})
}
