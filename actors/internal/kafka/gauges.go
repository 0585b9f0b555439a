package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

const metadataLog = "__cluster_metadata"

// HasController reports whether a controller is active. In KRaft, metadata names a random broker
// as the controller even when there is none, so it is believed only without DescribeQuorum.
func (c *Client) HasController(ctx context.Context) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := askAny[*kmsg.DescribeQuorumResponse](limited, c, quorumRequest)
	if err == nil {
		return readQuorum(response)
	}
	unsupported, held := errors.Is(err, message.Invalid), limited.Err() != nil
	if !unsupported && !held {
		return false, err
	}
	// A broker holds the question until it has a controller to pass it to. That differs from a
	// frozen cluster in that it still answers for itself.
	promptly, cancel := context.WithTimeout(ctx, c.prompt())
	defer cancel()
	metadata, err := c.Topics(promptly, nil)
	return unsupported && metadata.Controller >= 0, err
}

func quorumRequest() kmsg.Request {
	request := kmsg.NewPtrDescribeQuorumRequest()
	request.Topics = []kmsg.DescribeQuorumRequestTopic{{Topic: metadataLog, Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}}}
	return request
}

func readQuorum(response *kmsg.DescribeQuorumResponse) (led bool, err error) {
	if err = Needing(ErrorFor(response.ErrorCode, nil), onCluster(kmsg.ACLOperationDescribe)); err == nil {
		if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
			return false, errUnanswered
		}
		log := response.Topics[0].Partitions[0]
		led, err = log.LeaderID >= 0, ErrorFor(log.ErrorCode, nil)
	}
	if errors.Is(err, kerr.NotLeaderForPartition) || errors.Is(err, kerr.NotController) || errors.Is(err, kerr.RequestTimedOut) {
		return false, nil
	}
	return led, err
}

// Protocols asks every live broker afresh which requests it accepts. Two texts are equal if the
// answers are.
func (c *Client) Protocols(ctx context.Context) map[int32]message.Reading[string] {
	return PerBroker(c.knownBrokers(), func(id int32, b Broker) map[int32]message.Reading[string] {
		return map[int32]message.Reading[string]{id: message.Measured(c.protocol(ctx, b))}
	})
}

func (c *Client) protocol(ctx context.Context, b Broker) (string, error) {
	response, err := c.exchange(ctx, b.Address(), kmsg.NewPtrApiVersionsRequest())
	if connectionDied(err) {
		response, err = c.exchange(ctx, b.Address(), kmsg.NewPtrApiVersionsRequest())
	}
	if err != nil {
		return "", err
	}
	accepted := response.(*kmsg.ApiVersionsResponse)
	newest := make(map[kmsg.Key]int16)
	for _, key := range accepted.ApiKeys {
		newest[kmsg.Key(key.ApiKey)] = key.MaxVersion
	}
	// A plug-in decides whether a broker lists these, and not its release.
	maps.DeleteFunc(newest, func(key kmsg.Key, _ int16) bool {
		return key == kmsg.GetTelemetrySubscriptions || key == kmsg.PushTelemetry
	})
	return fmt.Sprint(newest), ErrorFor(accepted.ErrorCode, nil) // fmt sorts a map
}

// DiskBytes asks every live broker for the size of all its logs. It also sums them by topic,
// unless some broker did not say.
func (c *Client) DiskBytes(ctx context.Context) (brokers map[int32]message.Reading[int64], topics map[string]int64) {
	brokers, topics = make(map[int32]message.Reading[int64]), make(map[string]int64)
	whole := true
	for id, dirs := range c.LogDirs(ctx, message.Server) {
		brokers[id] = message.Measured(dirs.total())
		whole = whole && brokers[id].Known()
		for topic, bytes := range dirs.Topics {
			topics[topic] += bytes
		}
	}
	if !whole {
		return brokers, nil
	}
	return brokers, topics
}

func (l LogDirs) total() (bytes int64, err error) {
	if l.Err == nil && len(l.Dirs) == 0 { // which is how brokers before 3.2 refuse
		return 0, message.Forbidden.Errorf("Kafka listed no log directories; Loupe needs Describe on the cluster")
	}
	for _, dir := range l.Dirs {
		if dir.UsedBytes == nil {
			return 0, message.Unavailable.Errorf("log directory %s: %s", dir.Path, dir.Problem)
		}
		bytes += *dir.UsedBytes
	}
	return bytes, l.Err
}
