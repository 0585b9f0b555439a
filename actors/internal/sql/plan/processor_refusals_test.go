package plan

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"loupe/actors/internal/mask"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	copying    = stream + "* FROM a"
	withTable  = "WITH t AS (SELECT TABLE * FROM x); "
	withStream = "WITH s AS (SELECT STREAM * FROM x); "
)

var unmarked = strings.NewReplacer("«", "", "»", "")

// processorRefusals marks with « and » what the error must point at.
var processorRefusals = map[string]string{
	"SET autocreate=true;«»":                    "expected INSERT",
	"WITH s AS (SELECT * FROM a);«»":            "expected INSERT",
	"«SELECT» STREAM * FROM a":                  "INSERT INTO before SELECT",
	copying + "; «DELETE» FROM a":               "not supported in a processor",
	into + "(a) «VALUES» (1)":                   "not supported in a processor",
	stream + "«DISTINCT» x FROM a":              "not supported in a processor",
	copying + " «ORDER» BY x":                   "not supported in a processor",
	copying + " «LIMIT» 1":                      "not supported in a processor",
	stream + "1«»":                              "FROM",
	copying + " WHERE x «WHERE» y":              "twice",
	copying + " WHERE «_sample = 2»":            "sampling",
	stream + "«LAST_OFFSET()» FROM a":           "no end",
	stream + "* FROM «__tables»":                "virtual",
	"INSERT INTO «a» SELECT * FROM a":           "never end",
	into + "STORE «SELECT» * FROM a":            "KEY, VALUE or AS",
	into + "STORE AS «YAML» SELECT * FROM a":    "unknown format",
	into + "STORE AS JSON «KEY AS INT» SELECT":  "twice",
	stream + "«1 AS _partition», x FROM a":      "by the key",
	stream + "«x AS _meta.timestamp», x FROM a": "EVENTTIME",
	stream + "«a.x AS _key» FROM a JOIN b":      "a column for the value",
	stream + "«x AS _key» FROM a GROUP BY x":    "a column for the value",

	"WITH «s» AS (SELECT * FROM x); " + copying:                                   "nothing reads",
	withStream + "WITH «s» AS (SELECT * FROM s); " + stream + "* FROM s":          "already",
	stream + "* FROM «s»; " + withStream + stream + "* FROM s":                    "before its WITH",
	withStream + stream + "* FROM s WHERE «_vtype = JSON»":                        "belong in the WITH",
	copying + " WHERE _vtype = JSON; " + stream + "* FROM «a» WHERE _vtype = XML": "elsewhere",

	table + "«x AS _key», y FROM a":                                                          "key cannot be changed",
	table + "y FROM a LATERAL «x» AS y":                                                      "SELECT STREAM",
	table + "* FROM a EVENTTIME BY «x»":                                                      "for a stream",
	table + "COUNT(*) FROM a WINDOW BY «TUMBLE 1m»":                                          "for a stream",
	table + "«FIRST»(x) FROM a":                                                              "no order",
	table + "COUNT(*) FROM a WHERE «x > NOW()»":                                              "clock",
	copying + " LATERAL x AS «a»":                                                            "taken",
	copying + " LATERAL «'x'» AS y":                                                          "array",
	copying + " EVENTTIME BY «'at'»":                                                         "same for every record",
	"WITH t AS (SELECT TABLE «RANDOM()» r FROM a); " + table + "SUM(r) FROM t":               "chance",
	"WITH w AS (SELECT COUNT(*) n FROM a WINDOW BY TUMBLE 1m); " + table + "SUM(n) FROM «w»": "each window",

	counting + "WINDOW BY TUMBLE «5»":                          "length of time",
	counting + "WINDOW BY TUMBLE «0s»":                         "from 1ms",
	counting + "WINDOW BY TUMBLE «9999d»":                      "3650d",
	counting + "GROUP BY tumble(«1, M»)":                       "months",
	counting + "WINDOW BY HOP 5m «GROUP» BY x":                 "advances",
	counting + "WINDOW BY HOP 1m, «5m»":                        "skip records",
	counting + "WINDOW BY «HOP 1001s, 1s»":                     "1000 windows",
	counting + "WINDOW BY TUMBLE 1m GROUP BY «tumble(1,m)»":    "one window",
	counting + "GROUP BY «SLIDING(1,m)»":                       "no join",
	counting + "GRACE BY «1m»":                                 "needs a window",
	counting + "WHERE «_window.start» > 1 WINDOW BY TUMBLE 1m": "_window belongs",
	stream + "«_window.start» FROM a":                          "_window belongs",
	stream + "MAX(«_window.end») FROM a WINDOW BY TUMBLE 1m":   "_window belongs",
	stream + "«_window.size» FROM a WINDOW BY TUMBLE 1m":       "_window.start or",
	stream + "«*» FROM a WINDOW BY TUMBLE 1m":                  "must be in GROUP BY",
	stream + "«COUNT(*) AS _key», x FROM a GROUP BY x":         "cannot be in the key",

	copying + " JOIN b «JOIN» c":                                "in a WITH",
	copying + " WITHIN «1h»":                                    "no join",
	copying + " «RIGHT JOIN» b":                                 "INNER or LEFT",
	copying + " JOIN b ON «a.x = b.y»":                          "SELECT TABLE MAX(name) AS name FROM b GROUP BY id",
	copying + " JOIN b ON «a.x < b.y» WITHIN 1h":                "needs an equality",
	copying + " JOIN b WITHIN 1h EVENTTIME BY «a.x»":            "each its EVENTTIME",
	copying + " JOIN b WITHIN 1h GROUP BY «SLIDING(1,m)»":       "drop one",
	table + "* FROM a JOIN b ON «a.x = b._key»":                 "foreign-key",
	table + "* FROM a JOIN b WITHIN «1h»":                       "is a table",
	table + "* FROM a FULL JOIN b ON «a._key = b._key AND a.x»": "two rows",
	withTable + copying + " JOIN t WITHIN «1h»":                 "is a table",
	withTable + stream + "* FROM «t» JOIN a":                    "put the stream before",
	withStream + copying + " «JOIN» s":                          "needs WITHIN",
	withStream + table + "* FROM a JOIN «s»":                    "is a stream",

	"SET «autocreat»=true;" + copying:                                "did you mean autocreate?",
	"SET «defaults.topic.retention.m»=1;" + copying:                  "did you mean defaults.topic.retention.ms?",
	"SET «topic.oo.partitions»=1;" + copying:                         `does not write to "oo"; did you mean topic.o.partitions?`,
	"SET «topic.oo.vendor.flag»=1;" + copying:                        "no option",
	"SET «max.time»=1;" + copying:                                    "no option",
	"SET «group.id»=g;" + copying:                                    "no option",
	"SET partitions=«0»;" + copying:                                  "from 1 up",
	"SET partitions=1; «SET defaults.topic.partitions=2»;" + copying: "already",
	"SET commit.interval.ms=«9»;" + copying:                          "from 10",
	"SET topic.o.key.avro.record=«'a b'»;" + copying:                 "Avro name",
	"SET error.policy=«skip»;" + copying:                             "fail or continue or dlq",
	"«SET error.policy=dlq»;" + copying:                              "needs a topic",
	"SET dead.letter.queue=«d»;" + copying:                           "error.policy",
	"SET error.policy=dlq; SET dead.letter.queue=«a»;" + copying:     "never end",
	"SET error.policy=dlq; SET dead.letter.queue=«o»;" + copying:     "of their own",
}

