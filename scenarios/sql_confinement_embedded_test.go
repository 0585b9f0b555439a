//go:build !real

package scenarios

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// recordsOfTwoTeams has three records in team-a.orders and in team-b.secret, and an alias for each.
func recordsOfTwoTeams(t *testing.T) (*cluster, *Server, *Client) {
	kafka := newCluster(t)
	for _, topic := range []string{"team-a.orders", "team-b.secret"} {
		kafka.create(topic, 1, 1)
		kafka.fill(topic, 0, 3)
	}
	server, admin := kafka.serve("streams: {personWS: {Ours: team-a.orders, Theirs: team-b.secret}}")
	return kafka, server, admin
}

func nameOf(c *Client) string { return c.Get("/api/auth").Value("user").Str }

func presented(c *Client, sql string) Response {
	return c.Do(post, "/api/v1/sql/presentation", fmt.Sprintf(`{"sql":%q}`, sql)).Expect(200)
}

func TestConfinedUserReadsAndWritesRecordsInTheirNamespace(t *testing.T) {
	kafka, server, _ := recordsOfTwoTeams(t)
	ann := confinedTo(t, server, "team-a.*")

	Equal(t, "the tables", answers(t, ann, "SELECT name FROM __tables"), []string{`{"name":"team-a.orders"}`})
	Equal(t, "those with fields", answers(t, ann, "SELECT DISTINCT table_name AS t FROM __fields"), []string{`{"t":"team-a.orders"}`})
	Equal(t, "the topics offered", presented(ann, "SELECT * FROM team").Pick("suggestions.#.text"), `["team-a.orders"]`)
	Equal(t, "the first field offered", presented(ann, "SELECT * FROM team-a.orders WHERE n").Pick("suggestions.0.text"), `"n"`)
	Equal(t, "a lint", presented(ann, "SELECT * FROM team-a.none").Value("lints.0.text").Str, `topic "team-a.none" does not exist`)
	answers(t, ann, "DESCRIBE team-a.orders")
	answers(t, ann, "CREATE TABLE team-a.copy(n int) PROPERTIES(partitions=1); INSERT INTO team-a.copy SELECT * FROM team-a.orders; INSERT INTO team-a.copy(n) VALUES (2)")
	Equal(t, "a join", answers(t, ann, "SELECT COUNT(*) AS c FROM team-a.orders a JOIN team-a.copy b ON a.n = b.n"), []string{`{"c":4}`})
	answers(t, ann, "DELETE FROM team-a.copy WHERE _offset < 1; TRUNCATE TABLE team-a.copy")
	Equal(t, "the copy's start", kafka.witnessStart("team-a.copy", 0), 4)
	Equal(t, "the raw lines", strings.Count(ann.Get("/_kafka/team-a.orders/0").Expect(200).Body, "\n"), 3)
	Equal(t, "the socket's frames", typesOf(execute(ann, "SELECT * FROM team-a.orders LIMIT 1", "").Drain()), "METADATA RECORD END")

	app := application{ann, nameOf(ann), "ours"}
	Equal(t, "a poll and a read", []string{got(app.poll("?from=earliest")), got(app.Get(app.path("read") + "/0/2"))}, []string{"0:0 0:1 0:2", "0:2"})
	app.commit(`{"partition":0,"offset":1}`).Expect(200)
	app.Get(app.path("stats")).Expect(200)
	Equal(t, "the lag", app.Get(app.path("lag")).Pick("lag"), "1")

	// Each needs only the one permission.
	only := func(permission string) *Client {
		return member(t, server, `{"namespaces":[{"wildcards":["team-a.*"],"permissions":["`+permission+`"]}]}`)
	}
	reader, writer := only("QueryTopic"), only("InsertData")
	s := reader.Dial(clientSocket + "dashboard")
	s.Request("COMMIT", committing("team-a.orders", 3)).Succeeded()
	answers(t, writer, "INSERT INTO team-a.orders(n) VALUES (3)")
	writer.Dial(clientSocket+"any").Request("PUBLISH", `{"topic":"team-a.orders","value":{"n":4}}`).Succeeded()
	s.Request("SUBSCRIBE", selecting("team-a.orders")).Succeeded()
	Equal(t, "the records", messages(t, s, 2, "offset"), []string{"3", "4"})
	reader.Dial(clientSocket+app.name).Request("SUBSCRIBE", selecting("team-a.orders")).Is("ERROR", "ViewKafkaConsumers")
	refuses(t, writer, "QueryTopic", "SELECT * FROM team-a.orders")
	refuses(t, reader, "ViewTopicMetadata", "SELECT * FROM team-a.orders; DESCRIBE team-a.orders")
}

