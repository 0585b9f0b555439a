package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

const (
	clientSocket = "/api/kafka/ws/"
	querySocket  = "/api/ws/v2/sql/execute"
)

func selecting(topics ...string) string {
	return `{"sqls":["SELECT * FROM ` + strings.Join(topics, `","SELECT * FROM `) + `"]}`
}

func committing(topic string, offset int) string {
	return fmt.Sprintf(`{"commits":[{"topic":%q,"partition":"0","offset":"%d"}]}`, topic, offset)
}

// messages reads KAFKAMSG frames until it has so many records, and picks from each.
func messages(t *testing.T, s *Socket, count int, path string) (picked []string) {
	t.Helper()
	for len(picked) < count {
		frame := s.NextNews()
		if frame.Get("type").Str != "KAFKAMSG" || !frame.Get("content").IsArray() {
			t.Fatalf("got %.300s, want records", frame.Raw)
		}
		for _, record := range frame.Get("content").Array() {
			picked = append(picked, record.Get(path).Raw)
		}
	}
	return picked
}

func execute(c *Client, sql, more string) *Socket {
	s := c.Dial(querySocket)
	s.Send(fmt.Sprintf(`{"token":%q,"sql":%q%s}`, c.Token, sql, more))
	return s
}

func typesOf(frames []gjson.Result) string {
	var types []string
	for _, frame := range frames {
		types = append(types, frame.Get("type").Str)
	}
	return strings.Join(types, " ")
}

// fails checks that a query's socket gives an error, then END, and nothing else.
func fails(t *testing.T, s *Socket, kind, cause string) {
	t.Helper()
	if frames := s.Drain(); typesOf(frames) != kind+" END" || !strings.Contains(frames[0].Get("data.value").Str, cause) {
		t.Errorf("got %.600v, want %s with %q, then END", frames, kind, cause)
	}
}

func TestSocketLogsInSubscribesPublishesAndUnsubscribes(t *testing.T) {
	kafka := newCluster(t)
	topic, other, group := kafka.newTopic(1), kafka.newTopic(1), unique("client")
	kafka.fill(topic, 0, 2)
	server, admin := kafka.serve(everyRole)
	token := server.Anonymous().Dial(clientSocket+group).Request("LOGIN", `{"user":"wanda","password":"`+Password+`"}`).Succeeded()
	wanda := server.Holding(token).With("Origin", "https://elsewhere.example")
	listener, publisher := wanda.Dial(clientSocket+group), wanda.In("default").Dial(clientSocket+group)

	for range 2 { // the second changes nothing
		Equal(t, "the topics", listener.Request("SUBSCRIBE", selecting(topic, other)).Succeeded(), topic+","+other)
	}
	for _, record := range []string{`"key":"a","value":"{\"n\":1}"`, `"key":null,"value":{"n":9007199254740993}`, `"key":7,"value":null`} {
		publisher.Request("PUBLISH", `{"topic":"`+topic+`",`+record+`}`).Succeeded()
	}
	Equal(t, "the records", messages(t, listener, 3, "[offset,key,value]"),
		[]string{`[2,"a","{\"n\":1}"]`, `[3,null,"{\"n\":9007199254740993}"]`, `[4,"7","null"]`})

	listener.Request("unsubscribe", `{"topics":["`+topic+`"]}`).Succeeded()
	Equal(t, "the running queries", admin.Get("/api/sql/queries").Pick("#.sql"), `["SELECT * FROM `+other+`"]`)
	kafka.fill(topic, 0, 1)
	kafka.fill(other, 0, 1)
	Equal(t, "the next record's topic", messages(t, listener, 1, "topic"), []string{`"` + other + `"`})
	Equal(t, "a group", kafka.hasGroup(group), false)

	listener.HangUp()
	shows(t, admin, "/api/sql/queries", "#", "0")
}

func TestSocketSubscribesToAllOrNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	s := admin.Dial(clientSocket + unique("client"))
	s.Request("SUBSCRIBE", selecting(topic, "missing")).Is("ERROR", "missing")
	s.Request("SUBSCRIBE", `{"sqls":["SELECT * FROM `+topic+`","INSERT INTO `+topic+` (_value) VALUES ('x')"]}`).Is("ERROR", "SELECT")
	Equal(t, "the running queries, and the topic's end", fmt.Sprint(admin.Get("/api/sql/queries").Body, kafka.end(topic)), "[]0")
}

func TestSubscriptionSaysThatItSkippedARecord(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	s := admin.Dial(clientSocket + unique("client"))
	s.Request("SUBSCRIBE", `{"sqls":["SELECT * FROM `+topic+` WHERE _vtype = 'JSON'"]}`).Succeeded()
	admin.Dial(clientSocket+unique("client")).Request("PUBLISH", `{"topic":"`+topic+`","value":"not JSON"}`).Succeeded()
	Equal(t, "the next frame", s.Next().Get("[type,correlationId,content]").Raw, `["HEARTBEAT",1,"records skipped as unreadable: 1"]`)
}

