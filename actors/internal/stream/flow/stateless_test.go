package flow

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (d *driver) wantFailure(clean bool, phrases ...string) {
	d.Helper()
	failure := d.wantStopped(d.try())
	if failure.Clean != clean || strings.Contains(failure.Reason, "secret") {
		d.Fatalf("got %#v, want a failure with Clean %t", failure, clean)
	}
	for _, phrase := range phrases {
		if !strings.Contains(failure.Reason, phrase) {
			d.Fatalf("%q lacks %q", failure.Reason, phrase)
		}
	}
}

func TestAFilterKeepsBytesHeadersAndTimes(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM * FROM src WHERE n > 1", partitions("out", 5))
	d.put("src", `a@77 { "n" : 2.50 }`, `b {"n":1}`).run()
	r := d.written["out"][0]
	if r.Timestamp != 77 || string(headerList(r.Headers).Header("trace")) != "t-a" || r.Partition != kafka.PartitionFor(r.Key, []int{0, 1, 2, 3, 4}) {
		t.Fatalf("got %+v", r)
	}
	if d.wantRecords("out", `a { "n" : 2.50 }`); d.tally.Written != 1 || len(d.topology.Internal) != 0 {
		t.Fatalf("got %+v and %v", d.tally, d.topology.Internal)
	}
}

func TestStatelessFlows(t *testing.T) {
	records := []string{`a {"n":1,"c":"x","l":[1,2]}`, `b {"n":2,"c":"y","l":[]}`, `a -`, `- {"n":3}`}
	for sql, want := range map[string][]string{
		"INSERT INTO out SELECT STREAM * FROM src":                                                                                            records,
		"INSERT INTO out SELECT STREAM n * 2 AS m FROM src":                                                                                   {`a {"m":2}`, `b {"m":4}`, `a -`, `- {"m":6}`},
		"INSERT INTO out SELECT STREAM c AS _key, n FROM src":                                                                                 {`x {"n":1}`, `y {"n":2}`, `- {"n":3}`},
		"INSERT INTO out SELECT STREAM NULL AS _value FROM src WHERE n=2":                                                                     {`b -`},
		"INSERT INTO out SELECT TABLE n FROM src WHERE n = 1":                                                                                 {`a {"n":1}`, `b -`, `a -`},
		"INSERT INTO out SELECT STREAM e, f FROM src LATERAL l AS e LATERAL l AS f WHERE e <= f":                                              {`a {"e":1,"f":1}`, `a {"e":1,"f":2}`, `a {"e":2,"f":2}`},
		"WITH w AS (SELECT STREAM c AS _key, n + 1 AS m FROM src WHERE n < 3); INSERT INTO out SELECT STREAM m, _key AS k FROM w WHERE m = 3": {`y {"m":3,"k":"y"}`},
	} {
		t.Run(sql, func(t *testing.T) { newDriver(t, sql).put("src", records...).run().wantRecords("out", want...) })
	}
}

func TestSeveralInsertsReadATopicOnce(t *testing.T) {
	d := newDriver(t, `WITH w AS (SELECT STREAM n, 'v' AS _headers.h FROM src EVENTTIME BY at);
		INSERT INTO odd SELECT STREAM * FROM w WHERE n = 1; INSERT INTO every SELECT STREAM n FROM w; INSERT INTO raw SELECT STREAM at FROM src`)
	d.put("src", `a {"n":1,"at":"1970-01-01T00:00:05Z"}`, `b {"n":2,"at":9}`).run()
	if r := d.written["odd"][0]; len(d.topology.Stages) != 1 || r.Timestamp != 5000 || len(r.Headers) != 2 {
		t.Fatalf("got %d stages and %+v", len(d.topology.Stages), r)
	}
	d.wantRecords("odd", `a {"n":1}`)
	d.wantRecords("every", `a {"n":1}`, `b {"n":2}`)
	d.wantRecords("raw", `a {"at":"1970-01-01T00:00:05Z"}`, `b {"at":9}`)
}

