package scenarios

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

func TestQueryFiltersAndProjectsJSONAndText(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.produceLines(topic, 0, `k1|{"id":73314510714175488,"who":{"city":"Oslo"}}`, `k2|{"id":73314510714175489,"who":{"city":"Lyon"}}`, `k3|disk full on node-7`)
	kafka.produceLines(topic, 1, `k4|{"id":1,"who":{"city":"Oslo"},"note":"marker-value"}`)
	server, admin := kafka.serve("limits: {queryRows: 3}")
	rows := func(fields, rest string) []string {
		values := admin.Query(fmt.Sprintf("SELECT %s FROM `%s` %s", fields, topic, rest)).Values()
		slices.Sort(values)
		return values
	}
	Equal(t, "exact integers", rows("id", "WHERE id = 73314510714175489"), []string{`{"id":73314510714175489}`})
	Equal(t, "nested fields", rows("_key AS k, who.city", `WHERE who.city = 'Oslo' AND NOT id IN (1, 2)`), []string{`{"k":"k1","city":"Oslo"}`})
	Equal(t, "text", rows("*", "WHERE _value LIKE 'disk%'"), []string{`"disk full on node-7"`})

	one := admin.Query("SELECT * FROM " + topic + " WHERE _key = 'k4'")
	Equal(t, "a record", one.Records[0].Get("[topic,partition,offset,key]").Raw, fmt.Sprintf(`[%q,1,0,"k4"]`, topic))
	const ending = "[reason,isTopicEnd,isTimeRemaining,totalRecords,recordsLimit]"
	Equal(t, "the end", one.End.Get("["+ending+",offsets.#.[min,max]]").Raw, `[["end",true,true,1,3],[[0,3],[0,1]]]`)
	Equal(t, "a LIMIT", admin.Query("SELECT * FROM "+topic+" LIMIT 2").End.Get(ending).Raw, `["limit",false,true,2,2]`)
	Equal(t, "the row cap", admin.Query("SELECT * FROM "+topic).End.Get(ending).Raw, `["row_cap",false,true,3,3]`)

	server.Terminate()
	if file, err := os.ReadFile(server.JournalFile()); err != nil || strings.Contains(string(file), "marker-value") {
		t.Errorf("the journal holds record content, or cannot be read: %v", err)
	}
}

func TestMistakeInAStatementHasItsPosition(t *testing.T) {
	_, admin := newCluster(t).serve("limits: {sqlText: 1KiB}")
	validate := func(sql string) Response { return admin.Get("/api/sql/validation?sql=" + url.QueryEscape(sql)) }
	Equal(t, "a good statement", validate("SELECT * FROM `topicA`\nLIMIT 1000").Expect(200).Body, `{"isValid":true,"line":0,"column":0,"message":null}`)
	admin.Get("/api/sql/validation?sql=SELECT+*+FROM+t;").Expect(200)
	validate("INSERT INTO n SELECT STREAM COUNT(*) FROM t GROUP BY tumble(1, m)").Expect(200)
	validate("INSERT INTO t SELECT STREAM * FROM t").Refused(400, "would never end")

	const bad = "SELECT *\nFROM orders\n  LIIT 5"
	validate(bad).Refused(400, "LIIT")
	Equal(t, "the position", validate(bad).Pick("[isValid,line,column]"), "[false,3,3]")
	Equal(t, "the error frame", admin.Query(bad).Error.Get("[fromLine,fromColumn]").Raw, "[3,3]")
	validate("").Refused(400, "SELECT")
	validate("SELECT * FROM t WHERE a = '"+strings.Repeat("x", 1024)+"'").Refused(400, "limits.sqlText")
	Equal(t, "journalled queries", len(admin.Journal("type=query.")), 0)
}

