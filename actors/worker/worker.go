// Package worker runs a processor's runners away from the server. It has no journal: it follows
// its assignment through the API, and works only while that is fresh. Start with [Run].
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
)

// Config describes a worker.
type Config struct {
	Name      string
	Processor string // an id or a name
	Runners   int
	StateDir  string
	Kafka     message.KafkaSettings
	Registry  message.RegistrySettings
	// Call sends a report to the server. Its refusals have a message.Kind, which is NotFound
	// only if the server itself says that the processor does not exist.
	Call func(ctx context.Context, processor string, report message.WorkerReport) (message.Assignment, error)
	Log  *slog.Logger
}

// engine is what a worker needs from Kafka.
type engine interface {
	// open returns a *misfit if this worker can never run the processor.
	open(ctx context.Context, lease *lease) (stream.Topology, error)
	run(ctx context.Context, config runner.Config) error
}

// misfit ends a worker, and leaves the processor to the others.
type misfit struct{ error }

var errDeleted = errors.New("the processor was deleted")

type worker struct {
	Config
	engine  engine
	process string // tells this run from others of the same name
	lease   lease
	news    news
}

// Run works until ctx ends or the processor is deleted.
func Run(ctx context.Context, config Config) error {
	engine, err := newKafkaEngine(config.Kafka, config.Registry)
	if err != nil {
		return err
	}
	defer engine.close()
	return newWorker(config, engine).run(ctx)
}

func newWorker(config Config, engine engine) *worker {
	w := &worker{Config: config, engine: engine, process: rand.Text()}
	w.lease.changed = make(chan struct{}, 1)
	return w
}

func (w *worker) run(outer context.Context) error {
	if err := os.MkdirAll(w.ownDir(), 0o700); err != nil {
		return fmt.Errorf("create the state directory: %w", err)
	}
	ctx, end := context.WithCancelCause(outer)
	followed := make(chan struct{})
	go func() {
		defer close(followed)
		end(w.follow(ctx))
	}()
	end(w.supervise(ctx))
	<-followed

	cause, held := context.Cause(ctx), w.lease.Load()
	if errors.Is(cause, errDeleted) {
		w.Log.Info("the processor was deleted, so this worker ends")
		return os.RemoveAll(w.dirOf(held.Processor.ID))
	} else if held != nil && !errors.Is(cause, message.Conflict) {
		w.leave(outer, held.Processor.ID)
	}
	if errors.Is(cause, context.Cause(outer)) {
		return nil
	}
	return cause
}

func (w *worker) ownDir() string                { return filepath.Join(w.StateDir, "worker-"+w.Name) }
func (w *worker) dirOf(processor string) string { return filepath.Join(w.ownDir(), processor) }

// supervise keeps a crew at work for as long as the lease allows, until ctx ends.
func (w *worker) supervise(ctx context.Context) error {
	var (
		working *crew
		said    string
	)
	defer func() { working.stop() }()
	for {
		held := w.lease.Load()
		why := w.whyIdle(held)
		if why != said && why != "" && held != nil {
			w.Log.Warn("paused", "reason", why)
		}
		said = why
		if working != nil && (why != "" || working.attempt != held.Attempt) {
			working.stop()
			working = nil
			continue // stopping takes time, in which the lease may have changed
		}
		var (
			expired <-chan time.Time
			ended   <-chan error
		)
		if why == "" {
			if working == nil {
				w.Log.Info("working", "processor", held.Processor.Name, "runners", w.Runners)
				working = w.startCrew(ctx, held)
			}
			expired, ended = time.After(held.left()), working.ended
		}
		select {
		case <-ctx.Done():
			return nil
		case <-w.lease.changed:
		case <-expired:
		case err := <-ended:
			failure, ok := errors.AsType[*stream.Failure](err)
			if !ok {
				return err
			}
			w.Log.Error("the processor failed", "error", failure.Reason)
			w.news.fail(working.attempt, failure.Reason)
		}
	}
}

// whyIdle is empty if the runners may work.
func (w *worker) whyIdle(held *grant) string {
	switch {
	case held == nil:
		return "waiting for the server"
	case held.revoked:
		return "the server refuses the token"
	case held.left() <= 0:
		return errStale.Error()
	case !held.Run || w.news.failedIn(held.Attempt):
		return "the processor is paused or has failed"
	case held.ClusterID == "":
		return "the server does not know its Kafka cluster yet"
	}
	return ""
}

// sleep reports whether all of the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
