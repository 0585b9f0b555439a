package plan

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/message"
)

func processor(t *testing.T, text string) *Processor {
	t.Helper()
	p, err := CompileProcessor(text, limits)
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return p
}

func lastFlow(t *testing.T, text string) *Flow {
	t.Helper()
	flows := processor(t, text).Flows()
	return flows[len(flows)-1]
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// rowWith is a row of a record with this value, whose slots are given as JSON.
func rowWith(content string, slots ...string) *eval.Record {
	r := recordOf(new(Select), []byte(content))
	var values []value.Value
	for _, slot := range slots {
		values = append(values, value.FromJSON(slot))
	}
	r.With(values)
	return r
}

func jsonOf(e eval.Expr, r *eval.Record) string { return string(e(r).AppendJSON(nil)) }

// outline spells the shape of a flow.
func outline(f *Flow) string {
	input := func(in Input) string {
		return map[bool]string{false: "stream ", true: "table "}[in.Table] + map[bool]string{true: "with "}[in.Flow != nil] + in.Topic.Text
	}
	words := []string{input(f.From)}
	add := func(is bool, format string, args ...any) {
		if is {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	if j := f.Join; j != nil {
		add(true, "join %s", input(j.With))
		add(j.KeepsLeft, "keeps left")
		add(j.KeepsRight, "keeps right")
		add(j.LeftByKey, "left key")
		add(j.RightByKey, "right key")
		add(j.Within != 0, "within %v grace %v", j.Within, j.Grace)
	}
	add(f.Laterals != nil, "%d laterals", len(f.Laterals))
	add(f.EventTime != nil, "event time")
	add(f.Filter != nil, "filter")
	add(f.Window != nil, "window %v", f.Window)
	if f.Groups != nil {
		add(true, "by %v", f.Groups.Names)
	}
	add(f.ByKey, "in place")
	add(f.Into.Key != nil, "new key")
	add(f.Into.Value == nil, "same value")
	add(f.Old, "old")
	return strings.Join(words, ", ")
}

const (
	into     = "INSERT INTO o "
	stream   = into + "SELECT STREAM "
	table    = into + "SELECT TABLE "
	counting = stream + "COUNT(*) FROM a "
)

var outlines = map[string]string{
	"SET autocreate=true;INSERT INTO topicB SELECT * FROM topicA":                                             "stream topicA, same value, old",
	"SET autocreate=true; INSERT INTO `c` SELECT STREAM COUNT(*) AS n FROM `doors` GROUP BY HOP(10,m,2,m)":    "stream doors, window &{false 10m0s 2m0s 24h0m0s}, by [], old",
	"\ufeffuse kafka;\r\ninsert into a-b.c select stream x as _key, * from d-e.f where d-e.f.x > 1 -- so\r\n": "stream d-e.f, filter, new key, same value",

	table + "_key, * FROM a":                                                                "table a, same value",
	into + "SELECT stream, table.x FROM a":                                                  "stream a, old",
	into + "(_key, b) SELECT STREAM x, y FROM a":                                            "stream a, new key",
	stream + "stream, window, within FROM window":                                           "stream window",
	stream + "NULL AS _value FROM a WHERE _vtype = AVRO":                                    "stream a",
	stream + "y FROM a t LATERAL t.xs AS x LATERAL x.ys AS y WHERE y > 1 EVENTTIME BY x.at": "stream a, 2 laterals, event time, filter",

	counting:                                     "stream a, by []",
	counting + "GROUP BY _key":                   "stream a, by [_key], in place",
	counting + "GROUP BY b.x, c.x, UPPER(y)":     "stream a, by [x x_2 UPPER]",
	counting + "GROUP BY x, session(30, s)":      "stream a, window &{true 30s 0s 24h0m0s}, by [x], old",
	counting + "GROUP BY Tumble(1h), session":    "stream a, window &{false 1h0m0s 1h0m0s 24h0m0s}, by [session], old",
	counting + "WINDOW BY HOP 5m,1m GRACE BY 0s": "stream a, window &{false 5m0s 1m0s 0s}, by []",
	counting + "GROUP BY x HAVING COUNT(*) > 1 WINDOW BY TUMBLE 5 minutes WHERE y GRACE BY '1h30m'": "stream a, filter, window &{false 5m0s 5m0s 1h30m0s}, by [x]",
	stream + "x AS _key, COUNT(*) FROM a GROUP BY x":                                                "stream a, by [x]",
	table + "x AS _key.p, y AS q, MAX(z) FROM a GROUP BY x, y":                                      "table a, by [p q], new key",

	stream + "* FROM a JOIN b": "stream a, join table b, left key, right key",
	stream + "a.* FROM a LEFT OUTER JOIN b ON a.y = b.y AND b._key = a.x":   "stream a, join table b, keeps left, right key, same value",
	table + "* FROM a RIGHT JOIN b":                                         "table a, join table b, keeps right, left key, right key",
	stream + "* FROM a x OUTER JOIN a y WITHIN 1h ON x.p = y.q GRACE BY 1m": "stream a, join stream a, keeps left, keeps right, within 1h0m0s grace 1m0s",
	into + "SELECT * FROM a JOIN b ON a._key = b.k GROUP BY SLIDING(1,m)":   "stream a, join stream b, left key, within 1m0s grace 24h0m0s, old",

	"WITH d AS (SELECT TABLE * FROM depots);\nINSERT INTO parcels-located STORE VALUE AS JSON\nSELECT STREAM p.kg, d.city FROM parcels AS p LEFT JOIN d ON p.depot = d._key;": "stream parcels, join table with d, keeps left, right key",
	"WITH a AS (SELECT * FROM a x), c AS (SELECT COUNT(*) n FROM a GROUP BY k) " + stream + "n FROM c":                                                                        "stream with c",
}

func TestShapeOfAFlow(t *testing.T) {
	for text, want := range outlines {
		same(t, text, outline(lastFlow(t, text)), want)
	}
}

func TestExamplesInTheManualCompile(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/processors/sql.md")
	examples := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(examples) == 0 {
		t.Fatal("found no examples", err)
	}
	for _, example := range examples {
		processor(t, string(example[1]))
	}
}

func TestLoneCountIsBareOnlyInTheOldSyntax(t *testing.T) {
	old := processor(t, "SET autocreate=true;SET `commit.interval.ms`='120000';SET `auto.offset.reset`='latest'; "+
		"INSERT INTO `cc_payments_1m_freq` SELECT STREAM COUNT(*) as `count` FROM cc_payments GROUP BY tumble(1, m)")
	same(t, "the settings", fmt.Sprint(old.CommitInterval, old.FromLatest, old.Outputs[0].Create != nil), "2m0s true true")
	same(t, "the old value", jsonOf(old.Outputs[0].From.Into.Value, rowWith("", "7", "0", "1")), "7")
	for text, want := range map[string]string{
		stream + "COUNT(*) AS n FROM a WINDOW BY TUMBLE 1m":                  `{"n":7}`,
		stream + "COUNT(x) AS n FROM a GROUP BY tumble(1,m)":                 `{"n":7}`,
		into + "STORE AS JSON SELECT COUNT(*) n FROM a GROUP BY tumble(1,m)": `{"n":7}`,
	} {
		same(t, text, jsonOf(lastFlow(t, text).Into.Value, rowWith("", "7", "0", "1")), want)
	}
}

func TestLateSlotsFollowAllTheOthers(t *testing.T) {
	f := lastFlow(t, stream+"_window.start, k, SUM(x) s, _WINDOW.End e FROM a WINDOW BY TUMBLE 1m GROUP BY k HAVING MAX(x) > _window.start")
	group := rowWith("", `"k"`, "5", "11", "10", "20")
	same(t, "the group", jsonOf(f.Into.Value, group), `{"start":10,"k":"k","s":5,"e":20}`)
	same(t, "HAVING", f.Groups.Having(group), true)

	f = lastFlow(t, stream+"tags.*, n, b.late, _value.tags AS all FROM a JOIN b LATERAL tags AS tags LATERAL tags.ns AS n WHERE n = 2")
	same(t, "what is held", len(f.Join.Held), 3) // the key, tags, which may be on either side, and late
	row := rowWith(`{"tags":[{"ns":[2]}]}`, "42", `[{"ns":[2]}]`, `"L"`, `{"ns":[2]}`, "2")
	same(t, "the arrays", jsonOf(f.Laterals[0], row)+jsonOf(f.Laterals[1], row), `[{"ns":[2]}][2]`)
	same(t, "the tests", f.Join.On(row) && f.Filter(row), true)
	same(t, "the row", jsonOf(f.Into.Value, row), `{"ns":[2],"n":2,"late":"L","all":[{"ns":[2]}]}`)
}

func TestKeyOfSeveralEqualities(t *testing.T) {
	j := lastFlow(t, stream+"* FROM a JOIN b ON a.x = b.p AND b.q = a.y AND a.z < b.z WITHIN 1s").Join
	key := j.LeftKey(rowWith(`{"x":1,"y":"k"}`)).Text()
	same(t, "an equal one", j.RightKey(rowWith(`{"q":"k","p":"1"}`)).Text(), key)
	same(t, "another", j.RightKey(rowWith(`{"q":"l","p":1}`)).Text() == key, false)
	same(t, "with a part missing", jsonOf(j.LeftKey, rowWith(`{"x":1}`)), "null")
}

func TestFilterNoticesADamagedRecord(t *testing.T) {
	r := rowWith(`{"city":"Rome","n":`)
	r.Detecting = true
	if lastFlow(t, stream+"* FROM a WHERE city = 'Oslo'").Filter(r) || !errors.Is(r.Bad(), serde.ErrBadRecord) {
		t.Errorf("the record passed, or is not bad: %v", r.Bad())
	}
}

func TestProcessorReadsTheClockForEachRecord(t *testing.T) {
	now := lastFlow(t, stream+"NOW() - '1h' AS _value FROM a").Into.Value
	compiled := time.Now().UnixMilli()
	for time.Now().UnixMilli() == compiled {
		continue
	}
	if got, _ := now(rowWith("")).AsInt(); got+time.Hour.Milliseconds() <= compiled {
		t.Errorf("NOW() is %d, from before %d", got+time.Hour.Milliseconds(), compiled)
	}
}

func TestProcessorSettingsAndNeeds(t *testing.T) {
	p := processor(t, `SET defaults.topic.autocreate=true; SET partitions=3; SET topic.retention.ms=-1; SET enable.auto.commit=false;
		SET topic.a.b.partitions='6'; SET topic.a.b.cleanup.policy='compact,delete'; SET topic.a.autocreate=false;
		SET defaults.topic.value.avro.namespace='com.x'; SET topic.a.b.value.avro.record=Sale; SET Error.Policy='DLQ';
		SET processing.guarantee=at_least_once; SET topic.a.replication=2;
		WITH w AS (SELECT TABLE * FROM s WHERE _ktype = LONG);
		INSERT INTO a.b STORE VALUE AS avro KEY AS STRING SELECT STREAM * FROM s JOIN w;
		INSERT INTO a SELECT TABLE * FROM w; INSERT INTO a SELECT STREAM * FROM u; SET dead.letter.queue=dead`)
	first := p.Outputs[0]
	same(t, "the partitions", []int64{*first.Create.Partitions, *p.DeadLetters.Create.Partitions}, []int64{6, 3})
	same(t, "the configs", first.Create.Configs, map[string]string{"retention.ms": "-1", "cleanup.policy": "compact,delete"})
	same(t, "the storage", fmt.Sprint(first.Key.Format, first.Value.Format, first.Value.Namespace, first.Value.Record), "STRINGAVROcom.xSale")
	same(t, "the policy", p.OnError, DeadLetter)
	same(t, "the format of the other use", first.From.From.KeyFormat, serde.Long)
	var notes, needs []string
	for _, note := range p.Notes {
		notes = append(notes, strings.Fields(note.Text)[0])
	}
	same(t, "the notes", notes, []string{"enable.auto.commit", "at_least_once", "replication"})
	verbs := map[message.Permission]string{message.QueryTopic: "read", message.InsertData: "write", message.CreateTopic | message.UpdateMetadata: "create"}
	for _, need := range p.Needs() {
		needs = append(needs, verbs[need.Permission]+" "+need.Topic.Text)
	}
	same(t, "the needs", strings.Join(needs, ", "), "create a.b, write a.b, write a, create dead, write dead, read s, read u")
	same(t, "the tables", []bool{p.Sources()[0].Table, p.Sources()[1].Table}, []bool{true, false})
	same(t, "the flows", len(p.Flows()), 4)
}

func spellOrigins(lists ...[]Origin) string {
	var spelt []string
	for _, origins := range lists {
		var words []string
		for _, o := range origins {
			path := append([]string{o.Topic, [...]string{mask.Key: "key", mask.Value: "value", mask.Headers: "headers"}[o.Part]}, o.Path...)
			words = append(words, map[bool]string{true: "="}[o.Unchanged]+strings.Join(path, "."))
		}
		spelt = append(spelt, strings.Join(words, " "))
	}
	return strings.Join(spelt, " | ")
}

func TestOriginsLeadThroughWith(t *testing.T) {
	f := lastFlow(t, `WITH c AS (SELECT STREAM LAST(card) AS pay.card, COUNT(*) n FROM people GROUP BY contact.email);
		WITH s AS (SELECT STREAM *, UPPER(a || b) AS name, HEADERASSTRING('ip') ip, l AS line FROM sales LATERAL lines AS l);
		INSERT INTO o SELECT STREAM s.name, MAX(c.pay) m, MIN(s.ip), SUM(c.n), MAX(s.other[0].x) FROM s JOIN c GROUP BY s.name, s.line.sku, s._key`)
	same(t, "held", spellOrigins(f.Join.HeldOrigins...), "=people.value.contact.email | people.value.card | ")
	same(t, "the keys", spellOrigins(f.Groups.KeyOrigins...), "sales.value.a sales.value.b | =sales.value.lines.sku | =sales.key")
	a := f.Groups.Aggregates
	same(t, "the aggregates", spellOrigins(a[0].Origins, a[1].Origins, a[2].Origins, a[3].Origins), "people.value.card | sales.headers.ip |  | =sales.value.other.x")
	same(t, "the output", spellOrigins(originsOf(f, mask.Key, "sku"), originsOf(f, mask.Value, "m")), "=sales.value.lines.sku | people.value.card")

	f = lastFlow(t, table+"* FROM a FULL JOIN b")
	same(t, "of either side", spellOrigins(originsOf(f, mask.Key), originsOf(f, mask.Value, "x")), "a.key b.key | a.value.x b.value.x")
}

func TestOriginsOfATangleAreEverything(t *testing.T) {
	text := "WITH w0 AS (SELECT * FROM t);"
	for i := range 60 {
		text += fmt.Sprintf("WITH w%d AS (SELECT p.*, q.* FROM w%d);", i+1, i)
	}
	origins := lastFlow(t, text+stream+"COUNT(*) FROM w60 GROUP BY x").Groups.KeyOrigins[0]
	if got := spellOrigins(origins); !strings.Contains(got, "t.key t.value t.headers") {
		t.Errorf("the origins lack whole parts: %.200s", got)
	}
}

func FuzzCompileProcessor(f *testing.F) {
	for text := range outlines {
		f.Add(text)
	}
	for text := range processorRefusals {
		f.Add(unmarked.Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := CompileProcessor(text, limits)
		if err != nil {
			if mistake, ok := errors.AsType[*message.SQLError](err); !ok || mistake.From.Line < 1 {
				t.Fatalf("the error has no position: %v", err)
			}
			return
		}
		for node, flow := range p.Flows() {
			same(t, "the node", flow.Node, node)
			originsOf(flow, mask.Key)
			originsOf(flow, mask.Value, "x")
			slots := len(flow.Laterals) + len(flow.binder.held)
			if flow.Groups != nil {
				slots = max(slots, len(flow.Groups.Keys)+len(flow.Groups.Aggregates)+2)
			}
			r := rowWith(order)
			r.With(make([]value.Value, slots))
			for _, e := range append([]eval.Expr{flow.EventTime, flow.Into.Key, flow.Into.Value, flow.Into.Headers}, flow.Laterals...) {
				if e != nil {
					e(r)
				}
			}
		}
	})
}

// originsOf says what a field of the records that a flow makes derives from.
func originsOf(f *Flow, part mask.Part, path ...string) []Origin {
	return (&Input{Flow: f}).Origins(part, path...)
}
