package kafka

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go/protocol"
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
	// Admit, if set, is asked before so many bytes are allocated for the response. A refusal
	// gives a NoRoomError. It runs on another goroutine, which may outlast a Fetch that fails.
	Admit func(bytes int64) bool
}

// NoRoomError stands for a response that was not admitted.
type NoRoomError struct{ Bytes int64 }

func (e *NoRoomError) Error() string {
	return fmt.Sprintf("no room for a response of %d bytes", e.Bytes)
}

// ApiKey makes it a reply, so that the connection is kept.
func (*NoRoomError) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Buffer spares a reader from allocating each response. The zero Buffer is ready for use.
type Buffer struct{ bytes []byte }

// bufferedFetch tells the bridge where to put the response.
type bufferedFetch struct {
	*kmsg.FetchRequest
	buffer *Buffer
	admit  func(bytes int64) bool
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
	response, err := ask[*kmsg.FetchResponse](ctx, c, broker, bufferedFetch{request, cmp.Or(asked.Buffer, new(Buffer)), asked.Admit})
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
