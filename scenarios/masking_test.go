package scenarios

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

const (
	dataPolicies = "/api/protection/policy"
	pan          = "4111222233334444"
	cardSchema   = `{"type":"record","name":"Payment","fields":[{"name":"card","type":"string"},{"name":"shop","type":"string"}]}`
)

// protect adds a policy for one topic, and returns its path.
func protect(c *Client, topic, mode string, fields ...string) string { //nolint:unparam,nolintlint // only embedded scenarios use the path
	body, _ := json.Marshal(map[string]any{"name": unique("policy"), "obfuscation": mode, "datasets": []string{topic}, "fields": fields})
	return dataPolicies + "/" + c.Do(post, dataPolicies, string(body)).Expect(200).Value("id").Str
}

// topicHolding is holding for text without a key.
func (c *cluster) topicHolding(texts ...string) string {
	c.t.Helper()
	var values [][]byte
	for _, text := range texts {
		values = append(values, []byte(text))
	}
	return c.holding(nil, values...)
}

func declareValue(c *Client, topic, format, schema string) Response {
	return c.Do(post, declareBody, fmt.Sprintf(`{"topicName":%q,"keyType":"STRING","valueType":%q,"valueSchema":%q}`, topic, format, schema))
}

// avroPayment encodes a record of cardSchema.
func avroPayment() []byte {
	return append(binary.AppendVarint(nil, int64(len(pan))), pan+"\x08deli"...)
}

// hasNoPan also looks for the number in base64, at each alignment.
func hasNoPan(t *testing.T, what, body string) {
	t.Helper()
	for skip := range 3 {
		if part := pan[skip : skip+12]; strings.Contains(body, part) || strings.Contains(body, base64.StdEncoding.EncodeToString([]byte(part))) {
			t.Errorf("%s shows the number: %.400s", what, body)
		}
	}
}

func TestMasking(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	server, admin := kafka.serve(registry.config(), everyRole)
	masksInEveryMode(t, kafka, admin)
	masksKeysAndHeaders(t, kafka, admin)
	masksBeforeSQL(t, kafka, admin)
	masksBadRecords(t, kafka, admin)
	masksEveryFormat(t, kafka, registry, admin)
	writer := server.Login("wanda", Password)
	guardsDeclarations(t, kafka, admin, writer)
	masksUnderAnyDeclaration(t, kafka, registry, admin, writer)
	masksCopies(t, kafka, admin)
	refusesBlindDeletes(t, kafka, admin)
	masksStreams(t, kafka, admin)
}

func masksInEveryMode(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.topicHolding(`{"all":{"a":[1,true,null,"x"]},"none":"kept","EMAIL":"zoë@example.com","who":{"name":"Éva van Dam"},"name":"kept",` +
		`"list":[{"f\u0031":"日本語","f1":123}],"f2":"abcde","f3":"abcde","f4":"abcd","l1":"abcde","l2":"abcde","l3":-12345,"l4":"abcde","both":"abcdefghi","less":"abcdefghi"}`)
	for mode, fields := range map[string][]string{
		"all": {"all"}, "NONE": {"none", "f2"}, "Email": {"email"}, "Initials": {"who.name"}, "first-1": {"f1"}, "First-2": {"f2", "less"}, "First-3": {"f3"},
		"First-4": {"f4", "both", "less"}, "Last-1": {"l1"}, "Last-2": {"l2"}, "Last-3": {"l3"}, "Last-4": {"l4", "both"},
	} {
		protect(admin, topic, mode, fields...)
	}
	Equal(t, "the record", answers(t, admin, "SELECT * FROM %s", topic), []string{
		`{"all":{"a":["*****","*****",null,"*****"]},"none":"kept","EMAIL":"z*****@example.com","who":{"name":"É v D"},"name":"kept",` +
			`"list":[{"f\u0031":"日*****","f1":"1*****"}],"f2":"ab*****","f3":"abc*****","f4":"*****","l1":"*****e","l2":"*****de","l3":"*****345","l4":"*****bcde","both":"*****","less":"ab*****"}`,
	})
}

