package runner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
)

const (
	group      = "g"
	partitions = 3
	keys       = 7
)

// rig is a cluster with the topics in, table, shuffle, log and out.
type rig struct {
	testing.TB
	cluster  *kfake.Cluster
	settings message.KafkaSettings
	client   *kgo.Client
	admin    *kadm.Client
	fed      int
	waits    runner.Waits // for the runners that start from now on
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newRig commits the start offsets, as a processor's creation does.
func newRig(t testing.TB) *rig {
	cluster := must(kfake.NewCluster(kfake.SeedTopics(partitions, "in", "table", "shuffle", "log", "out")))
	t.Cleanup(cluster.Close)
	brokers := cluster.ListenAddrs()
	r := &rig{TB: t, cluster: cluster, settings: message.KafkaSettings{Brokers: brokers}, waits: runner.UsualWaits}
	r.client = must(kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner())))
	t.Cleanup(r.client.Close)
	r.admin = kadm.NewClient(r.client)
	var starts kadm.Offsets
	for p := range int32(partitions) {
		starts.AddOffset("in", p, 0, -1)
		starts.AddOffset("table", p, 0, -1)
	}
	r.until("the start offsets", func() bool { return r.admin.CommitAllOffsets(t.Context(), group, starts) == nil })
	return r
}

func (r *rig) write(records ...*kgo.Record) {
	r.Helper()
	if err := r.client.ProduceSync(r.Context(), records...).FirstErr(); err != nil {
		r.Fatal(err)
	}
}

// feed writes n more numbered records. A key is spread over all the partitions.
func (r *rig) feed(n int) {
	var records []*kgo.Record
	for range n {
		records = append(records, &kgo.Record{Topic: "in", Partition: int32(r.fed % partitions), Key: number(r.fed % keys), Value: number(r.fed)})
		r.fed++
	}
	r.write(records...)
}

func number(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.describe()
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) describe() {
	if r.admin == nil {
		return
	}
	offsets, stable := must(r.admin.FetchOffsets(r.Context(), group)), must(r.admin.ListCommittedOffsets(r.Context()))
	must(r.admin.ListEndOffsets(r.Context())).Each(func(end kadm.ListedOffset) {
		at := offsets[end.Topic][end.Partition]
		r.Logf("%s/%d: at %d %s, stable %d, end %d", end.Topic, end.Partition, at.At, at.Metadata, stable[end.Topic][end.Partition].Offset, end.Offset)
	})
}

func (r *rig) tally() (sum stream.Tally) {
	offsets, _ := r.admin.FetchOffsets(r.Context(), group) // an error counts nothing
	offsets.Each(func(o kadm.OffsetResponse) { sum.Add(stream.ParseTally(o.Metadata)) })
	return sum
}

func (r *rig) awaitWritten(n int) {
	r.Helper()
	r.until(fmt.Sprint(n, " records written"), func() bool { return r.tally().Written >= int64(n) })
}

// output is all that is committed to out.
func (r *rig) output() (records []*kgo.Record) {
	r.Helper()
	ends := must(r.admin.ListEndOffsets(r.Context(), "out"))["out"]
	reader := must(kgo.NewClient(kgo.SeedBrokers(r.settings.Brokers...), kgo.ConsumeTopics("out"), kgo.FetchMaxWait(50*time.Millisecond),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords()))
	defer reader.Close()
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	reached := map[int32]int64{}
	for p, end := range ends {
		for reached[p] < end.Offset {
			for _, record := range reader.PollFetches(ctx).Records() {
				if reached[record.Partition] = record.Offset + 1; !record.Attrs.IsControl() {
					records = append(records, record)
				}
			}
			if ctx.Err() != nil {
				r.Fatal("a transaction was left open")
			}
		}
	}
	return records
}

// checkCounts wants each key's count to rise by one with each record fed, and exact totals.
func (r *rig) checkCounts() {
	r.Helper()
	r.awaitWritten(r.fed)
	counts, records := map[string]int{}, r.output()
	for _, record := range records {
		counts[string(record.Key)]++
		if want := strconv.Itoa(counts[string(record.Key)]); string(record.Value) != want {
			r.Fatalf("key %s has the count %s, not %s", record.Key, record.Value, want)
		}
	}
	if got, want := r.tally(), (stream.Tally{Read: int64(r.fed), Written: int64(r.fed)}); len(records) != r.fed || got != want {
		r.Fatalf("%d records and the tally %+v, not %+v", len(records), got, want)
	}
}

