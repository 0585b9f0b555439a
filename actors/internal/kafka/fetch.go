package kafka

import (
	"cmp"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// FetchFrom says where to read a partition.
type FetchFrom struct {
	TopicPartition
	TopicID  TopicID
	Offset   int64
	MaxBytes int32
}

// FetchRequest says what to read from one broker. A partition may be named only once.
type FetchRequest struct {
	From     []FetchFrom
	MaxBytes int32
	Wait     time.Duration // how long the broker may wait for records if it has none
	// Buffer, if set, receives the response, which is then valid only until its next use.
	Buffer *Buffer
}

// Buffer spares a reader from allocating each response. The zero Buffer is ready for use.
type Buffer struct{ bytes []byte }

// Size returns how many bytes it holds on to.
func (b *Buffer) Size() int64 { return int64(cap(b.bytes)) }

// bufferedFetch tells the bridge where to put the response.
type bufferedFetch struct {
	*kmsg.FetchRequest
	buffer *Buffer
}

// Fetch reads committed record batches from one broker.
// The broker fills the partitions in order until MaxBytes is spent, and only the first with
// data may exceed its limit; the others come back empty if their next batch does not fit.
// Pass each partition's ErrorCode to ErrorFor.
func (c *Client) Fetch(ctx context.Context, broker int32, asked FetchRequest) (map[TopicPartition]*kmsg.FetchResponseTopicPartition, error) {
	request, from := kmsg.NewPtrFetchRequest(), asked.From
	request.MaxBytes = asked.MaxBytes
	request.IsolationLevel = readCommitted
	if asked.Wait > 0 {
		request.MinBytes, request.MaxWaitMillis = 1, min(int32(asked.Wait.Milliseconds()), c.brokerPatience())
	}
	names := make(map[TopicID]string)
	for i, f := range from {
		if i == 0 || f.Topic != from[i-1].Topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: f.Topic, TopicID: f.TopicID})
			names[f.TopicID] = f.Topic
		}
		wanted := kmsg.NewFetchRequestTopicPartition()
		wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = f.Partition, f.Offset, f.MaxBytes
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, wanted)
	}
	response, err := ask[*kmsg.FetchResponse](ctx, c, broker, bufferedFetch{request, cmp.Or(asked.Buffer, new(Buffer))})
	if err != nil {
		return nil, err
	}
	if err := ErrorFor(response.ErrorCode, nil); err != nil {
		return nil, err
	}
	fetched := make(map[TopicPartition]*kmsg.FetchResponseTopicPartition, len(from))
	for _, t := range response.Topics {
		name := t.Topic
		if name == "" { // newer responses give only the id
			name = names[t.TopicID]
		}
		for i := range t.Partitions {
			fetched[TopicPartition{name, t.Partitions[i].Partition}] = &t.Partitions[i]
		}
	}
	return fetched, nil
}
