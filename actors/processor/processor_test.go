package processor

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream/flow"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPanicRestartsOnlyItsRunnerAndLosesNothing(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(2, "source", "target"))
	check(t, err)
	defer cluster.Close()
	settings := message.KafkaSettings{Brokers: cluster.ListenAddrs()}
	client, err := kafka.New(settings, "test")
	check(t, err)
	defer client.Close()
	in, err := client.Topic(ctx, "source")
	check(t, err)
	check(t, client.Commit(ctx, "g", in, map[int32]kafka.Commit{0: {}, 1: {}}))

	limits := message.QueryLimits{TextBytes: 1 << 20, Nesting: 50, BatchBytes: 1 << 20}
	p := event.Processor{ID: "lsql_1", Name: "p", Runners: 2, Mode: message.InProcess, SQL: "SET commit.interval.ms=20; INSERT INTO target SELECT STREAM * FROM source"}
	compiled, err := plan.CompileProcessor(p.SQL, limits)
	check(t, err)
	p.Layout, err = flow.Lay(compiled, event.ProcessorLayout{
		Group: "g", Sources: []event.ProcessorTopic{{Name: "source", Partitions: 2}}, Targets: []event.ProcessorTopic{{Name: "target", Partitions: 2}},
	})
	check(t, err)
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	check(t, err)
	check(t, j.Append(event.CreateProcessor.Succeeded.New(event.ProcessorSubject("e", "p", nil), "ann", event.Change[event.Processor]{After: &p})))

	var armed atomic.Bool
	formats := serde.NewFormats(nil, limits.Nesting).MaskedBy(func() *mask.Set {
		if armed.CompareAndSwap(true, false) {
			panic("in a runner")
		}
		return nil
	})
	runtime := entity.Start(j, slog.New(slog.DiscardHandler), Spec(Config{
		Environment: message.EnvironmentSettings{Name: "e", Kafka: settings, PollInterval: time.Second},
		Settings:    message.ProcessorSettings{StateDir: t.TempDir()}, Limits: limits, Client: client, Formats: formats,
	}))
	defer func() { check(t, errors.Join(runtime.Stop(context.Background()), j.Close())) }()
	await := func(written int64) {
		t.Helper()
		for ; ; time.Sleep(20 * time.Millisecond) {
			view, err := message.Ask(ctx, message.Server, &message.GetProcessor{OnProcessor: message.OnProcessor{ID: "p"}}, func(asked message.Asked) { runtime.Send("/processors", asked) })
			check(t, err)
			busy := !slices.ContainsFunc(view.Statuses, func(s message.RunnerStatus) bool { return s.Tasks != 1 })
			if view.Working() == 2 && busy && view.Counts != nil && view.Counts.Written == written {
				return
			}
		}
	}
	await(0)

	producer, err := kgo.NewClient(kgo.SeedBrokers(settings.Brokers...))
	check(t, err)
	defer producer.Close()
	armed.Store(true)
	check(t, producer.ProduceSync(ctx, &kgo.Record{Topic: "source", Value: []byte(`{"n":1}`)}).FirstErr())
	await(1)
	var later []string
	for e, err := range j.Read(ctx, journal.Query{After: 1}) {
		check(t, err)
		later = append(later, e.Type+" "+e.Stream)
	}
	if !slices.Equal(later, []string{event.ActorRestarted.Name + " processor/p"}) || runtime.Restarts() != 1 {
		t.Errorf("%d restarts, and the events %q", runtime.Restarts(), later)
	}
}

func TestASilentWorkerIsForgotten(t *testing.T) {
	p := processor{seen: seen{workers: map[string]worker{"silent": {heardAt: time.Now().Add(-silentFor - time.Second)}}}}
	check(t, p.noteWorker(message.WorkerReport{Worker: "heard"}))
	p.expireWorkers()
	if _, kept := p.workers["heard"]; !kept || len(p.workers) != 1 {
		t.Errorf("the workers are %v", p.workers)
	}
}

func TestThroughputSpansTheLastHalfMinute(t *testing.T) {
	var m meter
	start := time.Now()
	for _, step := range []struct {
		second, read int64
		want         float64 // negative for unknown
	}{{0, 1000, -1}, {10, 1100, 10}, {20, 1400, 20}, {40, 1400, 10}, {50, 1400, 0}, {60, 6, -1}, {62, 10, 2}} {
		m.take(message.ProcessorProgress{
			MeasuredAt: start.Add(time.Duration(step.second) * time.Second), Counts: &message.ProcessorCounts{Read: step.read, Written: step.read / 2},
		})
		if known := m.ReadRate != nil; known != (step.want >= 0) || known && (*m.ReadRate != step.want || *m.WriteRate != step.want/2) {
			t.Errorf("at %d s the rate is not %v", step.second, step.want)
		}
	}
}
