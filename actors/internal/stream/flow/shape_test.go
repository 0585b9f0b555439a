package flow

import (
	"testing"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream/shape"
	"loupe/journal/event"
)

func TestGroupsFitTheSchemasMadeForThem(t *testing.T) {
	const sql = `INSERT INTO out STORE KEY AS AVRO VALUE AS PROTOBUF
		SELECT STREAM CAST(a AS int) AS n, SUM(CAST(b AS decimal(4,1))) AS total, _window.end AS until
		FROM source WINDOW BY SESSION 1s GROUP BY CAST(a AS int), LOWER(c)`
	p, err := plan.CompileProcessor(sql, limits)
	if err != nil {
		t.Fatal(err)
	}
	formats := serde.NewFormats(nil, limits.Nesting)
	targets, err := shape.Targets(t.Context(), p, formats, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	d := newDriver(t, sql, on("out", func(out *event.ProcessorTopic) { out.Key, out.Value = targets[0].Key, targets[0].Value }))
	d.put("source", `k@1000 {"a":1,"b":0.5,"c":"X"}`).run()
	reader, err := formats.Reader(t.Context(), specOf("", serde.Value, targets[0].Value))
	if err != nil || len(d.written["out"]) != 1 {
		t.Fatal(d.written["out"], err)
	}
	key, data := d.spell(d.written["out"][0])
	v, err := reader.Decode([]byte(data), nil)
	if err != nil {
		t.Fatal(err)
	}
	d.same([]string{key, v.Text()}, []string{
		`{"value":{"n":1,"LOWER":"x"},"window":{"start":1000,"end":1000}}`, `{"n":1,"total":0.5,"until":"1970-01-01T00:00:01.000Z"}`,
	})
}
