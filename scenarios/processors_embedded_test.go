//go:build !real

package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	. "loupe/scenarios/harness"
)

func TestAProcessorThatCannotBeCreatedLeavesNothing(t *testing.T) {
	kafka := newCluster(t)
	for _, topic := range []string{"a.in", "b.in"} {
		kafka.create(topic, 1, 3)
		kafka.produceLines(topic, 0, `k|{"team":"x","n":1}`)
	}
	kafka.create("a.kept", 1, 3, "cleanup.policy", "compact")
	kafka.commit("busy", "a.in", 0)
	server, admin := kafka.serve("protectedTopics: [a.kept]")
	ann := confinedTo(t, server, "a.*")
	admin.Do(put, policyRoute, `{"config":{"partitions":{"min":1},"replication":{"min":1},"retention":{"size":{"max":-1},"time":{"max":-1}}},"naming":{"pattern":"[a-z.]+"}}`).Expect(200)
	for _, c := range []struct {
		body, cause string
		status      int
	}{
		{processorBody("", "", copying, "a.out", "a.in"), "needs a name", 400},
		{processorBody("a/b", "", copying, "a.out", "a.in"), "without a slash", 400},
		{processorBody("p", "", " "), "needs its sql", 400},
		{processorBody("p", `,"runners":-1`, copying, "a.out", "a.in"), "from 0 to 64", 400},
		{processorBody("p", `,"appId":"a b"`, copying, "a.out", "a.in"), "appId must be", 400},
		{processorBody("p", `,"appId":"busy"`, copying, "a.out", "a.in"), "is in use", 409},
		{processorBody("p", "", "INSERT INTO a.out\nSELECT STREAM FROM"), "line 2", 400},
		{processorBody("p", "", "INSERT INTO a.out SELECT STREAM *\nFROM a.none"), "line 2", 400},
		{processorBody("p", "", "\nINSERT INTO a.out SELECT STREAM *\nFROM a.in"), "autocreate", 400},
		{processorBody("p", "", copying, "a.in", "a.in"), "a.in", 400},
		{processorBody("p", "", copying, "a.out", "b.in"), "lacks the permission", 403},
		{processorBody("p", "", copying, "a.out", "b.none"), "lacks the permission", 403},
		{processorBody("p", "", copying, "b.out", "a.in"), "lacks the permission", 403},
		{processorBody("p", "", copying, "a.kept", "a.in"), "is protected", 403},
		{processorBody("p", "", totalling, "a.out-1", "a.in"), "a.out-1", 422},
	} {
		ann.Do(post, streamsPath, c.body).Refused(c.status, c.cause)
	}
	Equal(t, "a mistake's place", ann.Do(post, streamsPath, processorBody("p", "", "INSERT INTO a.out SELECT STREAM *\nFROM a.none")).Pick("[fromLine,fromColumn]"), "[2,6]")
	Equal(t, "the events", len(admin.Journal("type=processor.")), 0)

	// The internal topics exist by the time that Kafka refuses the start offsets.
	kafka.intercept(kmsg.OffsetCommit, func(request kmsg.Request) kmsg.Response {
		answer := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		for _, topic := range request.(*kmsg.OffsetCommitRequest).Topics {
			answer.Topics = append(answer.Topics, kmsg.OffsetCommitResponseTopic{
				Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.GroupAuthorizationFailed.Code}},
			})
		}
		return answer
	})
	ann.Do(post, streamsPath, processorBody("p", "", totalling, "a.out", "a.in")).Refused(403, "was not created")
	Equal(t, "internal topics made and removed", [2]int{len(admin.Journal("type=topic.created")), len(admin.Journal("type=topic.deleted"))}, [2]int{2, 2})
	Equal(t, "what is left", admin.Get("/api/topics").Pick("#.topicName")+admin.Get(streamsPath).Body, `["a.in","a.kept","b.in"]{"streams":[]}`)
}

