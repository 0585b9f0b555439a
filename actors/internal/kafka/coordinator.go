package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// Commit is a group's place in a partition.
type Commit struct {
	Offset   int64 // the next to read
	Metadata string
}

// NoOffset is what Kafka reports for a partition with no commit, so committing it leaves a partition
// as if it had none. Unlike a deletion, it can go in one request with other commits.
const NoOffset = -1

// Commits returns all of one group's commits. A group that does not exist has none, and is not created.
func (c *Client) Commits(ctx context.Context, group string) (map[TopicPartition]Commit, error) {
	return c.readCommits(ctx, group, false)
}

// StableCommits is Commits, but fails while a transaction may still change one.
func (c *Client) StableCommits(ctx context.Context, group string) (map[TopicPartition]Commit, error) {
	return c.readCommits(ctx, group, true)
}

func (c *Client) readCommits(ctx context.Context, group string, stable bool) (map[TopicPartition]Commit, error) {
	commits := make(map[TopicPartition]Commit)
	err := c.atCoordinator(ctx, group, func(broker int32) error {
		fetched := c.commits(ctx, broker, []string{group}, stable)[group]
		if errors.Is(fetched.err, kerr.GroupIDNotFound) {
			return nil
		} else if fetched.err == nil {
			for name, offset := range fetched.offsets {
				commits[name] = Commit{Offset: offset, Metadata: fetched.metadata[name]}
			}
		}
		return fetched.err
	})
	if err != nil {
		return nil, fmt.Errorf("read the commits of group %q: %w", group, err)
	}
	return commits, nil
}

// Commit stores offsets for a group without joining it, and creates the group if need be.
// The broker refuses that while the group has members, of any protocol, which gives a Conflict.
// Unlike other changes it is retried, because making it twice does no harm.
func (c *Client) Commit(ctx context.Context, group string, topic Topic, commits map[int32]Commit) error {
	return c.CommitAll(ctx, group, []TopicCommits{{topic, commits}})
}

// TopicCommits is what to commit in one topic, by partition.
type TopicCommits struct {
	Topic   Topic
	Commits map[int32]Commit
}

// CommitAll is Commit for many topics, in one request. Its error is a Refusal only if no
// attempt can have stored anything.
func (c *Client) CommitAll(ctx context.Context, group string, topics []TopicCommits) error {
	return c.commitAll(ctx, group, topics, c.atCoordinator)
}

// CommitAllOnce is CommitAll without retries. An older broker goes by a topic's name alone,
// so a retry could reach another topic of that name.
func (c *Client) CommitAllOnce(ctx context.Context, group string, topics []TopicCommits) error {
	return c.commitAll(ctx, group, topics, c.onceAtCoordinator)
}

type coordinatorCaller func(ctx context.Context, group string, call func(broker int32) error) error

func (c *Client) commitAll(ctx context.Context, group string, topics []TopicCommits, atCoordinator coordinatorCaller) error {
	wanted, touched := 0, false
	for _, t := range topics {
		wanted += len(t.Commits)
	}
	err := atCoordinator(ctx, group, func(broker int32) error {
		response, err := ask[*kmsg.OffsetCommitResponse](ctx, c, broker, commitRequest(group, topics))
		if err != nil {
			touched = true
			return err
		}
		answered := 0
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				answered++
				problem := Needing(commitError(p.ErrorCode), OnGroup(kmsg.ACLOperationRead, group), OnTopic(kmsg.ACLOperationRead, nameOf(t, topics)))
				err, touched = cmp.Or(err, problem), touched || problem == nil || errors.Is(problem, message.Unavailable)
			}
		}
		if answered < wanted {
			touched = true
			return cmp.Or(err, errUnanswered)
		}
		return err
	})
	if err == nil {
		return nil
	} else if err = fmt.Errorf("commit for group %q: %w", group, err); touched {
		return inDoubt{err}
	}
	return refusal{err}
}

func commitRequest(group string, topics []TopicCommits) kmsg.Request {
	// An empty group refuses generation 0, and a Java consumer can take leader epoch 0 for a
	// sign that the log was truncated.
	const none = -1
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Generation = group, none
	for _, t := range topics {
		topic := kmsg.OffsetCommitRequestTopic{Topic: t.Topic.Name, TopicID: t.Topic.ID}
		for _, id := range slices.Sorted(maps.Keys(t.Commits)) {
			p := kmsg.NewOffsetCommitRequestTopicPartition()
			p.Partition, p.Offset, p.LeaderEpoch, p.Metadata = id, t.Commits[id].Offset, none, new(t.Commits[id].Metadata)
			topic.Partitions = append(topic.Partitions, p)
		}
		request.Topics = append(request.Topics, topic)
	}
	return request
}

// nameOf allows for a response that gives only the topic's id.
func nameOf(answered kmsg.OffsetCommitResponseTopic, topics []TopicCommits) string {
	for _, t := range topics {
		if answered.Topic == "" && t.Topic.ID == answered.TopicID {
			return t.Topic.Name
		}
	}
	return answered.Topic
}

func commitError(code int16) error {
	switch err := ErrorFor(code, nil); code {
	case kerr.UnknownMemberID.Code, kerr.IllegalGeneration.Code, kerr.RebalanceInProgress.Code, kerr.StaleMemberEpoch.Code, kerr.FencedMemberEpoch.Code:
		return message.Conflict.Errorf("the group has live members, and only they may move it; stop them first")
	case kerr.GroupIDNotFound.Code:
		return message.Conflict.Errorf("the name belongs to a group of a type that keeps no offsets, such as a share group")
	case kerr.UnknownTopicOrPartition.Code, kerr.UnknownTopicID.Code:
		return message.Unavailable.Errorf("%w", err) // the coordinator may be the last to hear of a new partition
	default:
		return err
	}
}

// atCoordinator looks for the coordinator again after a failure that may pass. A cluster's first
// group always meets some, because the offsets topic is only then created.
func (c *Client) atCoordinator(ctx context.Context, group string, call func(broker int32) error) error {
	return c.Persist(ctx, func() error { return c.onceAtCoordinator(ctx, group, call) })
}

func (c *Client) onceAtCoordinator(ctx context.Context, group string, call func(broker int32) error) error {
	found := c.coordinators(ctx, []string{group})[group]
	if found.err != nil {
		return Needing(found.err, OnGroup(kmsg.ACLOperationDescribe, group))
	}
	return call(found.broker)
}

// Persist repeats an attempt while its error is Unavailable, for half the time-out of one request.
func (c *Client) Persist(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(c.timeout / 2)
	for pause := 25 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := attempt()
		if !errors.Is(err, message.Unavailable) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