func TestABadRecordIsNamedOrSkipped(t *testing.T) {
	configs := map[string]string{"cleanup.policy": "compact", "max.message.bytes": "300", "message.timestamp.after.max.ms": "3600000"}
	strict := on("out", func(t *event.ProcessorTopic) { t.Configs = configs })
	for record, cause := range map[string]string{
		`a {"at":1,"secret"`:    "not valid JSON",
		`a {"at":"secret"}`:     "EVENTTIME",
		`a {"at":-5}`:           "EVENTTIME",
		`- {"at":1}`:            "needs a key",
		`a {"at":"2200-01-01"}`: "message.timestamp.after.max.ms",
		`a {"at":1,"p":"` + strings.Repeat("secret", 50) + `"}`: "max.message.bytes",
	} {
		const sql = "INSERT INTO out SELECT STREAM * FROM src EVENTTIME BY at"
		d := newDriver(t, sql, strict, partitions("src", 1)).put("src", `a {"at":0}`, record)
		d.wantFailure(true, `offset 1 in partition 0 of topic "src"`, cause)
		d = newDriver(t, "SET error.policy='continue';"+sql, strict).put("src", record, `a {"at":2}`).run()
		d.wantRecords("out", `a {"at":2}`)
		d.wantDropped(stream.Tally{Bad: 1})
	}
}

func TestAFailureAfterAnotherInsertHasWrittenIsNotClean(t *testing.T) {
	d := newDriver(t, "INSERT INTO one SELECT STREAM * FROM src; INSERT INTO two SELECT STREAM * FROM src EVENTTIME BY at")
	d.put("src", `a {}`).wantFailure(false, "EVENTTIME")
}

const toDeadLetters = "SET error.policy='dlq'; SET dead.letter.queue='dead';"

func TestADeadLetterIsSentOnceAndWithoutMaskedContent(t *testing.T) {
	d := newDriver(t, toDeadLetters+"INSERT INTO one SELECT STREAM n FROM src; INSERT INTO two SELECT STREAM * FROM src", partitions("src", 1))
	d.put("src", `a {"n":1}`, `b {secret`).run()
	h := headerList(d.written["dead"][0].Headers)
	if string(h.Header("trace"))+string(h.Header("loupe.topic"))+string(h.Header("loupe.offset")) != "t-bsrc1" || h.Header("loupe.reason") == nil {
		t.Fatalf("got %s", h)
	}
	d.wantRecords("dead", `b {secret`)
	d.mask("src", "All", "n")
	const note = `the record at offset 2 in partition 0 of topic "src"`
	d.put("src", `c {"n":"secret`).run().wantRecords("dead", note+" "+note)
	d.wantDropped(stream.Tally{Bad: 2})
}

func TestARegistryThatIsDownIsNoRecordsFault(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer server.Close()
	client, err := registry.New(message.RegistrySettings{URLs: []string{server.URL}, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	for topic, record := range map[string]string{"src": "a \x00\x00\x00\x00\x01\x02", "out": `a {"n":1}`} {
		d := newDriver(t, "SET error.policy='continue'; INSERT INTO out SELECT STREAM n FROM src", on(topic, func(t *event.ProcessorTopic) { t.Value.Type = "AVRO" }))
		d.config.Formats = serde.NewFormats(client, 16)
		err := d.put("src", record).try()
		if _, failed := errors.AsType[*stream.Failure](err); err == nil || failed || d.tally.Bad != 0 {
			t.Fatalf("%s: got %v and %+v", topic, err, d.tally)
		}
	}
}

func TestOpenRefusesALayoutThatItWouldNotMake(t *testing.T) {
	for phrase, change := range map[string]func(*event.ProcessorLayout){
		"version 9":        func(l *event.ProcessorLayout) { l.Version = 9 },
		"internal topics":  func(l *event.ProcessorLayout) { l.Internal[0].Partitions++ },
		"lacks the source": func(l *event.ProcessorLayout) { l.Sources = nil },
	} {
		d := newDriver(t, "INSERT INTO out SELECT STREAM COUNT(*) AS n FROM src GROUP BY c")
		change(&d.config.Processor.Layout)
		d.wantFailure(false, phrase)
	}
}

func TestANewKeyAloneKeepsTheValue(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM id AS _key FROM src")
	d.put("src", `a {"id":"b", "n":1.0}`).run().wantRecords("out", `b {"id":"b", "n":1.0}`)
}
