//go:build linux && amd64

package chaos

import (
	"fmt"
	"net/http"
	"time"
)

// poolIdleTime is how long Loupe keeps a connection to Kafka that it does not use, and a little more.
const poolIdleTime = 35 * time.Second

// warmUp has the load do everything once, so that the baseline includes what is set up on first use.
func (r *run) warmUp() {
	r.await("the load to warm up", func() bool {
		return r.ledger.queries.Load() > 0 && r.ledger.polls.Load() > 0 && r.ledger.lagged.Load() >= 2 && r.ledger.lives.Load() >= 5 && r.processorWorks()
	})
}

func (r *run) processorWorks() bool {
	return r.api().Get("/api/v1/streams/counter").Value("counts.read").Int() > r.processed
}

func (r *run) awaitCalm() {
	r.await("two slow sweeps without a fault", r.weather.calmFor(twoSlowSweeps))
}

// resting runs look while the processor is paused, since its connections vary with the partitions' leaders.
func (r *run) resting(look func()) {
	r.api().Do(put, "/api/v1/streams/counter/stop", "").Expect(http.StatusOK)
	r.processed = r.api().Get("/api/v1/streams/counter").Value("counts.read").Int()
	look()
	r.api().Do(put, "/api/v1/streams/counter/start", "").Expect(http.StatusOK)
}

// usage takes the least of a few readings, which leaves out what a sweep holds for a moment.
func (r *run) usage() (least usage) {
	http.DefaultClient.CloseIdleConnections()
	for n := range 5 {
		var u usage
		if r.control(get, "/usage", &u); !r.Thorough {
			u.Goroutines, u.Descriptors = u.Goroutines-u.Pooled, u.Descriptors-u.Pooled
		}
		if n == 0 {
			least = u
		} else if u.Goroutines < least.Goroutines {
			least.Goroutines, least.Stacks = u.Goroutines, u.Stacks
		}
		least.Descriptors, least.HeapKiB = min(least.Descriptors, u.Descriptors), min(least.HeapKiB, u.HeapKiB)
		least.AnonymousKiB = min(least.AnonymousKiB, u.AnonymousKiB)
		rest(r.t.Context(), glance/3)
	}
	return least
}

func (r *run) baseline() (u usage) {
	r.resting(func() {
		if r.Thorough {
			rest(r.t.Context(), poolIdleTime)
		}
		u = r.usage()
	})
	r.note("baseline: %v", u)
	return u
}

// usageAfter gives the process time to return to its baseline.
func (r *run) usageAfter(baseline usage) (u usage) {
	r.resting(func() {
		for deadline := time.Now().Add(patience); ; {
			if u = r.usage(); len(u.above(baseline, r.Rounds)) == 0 || time.Now().After(deadline) {
				return
			}
		}
	})
	r.note("after the faults: %v", u)
	return u
}

func (u usage) String() string {
	return fmt.Sprintf("%d goroutines, %d descriptors, %d KiB of heap, %d KiB resident", u.Goroutines, u.Descriptors, u.HeapKiB, u.AnonymousKiB)
}

// above lists what has not returned to the baseline. A sweep may be under way,
// and memory also holds the things that the load has left, and the journal's newest index.
func (u usage) above(baseline usage, rounds int) (problems []string) {
	for _, figure := range []struct {
		name            string
		was, is, margin int
	}{
		{"goroutines", baseline.Goroutines, u.Goroutines, 4},
		{"descriptors", baseline.Descriptors, u.Descriptors, 2},
		{"KiB of heap", baseline.HeapKiB, u.HeapKiB, (3 + rounds) << 10},
		{"KiB resident", baseline.AnonymousKiB, u.AnonymousKiB, (14 + 2*rounds) << 10},
	} {
		if figure.was <= 0 || figure.is <= 0 || figure.is > figure.was+figure.margin {
			problems = append(problems, fmt.Sprintf("%d %s, from a baseline of %d", figure.is, figure.name, figure.was))
		}
	}
	return problems
}
