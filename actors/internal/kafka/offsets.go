package kafka

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Edge names a place in a partition's log.
type Edge struct {
	timestamp int64
	isolation int8
}

const readCommitted = 1

// The edges of a log.
var (
	Earliest   = Edge{timestamp: -2}
	Latest     = Edge{timestamp: -1}                           // the high watermark
	LastStable = Edge{timestamp: -1, isolation: readCommitted} // where the first open transaction begins
)

// Since is the first record whose timestamp is at least millis, which must be positive.
// If there is none, its offset is NoneSince.
func Since(millis int64) Edge { return Edge{timestamp: millis} }

// NoneSince is past any offset that a log can reach.
const NoneSince = math.MaxInt64

// Offset is an offset, or the reason why it is unknown.
type Offset struct {
	At  int64 // valid only if Err is nil
	Err error
}

// Offsets finds an edge of every partition of topics, with one request per leader.
// The result has an entry for each partition.
func (c *Client) Offsets(ctx context.Context, topics []Topic, edge Edge) map[TopicPartition]Offset {
	return c.OffsetsAt(ctx, topics, func(string) Edge { return edge })
}

// OffsetsAt is Offsets with an edge for each topic. LastStable does not mix with the others.
func (c *Client) OffsetsAt(ctx context.Context, topics []Topic, edgeOf func(topic string) Edge) map[TopicPartition]Offset {
	offsets := make(map[TopicPartition]Offset)
	for i, found := range c.offsetsInOrder(ctx, topics, edgeOf) {
		for j, offset := range found {
			offsets[TopicPartition{topics[i].Name, topics[i].Partitions[j].ID}] = offset
		}
	}
	return offsets
}

// OffsetsInOrder is Offsets with the result laid out as the topics and their partitions are.
func (c *Client) OffsetsInOrder(ctx context.Context, topics []Topic, edge Edge) [][]Offset {
	return c.offsetsInOrder(ctx, topics, func(string) Edge { return edge })
}

// slot is a partition's place among some topics.
type slot struct{ topic, partition int32 }

func (c *Client) offsetsInOrder(ctx context.Context, topics []Topic, edgeOf func(topic string) Edge) [][]Offset {
	offsets, byLeader := make([][]Offset, len(topics)), make(map[int32][]slot)
	for i, t := range topics {
		offsets[i] = make([]Offset, len(t.Partitions))
		for j, p := range t.Partitions {
			if offsets[i][j].Err = p.Err; p.Err == nil {
				byLeader[p.Leader] = append(byLeader[p.Leader], slot{int32(i), int32(j)})
			}
		}
	}
	PerBroker(byLeader, func(leader int32, slots []slot) map[slot]struct{} {
		answers, err := c.offsetsFrom(ctx, leader, topics, slots, edgeOf)
		for _, at := range slots { // no two leaders share one
			t := &topics[at.topic]
			offsets[at.topic][at.partition] = offsetAmong(answers[t.Name], t.Partitions[at.partition].ID, edgeOf(t.Name), err)
		}
		return nil
	})
	return offsets
}

type listedOffset = kmsg.ListOffsetsResponseTopicPartition

// offsetsFrom expects each topic's slots to be adjacent. Its answers are in order of partition.
func (c *Client) offsetsFrom(ctx context.Context, leader int32, topics []Topic, slots []slot, edgeOf func(string) Edge) (map[string][]listedOffset, error) {
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = edgeOf(topics[slots[0].topic].Name).isolation
	request.Topics = make([]kmsg.ListOffsetsRequestTopic, 0, min(len(slots), len(topics)))
	wanted, first := make([]kmsg.ListOffsetsRequestTopicPartition, len(slots)), 0
	for i, at := range slots {
		t := &topics[at.topic]
		wanted[i].Default()
		wanted[i].Partition, wanted[i].Timestamp = t.Partitions[at.partition].ID, edgeOf(t.Name).timestamp
		if i+1 == len(slots) || slots[i+1].topic != at.topic {
			request.Topics, first = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: t.Name, Partitions: wanted[first : i+1]}), i+1
		}
	}
	response, err := ask[*kmsg.ListOffsetsResponse](ctx, c, leader, request)
	if err != nil {
		return nil, err
	}
	answers := make(map[string][]listedOffset, len(response.Topics))
	for _, t := range response.Topics {
		listed := append(t.Partitions, answers[t.Topic]...) // a topic may come in parts
		slices.SortFunc(listed, func(a, b listedOffset) int { return cmp.Compare(a.Partition, b.Partition) })
		answers[t.Topic] = listed
	}
	return answers, nil
}

func offsetAmong(listed []listedOffset, partition int32, edge Edge, err error) Offset {
	i, answered := sort.Find(len(listed), func(i int) int { return cmp.Compare(partition, listed[i].Partition) })
	if !answered {
		return Offset{Err: orUnanswered(err)}
	}
	at, code := listed[i].Offset, listed[i].ErrorCode
	if at < 0 && edge.timestamp > 0 {
		at = NoneSince
	}
	if code == 0 && at < 0 {
		return Offset{Err: errUnanswered}
	}
	return Offset{At: at, Err: ErrorFor(code, nil)}
}
