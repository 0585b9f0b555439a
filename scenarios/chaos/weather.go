//go:build linux && amd64

package chaos

import (
	"context"
	"sync"

	"github.com/tidwall/gjson"
)

// weather counts the whole sweeps that Loupe has made with no fault in force.
type weather struct {
	mu     sync.Mutex
	faults int   // in force
	spell  int   // which rises whenever one begins or ends
	calm   int64 // sweeps in this spell
}

// disturb marks a fault as in force until end is called.
func (w *weather) disturb() (end func()) {
	change := func(by int) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.faults, w.spell, w.calm = w.faults+by, w.spell+1, 0
	}
	change(1)
	return func() { change(-1) }
}

// calmFor returns a condition: that there have been so many undisturbed sweeps in a row, all begun after this call.
func (w *weather) calmFor(sweeps int64) func() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	spell, calm := w.spell, w.calm
	return func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.spell == spell && w.calm > calm+sweeps || w.spell != spell && w.calm > sweeps
	}
}

func (r *run) watchSweeps(ctx context.Context) {
	w := &r.weather
	for watched, first := -1, int64(0); rest(ctx, pollInterval); {
		w.mu.Lock()
		spell := w.spell
		w.mu.Unlock()
		sweeps := r.metric(ctx, `loupe_sweeps_total{environment="default"}`)
		_, cluster, _ := exchange(ctx, get, r.loupe.Load().URL+"/api/v1/cluster", "", r.token)
		w.mu.Lock()
		switch {
		case w.faults > 0 || w.spell != spell:
		case sweeps == 0 || gjson.Get(cluster, "condition").Str != "connected":
			w.spell, w.calm = w.spell+1, 0
		case watched != spell:
			watched, first = spell, sweeps
		default:
			w.calm = sweeps - first
		}
		w.mu.Unlock()
	}
}
