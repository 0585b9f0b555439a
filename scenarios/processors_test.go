package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

const olderStreams, streamsPath = "/api/streams", "/api/v1/streams"

// processorBody is a creation's body. Its more fields each begin with a comma.
func processorBody(name, more, sql string, args ...any) string {
	return fmt.Sprintf(`{"name":%q,"sql":%q%s}`, name, fmt.Sprintf(sql, args...), more)
}

const (
	autocreating = "SET defaults.topic.autocreate=true; SET commit.interval.ms=50; "
	copying      = autocreating + "INSERT INTO `%s` SELECT STREAM * FROM `%s`"
	totalling    = autocreating + "INSERT INTO `%s` SELECT STREAM SUM(n) AS total FROM `%s` GROUP BY team"
)

// committedValues waits for so many records as a read-committed consumer sees them, and returns their values, sorted.
func (c *cluster) committedValues(topic string, count int) (values []string) {
	c.t.Helper()
	for consumer := c.newClient(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted())); len(values) < count; {
		fetches := consumer.PollFetches(c.t.Context())
		Check(c.t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
	}
	slices.Sort(values)
	return values
}

func TestTheSpecsProcessorsRunAsWritten(t *testing.T) {
	kafka := newCluster(t)
	for _, topic := range []string{"topicA", "cc_payments"} {
		kafka.create(topic, 1, 3)
		kafka.produceLines(topic, 0, `a|{"n":1}`, `b|{"n":2}`)
	}
	_, admin := kafka.serve()
	id := admin.Do(post, olderStreams, `{"name":"myProcessor","sql":"SET autocreate=true;INSERT INTO topicB SELECT * FROM topicA",
		"runners":1,"clusterName":"myCluster","namespace":"ns"}`).Expect(200).Body
	Equal(t, "an id like Lenses'", regexp.MustCompile(`^lsql_[0-9a-f]{32}$`).MatchString(id), true)
	shows(t, admin, olderStreams+"/"+id, "[deploymentState,counts.read,counts.written,lag]", `["RUNNING",2,2,0]`)
	Equal(t, "the output", kafka.committedValues("topicB", 2), []string{`{"n":1}`, `{"n":2}`})

	runner := id + "-loupe-0"
	older := admin.Get(olderStreams + "/myProcessor").Expect(200)
	Equal(t, "the older shape", older.Pick("[id,streams.id,user,runners,clusterName,namespace,toTopic,fromTopics,topicValueDecoder]"),
		fmt.Sprintf(`[%q,%[1]q,"admin",1,"IN-PROC","Lenses","topicB",["topicA"],"JSON"]`, id))
	Equal(t, "its runner", older.Pick("runnerState."+runner+".[id,worker,state,errorMsg]"), `["`+runner+`","loupe","RUNNING",""]`)
	Equal(t, "the older list", admin.Get(olderStreams).Pick("[targets,streams.#.name]"), `[[],["myProcessor"]]`)
	Equal(t, "the newer shape", admin.Get(streamsPath+"/IN-PROC.Lenses.myProcessor").Pick("[processorId,inputTopics,outputTopics,state.deploymentStatus,state.runnerStatus."+runner+".status]"),
		`["`+id+`",[{"name":"topicA"}],[{"name":"topicB"}],"RUNNING","RUNNING"]`)
	Equal(t, "the targets", admin.Get("/api/v1/deployment/targets").Body, `{"kubernetes":[],"connect":[]}`)

	admin.Do(post, streamsPath, processorBody("cc_payments_freq_1min", `,"runnerCount":"1"`,
		"SET autocreate=true;SET `commit.interval.ms`='120000';SET `auto.offset.reset`='latest'; "+
			"INSERT INTO `cc_payments_1m_freq` SELECT STREAM COUNT(*) as `count` FROM cc_payments GROUP BY tumble(1, m)")).Expect(200)
	const frequency = olderStreams + "/cc_payments_freq_1min"
	shows(t, admin, frequency, "[deploymentState,topicValueDecoder,counts.read,lag]", `["RUNNING","LONG",0,0]`)

	// It commits every two minutes, and when it is paused. Its second stage counts what the first has committed.
	minute := time.Now().Truncate(time.Minute)
	for range 3 {
		kafka.produce(&kgo.Record{Topic: "cc_payments", Value: []byte(`{"n":3}`), Timestamp: minute})
	}
	Eventually(t, "the count", func() bool {
		admin.Do(put, frequency+"/resume", "").Expect(200)
		shows(t, admin, frequency, "runnerState.@values.#.state", `["RUNNING"]`)
		admin.Get(frequency) // time for a fetch
		admin.Do(put, frequency+"/pause", "").Expect(200)
		return admin.Get(frequency).Value("counts.written").Int() > 0 && admin.Get(frequency).Pick("[counts.read,lag]") == "[3,0]"
	})
	written := int(admin.Get(frequency).Value("counts.written").Int())
	Equal(t, "the last count, as a LONG", kafka.committedValues("cc_payments_1m_freq", written)[written-1], "\x00\x00\x00\x00\x00\x00\x00\x03")
}

