package run

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"loupe/actors/message"
)

func TestScanFollowsALeaderMove(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	r := c.queryWith("SELECT n FROM t", func() error { return c.MoveTopicPartition(topic, 0, 1) })
	must(t, r.err)
	equal(t, r.offsets(0), span(0, filled))
}

func TestScanSurvivesTheLossOfABroker(t *testing.T) {
	c := newCluster(t, 1)
	must(t, c.MoveTopicPartition(topic, 0, 2))
	c.fill(1)
	r := c.queryWith("SELECT n FROM t", func() error { return c.RemoveNode(2) })
	must(t, r.err)
	equal(t, r.offsets(0), span(0, filled))
}

func TestScanWaitsForOffsetsDuringAnElection(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Err: kerr.OffsetNotAvailable, Count: 3})
	r := c.query("SELECT n FROM t")
	must(t, r.err)
	equal(t, r.offsets(0), span(0, filled))
}

func TestScanGoesOnFromANewLogStart(t *testing.T) {
	for _, start := range []int64{200, filled} {
		c := newCluster(t, 1)
		c.fill(1)
		r := c.queryWith("SELECT n FROM t", func() error { return c.DeleteRecords(topic, 0, start) })
		must(t, r.err)
		early := int64(len(r.rows)) - (filled - start)
		if early <= 0 || early >= start {
			t.Fatalf("got %d rows from before offset %d", early, start)
		}
		equal(t, r.offsets(0), slices.Concat(span(0, early), span(start, filled)))
	}
}

func TestReplacedTopicIsAnError(t *testing.T) {
	for name, versions := range map[string]*kversion.Versions{"fetch by id": kversion.Stable(), "fetch by name": kversion.V2_8_0()} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, kfake.MaxVersions(versions))
			c.fill(1)
			r := c.queryWith("SELECT n FROM t", func() error {
				err := c.DeleteTopic(topic)
				c.createTopic(1)
				c.fill(1)
				return err
			})
			if !errors.Is(r.err, message.Conflict) || !strings.Contains(r.err.Error(), "created again") {
				t.Fatalf("got error %v", r.err)
			}
		})
	}
}

func TestDeletedTopicIsAnError(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	r := c.queryWith("SELECT n FROM t", func() error { return c.DeleteTopic(topic) })
	if !errors.Is(r.err, message.Conflict) || !strings.Contains(r.err.Error(), "was deleted during") || !strings.Contains(r.err.Error(), "partition 0") {
		t.Fatalf("got error %v", r.err)
	}
}

func failPartitionOne(key kmsg.Key, err *kerr.Error) func(*cluster) {
	return func(c *cluster) {
		c.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Topic: topic, Partitions: []int32{1}, Err: err, Count: -1})
	}
}

// answerForPartitionOne makes broker 1 send these bytes, or hang up if they are nil.
func answerForPartitionOne(batches []byte) func(*cluster) {
	return func(c *cluster) {
		c.ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
			c.KeepControl()
			if c.CurrentNode() != 1 {
				return nil, nil, false
			}
			if batches == nil {
				return nil, errors.New("hang up"), true
			}
			response := r.ResponseKind().(*kmsg.FetchResponse)
			response.Topics = []kmsg.FetchResponseTopic{{
				TopicID:    r.(*kmsg.FetchRequest).Topics[0].TopicID,
				Partitions: []kmsg.FetchResponseTopicPartition{{Partition: 1, RecordBatches: batches}},
			}}
			return response, nil, true
		})
	}
}

func TestFailingPartitionIsNamedAfterTheOthersAreRead(t *testing.T) {
	badChecksum := (&kmsg.RecordBatch{Length: 49, Magic: 2}).AppendTo(nil)
	for reason, failure := range map[string]struct {
		cause func(*cluster)
		kind  message.Kind
	}{
		"KAFKA_STORAGE_ERROR":        {failPartitionOne(kmsg.Fetch, kerr.KafkaStorageError), message.Unavailable},
		"OFFSET_OUT_OF_RANGE":        {failPartitionOne(kmsg.Fetch, kerr.OffsetOutOfRange), message.Unavailable},
		"TOPIC_AUTHORIZATION_FAILED": {failPartitionOne(kmsg.Fetch, kerr.TopicAuthorizationFailed), message.Forbidden},
		"LEADER_NOT_AVAILABLE":       {failPartitionOne(kmsg.ListOffsets, kerr.LeaderNotAvailable), message.Unavailable},
		"checksum":                   {answerForPartitionOne(badChecksum), message.Unavailable},
		"sends nothing":              {answerForPartitionOne([]byte{}), message.Unavailable},
		"closed the connection":      {answerForPartitionOne(nil), message.Unavailable},
	} {
		t.Run(reason, func(t *testing.T) {
			c := newCluster(t, 3)
			c.patience = 1
			c.fill(3)
			failure.cause(c)
			r := c.query("SELECT n FROM t")
			if message.KindOf(r.err) != failure.kind || !strings.Contains(r.err.Error(), "partition 1 ") || !strings.Contains(r.err.Error(), reason) {
				t.Fatalf("got error %v", r.err)
			}
			equal(t, r.offsets(0), span(0, filled))
			equal(t, r.offsets(2), span(0, filled))
			equal(t, r.Rows, 2*filled)
		})
	}
}

func TestOversizedBatchNamesItsSetting(t *testing.T) {
	c := newCluster(t, 2)
	c.fill(2)
	c.limits.BatchBytes = 500
	r := c.query("SELECT n FROM t")
	if message.KindOf(r.err) != message.OverLimit || !strings.Contains(r.err.Error(), "(limits.recordBatch) (other unread partitions: 1)") {
		t.Fatalf("got error %v", r.err)
	}
}
