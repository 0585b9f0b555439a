package scenarios

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

func consumerPath(group string) string { return "/api/consumers/" + url.PathEscape(group) }

func partitionResetPath(group, topic string, partition int) string {
	return fmt.Sprintf("%s/offsets/topics/%s/partitions/%d", consumerPath(group), topic, partition)
}

const offsetMoves = "partitions.#.[old,new,note]"

// serveUnswept starts a Loupe that sweeps only once, so all that it learns later it has asked for.
func serveUnswept(kafka *cluster) (*Server, *Client) {
	server := Serve(kafka.t, "brokers: "+strings.Join(kafka.brokers, ",")+"\npollInterval: 1h\n"+everyRole)
	return server, server.Admin()
}

func TestOffsetsAreResetPreviewedAndJournalled(t *testing.T) {
	kafka := newCluster(t)
	topic, other, group := kafka.newTopic(2, "retention.ms", "-1"), kafka.newTopic(1), unique("dc-1/orders@100%")
	noon := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	for partition, count := range []int{10, 4} {
		records := numbered(topic, int32(partition), count)
		for i, record := range records {
			record.Timestamp = noon.Add(time.Duration(i) * time.Minute)
		}
		kafka.produce(records...)
	}
	kafka.fill(other, 0, 5)
	kafka.commit(group, topic, 7)
	kafka.commit(group, other, 2)
	server, admin := serveUnswept(kafka)
	wanda, whole, first := server.Login("wanda", Password), consumerPath(group)+"/offsets", partitionResetPath(group, topic, 0)
	atSix := fmt.Sprintf(`{"type":"timestamp","target":"2024-03-01T13:05:30+01:00","topics":[%q]}`, topic)

	for _, refused := range []struct {
		path, body string
		status     int
		cause      string
	}{
		{first, `{"offset":11}`, 400, "allows 0 to 10"},
		{first, `{"type":"absolute","offset":-100}`, 400, "allows 0 to 10"},
		{first, `{}`, 400, "type must be"},
		{first, `{"type":"end","offset":3}`, 400, "takes no offset"},
		{first, `{"type":"absolute","ofset":3}`, 400, `"offset"`},
		{partitionResetPath(group, topic, 2), `{"offset":0}`, 404, "no partition 2"},
		{consumerPath(group+"x") + "/offsets", `{"type":"start"}`, 404, "does not exist"},
		{whole, fmt.Sprintf(`{"type":"start","topics":[%q,"misspelt"]}`, topic), 404, `"misspelt"`},
		{whole, `{"type":"start","topics":[]}`, 400, "topics is empty"},
		{whole, `{"type":"timestamp","target":"2024-03-01T12:00:00"}`, 400, "zone"},
		{first, `{"type":"absolute","position":3}`, 400, `no field "position"`},
		{whole, `{"type":"start","partitions":[0]}`, 400, `no field "partitions"`},
		{whole, `{"type":"start","dryRun":true}`, 400, "dryRun"},
		{whole + "?dry=true", `{"type":"start"}`, 400, "no parameter"},
	} {
		wanda.Do(put, refused.path, refused.body).Refused(refused.status, refused.cause)
	}
	server.Login("rita", Password).Do(put, whole, atSix).Refused(403, "ManageKafkaConsumers")
	Equal(t, "the preview", wanda.Do(put, whole+"?dryRun=true", atSix).Pick("[dryRun,"+offsetMoves+"]"), `[true,[[7,6],[null,4,"fell_back_to_end"]]]`)
	Equal(t, "a reset to where it is", wanda.Do(put, first, `{"offset":7}`).Pick(offsetMoves), `[[7,7]]`)
	Equal(t, "the journal so far", admin.Story("offsets/"+group), []string{})

	// Lenses' Go client leaves slashes as they are.
	unescaped := strings.ReplaceAll(first, "%2F", "/")
	for _, step := range []struct {
		path, body, moves, commits string
		lags                       map[int64]int64
	}{
		{whole, atSix, `[[7,6],[null,4,"fell_back_to_end"]]`, "[6,4,2]", map[int64]int64{0: 4, 1: 0}},
		{unescaped, `{"type":"absolute"}`, `[[6,0]]`, "[0,4,2]", map[int64]int64{0: 10, 1: 0}},
		{first, `{"type":"end","offset":-100}`, `[[0,10]]`, "[10,4,2]", map[int64]int64{0: 0, 1: 0}},
		{first, `{"offset":"3"}`, `[[10,3]]`, "[3,4,2]", map[int64]int64{0: 7, 1: 0}},
		{whole, `{"type":"START"}`, `[[3,0],[4,0],[2,0]]`, "[0,0,0]", map[int64]int64{0: 10, 1: 4}},
		{whole, `{"type":"end"}`, `[[0,10],[0,4],[0,5]]`, "[10,4,5]", map[int64]int64{0: 0, 1: 0}},
	} {
		Equal(t, step.body, wanda.Do(put, step.path, step.body).Expect(200).Pick(offsetMoves), step.moves)
		Equal(t, "the next read", admin.Get(groupPath(group)).Pick("partitions.#.offset"), step.commits)
		Equal(t, "the witness's lag", kafka.witnessLag(group, topic), step.lags)
	}
	commits, err := kafka.admin.FetchOffsets(t.Context(), group)
	Check(t, err)
	Equal(t, "the leader epoch", commits[topic][0].LeaderEpoch, -1)
	Equal(t, "the first outcome", admin.Journal("type=offsets.reset&user=wanda")[0].Get("[user,topics,data.before,data.after]").Raw,
		fmt.Sprintf(`["wanda",[%[1]q],{%[1]q:{"0":7}},{%[1]q:{"0":6,"1":4}}]`, topic))
	audit := admin.Get("/api/audit").Value(`#(resourceName=="` + group + `")#`).Array()
	Equal(t, "audit entries", len(audit), 6)
	Equal(t, "the newest", []string{audit[0].Get("change").Str, audit[0].Get("resourceName").Str, audit[0].Get("content").Map()["previous."+other+":0"].Str},
		[]string{"UPDATE", group, "0"})
}

