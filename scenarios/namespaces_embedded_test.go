//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

const ownTopic, hiddenTopic = "team-a.orders", "team-b.ledger"

// twoTeams is a cluster with a topic of each team, and a user who is confined to the first.
type twoTeams struct {
	kafka      *cluster
	server     *Server
	admin, ann *Client
}

func TestANamespaceConfinesWorkOnTheCluster(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	for _, topic := range []string{ownTopic, hiddenTopic} {
		kafka.create(topic, 1, 3)
		kafka.fill(topic, 0, 10)
		registry.register(topic+"-value", sr.TypeAvro, `"string"`)
	}
	kafka.commit("theirs", hiddenTopic, 1)
	kafka.commit("shared", hiddenTopic, 2)
	kafka.commit("shared", ownTopic, 10)
	server, admin := kafka.serve(registry.config())
	s := twoTeams{kafka, server, admin, confinedTo(t, server, "team-a.*")}
	// In this order, and not as subtests, because the clients report to t.
	for _, part := range []func(*testing.T){s.reads, s.brokers, s.groups, s.topics, s.requests, s.notes, s.acls, s.settings, s.collision} {
		part(t)
	}
	Equal(t, "the hidden topic", *kafka.witnessTopic(hiddenTopic), layout{1, 3, map[string]string{}})
	Equal(t, "the lags on it", []map[int64]int64{kafka.witnessLag("shared", hiddenTopic), kafka.witnessLag("theirs", hiddenTopic)}, []map[int64]int64{{0: 8}, {0: 9}})
}

// alike checks that a call is refused, and in the same words for a name that does not exist.
func (s twoTeams) alike(t *testing.T, status int, name, method, path, body string) {
	t.Helper()
	const absent = "team-b.absent"
	hidden := s.ann.Do(method, path, body).Expect(status)
	swap := strings.NewReplacer(name, absent).Replace
	Equal(t, method+" "+path, s.ann.Do(method, swap(path), swap(body)).Expect(status).Body, swap(hidden.Body))
}

func (s twoTeams) reads(t *testing.T) {
	for _, path := range []string{"/api/topics", "/api/v1/kafka/topics"} {
		Equal(t, path, s.ann.Get(path).Pick("#.topicName"), `["team-a.orders"]`)
	}
	Equal(t, "a page", s.ann.Get("/api/topics?page=1&pageSize=1").Pick("[totalCount,pagesAmount]"), "[1,1]")
	Equal(t, "the datasets", s.ann.Get("/api/v1/datasets").Pick("datasets.[totalCount,values.#.name]"), `[2,["team-a.orders","team-a.orders-value"]]`)
	for _, path := range []string{"/api/topics/", "/api/consumers/", "/api/v1/samples?topic=", "/api/v1/samples?group=shared&topic="} {
		s.ann.Get(path + ownTopic).Expect(200)
		s.alike(t, 403, hiddenTopic, "GET", path+hiddenTopic, "")
	}
	for _, path := range []string{"/api/configs/default/topics", "/api/configs/default/topics/keys", "/api/v1/cluster", "/api/config"} {
		s.ann.Get(path).Expect(200)
	}
	frame := s.ann.Open("/api/v1/events?samples=true").Until(func(f Frame) bool { return f.Data().Get("rates.#").Int() > 0 })
	Equal(t, "the sampled topics", frame.Data().Get(`[rates.#(topic!="team-a.orders")#,lags.#(topic!="team-a.orders")#]`).Raw, "[[],[]]")
	s.ann.Get("/api/logs/INFO").Refused(403, "ShowTopic")

	mixed := member(t, s.server, `{"namespaces":[{"wildcards":["team-*"],"permissions":["ShowTopic"]},{"wildcards":["team-a.*"],"permissions":["QueryTopic"]}]}`)
	Equal(t, "each row's permissions", mixed.Get("/api/v1/datasets").Pick("datasets.values.#.[permissions,consumers]"), `[[["QueryTopic","ShowTopic"]],[["ShowTopic"]]]`)
	Equal(t, "consumers without their permission", mixed.Get("/api/topics/"+ownTopic).Pick(`[consumers,consumersProblem]`),
		fmt.Sprintf(`[[],"user \"%s\" lacks the permission ViewKafkaConsumers"]`, mixed.Get("/api/auth").Value("user").Str))
	mixed.Do(del, "/api/topics/"+ownTopic, "").Refused(403, "DropTopic")
}

