package scenarios

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

// answers runs a statement that must succeed, and returns its rows.
func answers(t *testing.T, c *Client, format string, args ...any) []string {
	t.Helper()
	result := c.Query(fmt.Sprintf(format, args...))
	if result.Error.Exists() {
		t.Fatalf("%s: %s", fmt.Sprintf(format, args...), result.Error.Raw)
	}
	return result.Values()
}

// refuses runs a statement that must give an error with this cause, and no rows.
func refuses(t *testing.T, c *Client, cause, format string, args ...any) {
	t.Helper()
	result := c.Query(fmt.Sprintf(format, args...))
	if !strings.Contains(result.Error.Get("error").Str, cause) || len(result.Records) > 0 {
		t.Errorf("%.200s: got %d rows and the error %s, want %q", fmt.Sprintf(format, args...), len(result.Records), result.Error.Raw, cause)
	}
}

// stored reads a topic with another client than Loupe, in order of partition and offset.
func (c *cluster) stored(topic string) (records []*kgo.Record) {
	c.t.Helper()
	begins, err := c.admin.ListStartOffsets(c.t.Context(), topic)
	Check(c.t, err)
	ends, err := c.admin.ListEndOffsets(c.t.Context(), topic)
	Check(c.t, err)
	var count int64
	for partition, end := range ends[topic] {
		count += end.Offset - begins[topic][partition].Offset
	}
	for consumer := c.newClient(kgo.ConsumeTopics(topic)); int64(len(records)) < count; {
		fetches := consumer.PollFetches(c.t.Context())
		Check(c.t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return int(a.Partition - b.Partition) })
	return records
}

func TestInsertPartitionsAsJavaDoesAndJournalsNoContent(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(5)
	server, admin := kafka.serve(everyRole)
	var rows []string
	for n := range 40 {
		rows = append(rows, fmt.Sprintf("('marker-key-%d', %d, 'marker-value', [1, 2])", n, 9007199254740993+n))
	}
	Equal(t, "the answer", answers(t, server.Login("wanda", Password), "INSERT INTO %s(_key, id, a.b, a.c) /* marker-comment */ VALUES %s", topic, strings.Join(rows, ",")),
		[]string{`{"flag":true,"info":"40 records inserted","records":40}`})

	stored, java := kafka.stored(topic), kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	Equal(t, "the records", len(stored), 40)
	for _, record := range stored {
		Equal(t, "the partition of "+string(record.Key), int(record.Partition), java.Partition(record, 5))
		if string(record.Key) == "marker-key-0" {
			Equal(t, "a value", string(record.Value), `{"id":9007199254740993,"a":{"b":"marker-value","c":[1,2]}}`)
		}
	}
	Equal(t, "the events", admin.Get("/api/v1/journal?type=records.").Pick("events.#.[type,user,stream,data.intended.count,data.after.count]"),
		fmt.Sprintf(`[["records.change_requested","wanda","topic/%s",40],["records.inserted","wanda","topic/%[1]s",40]]`, topic))
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(change=="INSERT")#.[type,userId,content.topic,content.records]`), fmt.Sprintf(`[["TOPIC","wanda",%q,"40"]]`, topic))
	server.Terminate()
	if file, err := os.ReadFile(server.JournalFile()); err != nil || strings.Contains(string(file), "marker-") || strings.Contains(string(file), "9007199254740993") {
		t.Errorf("the journal holds record content, or cannot be read: %v", err)
	}
}

func TestInsertKeepsNullEmptyAndTheTextNullApart(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	_, admin := kafka.serve()
	answers(t, admin, "INSERT INTO %s(_key, _value, _headers.h, _meta.partition) VALUES (NULL, NULL, NULL, 1), ('', '', '', 1), ('null', 'null', 'null', 1)", topic)
	answers(t, admin, `SET _ktype='LONG'; SET _vtype='JSON'; INSERT INTO %s(_key, _value, _headers.h, _partition) VALUES (7, '{"a": 1}', 2, 1)`, topic)
	var got [][][]byte
	for _, r := range kafka.stored(topic) {
		got = append(got, [][]byte{r.Key, r.Value, r.Headers[0].Value, {byte(r.Partition)}})
	}
	null := []byte("null")
	Equal(t, "the records", got[:3], [][][]byte{{nil, nil, nil, {1}}, {{}, {}, {}, {1}}, {null, null, null, {1}}})
	Equal(t, "the old form", []string{string(got[3][0]), strings.ReplaceAll(string(got[3][1]), " ", "")}, []string{string(binary.BigEndian.AppendUint64(nil, 7)), `{"a":1}`})
}