func TestGroupWithMembersOfAnyProtocolCannotBeChanged(t *testing.T) {
	kafka := newCluster(t)
	topic, dropped := kafka.newTopic(1), kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	classic, modern, workers := unique("classic"), unique("modern"), unique("workers")
	kafka.commit(classic, dropped, 0)
	kafka.commit(classic, topic, 1)
	kafka.commit(modern, topic, 1)
	_, admin := serveUnswept(kafka) // which saw no members
	stopClassic, stopModern := kafka.consume("classic", classic, topic), kafka.consume(kafka.newestProtocol(), modern, topic)
	kafka.join(workers, "connect", []byte{0, 1}, []byte{0, 1})
	for _, group := range []string{classic, modern} {
		Becomes(t, "the consumer's commit", func() int64 {
			commits, _ := kafka.admin.FetchOffsets(t.Context(), group)
			return commits[topic][0].At
		}, 5)
		admin.Do(del, consumerPath(group)+"/offsets/topics/"+topic+"?dryRun=true", "").Refused(409, "live members")
	}
	for _, group := range []string{classic, modern, workers} {
		admin.Do(put, consumerPath(group)+"/offsets", `{"type":"start"}`).Refused(409, "live members")
		admin.Do(put, partitionResetPath(group, topic, 0)+"?dryRun=true", `{"offset":2}`).Refused(409, "live members")
		admin.Do(del, consumerPath(group), "").Refused(409, "live members")
	}
	Equal(t, "requests", len(admin.Journal("type=offsets.change_requested")), 0)
	Equal(t, "a topic that it no longer reads", admin.Do(del, consumerPath(classic)+"/offsets/topics/"+dropped, "").Expect(200).Pick(offsetMoves), "[[0,null]]")

	stopClassic()
	stopModern()
	for group, protocol := range map[string]string{classic: "classic", modern: kafka.newestProtocol()} {
		Becomes(t, "the reset", func() int { return admin.Do(put, partitionResetPath(group, topic, 0), `{"offset":2}`).Status }, 200)
		Equal(t, "where a "+protocol+" consumer resumes", kafka.firstValueRead(protocol, group, topic), `{"n":2}`)
	}
}

func TestGroupAndItsOffsetsAreDeletedOnceAndByTheCaller(t *testing.T) {
	kafka := newCluster(t)
	topic, other, group := kafka.newTopic(2), kafka.newTopic(1), unique("old/one")
	kafka.fill(topic, 0, 5)
	kafka.commit(group, topic, 5, 0)
	kafka.commit(group, other, 0)
	_, admin := kafka.serve()
	tells(t, admin, "group/"+group, "group.discovered by loupe")
	inTopic := consumerPath(group) + "/offsets/topics/" + topic

	_, frozen := kafka.serve("readOnly: true")
	frozen.Do(del, consumerPath(group), "").Refused(403, "read-only")
	frozen.Do(del, inTopic+"?dryRun", "").Expect(200)
	Equal(t, "the group's preview", admin.Do(del, consumerPath(group)+"?dryRun=true", "").Pick(offsetMoves), "[[5,null],[0,null],[0,null]]")
	Equal(t, "the topic's preview", admin.Do(del, inTopic+"?dryRun=true", "").Pick(offsetMoves), "[[5,null],[0,null]]")
	Equal(t, "the deletion", admin.Do(del, inTopic, "").Pick(offsetMoves), "[[5,null],[0,null]]")
	Equal(t, "what is left", admin.Get(groupPath(group)).Pick("topics.#.topic"), fmt.Sprintf("[%q]", other))
	Equal(t, "the topic's readers", admin.Get("/api/consumers/"+topic).Body, "[]")
	Equal(t, "the witness's lag", kafka.witnessLag(group, topic), map[int64]int64{})
	admin.Do(del, inTopic, "").Refused(404, "no offsets")

	admin.Do(del, consumerPath(group), "").Expect(200)
	admin.Get(groupPath(group)).Refused(404, "does not exist")
	admin.Do(del, consumerPath(group), "").Refused(404, "does not exist")
	admin.AwaitSweeps(3)
	Equal(t, "the changes", admin.Story("offsets/"+group),
		[]string{"offsets.change_requested by admin", "offsets.deleted by admin", "offsets.change_requested by admin", "offsets.group_deleted by admin"})
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(resourceName=="`+group+`")#.[type,change]`), `[["CONSUMER_GROUP","REMOVE"],["CONSUMER_OFFSETS","REMOVE"]]`)

	kafka.commit(group, other, 0)
	tells(t, admin, "group/"+group, "group.discovered by loupe", "group.discovered by loupe")

	odd := unique("заказы [a%2Fb] + c")
	kafka.commit(odd, topic, 5)
	Equal(t, "a reset of "+odd, admin.In("default").Do(put, partitionResetPath(odd, topic, 0), `{"offset":1}`).Pick(offsetMoves), "[[5,1]]")
	Equal(t, "its deletion", admin.Do(del, consumerPath(odd), "").Pick(offsetMoves), "[[1,null]]")
}
