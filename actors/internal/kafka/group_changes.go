package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// Group describes one group of any protocol as it is now, or fails with NotFound.
func (c *Client) Group(ctx context.Context, id string) (group Group, err error) {
	if _, err := c.Topics(ctx, nil); err != nil { // learns the brokers, and checks whose they are
		return Group{}, err
	}
	err = c.atCoordinator(ctx, id, func(broker int32) error {
		// Only the list says which protocol's call describes the group.
		listed := c.groupsAt(ctx, broker, func(listed string) bool { return listed == id })
		if found, ok := listed.groups[id]; ok {
			group = *found
			return group.Err
		}
		return c.explainMissing(ctx, []string{id}, map[int32]listing{broker: listed})[id]
	})
	if errors.Is(err, message.NotFound) {
		return Group{}, message.NoSuchGroup(id)
	} else if err != nil {
		return Group{}, fmt.Errorf("describe group %q: %w", id, err)
	}
	return group, nil
}

// DeleteGroup deletes a group that has no members. It is sent once.
func (c *Client) DeleteGroup(ctx context.Context, group Group) error {
	request := kmsg.NewPtrDeleteGroupsRequest()
	request.Groups = []string{group.ID}
	response, err := tellCoordinator[*kmsg.DeleteGroupsResponse](ctx, c, group, request)
	if err != nil {
		return err
	}
	for _, g := range response.Groups {
		return Needing(deletionError(g.ErrorCode), OnGroup(kmsg.ACLOperationDelete, group.ID))
	}
	return errUnanswered
}

// DeleteOffsets deletes a group's commits in topics that none of its members subscribes to. It is sent once.
func (c *Client) DeleteOffsets(ctx context.Context, group Group, partitions map[string][]int32) error {
	request := kmsg.NewPtrOffsetDeleteRequest()
	request.Group = group.ID
	asked := 0
	for name, ids := range partitions {
		topic := kmsg.OffsetDeleteRequestTopic{Topic: name}
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, kmsg.OffsetDeleteRequestTopicPartition{Partition: id})
		}
		request.Topics, asked = append(request.Topics, topic), asked+len(ids)
	}
	response, err := tellCoordinator[*kmsg.OffsetDeleteResponse](ctx, c, group, request)
	if err != nil {
		return err
	} else if response.ErrorCode != 0 {
		return Needing(deletionError(response.ErrorCode), OnGroup(kmsg.ACLOperationDelete, group.ID))
	}
	deleted := 0
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			if err = cmp.Or(err, Needing(deletionError(p.ErrorCode), OnTopic(kmsg.ACLOperationRead, t.Topic))); p.ErrorCode == 0 {
				deleted++
			}
		}
	}
	if deleted == asked {
		return nil
	} else if deleted > 0 {
		return inDoubt{orUnanswered(err)}
	}
	return orUnanswered(err)
}

func tellCoordinator[R kmsg.Response](ctx context.Context, c *Client, group Group, request kmsg.Request) (none R, err error) {
	address, err := c.address(group.Coordinator)
	if err != nil {
		return none, unsentError{err}
	}
	return sendOnce[R](ctx, c, address, request)
}

func deletionError(code int16) error {
	switch err := ErrorFor(code, nil); code {
	case kerr.NonEmptyGroup.Code:
		return refusal{message.Conflict.Errorf("the group has live members; stop them first")}
	case kerr.GroupSubscribedToTopic.Code:
		return refusal{message.Conflict.Errorf("live members of the group subscribe to the topic; stop them first")}
	default:
		return err
	}
}
