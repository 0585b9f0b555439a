package shape

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) expression(depth int) string {
	if depth == 0 {
		return d.pick("id", "n", "city", "kg", "price", "price", "paid", "at", "day", "state", "raw", "tags", "marks", "marks.a", "lines", "lines[0]", "top",
			"top.qty", "2", "1.25", "3000000000", "_meta.timestamp", "_meta.partition")
	}
	form := d.pick("? + ?", "? - ?", "? * ?", "? / ?", "? % ?", "? + '1h'", "? = ?", "[?, ?]", "CASE WHEN paid THEN ? ELSE ? END", "COALESCE(?, ?)",
		"IF(paid, ?, ?)", "GREATEST(?, ?)", "NULLIF(?, ?)", "ROUND(?, 1)", "ROUND(?, -1)", "CEIL(?)", "ABS(?)", "MOD(?, ?)", "SIGN(?)", "SQRT(?)", "LN(?)", "LEN(?)",
		"CONCAT(?, ?)", "SPLIT(?, 'a')", "FLATTEN([?, ?])", "REPEAT(?, 2)", "ELEMENT_OF(?, 0)", "ZIP(?, 'a', tags, 'b')", "YEAR(?)", "DATE_TRUNC('day', ?)",
		"CAST(? AS "+d.pick("int", "long", "double", "decimal(5,1)", "string", "boolean", "timestamp", "date")+")", "?")
	return "(" + regexp.MustCompile(`\?`).ReplaceAllStringFunc(form, func(string) string { return d.expression(d.IntN(depth)) }) + ")"
}

// scripts has exact arithmetic on every pair of types, whose digits chance would seldom fill, and then random ones.
func (d dice) scripts(random int) []string {
	const form = "INSERT INTO out STORE VALUE AS %s SELECT STREAM %s FROM orders%s"
	scripts := []string{fmt.Sprintf(form, "AVRO", "top.*, id", ""), fmt.Sprintf(form, "PROTOBUF", "*, _meta.*, 1 AS a.b", "")}
	operands := []string{"n", "price", "0.05", "9.999"}
	for _, a := range operands {
		for _, b := range operands {
			items := "A + B AS a, A - B AS b, A * B AS c, A % B AS d, ROUND(A * B, 1) AS e, CEIL(A) AS f, IF(paid, A, B) AS g"
			scripts = append(scripts, fmt.Sprintf(form, "AVRO", strings.NewReplacer("AS", "AS", "A", a, "B", b).Replace(items), ""))
		}
	}
	for range random {
		item, groups := d.expression(2), ""
		if d.IntN(4) == 0 {
			item, groups = d.pick("SUM", "AVG", "MAX", "COLLECT", "TOPK", "COUNT", "LAST")+"("+item+")", " GROUP BY city"
		}
		scripts = append(scripts, fmt.Sprintf(form, d.pick("AVRO", "AVRO", "PROTOBUF", "JSON_SCHEMA"), item+" AS x", groups))
	}
	return scripts
}

func (d dice) order() string {
	return fmt.Sprintf(`{"id":%d,"n":%s,"city":%q,"kg":%s,"price":%s,"paid":%s,"at":"2030-01-31T09:30:00.%06dZ","day":"2030-02-01","state":%q,"raw":"/wA=",`+
		`"tags":%s,"marks":%s,"lines":%s,"top":%s}`, d.IntN(200)-100, d.pick("null", "0", "-7", "99"), d.pick("Bath", "", "12"), d.pick("0.1", "-2.5e-7", "30"),
		d.pick("9999.99", "-9999.99", "0.05"), d.pick("true", "false"), d.IntN(1e6), d.pick("NEW", "SENT"), d.pick("[]", `["a","b"]`),
		d.pick("{}", `{"a":1,"b":2}`), d.pick("[]", `[{"sku":"x","qty":3}]`), d.pick("null", `{"sku":"y","qty":4}`))
}

// row works a flow out on some records: all of them if it aggregates, and else the last.
func row(f *plan.Flow, r *eval.Record, records [][]byte) value.Value {
	var slots []value.Value
	r.Value = records[len(records)-1]
	if f.Groups != nil {
		slots = append(slots, value.Text("key"))
		for _, aggregate := range f.Groups.Aggregates {
			accumulator := aggregate.New()
			for _, r.Value = range records {
				r.Next()
				accumulator.Add(aggregate.Argument(r).Clone())
			}
			slots = append(slots, accumulator.Result())
		}
	}
	r.Next()
	r.With(slots)
	return f.Into.Value(r)
}

// outOfRange is what no type can rule out. Protobuf also has no null for an element.
var outOfRange = regexp.MustCompile(`does not fit a 64-bit integer|cannot hold this whole number exactly|PROTOBUF: .*\[\d+\].*got null`)

func TestValuesFitTheInferredSchema(t *testing.T) {
	s, d := newSite(t), dice{rand.New(rand.NewPCG(1, 2))}
	bare := serde.NewFormats(nil, nesting)
	open := func(spec serde.Spec) (*serde.Writer, *serde.Reader) {
		w, err := bare.Writer(t.Context(), spec)
		r, readerErr := bare.Reader(t.Context(), spec)
		if err = errors.Join(err, readerErr); err != nil {
			t.Fatal(err)
		}
		return w, r
	}
	source, reader := open(serde.Spec{Topic: "orders", Part: serde.Value, Format: serde.Avro, Schema: orders})
	records := make([][]byte, 12)
	for i := range records {
		var err error
		if records[i], err = source.Encode(value.FromJSON(d.order())); err != nil {
			t.Fatal(err)
		}
	}
	written, scripts := 0, d.scripts(150)
	for _, sql := range scripts {
		if _, err := plan.CompileProcessor(sql, limits); err != nil {
			continue
		}
		p, targets, err := s.targets(sql)
		if _, refused := errors.AsType[*message.SQLError](err); refused && !strings.Contains(err.Error(), "declared value schema") {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		w, back := open(serde.Spec{Topic: "out", Part: serde.Value, Format: serde.Format(targets[0].Value.Type), Schema: targets[0].Value.Schema})
		for i := range records {
			v := row(p.Outputs[0].From, &eval.Record{Stored: eval.Stored{Timestamp: 1000}, ValueReader: reader}, records[:i+1])
			data, err := w.Encode(v)
			if err == nil {
				_, err = back.Decode(data, nil)
				written++
			}
			if err != nil && !outOfRange.MatchString(err.Error()) {
				t.Errorf("%s gives %s: %v", sql, v.Text(), err)
				break
			}
		}
	}
	if written < len(scripts)*len(records)/2 {
		t.Errorf("only %d records were written", written)
	}
}

func TestEveryFunctionHasAResultType(t *testing.T) {
	for _, info := range function.All() {
		if _, ok := function.ResultType(info.Name, make([]function.Argument, 3)); !ok && info.Name != "CAST" {
			t.Errorf("%s has none", info.Name)
		}
	}
}
