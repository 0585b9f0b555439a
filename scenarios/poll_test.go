package scenarios

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// application calls the Streams API under one name, for one topic.
type application struct {
	*Client
	name, topic string
}

func (a application) path(operation string) string {
	return fmt.Sprintf("/personWS/stream/%s/%s/%s", operation, a.name, a.topic)
}

func (a application) poll(query string) Response  { return a.Get(a.path("poll") + query) }
func (a application) commit(body string) Response { return a.Do(post, a.path("commit"), body) }

// place is where the lag route says that each partition stands.
func (a application) place() string {
	return a.Get(a.path("lag")).Expect(200).Pick("lagData.#.currentOffset")
}

// got lists a response's records as partition:offset.
func got(r Response) string {
	var places []string
	for _, record := range r.Expect(200).Value("@this").Array() {
		places = append(places, record.Get("partition").Raw+":"+record.Get("offset").Raw)
	}
	return strings.Join(places, " ")
}

func countByPartition(r Response) map[int64]int {
	counts := make(map[int64]int)
	for _, partition := range r.Expect(200).Value("#.partition").Array() {
		counts[partition.Int()]++
	}
	return counts
}

// account is a user whose name no other scenario has as a group.
func account(role string) (name, entry string) {
	name = unique(strings.ToLower(role))
	return name, fmt.Sprintf("  - {name: %s, password: %q, roles: [%s]}", name, Password, role)
}

// commitsOf asks Kafka.
func (c *cluster) commitsOf(group, topic string) map[int32]kadm.OffsetResponse {
	c.t.Helper()
	commits, err := c.admin.FetchOffsets(c.t.Context(), group)
	Check(c.t, err)
	return commits[topic]
}

func (c *cluster) hasGroup(group string) bool {
	c.t.Helper()
	groups, err := c.admin.ListGroups(c.t.Context())
	Check(c.t, err)
	return slices.Contains(groups.Groups(), group)
}

// commitAgo commits partition 0 as a poll would have, some time ago.
func (c *cluster) commitAgo(group, topic string, offset int64, ago time.Duration) {
	c.t.Helper()
	var commits kadm.Offsets
	commits.Add(kadm.Offset{Topic: topic, At: offset, LeaderEpoch: -1, Metadata: fmt.Sprintf("loupe:%d:admin", time.Now().Add(-ago).UnixMilli())})
	Check(c.t, c.admin.CommitAllOffsets(c.t.Context(), group, commits))
}

func TestPollStartsAtTheEndAndThenMissesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.fill(topic, 0, 3)
	name, reader := account("Read")
	server, admin := kafka.serve("users:", reader, "streams: {personWS: {TestEvent: "+topic+"}}")
	app := application{server.Login(name, Password), name, "testEvent"}

	Equal(t, "the first poll", app.poll("").Expect(200).Body, "[]")
	first := kafka.commitsOf(name, topic)
	Equal(t, "the new group's offsets and epoch", []int64{first[0].At, first[1].At, int64(first[0].LeaderEpoch)}, []int64{3, 0, -1})
	Eventually(t, "an empty poll to commit again", func() bool {
		return got(app.poll("")) == "" && kafka.commitsOf(name, topic)[1].Metadata != first[1].Metadata
	})

	kafka.produce(&kgo.Record{Topic: topic, Partition: 1, Key: []byte("k"), Value: []byte(`{"id":9007199254740993,"price":1.10}`)}, &kgo.Record{Topic: topic})
	polled := app.poll("").Expect(200)
	Equal(t, "the records", []string{polled.Pick("#"), polled.Pick("#(partition=1)"), polled.Pick("#(partition=0).[offset,record]")}, []string{
		"2", `{"object":"testEvent","topic":"` + topic + `","partition":1,"offset":0,"record":{"id":9007199254740993,"price":1.10}}`, "[3,null]"})
	Equal(t, "the next poll", got(app.poll("?from=earliest")), "")
	Equal(t, "the lag that Kafka's tools see", kafka.witnessLag(name, topic), map[int64]int64{0: 0, 1: 0})

	other := application{admin.In("default"), unique("other"), topic}
	Equal(t, "an unmapped name, from the start, with keys", other.poll("?from=EARLIEST&keys=true").Expect(200).Pick("[#,#(partition=1).key]"), `[5,"k"]`)
}

func TestPollRefusesWhatIsNotTheCallers(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	name, reader := account("Read")
	blindName, blindUser := account("NoData")
	server, admin := kafka.serve("users:", reader, blindUser)
	app, blind := application{server.Login(name, Password), name, topic}, application{server.Login(blindName, Password), blindName, topic}

	impostor := application{app.Client, blindName, topic}
	for _, path := range []string{impostor.path("poll"), impostor.path("read") + "/0/0", impostor.path("stats"), impostor.path("lag")} {
		app.Get(path).Refused(403, "senderAppId must be your own name")
	}
	impostor.commit("[]").Refused(403, "senderAppId")
	Equal(t, "the journalled refusals", len(admin.Journal("type=user.refused&user="+name)), 5)

	blind.poll("").Refused(403, "QueryTopic")
	blind.Get(blind.path("read")+"/0/0").Refused(403, "QueryTopic")
	blind.commit("[]").Refused(403, "QueryTopic")
	blind.Get(blind.path("stats")).Expect(200)
	blind.Get(blind.path("lag")).Expect(200)
	application{app.Client, name, "__consumer_offsets"}.poll("").Refused(403, "ManageKafkaSettings")

	missing := unique("missing")
	for _, operation := range []string{"poll", "stats", "lag"} {
		app.Get(application{nil, name, missing}.path(operation)).Refused(404, missing)
	}
	app.poll("/more").Refused(404, "does not exist")
	app.poll("?comit=false").Refused(422, "comit")
	app.poll("?from=yesterday").Refused(422, "earliest or latest")
	for _, prefix := range []string{"/api", "/api/v1/environments/default/proxy/api"} {
		server.Anonymous().Get(prefix+"/stream/poll/"+name+"/"+topic).Refused(404, "there is no route")
		server.Anonymous().Do(post, prefix+"/stream/lag/"+name+"/"+topic, "").Refused(404, "there is no route")
	}
	server.Anonymous().Get("/_kafka/stream/poll/"+name+"/"+topic).Refused(404, "there is no route")
	Equal(t, "a topic or a group that a refusal made", []bool{kafka.knownTo(missing) > 0, kafka.hasGroup(name), kafka.hasGroup(blindName)}, []bool{false, false, false})
}