func TestInsertWithOneBadRowWritesNone(t *testing.T) {
	kafka := newCluster(t)
	topic, absent := kafka.newTopic(3, "cleanup.policy", "compact", "max.message.bytes", "2000"), unique("absent")
	_, admin := kafka.serve()
	refuses(t, admin, "row 2: topic", "INSERT INTO %s(_key, a) VALUES ('a', 1), (NULL, 2)", topic)
	refuses(t, admin, "max.message.bytes", "INSERT INTO %s(_key, a) VALUES ('a', 1), ('b', LPAD('', 3000, 'x'))", topic)
	refuses(t, admin, "from 0 to 2", "INSERT INTO %s(_key, a, _partition) VALUES ('a', 1, 0), ('b', 2, 3)", topic)
	refuses(t, admin, "row 2: the key", "SET _ktype=INT; INSERT INTO %s(_key, a) VALUES (1, 1), (2147483648, 2)", topic)
	refuses(t, admin, "1970 to 2262", "INSERT INTO %s(_key, a, _ts) VALUES ('a', 1, '2300-01-01')", topic)
	refuses(t, admin, "does not exist", "INSERT INTO %s(a) VALUES (1)", absent)
	Equal(t, "what was written", []int{len(kafka.stored(topic)), len(admin.Journal("type=records.")), kafka.knownTo(absent)}, []int{0, 0, 0})

	// Together these are larger than a batch may be.
	answers(t, admin, "INSERT INTO %s(_key, a) VALUES ('a', LPAD('', 1500, 'x')), ('a', LPAD('', 1500, 'y'))", topic)
	Equal(t, "records that fit one by one", len(kafka.stored(topic)), 2)
}

func TestInsertSelectCopiesBytesAndHasNoRowCap(t *testing.T) {
	kafka := newCluster(t)
	source, whole, reshaped, refused := kafka.newTopic(1), kafka.newTopic(1), kafka.newTopic(1), kafka.newTopic(1)
	originals := []*kgo.Record{
		{Key: []byte{0, 0xff}, Value: []byte("{\"n\": 1.50,\n\"city\": \"Oslo\"}"), Headers: []kgo.RecordHeader{{Key: "h", Value: []byte{0xfe}}, {Key: "h"}}},
		{Key: []byte("gone")}, {Value: []byte{0xca, 0xfe}},
	}
	for n := range 300 {
		originals = append(originals, &kgo.Record{Value: fmt.Appendf(nil, `{"n":%d,"city":"Lyon","pad":"%s"}`, n, strings.Repeat("x", 5000))})
	}
	for _, record := range originals {
		record.Topic = source
	}
	kafka.produce(originals...)
	// The copy outgrows a quarter of this memory, and so is read twice.
	_, admin := kafka.serve("limits: {queryRows: 2, queryMemory: 4MiB}")

	answers(t, admin, "INSERT INTO %s SELECT * FROM %s", whole, source)
	copies := kafka.stored(whole)
	Equal(t, "the count", len(copies), len(originals))
	for i, r := range copies {
		Equal(t, "a copy", []any{r.Key, r.Value, fmt.Sprint(r.Headers)}, []any{originals[i].Key, originals[i].Value, fmt.Sprint(originals[i].Headers)})
	}

	answers(t, admin, "INSERT INTO %s SELECT _key, _value FROM %s LIMIT 2", whole, source)
	for i, r := range kafka.stored(whole)[len(copies):] {
		Equal(t, "a copy by name", [][]byte{r.Key, r.Value}, [][]byte{originals[i].Key, originals[i].Value})
	}

	refuses(t, admin, "nothing was written: the statement reached a cap", "SET max.size=9k; INSERT INTO %s SELECT * FROM %s", refused, source)
	refuses(t, admin, "nothing was written: cannot read offset 2", "INSERT INTO %s SELECT n FROM %s", refused, source)
	refuses(t, admin, "nothing was written: the row from offset 302", "INSERT INTO %s SELECT *, IF(_offset = 302, 1, 0) AS _partition FROM %s", refused, source)
	Equal(t, "what a refused copy wrote", len(kafka.stored(refused)), 0)

	answers(t, admin, "SET skip.bad.records=true; INSERT INTO %s SELECT city AS _key, COUNT(*) AS totals.n FROM %s WHERE n > 0 GROUP BY city", reshaped, source)
	Equal(t, "the groups", answers(t, admin, "SELECT _key, totals FROM %s", reshaped), []string{`{"_key":"Lyon","totals":{"n":299}}`, `{"_key":"Oslo","totals":{"n":1}}`})
}

