package run

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

const (
	topic   = "t"
	brokers = 3
)

// cluster is an in-process Kafka with one topic, whose partition p is led by broker p mod 3.
type cluster struct {
	*kfake.Cluster
	t        *testing.T
	client   *kafka.Client
	limits   message.QueryLimits
	patience time.Duration
	parallel int
}

func newCluster(t *testing.T, partitions int32, options ...kfake.Opt) *cluster {
	t.Helper()
	fake, err := kfake.NewCluster(append(options, kfake.NumBrokers(brokers))...)
	must(t, err)
	t.Cleanup(fake.Close)
	client, err := kafka.New(message.KafkaSettings{Brokers: fake.ListenAddrs()}, "test")
	must(t, err)
	t.Cleanup(client.Close)
	c := &cluster{
		Cluster: fake, t: t, client: client,
		limits: message.QueryLimits{TextBytes: 1 << 20, Nesting: 8, BatchBytes: 1 << 20, Rows: 100_000, Memory: 256 << 20},
	}
	c.createTopic(partitions)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func (c *cluster) createTopic(partitions int32) {
	must(c.t, c.CreateTopic(topic, partitions, map[string]string{"cleanup.policy": "compact,delete"}))
	for p := range partitions {
		must(c.t, c.MoveTopicPartition(topic, p, p%brokers))
	}
}

func (c *cluster) producer(options ...kgo.Opt) *kgo.Client {
	producer, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(c.ListenAddrs()...),
		kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(16 << 10),
		kgo.ProducerLinger(0),
	}, options...)...)
	must(c.t, err)
	c.t.Cleanup(producer.Close)
	return producer
}

// send gives each record a batch of its own.
func (c *cluster) send(producer *kgo.Client, records ...*kgo.Record) {
	for _, r := range records {
		must(c.t, producer.ProduceSync(c.t.Context(), r).FirstErr())
	}
}

// filled is the number of records that fill writes. They take several fetches to read.
const filled = 300

// fill writes {"n": offset} with a kilobyte of padding to the first partitions.
func (c *cluster) fill(partitions int32, options ...kgo.Opt) {
	var records []*kgo.Record
	for p := range partitions {
		for n := range filled {
			records = append(records, &kgo.Record{Partition: p, Value: fmt.Appendf(nil, `{"n":%d,"pad":%q}`, n, strings.Repeat("x", 1000))})
		}
	}
	must(c.t, c.producer(options...).ProduceSync(c.t.Context(), records...).FirstErr())
}

type result struct {
	message.QuerySummary
	rows []message.Row
	err  error
}

func (c *cluster) query(text string) result {
	return c.queryWith(text, func() error { return nil })
}

func (c *cluster) start(ctx context.Context, text string, emit Emit) (message.QuerySummary, error) {
	script, err := plan.Compile(text, c.limits, false)
	must(c.t, err)
	source := scan.NewSource(c.client, c.limits)
	source.Patience, source.Parallel, source.Budget = c.patience, c.parallel, memory.NewPool(c.limits.Memory, c.limits.Memory).Open()
	r := New(Env{Source: source, Formats: serde.NewFormats(nil, c.limits.Nesting), Limits: c.limits, Declared: undeclared}, emit)
	reason, err := r.Select(ctx, script.Statements[0].(*plan.Select))
	summary := r.Summary()
	summary.Reason = reason
	return summary, err
}

func undeclared(topic string) (key, value serde.Spec) {
	return serde.Spec{Topic: topic, Part: serde.Key}, serde.Spec{Topic: topic, Part: serde.Value}
}

// queryWith runs interfere once the first records have been read, while the scan is under way.
func (c *cluster) queryWith(text string, interfere func() error) result {
	var r result
	first := true
	r.QuerySummary, r.err = c.start(c.t.Context(), text, func(rows []message.Row, progress message.Progress) error {
		if first && (len(rows) > 0 || progress.Scanned > 0) {
			first = false
			if err := interfere(); err != nil {
				return err
			}
		}
		r.rows = append(r.rows, rows...)
		return nil
	})
	return r
}

func (r result) values() []string {
	var values []string
	for _, row := range r.rows {
		values = append(values, string(row.Value))
	}
	return values
}

func (r result) offsets(partition int32) []int64 {
	var offsets []int64
	for _, row := range r.rows {
		if row.Partition == partition {
			offsets = append(offsets, row.Offset)
		}
	}
	return offsets
}

func span(from, to int64) []int64 {
	var offsets []int64
	for offset := from; offset < to; offset++ {
		offsets = append(offsets, offset)
	}
	return offsets
}
