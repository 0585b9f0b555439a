//go:build real

package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

// estate has one of each thing that Loupe can change in Kafka. Their names begin with its prefix.
type estate struct {
	*cluster
	server *Server
	loupe  *Client

	prefix, user, tenant string
	topic, other, group  string
	outsideChange        string // the seq of one to the topic's configs, once there is one
}

const estateBroker, estateOverride = 3, "max.connections"

func newEstate(c *cluster) *estate {
	p := unique("estate") + "-"
	e := &estate{cluster: c, prefix: p, user: p + "loupe", tenant: p + "tenant", topic: p + "orders", other: p + "copies", group: p + "readers"}
	c.createLedByTheWrongBroker(e.topic)
	c.setConfig(e.topic, "retention.ms", "5000000")
	c.create(e.other, 1, 3)
	c.fill(e.topic, 0, 5)
	c.commit(e.group, e.topic, 2)
	c.commit(e.group, e.other, 0)
	c.allow(e.group, e.tenant)
	c.limit(e.tenant, "producer_byte_rate", 1000)
	c.override(estateOverride, "100000", estateBroker)
	Eventually(c.t, "the estate", func() bool { return strings.Contains(e.witness(), estateOverride+"=100000") })
	return e
}

// createLedByTheWrongBroker makes a partition that broker 1 leads, and that prefers broker 2.
func (c *cluster) createLedByTheWrongBroker(topic string) {
	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: topic, NumPartitions: -1, ReplicationFactor: -1,
		ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{1, 2, 3}}},
	}}
	_, err := create.RequestWith(c.t.Context(), c.client)
	Check(c.t, err)
	Becomes(c.t, "brokers that have the topic", func() int { return c.knownTo(topic) }, 3)
	moved, err := c.admin.AlterPartitionAssignments(c.t.Context(), kadm.AlterPartitionAssignmentsReq{topic: {0: {2, 1, 3}}})
	Check(c.t, errors.Join(err, moved.Error()))
}

// witness describes the estate as a super user's client sees it. What it cannot read yet is left out.
func (e *estate) witness() string {
	ctx, facts := e.t.Context(), []string(nil)
	note := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	overrides := func(resources kadm.ResourceConfigs, err error) {
		Check(e.t, err)
		for _, resource := range resources {
			for _, config := range resource.Configs {
				if config.Source == kmsg.ConfigSourceDynamicTopicConfig || config.Key == estateOverride {
					note("%s has %s=%s", resource.Name, config.Key, config.MaybeValue())
				}
			}
		}
	}
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, e.client)
	Check(e.t, err)
	for _, topic := range metadata.Topics {
		if name := *topic.Topic; strings.HasPrefix(name, e.prefix) {
			for _, p := range topic.Partitions {
				note("%s-%d is led by %d", name, p.Partition, p.Leader)
			}
		}
	}
	overrides(e.admin.DescribeTopicConfigs(ctx, e.topic))
	overrides(e.admin.DescribeBrokerConfigs(ctx, estateBroker))
	begins, _ := e.admin.ListStartOffsets(ctx, e.topic, e.other) // a deleted topic has none
	ends, _ := e.admin.ListEndOffsets(ctx, e.topic, e.other)
	ends.Each(func(end kadm.ListedOffset) {
		note("%s-%d spans %d to %d", end.Topic, end.Partition, begins[end.Topic][end.Partition].Offset, end.Offset)
	})
	groups, err := e.admin.ListGroups(ctx)
	Check(e.t, err)
	for _, group := range groups.Groups() {
		if strings.HasPrefix(group, e.prefix) {
			commits, _ := e.admin.FetchOffsets(ctx, group) // it may have gone since
			commits.Each(func(c kadm.OffsetResponse) { note("%s is at %d in %s-%d", group, c.At, c.Topic, c.Partition) })
		}
	}
	acls, err := e.admin.DescribeACLs(ctx, kadm.NewACLs().AnyResource().Allow("User:"+e.tenant).AllowHosts().Operations().ResourcePatternType(kadm.ACLPatternAny))
	Check(e.t, err)
	for _, acl := range acls[0].Described {
		note("%s may %s %s", acl.Principal, acl.Operation, acl.Name)
	}
	quotas, err := e.admin.DescribeClientQuotas(ctx, true, []kadm.DescribeClientQuotaComponent{{Type: "user", MatchName: &e.tenant}})
	Check(e.t, err)
	for _, quota := range quotas {
		note("%s is held to %v", e.tenant, quota.Values)
	}
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

const describeCluster, describeClusterConfigs = "Describe on the cluster", "DescribeConfigs on the cluster"

func needs(acl string) string { return "Loupe needs the ACL " + acl }

func on(operation, topic string) string { return fmt.Sprintf("%s on topic %q", operation, topic) }

// kafkaChange is one way to change Kafka through Loupe.
type kafkaChange struct {
	name  string
	needs string // the ACL
	reads string // the ACL for a setting that it reads first, if any
	// failure is the kind of event that tells of a refusal. There is none if a rehearsal meets it.
	failure string
	try     func() (refusal string)
}

