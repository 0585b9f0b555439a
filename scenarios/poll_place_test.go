package scenarios

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// commitAgo commits partition 0 as a poll would have, some time ago.
func (c *cluster) commitAgo(group, topic string, offset int64, ago time.Duration) {
	c.t.Helper()
	var commits kadm.Offsets
	commits.Add(kadm.Offset{Topic: topic, At: offset, LeaderEpoch: -1, Metadata: fmt.Sprintf("loupe:%d:admin", time.Now().Add(-ago).UnixMilli())})
	Check(c.t, c.admin.CommitAllOffsets(c.t.Context(), group, commits))
}

func TestPollThatIsNotTakenMovesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	for range 30 { // more than the sockets' buffers hold
		kafka.produce(&kgo.Record{Topic: topic, Value: []byte(strings.Repeat("x", 800<<10))})
	}
	server, admin := kafka.serve("limits: {feedStall: 2s}")
	for _, ending := range []string{"hangs up", "stalls"} {
		app := application{admin, unique("app"), topic}
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		Check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = fmt.Fprintf(conn, "GET %s?from=earliest HTTP/1.1\r\nHost: loupe\r\nX-Kafka-Lenses-Token: %s\r\n\r\n", app.path("poll"), admin.Token)
		Check(t, err)
		_, err = conn.Read(make([]byte, 1))
		Check(t, err)
		Equal(t, "the commit while the response is written", kafka.commitsOf(app.name, topic)[0].At, 0)
		if ending == "hangs up" {
			Check(t, conn.Close())
		}
		Equal(t, "the poll after a client that "+ending, app.poll("").Expect(200).Pick("[#,0.offset]"), "[30,0]")
	}
}

func TestPollWithoutCommitDeliversAtLeastOnce(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	_, admin := kafka.serve()
	app := application{admin, unique("app"), topic}
	app.commit(app.poll("?commit=false").Expect(200).Body).Expect(200)
	kafka.fill(topic, 0, 3)
	polled := app.poll("?commit=false")
	Equal(t, "two polls", []string{got(polled), got(app.poll("?commit=False"))}, []string{"0:0 0:1 0:2", "0:0 0:1 0:2"})
	Equal(t, "handing them back", app.commit(polled.Body).Expect(200).Pick("#.[partition,currentOffset]"), "[[0,3]]")
	Equal(t, "the next poll", got(app.poll("?commit=false")), "")

	for body, want := range map[string]string{
		`{"offsets":[{"partition":"0","offset":"0"}]}`:        "[1,0]",
		"\ufeff" + `{"Commits":[{"partition":0,"offset":1}]}`: "[2,0]",
		` {"partition":0,"offset":2.0}`:                       "[3,0]",
	} {
		app.commit(body).Expect(200)
		Equal(t, "the place after "+body, app.place(), want)
	}
	before := app.place()
	for body, cause := range map[string]string{
		`[{"partition":0,"offset":0},{"partition":1,"offset":0}]`: "outside partition 1",
		`[{"partition":0,"offset":0},{"partition":2,"offset":0}]`: "no partition 2",
		`[{"partition":4294967296,"offset":0}]`:                   "no partition 4294967296",
		`[{"partition":0,"offset":3}]`:                            "outside partition 0",
		`[{"partition":0,"offset":-1}]`:                           "offset -1",
		`[{"partition":0,"offset":9223372036854775807}]`:          "9223372036854775807",
		`[{"partition":0,"offset":0,"topic":"another"}]`:          "another",
		`[{"partition":0,"offset":0.5}]`:                          "whole number",
		`[{"partition":0}]`:                                       "entry 1",
		`{}`:                                                      "expected a list",
		`"0"`:                                                     "malformed",
	} {
		app.commit(body).Refused(400, cause)
	}
	Equal(t, "the place after the refusals", app.place(), before)
}

func TestPollLeavesAGroupWithLiveMembersAlone(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 4)
	_, admin := kafka.serve()

	classic := application{admin, unique("classic"), topic}
	member := kafka.joinAsConsumer(classic.name, topic, 0)
	member.commitAt(topic, 1)
	classic.poll("").Refused(409, "live members")
	classic.poll("?commit=false").Refused(409, "live members")
	classic.commit(`[{"partition":0,"offset":3}]`).Refused(409, "live members")
	Equal(t, "its place", classic.place(), "[1]")
	member.leave()
	Equal(t, "a poll once it has left", got(classic.poll("")), "0:1 0:2 0:3")

	modern := application{admin, unique("modern"), topic}
	kafka.consume(kafka.newestProtocol(), modern.name, topic)
	Becomes(t, "the consumer's commit", modern.place, "[4]")
	modern.poll("").Refused(409, "live members")
}

