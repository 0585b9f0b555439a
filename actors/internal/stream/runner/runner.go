// Package runner runs a processor's tasks on Kafka, exactly once.
//
// A runner has one session at a time: a client that is both a member of the group and a
// transactional producer. A session has one tenure for each assignment, which owns the tasks.
// Nothing is ever mended in place. A rebalance ends the tenure, any other trouble ends the session,
// and the next starts from what Kafka has committed.
package runner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/store"
	"loupe/actors/message"
)

const (
	stopGrace    = 5 * time.Second // for the last commit
	firstBackoff = 100 * time.Millisecond
	lastBackoff  = 10 * time.Second

	defaultCommitInterval = 100 * time.Millisecond
	longestCommitInterval = 10 * time.Minute
	longestTransaction    = 15 * time.Minute // a broker's default limit
)

// Config is what a runner needs.
type Config struct {
	Kafka    message.KafkaSettings
	Topology stream.Topology
	// Instance is the runner's id in the group and its transactional id. It should outlast a restart.
	Instance string
	Worker   string
	// Dir gets a directory named after Instance if there is state. Empty means a temporary one.
	Dir string
	// Report is called on Run's goroutine when the status changes, and must not block. It may be nil.
	Report func(message.RunnerStatus)
	Log    *slog.Logger

	waits waits // zero for the usual ones
}

// waits are the times that only a test would shorten.
type waits struct {
	// Doubt is how long a lasting error is tried again: a new topic or right takes a while to reach
	// every broker, and so does the whole cluster's metadata to reach one that has restarted.
	Doubt time.Duration
	// Steady is how long a session must last for earlier errors to be forgotten.
	Steady time.Duration
	// Margin is how much longer than the commit interval a transaction may last at first.
	Margin time.Duration
	// MovedState is how long the state of another runner's task is kept, in case it comes back.
	MovedState time.Duration
}

var usualWaits = waits{Doubt: 30 * time.Second, Steady: time.Minute, Margin: 10 * time.Second, MovedState: 10 * time.Minute}

type runner struct {
	Config
	access   *kafka.Access
	interval time.Duration
	margin   time.Duration // how much longer than interval a transaction may last
	status   message.RunnerStatus
	setbacks int // sessions that have failed since the last commit

	db        *store.DB // nil until it is needed
	temporary string
	// member is the last session's id in the group, if it is known to be the current one.
	member string
	joined bool // the group may hold a place for this runner
}

// Run blocks until ctx ends, when it commits, leaves the group and returns nil, or until a
// *stream.Failure. It tries again after any other error. A task's panic passes through it.
func Run(ctx context.Context, config Config) error {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler)).With("runner", config.Instance)
	config.waits = cmp.Or(config.waits, usualWaits)
	r := &runner{Config: config, margin: config.waits.Margin}
	r.interval = min(cmp.Or(max(config.Topology.CommitInterval, 0), defaultCommitInterval), longestCommitInterval)
	r.report(message.RunnerStarting, 0, "")
	if failure := r.run(ctx); failure != nil {
		r.report(message.RunnerFailed, 0, failure.Reason)
		return failure
	}
	r.report(message.RunnerStopped, 0, "")
	return nil
}

func (r *runner) run(stop context.Context) *stream.Failure {
	var err error
	if r.access, err = kafka.NewAccess(r.Kafka, r.Instance); err != nil {
		return &stream.Failure{Reason: "cannot connect to Kafka: " + err.Error()}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	defer context.AfterFunc(stop, func() { time.AfterFunc(stopGrace, cancel) })()
	defer r.closeStore()
	defer r.leave()

	var doubted doubt
	for stop.Err() == nil {
		began := time.Now()
		err := r.runSession(ctx, stop)
		if r.db != nil && r.db.Err() != nil {
			err = r.db.Err() // whatever a task made of it
			r.closeStore()
		}
		if failure, ok := errors.AsType[*stream.Failure](err); ok {
			return failure
		} else if stop.Err() != nil {
			if err != nil && !errors.Is(err, context.Canceled) {
				r.Log.Warn("the runner stopped without a last commit", "error", r.access.Explain(err))
			}
			break
		}
		if time.Since(began) > r.waits.Steady+r.timeout() {
			if r.setbacks == 0 { // it has committed, so its time did not all go on one slow transaction
				r.margin = r.waits.Margin
			}
			r.setbacks, doubted = 0, doubt{}
		} else if !lasting(err) {
			doubted = doubt{}
		}
		err = kafka.Needing(err, kafka.OnGroup(kmsg.ACLOperationRead, r.Topology.Group), kafka.OnTransactions(r.Topology.Group))
		reason, pause := r.access.Explain(err), min(firstBackoff<<min(r.setbacks, 10), lastBackoff)
		r.setbacks++
		switch {
		case lasting(err):
			if doubted.confirms(r.waits.Doubt) {
				return &stream.Failure{Reason: reason}
			}
		case errors.Is(err, errSlow):
			r.margin = min(2*r.margin, longestTransaction) // or work that needs longer would never commit
		case errors.Is(err, errSplit):
			r.leave() // a static member would get the same assignment again
		case errors.Is(err, kerr.FencedInstanceID):
			reason = "another runner has the id " + r.Instance + "; give each worker a name of its own"
			r.joined, pause = false, lastBackoff
		}
		r.Log.Warn("the runner will try again", "in", pause, "error", reason)
		r.report(message.RunnerStarting, 0, reason)
		sleep(stop, pause)
	}
	return nil
}

// timeout is that of a transaction. A killed runner's blocks its readers for so long.
func (r *runner) timeout() time.Duration { return min(r.interval+r.margin, longestTransaction) }

func (r *runner) report(state message.RunnerState, tasks int, reason string) {
	status := message.RunnerStatus{ID: r.Instance, Worker: r.Worker, State: state, Tasks: int64(tasks), Error: reason}
	if status != r.status && r.Report != nil {
		r.Report(status)
	}
	r.status = status
}

func (r *runner) openStore() (err error) {
	if r.db != nil {
		return nil
	}
	dir := filepath.Join(r.Dir, url.PathEscape(r.Instance))
	if r.Dir == "" {
		if dir, err = os.MkdirTemp("", "loupe-state-"); err != nil {
			return err
		}
		r.temporary = dir
	}
	r.db, err = store.Open(dir)
	return err
}

func (r *runner) closeStore() {
	if r.db == nil {
		return
	}
	if err := errors.Join(r.db.Close(), os.RemoveAll(r.temporary)); err != nil {
		r.Log.Warn("cannot close the local store", "error", err)
	}
	r.db, r.temporary = nil, ""
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
