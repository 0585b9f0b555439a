package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
)

// As for an actor, the wait before a restart doubles.
const (
	firstRestart   = 100 * time.Millisecond
	longestRestart = 30 * time.Second
)

// crew is the runners of one attempt.
type crew struct {
	attempt uint64
	ended   chan error // gets each *stream.Failure and *misfit
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (w *worker) startCrew(ctx context.Context, held *grant) *crew {
	c := &crew{attempt: held.Attempt, ended: make(chan error, w.Runners)}
	ctx, c.cancel = context.WithCancel(ctx)
	for n := range w.Runners {
		config := runner.Config{
			Kafka: w.Kafka, Worker: w.Name, Report: w.news.status, Log: w.Log,
			Instance: message.RunnerID(held.Processor.Layout.Group, w.Name, n),
			Dir:      w.dirOf(held.Processor.ID),
		}
		c.running.Go(func() {
			last := message.RunnerStatus{ID: config.Instance, Worker: w.Name, State: message.RunnerStopped}
			if err := w.keepRunning(ctx, config); err != nil {
				last.State, last.Error = message.RunnerFailed, err.Error()
				c.ended <- err
			}
			w.news.status(last)
		})
	}
	return c
}

// stop waits for the runners' last commits. c may be nil.
func (c *crew) stop() {
	if c != nil {
		c.cancel()
		c.running.Wait()
	}
}

func (w *worker) keepRunning(ctx context.Context, config runner.Config) error {
	for wait := firstRestart; ; wait = min(2*wait, longestRestart) {
		began := time.Now()
		err := w.runOnce(ctx, config)
		_, failed := errors.AsType[*stream.Failure](err)
		if _, unfit := errors.AsType[*misfit](err); err == nil || failed || unfit {
			return err
		} else if ctx.Err() != nil {
			return nil
		} else if time.Since(began) > 2*longestRestart {
			wait = firstRestart
		}
		w.Log.Warn("a runner will start again", "runner", config.Instance, "in", wait, "error", err)
		w.news.status(message.RunnerStatus{ID: config.Instance, Worker: w.Name, State: message.RunnerStarting, Error: err.Error()})
		if !sleep(ctx, wait) {
			return nil
		}
	}
}

func (w *worker) runOnce(ctx context.Context, config runner.Config) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.Log.Error("a runner crashed", "runner", config.Instance, "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("the runner crashed; its worker's log says why")
		}
	}()
	topology, err := w.engine.open(ctx, &w.lease)
	if err != nil {
		return err
	}
	config.Topology = w.lease.guard(topology)
	return w.engine.run(ctx, config)
}
