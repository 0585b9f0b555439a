//go:build real

package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/scenarios/drill"
	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var (
	roundRecords = flag.Int("round", 1_000_000, "how many records an engine gets in each round")
	manyKeys     = flag.Int("keys", 10_000_000, "how many keys the processor counts")
)

const (
	warmUpRounds, measuredRounds = 2, 3
	skus                         = 10_000
)

// buildLoupe is for memory: the test binary also holds the tests and their libraries.
func buildLoupe(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "loupe")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "loupe/bootstrap/loupe").CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, output)
	}
	return binary
}

// backlog writes records in one transaction, so that an engine meets them all at once, however
// slowly they are made.
type backlog struct {
	b        *testing.B
	producer *kgo.Client
	written  int
}

func newBacklog(b *testing.B, d *drill.Drill) *backlog {
	return &backlog{b: b, producer: d.Client(kgo.DefaultProduceTopic(d.Input("orders")), kgo.TransactionalID(d.Name), kgo.TransactionTimeout(10*time.Minute),
		kgo.ProducerBatchCompression(kgo.Lz4Compression()), kgo.ProducerBatchMaxBytes(128<<10), kgo.ProducerLinger(time.Second), kgo.MaxBufferedRecords(50_000))}
}

// prepare leaves the transaction open for release.
func (l *backlog) prepare(count int, record func(n int) *kgo.Record) {
	Check(l.b, l.producer.BeginTransaction())
	failure := kgo.AbortingFirstErrPromise(l.producer)
	for range count {
		l.producer.Produce(l.b.Context(), record(l.written), failure.Promise())
		l.written++
	}
	Check(l.b, l.producer.Flush(l.b.Context()))
	Check(l.b, failure.Err())
}

func (l *backlog) release() { Check(l.b, l.producer.EndTransaction(l.b.Context(), kgo.TryCommit)) }

// measureEngine returns the cost of an engine's median round, with its peak memory over all of them,
// and the peak without mapped files.
func measureEngine(b *testing.B, config drill.Config, engine drill.Engine) (median cost, anonymous float64) {
	d, mode := drill.New(b, config), config.Modes[0]
	input := newBacklog(b, d)
	var pid int
	var await, stop func()
	if engine == drill.Loupe {
		d.CreateProcessor()
		worker := d.StartWorker("a")
		pid, await, stop = worker.PID(), func() { d.AwaitRead(input.written) }, worker.Terminate
	} else {
		streams := d.StartStreams()
		pid, await, stop = streams.PID(), func() { d.AwaitStreams(streams) }, func() { Check(b, streams.Close()) }
	}

	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().Add(-12*time.Hour).Truncate(time.Hour).UnixMilli()
	want, counts := drill.Rows{}, drill.Counts{}
	next := func(n int) *kgo.Record {
		o := newOrder(n, random)
		o.SKU = "sku-" + strconv.Itoa(random.IntN(skus))
		value, err := json.Marshal(o)
		if err != nil {
			b.Fatal(err)
		}
		key, at := strconv.Itoa(n), start+int64(n)
		if mode == drill.Tumbling {
			counts.Tumble(o.SKU, at)
		} else if o.Amount >= 900 {
			want[drill.Row{Key: key, Value: string(value)}]++
		}
		return &kgo.Record{Key: []byte(key), Value: value, Timestamp: time.UnixMilli(at)}
	}
	round := func() cost {
		input.prepare(*roundRecords, next)
		cpu, began := cpuSeconds(b, pid), time.Now()
		input.release()
		await()
		took := cost{wall: time.Since(began).Seconds(), cpu: cpuSeconds(b, pid) - cpu, megabytes: peakResident(b, pid)}
		b.Logf("%s: %.1f s, %.2f s of CPU, %.0f MB", engine, took.wall, took.cpu, took.megabytes)
		return took
	}
	peak := watchMemory(b, pid)
	for range warmUpRounds {
		round()
	}
	median, anonymous = medianOf(measuredRounds, round), peak()
	stop()

	if mode == drill.Tumbling {
		want = counts.Rows()
	}
	got, _ := d.Rows(engine, mode)
	drill.Same(b, "the output of "+string(engine), got, want)
	return median, anonymous
}

// BenchmarkProcessor runs a worker and then Kafka Streams on equal input, and checks both outputs.
// It runs each measurement itself, so give it -benchtime 1x.
func BenchmarkProcessor(b *testing.B) {
	binary, kafka := buildLoupe(b), startKafka(b, stack.StartLoneKafka)
	for _, mode := range []drill.Mode{drill.Filter, drill.Tumbling} {
		b.Run(mode.Name, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			measure := func(engine drill.Engine) cost {
				name := fmt.Sprint(mode.Name, "-for-", engine)
				c, anonymous := measureEngine(b, drill.Config{Kafka: kafka, Name: name, Modes: []drill.Mode{mode}, CommitInterval: commitInterval, Binary: binary}, engine)
				b.ReportMetric(float64(*roundRecords)/c.cpu, string(engine)+"-records/cpu-s")
				b.ReportMetric(c.megabytes, string(engine)+"-peak-MB")
				b.ReportMetric(anonymous, string(engine)+"-anonymous-MB")
				return c
			}
			ours, theirs := measure(drill.Loupe), measure(drill.Streams)
			b.ReportMetric(theirs.cpu/ours.cpu, "times-the-records/cpu-s")
			b.ReportMetric(ours.megabytes/theirs.megabytes, "share-of-memory")
		})
	}
}

// BenchmarkManyKeys reports a worker's peak memory as it counts ever more keys, in no order.
// One in a hundred then comes again, and must be found. Give it -benchtime 1x.
func BenchmarkManyKeys(b *testing.B) {
	binary, kafka := buildLoupe(b), startKafka(b, stack.StartLoneKafka)
	d := drill.New(b, drill.Config{Kafka: kafka, Name: "keys", Modes: []drill.Mode{drill.Total}, CommitInterval: commitInterval, Binary: binary})
	d.CreateProcessor()
	keys, worker, input := *manyKeys, d.StartWorker("a"), newBacklog(b, d)
	feed := func(until int, name string) {
		input.prepare(until-input.written, func(n int) *kgo.Record {
			if n >= keys {
				n = (n - keys) * 100
			}
			return &kgo.Record{Value: fmt.Appendf(nil, `{"sku":"%08x-%d"}`, uint32(n)*2654435761, n)}
		})
		input.release()
		d.AwaitRead(until)
		b.ReportMetric(peakResident(b, worker.PID()), "MB-"+name)
	}
	for _, n := range []int{keys / 10, keys / 2, keys} {
		feed(n, fmt.Sprint("at-", n))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(keys)/cpuSeconds(b, worker.PID()), "keys/cpu-s")
	feed(keys+keys/100, "at-the-end")

	values := map[string]int{}
	d.Each(drill.Loupe, drill.Total, kgo.ReadCommitted(), func(r *kgo.Record) { values[string(r.Value)]++ })
	Equal(b, "the counts that were written", values, map[string]int{`{"n":1}`: keys, `{"n":2}`: keys / 100})
}

// peakResident returns the most megabytes that a process has had in memory, its code included.
func peakResident(b *testing.B, pid int) float64 {
	_, status, _ := strings.Cut(procFile(pid, "status"), "VmHWM:")
	var kilobytes float64
	_, err := fmt.Sscan(status, &kilobytes)
	Check(b, err)
	return kilobytes * 1024 / 1e6
}
