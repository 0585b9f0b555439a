package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The versions from which a request may name many groups. Both came with Kafka 3.0;
// older brokers are asked group by group.
const (
	batchedOffsetFetch     = 8
	batchedFindCoordinator = 4
)

type groupCommits struct {
	offsets  map[TopicPartition]int64
	metadata map[TopicPartition]string // only where there is some
	err      error
}

// add leaves out a partition with no commit, which Kafka reports as a negative offset.
func (g *groupCommits) add(name TopicPartition, offset int64, metadata *string, code int16) {
	if code != 0 {
		g.err = ErrorFor(code, nil)
	} else if offset >= 0 {
		g.offsets[name] = offset
		if text(metadata) != "" {
			g.metadata[name] = *metadata
		}
	}
}

func newGroupCommits(code int16) groupCommits {
	return groupCommits{offsets: make(map[TopicPartition]int64), metadata: make(map[TopicPartition]string), err: ErrorFor(code, nil)}
}

// ConfirmCommits returns the groups, by id, with their commits read again. A new coordinator may give older
// commits than its predecessor had acknowledged, until its replicas catch up, and only a stable read
// waits for that. A group whose coordinator does not catch up in time has an error.
func (c *Client) ConfirmCommits(ctx context.Context, groups []Group) map[string]Group {
	ids := make(map[int32][]string)
	for _, g := range groups {
		ids[g.Coordinator] = append(ids[g.Coordinator], g.ID)
	}
	fetched := PerBroker(ids, func(broker int32, ids []string) map[string]groupCommits {
		stable := c.commits(ctx, broker, ids, true)
		// Only a coordinator that has caught up tells of an open transaction, so a plain read will do then.
		inTransaction := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !errors.Is(stable[id].err, kerr.UnstableOffsetCommit) })
		maps.Copy(stable, c.commits(ctx, broker, inTransaction, false))
		return stable
	})
	confirmed := make(map[string]Group, len(groups))
	for _, g := range groups {
		g.Commits, g.CommitMetadata = fetched[g.ID].offsets, fetched[g.ID].metadata
		if err := fetched[g.ID].err; !errors.Is(err, kerr.GroupIDNotFound) { // which a group that keeps no commits may get
			g.Err = err
		}
		confirmed[g.ID] = g
	}
	return confirmed
}

// commits fetches all the commits of groups that share a coordinator.
func (c *Client) commits(ctx context.Context, coordinator int32, ids []string, stable bool) map[string]groupCommits {
	if len(ids) == 0 {
		return nil
	}
	fetched := make(map[string]groupCommits, len(ids))
	request := kmsg.NewPtrOffsetFetchRequest()
	request.RequireStable = stable
	if !c.batches(ctx, coordinator, request, batchedOffsetFetch) {
		for _, id := range ids {
			fetched[id] = c.commitsOfOne(ctx, coordinator, id, stable)
		}
		return fetched
	}
	for _, id := range ids {
		group := kmsg.NewOffsetFetchRequestGroup()
		group.Group = id
		request.Groups = append(request.Groups, group)
	}
	response, err := ask[*kmsg.OffsetFetchResponse](ctx, c, coordinator, request)
	for _, id := range ids {
		fetched[id] = groupCommits{err: orUnanswered(err)}
	}
	if err != nil {
		return fetched
	}
	for _, g := range response.Groups {
		commits := newGroupCommits(g.ErrorCode)
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				commits.add(TopicPartition{t.Topic, p.Partition}, p.Offset, p.Metadata, p.ErrorCode)
			}
		}
		fetched[g.Group] = commits
	}
	return fetched
}

func (c *Client) commitsOfOne(ctx context.Context, coordinator int32, id string, stable bool) groupCommits {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group, request.RequireStable = id, stable
	response, err := ask[*kmsg.OffsetFetchResponse](ctx, c, coordinator, request)
	if err != nil {
		return groupCommits{err: err}
	}
	commits := newGroupCommits(response.ErrorCode)
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			commits.add(TopicPartition{t.Topic, p.Partition}, p.Offset, p.Metadata, p.ErrorCode)
		}
	}
	return commits
}

type coordinator struct {
	broker int32
	err    error
}

// coordinators finds the broker for each group. The result has an entry for each id.
func (c *Client) coordinators(ctx context.Context, ids []string) map[string]coordinator {
	found := make(map[string]coordinator, len(ids))
	for len(ids) > 0 {
		// An old broker reads only the single key, and answers only for it.
		asked := ids
		response, err := askAny[*kmsg.FindCoordinatorResponse](ctx, c, func() kmsg.Request {
			return &kmsg.FindCoordinatorRequest{CoordinatorKey: asked[0], CoordinatorKeys: asked}
		})
		if err == nil && response.Version < batchedFindCoordinator {
			found[ids[0]] = coordinator{response.NodeID, ErrorFor(response.ErrorCode, response.ErrorMessage)}
			ids = ids[1:]
			continue
		}
		for _, id := range ids {
			found[id] = coordinator{err: orUnanswered(err)}
		}
		if err == nil {
			for _, answer := range response.Coordinators {
				found[answer.Key] = coordinator{answer.NodeID, ErrorFor(answer.ErrorCode, answer.ErrorMessage)}
			}
		}
		break
	}
	return found
}
