package kafka

import (
	"context"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Record is a record to write. A nil key, value or header value is null.
type Record struct {
	Partition  int32
	Timestamp  time.Time
	Key, Value []byte
	Headers    []Header
}

// Header is a record's header.
type Header = kafkago.Header

// Produce writes one batch to a partition, and waits for all its in-sync replicas. It is sent
// once, like the calls in admin.go, and returns the first record's offset.
func (c *Client) Produce(ctx context.Context, topic string, partition Partition, records []Record) (int64, error) {
	address, err := c.address(partition.Leader)
	if partition.Err != nil {
		return 0, unsentError{partition.Err}
	} else if err != nil {
		return 0, unsentError{err}
	}
	batch := make([]kafkago.Record, len(records))
	for i, r := range records {
		batch[i] = kafkago.Record{Time: r.Timestamp, Key: kafkago.NewBytes(r.Key), Value: kafkago.NewBytes(r.Value), Headers: r.Headers}
	}
	producer := &kafkago.Client{Addr: kafkago.TCP(address), Transport: direct{c}, Timeout: c.timeout}
	response, err := producer.Produce(ctx, &kafkago.ProduceRequest{
		Topic: topic, Partition: int(partition.ID), RequiredAcks: kafkago.RequireAll, Records: kafkago.NewRecordReader(batch...),
	})
	if err != nil {
		return 0, err
	} else if response.Error == kafkago.NotEnoughReplicas { //nolint:errorlint // the code itself, and not its twin from after the append
		return 0, unsentError{fromKafkaGo(response.Error)}
	}
	return response.BaseOffset, Needing(fromKafkaGo(response.Error), OnTopic(kmsg.ACLOperationWrite, topic))
}

// PartitionFor chooses a key's partition as the Java client does.
func PartitionFor(key []byte, partitions []int) int32 {
	return int32(kafkago.Murmur2Balancer{Consistent: true}.Balance(kafkago.Message{Key: key}, partitions...))
}
