//go:build real

package bench

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/scenarios/drill"
	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var faultOrders = flag.Int("orders", 1_000_000, "how many orders the processor gets in the run with faults")

const commitInterval = time.Second

func startKafka(t testing.TB, start func(context.Context, string) (*stack.Kafka, error)) *stack.Kafka {
	kafka, err := start(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, kafka.Close()) })
	return kafka
}

// TestProcessorFaults has workers go through every kind of fault. Kafka Streams then reads the same
// input in peace, and must come to the same results.
func TestProcessorFaults(t *testing.T) {
	kafka := startKafka(t, stack.StartKafka)
	trial := drill.New(t, drill.Config{Kafka: kafka, Name: "faults", Modes: drill.Compared, CommitInterval: commitInterval}).Begin(*faultOrders, 7)
	workers := map[string]*Process{}
	start := func(names ...string) {
		for _, name := range names {
			worker := trial.StartWorker(name)
			t.Cleanup(func() { t.Logf("worker %s said:\n%s", name, worker.Output()) })
			workers[name] = worker
		}
	}
	start("a")

	trial.Suffer("kill -9", func() {
		workers["a"].Kill()
		start("a")
	})
	trial.Suffer("from 1 worker to 3", func() {
		start("b", "c")
		trial.AwaitWorkers(3)
	})
	trial.Suffer("kill -9 and a wiped disk for one of 3", func() {
		workers["b"].Kill()
		trial.Wipe("b")
		start("b")
	})
	trial.AwaitWorkers(3)
	trial.Suffer("kill -9 for a broker", func() { Check(t, kafka.KillBroker(1)) })
	trial.Suffer("the broker's return", func() { Check(t, kafka.StartBroker(t.Context(), 1)) })
	trial.AwaitWorkers(3)
	trial.Suffer("from 3 workers to 1, by kill -9 and by SIGTERM", func() {
		workers["b"].Kill()
		workers["c"].Terminate()
	})
	trial.Suffer("kill -9 and a wiped disk for the last", func() {
		workers["a"].Kill()
		trial.Wipe("a")
		start("a")
	})
	results := trial.Finish()
	workers["a"].Terminate()
	Equal(t, "the orders that were copied", len(results[drill.Copy.Name]), *faultOrders)

	aborted := -*faultOrders
	trial.Each(drill.Loupe, drill.Copy, kgo.ReadUncommitted(), func(*kgo.Record) { aborted++ })
	t.Logf("%d copies were written and aborted", aborted)
	Equal(t, "whether the faults cut transactions short", aborted > 0, true)

	began := time.Now()
	trial.CommitInterval = 15 * time.Second // its commits are slow with so many stores, and only the end counts
	trial.AwaitStreams(trial.StartStreams())
	t.Logf("Kafka Streams took %.0f s", time.Since(began).Seconds())
	for _, mode := range drill.Compared {
		theirs, _ := trial.Rows(drill.Streams, mode)
		drill.Same(t, mode.Name+" against Kafka Streams", results[mode.Name], theirs)
	}
}
