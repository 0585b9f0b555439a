package scenarios

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

func (c *cluster) produceValues(topic string, values ...[]byte) {
	c.t.Helper()
	for _, value := range values {
		c.produce(&kgo.Record{Topic: topic, Value: value})
	}
}

func TestLongKeyIsNotTakenForAvro(t *testing.T) {
	kafka := newCluster(t)
	registry, topic := newRegistry(t), kafka.newTopic(1)
	id := registry.register("other-value", sr.TypeAvro, `"string"`)
	key := int64(id)<<24 | 0xffffff // a zero byte, a known id, and no string
	kafka.produce(&kgo.Record{Topic: topic, Key: binary.BigEndian.AppendUint64(nil, uint64(key)), Value: []byte("v")})
	_, admin := kafka.serve(registry.config())
	Equal(t, "the guess", answers(t, admin, "SELECT _key FROM %s", topic), []string{`{"_key":"\u0000\u0000\u0000\u0000\u0001\\xff\\xff\\xff"}`})
	Equal(t, "the bytes", answers(t, admin, "SELECT _key FROM %s WHERE _ktype = BYTES", topic), []string{`{"_key":"AAAAAAH///8="}`})
	admin.Do(post, "/api/metadata/topics/"+topic+"?keyType=LONG&valueType=STRING", "").Expect(200)
	Equal(t, "the declared type", answers(t, admin, "SELECT _key FROM %s WHERE _key = %d", topic, key), []string{fmt.Sprintf(`{"_key":%d}`, key)})
}

func TestAvroDecimalsUnionsAndReferencesReadPlainly(t *testing.T) {
	kafka := newCluster(t)
	registry, topic := newRegistry(t), kafka.newTopic(1)
	registry.register("party", sr.TypeAvro, `{"type":"record","name":"Party","fields":[{"name":"name","type":["null","string"]}]}`)
	registry.register("party", sr.TypeAvro, `{"type":"record","name":"Party","fields":[{"name":"name","type":["null","string"]},{"name":"later","type":"int","default":0}]}`)
	id := registry.register(topic+"-value", sr.TypeAvro, `{"type":"record","name":"Sale","fields":[{"name":"id","type":"long"},
		{"name":"price","type":["null",{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}]},{"name":"buyer","type":"Party"}]}`,
		sr.SchemaReference{Name: "Party", Subject: "party", Version: 1})
	kafka.produceValues(topic,
		framed(id, append(binary.AppendVarint(nil, 73314510714175488), 2, 4, 0x0f, 0xda, 2, 2, 'x')),
		framed(id, append(binary.AppendVarint(nil, 73314510714175489), 0, 0)),
		framed(id, []byte{0x80}))
	_, admin := kafka.serve(registry.config())
	first, second := `{"id":73314510714175488,"price":40.58,"buyer":{"name":"x"}}`, `{"id":73314510714175489,"price":null,"buyer":{"name":null}}`
	for condition, want := range map[string]string{
		"price = 40.58": first, "buyer.name = 'x'": first, "id < 73314510714175489": first, "id = 73314510714175489": second, "price IS NULL": second,
	} {
		Equal(t, condition, answers(t, admin, "SELECT * FROM %s WHERE %s", topic, condition), []string{want})
	}
	Equal(t, "the damaged one is counted", admin.Query("SELECT id FROM "+topic).End.Get("[totalRecords,skippedRecords]").Raw, "[2,1]")
	Equal(t, "and shown", answers(t, admin, "SET show.bad.records=true; SELECT * FROM %s WHERE _vtype = AVRO AND _offset = 2", topic), []string{`"AAAAAAOA"`})
	refuses(t, admin, "offset 2 of partition 0", "SET skip.bad.records=false; SELECT * FROM %s WHERE _vtype = AVRO AND id = 0", topic)

	registry.down.Store(true)
	_, fresh := kafka.serve(registry.config())
	refuses(t, fresh, "registry", "SELECT * FROM %s WHERE price = 40.58", topic)
}

func TestBadProtobufIndexFailsOnlyItsRecord(t *testing.T) {
	kafka := newCluster(t)
	registry, topic := newRegistry(t), kafka.newTopic(1)
	id := registry.register(topic+"-value", sr.TypeProtobuf, `syntax = "proto3"; import "google/protobuf/timestamp.proto";
		message First { int64 n = 1; } message Second { message Inner { google.protobuf.Timestamp at = 1; } }`)
	kafka.produceValues(topic, framed(id, []byte{0, 8, 7}), framed(id, []byte{4, 0, 2, 10, 2, 8, 1}), framed(id, []byte{4, 2, 0, 10, 2, 8, 1}))
	_, admin := kafka.serve(registry.config())
	result := admin.Query("SELECT n, YEAR(at) AS year FROM " + topic)
	Equal(t, "the rows", result.Values(), []string{`{"n":7,"year":null}`, `{"n":null,"year":1970}`})
	Equal(t, "the one whose indexes are backwards", result.End.Get("skippedRecords").Int(), 1)
}

