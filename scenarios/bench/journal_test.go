package bench

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal"
	"loupe/journal/event"
	. "loupe/scenarios/harness"
)

// change is a typical event, on one of a thousand streams.
func change(n int64) event.Draft {
	before := event.Topic{ID: "6L6TxACdKO-Ur8pSpEeoVw", Partitions: 6, Replication: 3, Configs: map[string]string{}}
	after := before
	after.Configs = map[string]string{"retention.ms": fmt.Sprint(n)}
	return event.ReconfigureTopic.Succeeded.New(event.TopicSubject("production", fmt.Sprint("orders-", n%1000)), "admin",
		event.Change[event.Topic]{Outcome: event.Succeeded, Before: &before, After: &after}).For("c7cf2027-913a-48e0-9497-03dc06a1a252")
}

// rate has writers append for a second, and returns events a second.
func rate(b *testing.B, writers int, write func(n int64) error) float64 {
	var (
		count atomic.Int64
		wg    sync.WaitGroup
	)
	began := time.Now()
	for range writers {
		wg.Go(func() {
			for time.Since(began) < time.Second {
				if err := write(count.Add(1)); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	return float64(count.Load()) / time.Since(began).Seconds()
}

// The journal does all its work: it encodes, hashes, folds, indexes and snapshots. Its peer
// only stores ready-made bytes of the same size. They take turns, a second each.
func BenchmarkAppend(b *testing.B) {
	for _, writers := range []int{1, 64} {
		b.Run(fmt.Sprint("writers=", writers), func(b *testing.B) {
			j, err := journal.Open(filepath.Join(b.TempDir(), "journal.db"), journal.Options{})
			Check(b, err)
			b.Cleanup(func() { Check(b, j.Close()) })
			peer, err := bolt.Open(filepath.Join(b.TempDir(), "peer.db"), 0o600, nil)
			Check(b, err)
			b.Cleanup(func() { Check(b, peer.Close()) })
			Check(b, j.Append(change(0)))
			sample, err := j.Cursor(journal.Query{}).Next()
			Check(b, err)

			var ours, theirs float64
			for b.Loop() {
				ours += rate(b, writers, func(n int64) error { return j.Append(change(n)) })
				theirs += rate(b, writers, func(int64) error { return updatePerEvent(peer, sample[0].Bytes) })
			}
			Check(b, j.Verify(b.Context()))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(sample[0].Bytes)), "bytes/event")
			b.ReportMetric(ours/float64(b.N), "journal-events/s")
			b.ReportMetric(theirs/float64(b.N), "bbolt-events/s")
			b.ReportMetric(ours/theirs, "times-as-fast")
		})
	}
}

func updatePerEvent(db *bolt.DB, value []byte) error {
	return db.Update(func(tx *bolt.Tx) error {
		events, err := tx.CreateBucketIfNotExists([]byte("events"))
		if err != nil {
			return err
		}
		events.FillPercent = 1
		seq, err := events.NextSequence()
		if err != nil {
			return err
		}
		return events.Put(binary.BigEndian.AppendUint64(nil, seq), value)
	})
}