func TestPollSaysWhenItCannotGoOnFromItsPlace(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	_, admin := kafka.serve()
	admin.Do(del, "/api/topics/"+topic+"/0/2", "").Expect(200)
	const day = 24 * time.Hour
	for _, row := range []struct {
		offset            int64
		ago               time.Duration
		query, want, jump string
	}{
		{3, 7*day - time.Hour, "", "0:3 0:4", ""},
		{3, 7*day + time.Hour, "", "", "seven days"},
		{3, 7*day + time.Hour, "?from=earliest", "0:2 0:3 0:4", "seven days"},
		{0, 0, "", "0:2 0:3 0:4", "offsets 0 to 1 were deleted"},
		{99, 0, "", "", "past the end"},
	} {
		app := application{admin, unique("app"), topic}
		kafka.commitAgo(app.name, topic, row.offset, row.ago)
		polled := app.poll(row.query)
		jump, journalled := polled.Header.Get("Loupe-Jump"), slices.Contains(admin.Story("cursor/"+app.name+"/"+topic), "cursor.jumped by admin")
		if got(polled) != row.want || app.place() != "[5]" || !strings.Contains(jump, row.jump) || journalled != (row.jump != "") {
			t.Errorf("%+v: got %q at %s, with the jump %q, journalled=%t", row, got(polled), app.place(), jump, journalled)
		}
	}
}

func TestPartitionAddedLaterIsPolledFromItsBeginning(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	app := application{admin, unique("app"), topic}
	app.poll("").Expect(200)
	admin.Do(put, "/api/v1/kafka/topics/"+topic+"/partitions", `{"partitions":2}`).Expect(200)
	connect(t, kafka.backend, kafka.brokers).fill(topic, 1, 2)
	Equal(t, "the lag", app.Get(app.path("lag")).Pick("[lag,lagIsPartial,lagData.#.lag]"), "[0,true,[0,null]]")
	Equal(t, "the poll", got(app.poll("")), "1:0 1:1")
}

func TestReadStatsAndLagMoveNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.fill(topic, 0, 602)
	kafka.fill(topic, 1, 200)
	_, admin := kafka.serve()
	admin.Do(del, "/api/topics/"+topic+"/0/2", "").Expect(200)
	app := application{admin, unique("app"), topic}
	read := func(from string) Response { return app.Get(app.path("read") + from) }

	Equal(t, "a read", read("/1/199").Expect(200).Body, fmt.Sprintf(`[{"object":%q,"topic":%[1]q,"partition":1,"offset":199,"record":{"n":199}}]`, topic))
	Equal(t, "one from before the start", read("/0/0").Expect(200).Pick("[#,0.offset,499.offset]"), "[500,2,501]")
	Equal(t, "those from the end and past it", got(read("/1/200"))+got(read("/1/5000"))+got(read("/1/9223372036854775807")), "")
	read("/2/0").Refused(404, "no partition 2")
	read("/0/-1").Refused(422, "from 0 up")
	read("/first/0").Refused(422, "whole number")

	counts := fmt.Sprintf(`"object":%q,"topic":%[1]q,"total":800,"countData":[`+
		`{"partition":0,"beginOffset":2,"endOffset":602,"total":600},{"partition":1,"beginOffset":0,"endOffset":200,"total":200}]`, topic)
	Equal(t, "the stats", app.Get(app.path("stats")).Body, "{"+counts+"}")
	Equal(t, "the lag without a commit", app.Get(app.path("lag")).Body, "{"+counts+`,"groupName":"`+app.name+`","lag":null,"lagPercent":null,"lagData":[`+
		`{"partition":0,"currentOffset":null,"endOffset":602,"lag":null},{"partition":1,"currentOffset":null,"endOffset":200,"lag":null}]}`)
	Equal(t, "a group", kafka.hasGroup(app.name), false)

	kafka.commit(app.name, topic, 502, 200)
	Equal(t, "the lag", app.Get(app.path("lag")).Pick("[lag,lagPercent,lagData.0]"), `[100,12.5,{"partition":0,"currentOffset":502,"endOffset":602,"lag":100}]`)
	Equal(t, "a poll after another tool's commit", app.poll("").Expect(200).Pick("[#,0.offset]"), "[100,502]")
	Equal(t, "the lag after it", app.Get(app.path("lag")).Pick("[lag,lagPercent]"), "[0,0.0]")
}

func TestPollsAreSummedInTheJournalAndKeepTheirPlaceOverARestart(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	server, admin := kafka.serve()
	app := application{admin, unique("app"), topic}
	for range 4 {
		kafka.produceLines(topic, 0, "key|a secret")
		app.poll("?from=earliest").Expect(200)
	}
	app.commit(`[{"partition":0,"offset":2}]`).Expect(200)
	server.Terminate()

	app.Client = server.Restart().Admin()
	var story []string
	for _, e := range app.Journal("type=cursor.") {
		story = append(story, e.Get("[type,user,topics,data]").Raw)
	}
	use := func(kind string, count, records int) string {
		return fmt.Sprintf(`["cursor.%s","admin",[%q],{"group":%q,"count":%d,"records":%d}]`, kind, topic, app.name, count, records)
	}
	Equal(t, "the story", story, []string{use("polled", 1, 1), use("committed", 1, 0), use("polled", 3, 3)})
	Equal(t, "the next poll", got(app.poll("")), "0:3")
}