func TestSocketResumesFromItsCommit(t *testing.T) {
	kafka := newCluster(t)
	topic, other, group := kafka.newTopic(1), kafka.newTopic(1), unique("client")
	kafka.fill(topic, 0, 4)
	server, _ := kafka.serve(everyRole)
	s := server.Login("rita", Password).Dial(clientSocket + group)
	s.Request("COMMIT", committing(topic, 1)).Succeeded()
	s.Request("COMMIT", committing(topic, 2)).Succeeded()
	for _, offsets := range [][2]int{{3, 1}, {5, 0}} {
		s.Request("COMMIT", fmt.Sprintf(`{"commits":[{"topic":%q,"partition":0,"offset":%d},{"topic":%q,"partition":0,"offset":%d}]}`,
			topic, offsets[0], other, offsets[1])).Is("ERROR", "outside partition 0")
	}
	Equal(t, "the commit, and those of the other topic", []int{int(kafka.commitsOf(group, topic)[0].At), len(kafka.commitsOf(group, other))}, []int{2, 0})
	s.Request("SUBSCRIBE", selecting(topic)).Succeeded()
	Equal(t, "the records", messages(t, s, 2, "offset"), []string{"2", "3"})
}

func TestSocketCannotMoveAnotherOnesGroup(t *testing.T) {
	kafka := newCluster(t)
	topic, other := kafka.newTopic(1), kafka.newTopic(1)
	kafka.fill(topic, 0, 4)
	owner, ownerEntry := account("Read")
	server, admin := kafka.serve(everyRole, ownerEntry)
	rita := server.Login("rita", Password)
	commit := func(c *Client, group string) Reply {
		return c.Dial(clientSocket+group).Request("COMMIT", committing(topic, 3))
	}

	production, live, hers := unique("production"), unique("live"), unique("hers")
	kafka.commit(production, other, 0)
	commit(rita, production).Is("ERROR", "not yours")
	Equal(t, "the journalled refusal", admin.Journal("type=user.refused&user=rita")[0].Get("data.attempt").Str, "GET /api/kafka/ws/:clientId COMMIT")
	commit(admin, production).Succeeded()
	kafka.joinAsConsumer(live, topic, 0)
	commit(rita, live).Is("ERROR", "live members")
	commit(rita, hers).Succeeded()
	admin.Do(put, consumerPath(hers)+"/offsets", fmt.Sprintf(`{"type":"start","topics":[%q,%q]}`, topic, other)).Expect(200)
	commit(rita, hers).Succeeded() // a reset leaves the group hers
	admin.Do(put, consumerPath(production)+"/offsets", `{"type":"end"}`).Expect(200)
	commit(rita, production).Is("ERROR", "not yours")
	commit(server.Login("wanda", Password), hers).Is("ERROR", "not yours")

	commit(rita, owner).Succeeded()
	app := application{server.Login(owner, Password), owner, topic}
	Equal(t, "the first poll of the user whose name she took", got(app.poll("?from=earliest")), "0:0 0:1 0:2 0:3")
	commit(rita, owner).Is("ERROR", "not yours")
	commit(app.Client, owner).Succeeded()
	Equal(t, "a poll after the user's own commit", got(app.poll("")), "0:3")
}

func TestSocketsCheckEveryRequest(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	server, admin := kafka.serve(everyRole, "limits: {failedLogins: 2}")
	rita, nora := server.Login("rita", Password), server.Login("nora", Password)
	requests := [][2]string{{"SUBSCRIBE", selecting(topic)}, {"COMMIT", committing(topic, 0)}, {"PUBLISH", `{"topic":"` + topic + `","value":"x"}`}}

	headerOnly := server.Anonymous().With("X-Kafka-Lenses-Token", admin.Token)
	for i, r := range requests {
		headerOnly.Dial(clientSocket+"any").Request(r[0], r[1]).Is("ERROR", "no token")
		server.Holding("forged").Dial(clientSocket+"any").Request(r[0], r[1]).Is("ERROR", "token is unknown")
		nora.Dial(clientSocket+"any").Request(r[0], r[1]).Is("ERROR", []string{"QueryTopic", "QueryTopic", "InsertData"}[i])
	}
	rita.Dial(clientSocket+"any").Request("PUBLISH", requests[2][1]).Is("ERROR", "InsertData")
	fails(t, execute(headerOnly, "SELECT * FROM "+topic, ""), "ERROR", "no token")
	fails(t, execute(nora, "SELECT * FROM "+topic, ""), "ERROR", "QueryTopic")
	Equal(t, "nora's refusals, and the topic's end", []int{len(admin.Journal("type=user.refused&user=nora")), int(kafka.end(topic))}, []int{4, 0})

	s := server.Anonymous().Dial(clientSocket + "any")
	for range 2 {
		s.Request("LOGIN", `{"user":"rita","password":"a guess"}`).Is("ERROR", "wrong user or password")
	}
	s.Request("LOGIN", `{"user":"rita","password":"`+Password+`"}`).Is("ERROR", "limits.failedLogins")
	admin.Get(querySocket).Refused(426, "WebSocket")
}

