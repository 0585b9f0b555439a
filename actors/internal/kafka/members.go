package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// description is a group's state and members.
type description struct {
	state   string
	members []Member
	err     error
}

// describers holds the call for each group type. The classic call reports the others as dead.
var describers = map[string]func(context.Context, *Client, int32, []string) (map[string]description, error){
	ClassicGroup:  describeClassic,
	ConsumerGroup: describeConsumer,
	ShareGroup:    describeShare,
	StreamsGroup:  describeStreams,
}

func describeClassic(ctx context.Context, c *Client, broker int32, ids []string) (map[string]description, error) {
	request := kmsg.NewPtrDescribeGroupsRequest()
	request.Groups = ids
	response, err := ask[*kmsg.DescribeGroupsResponse](ctx, c, broker, request)
	if err != nil {
		return nil, err
	}
	described := make(map[string]description, len(ids))
	for _, g := range response.Groups {
		if g.ErrorCode == 0 && g.State == "Dead" { // how older brokers say "not found"
			g.ErrorCode = kerr.GroupIDNotFound.Code
		}
		d := description{state: g.State, err: ErrorFor(g.ErrorCode, g.ErrorMessage)}
		for _, m := range g.Members {
			member := Member{ID: m.MemberID, InstanceID: text(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost}
			// Other protocols, such as Connect's, have assignments of their own shape.
			var assignment kmsg.ConsumerMemberAssignment
			if g.ProtocolType == consumerProtocol && assignment.ReadFrom(m.MemberAssignment) == nil {
				for _, t := range assignment.Topics {
					member.assign(t.Topic, t.Partitions)
				}
			}
			d.members = append(d.members, member)
		}
		described[g.Group] = d
	}
	return described, nil
}

func describeConsumer(ctx context.Context, c *Client, broker int32, ids []string) (map[string]description, error) {
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = ids
	response, err := ask[*kmsg.ConsumerGroupDescribeResponse](ctx, c, broker, request)
	if err != nil {
		return nil, err
	}
	described := make(map[string]description, len(ids))
	for _, g := range response.Groups {
		d := description{state: g.State, err: ErrorFor(g.ErrorCode, g.ErrorMessage)}
		for _, m := range g.Members {
			member := Member{ID: m.MemberID, InstanceID: text(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost}
			member.assignedByID = make(map[TopicID][]int32)
			for _, t := range m.Assignment.TopicPartitions {
				member.assignedByID[t.TopicID] = t.Partitions
			}
			d.members = append(d.members, member)
		}
		described[g.Group] = d
	}
	return described, nil
}

func describeShare(ctx context.Context, c *Client, broker int32, ids []string) (map[string]description, error) {
	request := kmsg.NewPtrShareGroupDescribeRequest()
	request.GroupIDs = ids
	response, err := ask[*kmsg.ShareGroupDescribeResponse](ctx, c, broker, request)
	if err != nil {
		return nil, err
	}
	described := make(map[string]description, len(ids))
	for _, g := range response.Groups {
		d := description{state: g.GroupState, err: ErrorFor(g.ErrorCode, g.ErrorMessage)}
		for _, m := range g.Members {
			member := Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost, assignedByID: make(map[TopicID][]int32)}
			for _, t := range m.Assignment.TopicPartitions {
				member.assignedByID[t.TopicID] = t.Partitions
			}
			d.members = append(d.members, member)
		}
		described[g.GroupID] = d
	}
	return described, nil
}

// describeStreams leaves assignments out: they name tasks, and not partitions.
func describeStreams(ctx context.Context, c *Client, broker int32, ids []string) (map[string]description, error) {
	request := kmsg.NewPtrStreamsGroupDescribeRequest()
	request.Groups = ids
	response, err := ask[*kmsg.StreamsGroupDescribeResponse](ctx, c, broker, request)
	if err != nil {
		return nil, err
	}
	described := make(map[string]description, len(ids))
	for _, g := range response.Groups {
		d := description{state: g.State, err: ErrorFor(g.ErrorCode, g.ErrorMessage)}
		for _, m := range g.Members {
			d.members = append(d.members, Member{ID: m.MemberID, InstanceID: text(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost})
		}
		described[g.Group] = d
	}
	return described, nil
}

func (m *Member) assign(topic string, partitions []int32) {
	for _, p := range partitions {
		m.Assigned = append(m.Assigned, TopicPartition{topic, p})
	}
}
