package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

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