func TestSocketsAnswerMalformedFrames(t *testing.T) {
	server, admin := newCluster(t).serve("limits: {requestBody: 4KiB}")
	s := admin.Dial(clientSocket + "any")
	for frame, cause := range map[string]string{"hello": "not valid JSON", "": "empty", "[]": "JSON object", `{"type":7}`: "type must be a string"} {
		s.Send(frame)
		s.NextReply().Is("INVALIDREQUEST", cause)
		broken := admin.Dial(querySocket)
		broken.Send(strings.ReplaceAll(frame, "type", "sql"))
		fails(t, broken, "INVALIDREQUEST", strings.ReplaceAll(cause, "type", "sql"))
	}
	for _, r := range [][3]string{
		{"DANCE", "{}", "unknown type"}, {"LOGIN", "{", "malformed content"}, {"SUBSCRIBE", "{}", "sqls"}, {"UNSUBSCRIBE", "{}", "topics"},
		{"PUBLISH", `{"topic":"t"}`, "tombstone"}, {"COMMIT", `{"commits":[{"partition":0,"offset":0}]}`, "topic"},
		{"COMMIT", `{"commits":[{"topic":"t","partition":0,"offset":"last"}]}`, "whole number"},
	} {
		s.Request(r[0], r[1]).Is("INVALIDREQUEST", r[2])
	}
	s.Send(`{"type":"LOGIN","correlationId":"9007199254740993","content":{"user":"admin","password":"` + Password + `"}}`)
	reply := s.NextReply()
	server.Holding(reply.Succeeded()).Get("/api/auth").Expect(200)
	Equal(t, "the correlation id", reply.Get("correlationId").Raw, "9007199254740993")

	s.Send(strings.Repeat(" ", 5000))
	s.NextReply().Is("INVALIDREQUEST", "limits.requestBody")
	Equal(t, "what follows, and how it is closed", []int{len(s.Drain()), int(s.Closing.Code)}, []int{0, int(websocket.StatusMessageTooBig)})
	fails(t, execute(admin, strings.Repeat(" ", 5000), ""), "INVALIDREQUEST", "limits.requestBody")
}

func TestSocketsWithoutATokenAreClosed(t *testing.T) {
	server, admin := newCluster(t).serve("limits: {feedStall: 4s}")
	known := admin.Dial(clientSocket + "any")
	known.Request("UNSUBSCRIBE", `{"topics":[]}`).Succeeded()
	silent, mute := server.Anonymous().Dial(clientSocket+"any"), server.Anonymous().Dial(querySocket)
	Equal(t, "frames, and how it is closed", []int{len(silent.Drain()), int(silent.Closing.Code)}, []int{0, int(websocket.StatusPolicyViolation)})
	fails(t, mute, "ERROR", "no valid token")
	known.Request("UNSUBSCRIBE", `{"topics":[]}`).Succeeded()
	admin.Get("/api/logout").Expect(200)
	Equal(t, "the same, once its token has ended", []int{len(known.Drain()), int(known.Closing.Code)}, []int{0, int(websocket.StatusPolicyViolation)})
}

func TestSocketsAreBoundedInNumber(t *testing.T) {
	_, admin := newCluster(t).serve("limits: {feedSubscribers: 257, feedStall: 5m}")
	dial := func() int { _, status := admin.TryDial(clientSocket + "any"); return status }
	var strangers []*Socket
	for range 256 {
		strangers = append(strangers, admin.Dial(clientSocket+"any"))
	}
	Equal(t, "one stranger too many", dial(), 429)
	for _, s := range strangers[:2] {
		s.Request("UNSUBSCRIBE", `{"topics":[]}`).Succeeded()
	}
	Equal(t, "the last socket, and one too many", []int{dial(), dial()}, []int{101, 429})
	strangers[0].HangUp()
	Becomes(t, "room for another", dial, 101)
}

