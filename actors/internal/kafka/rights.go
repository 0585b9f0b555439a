package kafka

import (
	"context"
	"errors"
	"math"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// Allowed is what Kafka says that the user may do with one resource.
type Allowed int32

const operationsUnknown Allowed = math.MinInt32

// Lack is false if the broker is too old to say.
func (o Allowed) Lack(operation kmsg.ACLOperation) bool {
	return o != operationsUnknown && o&(1<<operation) == 0
}

// Rights holds the user's operations on everything that Kafka lets it see.
type Rights struct {
	Cluster        Allowed
	Topics, Groups map[string]Allowed // internal topics are left out
}

// Rights asks the brokers, and tries nothing out.
func (c *Client) Rights(ctx context.Context) (Rights, error) {
	rights := Rights{Cluster: operationsUnknown, Topics: make(map[string]Allowed)}
	if _, err := c.Topics(ctx, nil); err != nil {
		return rights, err
	}
	metadata, err := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		request := kmsg.NewPtrMetadataRequest()
		request.IncludeTopicAuthorizedOperations = true
		return request
	})
	if err != nil {
		return rights, err
	}
	for _, topic := range metadata.Topics {
		if !topic.IsInternal && topic.ErrorCode == 0 {
			rights.Topics[text(topic.Topic)] = Allowed(topic.AuthorizedOperations)
		}
	}
	cluster, err := askAny[*kmsg.DescribeClusterResponse](ctx, c, func() kmsg.Request {
		request := kmsg.NewPtrDescribeClusterRequest()
		request.IncludeClusterAuthorizedOperations = true
		return request
	})
	if err != nil && !errors.Is(err, message.Invalid) { // it came with Kafka 2.8
		return rights, err
	} else if err == nil && cluster.ErrorCode == 0 {
		rights.Cluster = Allowed(cluster.ClusterAuthorizedOperations)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	rights.Groups = PerBroker(c.knownBrokers(), func(id int32, _ Broker) map[string]Allowed { return c.groupRights(ctx, id) })
	return rights, nil
}

// groupRights has nothing for a broker that does not answer.
func (c *Client) groupRights(ctx context.Context, broker int32) map[string]Allowed {
	listed, err := ask[*kmsg.ListGroupsResponse](ctx, c, broker, kmsg.NewPtrListGroupsRequest())
	if err != nil || len(listed.Groups) == 0 {
		return nil
	}
	request := kmsg.NewPtrDescribeGroupsRequest()
	request.IncludeAuthorizedOperations = true
	for _, group := range listed.Groups {
		request.Groups = append(request.Groups, group.Group)
	}
	described, err := ask[*kmsg.DescribeGroupsResponse](ctx, c, broker, request)
	if err != nil {
		return nil
	}
	rights := make(map[string]Allowed)
	for _, group := range described.Groups {
		switch group.ErrorCode {
		case 0:
			rights[group.Group] = Allowed(group.AuthorizedOperations)
		case kerr.GroupAuthorizationFailed.Code:
			rights[group.Group] = 0
		default: // a group of a newer protocol
			rights[group.Group] = operationsUnknown
		}
	}
	return rights
}