func TestQueryEndsAtMarkersAndHidesWhatIsNotCommitted(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	read := func() []string {
		result := admin.Query("SELECT * FROM " + topic)
		Equal(t, "why it stopped", result.End.Get("reason").Str, "end")
		return result.Values()
	}
	kafka.transaction(topic, "a", "b")(kgo.TryCommit)
	Becomes(t, "what precedes a marker", read, []string{`"a"`, `"b"`})
	kafka.transaction(topic, "aborted")(kgo.TryAbort)
	end := kafka.transaction(topic, "open")
	kafka.produceLines(topic, 0, "k|after")
	Equal(t, "what precedes an open transaction", read(), []string{`"a"`, `"b"`})
	Equal(t, "what it hides", admin.Query("SELECT * FROM "+topic+" ORDER BY _ts DESC LIMIT 1").End.Get("withheldOffsets").Int(), 2)
	end(kgo.TryCommit)
	Becomes(t, "everything committed", read, []string{`"a"`, `"b"`, `"open"`, `"after"`})
}

func TestQuerySurvivesCompactionAndTheCountIsLabelledABound(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1, "cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0")
	var lines []string
	for version := range 20 {
		lines = append(lines, fmt.Sprintf("a|a%d", version), fmt.Sprintf("b|b%d", version))
	}
	kafka.produceLines(topic, 0, lines...)
	kafka.produceLines(topic, 0, "filler|filler")
	kafka.compact(topic)
	_, admin := kafka.serve()

	result := admin.Query("SELECT * FROM " + topic + " WHERE _key != 'filler'")
	Equal(t, "what is left", result.Values(), []string{`"a19"`, `"b19"`})
	Equal(t, "their offsets", []int64{result.Records[0].Get("offset").Int(), result.Records[1].Get("offset").Int()}, []int64{38, 39})
	described := admin.Get("/api/topics/" + topic)
	Equal(t, "the label", described.Pick("[isCompacted,totalMessagesIsUpperBound]"), "[true,true]")
	if bound, records := described.Value("totalMessages").Int(), result.End.Get("scannedRecords").Int(); bound < records {
		t.Errorf("the upper bound is %d, and there are %d records", bound, records)
	}
}

func TestNullEmptyAndTheTextNullStayDistinct(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.produce(&kgo.Record{Topic: topic}, &kgo.Record{Topic: topic, Key: []byte{}, Value: []byte{}}, &kgo.Record{Topic: topic, Key: []byte("null"), Value: []byte("null")})
	_, admin := kafka.serve()
	all := admin.Query("SELECT * FROM " + topic)
	Equal(t, "the values", all.Values(), []string{`null`, `""`, `"null"`})
	for offset, condition := range []string{"IS NULL", "= ''", "= 'null'"} {
		Equal(t, "a key", all.Records[offset].Get("key").Raw, all.Values()[offset])
		for _, field := range []string{"_key", "_value"} {
			Equal(t, field+" "+condition, admin.Query(fmt.Sprintf("SELECT _meta.offset FROM %s WHERE %s %s", topic, field, condition)).Values(),
				[]string{fmt.Sprintf(`{"offset":%d}`, offset)})
		}
	}
}

// bulky returns a topic too big for the sockets' buffers, so a query of it runs until it is read.
func (c *cluster) bulky() string {
	topic := c.newTopic(1)
	value := []byte(strings.Repeat(rand.Text(), 4000))
	for range 20 {
		var records []*kgo.Record
		for range 8 {
			records = append(records, &kgo.Record{Topic: topic, Value: value})
		}
		c.produce(records...)
	}
	return topic
}

func TestQueriesAreLimitedAndEndWithTheirClient(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	server, admin := kafka.serve(everyRole, "limits: {queries: 2, queriesPerUser: 1}")
	refusal := func(c *Client) string {
		return c.Query("SELECT _key FROM " + topic + " LIMIT 1").Error.Get("error").Str
	}
	rita, wanda := server.Login("rita", Password), server.Login("wanda", Password)

	ritas := rita.Open(QueryPath("SELECT * FROM " + topic))
	if reason := refusal(rita); !strings.Contains(reason, "limits.queriesPerUser") {
		t.Errorf("a user's second query got %q", reason)
	}
	wandas := wanda.Open(QueryPath("SELECT * FROM " + topic))
	if reason := refusal(admin); !strings.Contains(reason, "(limits.queries)") {
		t.Errorf("the third query got %q", reason)
	}
	ritas.Close()
	shows(t, admin, "/api/v1/journal?type=query.ended", "events.#.[user,topics,data.reason]", fmt.Sprintf(`[["rita",[%q],"client_left"]]`, topic))
	Becomes(t, "room for a query", func() string { return refusal(rita) }, "")
	Equal(t, "the rows of the query that was kept waiting", len(wandas.Result().Records), 160)
}

