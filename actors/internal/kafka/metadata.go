package kafka

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// Metadata is one broker's picture of the cluster.
type Metadata struct {
	ClusterID  string
	Controller int32
	Brokers    []Broker
	Topics     []Topic
}

// Broker is a live broker.
type Broker struct {
	ID   int32
	Host string
	Port int32
	Rack string
}

// Address returns host:port.
func (b Broker) Address() string { return net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))) }

// TopicID tells a topic from an earlier one of the same name. It is zero before Kafka 2.8.
type TopicID [16]byte

// String spells the id as Kafka's tools do, and a zero id as nothing.
func (id TopicID) String() string {
	if id == (TopicID{}) {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// Topic is a topic's layout.
type Topic struct {
	Name       string
	ID         TopicID
	Internal   bool
	Partitions []Partition // in order of ID
	Err        error       // if set, only Name is valid; NotFound means that the topic is absent
}

// Partition says where a partition lives.
type Partition struct {
	ID       int32
	Leader   int32 // valid only if Err is nil
	Replicas []int32
	InSync   []int32
	Err      error // set if it has no leader
}

// TopicPartition names a partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Everything describes the brokers and all topics.
func (c *Client) Everything(ctx context.Context) (Metadata, error) {
	return c.metadata(ctx, nil)
}

// Topics describes the brokers and the named topics. It never creates one.
func (c *Client) Topics(ctx context.Context, names []string) (Metadata, error) {
	return c.metadata(ctx, append([]string{}, names...))
}

// Topic describes one topic, or fails with NotFound.
func (c *Client) Topic(ctx context.Context, name string) (Topic, error) {
	metadata, err := c.Topics(ctx, []string{name})
	if err != nil {
		return Topic{}, err
	}
	topic := metadata.topic(name)
	return topic, topic.Err
}

func (m Metadata) topic(name string) Topic {
	if i := slices.IndexFunc(m.Topics, func(t Topic) bool { return t.Name == name }); i >= 0 {
		return m.Topics[i]
	}
	return Topic{Name: name, Err: errUnanswered}
}

func (c *Client) metadata(ctx context.Context, names []string) (Metadata, error) {
	response, err := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request { return metadataRequest(names) })
	if err != nil {
		return Metadata{}, err
	}
	metadata, err := c.readMetadata(response)
	if err == nil {
		c.learnBrokers(metadata.Brokers)
	}
	return metadata, err
}

// metadataRequest asks for all topics if names is nil.
func metadataRequest(names []string) kmsg.Request {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = false
	if names != nil {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(names))
		for i := range names {
			request.Topics[i].Topic = &names[i]
		}
	}
	return request
}

func (c *Client) readMetadata(response *kmsg.MetadataResponse) (Metadata, error) {
	if len(response.Brokers) == 0 {
		return Metadata{}, message.Unavailable.Errorf("Kafka reports no live brokers")
	}
	metadata := Metadata{ClusterID: text(response.ClusterID), Controller: response.ControllerID}
	if err := c.checkIdentity(metadata.ClusterID); err != nil {
		return Metadata{}, err
	}
	for _, b := range response.Brokers {
		metadata.Brokers = append(metadata.Brokers, Broker{ID: b.NodeID, Host: b.Host, Port: b.Port, Rack: text(b.Rack)})
	}
	slices.SortFunc(metadata.Brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	metadata.Topics = make([]Topic, len(response.Topics))
	for i, t := range response.Topics {
		metadata.Topics[i] = readTopic(t)
	}
	return metadata, nil
}

func readTopic(t kmsg.MetadataResponseTopic) Topic {
	topic := Topic{Name: text(t.Topic), ID: t.TopicID, Internal: t.IsInternal}
	if err := ErrorFor(t.ErrorCode, nil); errors.Is(err, message.NotFound) {
		return Topic{Name: topic.Name, Err: message.NoSuchTopic(topic.Name)}
	} else if err != nil {
		return Topic{Name: topic.Name, Err: fmt.Errorf("describe topic %q: %w", topic.Name, Needing(err, OnTopic(kmsg.ACLOperationDescribe, topic.Name)))}
	}
	topic.Partitions = make([]Partition, len(t.Partitions))
	for i, p := range t.Partitions {
		topic.Partitions[i] = Partition{ID: p.Partition, Leader: p.Leader, Replicas: p.Replicas, InSync: p.ISR}
		// A partition's own error code may only mean that a follower is down.
		if p.Leader < 0 {
			topic.Partitions[i].Err = errNoLeader
		}
	}
	slices.SortFunc(topic.Partitions, func(a, b Partition) int { return cmp.Compare(a.ID, b.ID) })
	return topic
}

var errNoLeader = message.Unavailable.Errorf("the partition has no leader")

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