func TestAProcessorIsPausedScaledRestartedAndDeleted(t *testing.T) {
	kafka := newCluster(t)
	source, target, group := kafka.newTopic(2), unique("totals"), unique("totaller")
	kafka.produceLines(source, 0, `a|{"team":"x","n":1}`)
	kafka.produceLines(source, 1, `b|{"team":"x","n":2}`)
	server, admin := kafka.serve(everyRole)
	wanda, path := server.Login("wanda", Password), streamsPath+"/totals"
	body := processorBody("totals", `,"appId":"`+group+`"`, totalling, target, source)

	Equal(t, "the dry run", wanda.Do(post, streamsPath+"?dryRun=true", body).Expect(200).Pick("[changes,before,after.toTopics]"), `[true,null,["`+target+`"]]`)
	Equal(t, "brokers that know the target after it", kafka.knownTo(target), 0)
	id := wanda.Do(post, streamsPath, body).Expect(200).Body
	wanda.Do(post, streamsPath, body).Refused(409, "already exists")
	wanda.Do(post, streamsPath, strings.Replace(body, `"totals"`, `"other"`, 1)).Refused(409, "is in use")
	shows(t, admin, path, "[counts.read,lag]", "[2,0]")
	internal := admin.Get(path).Value("internalTopics").Array()
	Equal(t, "a changelog and a repartition topic", len(internal), 2)
	for _, topic := range internal {
		refuses(t, admin, "for its runners alone", "SELECT * FROM `%s`", topic.Str)
		admin.Do(del, "/api/topics/"+topic.Str, "").Refused(403, "is internal")
		admin.Do(put, "/api/v1/kafka/topics/"+topic.Str+"/partitions", `{"partitions":9}`).Refused(403, "a processor's own")
		Equal(t, "its mark", admin.Get("/api/topics/"+topic.Str).Pick("isInternal"), "true")
	}
	lookalike := group + "-lsql-other-changelog"
	wanda.Do(post, "/api/topics", creation(lookalike))
	answers(t, wanda, "INSERT INTO `%s` (_key, n) VALUES ('k', 1)", lookalike)
	Equal(t, "records in a topic that is only named like one", len(answers(t, wanda, "SELECT * FROM `%s`", lookalike)), 1)
	Equal(t, "its mark", admin.Get("/api/topics/"+lookalike).Pick("isInternal"), "false")
	admin.Do(del, "/api/topics/"+lookalike, "").Expect(200)

	for range 2 {
		wanda.Do(put, path+"/stop", "").Expect(200)
		wanda.Do(put, path+"/scale/2", "").Expect(200)
	}
	wanda.Do(put, path+"/scale/65", "").Refused(400, "from 0 to 64")
	Equal(t, "paused", admin.Get(path).Pick("[deploymentState,runners,state.runnerStatus]"), `["STOPPED",2,{}]`)
	kafka.produceLines(source, 0, `c|{"team":"x","n":4}`)

	offsets := "/api/consumers/" + group + "/offsets/topics/" + source + "/partitions/0"
	admin.Do(put, offsets, `{"type":"absolute","offset":0}`).Refused(409, "already holds these records")
	admin.Do(del, consumerPath(group), "").Refused(409, "delete the processor instead")
	application{admin, group, source}.poll("").Refused(409, "is a processor's")
	revert(admin, admin.Journal("type=processor.paused")[0].Get("seq").Raw).Refused(422, "through its own routes")

	server.Terminate()
	_, err := kafka.admin.DeleteGroup(t.Context(), group) // as Kafka does after offsets.retention.minutes
	Check(t, err)
	server = server.Restart()
	admin = server.Admin()
	shows(t, admin, path, "[deploymentState,counts.read,lag,state.runnerStatus]", `["STOPPED",2,1,{}]`)
	admin.Do(put, olderStreams+"/"+id+"/resume", "").Expect(200)
	shows(t, admin, path, "[counts.read,lag,state.runnerStatus.@values.#.status]", `[3,0,["RUNNING","RUNNING"]]`)
	written := int(admin.Get(path).Value("counts.written").Int())
	Equal(t, "the last total", kafka.committedValues(target, written)[written-1], `{"total":7}`)

	admin.Do(del, path, "").Expect(200)
	admin.Get(path).Refused(404, "does not exist")
	admin.Get(groupPath(group)).Expect(404)
	for _, topic := range internal {
		Equal(t, "brokers that know "+topic.Str, kafka.knownTo(topic.Str), 0)
	}
	admin.Get("/api/topics/" + target).Expect(200)
	left, err := filepath.Glob(filepath.Join(server.Dir, "loupe-data", "*", "*"+id))
	if Check(t, err); len(left) > 0 {
		t.Errorf("its state is left in %s", strings.Join(left, string(os.PathListSeparator)))
	}
	tells(t, admin, "processor/totals", "processor.change_requested by wanda", "processor.created by wanda", "processor.paused by wanda",
		"processor.scaled by wanda", "processor.resumed by admin", "processor.change_requested by admin", "processor.deleted by admin")
	Equal(t, "the audit log", admin.Get("/api/audit").Pick(`#(type=="PROCESSOR")#.change`), `["REMOVE","UPDATE","UPDATE","UPDATE","ADD"]`)
}

