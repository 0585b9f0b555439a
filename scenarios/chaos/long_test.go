//go:build real && linux && amd64

package chaos

import (
	"flag"
	"os"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var (
	seed   = flag.Uint64("seed", 0, "the seed of the faults and the operations; 0 picks one")
	rounds = flag.Int("rounds", 5, "how often one process goes through every fault but kill -9")
	kills  = flag.Int("kills", 200, "how often Loupe is killed")
)

func TestMain(m *testing.M) {
	BecomeLoupeIfChild()
	os.Exit(m.Run())
}

func TestLongChaos(t *testing.T) {
	kafka, err := stack.StartKafka(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, kafka.Close()) })
	Endure(t, Config{Kafka: kafka, Seed: *seed, Rounds: *rounds, Kills: *kills, Thorough: true})
}