func TestInsertKeepsToTheSubjectOfAPollutedTopic(t *testing.T) {
	kafka := newCluster(t)
	registry, topic, created := newRegistry(t), kafka.newTopic(1), unique("created")
	id := registry.register(topic+"-value", sr.TypeAvro, `{"type":"record","name":"R","fields":[{"name":"a","type":"int"}]}`)
	kafka.produceLines(topic, 0, `k|{"stray":true}`)
	_, admin := kafka.serve(registry.config())
	answers(t, admin, "INSERT INTO %s(a) VALUES (2)", topic)
	Equal(t, "the bytes", kafka.stored(topic)[1].Value, framed(id, []byte{4}))

	copyAll := fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", created, topic)
	Equal(t, "where the missing topic is", admin.Query(copyAll).Error.Get("[fromLine,fromColumn]").Raw, "[1,13]")
	answers(t, admin, "SET defaults.topic.autocreate=true; SET partitions=2; SET replication=1; %s", copyAll)
	Equal(t, "the created topic", admin.Get("/api/topics/"+created).Pick("partitions"), "2")
	Equal(t, "its records", len(kafka.stored(created)), 2)
}

func TestCreateTableDeclaresFormatsThatInsertAndDescribeUse(t *testing.T) {
	kafka := newCluster(t)
	registry := newRegistry(t)
	_, admin := kafka.serve(registry.config())
	for _, format := range []string{"avro", "protobuf", "json"} {
		topic := unique("table")
		rows := answers(t, admin, `CREATE TABLE %s(_key long, id long, who.tags string[]) FORMAT(long, %s) PROPERTIES(partitions=2, replication=1, compacted=true);
			INSERT INTO %[1]s(_key, id, who.tags) VALUES (5, 9223372036854775807, ['a']); SELECT _key + 1 AS k, * FROM %[1]s`, topic, format)
		Equal(t, format, rows[2], `{"k":6,"id":9223372036854775807,"who":{"tags":["a"]}}`)
		Equal(t, "the topic", admin.Get("/api/topics/"+topic).Pick("[partitions,replication,isCompacted,keyType,valueType]"), fmt.Sprintf(`[2,1,true,"LONG",%q]`, strings.ToUpper(format)))
		described := answers(t, admin, "DESCRIBE TABLE %s", topic)
		for _, row := range []string{`"Key","value":"LONG"`, `"Value","value":"` + strings.ToUpper(format), `"_value.id","value":"long"`, `"_value.who.tags","value":"string[]"`} {
			if !strings.Contains(strings.Join(described, ""), row) {
				t.Errorf("%s is not in %s", row, described)
			}
		}
		refuses(t, admin, "id", "INSERT INTO %s(_key, id) VALUES (1, 'text')", topic)
		refuses(t, admin, "already exists", "CREATE TABLE %s(a int)", topic)
		answers(t, admin, "CREATE TABLE IF NOT EXISTS %s(a int)", topic)
		if row := fmt.Sprintf(`{"name":%q,"type":"USER","partitions":2,"replicas":1}`, topic); !slices.Contains(answers(t, admin, "SHOW TABLES"), row) {
			t.Errorf("SHOW TABLES lacks %s", row)
		}
	}

	refused := unique("table")
	refuses(t, admin, "blob", "CREATE TABLE %s(a blob) FORMAT(string, avro)", refused)
	registry.down.Store(true)
	refuses(t, admin, "registry", "CREATE TABLE %s(a int) FORMAT(string, avro)", refused)
	Equal(t, "brokers that have a refused table", kafka.knownTo(refused), 0)
}

// keyedTransaction leaves a transaction open on a compacted topic.
func (c *cluster) keyedTransaction(topic string) (abort func()) {
	producer := c.newClient(kgo.TransactionalID(unique("transaction")))
	Check(c.t, producer.BeginTransaction())
	Check(c.t, producer.ProduceSync(c.t.Context(), &kgo.Record{Topic: topic, Key: []byte("open"), Value: []byte("{}")}).FirstErr())
	return func() { Check(c.t, producer.EndTransaction(c.t.Context(), kgo.TryAbort)) }
}