func masksKeysAndHeaders(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.newTopic(1)
	headers := []kgo.RecordHeader{{Key: "Card", Value: []byte(pan)}, {Key: "trace", Value: []byte(`{"card":` + pan + `}`)}, {Key: "via", Value: []byte("web")}}
	kafka.produce(&kgo.Record{Topic: topic, Key: []byte(`{"card":"` + pan + `"}`), Value: []byte("hello"), Headers: headers}, &kgo.Record{Topic: topic, Key: []byte(pan)})
	protect(admin, topic, "Last-4", "card")
	Equal(t, "named fields", answers(t, admin, "SELECT _key AS k, _value AS v, _headers AS h, HEADERASLONG('Card') AS n FROM %s LIMIT 1", topic),
		[]string{`{"k":{"card":"*****4444"},"v":"hello","h":{"Card":"*****4444","trace":"{\"card\":\"*****4444\"}","via":"web"},"n":null}`})
	protect(admin, topic, "Last-2", "_key", "_value", "_headers")
	Equal(t, "whole parts", answers(t, admin, "SELECT _key AS k, _value AS v, _headers.via AS h, _meta.__keysize AS size FROM %s", topic),
		[]string{`{"k":{"card":"*****44"},"v":"*****lo","h":"*****eb","size":18}`, `{"k":"*****44","v":null,"h":null,"size":7}`})
	Equal(t, "a search by key", answers(t, admin, "SELECT * FROM %s WHERE _key = '%s'", topic, pan), []string{})
}

func masksBeforeSQL(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.topicHolding(`{"card":"pan`+pan+`","note":"a","old":[{"card":"`+pan+`"}]}`, `{"card":"pan0","note":"b","old":[]}`)
	bare := kafka.topicHolding(`{"card":"pan` + pan + `"}`)
	protect(admin, topic, "All", "card")
	for sql, want := range map[string][]string{
		"SELECT note FROM {t} WHERE card = 'pan" + pan + "'":               {},
		"SELECT note FROM {t} WHERE card LIKE '%4111%'":                    {},
		"SELECT note FROM {t} WHERE _value LIKE '%4111%'":                  {},
		"SELECT note FROM {t} WHERE old[0].card LIKE '4%'":                 {},
		"SELECT note FROM {t} WHERE old LIKE '%**%'":                       {`{"note":"a"}`},
		"SELECT note FROM {t} WHERE card = '*****'":                        {`{"note":"a"}`, `{"note":"b"}`},
		"SELECT card, COUNT(*) AS n FROM {t} GROUP BY card":                {`{"card":"*****","n":2}`},
		"SELECT note FROM {t} ORDER BY card, note":                         {`{"note":"a"}`, `{"note":"b"}`},
		"SELECT DISTINCT LEN(card) AS n FROM {t}":                          {`{"n":5}`},
		"SELECT a.note FROM {t} a JOIN " + bare + " b ON a.card = b.card":  {},
		"SELECT b.card FROM " + bare + " a JOIN {t} b ON b.note = 'a'":     {`{"card":"*****"}`},
		"SELECT _meta.__valuesize AS size FROM {t} WHERE _meta.offset = 1": {`{"size":36}`},
	} {
		Equal(t, sql, answers(t, admin, "%s", strings.ReplaceAll(sql, "{t}", topic)), want)
	}
	for _, override := range []string{"_vtype = 'BYTES'", "_vtype = 'STRING'", "_vtype = 'CSV'", "_vtype = 'JSON'", "_vtype = 'LONG'", "_ktype = 'BYTES'", "_ktype = 'INT'"} {
		refuses(t, admin, "a data policy masks", "SELECT * FROM %s WHERE %s", topic, override)
	}
	refuses(t, admin, "a data policy masks", "SET _vtype = 'BYTES'; SELECT * FROM %s", topic)
	admin.Get("/_kafka/"+topic+"/0").Refused(403, "a data policy masks")
	admin.Get("/_kafka/" + bare + "/0").Expect(200)
	hasNoPan(t, "the description", strings.Join(answers(t, admin, "DESCRIBE TABLE %s", topic), ""))
	hasNoPan(t, "the detected formats", admin.Get(metadataOf+topic).Body)
	typed := "SELECT * FROM " + topic + " WHERE card"
	hasNoPan(t, "the completions", admin.Do(post, "/api/v1/sql/presentation", fmt.Sprintf(`{"sql":%q,"caret":%d}`, typed, len(typed))).Expect(200).Body)
	for _, column := range []string{"CAST(card AS INT)", "UPPER(card)", "SUBSTR(card, 2)", "old[0]", "CONCAT(_value, '')", "MAX(card)"} {
		hasNoPan(t, column, admin.Get(QueryPath("SELECT "+column+" AS x FROM "+topic)).Expect(200).Body)
	}
	declareValue(admin, topic, "JSON", "").Expect(200)
	Equal(t, "an override that repeats the declaration", answers(t, admin, "SELECT card FROM %s WHERE _vtype = 'JSON' LIMIT 1", topic), []string{`{"card":"*****"}`})
}

