//go:build real && linux && amd64

package scenarios

import (
	"flag"
	"testing"

	"loupe/scenarios/chaos"
)

var chaosSeed = flag.Uint64("seed", 0, "the seed of the short chaos run; 0 picks one")

// It breaks brokers, and so runs alone. task chaos is the long run.
func TestEveryKindOfFaultLosesNothing(t *testing.T) {
	chaos.Endure(t, chaos.Config{Kafka: kafka, Seed: *chaosSeed, Rounds: 1, Kills: 3})
}