func TestABadRecordFailsAProcessorUntilItIsResumed(t *testing.T) {
	kafka := newCluster(t)
	source, target := kafka.newTopic(1), unique("numbers")
	kafka.produceLines(source, 0, `a|{"n":1}`, `b|{"n":secret`, `c|{"n":3}`)
	server, admin := kafka.serve()
	admin.Do(post, "/api/metadata/topics/"+source+"?keyType=STRING&valueType=JSON", "").Expect(200)
	const path = streamsPath + "/strict"
	id := admin.Do(post, streamsPath, processorBody("strict", "", autocreating+"INSERT INTO `%s` SELECT STREAM n FROM `%s`", target, source)).Expect(200).Body
	shows(t, admin, path, "[deploymentState,state.runnerStatus]", `["FAILED",{}]`)
	if reason := admin.Get(path).Value("lastError").Str; !strings.Contains(reason, "partition 0") || !strings.Contains(reason, "offset 1") || strings.Contains(reason, "secret") {
		t.Errorf("the error is %q", reason)
	}
	Equal(t, "the log", strings.Contains(admin.Get(path+"/logs").Pick(`#(level=="ERROR")#.message`), "offset 1"), true)

	server.Kill()
	admin = server.Restart().Admin()
	Equal(t, "after a restart", admin.Get(path).Pick("[deploymentState,state.runnerStatus]"), `["FAILED",{}]`)
	admin.Do(put, "/api/consumers/"+id+"/offsets/topics/"+source+"/partitions/0", `{"type":"absolute","offset":2}`).Expect(200)
	admin.Do(put, path+"/start", "").Expect(200)
	shows(t, admin, path, "[deploymentState,lag,counts.read,lastError]", `["RUNNING",0,2]`)
	Equal(t, "the output", kafka.committedValues(target, 2), []string{`{"n":1}`, `{"n":3}`})
	tells(t, admin, "processor/strict", "processor.change_requested by admin", "processor.created by admin", "processor.failed by loupe", "processor.resumed by admin")

	admin.Do(put, path+"/stop", "").Expect(200)
	admin.Do(put, "/api/v1/kafka/topics/"+source+"/partitions", `{"partitions":2}`).Expect(200)
	Check(t, kafka.newClient().ProduceSync(t.Context(), &kgo.Record{Topic: source, Partition: 1, Value: []byte(`{"n":4}`)}).FirstErr())
	shows(t, admin, path, "[counts.read,lag]", "[2,1]") // with the partition that has no commit yet

	// Its saved offsets are not for another topic of that name.
	admin.Do(del, "/api/topics/"+source, "").Expect(200)
	kafka.create(source, 1, 3)
	for client, n := kafka.newClient(), 0; n < 5; n++ {
		Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: source, Value: []byte(`{"n":5}`)}).FirstErr())
	}
	admin.Do(put, path+"/start", "").Expect(200)
	shows(t, admin, path, "[deploymentState,state.runnerStatus]", `["FAILED",{}]`)
	if reason := admin.Get(path).Value("lastError").Str; !strings.Contains(reason, "has no offset in partition 0 of "+source) {
		t.Errorf("the error is %q", reason)
	}
	admin.Do(put, "/api/consumers/"+id+"/offsets/topics/"+source+"/partitions/0", `{"type":"absolute","offset":0}`).Expect(200)
	admin.Do(put, path+"/start", "").Expect(200)
	shows(t, admin, path, "[deploymentState,lag,counts.read]", `["RUNNING",0,5]`)
}
