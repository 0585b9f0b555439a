//go:build real

package scenarios

import (
	"testing"
	"time"

	"loupe/scenarios/drill"
)

func TestAKilledWorkerLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	trial := drill.New(t, drill.Config{Kafka: kafka, Name: unique("drill"), Modes: drill.Compared, CommitInterval: 300 * time.Millisecond}).Begin(20_000, 2)
	worker := trial.StartWorker("a")
	trial.Suffer("kill -9", func() {
		worker.Kill()
		worker = trial.StartWorker("a")
	})
	trial.Suffer("kill -9 and a wiped disk", func() {
		worker.Kill()
		trial.Wipe("a")
		worker = trial.StartWorker("a")
	})
	trial.Finish()
	worker.Terminate()
}