func TestHeavySearchKeepsToItsBudgetsAndSaysWhyItStopped(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	kafka.produce(&kgo.Record{Topic: topic, Key: []byte("newest"), Value: []byte("found")})
	_, admin := kafka.serve("limits: {queryMemory: 8MiB}")
	const ending = "[reason,isTopicEnd,totalRecords,scannedRecords]"
	Equal(t, "a search for the newest key", admin.Query("SELECT * FROM "+topic+" WHERE _key = 'newest'").End.Get(ending).Raw, `["end",true,1,161]`)
	Equal(t, "a cap on what is scanned", admin.Query("SET max.size='1m'; SELECT * FROM "+topic+" WHERE _key = 'newest'").End.Get(ending).Raw, `["byte_cap",false,0,11]`)
	Equal(t, "a cap on what is returned", admin.Query("SET `max.bytes`=500000; SELECT * FROM "+topic).End.Get("[reason,totalRecords]").Raw, `["byte_cap",4]`)
	for _, greedy := range []string{
		"SELECT * FROM %s ORDER BY _key", "SELECT DISTINCT _offset, _value FROM %s LIMIT 1000, 1", "SELECT COUNT(*) FROM %s GROUP BY _offset, _value",
		"SELECT b._value FROM %s a JOIN %[1]s b ON a._offset = b._offset",
	} {
		refuses(t, admin, "limits.queryMemory", greedy, topic)
	}
	Equal(t, "a sort that keeps few rows", len(answers(t, admin, "SELECT * FROM %s ORDER BY _offset %% 7 LIMIT 3", topic)), 3)

	_, throttled := kafka.serve("limits: {fetchRate: 1KiB}")
	stream := throttled.Open("/api/sql/data?stats=1&sql=SET+max.time='2s';SELECT+*+FROM+" + topic + "+WHERE+_key='newest'")
	progress := gjson.Parse(stream.Until(func(f Frame) bool { return strings.HasPrefix(f[0], "data:4") })[0][len("data:4"):])
	Equal(t, "the offsets to cover", progress.Get("totalOffsets").Int(), 161)
	Equal(t, "a throttled search", stream.Result().End.Get("[reason,isTimeRemaining,totalRecords]").Raw, `["timeout",false,0]`)
}

func TestNewestFirstReadsOnlyTheEndAndCrossesGaps(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2, "retention.ms", "-1")
	start := time.Now().Add(-time.Hour)
	for partition := range int32(2) {
		records := numbered(topic, partition, 2000)
		for i, record := range records {
			record.Timestamp = start.Add(time.Duration(2*i+int(partition)) * time.Millisecond)
		}
		kafka.produce(records...)
	}
	kafka.transaction(topic, strings.Fields(strings.Repeat("aborted ", 100))...)(kgo.TryAbort)
	_, admin := kafka.serve()
	newest := admin.Query("SELECT n, _partition AS p FROM " + topic + " WHERE _partition = 1 ORDER BY _meta.timestamp DESC LIMIT 2")
	Equal(t, "by time", newest.Values(), []string{`{"n":1999,"p":1}`, `{"n":1998,"p":1}`})
	last := admin.Query("SELECT n FROM " + topic + " WHERE _partition = 0 ORDER BY _offset DESC LIMIT 2")
	Equal(t, "behind an aborted transaction", last.Values(), []string{`{"n":1999}`, `{"n":1998}`})
	if scanned := newest.End.Get("scannedRecords").Int() + last.End.Get("scannedRecords").Int(); scanned > 400 {
		t.Errorf("the two scanned %d records", scanned)
	}
	Equal(t, "with a rare match", answers(t, admin, "SELECT n, _partition AS p FROM %s WHERE n < 2 ORDER BY _ts DESC LIMIT 3", topic),
		[]string{`{"n":1,"p":1}`, `{"n":1,"p":0}`, `{"n":0,"p":1}`})
}

