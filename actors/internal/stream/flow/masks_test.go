package flow

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/serde"
	"loupe/journal/event"
)

func TestAPolicyMasksLaterOutput(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM * FROM src")
	d.put("src", `a {"name":"secret"}`).run().wantRecords("out", `a {"name":"secret"}`)
	d.mask("src", "First2", "name", "_headers.trace")
	if r := d.put("src", `long {"name":"secret"}`).run().written["out"][0]; string(r.Headers[0].Value) != "t-*****" {
		t.Fatalf("got the headers %s", r.Headers)
	}
	d.wantRecords("out", `long {"name":"se*****"}`)
}

func TestAPolicyMasksWhatWasStoredBeforeIt(t *testing.T) {
	const old, other = `k {"name":"secret","n":1}`, `k {"n":2}`
	for _, c := range []struct{ sql, then, want string }{
		{"INSERT INTO out SELECT STREAM a.name, a.n FROM b JOIN a", "b", `k {"name":"se*****","n":1}`},
		{"INSERT INTO out SELECT STREAM a.name, a.n FROM a JOIN b WITHIN 1h", "b", `k {"name":"se*****","n":1}`},
		{"WITH w AS (SELECT TABLE UPPER(name) AS u, name AS v, n FROM a); INSERT INTO out SELECT STREAM w.u, w.v, w.n FROM b JOIN w", "b", `k {"u":"*****","v":"se*****","n":1}`},
		{"WITH w AS (SELECT TABLE UPPER(name) AS u, name AS v, n FROM a); INSERT INTO out SELECT TABLE w.* FROM w JOIN b", "b", `k {"u":"*****","v":"se*****","n":1}`},
		{"INSERT INTO out SELECT STREAM HEADERASSTRING('name') AS h FROM a JOIN b WITHIN 1h", "b", `k {"h":"se*****"}`},
		{"INSERT INTO out SELECT STREAM MAX(name) AS m, COLLECT(name, 5) AS l, COUNT(name) AS c, SUM(n) AS s FROM a GROUP BY _key", "a", `k {"m":"se*****","l":["se*****"],"c":1,"s":3}`},
	} {
		t.Run(c.sql, func(t *testing.T) {
			d := newDriver(t, c.sql).put("a", old)
			for _, r := range d.written["a"] {
				r.Headers[0] = kafka.Header{Key: "name", Value: []byte("secret")}
			}
			d.run().written["out"] = nil
			d.mask("a", "First2", "name", "_headers.name")
			d.put(c.then, other).run().wantRecords("out", c.want)
		})
	}
}

func TestWhatAFunctionTookFromInsideAFieldIsHidden(t *testing.T) {
	const extract = "JSON_EXTRACT_FIRST(p, '$.card')"
	for _, c := range []struct{ sql, then, want string }{
		{"WITH w AS (SELECT TABLE " + extract + " AS c, n FROM a); INSERT INTO out SELECT STREAM w.c, w.n FROM b JOIN w", "b", `k {"c":"*****","n":1}`},
		{"WITH w AS (SELECT STREAM " + extract + " AS c, n FROM a); INSERT INTO out SELECT STREAM w.c, w.n FROM w JOIN b WITHIN 1h", "b", `k {"c":"*****","n":1}`},
		{"INSERT INTO out SELECT STREAM MAX(" + extract + ") AS c, SUM(n) AS n FROM a GROUP BY _key", "a", `k {"c":"*****","n":3}`},
		{"INSERT INTO out SELECT STREAM MAX(UPPER(shop)) AS c FROM a GROUP BY _key", "a", `k {"c":"MILL"}`},
	} {
		for _, p := range []string{`{"card":"secret"}`, `"{\"card\":\"secret\"}"`} {
			t.Run(c.sql, func(t *testing.T) {
				d := newDriver(t, c.sql).put("a", `k {"p":`+p+`,"shop":"mill","n":1}`)
				d.run().written["out"] = nil
				d.mask("a", "All", "card")
				d.put(c.then, `k {"n":2}`).run().wantRecords("out", c.want)
			})
		}
	}
}

