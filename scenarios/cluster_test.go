package scenarios

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

const (
	get  = http.MethodGet
	post = http.MethodPost
	put  = http.MethodPut
	del  = http.MethodDelete
)

// runTogether sets the default of -parallel. Scenarios mostly wait, so the cores are no guide.
func runTogether(scenarios int) {
	_ = flag.Set("test.parallel", strconv.Itoa(scenarios)) // the command line is parsed later, and wins
}

// cluster is Kafka as a scenario handles it, behind Loupe's back.
type cluster struct {
	backend
	t       *testing.T
	brokers []string
	client  *kgo.Client
	admin   *kadm.Client
}

func connect(t *testing.T, b backend, brokers []string) *cluster {
	c := &cluster{backend: b, t: t, brokers: brokers}
	c.client = c.newClient()
	c.admin = kadm.NewClient(c.client)
	return c
}

func (c *cluster) newClient(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(c.brokers...), kgo.MetadataMinAge(20*time.Millisecond), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))...)
	Check(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

const fastPolling = "pollInterval: 150ms\nstatusWindow: 2s\n"

func (c *cluster) config(more ...string) string {
	return fmt.Sprintf("brokers: %s\n%s%s", strings.Join(c.brokers, ","), fastPolling, strings.Join(more, "\n"))
}

// serve starts a Loupe for the cluster, and logs in as admin.
func (c *cluster) serve(config ...string) (*Server, *Client) {
	c.t.Helper()
	server := Serve(c.t, c.config(config...))
	return server, server.Admin()
}

const everyRole = `users:
  - {name: wanda, password: "` + Password + `", roles: [Write]}
  - {name: rita, password: "` + Password + `", roles: [Read]}
  - {name: nora, password: "` + Password + `", roles: [NoData]}`

var names atomic.Int64

// unique keeps apart the scenarios that share the real cluster.
func unique(name string) string { return fmt.Sprintf("%s-%04d", name, names.Add(1)) }

func (c *cluster) newTopic(partitions int32, configs ...string) string {
	c.t.Helper()
	name := unique("topic")
	c.create(name, partitions, 3, configs...)
	return name
}

// create returns once every broker knows the topic and its leaders serve. configs are keys and values in turn.
func (c *cluster) create(name string, partitions int32, replication int16, configs ...string) {
	c.t.Helper()
	settings := make(map[string]*string)
	for i := 0; i < len(configs); i += 2 {
		settings[configs[i]] = &configs[i+1]
	}
	Eventually(c.t, "ZooKeeper to let go of an earlier topic", func() bool {
		created, err := c.admin.CreateTopic(c.t.Context(), partitions, replication, settings, name)
		if strings.Contains(created.ErrMessage, "marked for deletion") {
			return false
		}
		Check(c.t, err)
		return true
	})
	Eventually(c.t, "the topic's leaders", func() bool {
		ends, err := c.admin.ListEndOffsets(c.t.Context(), name)
		return err == nil && ends.Error() == nil && len(ends[name]) == int(partitions) && c.knownTo(name) == len(c.brokers)
	})
}

func (c *cluster) metadata(topic string) *kmsg.MetadataRequest {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	return request
}

// knownTo counts the brokers that have the topic.
func (c *cluster) knownTo(topic string) (brokers int) {
	for _, broker := range c.client.SeedBrokers() {
		if response, err := c.metadata(topic).RequestWith(c.t.Context(), broker); err == nil && response.Topics[0].ErrorCode == 0 {
			brokers++
		}
	}
	return brokers
}

func (c *cluster) delete(topic string) {
	c.t.Helper()
	_, err := c.admin.DeleteTopic(c.t.Context(), topic)
	Check(c.t, err)
	Becomes(c.t, "brokers that have the topic", func() int { return c.knownTo(topic) }, 0)
	c.client.PurgeTopicsFromClient(topic)
}

func (c *cluster) setConfig(topic, key, value string) {
	c.t.Helper()
	responses, err := c.admin.AlterTopicConfigs(c.t.Context(), []kadm.AlterConfig{{Name: key, Value: &value}}, topic)
	Check(c.t, err)
	Check(c.t, responses[0].Err)
}

func (c *cluster) produce(records ...*kgo.Record) {
	c.t.Helper()
	Check(c.t, c.client.ProduceSync(c.t.Context(), records...).FirstErr())
}

func numbered(topic string, partition int32, count int) (records []*kgo.Record) {
	for n := range count {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: fmt.Appendf(nil, `{"n":%d}`, n)})
	}
	return records
}

func (c *cluster) fill(topic string, partition int32, count int) {
	c.t.Helper()
	c.produce(numbered(topic, partition, count)...)
}

