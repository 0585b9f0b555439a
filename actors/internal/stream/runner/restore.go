package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream/store"
)

const (
	restoreBytes = 1 << 20
	restoreWait  = 250 * time.Millisecond
	// assumedTombstoneLife stands in for a delete.retention.ms that cannot be read.
	assumedTombstoneLife = time.Hour
)

// restore brings each task's state up to its changelog's high watermark. A read-committed reader
// gets there only once every transaction before it has ended, so open ones are waited out.
func (t *tenure) restore(ctx context.Context, topics map[string]kmsg.MetadataResponseTopic) error {
	if err := t.openStore(); err != nil {
		return err
	}
	// On the session's connections a fetch would queue behind those that wait for input.
	client, err := kgo.NewClient(t.access.Options(kgo.WithContext(ctx))...)
	if err != nil {
		return err
	}
	defer client.Close()
	if _, err := client.Request(ctx, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}); err != nil {
		return fmt.Errorf("reach Kafka: %w", err)
	}
	admin, now := kadm.NewClient(client), time.Now()
	starts, ends := listOffsets(ctx, admin.ListStartOffsets), listOffsets(ctx, admin.ListEndOffsets)
	tombstoneLives := map[string]int64{}
	for _, k := range t.tasks {
		name := k.stage.Changelog
		if name == "" {
			continue
		}
		log := changelog{client: client, name: name, id: topics[name].TopicID, partition: k.id.Partition, leader: -1, listed: now}
		for _, p := range topics[name].Partitions {
			if p.Partition == log.partition {
				log.leader = p.Leader
			}
		}
		if _, known := tombstoneLives[name]; !known {
			if tombstoneLives[name], err = t.setting(ctx, name, "delete.retention.ms", assumedTombstoneLife.Milliseconds()); err != nil {
				return err
			}
		}
		log.tombstoneMillis = tombstoneLives[name]
		if log.start, err = starts(name, log.partition); err != nil {
			return err
		}
		if log.end, err = ends(name, log.partition); err != nil {
			return err
		}
		if err := log.restore(ctx, t.db, k); err != nil {
			return fmt.Errorf("restore partition %d of %s: %w", log.partition, name, err)
		}
	}
	return nil
}

// changelog is one partition of one.
type changelog struct {
	client            *kgo.Client
	name              string
	id                [16]byte // zero before Kafka 2.8
	partition, leader int32
	start, end        int64
	listed            time.Time // just before end was read
	tombstoneMillis   int64
}

// continues reports whether reading on from a checkpoint gives the same as reading everything.
func (c changelog) continues(from store.Checkpoint) bool {
	return from.TopicID == c.id && c.id != [16]byte{} && c.start <= from.Offset && from.Offset <= c.end &&
		time.Since(from.Current).Milliseconds() < c.tombstoneMillis/2 // the rest is for the restore, and for clocks
}

func (c changelog) restore(ctx context.Context, db *store.DB, k *task) error {
	at, found, err := db.Checkpoint(k.id)
	if found && !c.continues(at) {
		found, err = false, db.Drop(k.id)
	}
	if err != nil {
		return err
	} else if !found {
		at = store.Checkpoint{TopicID: c.id, Offset: c.start, Current: c.listed}
	}
	state := db.State(k.id)
	for at.Offset < c.end {
		var changes []*kgo.Record
		if changes, at.Offset, err = c.fetch(ctx, at.Offset); err != nil {
			return err
		}
		for _, change := range changes {
			if len(change.Value) == 0 {
				err = state.Delete(change.Key)
			} else {
				err = state.Put(change.Key, change.Value)
			}
			if err != nil {
				return err
			}
		}
		if err := state.Commit(at); err != nil {
			return err
		}
	}
	at.Current = c.listed
	k.state, k.checkpoint = state, at
	return state.Commit(at)
}

// fetch is by hand, as a kgo consumer does not say how far it got through aborted or compacted records.
func (c changelog) fetch(ctx context.Context, offset int64) (changes []*kgo.Record, next int64, err error) {
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = c.partition, offset, restoreBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.SessionEpoch = 1, -1 // read committed, without a fetch session
	request.MinBytes, request.MaxBytes, request.MaxWaitMillis = 1, restoreBytes, int32(restoreWait.Milliseconds())
	request.Topics = []kmsg.FetchRequestTopic{{Topic: c.name, TopicID: c.id, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, c.client.Broker(int(c.leader)))
	if err != nil {
		return nil, 0, err
	} else if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, 0, err
	} else if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return nil, offset, nil // throttled
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: offset, IsolationLevel: kgo.ReadCommitted(), Topic: c.name, Partition: c.partition}
	fetched, next := kgo.ProcessFetchPartition(options, &response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	return fetched.Records, next, fetched.Err
}