func TestPollSharesFiveHundredFairly(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(4)
	for partition, count := range []int{700, 10, 700} {
		kafka.fill(topic, int32(partition), count)
	}
	_, admin := kafka.serve()
	app := application{admin, unique("app"), topic}
	Equal(t, "the first poll", countByPartition(app.poll("?from=earliest")), map[int64]int{0: 245, 1: 10, 2: 245})
	Equal(t, "the second", countByPartition(app.poll("")), map[int64]int{0: 250, 2: 250})
	Equal(t, "the third", countByPartition(app.poll("")), map[int64]int{0: 205, 2: 205})
}

func TestPollFillsUpAcrossMarkersAndStopsAtAnOpenTransaction(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.transaction(topic, slices.Repeat([]string{"aborted"}, 300)...)(kgo.TryAbort)
	kafka.transaction(topic, "a", "b")(kgo.TryCommit)
	end := kafka.transaction(topic, "open")
	kafka.fill(topic, 1, 499)
	_, admin := kafka.serve()
	app, late := application{admin, unique("app"), topic}, application{admin, unique("late"), topic}

	Equal(t, "the first poll", countByPartition(app.poll("?from=earliest")), map[int64]int{0: 2, 1: 498})
	Equal(t, "the second, and another's first", []string{got(app.poll("")), got(late.poll(""))}, []string{"1:498", ""})
	end(kgo.TryCommit)
	for _, a := range []application{app, late} {
		Becomes(t, "the transaction's record", func() string { return got(a.poll("")) }, "0:304")
		Equal(t, "the place, past the marker", a.place(), "[306,499]")
	}
}

func TestPollCrossesCompactionGaps(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2, "cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0.01")
	for n := range 600 {
		kafka.client.Produce(t.Context(), &kgo.Record{Topic: topic, Key: []byte("same"), Value: []byte("old")}, nil)
		kafka.client.Produce(t.Context(), &kgo.Record{Topic: topic, Partition: 1, Key: fmt.Append(nil, n), Value: []byte("kept")}, nil)
	}
	Check(t, kafka.client.Flush(t.Context()))
	kafka.produce(&kgo.Record{Topic: topic, Key: []byte("same"), Value: []byte("new")})
	kafka.compact(topic)
	_, admin := kafka.serve()
	polled := application{admin, unique("app"), topic}.poll("?from=earliest").Expect(200)
	Equal(t, "the count, and what is left of the key", polled.Pick(`[#,#(record="new")#.offset,#(offset=0)#.partition]`), "[500,[600],[1]]")
}

func TestConcurrentPollsNeverShareARecord(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	for partition := range int32(3) {
		kafka.fill(topic, partition, 1100)
	}
	_, admin := kafka.serve()
	app := application{admin, unique("app"), topic}
	responses, failures := make([]Response, 10), make([]error, 10)
	var polls sync.WaitGroup
	for i := range responses {
		polls.Go(func() { responses[i], failures[i] = app.Try(get, app.path("poll")+"?from=earliest", "") })
	}
	polls.Wait()
	var all []string
	for i, response := range responses {
		Check(t, failures[i])
		all = append(all, strings.Fields(got(response))...)
	}
	slices.Sort(all)
	Equal(t, "records, and different records", []int{len(all), len(slices.Compact(all))}, []int{3300, 3300})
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

func TestPollOfLargeRecordsIsCutShortAndStarvesNoPartition(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(3)
	for n := range int32(24) {
		kafka.produce(&kgo.Record{Topic: topic, Partition: n % 3, Value: []byte(strings.Repeat("x", 300<<10))})
	}
	_, admin := kafka.serve("limits: {queryMemory: 16MiB}")
	app := application{admin, unique("app"), topic}
	var all []string
	for polled := app.poll("?from=earliest"); got(polled) != ""; polled = app.poll("") {
		if counts := countByPartition(polled); len(polled.Body) > 3<<20 || len(all) == 0 && len(counts) < 3 {
			t.Errorf("a poll gave %d bytes, from the partitions %v", len(polled.Body), counts)
		}
		all = append(all, strings.Fields(got(polled))...)
	}
	slices.Sort(all)
	Equal(t, "records, and different records", []int{len(all), len(slices.Compact(all))}, []int{24, 24})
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

func TestPollShowsAnUndecodableRecordAndGoesOn(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve()
	admin.Do(post, "/api/metadata/topics/"+topic+"?keyType=STRING&valueType=JSON", "").Expect(200)
	kafka.produceLines(topic, 0, `a|{"broken`, `b|{"n":1}`)
	app := application{admin, unique("app"), topic}
	polled := app.poll("?from=earliest").Expect(200)
	Equal(t, "the records, and which have an error", polled.Pick(`[#.record,#(error%"*base64*")#.offset]`), `[["eyJicm9rZW4=",{"n":1}],[0]]`)
	Equal(t, "the place", app.place(), "[2]")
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