func TestProcessorRefusalsSayWhereAndWhy(t *testing.T) {
	for marked, why := range processorRefusals {
		text := unmarked.Replace(marked)
		_, err := CompileProcessor(text, limits)
		mistake, ok := errors.AsType[*message.SQLError](err)
		if !ok {
			t.Errorf("%s: got %v", marked, err)
			continue
		}
		from, to := mistake.From.Column-1, mistake.To.Column-1
		if got := text[:from] + "«" + text[from:to] + "»" + text[to:]; got != marked || !strings.Contains(mistake.Text, why) {
			t.Errorf("\n got %s: %s\nwant %s: %s", got, mistake.Text, marked, why)
		}
	}
}

func TestQueriesKeepTheWordsOfProcessorsAsNames(t *testing.T) {
	compile(t, "SELECT stream, table AS window, within grace, _window, tumble FROM store grace WHERE lateral = with GROUP BY stream, table, within, _window, tumble")
	for _, text := range []string{copying, withStream + "SELECT * FROM s", "SELECT COUNT(*) FROM a GROUP BY tumble(1, m)", "SELECT * FROM a LATERAL x AS y"} {
		if _, err := Compile(text, limits, false); err == nil || !strings.Contains(err.Error(), "only in a processor") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAVendorsConfigIsLeftToTheBroker(t *testing.T) {
	p, err := CompileProcessor("SET autocreate=true; SET defaults.topic.redpanda.remote.read=true; SET topic.o.confluent.tier.enable=true; "+
		"SET topic.write.caching=false; SET topic.o.write.caching=true; "+copying, limits)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"redpanda.remote.read": "true", "confluent.tier.enable": "true", "write.caching": "true"}
	if got := p.Outputs[0].Create.Configs; !maps.Equal(got, want) || len(p.Notes) != 4 {
		t.Errorf("got %v, with the notes %v", got, p.Notes)
	}
}

func TestAMaskedKeyOfAJoinOrATableIsRefused(t *testing.T) {
	masks := mask.New([]event.DataPolicy{{Obfuscation: "First2", Datasets: []string{"a"}, Fields: []string{"_key", "email"}}})
	for _, marked := range []string{
		table + "* FROM «a»",
		stream + "* FROM b «JOIN» a",
		copying + " JOIN b ON «LOWER(a.email)» = b._key",
		"WITH w AS (SELECT STREAM email AS _key, x FROM a); " + table + "COUNT(*) FROM «w»",
		copying + " JOIN b ON a.id = b._key",
		"WITH w AS (SELECT STREAM COUNT(*) AS n FROM a GROUP BY email); " + table + "SUM(n) FROM w",
	} {
		text := unmarked.Replace(marked)
		p, err := CompileProcessor(text, limits)
		if err != nil {
			t.Fatal(err)
		}
		if mistake, ok := errors.AsType[*message.SQLError](p.CheckMasks(masks)); ok {
			from, to := mistake.From.Column-1, mistake.To.Column-1
			text = text[:from] + "«" + text[from:to] + "»" + text[to:]
		}
		if text != marked {
			t.Errorf("\n got %s\nwant %s", text, marked)
		}
	}
}
