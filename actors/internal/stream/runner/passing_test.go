package runner_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
)

func TestATopicThatIsSlowToAppearIsNoFailure(t *testing.T) {
	t.Parallel()
	const doubted = 4 // one more than would do without the wait
	r := newRig(t)
	r.feed(30)
	unknown := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Topic: "log", Err: kerr.UnknownTopicOrPartition, Count: doubted})
	r.start("a", t.TempDir(), counting(nil))
	if r.checkCounts(); unknown.Hits() != doubted {
		t.Fatalf("the fault struck %d times", unknown.Hits())
	}
}

func TestAClockThatIsAheadForAWhileDoesNotFailTheProcessor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.feed(30)
	r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "log", Err: kerr.InvalidTimestamp})
	one := r.start("a", t.TempDir(), counting(nil))
	one.await("the error", func(s message.RunnerStatus) bool { return strings.Contains(s.Error, "check its clock") })
	r.checkCounts()
}

// With the usual limit in place of the topic's, a batch would be too large.
func TestASettingThatCannotBeReadYetIsNotGuessed(t *testing.T) {
	t.Parallel()
	r, value := newRig(t), make([]byte, 1<<20)
	must(r.admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "max.message.bytes", Value: new("2000000")}}, "out"))
	r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.UnknownTopicOrPartition})
	r.feed(1)
	one := r.start("a", "", stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		record.Value = value
		return emit(with, input, record)
	}))
	one.await("the error", func(s message.RunnerStatus) bool { return s.Error != "" })
	r.awaitWritten(1)
}

func TestAnOffsetThatCannotBeReadYetIsNotLost(t *testing.T) {
	t.Parallel()
	r, fetch := newRig(t), []kmsg.Key{kmsg.OffsetFetch}
	r.feed(30)
	r.cluster.Fault(kfake.Fault{Keys: fetch, Topic: "in", Partitions: []int32{0}, Err: kerr.UnknownTopicOrPartition})
	r.cluster.Fault(kfake.Fault{Keys: fetch, Topic: "in", Partitions: []int32{2}, Err: kerr.UnstableOffsetCommit})
	one := r.start("a", "", stateless(emit))
	one.await("the error", func(s message.RunnerStatus) bool { return strings.Contains(s.Error, "only some") })
	r.awaitWritten(30)
}

func TestAJoinWaitsForAnInputThatHasNoLeader(t *testing.T) {
	t.Parallel()
	r, start := newRig(t), time.Now()
	r.write(&kgo.Record{Topic: "table", Timestamp: start}, &kgo.Record{Topic: "in", Timestamp: start.Add(time.Second)})
	leaderless := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "table", Partitions: []int32{0}, Err: kerr.NotLeaderForPartition, Count: -1})
	topology := stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		record.Value = number(input)
		return emit(with, input, record)
	})
	topology.Stages[0].Inputs, topology.Stages[0].Partitions = []stream.Input{{Topic: "in"}, {Topic: "table"}}, partitions
	r.start("a", "", topology).awaitTasks()
	defer time.AfterFunc(4*time.Second, leaderless.Remove).Stop() // the length of the election
	r.awaitWritten(2)
	if got := r.output(); string(got[0].Value) != "1" {
		t.Fatal("the later record went first")
	}
}

// Each try also lasts long enough to look like a steady session.
func TestWorkThatOutlastsATransactionGetsALongerOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.waits.Margin, r.waits.Steady = 200*time.Millisecond, 0
	// kfake keeps an id's first timeout, where Kafka takes the latest.
	r.cluster.ControlKey(int16(kmsg.InitProducerID), func(request kmsg.Request) (kmsg.Response, error, bool) {
		request.(*kmsg.InitProducerIDRequest).TransactionTimeoutMillis = 60_000
		return nil, nil, false
	})
	r.feed(1)
	one := r.start("a", "", stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		defer time.Sleep(600 * time.Millisecond) // the slow work
		return emit(with, input, record)
	}))
	one.await("the timeout", func(s message.RunnerStatus) bool { return strings.Contains(s.Error, "timed out") })
	if r.awaitWritten(1); len(r.output()) != 1 {
		t.Fatalf("%d records", len(r.output()))
	}
}

func TestARunnerStopsThoughKafkaIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var seen atomic.Bool
	topology := stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		r.cluster.Close()
		defer seen.Store(true)
		return emit(with, input, record)
	})
	r.feed(1)
	one := r.start("a", "", topology)
	r.until("the record", seen.Load)
	one.stop()
}
