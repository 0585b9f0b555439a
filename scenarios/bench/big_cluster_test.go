package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

var teams = []string{"billing", "fleet", "identity", "search", "warehouse"}

func teamTopic(n int) string { return fmt.Sprintf("%s.order-events.%05d", teams[n%len(teams)], n) }
func teamGroup(n int) string { return fmt.Sprintf("%s-order-service-%05d", teams[n%len(teams)], n) }

// bigCluster has topics that are each read by one group.
type bigCluster struct {
	b          *testing.B
	address    string
	client     *kgo.Client
	partitions int32       // of each topic
	members    []bigMember // one for each topic
	end        int64       // of every partition
}

type bigMember struct {
	id         string // empty if the group has none
	generation int32
}

func newBigCluster(b *testing.B, address string, topics int, partitions int32) *bigCluster {
	client, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MaxBufferedRecords(1<<20),
		kgo.ProducerBatchCompression(kgo.NoCompression()))
	Check(b, err)
	b.Cleanup(client.Close)
	c := &bigCluster{b: b, address: address, client: client, partitions: partitions, members: make([]bigMember, topics)}
	names := make([]string, topics)
	for n := range names {
		names[n], c.members[n].generation = teamTopic(n), -1
	}
	created, err := kadm.NewClient(client).CreateTopics(b.Context(), partitions, 1, nil, names...)
	Check(b, errors.Join(err, created.Error()))
	return c
}

func (c *bigCluster) forEachGroup(call func(ctx context.Context, n int) error) {
	const callers = 16
	var wg sync.WaitGroup
	failures := make([]error, callers)
	for caller := range callers {
		wg.Go(func() {
			for n := caller; n < len(c.members) && failures[caller] == nil; n += callers {
				failures[caller] = call(c.b.Context(), n)
			}
		})
	}
	wg.Wait()
	Check(c.b, errors.Join(failures...))
}

// join gives each group a member, which has all of its topic.
func (c *bigCluster) join() {
	c.forEachGroup(func(ctx context.Context, n int) error {
		instance, subscription := new("pod-0"), kmsg.ConsumerMemberMetadata{Topics: []string{teamTopic(n)}}
		joined, err := (&kmsg.JoinGroupRequest{
			Group: teamGroup(n), InstanceID: instance, ProtocolType: "consumer",
			SessionTimeoutMillis: int32(longestSession.Milliseconds()), RebalanceTimeoutMillis: int32(longestSession.Milliseconds()),
			Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}},
		}).RequestWith(ctx, c.client)
		if err != nil {
			return err
		}
		c.members[n] = bigMember{joined.MemberID, joined.Generation}
		assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: teamTopic(n)}}}
		for p := range c.partitions {
			assignment.Topics[0].Partitions = append(assignment.Topics[0].Partitions, p)
		}
		synced, err := (&kmsg.SyncGroupRequest{
			Group: teamGroup(n), InstanceID: instance, MemberID: joined.MemberID, Generation: joined.Generation,
			ProtocolType: joined.ProtocolType, Protocol: joined.Protocol,
			GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment.AppendTo(nil)}},
		}).RequestWith(ctx, c.client)
		if err != nil {
			return err
		}
		return errors.Join(kerr.ErrorForCode(joined.ErrorCode), kerr.ErrorForCode(synced.ErrorCode))
	})
}

// move writes records to every partition, and has every group commit some of them, at random, and never all.
func (c *bigCluster) move(records int64) {
	var all []*kgo.Record
	for n := range c.members {
		topic := teamTopic(n)
		for i := range int32(records) * c.partitions {
			all = append(all, &kgo.Record{Topic: topic, Partition: i % c.partitions, Value: []byte("record")})
		}
	}
	Check(c.b, c.client.ProduceSync(c.b.Context(), all...).FirstErr())
	c.end += records
	c.commit(func() int64 { return c.end - 1 - rand.Int64N(records) })
}

func (c *bigCluster) commit(offset func() int64) {
	topics, err := kadm.NewClient(c.client).ListTopics(c.b.Context())
	Check(c.b, err)
	c.forEachGroup(func(ctx context.Context, n int) error {
		topic := kmsg.OffsetCommitRequestTopic{Topic: teamTopic(n), TopicID: topics[teamTopic(n)].ID}
		for p := range c.partitions {
			topic.Partitions = append(topic.Partitions, kmsg.OffsetCommitRequestTopicPartition{Partition: p, Offset: offset(), LeaderEpoch: -1})
		}
		response, err := (&kmsg.OffsetCommitRequest{
			Group: teamGroup(n), MemberID: c.members[n].id, Generation: c.members[n].generation, Topics: []kmsg.OffsetCommitRequestTopic{topic},
		}).RequestWith(ctx, c.client)
		if err != nil {
			return err
		}
		for _, p := range response.Topics[0].Partitions {
			err = errors.Join(err, kerr.ErrorForCode(p.ErrorCode))
		}
		return err
	})
}
