package cursor

import (
	"context"
	"fmt"
	"maps"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// longestIdle holds even where brokers keep offsets for longer.
const longestIdle = 7 * 24 * time.Hour

// place is a group's commits in one topic, by partition.
type place map[int32]kafka.Commit

func (p place) offsets() map[int32]int64 {
	offsets := make(map[int32]int64, len(p))
	for partition, commit := range p {
		offsets[partition] = commit.Offset
	}
	return offsets
}

// lapsed takes a commit by another tool for a recent one.
func (p place) lapsed(now time.Time) bool {
	for _, commit := range p {
		if m, ours := kafka.ReadMark(commit.Metadata); !ours || now.Sub(m.At) <= longestIdle {
			return false
		}
	}
	return len(p) > 0
}

// lookUp returns the group's place. It belongs in a turn.
func (c *cursor) lookUp(ctx context.Context, caller message.Caller) (place, error) {
	all, err := c.groupCommits(ctx)
	if err != nil {
		return nil, err
	}
	at := c.placeIn(all)
	maps.Copy(at, c.unsaved.Load().dueOver(at))
	if caller.User == c.group {
		// Anybody may commit to a group that has no commits yet, which must not decide where
		// the user of that name starts.
		maps.DeleteFunc(at, func(_ int32, commit kafka.Commit) bool {
			m, _ := kafka.ReadMark(commit.Metadata)
			return m.Guest
		})
	}
	return at, nil
}

// resume gives a subscription its place. One that somebody else left takes the right to see consumers.
func (c *cursor) resume(ctx context.Context, caller message.Caller) (map[int32]int64, error) {
	at, err := c.lookUp(ctx, caller)
	if refusal := caller.Require(message.ViewKafkaConsumers); refusal != nil && caller.User != c.group {
		for _, commit := range at {
			if !isBy(commit, caller) {
				return nil, c.notYours(refusal)
			}
		}
	}
	return at.offsets(), err
}

func (c *cursor) groupCommits(ctx context.Context) (map[kafka.TopicPartition]kafka.Commit, error) {
	if _, err := c.client.Topic(ctx, c.topic); err != nil { // this also proves that it is the right cluster
		return nil, err
	}
	return c.client.Commits(ctx, c.group)
}

func (c *cursor) placeIn(all map[kafka.TopicPartition]kafka.Commit) place {
	at := make(place)
	for name, commit := range all {
		if name.Topic == c.topic {
			at[name.Partition] = commit
		}
	}
	return at
}

// starts gives each partition a lane at the offset where a poll begins, and explains any jump.
func (p place) starts(logs []log, earliest bool, now time.Time) (lanes []*lane, jumps []string) {
	if p.lapsed(now) {
		p, jumps = nil, []string{"the group was idle for more than seven days, and starts afresh"}
	}
	for _, l := range logs {
		afresh := l.stable
		if earliest {
			afresh = l.begin
		}
		commit, committed := p[l.partition]
		next := commit.Offset
		switch {
		case len(p) == 0:
			next = afresh
		case !committed: // the partition was added later, so all of it is new
			next = l.begin
		case next < l.begin:
			jumps = append(jumps, fmt.Sprintf("partition %d: offsets %d to %d were deleted before they were polled", l.partition, next, l.begin-1))
			next = l.begin
		case next > l.end:
			jumps = append(jumps, fmt.Sprintf("partition %d: the commit at %d is past the end of the log, so it goes on from %d", l.partition, next, afresh))
			next = afresh
		}
		lanes = append(lanes, &lane{partition: l.partition, next: next, end: l.stable})
	}
	return lanes, jumps
}
