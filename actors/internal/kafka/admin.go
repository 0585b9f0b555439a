package kafka

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// No call in this file is sent again if it may have taken effect. An error proves that nothing
// changed only if it has a Refused method that says so. With validateOnly, Kafka checks a change
// and does not make it.

// brokerDefault asks for the broker's own partition count or replication factor.
const brokerDefault = -1

// CreateTopic creates a topic. Zero partitions or replication means the broker's default.
// It returns the counts that Kafka chose, or zeros if Kafka does not say.
func (c *Client) CreateTopic(ctx context.Context, name string, partitions int32, replication int16, configs map[string]string, validateOnly bool) (int32, int16, error) {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: brokerDefault, ReplicationFactor: brokerDefault}
	if partitions > 0 {
		topic.NumPartitions = partitions
	}
	if replication > 0 {
		topic.ReplicationFactor = replication
	}
	for _, key := range slices.Sorted(maps.Keys(configs)) {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: new(configs[key])})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics, request.TimeoutMillis = []kmsg.CreateTopicsRequestTopic{topic}, c.brokerPatience()
	request.ValidateOnly = validateOnly
	var (
		response *kmsg.CreateTopicsResponse
		err      error
	)
	_ = c.Persist(ctx, func() error { // this refusal proves that nothing changed, and soon passes
		if response, err = tellController[*kmsg.CreateTopicsResponse](ctx, c, request); err == nil && slices.ContainsFunc(response.Topics, stillBeingDeleted) {
			return message.Unavailable
		}
		return nil
	})
	if err != nil {
		return 0, 0, err
	} else if len(response.Topics) == 0 {
		return 0, 0, errUnanswered
	}
	t := response.Topics[0]
	if err = ErrorFor(t.ErrorCode, t.ErrorMessage); !stillBeingDeleted(t) {
		err = alreadySoIf(kerr.TopicAlreadyExists, err)
	}
	return max(t.NumPartitions, 0), max(t.ReplicationFactor, 0), Needing(err, OnTopic(kmsg.ACLOperationCreate, name))
}

// AlterTopicConfigs sets some overrides and removes some, all or none. It leaves the others as they are.
func (c *Client) AlterTopicConfigs(ctx context.Context, name string, set map[string]string, remove []string, validateOnly bool) error {
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name, Configs: configEdits(set, remove)}}
	request.ValidateOnly = validateOnly
	response, err := tellController[*kmsg.IncrementalAlterConfigsResponse](ctx, c, request)
	if err != nil {
		return err
	}
	for _, r := range response.Resources {
		return Needing(ErrorFor(r.ErrorCode, r.ErrorMessage), OnTopic(kmsg.ACLOperationAlterConfigs, name))
	}
	return errUnanswered
}

func configEdits[Value ~string](set map[string]Value, remove []string) (edits []kmsg.IncrementalAlterConfigsRequestResourceConfig) {
	for _, key := range slices.Sorted(maps.Keys(set)) {
		edits = append(edits, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: key, Op: kmsg.IncrementalAlterConfigOpSet, Value: new(string(set[key]))})
	}
	for _, key := range remove {
		edits = append(edits, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: key, Op: kmsg.IncrementalAlterConfigOpDelete})
	}
	return edits
}

// GrowTopic raises a topic's partition count to total.
func (c *Client) GrowTopic(ctx context.Context, name string, total int32, validateOnly bool) error {
	admin, err := c.admin(ctx)
	if err != nil {
		return err
	}
	response, err := admin.CreatePartitions(ctx, &kafkago.CreatePartitionsRequest{
		Topics: []kafkago.TopicPartitionsConfig{{Name: name, Count: total}}, ValidateOnly: validateOnly,
	})
	if err != nil {
		return err
	}
	// The code alone also stands for a count that is too low or too high.
	if err = outcomeFor(name, response.Errors); err != nil && strings.Contains(err.Error(), "Topic already has") {
		err = alreadySoIf(kerr.InvalidPartitions, err)
	}
	return Needing(err, OnTopic(kmsg.ACLOperationAlter, name))
}

// DeleteTopic deletes a topic.
func (c *Client) DeleteTopic(ctx context.Context, name string) error {
	admin, err := c.admin(ctx)
	if err != nil {
		return err
	}
	response, err := admin.DeleteTopics(ctx, &kafkago.DeleteTopicsRequest{Topics: []string{name}})
	if err != nil {
		return err
	}
	return Needing(alreadySoIf(kerr.UnknownTopicOrPartition, outcomeFor(name, response.Errors)), OnTopic(kmsg.ACLOperationDelete, name))
}

// DeleteRecords deletes a partition's records below offset.
func (c *Client) DeleteRecords(ctx context.Context, topic string, partition Partition, offset int64) error {
	address, err := c.address(partition.Leader)
	if err != nil {
		return unsentError{err}
	}
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.TimeoutMillis = c.brokerPatience()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: partition.ID, Offset: offset}},
	}}
	response, err := sendOnce[*kmsg.DeleteRecordsResponse](ctx, c, address, request)
	if err != nil {
		return err
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			return Needing(ErrorFor(p.ErrorCode, nil), OnTopic(kmsg.ACLOperationDelete, topic))
		}
	}
	return errUnanswered
}

// brokerPatience is short enough that the broker gives up, and says so, before we do.
func (c *Client) brokerPatience() int32 { return int32(c.timeout.Milliseconds() / 2) }

// controllerTries is how often to ask who takes changes. A KRaft cluster names a random broker
// each time, so asking again gets past one that is frozen.
const controllerTries = 8

// controller finds the broker that takes changes, and proves that it answers just now.
func (c *Client) controller(ctx context.Context) (address string, err error) {
	silent := make(map[int32]bool)
	for range controllerTries {
		metadata, metadataErr := c.Topics(ctx, nil)
		if metadataErr != nil {
			return "", unsentError{metadataErr}
		} else if silent[metadata.Controller] {
			continue
		}
		if address, err = c.address(metadata.Controller); err != nil {
			return "", unsentError{message.Unavailable.Errorf("the cluster has no controller")}
		}
		promptly, cancel := context.WithTimeout(ctx, c.prompt())
		_, err = askAt[*kmsg.MetadataResponse](promptly, c, address, metadataRequest([]string{}))
		if cancel(); err == nil {
			return address, nil
		}
		silent[metadata.Controller] = true
	}
	return "", unsentError{err}
}

func tellController[R kmsg.Response](ctx context.Context, c *Client, request kmsg.Request) (R, error) {
	address, err := c.controller(ctx)
	if err != nil {
		var none R
		return none, err
	}
	return sendOnce[R](ctx, c, address, request)
}

func (c *Client) admin(ctx context.Context) (*kafkago.Client, error) {
	address, err := c.controller(ctx)
	if err != nil {
		return nil, err
	}
	return &kafkago.Client{Addr: kafkago.TCP(address), Transport: direct{c}, Timeout: c.timeout}, nil
}

func outcomeFor(name string, outcomes map[string]error) error {
	err, answered := outcomes[name]
	if !answered {
		return errUnanswered
	}
	return fromKafkaGo(err)
}

// MaxStringBytes is the longest name or value that a request can carry.
const MaxStringBytes = math.MaxInt16
