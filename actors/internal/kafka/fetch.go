package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// FetchFrom says where to read a partition.
type FetchFrom struct {
	TopicPartition
	TopicID  TopicID
	Offset   int64
	MaxBytes int32
}

// Fetch reads committed record batches from one broker, without waiting for new ones.
// The broker fills the partitions in order until maxBytes is spent, and only the first with
// data may exceed its limit; the others come back empty if their next batch does not fit.
// Pass each partition's ErrorCode to ErrorFor. A partition may be named only once.
func (c *Client) Fetch(ctx context.Context, broker int32, maxBytes int32, from []FetchFrom) (map[TopicPartition]*kmsg.FetchResponseTopicPartition, error) {
	request := kmsg.NewPtrFetchRequest()
	request.MaxBytes = maxBytes
	request.IsolationLevel = readCommitted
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
	response, err := ask[*kmsg.FetchResponse](ctx, c, broker, request)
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
