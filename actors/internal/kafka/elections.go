package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// LeaderOpinions asks every broker who leads the partitions of some topics. A partition that has
// no leader is left out.
func (c *Client) LeaderOpinions(ctx context.Context, topics []string) ([]map[TopicPartition]int32, error) {
	return canvass(ctx, c, func() kmsg.Request { return metadataRequest(append([]string{}, topics...)) },
		func(response *kmsg.MetadataResponse) (map[TopicPartition]int32, error) {
			metadata, err := c.readMetadata(response)
			leaders := make(map[TopicPartition]int32)
			for _, topic := range metadata.Topics {
				for _, p := range topic.Partitions {
					if p.Err == nil {
						leaders[TopicPartition{topic.Name, p.ID}] = p.Leader
					}
				}
			}
			return leaders, err
		})
}

// ElectPreferredLeaders hands partitions to their first replicas. It is sent once. The result has
// an entry for each partition, which is nil if it was handed over.
func (c *Client) ElectPreferredLeaders(ctx context.Context, partitions []TopicPartition) (map[TopicPartition]error, error) {
	outcomes, byTopic := make(map[TopicPartition]error), make(map[string][]int32)
	for _, p := range partitions {
		outcomes[p], byTopic[p.Topic] = errUnanswered, append(byTopic[p.Topic], p.Partition)
	}
	// Topics is never nil, which would mean all.
	request := &kmsg.ElectLeadersRequest{TimeoutMillis: c.brokerPatience(), Topics: []kmsg.ElectLeadersRequestTopic{}}
	for topic, ids := range byTopic {
		request.Topics = append(request.Topics, kmsg.ElectLeadersRequestTopic{Topic: topic, Partitions: ids})
	}
	response, err := tellController[*kmsg.ElectLeadersResponse](ctx, c, request)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			outcomes[TopicPartition{topic.Topic, p.Partition}] = Needing(ErrorFor(p.ErrorCode, p.ErrorMessage), onCluster(kmsg.ACLOperationAlter))
		}
	}
	return outcomes, Needing(ErrorFor(response.ErrorCode, nil), onCluster(kmsg.ACLOperationAlter))
}