type process func(with stream.Tools, input int, r *eval.Stored) error

// simple is a task that keeps nothing back.
type simple struct {
	stream.Tools
	process process
}

func (s simple) Process(input int, r *eval.Stored) error { return s.process(s.Tools, input, r) }
func (simple) Reached(int, int64) error                  { return nil }
func (simple) Held(int) bool                             { return false }
func (simple) Flush() error                              { return nil }
func (simple) Pending() int64                            { return 0 }

func tasks(p process) func(context.Context, stream.Tools) (stream.Task, error) {
	return func(_ context.Context, with stream.Tools) (stream.Task, error) { return simple{with, p}, nil }
}

func emit(with stream.Tools, _ int, r *eval.Stored) error {
	with.Tally.Written++
	return with.Output.Send(&stream.Record{Topic: "out", Partition: with.Partition, Key: r.Key, Value: r.Value, Timestamp: r.Timestamp})
}

func stateless(p process) stream.Topology {
	return stream.Topology{Group: group, CommitInterval: 20 * time.Millisecond, Stages: []stream.Stage{{Inputs: []stream.Input{{Topic: "in"}}, NewTask: tasks(p)}}}
}

// counting shuffles by key, and then writes each key's running count. after may be nil.
func counting(after func() error) stream.Topology {
	topology := stateless(func(with stream.Tools, _ int, r *eval.Stored) error {
		return with.Output.Send(&stream.Record{Topic: "shuffle", Partition: int32(r.Key[0] % partitions), Key: r.Key, Timestamp: r.Timestamp})
	})
	topology.Stages = append(topology.Stages, stream.Stage{
		Inputs: []stream.Input{{Topic: "shuffle", Repartition: true}}, Partitions: partitions, Changelog: "log",
		NewTask: tasks(func(with stream.Tools, _ int, r *eval.Stored) error {
			stored, err := with.Store.Get(r.Key)
			if err != nil {
				return err
			}
			n, _ := strconv.Atoi(string(stored)) // zero if absent
			r.Value = number(n + 1)
			if err := errors.Join(with.Store.Put(r.Key, r.Value), emit(with, 0, r)); err != nil || after == nil {
				return err
			}
			return after()
		}),
	})
	return topology
}

type running struct {
	rig    *rig
	cancel context.CancelFunc
	done   chan struct{}
	err    error

	mu       sync.Mutex
	statuses []message.RunnerStatus
}

func (r *rig) start(instance, dir string, topology stream.Topology) *running {
	ctx, cancel := context.WithCancel(context.Background())
	run := &running{rig: r, cancel: cancel, done: make(chan struct{})}
	config := runner.Config{Kafka: r.settings, Topology: topology, Instance: instance, Dir: dir, Report: func(s message.RunnerStatus) {
		r.Logf("%s %+v", time.Now().Format("05.000"), s)
		run.mu.Lock()
		defer run.mu.Unlock()
		run.statuses = append(run.statuses, s)
	}}.Waiting(r.waits)
	go func() {
		defer close(run.done)
		run.err = runner.Run(ctx, config)
	}()
	r.Cleanup(func() { cancel(); <-run.done })
	return run
}

func (run *running) stop() {
	run.rig.Helper()
	run.cancel()
	if <-run.done; run.err != nil {
		run.rig.Fatal(run.err)
	}
}

func (run *running) await(what string, holds func(message.RunnerStatus) bool) {
	run.rig.Helper()
	run.rig.until(what, func() bool {
		run.mu.Lock()
		defer run.mu.Unlock()
		return slices.ContainsFunc(run.statuses, holds)
	})
}

func (run *running) awaitTasks() {
	run.await("tasks", func(s message.RunnerStatus) bool { return s.State == message.RunnerRunning && s.Tasks > 0 })
}

func (run *running) awaitFailure(text string) {
	run.rig.Helper()
	run.await("a failure", func(s message.RunnerStatus) bool { return s.State == message.RunnerFailed })
	<-run.done
	if failure, ok := errors.AsType[*stream.Failure](run.err); !ok || !strings.Contains(failure.Reason, text) {
		run.rig.Fatalf("got %v, not a failure with %q", run.err, text)
	}
}
