//go:build real

package scenarios

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

var oldKafka = flag.Bool("old-kafka", false, "run on Kafka 3.9 with ZooKeeper")

// oldKafkaLacks lists the only scenarios that are left out there.
var oldKafkaLacks = map[string]string{
	"TestGroupOfTheNewProtocolShowsItsMembersAndLag":             "the consumer protocol of KIP-848",
	"TestLostQuorumAndTheLeadersThatItMovesAreRaisedAndResolved": "a quorum of controllers",
}

func (c *cluster) hasZooKeeper() bool { return *oldKafka }

// newOldCluster is newClusterToBreak for what only a cluster with ZooKeeper can show.
func newOldCluster(t *testing.T) *cluster {
	if !*oldKafka {
		t.Skip("task test:long:old-kafka runs it")
	}
	return newClusterToBreak(t)
}

func (c *cluster) controller() int32 {
	c.t.Helper()
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}).RequestWith(c.t.Context(), c.client)
	Check(c.t, err)
	return metadata.ControllerID
}

// blamedOnOthers lists the outside changes and the unknown outcomes on streams that hold some text.
func blamedOnOthers(admin *Client, text string) (events []string) {
	for _, e := range admin.Journal("") {
		if strings.Contains(e.Get("stream").Str, text) && (e.Get("user").Str == "external" || strings.HasSuffix(e.Get("type").Str, "unknown")) {
			events = append(events, e.Raw)
		}
	}
	return events
}

// Brokers hear of each change through ZooKeeper or the controller, some time after it is acknowledged.
func TestOnZooKeeperACallerSeesItsChangesAndNoneComesBackAsAnothers(t *testing.T) {
	_, admin := newOldCluster(t).serve()
	awaitBaselines(t, admin, kafkaScopes)
	name := unique("hasty")
	topic, quota, acl := "/api/topics/"+name, "/api/quotas/users/"+name, aclBody("Group", name, "", "User:"+name, "Allow", "Read")
	sees := func(route, path, want string) {
		t.Helper()
		for range 3 { // whichever broker answers
			Equal(t, route+" "+path, admin.Get(route).Expect(200).Pick(path), want)
		}
	}
	listedACL, listedQuota := fmt.Sprintf(`#(resourceName==%q)#|#`, name), fmt.Sprintf(`#(entityName==%q)#.properties.producer_byte_rate`, name)
	for round := range 4 {
		value := strconv.Itoa(7000000 + round)
		admin.Do(post, "/api/topics", creation(name)).Expect(201)
		answers(t, admin, "INSERT INTO `%s` (n) VALUES (1)", name)
		admin.Do(put, "/api/configs/topics/"+name, setting("retention.ms", value)).Expect(200)
		admin.Do(put, "/api/v1/kafka/topics/"+name+"/partitions", `{"partitions":4}`).Expect(200)
		sees(topic, "[partitions,totalMessages,"+configOf("retention.ms", "value")+"]", `[4,1,["`+value+`"]]`)
		Equal(t, "the records", len(answers(t, admin, "SELECT * FROM `%s`", name)), 1)

		admin.Do(put, "/api/acl", acl).Expect(200)
		sees("/api/acl", listedACL, "1")
		admin.Do(del, "/api/acl", acl).Expect(200)
		sees("/api/acl", listedACL, "0")

		admin.Do(put, quota, `{"producer_byte_rate":`+value+`}`).Expect(200)
		sees("/api/quotas", listedQuota, `["`+value+`"]`)
		admin.Do(del, quota, `["producer_byte_rate"]`).Expect(200)
		sees("/api/quotas", listedQuota, "[]")

		for _, broker := range []string{"/api/configs/brokers", "/api/configs/brokers/2"} {
			admin.Do(put, broker, `{"message.max.bytes":`+value+`}`).Expect(200)
			sees("/api/configs/brokers/2", `message\.max\.bytes`, `"`+value+`"`)
			admin.Do(del, broker, `["message.max.bytes"]`).Expect(200)
			sees("/api/configs/brokers/2", `message\.max\.bytes`, `"1048588"`)
		}

		admin.Do(del, topic, "").Expect(200)
		admin.Get(topic).Expect(404)
	}
	awaitPatrols(admin)
	Equal(t, "changes blamed on others", append(blamedOnOthers(admin, name), blamedOnOthers(admin, "broker/")...), nil)
}

