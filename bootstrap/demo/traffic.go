package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	tick = 500 * time.Millisecond
	// A new cluster starts with backlogRecords in each topic, spread over the last hour.
	backlogRecords = 1200
	backlogSpan    = time.Hour
)

type topic struct {
	name       string
	partitions int32
	configs    map[string]string
	perTick    int
	record     func(at time.Time) (key string, value []byte)
}

// bounded keeps a demo that is left running from filling the memory.
const bounded = "8388608"

var topics = []topic{
	{"orders", 6, map[string]string{"retention.bytes": bounded}, 5, order},
	{"payments", 3, map[string]string{"retention.bytes": bounded, "retention.ms": "2592000000"}, 6, payment},
	{"web.access-log", 3, map[string]string{"retention.bytes": bounded, "retention.ms": "86400000"}, 10, accessLine},
	{"customers", 3, map[string]string{"cleanup.policy": "compact"}, 1, customerUpdate},
	{"shipments", 3, map[string]string{"retention.bytes": bounded}, 2, shipment},
	{"stock", 3, map[string]string{"retention.bytes": bounded}, 4, stockMove},
}

func (t topic) message(at time.Time) kafka.Message {
	key, value := t.record(at)
	message := kafka.Message{Value: value, Time: at}
	if key != "" {
		message.Key = []byte(key)
	}
	return message
}

func (c *Cluster) writer(t topic) *kafka.Writer {
	return &kafka.Writer{
		Addr: c.client.Addr, Transport: c.transport, Topic: t.name, Balancer: kafka.Murmur2Balancer{},
		RequiredAcks: kafka.RequireAll, BatchTimeout: 5 * time.Millisecond, MaxAttempts: 1,
	}
}

func (c *Cluster) seedTopics(ctx context.Context) error {
	var created []topic
	for _, t := range topics {
		if c.kafka.TopicInfo(t.name) != nil {
			continue // an earlier start was cut short
		}
		if err := c.kafka.CreateTopic(t.name, t.partitions, t.configs); err != nil {
			return fmt.Errorf("create %s: %w", t.name, err)
		}
		created = append(created, t)
	}
	// Only now, because the writers take their metadata from a cache.
	for _, t := range created {
		backlog := make([]kafka.Message, backlogRecords)
		for i := range backlog {
			backlog[i] = t.message(time.Now().Add(-backlogSpan * time.Duration(backlogRecords-i) / backlogRecords))
		}
		writer := c.writer(t)
		if err := errors.Join(writer.WriteMessages(ctx, backlog...), writer.Close()); err != nil {
			return fmt.Errorf("write to %s: %w", t.name, err)
		}
	}
	return nil
}

func (c *Cluster) produce(ctx context.Context, t topic) {
	writer := c.writer(t)
	defer func() { _ = writer.Close() }()
	everyTick(ctx, func(now time.Time) {
		batch := make([]kafka.Message, t.perTick)
		for i := range batch {
			batch[i] = t.message(now)
		}
		_ = writer.WriteMessages(ctx, batch...) // the user may have deleted the topic
	})
}

func everyTick(ctx context.Context, do func(now time.Time)) {
	for ticks := time.Tick(tick); ; {
		select {
		case now := <-ticks:
			do(now)
		case <-ctx.Done():
			return
		}
	}
}
