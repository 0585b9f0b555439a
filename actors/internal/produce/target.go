package produce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// The most that Kafka's framing adds to a batch, a record and a header.
	batchOverhead, recordOverhead, headerOverhead = 61, 36, 10
	largestBatch                                  = 512 << 10
	parallelWrites                                = 8
)

var errReplaced = message.Conflict.Errorf("the topic was deleted and created again during the write")

// Target is a topic to write to. It serves one goroutine.
type Target struct {
	// ConfigsErr is set if Loupe may not read the topic's configs. Only the broker then checks records.
	ConfigsErr error

	client       *kafka.Client
	topic        kafka.Topic
	partitionIDs []int
	firstLane    int32
	configs      map[string]string
	limits       limits
	key, value   encoder

	mu      sync.Mutex // guards the fields below, during Write
	tally   event.Records
	offsets map[int32]event.Offsets
}

// Open finds a topic, or fails with NotFound. It never creates one.
func Open(ctx context.Context, client *kafka.Client, name string) (*Target, error) {
	topic, err := client.Topic(ctx, name)
	if err != nil {
		return nil, err
	} else if len(topic.Partitions) == 0 {
		return nil, message.Unavailable.Errorf("Kafka lists no partitions of %q yet", name)
	}
	t := &Target{
		client: client, topic: topic, firstLane: rand.Int32N(int32(len(topic.Partitions))),
		configs: make(map[string]string), offsets: make(map[int32]event.Offsets),
	}
	for _, p := range topic.Partitions {
		t.partitionIDs = append(t.partitionIDs, int(p.ID))
	}
	configs := client.TopicConfigs(ctx, []string{name})[name]
	if configs.Err != nil {
		t.ConfigsErr = fmt.Errorf("read the configs of topic %q: %w", name, configs.Err)
		if !errors.Is(configs.Err, message.Forbidden) {
			return nil, t.ConfigsErr
		}
	}
	for _, entry := range configs.Entries {
		t.configs[entry.Name] = entry.Value
	}
	t.limits = limitsOf(t.configs, 1) // kafka-go takes 0 for no timestamp
	return t, nil
}

// Pinned makes a target of what a processor's layout says of a topic. It can only Encode.
func Pinned(topic event.ProcessorTopic, formats *serde.Formats) *Target {
	t := &Target{topic: kafka.Topic{Name: topic.Name}, configs: topic.Configs, limits: limitsOf(topic.Configs, 0)}
	for id := range int(topic.Partitions) {
		t.partitionIDs = append(t.partitionIDs, id)
	}
	format := func(part serde.Part, f event.Format, copies bool) Format {
		return Format{Spec: serde.Spec{Topic: topic.Name, Part: part, Format: serde.Format(f.Type), Schema: f.Schema}, Detected: copies}
	}
	t.WriteAs(formats, format(serde.Key, topic.Key, topic.CopiesKey), format(serde.Value, topic.Value, topic.CopiesValue))
	return t
}

// WriteAs must come before Encode.
func (t *Target) WriteAs(formats *serde.Formats, key, value Format) {
	t.key, t.value = encoder{Format: key, formats: formats}, encoder{Format: value, formats: formats}
}

// Compacted reports whether a tombstone deletes its key.
func (t *Target) Compacted() bool { return t.limits.compacted }

// Trimmable reports whether the broker will drop the start of a partition.
func (t *Target) Trimmable() bool {
	return strings.Contains(cmp.Or(t.configs["cleanup.policy"], "delete"), "delete")
}

// Size returns the most that a record can take in a batch.
func Size(r kafka.Record) int64 {
	size := recordOverhead + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += headerOverhead + len(h.Key) + len(h.Value)
	}
	return int64(size)
}

// Ready finds the leaders anew, and fails unless those of these partitions answer. That makes it
// rare for a write to reach some partitions and not others.
func (t *Target) Ready(ctx context.Context, partitions []int32) error {
	topic, err := t.client.Topic(ctx, t.topic.Name)
	if err != nil {
		return err
	} else if topic.ID != t.topic.ID || len(topic.Partitions) < len(t.partitionIDs) {
		return errReplaced
	}
	t.topic, topic.Partitions = topic, nil
	for _, id := range partitions {
		topic.Partitions = append(topic.Partitions, t.topic.Partitions[id])
	}
	for at, end := range t.client.Offsets(ctx, []kafka.Topic{topic}, kafka.Latest) {
		if end.Err != nil {
			return fmt.Errorf("partition %d of topic %q cannot be reached: %w", at.Partition, at.Topic, end.Err)
		}
	}
	return nil
}

// Write sends each record once, in order within its partition. After a failure it starts no new batch.
func (t *Target) Write(ctx context.Context, records []kafka.Record) error {
	byPartition := make(map[int32][]kafka.Record)
	for _, r := range records {
		byPartition[r.Partition] = append(byPartition[r.Partition], r)
	}
	if err := t.Ready(ctx, slices.Sorted(maps.Keys(byPartition))); err != nil {
		return err
	}
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for id, queue := range byPartition {
		group.Go(func() error {
			for len(queue) > 0 {
				if err := context.Cause(going); err != nil {
					return err
				}
				batch := queue[:t.batchLength(queue)]
				// Once it is sent, its fate matters whoever is waiting.
				first, err := t.client.Produce(context.WithoutCancel(ctx), t.topic.Name, t.topic.Partitions[id], batch)
				if t.count(id, first, int64(len(batch)), err); err != nil {
					return fmt.Errorf("write to partition %d of topic %q: %w", id, t.topic.Name, err)
				}
				queue = queue[len(batch):]
			}
			return nil
		})
	}
	return group.Wait()
}

func (t *Target) batchLength(queue []kafka.Record) int {
	room := min(t.limits.bytes, largestBatch) - batchOverhead
	for i, r := range queue {
		if room -= Size(r); room < 0 {
			return max(i, 1)
		}
	}
	return len(queue)
}

func (t *Target) count(partition int32, first, records int64, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		span, begun := t.offsets[partition]
		if !begun {
			span = event.Offsets{Partition: partition, First: first}
		}
		span.Last = first + records - 1
		t.tally.Count, t.offsets[partition] = t.tally.Count+records, span
	} else if refusal, ok := errors.AsType[kafka.Refusal](err); !ok || !refusal.Refused() {
		t.tally.InDoubt += records
	}
}

// Tally says what has been written.
func (t *Target) Tally() event.Records {
	tally := t.tally
	for _, id := range slices.Sorted(maps.Keys(t.offsets)) {
		tally.Offsets = append(tally.Offsets, t.offsets[id])
	}
	return tally
}