func TestGroupsStopRatherThanSplit(t *testing.T) {
	for _, kind := range []string{"STREAM", "TABLE"} {
		d := newDriver(t, "INSERT INTO out SELECT "+kind+" COUNT(*) AS n FROM a GROUP BY name").put("a", `k {"name":"secret"}`).run()
		d.mask("a", "First2", "name")
		if failure := d.put("a", `l {"name":"secret"}`).wantStopped(d.try()); !strings.Contains(failure.Reason, "split its totals") {
			t.Fatal(failure)
		}
		d.masks = nil
		d.run().wantTable("out", `secret {"n":2}`)
	}
	for _, key := range []string{"p", "JSON_EXTRACT_FIRST(p, '$.name')"} {
		d := newDriver(t, "INSERT INTO out SELECT STREAM COUNT(*) AS n FROM a GROUP BY "+key, partitions("a", 1)).put("a", `k {"p":{"name":"secret"}}`).run()
		d.mask("a", "All", "name")
		d.put("a", `k {"p":{"name":"secret"}}`).wantFailure(false, "split its totals")
	}
}

func TestAnotherPolicyLeavesMaskedGroupsAndRetractionsAlone(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT TABLE COUNT(*) AS n, MAX(name) AS m, COUNT(DISTINCT card) AS c FROM a GROUP BY name")
	d.mask("a", "First2", "name")
	d.createdNow().put("a", `k {"name":"secret","card":"one"}`, `l {"name":"second","card":"two"}`, `m {"name":"other"}`).run()
	d.mask("a", "First2", "name", "card")
	d.put("a", `k -`, `m {"name":"other"}`).run().wantTable("out", `se***** {"n":1,"m":"se*****","c":1}`, `ot***** {"n":1,"m":"ot*****","c":0}`)
}

func TestStateHoldsOnlyMaskedValues(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM a.name AS l, b.name AS r FROM a JOIN b ON a.id = b.id WITHIN 1h")
	d.mask("*", "Initials", "name")
	d.put("a", `k {"id":1,"name":"secret one"}`).put("b", `l {"id":1,"name":"secret two"}`).run().wantRecords("out", `k {"l":"s o","r":"s t"}`)
	var held [][]byte
	for _, internal := range d.topology.Internal {
		for _, r := range d.written[internal.Name] {
			held = append(held, r.Value)
		}
	}
	for _, task := range d.tasks {
		for key, data := range task.store {
			held = append(held, []byte(key), data)
		}
	}
	if len(held) < 4 || slices.ContainsFunc(held, func(data []byte) bool { return bytes.Contains(data, []byte("secret")) }) {
		t.Fatalf("got %q", held)
	}
}

func TestAKeyThatBecomesMaskedStopsWorkThatTrustsIt(t *testing.T) {
	for _, sql := range []string{"SELECT STREAM COUNT(*) AS n FROM a GROUP BY _key", "SELECT TABLE COUNT(*) AS n FROM a GROUP BY c", "SELECT STREAM b.c FROM b JOIN a", "SELECT TABLE * FROM a"} {
		d := newDriver(t, "INSERT INTO out "+sql)
		d.mask("a", "All", "_key")
		d.put("a", `secret {"c":1}`).wantFailure(true, "masks the key")
	}
	d := newDriver(t, "INSERT INTO out SELECT STREAM COUNT(*) AS n FROM a GROUP BY _key", on("a", func(t *event.ProcessorTopic) { t.MaskedKey = true }))
	d.mask("a", "First1", "_key")
	d.createdNow().put("a", `secret {}`, `second {}`, `several {}`, `some {}`).run().wantTable("out", `s***** {"n":4}`)
}

func TestNoFormatDodgesAPolicy(t *testing.T) {
	const record = `k {"name":"secret"}`
	pinnedAsBytes := func(t *event.ProcessorTopic) { t.Value.Type = map[string]string{"a": "BYTES"}[t.Name] }
	d := newDriver(t, "INSERT INTO out SELECT STREAM * FROM a", pinnedAsBytes)
	d.mask("a", "All", "name")
	d.put("a", record).run().wantRecords("out", `k {"name":"*****"}`)

	d = newDriver(t, "INSERT INTO out SELECT STREAM * FROM a", pinnedAsBytes)
	d.declared = map[string]event.Formats{"a": {Value: event.Format{Type: string(serde.JSON)}}}
	d.mask("a", "All", "name")
	d.put("a", record).wantFailure(true, "cannot be read as BYTES")

	d = newDriver(t, "INSERT INTO out SELECT * FROM a WHERE _vtype = 'STRING'")
	d.mask("a", "All", "name")
	d.put("a", record).wantFailure(true, "cannot be read as STRING")
}