func (s twoTeams) brokers(t *testing.T) {
	const brokers, health, elect = "/api/v1/kafka/brokers", "/api/v1/kafka/partitions/health", "/api/v1/kafka/partitions/elect"
	sum := func(c *Client, field string) (total int64) {
		for _, value := range c.Get(brokers).Expect(200).Value("#." + field).Array() {
			total += value.Int()
		}
		return total
	}
	Equal(t, "leaders, replicas and partitions", []int64{sum(s.ann, "leaders"), sum(s.ann, "replicas"), s.ann.Get(health).Value("partitions").Int()}, []int64{1, 3, 1})
	if own, all := sum(s.ann, "usedBytes"), sum(s.admin, "usedBytes"); own == 0 || own >= all {
		t.Errorf("the namespace uses %d bytes of %d", own, all)
	}
	Equal(t, "elections of others", s.ann.Do(post, elect, "{}").Expect(200).Pick(`#(topic!="team-a.orders")#`), "[]")
	s.ann.Do(post, elect, `{"partitions":[{"topic":"team-a.orders"}]}`).Expect(200)
	s.alike(t, 403, hiddenTopic, post, elect, `{"partitions":[{"topic":"team-b.ledger"}]}`)
	s.ann.Get("/api/configs/brokers/0").Expect(200)
	s.ann.Do(put, "/api/configs/brokers", `{"log.retention.ms":"1"}`).Refused(403, "ShowTopic")
	s.ann.Do(del, "/api/configs/brokers/0", `["log.retention.ms"]`).Refused(403, "ShowTopic")
	s.ann.Do(post, brokers+"/9/decommission", "").Refused(403, "ShowTopic")
	s.ann.Do(post, "/api/v1/cluster/accept", `{"clusterId":"other"}`).Refused(403, "ShowTopic")
}

func (s twoTeams) groups(t *testing.T) {
	const summary, whole = "[status,totalLag,topicPartitionsCount]", "/api/consumers/shared/offsets"
	shows(t, s.admin, groupPath("shared"), summary, `["stopped",8,2]`)
	shows(t, s.ann, groupPath("shared"), "["+summary+",topics.#.topic,partitions.#.topic]", `[["ok",0,1],["team-a.orders"],["team-a.orders"]]`)
	Equal(t, "the groups", s.ann.Get("/api/consumers").Pick("#.[id,totalLag]"), `[["shared",0]]`)
	Equal(t, "the topic's consumers", s.ann.Get("/api/topics/"+ownTopic).Pick("consumers.#.[id,status]"), `[["shared","ok"]]`)
	s.alike(t, 404, "theirs", "GET", groupPath("theirs"), "")
	s.alike(t, 404, "theirs", del, consumerPath("theirs"), "")
	s.alike(t, 404, "theirs", put, consumerPath("theirs")+"/offsets", `{"type":"start","topics":["team-a.orders"]}`)
	s.alike(t, 403, hiddenTopic, put, whole, `{"type":"start","topics":["team-a.orders","team-b.ledger"]}`)
	s.alike(t, 403, hiddenTopic, put, partitionResetPath("shared", hiddenTopic, 0), `{"offset":0}`)
	s.alike(t, 403, hiddenTopic, del, whole+"/topics/"+hiddenTopic, "")

	const moves = "partitions.#.[topic,old,new]"
	Equal(t, "a reset", s.ann.Do(put, whole, `{"type":"start"}`).Pick(moves), `[["team-a.orders",10,0]]`)
	Equal(t, "one in a partition", s.ann.Do(put, partitionResetPath("shared", ownTopic, 0), `{"offset":3}`).Pick(moves), `[["team-a.orders",0,3]]`)
	Equal(t, "a deletion", s.ann.Do(del, consumerPath("shared"), "").Pick(moves), `[["team-a.orders",3,null]]`)
	s.ann.Get(groupPath("shared")).Expect(404)
	s.kafka.commit("ours", ownTopic, 1)
	s.ann.Do(del, consumerPath("ours"), "").Expect(200)
	Equal(t, "whether her own group is left", s.kafka.hasGroup("ours"), false)

	s.kafka.commit("busy", ownTopic, 1)
	s.kafka.joinAsConsumer("busy", hiddenTopic, 0)
	s.kafka.join("workers", "connect", nil, nil)
	shows(t, s.admin, groupPath("busy"), "members.#", "1")
	shows(t, s.admin, groupPath("workers"), "members.#", "1")
	Equal(t, "members on hidden topics, and groups on none", s.ann.Get("/api/consumers").Pick("#.[id,consumers]"), `[["busy",[]]]`)
}

