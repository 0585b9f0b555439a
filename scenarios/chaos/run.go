//go:build linux && amd64

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	pollInterval = 250 * time.Millisecond
	// twoSlowSweeps is in sweeps.
	twoSlowSweeps = 12
	// patience only decides how long a failing run takes.
	patience = 90 * time.Second
	// glance is the pause between two looks at something that is awaited.
	glance = 100 * time.Millisecond
)

// Cluster is three brokers that can be broken.
type Cluster interface {
	Brokers(stack.Listener) []string
	KillBroker(id int32) error
	StartBroker(ctx context.Context, id int32) error
	FreezeBroker(id int32) error
	ThawBroker(ctx context.Context, id int32) error
}

// Config sizes a run.
type Config struct {
	Kafka Cluster
	// Seed fixes the faults and each lane's operations, but not how they interleave. Zero picks one.
	Seed uint64
	// Rounds is how often one process goes through every fault but kill -9.
	Rounds int
	// Kills is how often Loupe is killed after that.
	Kills int
	// Thorough freezes brokers for longer than Loupe's time-outs, breaks them among the kills too, and waits
	// for the idle connections to Kafka to close. Otherwise those are left out of the baseline.
	Thorough bool
}

type run struct {
	Config
	t      *testing.T
	prefix string // of every name in Kafka
	began  time.Time

	kafka *kgo.Client
	admin *kadm.Client
	// consumer commits for the laggard. On a shared connection, a commit that was given up could
	// wait behind a request that a frozen broker holds up, and land after the next.
	consumer *kadm.Client
	hook     *hook

	dir                string
	loupe              atomic.Pointer[incarnation]
	skew               time.Duration
	token              string
	front              string // the address at which the load calls Loupe
	fromKafka, toUsers scissors

	ledger    ledger
	weather   weather
	inFlight  atomic.Int64 // changes that Loupe has yet to answer
	processed int64        // records, when the processor was last paused
	lanes     []lane
	feeds     []*subscriber
}

// Endure fails the test unless Loupe keeps its promises. It must have the cluster to itself, and leaves it as it was.
func Endure(t *testing.T, config Config) {
	for config.Seed == 0 {
		config.Seed = uint64(rand.Uint32())
	}
	t.Logf("seed %d", config.Seed)
	r := &run{Config: config, t: t, prefix: fmt.Sprintf("chaos-%d-", config.Seed), began: time.Now(), dir: t.TempDir()}
	r.setUp()
	defer r.inBackground(r.watchSweeps, r.feeds[0].follow, r.feeds[1].follow)()

	r.underLoad(r.warmUp)
	baseline := r.baseline()
	r.underLoad(r.outliveFaults)
	final := r.usageAfter(baseline)

	r.underLoad(r.dieOften)
	r.judge(baseline, final)
}

// random returns a source of its own for each use, so that no lane's pace changes what another draws.
func (r *run) random(use string) *rand.Rand {
	var key [32]byte
	copy(key[:], fmt.Sprint(r.Seed, use))
	return rand.New(rand.NewChaCha8(key))
}

func (r *run) note(format string, args ...any) {
	r.t.Helper()
	r.t.Logf("%6.1f s  %s", time.Since(r.began).Seconds(), fmt.Sprintf(format, args...))
}

// inBackground runs jobs until stop is called, which waits for them. They must not call Fatal.
func (r *run) inBackground(jobs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job(ctx) })
	}
	return func() { cancel(); running.Wait() }
}

func (r *run) underLoad(act func()) {
	defer r.inBackground(r.lanes...)()
	act()
}

// await is for the test's own goroutine. It notices a server that has died of its own accord.
func (r *run) await(what string, holds func() bool) {
	r.t.Helper()
	BecomesWithin(r.t, patience, glance/4, what, func() bool {
		if r.loupe.Load().Exited() {
			r.t.Fatalf("Loupe exited while the run waited for %s", what)
		}
		return holds()
	}, true)
}

// rest reports whether ctx outlasts a pause.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// until reports whether a condition came to hold before ctx ended.
func until(ctx context.Context, holds func() bool) bool {
	for !holds() {
		if !rest(ctx, glance) {
			return false
		}
	}
	return true
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}