func nextRow(s *Stream) string {
	frame := s.Until(func(f Frame) bool { return strings.HasPrefix(f[0], "data:1") })
	return gjson.Get(frame[0][len("data:1"):], "value").Str
}

func TestLiveQueryFollowsATopic(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.produceLines(topic, 0, `k|{"n":1}`)
	_, admin := kafka.serve()
	live := func(sql string) *Stream { return admin.Open(QueryPath(fmt.Sprintf(sql, topic)) + "&live=true") }
	fromNow, fromOffset := live("SELECT n FROM %s WHERE n > 0 LIMIT 2"), live("SELECT n FROM %s WHERE _offset >= 0")
	totals := live("SET auto.offset.reset=earliest; SELECT SUM(n) AS total FROM %s")
	Equal(t, "what was there", []string{nextRow(fromOffset), nextRow(totals)}, []string{`{"n":1}`, `{"total":1}`})
	kafka.produceLines(topic, 0, `k|{"n":0}`, `k|{"n":2}`)
	Equal(t, "what came", []string{nextRow(fromNow), nextRow(fromOffset), nextRow(totals)}, []string{`{"n":2}`, `{"n":0}`, `{"total":3}`})

	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":2}`).Expect(200)
	answers(t, admin, "INSERT INTO %s(n, _partition) VALUES (3, 1)", topic)
	result := fromNow.Result()
	Equal(t, "from a new partition", append(result.Values(), result.End.Get("reason").Str), []string{`{"n":3}`, "limit"})

	sampled := live("SET auto.offset.reset=earliest; SET max.idle.time='1s'; SELECT n FROM %s WHERE _sample = 2 AND _sampleWindow = 60000").Result()
	Equal(t, "a sample, until it was idle", sampled.End.Get("[reason,totalRecords,scannedRecords]").Raw, `["idle",2,4]`)

	totals.Close()
	shows(t, admin, "/api/sql/queries", "#", "1")
	kafka.delete(topic)
	if reason := fromOffset.Result().Error.Get("error").Str; !strings.Contains(reason, "deleted") {
		t.Errorf("a live query of a deleted topic ended with %q", reason)
	}
}

func TestPresentationHelpsAnEditor(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.produceLines(topic, 0, `k|{"buyer":{"city":"Oslo","post code":1}}`)
	server, admin := kafka.serve(everyRole)
	// A bar marks the caret.
	present := func(c *Client, marked string) Response {
		before, after, _ := strings.Cut(strings.ReplaceAll(marked, "TOPIC", topic), "|")
		return c.Do(post, "/api/v1/sql/presentation", fmt.Sprintf(`{"sql":%q,"caret":%d}`, before+after, len([]rune(before)))).Expect(200)
	}
	Equal(t, "highlights", present(admin, "SELECT 'é', upper(a)|").Pick("highlights.#.[start,end,type]"), `[[0,6,"keyword"],[7,10,"string"],[12,17,"function"],[18,19,"field"]]`)
	Equal(t, "a good statement", present(admin, "SELECT * FROM TOPIC|").Pick("lints"), "[]")
	Equal(t, "a mistake", present(admin, "SELECT 'é'\nFORM t|").Pick("lints.#.[start,end,type]"), `[[11,15,"error"]]`)
	Equal(t, "remarks", present(admin, "SET group.id=g; CREATE TABLE n; SELECT * FROM n JOIN nothing|").Pick("lints.#.[type,text]"),
		`[["info","group.id has no effect"],["error","topic \"nothing\" does not exist"]]`)
	for marked, want := range map[string]string{
		"sel|":                               `["SELECT"]`,
		"SELECT * FROM TOPIC|":               fmt.Sprintf("[%q]", topic),
		"SELECT * FROM TOPIC wh|":            `["WHERE"]`,
		"SELECT buyer.| FROM TOPIC":          "[\"buyer.city\",\"buyer.`post code`\"]",
		"SELECT o.buyer.c| FROM TOPIC AS o":  `["o.buyer.city"]`,
		"SELECT * FROM TOPIC WHERE buyer.c|": `["buyer.city"]`,
		"SELECT * FROM TOPIC WHERE starts|":  `["STARTSWITH("]`,
		"SELECT * FROM TOPIC WHERE _meta.o|": `["_meta.offset"]`,
		"SET max.s|":                         `["max.size"]`,
	} {
		Equal(t, marked, present(admin, marked).Pick("suggestions.#.text"), want)
	}
	Equal(t, "fields for a user who may not read", present(server.Login("nora", Password), "SELECT buy| FROM TOPIC").Pick("suggestions"), "[]")
}