func (s twoTeams) topics(t *testing.T) {
	const fresh = "team-a.fresh"
	for _, dry := range []string{"?dryRun=true", ""} {
		s.alike(t, 403, hiddenTopic, post, "/api/topics"+dry, creation(hiddenTopic))
	}
	s.ann.Do(post, "/api/topics", creation(fresh)).Expect(201)
	s.kafka.fill(fresh, 0, 2)
	for _, change := range [][3]string{
		{put, "/api/configs/topics/%s", setting("retention.ms", "86400000")},
		{put, "/api/topics/config/%s", setting("segment.ms", "86400000")},
		{del, "/api/configs/topics/%s", `["retention.ms"]`},
		{put, "/api/v1/kafka/topics/%s/partitions", `{"partitions":2}`},
		{del, "/api/topics/%s/0/1", ""},
		{del, "/api/topics/%s", ""},
	} {
		for _, dry := range []string{"?dryRun=true", ""} {
			s.ann.Do(change[0], fmt.Sprintf(change[1], fresh)+dry, change[2]).Expect(200)
			s.alike(t, 403, hiddenTopic, change[0], fmt.Sprintf(change[1], hiddenTopic)+dry, change[2])
		}
	}
}

func (s twoTeams) requests(t *testing.T) {
	const requests = "/api/v1/topic-requests"
	ask := func(c *Client, topic string) string {
		return c.Do(post, requests, fmt.Sprintf(`{"topicName":%q,"description":"Wanted"}`, topic)).Expect(201).Value("id").Str
	}
	theirs, good, bad, own := ask(s.admin, "team-b.asked"), ask(s.admin, "team-a.good"), ask(s.admin, "team-a.bad"), ask(s.ann, "team-a.own")
	Equal(t, "the requests", s.ann.Get(requests).Pick("#.topicName"), `["team-a.own","team-a.bad","team-a.good"]`)
	s.alike(t, 403, "team-b.asked", post, requests, creation("team-b.asked"))
	s.alike(t, 404, theirs, "GET", requests+"/"+theirs, "")
	for _, decision := range []string{"approve", "reject", "withdraw"} {
		s.alike(t, 404, theirs, post, requests+"/"+theirs+"/"+decision, `{"reason":"no"}`)
	}
	s.ann.Get(requests + "/" + good).Expect(200)
	s.ann.Do(post, requests+"/"+bad+"/reject", `{"reason":"no"}`).Expect(200)
	s.ann.Do(post, requests+"/"+own+"/withdraw", "").Expect(200)

	creator := member(t, s.server, `{"namespaces":[{"wildcards":["team-*"],"permissions":["ShowTopic"]},{"wildcards":["team-a.*"],"permissions":["CreateTopic"]}]}`)
	creator.Do(post, requests+"/"+theirs+"/approve", "").Refused(403, "CreateTopic")
	creator.Do(post, requests+"/"+good+"/approve", "").Expect(200)
	Equal(t, "the new topic's description", s.ann.Get("/api/topics/team-a.good").Pick("description"), `"Wanted"`)
}