func masksBadRecords(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.topicHolding(`{"note":"x","card":"`+pan, `{card `+pan, "paid with CARD = "+pan, "<a><card>"+pan+"</card></a>", `<a><p:card number="`+pan+`"/></a>`,
		string(framed(9999, avroPayment())), string(avroPayment()), `{"body":"{\"card\":\"`+pan+`\"}"}`, "[INFO] a discard: 7", "12.5")
	protect(admin, topic, "Last-4", "card")
	const hidden = `"*****"`
	Equal(t, "the records", answers(t, admin, "SET show.bad.records=true; SELECT * FROM %s", topic),
		[]string{hidden, hidden, hidden, hidden, hidden, hidden, hidden, `{"body":"{\"card\":\"*****4444\"}"}`, `"[INFO] a discard: 7"`, `"12.5"`})
	// A count of bad records that depended on the text searched for would spell the number out.
	summary := func(text string) string {
		return admin.Query(fmt.Sprintf("SET skip.bad.records=false; SELECT note FROM %s WHERE _meta.offset = 0 AND note LIKE '%%%s%%' AND note LIKE '_'", topic, text)).Error.Raw
	}
	Equal(t, "a search for the number", summary("4111"), summary("5111"))
	for _, format := range []string{"JSON", "STRING", "BYTES", "XML", "AVRO", "CSV"} {
		declareValue(admin, topic, format, "").Expect(200)
		for _, options := range []string{"", "SET show.bad.records=true;", "SET skip.bad.records=false;"} {
			hasNoPan(t, format+options, admin.Get(QueryPath(options+"SELECT * FROM "+topic)).Expect(200).Body)
		}
	}
}

func masksEveryFormat(t *testing.T, kafka *cluster, registry *registry, admin *Client) {
	const text = `{"card":"` + pan + `","shop":"deli"}`
	registered := func(kind sr.SchemaType, schema string, payload []byte) string {
		topic := kafka.newTopic(1)
		kafka.produce(&kgo.Record{Topic: topic, Value: framed(registry.register(topic+"-value", kind, schema), payload)})
		return topic
	}
	declared := func(format, schema, record string) string {
		topic := kafka.topicHolding(record)
		declareValue(admin, topic, format, schema).Expect(200)
		return topic
	}
	renaming := strings.Replace(cardSchema, "card", "other", 1)
	renamed := registered(sr.TypeAvro, cardSchema, avroPayment())
	declareValue(admin, renamed, "AVRO", renaming).Expect(200)
	for format, topic := range map[string]string{
		"Avro": registered(sr.TypeAvro, cardSchema, avroPayment()), "renamed Avro": renamed, "bare Avro": declared("AVRO", cardSchema, string(avroPayment())),
		"Protobuf":    registered(sr.TypeProtobuf, `syntax = "proto3"; message P { string card = 1; string shop = 2; }`, []byte("\x00\x0a\x10"+pan+"\x12\x04deli")),
		"JSON Schema": registered(sr.TypeJSON, `{"type":"object"}`, []byte(text)),
		"XML":         declared("XML", "", `<payment card="`+pan+`"><shop>deli</shop></payment>`), "CSV": declared("CSV", cardSchema, pan+",deli"),
	} {
		protect(admin, topic, "Last-4", map[bool]string{true: "payment.card", false: "card"}[format == "XML"])
		Equal(t, format, answers(t, admin, "SELECT * FROM %s WHERE shop = 'deli' AND card LIKE '*%%'", topic), []string{`{"card":"*****4444","shop":"deli"}`})
		Equal(t, format+", searched", answers(t, admin, "SELECT shop FROM %s WHERE card LIKE '%%4111%%'", topic), []string{})
	}
	asBytes := declared("AVRO", `{"type":"record","name":"R","fields":[{"name":"x","type":{"type":"fixed","name":"F","size":41}}]}`, text)
	Equal(t, "JSON read as fixed bytes", len(answers(t, admin, "SELECT * FROM %s", asBytes)), 1)
	protect(admin, asBytes, "All", "card")
	Equal(t, "the same, masked", answers(t, admin, "SELECT * FROM %s", asBytes), []string{})
}