func TestQueryThatRunsOutOfTimeSaysSo(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	_, admin := kafka.serve("limits: {queryTime: 1ms}")
	Equal(t, "the end", admin.Query("SELECT * FROM "+topic).End.Get("[reason,isTimeRemaining,isTopicEnd]").Raw, `["timeout",false,false]`)
}

func TestRunningQueriesAreListedAndCancelled(t *testing.T) {
	kafka := newCluster(t)
	sql := "SELECT * FROM " + kafka.bulky()
	server, admin := kafka.serve(everyRole)
	rita, wanda := server.Login("rita", Password), server.Login("wanda", Password)
	queries := []*Stream{rita.Open(QueryPath(sql)), wanda.Open(QueryPath(sql))}
	Equal(t, "the list", rita.Get("/api/sql/queries").Pick("#.[id,user,sql]"), fmt.Sprintf(`[[1,"rita",%q],[2,"wanda",%[1]q]]`, sql))
	Equal(t, "the gauge", admin.Metrics()[`loupe_queries_running{environment="default"}`], "2")
	server.Login("nora", Password).Get("/api/sql/queries").Refused(403, "QueryTopic")

	rita.Do(del, "/api/sql/queries/2", "").Refused(403, "ManageKafkaSettings")
	cancel := func(c *Client, id string) string { return c.Do(del, "/api/sql/queries/"+id, "").Expect(200).Body }
	Equal(t, "the answers", []string{cancel(rita, "1"), cancel(admin, "2"), cancel(admin, "3")}, []string{"true", "true", "false"})
	for i, by := range []string{"rita", "admin"} {
		Equal(t, "the end", queries[i].Result().End.Get("[reason,isStopped,isTopicEnd]").Raw, `["cancelled",true,false]`)
		Equal(t, "who cancelled", admin.Journal(fmt.Sprint("stream=query/", i+1))[1].Get("data.cancelledBy").Str, by)
	}
	Equal(t, "the list afterwards", admin.Get("/api/sql/queries").Body, "[]")
}

func TestConditionsOnPartitionOffsetAndTimeNarrowTheFetch(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2, "retention.ms", "-1")
	start := time.Now().Add(-time.Hour).Truncate(time.Second)
	for partition := range int32(2) {
		records := numbered(topic, partition, 1000)
		for i, record := range records {
			record.Timestamp = start.Add(time.Duration(i) * time.Second)
		}
		records[999].Timestamp = start // a late arrival
		kafka.produce(records...)
	}
	_, admin := kafka.serve()
	at := func(second time.Duration) string { return start.Add(second * time.Second).Format(time.RFC3339) }
	for condition, want := range map[string]string{
		"_partition = 1 AND _offset >= 500 AND _meta.offset < 510": "[10,10,[[1,500,510]]]",
		"_ts >= '" + at(990) + "'":                                 "[18,20,[[0,990,1000],[1,990,1000]]]",
		"_ts > '" + at(2000) + "'":                                 "[0,0,[[0,1000,1000],[1,1000,1000]]]",
		"_partition = 0 AND _ts < '" + at(2) + "'":                 "[3,1000,[[0,0,1000]]]",
		"_partition > 5":                                           "[0,0,[]]",
	} {
		end := admin.Query("SELECT n FROM " + topic + " WHERE " + condition).End
		Equal(t, condition, end.Get("[totalRecords,scannedRecords,offsets.#.[partition,min,max]]").Raw, want)
	}
}