// changes can all be made, in this order.
func (e *estate) changes() []kafkaChange {
	call := func(method, path, body string) func() string {
		return func() string {
			r := e.loupe.Do(method, path, body)
			if r.Status >= 300 && r.Status != 403 {
				e.t.Errorf("%s %s: got %d", method, path, r.Status)
			}
			return r.Value("error").Str
		}
	}
	sql := func(format string, args ...any) func() string {
		return func() string { return e.loupe.Query(fmt.Sprintf(format, args...)).Error.Get("error").Str }
	}
	publish := func() string {
		reply := e.loupe.Dial(clientSocket+unique("client")).Request("PUBLISH", `{"topic":"`+e.topic+`","value":"{\"n\":7}"}`)
		if reply.Get("type").Str == "SUCCESS" {
			return ""
		}
		return reply.Get("content").Str
	}
	importing := func() string {
		if p := transfer(e.t, e.server, written(e.t, "topics/t.yml", "name: "+e.prefix+"imported"), "import"); p.Code != 0 {
			return p.Out + p.Err
		}
		return ""
	}
	// A processor that is created must also run, and then goes with all that it has made.
	processor := func(name, sql, target string) func() string {
		return func() string {
			if refusal := call(post, streamsPath, processorBody(name, `,"appId":"`+e.prefix+name+`"`, sql, target, e.topic))(); refusal != "" {
				return refusal
			}
			shows(e.t, e.loupe, streamsPath+"/"+name, "lag", "0")
			e.committedValues(target, 1)
			return call(del, streamsPath+"/"+name, "")()
		}
	}
	var (
		configs, readsConfigs = "/api/configs/topics/" + e.topic, on("DescribeConfigs", e.topic)
		broker, quota         = fmt.Sprint("/api/configs/brokers/", estateBroker), "/api/quotas/users/" + e.tenant
		onGroup               = func(operation, group string) string { return fmt.Sprintf("%s on group %q", operation, group) }
		acl                   = func(operation string) string {
			return aclBody("Group", e.group, "", "User:"+e.tenant, "Allow", operation)
		}
		all []kafkaChange
	)
	const alterCluster, alterClusterConfigs = "Alter on the cluster", "AlterConfigs on the cluster"
	if e.outsideChange != "" {
		all = append(all, kafkaChange{"a revert", on("AlterConfigs", e.topic), "", "topic", call(post, revertPath(e.outsideChange), "")})
	}
	return append(all, []kafkaChange{
		{"a new topic", on("Create", e.prefix+"new"), "", "topic", call(post, "/api/topics", creation(e.prefix+"new"))},
		{"an override", on("AlterConfigs", e.topic), readsConfigs, "topic", call(put, configs, setting("segment.ms", "7000000"))},
		{"an override's removal", on("AlterConfigs", e.topic), readsConfigs, "topic", call(del, configs, `["retention.ms"]`)},
		{"an election", alterCluster, "", "broker", call(post, "/api/v1/kafka/partitions/elect", fmt.Sprintf(`{"partitions":[{"topic":%q}]}`, e.topic))},
		{"CREATE TABLE", on("Create", e.prefix+"table"), "", "topic", sql("CREATE TABLE `%stable`", e.prefix)},
		{"INSERT", on("Write", e.topic), "", "records", sql("INSERT INTO `%s` (n) VALUES (6)", e.topic)},
		{"publishing", on("Write", e.topic), "", "records", publish},
		{"a copying processor", on("Write", e.other), "", "processor", processor("copier", copying, e.other)},
		{"a processor with state", on("Create", e.prefix+"totals"), "", "", processor("totaller", strings.Replace(totalling, "team", "n", 1), e.prefix+"totals")},
		{"a reset", onGroup("Read", e.group), "", "offsets", call(put, partitionResetPath(e.group, e.topic, 0), `{"type":"end"}`)},
		{"a poll by another application", onGroup("Read", e.prefix+"app"), "", "", call(get, application{e.loupe, e.prefix + "app", e.topic}.path("poll")+"?from=earliest", "")},
		{"deleting offsets", onGroup("Delete", e.group), "", "offsets", call(del, consumerPath(e.group)+"/offsets/topics/"+e.other, "")},
		{"deleting a group", onGroup("Delete", e.group), "", "offsets", call(del, consumerPath(e.group), "")},
		{"deleting records", on("Delete", e.topic), "", "topic", call(del, "/api/topics/"+e.topic+"/0/1", "")},
		{"TRUNCATE", on("Delete", e.topic), "", "topic", sql("TRUNCATE TABLE `%s`", e.topic)},
		{"more partitions", on("Alter", e.topic), "", "topic", call(put, "/api/v1/kafka/topics/"+e.topic+"/partitions", `{"partitions":2}`)},
		{"a new ACL", alterCluster, describeCluster, "acl", call(put, "/api/acl", acl("Delete"))},
		{"an ACL's deletion", alterCluster, describeCluster, "acl", call(del, "/api/acl", acl("Read"))},
		{"a quota", alterClusterConfigs, describeClusterConfigs, "quota", call(put, quota, `{"producer_byte_rate":2000}`)},
		{"a quota's removal", alterClusterConfigs, describeClusterConfigs, "quota", call(del, quota, `["producer_byte_rate"]`)},
		{"a broker's override", alterClusterConfigs, describeClusterConfigs, "broker", call(put, broker, `{"`+estateOverride+`":100001}`)},
		{"its removal", alterClusterConfigs, describeClusterConfigs, "broker", call(del, broker, `["`+estateOverride+`"]`)},
		{"an import", on("Create", e.prefix+"imported"), "DescribeConfigs on topic", "", importing},
		{"a topic's deletion", on("Delete", e.topic), "", "topic", call(del, "/api/topics/"+e.topic, "")},
	}...)
}