func TestACrashTakesBackACreationAndFinishesADeletion(t *testing.T) {
	kafka := newCluster(t)
	source := kafka.newTopic(1)
	kafka.produceLines(source, 0, `k|{"team":"x","n":1}`)
	server, admin := kafka.serve()
	admin.Do(post, streamsPath, processorBody("old", `,"runners":0,"appId":"old"`, totalling, "kept", source)).Expect(200)

	// A member holds the deletion up, and a broker that never answers the creation.
	member := kafka.joinAsConsumer("old", source, 0)
	commits := kafka.swallow(kmsg.OffsetCommit)
	go func() { _, _ = admin.Try(del, streamsPath+"/old", "") }()
	go func() { _, _ = admin.Try(post, streamsPath, processorBody("new", "", totalling, "never", source)) }()
	shows(t, admin, streamsPath+"/old", "deploymentState", `"DELETING"`)
	Eventually(t, "the commit", func() bool { return commits.Load() > 0 })
	server.Kill()
	member.leave()

	admin = server.Restart().Admin()
	tells(t, admin, "processor/new", "processor.change_requested by admin", "processor.change_failed by admin")
	shows(t, admin, streamsPath, "streams", "[]")
	shows(t, admin, "/api/topics", "#.topicName", fmt.Sprintf(`["kept",%q]`, source))
}

func TestAWorkerFollowsItsProcessor(t *testing.T) {
	kafka := newCluster(t)
	source := kafka.newTopic(1)
	server, admin := kafka.serve()
	account := func(name, group string) *Client {
		return server.Holding(admin.Do(post, serviceAccountsPath, `{"name":"`+name+`","groups":["`+group+`"]}`).Expect(200).Value("token").Str)
	}
	const path = streamsPath + "/far"
	worker := account("worker", "write")
	id := admin.Do(post, streamsPath, processorBody("far", `,"runners":0`, copying, "copy", source)).Expect(200).Body
	report := func(process, seen, more string) Response {
		return worker.Do(post, path+"/workers", fmt.Sprintf(`{"worker":"w","process":%q,"seen":%q,"runners":[{"id":"r","state":"RUNNING"}]%s}`, process, seen, more))
	}
	account("onlooker", "read").Do(post, path+"/workers", `{"worker":"w"}`).Expect(403)
	blind := member(t, server, `{"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic"]}],"scopedPermissions":["ViewSQLProcessors","ManageSQLProcessors"]}`)
	for _, call := range [][3]string{{post, "/workers", `{"worker":"w"}`}, {get, "/logs"}, {put, "/start"}, {put, "/scale/1"}} {
		blind.Do(call[0], path+call[1], call[2]).Refused(403, "QueryTopic")
	}
	Equal(t, "the SQL for one who may not query", blind.Get(path).Pick("sql")+blind.Get(olderStreams).Pick("streams.#.sql")+
		blind.Do(put, path+"/stop?dryRun=true", "").Expect(200).Pick("[before.sql,after.sql]"), `""[""]["",""]`)
	Equal(t, "without a worker", admin.Get(path).Pick("deploymentState"), `"PENDING"`)
	first := report("1", "", "").Expect(200)
	Equal(t, "the assignment", first.Pick("[processor.id,run,policies]"), `["`+id+`",true,[]]`)
	Equal(t, "with one", admin.Get(path).Pick("[deploymentState,state.runnerStatus.r.worker]"), `["RUNNING","w"]`)
	report("2", first.Value("revision").Str, "").Refused(409, "another worker")

	held := make(chan Response)
	go func() { held <- report("1", first.Value("revision").Str, "") }()
	policy := admin.Do(post, dataPolicies, `{"name":"cards","obfuscation":"All","datasets":["*"],"fields":["card"]}`).Expect(200)
	Equal(t, "the policy's impact", policy.Pick("impact.processors"), `[{"id":"`+id+`","name":"far","type":"PROCESSOR"}]`)
	Equal(t, "the news", (<-held).Pick("policies.#.datasets"), `[["`+source+`"]]`)

	failure := `,"failure":"no good","attempt":` + first.Pick("attempt")
	report("1", "", failure).Expect(200)
	shows(t, admin, path, "[deploymentState,lastError]", `["FAILED","no good"]`)
	Equal(t, "run after the failure", report("1", "", failure).Pick("run"), "false")
	admin.Do(put, path+"/start", "").Expect(200)
	Equal(t, "run after an old attempt's failure", report("1", "", failure+`,"leaving":true`).Pick("run"), "true")
	Equal(t, "after it left", admin.Get(path).Pick("[deploymentState,state.runnerStatus]"), `["PENDING",{}]`)
	Equal(t, "the failures", len(admin.Journal("type=processor.failed")), 1)

	admin.Do(post, streamsPath, processorBody("back", `,"paused":true`, copying, source, "copy")).Expect(200)
	Equal(t, "the note on a cycle", strings.Contains(admin.Get(streamsPath+"/back").Pick("notes"), "go round"), true)
	admin.Do(del, path, "").Expect(200)
	report("1", "", "").Refused(404, "does not exist")
}

