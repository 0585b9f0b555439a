//go:build linux && amd64

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	. "loupe/scenarios/harness"
)

// outliveFaults takes one process through every fault that it can survive, while brokers fail beside it.
func (r *run) outliveFaults() {
	random := r.random("faults")
	for round := range r.Rounds {
		faults := []func(){
			func() { r.cut("Kafka's answers", &r.fromKafka, func() {}) },
			func() { r.cut("Loupe's answers", &r.toUsers, func() {}) },
			func() { r.stepClock(between(random, time.Minute, 6*time.Hour)) },
			func() {
				r.awaitHeartbeats(1)
				r.stepClock(-between(random, 10*time.Minute, 6*time.Hour))
				r.awaitHeartbeats(2) // one may have been on its way
			},
			func() { r.outliveFullDisk(random) },
		}
		for _, kind := range kindNames() {
			faults = append(faults, func() { r.panicActor(kind, random.Int()) })
		}
		random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		r.whileBrokersFail(fmt.Sprint("round ", round), func() {
			for _, fault := range faults {
				fault()
			}
		})
		r.note("round %d of %d is over", round+1, r.Rounds)
		if round+1 < r.Rounds {
			r.awaitCalm()
		}
	}
}

// killsInARow is how many kills come between two calms, in which outside changes fall due.
const killsInARow = 20

// mostSkewAtStart is within the hour by which Kafka lets a timestamp be ahead. A process cannot tell that it began with a wrong clock.
const mostSkewAtStart = 30 * time.Minute

// dieOften kills Loupe, now and then in the middle of another fault.
func (r *run) dieOften() {
	random := r.random("kills")
	r.stepClock(-r.skew)
	for done := 0; done < r.Kills; done += killsInARow {
		kills := func() {
			for range min(killsInARow, r.Kills-done) {
				rest(r.t.Context(), between(random, 200*time.Millisecond, 2*time.Second))
				delay := between(random, 0, 20*time.Millisecond)
				switch kill := func() { r.kill(delay) }; random.IntN(10) {
				case 0:
					r.cut("Kafka's answers", &r.fromKafka, kill)
				case 1:
					end := r.weather.disturb()
					r.fillDisk(random) // the next process has room
					kill()
					end()
				case 2:
					r.stepClock(between(random, -mostSkewAtStart, mostSkewAtStart) - r.skew)
					kill()
				default:
					kill()
				}
			}
		}
		if r.Thorough && done%(2*killsInARow) == 0 {
			r.whileBrokersFail(fmt.Sprint("kill ", done), kills)
		} else {
			kills()
		}
		r.note("%d of %d kills are over", min(done+killsInARow, r.Kills), r.Kills)
		if done+killsInARow < r.Kills {
			r.awaitCalm()
			turns := r.ledger.lagged.Load()
			r.awaitLagTurn(func() bool { return r.ledger.lagged.Load() > turns })
		}
	}
}

// kill comes a moment after a change was sent.
func (r *run) kill(delay time.Duration) {
	defer r.weather.disturb()()
	BecomesWithin(r.t, patience, time.Millisecond, "a change in flight", func() bool { return r.inFlight.Load() > 0 }, true)
	rest(r.t.Context(), delay)
	if r.loupe.Load().Exited() {
		r.t.Fatal("Loupe exited of its own accord")
	}
	r.loupe.Load().Kill()
	r.ledger.suffer("kill -9")
	r.start()
}