// waysToRecords are all refused for a topic outside the namespace. Each returns the answer.
func waysToRecords(c *Client) map[string]func(topic string) string {
	ways := make(map[string]func(string) string)
	for _, sql := range []string{
		"SELECT * FROM TOPIC", "DESCRIBE TOPIC", "SELECT * FROM team-a.orders a LEFT JOIN TOPIC b", "INSERT INTO TOPIC(n) VALUES (1)",
		"INSERT INTO TOPIC SELECT * FROM team-a.orders", "INSERT INTO team-a.orders SELECT * FROM TOPIC", "SET autocreate=true; INSERT INTO TOPIC(n) VALUES (1)",
		"CREATE TABLE IF NOT EXISTS TOPIC", "DELETE FROM TOPIC WHERE _offset < 1", "INSERT INTO team-a.orders(n) VALUES (1); TRUNCATE TOPIC",
	} {
		ways[sql] = func(topic string) string { return c.Query(strings.ReplaceAll(sql, "TOPIC", topic)).Error.Raw }
	}
	for kind, content := range map[string]string{
		"SUBSCRIBE": selecting("team-a.orders", "TOPIC"), "PUBLISH": `{"topic":"TOPIC","value":"x"}`,
		"COMMIT": `{"commits":[{"topic":"team-a.orders","partition":0,"offset":1},{"topic":"TOPIC","partition":0,"offset":1}]}`,
	} {
		ways[kind] = func(topic string) string {
			return c.Dial(clientSocket+"billing").Request(kind, strings.ReplaceAll(content, "TOPIC", topic)).Raw
		}
	}
	ways["v2"] = func(topic string) string { return execute(c, "SELECT * FROM "+topic, "").Next().Raw }
	ways["v1"] = func(topic string) string {
		return c.Dial("/api/ws/v1/sql/execute?token=" + c.Token + "&sql=" + url.QueryEscape("SELECT * FROM "+topic)).Next().Raw
	}
	ways["raw"] = func(topic string) string { return c.Get("/_kafka/" + topic + "/0").Expect(403).Body }
	for _, group := range []string{nameOf(c), "billing"} {
		for operation, rest := range map[string]string{"poll": "", "stats": "", "lag": "", "read": "/0/0"} {
			ways["stream "+operation+" "+group] = func(topic string) string {
				return c.Get(application{c, group, topic}.path(operation) + rest).Expect(403).Body
			}
		}
		ways["stream commit "+group] = func(topic string) string {
			return application{c, group, topic}.commit(`{"partition":0,"offset":1}`).Expect(403).Body
		}
	}
	return ways
}

func TestRecordsOutsideANamespaceOrEnvironmentLeaveNoTrace(t *testing.T) {
	kafka, server, admin := recordsOfTwoTeams(t)
	kafka.commit("billing", "team-b.secret", 0)
	ann := confinedTo(t, server, "team-a.*")
	outsider := member(t, server, `{"environments":["stag*"],"namespaces":[{"wildcards":["*"],"permissions":`+everyTopicPermission+`}]}`)

	for _, c := range []*Client{ann, outsider} {
		for name, way := range waysToRecords(c) {
			absent := way("team-b.absent")
			if !strings.Contains(absent, "lacks the permission") {
				t.Errorf("%s: got %s", name, absent)
			}
			Equal(t, name, way("team-b.secret"), strings.ReplaceAll(absent, "absent", "secret"))
			if strings.HasPrefix(name, "stream") {
				Equal(t, name+" by an alias", way("theirs"), strings.ReplaceAll(absent, "team-b.absent", "theirs"))
			}
		}
		for _, sql := range []string{"SELECT * FROM team-b.secret WHERE ", "SELECT * FROM team-b.secret"} {
			Equal(t, "the editor's help", strings.ReplaceAll(presented(c, strings.ReplaceAll(sql, "secret", "absent")).Body, "absent", "secret"), presented(c, sql).Body)
		}
	}
	refuses(t, ann, "QueryTopic", "SELECT * FROM __consumer_offsets")
	refuses(t, outsider, "QueryTopic", "SHOW TABLES")
	Equal(t, "the topics offered to the outsider", presented(outsider, "SELECT * FROM ").Pick("suggestions.#"), "0")
	Equal(t, "the ends, the start, a new topic and the commits", []int64{
		kafka.end("team-a.orders"), kafka.end("team-b.secret"), kafka.witnessStart("team-b.secret", 0), int64(kafka.knownTo("team-b.absent")),
		kafka.commitsOf("billing", "team-b.secret")[0].At, int64(len(kafka.commitsOf("billing", "team-a.orders"))),
	}, []int64{3, 3, 0, 0, 0, 0})
	Equal(t, "the writes", len(admin.Journal("type=records.")), 0)
}

func TestConfinedUserSeesAndStopsOnlyQueriesThatNameNothingElse(t *testing.T) {
	_, server, admin := recordsOfTwoTeams(t)
	ann := confinedTo(t, server, "team-a.*")
	const plain, own = "SELECT * FROM team-a.orders WHERE n > 1", "SELECT * FROM team-a.orders WHERE city = 'Oslo'"
	hidden := []string{
		"SELECT * FROM team-b.secret", "SELECT * FROM team-a.orders a JOIN team-b.secret b",
		"SELECT * FROM team-a.orders -- like team-b.secret", "SELECT * FROM team-a.orders WHERE origin = 'team-b.secret'",
	}
	for _, sql := range append(hidden, plain) {
		admin.Open(QueryPath(sql) + "&live=true")
	}
	ann.Open(QueryPath(own) + "&live=true")
	answers(t, admin, "SELECT * FROM __tables WHERE name = 'team-b.secret'")

	Equal(t, "the running queries", ann.Get("/api/sql/queries").Pick("#.sql"), fmt.Sprintf("[%q,%q]", plain, own))
	Equal(t, "those in the journal", ann.Get("/api/v1/journal?type=query.").Pick("events.#.data.sql"), fmt.Sprintf("[%q,%q]", plain, own))
	var stopped []string
	for id := range len(hidden) + 2 {
		stopped = append(stopped, ann.Do(del, fmt.Sprint("/api/sql/queries/", id+1), "").Expect(200).Body)
	}
	Equal(t, "which were stopped", strings.Join(stopped, " "), "false false false false true true")
	shows(t, admin, "/api/sql/queries", "#.id", "[1,2,3,4]")
}