func TestSocketsSayWhyTheirQueriesEnd(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	server, admin := kafka.serve(everyRole)
	rita := server.Login("rita", Password)
	follow := func(c *Client) (older, newer *Socket) {
		older, newer = c.Dial(clientSocket+unique("client")), execute(c, "SELECT * FROM "+topic, `,"live":true`)
		older.Request("SUBSCRIBE", selecting(topic)).Succeeded()
		Equal(t, "the first frame", newer.Next().Get("type").Str, "METADATA")
		return older, newer
	}
	ends := func(older, newer *Socket, reason string) {
		t.Helper()
		older.NextReply().Is("ERROR", "("+reason+")")
		frames := newer.Drain()
		Equal(t, "the last frame", frames[len(frames)-1].Get("[type,data.reason]").Raw, `["END","`+reason+`"]`)
	}

	older, newer := follow(rita)
	for _, id := range admin.Get("/api/sql/queries").Value("#.id").Array() {
		admin.Do(del, "/api/sql/queries/"+id.Raw, "").Expect(200)
	}
	ends(older, newer, "cancelled")

	older, newer = follow(rita)
	rita.Get("/api/logout").Expect(200)
	ends(older, newer, "logged_out")

	older, newer = follow(admin)
	server.AskToStop()
	ends(older, newer, "shutdown")
	Equal(t, "what follows, how it is closed, and the exit code",
		[]int{len(older.Drain()), int(older.Closing.Code), server.ExitCode()}, []int{0, int(websocket.StatusGoingAway), 0})
}

func TestSocketThatStallsLosesItsQuery(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("client")
	for range 30 { // more than the sockets' buffers hold
		kafka.produce(&kgo.Record{Topic: topic, Value: []byte(strings.Repeat("x", 800<<10))})
	}
	kafka.commit(group, topic, 0)
	_, admin := kafka.serve("limits: {feedStall: 4s}")
	admin.Dial(clientSocket+group).Request("SUBSCRIBE", selecting(topic)).Succeeded()
	execute(admin, "SELECT * FROM "+topic, "")
	shows(t, admin, "/api/v1/journal?type=query.ended", "events.#.data.reason", `["client_left","client_left"]`)
}

func TestQuerySocketSendsNativeJSON(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.produceLines(topic, 0, `{"id":1}|{"n":9007199254740993,"m":0}`, `17|{"n":1.10}`)
	kafka.produce(&kgo.Record{Topic: topic, Value: []byte(`{"n":"<3>"}`)})
	_, admin := kafka.serve()

	s := execute(admin, "SELECT n FROM "+topic, `,"stats":2,"live":false`)
	frames := s.Drain()
	Equal(t, "how it is closed", s.Closing.Code, websocket.StatusNormalClosure)
	Equal(t, "the last frames", typesOf(frames[len(frames)-2:]), "STATS END")
	frames = slices.DeleteFunc(frames, func(f gjson.Result) bool { return f.Get("type").Str == "STATS" })
	var seen []string
	for _, frame := range frames {
		seen = append(seen, frame.Get("data.[fields,key,value,rownum,metadata.offset,metadata.__keysize,metadata.__valuesize,metadata.__valsize,reason,totalRecords]").Raw)
	}
	Equal(t, "the frames", append(seen, typesOf(frames)), []string{
		`[["n"]]`, `[{"id":1},{"n":9007199254740993},0,0,8,28,28]`, `["17",{"n":1.10},1,1,2,10,10]`, `[null,{"n":"<3>"},2,2,0,11,11]`, `["end",3]`,
		"METADATA RECORD RECORD RECORD END",
	})
	Equal(t, "the frames without stats", typesOf(execute(admin, "SELECT * FROM "+topic+" LIMIT 1", "").Drain()), "METADATA RECORD END")
	fails(t, execute(admin, "SELECT * FORM "+topic, ""), "ERROR", "FROM")

	live := execute(admin.In("default"), "SELECT * FROM "+topic, `,"live":"true"`)
	live.Next()
	kafka.fill(topic, 0, 1)
	Equal(t, "a live record", live.NextNews().Get("data.metadata.offset").Int(), 3)
	live.HangUp()
	shows(t, admin, "/api/sql/queries", "#", "0")
}

func TestSocketHeartbeatsNeverComeBeforeAReply(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	idle, subscribed := admin.Dial(clientSocket+"any"), admin.Dial(clientSocket+unique("client"))
	subscribed.Request("SUBSCRIBE", selecting(topic)).Succeeded()
	live := execute(admin, "SELECT * FROM "+topic, `,"live":true`)
	Equal(t, "the frames", typesOf([]gjson.Result{subscribed.Next(), live.Next(), live.Next()}), "HEARTBEAT METADATA HEARTBEAT")
	idle.Send(`{"type":"UNSUBSCRIBE","content":"{\"topics\":[]}","authToken":"` + admin.Token + `"}`)
	Equal(t, "the first frame of the socket that was idle for as long", idle.Next().Get("type").Str, "SUCCESS")
}
