package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
	"loupe/journal/event"
)

const hold = 5 * time.Second

// world is the server and Kafka, on the test's clock.
type world struct {
	*worker
	t      *testing.T
	stop   context.CancelFunc
	ended  chan error
	orders chan func() error // what a runner is to do next

	mu         sync.Mutex // guards the fields below
	assignment message.Assignment
	refusal    error
	heard      message.WorkerReport
	running    int
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, ended: make(chan error, 1), orders: make(chan func() error)}
		w.assignment = message.Assignment{Run: true, Attempt: 7, ClusterID: "c", Processor: event.Processor{ID: "lsql_1"}}
		w.worker = newWorker(Config{Name: "a", Processor: "p", Runners: 2, StateDir: t.TempDir(), Call: w.answer, Log: slog.New(slog.DiscardHandler)}, fakeEngine{w})
		ctx, stop := context.WithCancel(t.Context())
		w.stop = stop
		go func() { w.ended <- w.run(ctx) }()
		w.after(0, 2)
		test(w)
	})
}

func (w *world) answer(ctx context.Context, _ string, report message.WorkerReport) (message.Assignment, error) {
	now := func() (message.Assignment, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.heard, w.assignment.Revision = report, fmt.Sprint(w.assignment.Run, w.assignment.Attempt)
		return w.assignment, w.refusal
	}
	if a, err := now(); err == nil && a.Revision == report.Seen && !sleep(ctx, hold) {
		return a, ctx.Err()
	}
	return now()
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// after lets time pass, expects so many runners, and returns the last report.
func (w *world) after(d time.Duration, running int) message.WorkerReport {
	w.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != running {
		w.t.Fatalf("%d runners after %v, want %d", w.running, d, running)
	}
	return w.heard
}

type fakeEngine struct{ *world }

func (fakeEngine) open(context.Context, *lease) (stream.Topology, error) {
	return stream.Topology{}, nil
}

func (e fakeEngine) run(ctx context.Context, _ runner.Config) error {
	e.set(func() { e.running++ })
	defer e.set(func() { e.running-- })
	select {
	case <-ctx.Done():
		return nil
	case order := <-e.orders:
		return order()
	}
}

func TestPausesAMinuteAfterTheLastAnsweredRequestWasSent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.after(hold+time.Second, 2) // the request that was sent at zero has been answered
		w.set(func() { w.refusal = errors.New("no answer") })
		w.after(staleAfter-hold-time.Second-time.Millisecond, 2)
		w.after(time.Millisecond, 0)
		w.set(func() { w.refusal = nil })
		w.after(longestRetry, 2)
	})
}

func TestRevokedTokenPausesUntilItWorksAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set(func() { w.refusal = message.Unauthenticated })
		w.after(hold, 0)
		w.set(func() { w.refusal = nil })
		w.after(longestRetry, 2)
	})
}

func TestFailureIsReportedAtOnceAndEndsItsAttempt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.orders <- func() error { return &stream.Failure{Reason: "offset 3 is bad"} }
		if heard := w.after(0, 0); heard.Failure != "offset 3 is bad" || heard.Attempt != 7 {
			w.t.Errorf("the server heard %+v", heard)
		}
		w.after(time.Hour, 0)
		w.set(func() { w.assignment.Attempt++ })
		w.after(hold, 2)
	})
}

func TestPanickingRunnerRestartsEverMoreSlowly(t *testing.T) {
	inWorld(t, func(w *world) {
		w.orders <- func() error { panic("a record's content") }
		if heard := fmt.Sprint(w.after(0, 1)); !strings.Contains(heard, "crashed") || strings.Contains(heard, "content") {
			w.t.Errorf("the server heard %s", heard)
		}
		w.orders <- func() error { panic("the other") }
		w.after(firstRestart, 2)
		w.orders <- func() error { panic("again") }
		w.after(firstRestart, 1)
		w.after(firstRestart, 2)
	})
}

func TestHowAWorkerEnds(t *testing.T) {
	for name, c := range map[string]struct {
		cause                 func(*world)
		said                  string
		leaves, keepsItsState bool
	}{
		"a signal":    {func(w *world) { w.stop() }, "<nil>", true, true},
		"a deletion":  {func(w *world) { w.refusal = message.NotFound }, "<nil>", false, false},
		"a namesake":  {func(w *world) { w.refusal = message.Conflict }, "the server refuses this worker: conflict", false, true},
		"bad brokers": {func(w *world) { w.orders <- func() error { return &misfit{errors.New("elsewhere")} } }, "elsewhere", true, true},
	} {
		inWorld(t, func(w *world) {
			if err := os.Mkdir(w.dirOf("lsql_1"), 0o700); err != nil {
				w.t.Fatal(err)
			}
			w.set(func() { c.cause(w) })
			heard := w.after(hold, 0)
			_, missing := os.Stat(w.dirOf("lsql_1"))
			if err := <-w.ended; fmt.Sprint(err) != c.said || heard.Leaving != c.leaves || heard.Failure != "" || (missing == nil) != c.keepsItsState {
				w.t.Errorf("%s: it ended with %v, after %+v, and of its state: %v", name, err, heard, missing)
			}
		})
	}
}

type idleTask struct{ stream.Task }

func (idleTask) Process(int, *eval.Stored) error { return nil }
func (idleTask) Flush() error                    { return nil }

// No timer stops this task, as after a freeze.
func TestTaskItselfRefusesAStaleLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lease
		l.renew(message.Assignment{}, time.Now())
		stage := stream.Stage{NewTask: func(context.Context, stream.Tools) (stream.Task, error) { return idleTask{}, nil }}
		task, _ := l.guard(stream.Topology{Stages: []stream.Stage{stage}}).Stages[0].NewTask(t.Context(), stream.Tools{})
		expect := func(when string, want error) {
			if processed, flushed := task.Process(0, nil), task.Flush(); !errors.Is(processed, want) || !errors.Is(flushed, want) {
				t.Errorf("%s: got %v and %v, want %v", when, processed, flushed, want)
			}
		}
		expect("at first", nil)
		time.Sleep(staleAfter)
		expect("a minute later", errStale)
		l.renew(message.Assignment{}, time.Now())
		expect("renewed", nil)
		l.revoke()
		expect("revoked", errStale)
	})
}