func (s twoTeams) notes(t *testing.T) {
	const declaration = `{"topicName":"TOPIC","keyType":"STRING","valueType":"JSON"}`
	s.admin.Do(post, "/api/v1/metadata/topics", strings.Replace(declaration, "TOPIC", hiddenTopic, 1)).Expect(200)
	for _, call := range [][3]string{
		{post, "/api/v1/metadata/topics", declaration},
		{"GET", "/api/metadata/topics/TOPIC", ""},
		{"GET", "/api/metadata/topics/TOPIC?detect=true", ""},
		{del, "/api/metadata/topics/TOPIC", ""},
		{post, "/api/metadata/topics/TOPIC?keyType=STRING&valueType=JSON", ""},
		{put, "/api/v1/datasets/kafka/TOPIC/description", `{"description":"Ours"}`},
		{put, "/api/v1/datasets/kafka/TOPIC/tags", `{"tags":["ours"]}`},
		{put, "/api/v1/datasets/schema-registry/TOPIC-value/description", `{"description":"Ours"}`},
		{put, "/api/v1/datasets/schema-registry/TOPIC-value/tags", `{"tags":["ours"]}`},
	} {
		own, hidden := strings.NewReplacer("TOPIC", ownTopic).Replace, strings.NewReplacer("TOPIC", hiddenTopic).Replace
		s.ann.Do(call[0], own(call[1]), own(call[2])).Expect(200)
		s.alike(t, 403, hiddenTopic, call[0], hidden(call[1]), hidden(call[2]))
	}
	Equal(t, "the declarations", s.ann.Get("/api/metadata/topics").Pick("#.topicName"), `["team-a.orders"]`)
}

func (s twoTeams) acls(t *testing.T) {
	acl := func(kind, name, pattern string) string {
		return aclBody(kind, name, pattern, "User:app", "Allow", "Describe")
	}
	for _, beyond := range []string{
		acl("Topic", hiddenTopic, ""), acl("Topic", "*", ""), acl("Topic", "team-", "Prefixed"), acl("Topic", "team-a", "Prefixed"),
		acl("Cluster", "", ""), acl("Group", "*", ""), acl("Group", "team-b.billing", ""), acl("TransactionalId", "t", "Prefixed"),
	} {
		s.ann.Do(put, "/api/acl", beyond).Refused(403, "ShowTopic")
		absent := s.ann.Do(del, "/api/acl", beyond).Expect(403).Body
		s.admin.Do(put, "/api/acl", beyond).Expect(200)
		Equal(t, "the refusal once it exists", s.ann.Do(del, "/api/acl", beyond).Body, absent)
	}
	for _, within := range []string{acl("Topic", ownTopic, ""), acl("Topic", "team-a.", "Prefixed"), acl("Group", "team-a.billing", "")} {
		s.ann.Do(put, "/api/acl", within).Expect(200)
	}
	s.ann.Do(del, "/api/acl", acl("Topic", " "+ownTopic, "")).Expect(200)
	Equal(t, "the ACLs", s.ann.Get("/api/acl").Pick("#.resourceName"), `["kafka-cluster","*","team-a.billing","*","team-a."]`)
}

func (s twoTeams) settings(t *testing.T) {
	const policy, quota = "/api/v1/kafka/topic/policy", "/api/quotas/users/app"
	viewer, manager := member(t, s.server, `{"adminPermissions":["ViewKafkaSettings"]}`), member(t, s.server, `{"adminPermissions":["ManageKafkaSettings"]}`)
	for path, body := range map[string]string{policy: policyOfReplication(2), quota: `{"producer_byte_rate":1024}`} {
		viewer.Do(put, path, body).Refused(403, "ManageKafkaSettings")
		manager.Do(put, path, body).Expect(200)
	}
	viewer.Do(del, quota, "").Refused(403, "ManageKafkaSettings")
	viewer.Do(put, "/api/acl", aclBody("Cluster", "", "", "User:app", "Allow", "Alter")).Refused(403, "ManageKafkaSettings")
	Equal(t, "what a viewer sees",
		[]string{viewer.Get(policy).Pick("config.replication.min"), viewer.Get("/api/quotas").Pick("#.isAuthorized"), viewer.Get("/api/acl").Pick("#.resourceName")},
		[]string{"2", "[false]", `["kafka-cluster","*","*"]`})
	viewer.Get("/api/topics").Expect(403)
}

