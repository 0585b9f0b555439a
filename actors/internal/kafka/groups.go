package kafka

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// The group types that Loupe can describe. Others are listed with their state only.
const (
	ClassicGroup  = "classic"
	ConsumerGroup = "consumer" // KIP-848
	ShareGroup    = "share"
	StreamsGroup  = "streams"
)

const consumerProtocol = "consumer"

// Group is a group of any protocol.
type Group struct {
	ID           string
	Coordinator  int32
	Type         string
	ProtocolType string // what a classic group coordinates: consumer, connect...
	State        string // as Kafka spells it
	Members      []Member
	Commits      map[TopicPartition]int64
	// CommitMetadata has an entry only where a commit has some.
	CommitMetadata map[TopicPartition]string
	// Err means that members and commits are unknown. NotFound means that the group is absent.
	Err error
}

// Active reports whether the group has members, even if it is of a type that cannot list them.
func (g Group) Active() bool {
	return len(g.Members) > 0 || g.State != "" && g.State != "Empty" && g.State != "Dead"
}

// NameTopics completes the assignments that name these topics only by their ids.
func (g Group) NameTopics(topics []Topic) {
	g.nameTopics(namesByID(topics))
}

func namesByID(topics []Topic) map[TopicID]string {
	names := make(map[TopicID]string, len(topics))
	for _, t := range topics {
		names[t.ID] = t.Name
	}
	return names
}

func (g Group) nameTopics(names map[TopicID]string) {
	for i := range g.Members {
		for id, partitions := range g.Members[i].assignedByID {
			if name, ok := names[id]; ok {
				g.Members[i].assign(name, partitions)
			}
		}
	}
}

// Reads reports whether a member has been given a partition of the topic.
func (g Group) Reads(topic Topic) bool {
	for _, m := range g.Members {
		for _, name := range m.Assigned {
			if name.Topic == topic.Name {
				return true
			}
		}
		if len(m.assignedByID[topic.ID]) > 0 {
			return true
		}
	}
	return false
}

// Member is one client in a group.
type Member struct {
	ID, InstanceID, ClientID, Host string
	Assigned                       []TopicPartition

	assignedByID map[TopicID][]int32 // the newer protocols may leave the names out
}

// Groups describes every group and its commits, with a few requests per broker. Any of the
// expected groups that no broker lists is asked for by name, so each is in the result.
// The error says that some broker's list is missing; the groups are valid all the same.
func (c *Client) Groups(ctx context.Context, topics []Topic, expected []string) (map[string]Group, error) {
	listings := PerBroker(c.knownBrokers(), func(broker int32, _ Broker) map[int32]listing {
		return map[int32]listing{broker: c.groupsAt(ctx, broker, func(string) bool { return true })}
	})
	groups, names := make(map[string]Group), namesByID(topics)
	var incomplete error
	for _, listed := range listings {
		incomplete = errors.Join(incomplete, listed.err)
		for id, group := range listed.groups {
			group.nameTopics(names)
			if other, twice := groups[id]; twice {
				groups[id] = reconcile(other, *group)
			} else {
				groups[id] = *group
			}
		}
	}
	var missing []string
	for _, id := range expected {
		if _, listed := groups[id]; !listed {
			missing = append(missing, id)
		}
	}
	for id, err := range c.explainMissing(ctx, missing, listings) {
		groups[id] = Group{ID: id, Err: err}
	}
	return groups, incomplete
}

// reconcile is for a group that two brokers list. Its coordinator has moved, and the old one may not know yet.
func reconcile(a, b Group) Group {
	switch {
	case errors.Is(a.Err, kerr.NotCoordinator):
		return b
	case errors.Is(b.Err, kerr.NotCoordinator), a.Err != nil:
		return a
	case b.Err != nil:
		return b
	case !maps.Equal(a.Commits, b.Commits):
		a.Err = message.Unavailable.Errorf("brokers %d and %d both claim the group, with different commits", a.Coordinator, b.Coordinator)
	}
	return a
}

type listing struct {
	groups map[string]*Group
	err    error
}

// groupsAt relies on a broker listing exactly the groups that it coordinates.
func (c *Client) groupsAt(ctx context.Context, broker int32, wanted func(id string) bool) listing {
	response, err := ask[*kmsg.ListGroupsResponse](ctx, c, broker, kmsg.NewPtrListGroupsRequest())
	if err == nil {
		err = ErrorFor(response.ErrorCode, nil)
	}
	if err != nil {
		return listing{err: err}
	}
	groups := make(map[string]*Group, len(response.Groups))
	byType := make(map[string][]string)
	for _, listed := range response.Groups {
		if !wanted(listed.Group) {
			continue
		}
		group := &Group{
			ID: listed.Group, Coordinator: broker, Type: strings.ToLower(listed.GroupType),
			ProtocolType: listed.ProtocolType, State: listed.GroupState,
		}
		if group.Type == "" {
			group.Type = ClassicGroup
		}
		groups[group.ID] = group
		byType[group.Type] = append(byType[group.Type], group.ID)
	}
	var committing []string
	for groupType, ids := range byType {
		if describe, ok := describers[groupType]; ok {
			described, err := describe(ctx, c, broker, ids)
			for _, id := range ids {
				groups[id].complete(described, err)
			}
		}
		if groupType != ShareGroup {
			committing = append(committing, ids...)
		}
	}
	for id, fetched := range c.commits(ctx, broker, committing, false) {
		if group := groups[id]; group != nil && group.Err == nil {
			group.Commits, group.CommitMetadata = fetched.offsets, fetched.metadata
			// A type that we do not know may keep no offsets at all.
			if _, known := describers[group.Type]; known || !errors.Is(fetched.err, message.NotFound) {
				group.Err = fetched.err
			}
		}
	}
	for _, group := range groups {
		if errors.Is(group.Err, message.NotFound) {
			// It was listed a moment ago, and may only have switched protocol.
			group.Err = message.Unavailable.Errorf("the group changed while it was read")
		}
	}
	return listing{groups: groups}
}

func (g *Group) complete(described map[string]description, err error) {
	d, answered := described[g.ID]
	if !answered {
		g.Err = orUnanswered(err)
		return
	}
	if g.Err = Needing(d.err, OnGroup(kmsg.ACLOperationDescribe, g.ID)); d.err == nil {
		g.State, g.Members = d.state, d.members
	}
}

// explainMissing says why each group is not listed. It is absent only if its coordinator
// gave a whole list and does not know the name.
func (c *Client) explainMissing(ctx context.Context, ids []string, listings map[int32]listing) map[string]error {
	reasons := make(map[string]error, len(ids))
	byCoordinator := make(map[int32][]string)
	for id, found := range c.coordinators(ctx, ids) {
		listed, asked := listings[found.broker]
		switch {
		case found.err != nil:
			reasons[id] = Needing(found.err, OnGroup(kmsg.ACLOperationDescribe, id))
		case !asked || listed.err != nil:
			reasons[id] = orUnanswered(listed.err)
		default:
			byCoordinator[found.broker] = append(byCoordinator[found.broker], id)
		}
	}
	confirmed := PerBroker(byCoordinator, func(broker int32, ids []string) map[string]error {
		described, err := describeClassic(ctx, c, broker, ids)
		reasons := make(map[string]error, len(ids))
		for _, id := range ids {
			if reasons[id] = described[id].err; reasons[id] == nil {
				reasons[id] = orUnanswered(err)
			}
		}
		return reasons
	})
	maps.Copy(reasons, confirmed)
	return reasons
}