func TestTheServersRunnersObeyPoliciesAndAReadOnlyEnvironment(t *testing.T) {
	kafka := newCluster(t)
	r := kafka.newRelay()
	r.send("1111")
	server, admin := kafka.serve()
	admin.Do(post, streamsPath, r.definition(`"runners":1`)).Expect(200)
	r.gives("1111")
	protect(admin, r.source, "Last-1", "card")
	r.send("2222")
	r.gives("*****2")

	server.Terminate()
	r.send("3333")
	Check(t, os.WriteFile(filepath.Join(server.Dir, "loupe.yaml"), []byte(kafka.config("readOnly: true")), 0o600))
	admin = server.Restart().Admin()
	shows(t, admin, r.path(), "[deploymentState,state.runnerStatus,counts.read,lag,throughput.read]", `["STOPPED",{},2,1,0]`)
	Equal(t, "what a worker is told", admin.Do(post, r.path()+"/workers", `{"worker":"w"}`).Pick("run"), "false")
	admin.Do(put, r.path()+"/scale/2", "").Refused(403, "readOnly")
	admin.Do(del, r.path(), "").Refused(403, "readOnly")
}

func TestLostOffsetsAreNotGivenToATopicThatHasOnlyTheSameName(t *testing.T) {
	t.Parallel()
	kafka := startCluster(t, kfake.MaxVersions(kversion.V3_9_0())) // whose commits name a topic, without its id
	source := kafka.newTopic(1)
	kafka.fill(source, 0, 3)
	_, admin := kafka.serve()
	const path = streamsPath + "/copier"
	group := admin.Do(post, streamsPath, processorBody("copier", "", copying, "copy", source)).Expect(200).Body
	shows(t, admin, path, "[counts.read,lag]", "[3,0]")
	admin.Do(put, path+"/stop", "").Expect(200)
	Eventually(t, "the journal's copy", func() bool { return len(admin.Journal("type=processor.offsets_saved")) > 0 })

	// The coordinator hears of the topic's deletion before the other brokers do.
	var refused, replaced, caughtUp atomic.Bool
	kafka.intercept(kmsg.OffsetCommit, func(request kmsg.Request) kmsg.Response {
		if caughtUp.Swap(replaced.Load()) { // one commit may be on its way
			return nil
		}
		refused.Store(true)
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		response.Topics = []kmsg.OffsetCommitResponseTopic{{
			Topic: source, Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.UnknownTopicOrPartition.Code}},
		}}
		return response
	})
	_, err := kafka.admin.DeleteGroup(t.Context(), group)
	Check(t, err)
	Eventually(t, "an attempt to give the offsets back", refused.Load)
	kafka.delete(source)
	kafka.create(source, 1, 3)
	kafka.fill(source, 0, 5)
	replaced.Store(true)

	admin.Do(put, path+"/start", "").Expect(200)
	shows(t, admin, path, "deploymentState", `"FAILED"`)
	if reason := admin.Get(path).Value("lastError").Str; !strings.Contains(reason, "has no offset in partition 0") {
		t.Errorf("the error is %q", reason)
	}
}