// collision answers as Kafka does; the embedded broker names no other topic.
func (s twoTeams) collision(t *testing.T) {
	const name, twin = "team-a.x", "team-a_x"
	s.kafka.intercept(kmsg.CreateTopics, func(request kmsg.Request) kmsg.Response {
		response := request.ResponseKind().(*kmsg.CreateTopicsResponse)
		refusal := kmsg.NewCreateTopicsResponseTopic()
		refusal.Topic, refusal.ErrorCode, refusal.ErrorMessage = name, kerr.InvalidTopicException.Code, new("Topic 'team-a.x' collides with existing topic: "+twin)
		response.Topics = append(response.Topics, refusal)
		return response
	})
	s.admin.Do(post, "/api/topics", creation(name)).Refused(422, twin)
	for _, answer := range []Response{
		s.ann.Do(post, "/api/topics", creation(name)), s.ann.Do(post, "/api/topics?dryRun=true", `{"topicName":"team-a.x"}`),
		s.ann.Do(post, "/api/v1/topic-requests", creation(name)), s.ann.Get("/api/v1/journal?stream=topic/" + name),
	} {
		if !strings.Contains(answer.Body, "collides") || strings.Contains(answer.Body, twin) {
			t.Errorf("want a collision that names no other topic, got %s", answer.Body)
		}
	}
}

func TestAUserOfAnotherEnvironmentLearnsNothingOfThisOne(t *testing.T) {
	production, staging := newCluster(t), startCluster(t)
	production.create("orders", 1, 3)
	staging.create(hiddenTopic, 3, 3)
	staging.spread(hiddenTopic)
	server := Serve(t, fastPolling+fmt.Sprintf("environments:\n- {name: production, brokers: %q}\n- {name: staging, brokers: %q}", production.brokers[0], staging.brokers[0]))
	tester := member(t, server, fmt.Sprintf(`{"environments":["stag*"],"namespaces":[{"wildcards":["*"],"permissions":%s}],"scopedPermissions":%s,
		"adminPermissions":["ManageKafkaSettings"]}`, everyTopicPermission, everyScopedPermission))

	Equal(t, "the environments", tester.Get("/api/v1/environments").Pick("#.name"), `["staging"]`)
	Equal(t, "the permissions in the first", tester.Get("/api/auth").Expect(200).Pick("permissions"), "[]")
	const facts = `[loupe\.environment,lenses\.kafka\.brokers,lenses\.sql\.execution\.mode]`
	Equal(t, "its config", tester.Get("/api/config").Pick(facts), `["","","IN_PROC"]`)
	Equal(t, "staging's", tester.In("staging").Get("/api/config").Pick(facts), fmt.Sprintf(`["staging","PLAINTEXT://%s","IN_PROC"]`, staging.brokers[0]))
	for _, path := range []string{"/api/topics", "/api/consumers", "/api/v1/cluster", "/api/acl", "/api/quotas", "/api/v1/kafka/brokers", "/api/v1/datasets", "/api/v1/topic-requests"} {
		tester.Get(path).Expect(403)
		tester.In("staging").Get(path).Expect(200)
	}
	tester.Do(post, "/api/topics", creation("new")).Expect(403)
	tester.In("staging").Do(post, "/api/topics", creation("new")).Expect(201)

	ann, bob := confinedTo(t, server, "team-a.*").In("staging"), confinedTo(t, server, "team-b.*").In("staging")
	staging.stopBroker(1)
	shows(t, bob, "/api/v1/cluster", "unavailable.partitions", "1")
	Equal(t, "the gaps in another namespace", ann.Get("/api/v1/cluster").Pick("unavailable.partitions"), "0")
}
