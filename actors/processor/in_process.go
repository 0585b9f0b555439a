package processor

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// serverWorker is the worker of the server's own runners. It is no host name, so that their ids outlast a move.
const serverWorker = "loupe"

// inProcess runs runners as children of their processors' actors.
type inProcess struct {
	Config
	// seats has a gate for each runner's id. It keeps a runner from starting before its forerunner has stopped, even after a crash.
	seats sync.Map
}

func (*inProcess) targets(context.Context) ([]message.DeploymentTarget, error) { return nil, nil }

// place takes any cluster and namespace, and puts those by which Lenses' clients find a processor in this mode.
func (*inProcess) place(_ context.Context, p *event.Processor) error {
	p.Cluster, p.Namespace = "IN-PROC", "Lenses"
	return nil
}

func (i *inProcess) deployment(owner *processor) deployment {
	return &children{inProcess: i, owner: owner}
}

func (i *inProcess) seat(id string) gate {
	seat, _ := i.seats.LoadOrStore(id, newGate())
	return seat.(gate)
}

// children is one processor's runners in this process.
type children struct {
	*inProcess
	owner *processor
	log   logRing

	mu      sync.Mutex // guards runners and their statuses
	runners []*child
}

type child struct {
	attempt uint64
	wanted  context.Context
	dismiss context.CancelFunc
	ref     entity.Ref // belongs to the owner's Receive
	status  message.RunnerStatus
}

func runnerID(p state.Processor, n int) string {
	return message.RunnerID(p.Layout.Group, serverWorker, n)
}

// dir is by id, so that no processor finds the state of an earlier one with its appId.
func (c *children) dir(p state.Processor) string {
	return filepath.Join(c.Settings.StateDir, url.PathEscape(c.Environment.Name)+"-"+p.ID)
}

func (c *children) apply(ctx context.Context, p state.Processor, runners int64) error {
	c.mu.Lock()
	all := c.runners
	c.mu.Unlock()
	kept := 0
	for kept < min(len(all), int(runners)) && all[kept].attempt == p.Attempt && all[kept].wanted.Err() == nil {
		kept++
	}
	for _, r := range all[kept:] {
		r.dismiss()
	}
	for n := kept; n < len(all); n++ {
		if err := c.awaitStop(ctx, runnerID(p, n)); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runners = all[:kept:kept]
	for _, r := range all[kept:] {
		c.owner.self.Do(func() { c.owner.self.Stop(r.ref) })
	}
	for n := kept; n < int(runners); n++ {
		r := &child{attempt: p.Attempt, status: message.RunnerStatus{ID: runnerID(p, n), Worker: serverWorker, State: message.RunnerStarting}}
		r.wanted, r.dismiss = context.WithCancel(context.Background())
		c.runners = append(c.runners, r)
		c.owner.self.Do(func() { r.ref = c.owner.self.Spawn(c.spec(p, n, r)) })
	}
	return nil
}

func (c *children) awaitStop(ctx context.Context, id string) error {
	seat := c.seat(id)
	err := seat.enter(ctx)
	if err == nil {
		seat.leave()
	}
	return err
}

func (c *children) spec(p state.Processor, n int, r *child) entity.Spec {
	return entity.Spec{Name: strconv.Itoa(n), Subject: c.owner.subject(p.Processor), Recover: func(self *entity.Self) entity.Receiver {
		entity.Go(self, nil, func(ctx context.Context) (message.Done, error) { return message.Done{}, c.run(ctx, p, n, r) }, func(_ message.Done, err error) {
			if err != nil {
				c.owner.self.Do(func() { c.owner.fail(p.Attempt, err.Error()) })
			}
		})
		return entity.Deaf{}
	}}
}

// run returns an error only if trying again would not help.
func (c *children) run(ctx context.Context, p state.Processor, n int, r *child) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.wanted, cancel)()
	id := runnerID(p, n)
	if seat := c.seat(id); seat.enter(ctx) == nil {
		defer seat.leave()
	}
	if ctx.Err() != nil || r.wanted.Err() != nil {
		return nil
	}
	log := slog.New(slog.NewMultiHandler(c.owner.self.Log().With("processor", p.Name, "runner", id).Handler(), c.log.handler(id)))
	report := func(status message.RunnerStatus) {
		c.mu.Lock()
		defer c.mu.Unlock()
		r.status = status
		c.owner.self.Do(func() {}) // which publishes the view
	}
	last := message.RunnerStatus{ID: id, Worker: serverWorker, State: message.RunnerStarting, Error: "the runner crashed, and is being restarted"}
	defer func() { report(last) }()
	topology, err := c.owner.topology(c.owner.self, p.Processor)
	if err == nil {
		err = runner.Run(ctx, runner.Config{
			Kafka: c.Environment.Kafka, Topology: topology, Instance: id, Worker: serverWorker,
			Dir: c.dir(p), Report: report, Log: log,
		})
	}
	last.State, last.Error = message.RunnerStopped, ""
	if _, failed := errors.AsType[*stream.Failure](err); err == nil || !failed && ctx.Err() != nil {
		return nil
	}
	log.Error("the processor has failed", "reason", err)
	return err
}

func (c *children) remove(ctx context.Context, p state.Processor) error {
	if err := c.apply(ctx, p, 0); err != nil {
		return err
	}
	for n := range mostRunners {
		if err := c.awaitStop(ctx, runnerID(p, n)); err != nil { // one from before the owner's crash
			return err
		}
		c.seats.Delete(runnerID(p, n))
	}
	c.log.clear()
	return os.RemoveAll(c.dir(p))
}

func (*children) observe(context.Context, state.Processor) error { return nil }

func (c *children) statuses() (all []message.RunnerStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.runners {
		all = append(all, r.status)
	}
	return all
}

func (c *children) logs(context.Context, state.Processor) ([]message.ProcessorLogLine, error) {
	return c.log.all(), nil
}