func guardsDeclarations(t *testing.T, kafka *cluster, admin, writer *Client) {
	lines, binary := kafka.topicHolding(pan+",deli"), kafka.topicHolding(string(avroPayment()))
	renaming := strings.Replace(cardSchema, "card", "other", 1)
	declareValue(admin, lines, "CSV", cardSchema).Expect(200)
	protect(admin, lines, "All", "card")
	protect(admin, binary, "All", "card")
	declareValue(admin, lines, "CSV", cardSchema).Expect(200)
	declareValue(admin, lines, "CSV", renaming).Refused(403, "a data policy masks")
	declareValue(admin, lines, "STRING", "").Refused(403, "a data policy masks")
	admin.Do(del, metadataOf+lines, "").Refused(403, "a data policy masks")
	refuses(t, admin, "a data policy masks", "SELECT * FROM %s WHERE _vtype = 'XML'", lines)
	declareValue(writer, binary, "AVRO", renaming).Refused(403, "ManageDataPolicies")
	table := unique("table")
	protect(admin, table, "All", "card")
	answers(t, writer, "CREATE TABLE %s (card string) FORMAT (string, avro)", table)
}

// Whoever may declare formats must not get at a value by declaring one that has no names.
func masksUnderAnyDeclaration(t *testing.T, kafka *cluster, registry *registry, admin, writer *Client) {
	id := registry.register(unique("cards"), sr.TypeAvro, `{"type":"record","name":"Card","fields":[{"name":"card","type":"string"}]}`)
	payload := append(binary.AppendVarint(nil, int64(len(pan))), pan...) // which is all printable
	topic := kafka.newTopic(1)
	kafka.produce(&kgo.Record{Topic: topic, Value: framed(id, payload)},
		&kgo.Record{Topic: topic, Value: payload, Headers: []kgo.RecordHeader{{Key: "__value_schema_id", Value: framed(id, nil)}}})
	protect(admin, topic, "Last-4", "card")
	Equal(t, "as detected", answers(t, writer, "SELECT * FROM %s", topic), []string{`{"card":"*****4444"}`, `{"card":"*****4444"}`})
	for _, format := range []string{"CSV", "STRING", "JSON", "XML"} {
		declareValue(writer, topic, format, "").Expect(200)
		hasNoPan(t, "Avro declared as "+format, writer.Get(QueryPath("SET show.bad.records=true; SELECT * FROM "+topic)).Expect(200).Body)
	}

	numbers := kafka.topicHolding(`{"n":12}`, "n=123456", "\x00\x00\x00\x00\x00\x00\x00\x07")
	protect(admin, numbers, "All", "n")
	declareValue(writer, numbers, "LONG", "").Expect(200)
	Equal(t, "text declared as LONG", answers(t, writer, "SELECT * FROM %s", numbers), []string{`"*****"`, `"*****"`, "7"})
	digits := kafka.topicHolding("12345678")
	protect(admin, digits, "Last-4", "_value")
	declareValue(writer, digits, "LONG", "").Expect(200)
	Equal(t, "digits declared as LONG", answers(t, writer, "SELECT * FROM %s", digits), []string{`"*****"`})
}