func TestDeleteTrimsALogOrWritesTombstones(t *testing.T) {
	kafka := newCluster(t)
	log, compacted := kafka.newTopic(2), kafka.newTopic(2, "cleanup.policy", "compact")
	kafka.fill(log, 0, 10)
	kafka.fill(log, 1, 10)
	kafka.produceLines(compacted, 1, `a|{"v":1}`, `b|{"v":1}`, `a|{"v":2}`, `c|{"v":2}`)
	_, admin := kafka.serve()
	left := func() []string {
		return answers(t, admin, "SELECT _partition AS p, MIN(_offset) AS first FROM %s GROUP BY 1", log)
	}

	refuses(t, admin, "not compacted", "DELETE FROM %s WHERE n < 5", log)
	refuses(t, admin, "upper bound", "DELETE FROM %s WHERE _offset = 5", log)
	answers(t, admin, "DELETE FROM %s WHERE _meta.offset <= 3 AND _meta.partition = 1", log)
	Equal(t, "after DELETE", left(), []string{`{"p":0,"first":0}`, `{"p":1,"first":4}`})
	Equal(t, "the broker's word", kafka.witnessStart(log, 1), 4)
	Equal(t, "TRUNCATE", answers(t, admin, "TRUNCATE TABLE %s", log), []string{`{"flag":true,"info":"up to 16 records deleted from 2 of 2 partitions","records":16}`})
	Equal(t, "after TRUNCATE", left(), []string{})

	// Key a once had the value 1, and no longer has.
	refuses(t, admin, "only compacted", "TRUNCATE TABLE %s", compacted)
	answers(t, admin, "DELETE FROM %s WHERE v = 1", compacted)
	Equal(t, "the tombstones", answers(t, admin, "SELECT _key, _partition FROM %s WHERE _value IS NULL", compacted), []string{`{"_key":"b","_partition":1}`})
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(type=="TOPIC_DATA")#.[change,content.partition,content.records]`),
		`[["REMOVE","1"],["REMOVE","1"],["REMOVE","0"],["REMOVE","1"]]`)

	end := kafka.keyedTransaction(compacted)
	refuses(t, admin, "open transaction", "DELETE FROM %s WHERE v = 2", compacted)
	end()
}

func TestStatementsNeedTheirRoles(t *testing.T) {
	kafka := newCluster(t)
	topic, internal := kafka.newTopic(1), unique("__internal")
	kafka.create(internal, 1, 1)
	kafka.fill(topic, 0, 1)
	server, admin := kafka.serve(everyRole)
	nora, rita, wanda := server.Login("nora", Password), server.Login("rita", Password), server.Login("wanda", Password)
	refuses(t, nora, "QueryTopic", "SELECT * FROM %s", topic)
	refuses(t, rita, "InsertData", "INSERT INTO %s(a) VALUES (1)", topic)
	refuses(t, rita, "CreateTopic", "CREATE TABLE %s(a int)", unique("table"))
	refuses(t, wanda, "DeleteData", "DELETE FROM %s WHERE _offset < 1", topic)
	refuses(t, wanda, "DeleteData", "INSERT INTO %s(a) VALUES (1); TRUNCATE TABLE %[1]s", topic)
	refuses(t, wanda, "ManageKafkaSettings", "SELECT * FROM %s a JOIN %s b", topic, internal)
	refuses(t, wanda, "ManageKafkaSettings", "INSERT INTO %s SELECT * FROM %s", topic, internal)
	answers(t, admin, "SELECT * FROM %s", internal)
	Equal(t, "the records", len(kafka.stored(topic)), 1)
}

func TestCookieNeverAuthorisesAWriteThroughGET(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	server, _ := kafka.serve()
	set := server.Anonymous().Do(post, "/api/login?cookie=true", fmt.Sprintf(`{"user":"admin","password":%q}`, Password)).Expect(200).Header.Get("Set-Cookie")
	cookie, attributes, _ := strings.Cut(set, ";")
	Equal(t, "the cookie's attributes", attributes, " Path=/; HttpOnly; SameSite=Strict")
	browser := server.Anonymous().With("Cookie", cookie)

	insert := "INSERT INTO " + topic + "(a) VALUES (1)"
	for _, statement := range []string{insert, "SELECT 1; " + insert, "TRUNCATE TABLE " + topic, "CREATE TABLE " + unique("table")} {
		refuses(t, browser, "cookie", "%s", statement)
	}
	browser.Get("/any/stream/poll/admin/"+topic).Refused(403, "cookie")
	body := fmt.Sprintf(`{"sql":%q}`, insert)
	browser.With("Sec-Fetch-Site", "cross-site").Do(post, "/api/v1/sql/data", body).Refused(403, "another site")
	browser.With("Origin", "https://example.com").Do(post, "/api/v1/sql/data", body).Refused(403, "another site")
	browser.With("Sec-Fetch-Site", "same-origin").Do(post, "/api/v1/sql/data", body).Expect(200)
	Equal(t, "what the browser wrote, and reads", answers(t, browser, "SELECT * FROM %s", topic), []string{`{"a":1}`})
}
