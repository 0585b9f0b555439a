package runner_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
)

func TestStateSurvivesRestartsOnAnyDisk(t *testing.T) {
	t.Parallel()
	r, first, second := newRig(t), t.TempDir(), t.TempDir()
	run := func(dir string) {
		r.feed(200)
		one := r.start("a", dir, counting(nil))
		r.checkCounts()
		one.stop()
	}
	run(first)
	run(first)  // current
	run(second) // wiped
	run(first)  // stale
	for _, file := range must(filepath.Glob(filepath.Join(first, "a", "data", "*.sst"))) {
		if err := os.WriteFile(file, make([]byte, must(os.Stat(file)).Size()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(first) // corrupt

	r = newRig(t) // foreign
	r.feed(900)
	one := r.start("a", "", counting(nil))
	r.checkCounts()
	one.stop()
	run(second)
}

func TestAnAbortDiscardsStateAndOutput(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var calls atomic.Int64
	r.feed(20_000)
	r.start("a", t.TempDir(), counting(func() error {
		if n := calls.Add(1); n == 5 || n == 15_000 {
			return errors.New("a passing error")
		}
		return nil
	}))
	r.checkCounts()
}

func TestRunnersComeAndGo(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	a := r.start("a", dir, counting(nil))
	a.awaitTasks()
	b := r.start("b", dir, counting(nil))
	r.until("a rebalance under load", func() bool {
		r.feed(50)
		b.mu.Lock()
		defer b.mu.Unlock()
		return len(b.statuses) > 2
	})
	b.awaitTasks()
	r.feed(500)
	a.stop()
	if members := r.cluster.GroupInfo(group).Members; len(members) != 1 {
		t.Errorf("the group has %d members after one of two left", len(members))
	}
	r.feed(500)
	r.checkCounts()
}

func TestLagReachesZeroAndAnIdleRunnerWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.feed(30)
	one := r.start("a", t.TempDir(), counting(nil))
	r.checkCounts()
	ends := must(r.admin.ListEndOffsets(t.Context(), "in", "shuffle"))
	r.until("no lag", func() bool {
		offsets, none := must(r.admin.FetchOffsets(t.Context(), group)), true
		ends.Each(func(end kadm.ListedOffset) { none = none && offsets[end.Topic][end.Partition].At == end.Offset })
		return none
	})
	one.stop()
	must(r.admin.ListStartOffsets(t.Context(), "in", "shuffle")).Each(func(start kadm.ListedOffset) {
		if purged := start.Offset == ends[start.Topic][start.Partition].Offset; purged != (start.Topic == "shuffle") {
			t.Errorf("partition %d of %s starts at %d", start.Partition, start.Topic, start.Offset)
		}
	})
	r.cluster.ControlKey(int16(kmsg.EndTxn), func(kmsg.Request) (kmsg.Response, error, bool) {
		t.Error("an idle runner ended a transaction")
		return nil, nil, false
	})
	one = r.start("a", t.TempDir(), counting(nil))
	one.awaitTasks()
	one.stop()
}

func TestStopCommitsWhateverTheInterval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var seen atomic.Int64
	topology := stateless(func(with stream.Tools, input int, record *eval.Stored) error {
		defer seen.Add(1)
		return emit(with, input, record)
	})
	topology.CommitInterval = time.Hour
	r.feed(10)
	one := r.start("a", "", topology)
	r.until("the records", func() bool { return seen.Load() == 10 })
	one.stop()
	if got := r.output(); len(got) != 10 || r.tally().Read != 10 {
		t.Fatalf("%d records, and the tally %+v", len(got), r.tally())
	}
}

func TestMuchStateCommitsEarly(t *testing.T) {
	t.Parallel()
	r, value := newRig(t), make([]byte, 32<<10)
	topology := stateless(func(with stream.Tools, _ int, record *eval.Stored) error { return with.Store.Put(record.Value, value) })
	topology.CommitInterval, topology.Stages[0].Changelog = time.Hour, "log"
	r.feed(300)
	r.start("a", t.TempDir(), topology)
	r.until("a commit", func() bool { return r.tally().Read > 0 })
}
func TestPartitionsWithoutAnOffsetStartAtTheirBeginning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	must(0, must(r.admin.CreatePartitions(t.Context(), 1, "in")).Error())
	r.write(&kgo.Record{Topic: "in", Partition: partitions, Key: number(1)}, &kgo.Record{Topic: "shuffle", Key: number(0)})
	r.start("a", t.TempDir(), counting(nil))
	r.awaitWritten(2)
	if got := r.tally(); got != (stream.Tally{Read: 1, Written: 2}) {
		t.Fatalf("the tally is %+v", got)
	}
}

func TestItLogsInOverTLS(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(nil) // only for its certificate
	certified.Close()
	trust := certified.Client().Transport.(*http.Transport).TLSClientConfig
	for _, mechanism := range []string{message.SASLPlain, message.SASLScramSHA256, message.SASLScramSHA512} {
		cluster := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "shuffle"), kfake.TLS(certified.TLS), kfake.EnableSASL(), kfake.Superuser(mechanism, "user", "secret")))
		t.Cleanup(cluster.Close)
		r := &rig{TB: t, settings: message.KafkaSettings{Brokers: cluster.ListenAddrs(), TLS: trust, SASL: message.SASL{Mechanism: mechanism, Username: "user", Password: "secret"}}}
		topology := stateless(emit)
		topology.Stages[0].Inputs[0] = stream.Input{Topic: "shuffle", Repartition: true}
		one := r.start("a", "", topology)
		one.awaitTasks()
		one.stop()
	}
}