// transaction writes values to partition 0, and returns the function that ends the transaction.
func (c *cluster) transaction(topic string, values ...string) (end func(kgo.TransactionEndTry)) {
	c.t.Helper()
	producer := c.newClient(kgo.TransactionalID(unique("transaction")))
	Check(c.t, producer.BeginTransaction())
	for _, value := range values {
		Check(c.t, producer.ProduceSync(c.t.Context(), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
	}
	return func(how kgo.TransactionEndTry) {
		c.t.Helper()
		before := c.end(topic)
		Check(c.t, producer.EndTransaction(c.t.Context(), how))
		Becomes(c.t, "the marker", func() int64 { return c.end(topic) }, before+1)
	}
}

// end is the high watermark of partition 0.
func (c *cluster) end(topic string) int64 {
	c.t.Helper()
	ends, err := c.admin.ListEndOffsets(c.t.Context(), topic)
	Check(c.t, errors.Join(err, ends.Error()))
	return ends[topic][0].Offset
}

// commit commits for a group with no members. The offsets are for partitions 0, 1 and so on.
func (c *cluster) commit(group, topic string, offsets ...int64) {
	c.t.Helper()
	var commits kadm.Offsets
	for partition, offset := range offsets {
		commits.AddOffset(topic, int32(partition), offset, -1)
	}
	Check(c.t, c.admin.CommitAllOffsets(c.t.Context(), group, commits))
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

// newestProtocol is that of KIP-848 if the brokers have it.
func (c *cluster) newestProtocol() string {
	if c.hasZooKeeper() {
		return "classic"
	}
	return "consumer"
}

// groupMember joins a classic group by hand, so that a scenario decides every commit.
type groupMember struct {
	*cluster
	group, id  string
	generation int32
}

func (c *cluster) join(group, protocolType string, metadata, assignment []byte) *groupMember {
	c.t.Helper()
	join := kmsg.NewPtrJoinGroupRequest()
	join.Group, join.ProtocolType, join.SessionTimeoutMillis, join.RebalanceTimeoutMillis = group, protocolType, 120_000, 1000
	join.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: "by-hand", Metadata: metadata}}
	joined, err := join.RequestWith(c.t.Context(), c.client)
	if err == nil && joined.ErrorCode == kerr.MemberIDRequired.Code {
		join.MemberID = joined.MemberID
		joined, err = join.RequestWith(c.t.Context(), c.client)
	}
	Check(c.t, err)
	Check(c.t, kerr.ErrorForCode(joined.ErrorCode))
	sync := kmsg.NewPtrSyncGroupRequest()
	sync.Group, sync.MemberID, sync.Generation, sync.ProtocolType, sync.Protocol = group, joined.MemberID, joined.Generation, &protocolType, joined.Protocol
	sync.GroupAssignment = []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment}}
	synced, err := sync.RequestWith(c.t.Context(), c.client)
	Check(c.t, err)
	Check(c.t, kerr.ErrorForCode(synced.ErrorCode))
	return &groupMember{cluster: c, group: group, id: joined.MemberID, generation: joined.Generation}
}

func (c *cluster) joinAsConsumer(group, topic string, partitions ...int32) *groupMember {
	c.t.Helper()
	metadata := kmsg.ConsumerMemberMetadata{Topics: []string{topic}}
	assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: topic, Partitions: partitions}}}
	return c.join(group, "consumer", metadata.AppendTo(nil), assignment.AppendTo(nil))
}

// commitAt commits partition 0.
func (m *groupMember) commitAt(topic string, offset int64) {
	m.t.Helper()
	metadata, err := m.metadata(topic).RequestWith(m.t.Context(), m.client)
	Check(m.t, err)
	partition := kmsg.NewOffsetCommitRequestTopicPartition()
	partition.Offset = offset
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = m.group, m.id, m.generation
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: topic, TopicID: metadata.Topics[0].TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{partition}}}
	response, err := request.RequestWith(m.t.Context(), m.client)
	Check(m.t, err)
	Check(m.t, kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode))
}

func (m *groupMember) leave() {
	m.t.Helper()
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group, request.Members = m.group, []kmsg.LeaveGroupRequestMember{{MemberID: m.id}}
	_, err := request.RequestWith(m.t.Context(), m.client)
	Check(m.t, err)
}

// layout is a topic as a witness other than Loupe sees it.
type layout struct {
	Partitions, Replication int
	Overrides               map[string]string
}

func groupPath(group string) string { return "/api/v1/consumers/" + url.PathEscape(group) }

// shows waits until a route's answer has want at a gjson path.
func shows(t *testing.T, c *Client, route, path, want string) {
	t.Helper()
	Becomes(t, route+" "+path, func() string { return c.Get(route).Pick(path) }, want)
}

// tells waits until a stream's events are these and no others.
func tells(t *testing.T, c *Client, stream string, want ...string) {
	t.Helper()
	Becomes(t, "the story of "+stream, func() []string { return c.Story(stream) }, want)
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	Check(t, err)
	return string(text)
}