func TestOnZooKeeperChangesFollowTheControllerToAnotherBroker(t *testing.T) {
	kafka := newOldCluster(t)
	doomed, born, first := kafka.newTopic(3), unique("born"), kafka.controller()
	_, admin := kafka.serve()
	shows(t, admin, alertSettings+"1007", "isAvailable", "true")
	opens(t, admin, "1007")

	kafka.stopBroker(first)
	Becomes(t, "a creation", func() int {
		r := admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"partitions":1,"replication":2}`, born))
		if r.Status != 201 {
			r.Expect(503)
		}
		return r.Status
	}, 201)
	Eventually(t, "another controller", func() bool { now := kafka.controller(); return now != first && now > 0 })
	opens(t, admin, "1007")

	// The controller cannot finish a deletion until every replica's broker is back.
	admin.Do(del, "/api/topics/"+doomed, "").Expect(200)
	admin.Do(post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"replication":2}`, doomed)).Refused(400, "marked for deletion")
	kafka.startBroker(first)
	awaitPatrols(admin)
	tells(t, admin, "topic/"+doomed, "topic.baselined by loupe", "topic.change_requested by admin", "topic.deleted by admin",
		"topic.change_requested by admin", "topic.change_failed by admin")
	Equal(t, "changes blamed on others", blamedOnOthers(admin, born), nil)
}

// A broker reads configs and quotas from ZooKeeper on one of its few request threads, and waits there for as long as it takes.
func TestOnZooKeeperItsOutageIsRaisedAndTheBrokersKeepServing(t *testing.T) {
	zooKeeper := kafka.ZooKeeper()
	kafka := newOldCluster(t)
	topic, group := kafka.newTopic(3, "retention.ms", "5000000"), unique("steady")
	kafka.commit(group, topic, 0, 0, 0)
	_, admin := kafka.serve("timeout: 3s", "zookeeper: "+zooKeeper.Address())
	awaitBaselines(t, admin, kafkaScopes)
	shows(t, admin, servicesPath, "zookeeper.status", `"up"`)

	Check(t, zooKeeper.Kill())
	t.Cleanup(func() { Check(t, zooKeeper.Start(context.Background())) })
	alerted(t, admin, "1001", "raised "+zooKeeper.Address())
	awaitPatrols(admin)
	for partition := range int32(3) {
		kafka.kcat("a\n", "-P", "-t", topic, "-p", fmt.Sprint(partition), "-X", "message.timeout.ms=20000")
	}
	shows(t, admin, groupPath(group), "[stale,partitions.#.lag]", "[false,[1,1,1]]")
	shows(t, admin, "/api/topics/"+topic, "[totalMessages,"+configOf("retention.ms", "value")+"]", `[3,["5000000"]]`)
	Equal(t, "a query's rows", len(answers(t, admin, "SELECT * FROM `%s`", topic)), 3)
	admin.Get("/api/quotas").Refused(503, "ZooKeeper")
	admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "1")).Refused(503, "ZooKeeper")

	Check(t, zooKeeper.Start(t.Context()))
	alerted(t, admin, "1001", "raised "+zooKeeper.Address(), "resolved "+zooKeeper.Address())
	Becomes(t, "a change", func() int {
		return admin.Do(put, "/api/configs/topics/"+topic, setting("retention.ms", "6000000")).Status
	}, 200)
	awaitPatrols(admin)
	Equal(t, "changes blamed on others", blamedOnOthers(admin, ""), nil)
}
