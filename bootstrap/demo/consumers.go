package demo

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
)

// group is a pretend application. It joins and commits like a real one, and skips the reading.
type group struct {
	id, topic string
	// startsAt is how much of the backlog it has read when the cluster is new, in percent.
	startsAt int64
	perTick  int64 // records per partition
}

var (
	healthy = group{id: "order-fulfilment", topic: "orders", startsAt: 100, perTick: math.MaxInt32}
	lagging = group{id: "fraud-scoring", topic: "payments", startsAt: 70, perTick: 1} // half of what arrives
	stopped = group{id: "nightly-export", topic: "orders", startsAt: 40}

	runningGroups = []group{healthy, lagging}
)

func (c *Cluster) seedGroups(ctx context.Context) error {
	for _, g := range []group{healthy, lagging, stopped} {
		var commits []kafka.OffsetCommit
		for _, p := range c.kafka.PartitionInfos(g.topic) {
			commits = append(commits, kafka.OffsetCommit{Partition: int(p.Partition), Offset: p.HighWatermark * g.startsAt / 100})
		}
		response, err := c.client.OffsetCommit(ctx, &kafka.OffsetCommitRequest{
			GroupID: g.id, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{g.topic: commits},
		})
		if err != nil {
			return err
		}
		for _, p := range response.Topics[g.topic] {
			err = errors.Join(err, p.Error)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) consume(ctx context.Context, g group) {
	member, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID: g.id, Brokers: c.Brokers(), Topics: []string{g.topic}, Dialer: &kafka.Dialer{ClientID: g.id + "-1", Timeout: time.Second},
		HeartbeatInterval: time.Second, SessionTimeout: 5 * time.Second, RebalanceTimeout: 2 * time.Second, JoinGroupBackoff: time.Second,
		WatchPartitionChanges: true,
	})
	if err != nil {
		panic(err) // the settings above are constants
	}
	defer func() { _ = member.Close() }()
	for ctx.Err() == nil {
		if generation, err := member.Next(ctx); err == nil { // after an error, the library pauses and rejoins
			generation.Start(func(ctx context.Context) { c.advance(ctx, g, generation) })
		}
	}
}

func (c *Cluster) advance(ctx context.Context, g group, generation *kafka.Generation) {
	positions := make(map[int]int64)
	for _, assigned := range generation.Assignments[g.topic] {
		positions[assigned.ID] = assigned.Offset
	}
	everyTick(ctx, func(time.Time) {
		for _, p := range c.kafka.PartitionInfos(g.topic) {
			if at, ours := positions[int(p.Partition)]; ours {
				positions[int(p.Partition)] = min(max(at, p.LogStartOffset)+g.perTick, p.HighWatermark)
			}
		}
		_ = generation.CommitOffsets(map[string]map[int]int64{g.topic: positions}) // the next tick commits again
	})
}
