package runner_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
)

func TestARefusedStepOfACommitLosesNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]kfake.Fault{
		"end":       {Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.UnknownServerError},
		"offsets":   {Keys: []kmsg.Key{kmsg.TxnOffsetCommit}, Err: kerr.IllegalGeneration},
		"changelog": {Keys: []kmsg.Key{kmsg.Produce}, Topic: "log", Err: kerr.InvalidProducerEpoch},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.feed(100)
			r.start("a", t.TempDir(), counting(nil))
			r.awaitWritten(100)
			injected := r.cluster.Fault(fault)
			r.feed(100)
			if r.checkCounts(); injected.Hits() == 0 {
				t.Fatal("the fault never struck")
			}
		})
	}
}

// The transaction is committed behind the runner's back, and the runner is told of an error.
func TestACommitThatSeemedToFailCountsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var armed, struck atomic.Bool
	r.cluster.ControlKey(int16(kmsg.EndTxn), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if !armed.Load() || struck.Swap(true) {
			return nil, nil, false
		}
		again := *request.(*kmsg.EndTxnRequest)
		r.cluster.SleepControl(func() {
			if response, err := again.RequestWith(t.Context(), r.client); err != nil || response.ErrorCode != 0 {
				t.Errorf("the commit: %+v, %v", response, err)
			}
		})
		response := request.ResponseKind().(*kmsg.EndTxnResponse)
		response.ErrorCode = kerr.UnknownServerError.Code
		return response, nil, true
	})
	r.feed(100)
	one := r.start("a", t.TempDir(), counting(func() error { armed.Store(true); return nil }))
	one.await("the error", func(s message.RunnerStatus) bool { return s.Error != "" })
	r.feed(100)
	r.checkCounts()
}

func TestACleanFailureCommitsWhatCameBefore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for n := range 10 {
		r.write(&kgo.Record{Topic: "in", Value: number(n)})
	}
	r.start("a", "", stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		if record.Offset == 6 {
			return &stream.Failure{Reason: "bad record", Clean: true}
		}
		return emit(with, input, record)
	})).awaitFailure("bad record")
	if at := must(r.admin.FetchOffsets(t.Context(), group))["in"][0].At; at != 6 || len(r.output()) != 6 || r.tally().Read != 6 {
		t.Fatalf("offset %d, %d records, tally %+v", at, len(r.output()), r.tally())
	}
}

func TestWhatCannotMendIsAFailure(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*rig, *stream.Topology){
		"has no offset":       func(_ *rig, topology *stream.Topology) { topology.Group = "other" },
		"in has 3 partitions": func(_ *rig, topology *stream.Topology) { topology.Stages[0].Partitions = 2 },
		"and had 4 when":      func(_ *rig, topology *stream.Topology) { topology.Stages[0].Partitions = 4 },
		"out of range":        func(r *rig, _ *stream.Topology) { must(0, r.cluster.DeleteRecords("in", 0, 2)) },
		"find the topic out":  func(r *rig, _ *stream.Topology) { must(0, r.cluster.DeleteTopic("out")) },
		"too large for out": func(_ *rig, topology *stream.Topology) {
			*topology = stateless(func(with stream.Tools, input int, record *eval.Stored) error {
				record.Value = make([]byte, 2<<20)
				return emit(with, input, record)
			})
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r, topology := newRig(t), stateless(emit)
			r.waits.Doubt = 0
			r.feed(12)
			spoil(r, &topology)
			r.start("a", "", topology).awaitFailure(want)
		})
	}
}

func TestAPanicReachesTheCallerWithEverythingClosed(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	r.feed(50)
	func() {
		defer func() {
			if cause := recover(); cause != "boom" {
				t.Fatalf("recovered %v", cause)
			}
		}()
		_ = runner.Run(t.Context(), runner.Config{Kafka: r.settings, Instance: "a", Dir: dir, Topology: counting(func() error { panic("boom") })})
	}()
	r.start("a", dir, counting(nil))
	r.checkCounts()
}

func TestADuplicateInstanceIsReported(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := r.start("a", t.TempDir(), counting(nil))
	first.awaitTasks()
	r.start("a", t.TempDir(), counting(nil))
	first.await("the report", func(s message.RunnerStatus) bool { return strings.Contains(s.Error, "another runner has the id a") })
	r.feed(100)
	r.checkCounts()
}

func TestARestoreWaitsOutAnOpenTransaction(t *testing.T) {
	t.Parallel()
	for outcome, want := range map[kgo.TransactionEndTry]string{kgo.TryCommit: "41", kgo.TryAbort: "1"} {
		r := newRig(t)
		other := must(kgo.NewClient(kgo.SeedBrokers(r.settings.Brokers...), kgo.TransactionalID("other"), kgo.RecordPartitioner(kgo.ManualPartitioner())))
		t.Cleanup(other.Close)
		must(0, other.BeginTransaction())
		must(0, other.ProduceSync(t.Context(), &kgo.Record{Topic: "log", Key: number(0), Value: number(40)}).FirstErr())
		fetches := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "log", Observe: true, Count: -1})
		r.feed(1)
		r.start("a", t.TempDir(), counting(nil))
		r.until("the restore to ask again", func() bool { return fetches.Hits() > 2 })
		must(0, other.EndTransaction(t.Context(), outcome))
		r.awaitWritten(1)
		if got := r.output(); len(got) != 1 || string(got[0].Value) != want {
			t.Fatalf("%d records, the first %q and not %q", len(got), got[0].Value, want)
		}
	}
}