func masksCopies(t *testing.T, kafka *cluster, admin *Client) {
	from, to := kafka.newTopic(1), kafka.newTopic(1)
	kafka.produce(&kgo.Record{Topic: from, Key: []byte("k"), Value: []byte(`{"card":"` + pan + `"}`), Headers: []kgo.RecordHeader{{Key: "card", Value: []byte(pan)}}},
		&kgo.Record{Topic: from, Value: []byte(`{ "shop": 1 }`)})
	protect(admin, from, "Last-4", "card")
	answers(t, admin, "INSERT INTO %s SELECT * FROM %s", to, from)
	copies := kafka.stored(to)
	Equal(t, "the copies", fmt.Sprintf("%s %s %s %s", copies[0].Key, copies[0].Value, copies[0].Headers[0].Value, copies[1].Value), `k {"card":"*****4444"} *****4444 { "shop": 1 }`)
	kafka.produce(&kgo.Record{Topic: from, Key: avroPayment(), Value: []byte("{}")})
	refuses(t, admin, "a data policy hides", "INSERT INTO %s SELECT * FROM %s", to, from)
}

func refusesBlindDeletes(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.newTopic(1, "cleanup.policy", "compact")
	kafka.produce(&kgo.Record{Topic: topic, Key: []byte("k"), Value: []byte(`{"card":"` + pan + `","shop":"deli"}`),
		Headers: []kgo.RecordHeader{{Key: "card", Value: []byte(pan)}}})
	protect(admin, topic, "All", "card")
	refuses(t, admin, "a data policy masks", "DELETE FROM %s WHERE _headers.card <> '%s'", topic, pan)
	refuses(t, admin, "a data policy masks", "DELETE FROM %s WHERE card <> '%s'", topic, pan)
	answers(t, admin, "DELETE FROM %s WHERE card = '%s'", topic, pan)
	Equal(t, "the records", len(kafka.stored(topic)), 1)
	answers(t, admin, "DELETE FROM %s WHERE shop = 'deli'", topic)
	Equal(t, "with a tombstone", len(kafka.stored(topic)), 2)
}

func masksStreams(t *testing.T, kafka *cluster, admin *Client) {
	topic := kafka.newTopic(1)
	send := func(v string) { kafka.produce(&kgo.Record{Topic: topic, Value: []byte(v)}) }
	app, socket := application{admin, unique("app"), topic}, admin.Dial(clientSocket+unique("client"))
	app.poll("").Expect(200)
	socket.Request("SUBSCRIBE", selecting(topic)).Succeeded()
	protect(admin, unique("elsewhere"), "All", "card")
	send(`{"card":"early"}`)
	Equal(t, "before the policy", strings.Contains(messages(t, socket, 1, "value")[0], "early"), true)

	protect(admin, topic, "Last-4", "card")
	send(`{"card":"` + pan + `"}`)
	ended := socket.NextNews().Raw
	Equal(t, "the end in "+ended, strings.Contains(ended, "a data policy for topic"), true)
	socket = admin.Dial(clientSocket + unique("client"))
	socket.Request("SUBSCRIBE", selecting(topic)).Succeeded()
	send(`{"card":"` + pan + `"}`)
	Equal(t, "a new subscription", strings.Contains(messages(t, socket, 1, "value")[0], `\"*****`), true)

	frames := fmt.Sprint(execute(admin, "SELECT * FROM "+topic, "").Drain())
	Equal(t, "masked rows on the query socket", strings.Count(frames, "*****4444"), 2)
	hasNoPan(t, "the query socket", frames)

	send(`{"card":"` + pan)
	declareValue(admin, topic, "JSON", "").Expect(200)
	polled := app.poll("").Expect(200)
	Equal(t, "a poll", polled.Pick("#.record"), `[{"card":"*****arly"},{"card":"*****4444"},{"card":"*****4444"},"*****"]`)
	hasNoPan(t, "a poll", polled.Body)
}