// whileBrokersFail kills one broker and freezes one, in either order, during act.
func (r *run) whileBrokersFail(use string, act func()) {
	random, ctx := r.random(use), context.WithoutCancel(r.t.Context()) // they must be mended, whatever happens
	longest := 4 * time.Second
	if r.Thorough {
		longest = 20 * time.Second
	}
	faults := []struct {
		name  string
		cause func(int32) error
		mend  func(context.Context, int32) error
	}{{"broker killed", r.Kafka.KillBroker, r.Kafka.StartBroker}, {"broker frozen", r.Kafka.FreezeBroker, r.Kafka.ThawBroker}}
	var brokers errgroup.Group
	defer func() { Check(r.t, brokers.Wait()) }()
	end := r.weather.disturb()
	brokers.Go(func() error {
		defer end()
		for _, i := range random.Perm(len(faults)) {
			fault, id, lasting := faults[i], 1+random.Int32N(3), between(random, longest/2, longest)
			r.note("%s: %d, for %.0f s", fault.name, id, lasting.Seconds())
			if err := fault.cause(id); err != nil {
				return err
			}
			r.ledger.suffer(fault.name)
			rest(ctx, lasting)
			if err := fault.mend(ctx, id); err != nil {
				return err
			}
		}
		return nil
	})
	act()
}

// cut lasts until several answers were cut, and some of those to changes.
func (r *run) cut(what string, s *scissors, then func()) {
	defer r.weather.disturb()()
	r.note("cutting %s", what)
	cuts, changes := s.cuts.Load(), s.changes.Load()
	s.open.Store(true)
	defer s.open.Store(false)
	r.await("cuts in "+what, func() bool { return s.cuts.Load() >= cuts+10 && s.changes.Load() >= changes+2 })
	r.ledger.suffer("cuts in " + what)
	then()
}

func (r *run) stepClock(by time.Duration) {
	r.note("stepping the clock by %v", by.Round(time.Second))
	r.skew += by.Round(time.Second)
	r.control(post, fmt.Sprintf("/clock?skew=%d", r.skew/time.Second), nil)
	shown, err := http.ParseTime(r.api().Get("/healthz").Header.Get("Date"))
	if Check(r.t, err); (time.Until(shown) - r.skew).Abs() > 20*time.Second {
		r.t.Fatalf("Loupe's clock says %v, and should be off by %v", shown, r.skew)
	}
	r.ledger.suffer(map[bool]string{true: "clock stepped forwards", false: "clock stepped back"}[by > 0])
}

func (r *run) awaitHeartbeats(n int64) {
	due := r.hook.beats.Load() + n
	r.await("a heartbeat", func() bool { return r.hook.beats.Load() >= due })
}

// fillDisk first takes away a part of the journal's file, so that some commits work and others are torn, and then all of it.
func (r *run) fillDisk(random *rand.Rand) (free func()) {
	r.note("filling the disk")
	file, err := os.Stat(r.loupe.Load().JournalFile())
	Check(r.t, err)
	free = r.loupe.Load().LimitFiles(uint64(random.Float64() * float64(file.Size())))
	rest(r.t.Context(), 500*time.Millisecond)
	r.loupe.Load().LimitFiles(0)
	r.await("Loupe to notice the full disk", func() bool { return r.api().Get("/readyz").Status != http.StatusOK })
	r.ledger.suffer("full disk")
	return free
}

// journalAlarm is the alert that the journal cannot be written.
const journalAlarm = "9001"

// outliveFullDisk has the only alert that the journal cannot keep meet a webhook that is down, a panic and a step of the clock.
func (r *run) outliveFullDisk(random *rand.Rand) {
	defer r.weather.disturb()()
	raised := r.hook.count(journalAlarm, "firing")
	r.hook.down.Store(true)
	free := r.fillDisk(random)
	rest(r.t.Context(), 500*time.Millisecond)
	r.panicActor([]string{"deliverer", "channels", "root"}[random.IntN(3)], 0)
	r.hook.down.Store(false)
	r.await("the alert about the journal", func() bool { return r.hook.count(journalAlarm, "firing") > raised })
	free()
	r.await("the journal to recover", func() bool { return r.api().Get("/readyz").Status == http.StatusOK })
	r.stepClock(-between(random, 10*time.Minute, time.Hour))
	r.await("the end of that alert", func() bool { return r.hook.count(journalAlarm, "resolved") > raised })
}
