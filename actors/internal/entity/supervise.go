package entity

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// calmAfter is how long an actor must last for its next crash to count as a first.
	calmAfter = 2 * time.Minute
)

// host is the protoactor actor behind a Spec. It outlives restarts; a Self does not.
type host struct {
	runtime    *Runtime
	spec       Spec
	parentPath string
	self       *Self
	receiver   Receiver

	started func() // the first start is over
	present context.Context
	leave   context.CancelFunc
	// dismissed outlasts protoactor's own state, in which a restart that falls due cancels a stop.
	dismissed bool

	crashes   int
	down      bool // between a crash and the restart
	crashedAt time.Time
	crash     string // the reason, until the restart is journalled
}

func (r *Runtime) spawn(parent actor.Context, parentPath string, spec Spec) Ref {
	r.starting.add(2) // one for the child's start, and one for its entry in the directory
	defer r.starting.add(-1)
	h := &host{runtime: r, spec: spec, parentPath: parentPath, started: sync.OnceFunc(func() { r.starting.add(-1) })}
	h.present, h.leave = context.WithCancel(context.Background())
	pid := parent.Spawn(actor.PropsFromProducer(func() actor.Actor { return h }, actor.WithSupervisor(backoff{r})))
	r.directory.Store(h.path(), h.ref(pid))
	return h.ref(pid)
}

func (h *host) ref(pid *actor.PID) Ref { return Ref{h.runtime, pid, h.present} }

func (h *host) path() string { return h.parentPath + "/" + h.spec.Name }

func (h *host) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Restarting, *actor.Stopping:
		if !h.dismissed {
			_, h.dismissed = ctx.Message().(*actor.Stopping)
			h.stop()
		}
		return
	case *actor.Started:
		if h.dismissed {
			ctx.Stop(ctx.Self())
			return
		}
	case *actor.Stopped:
		h.runtime.directory.CompareAndDelete(h.path(), h.ref(ctx.Self()))
		if h.runtime.life.Err() == nil {
			h.reportCrash(true)
		}
		h.leave()
		return
	case *actor.Terminated:
		return
	}
	defer h.superviseCrash(ctx.Message())
	if _, starting := ctx.Message().(*actor.Started); starting {
		defer h.started()
		h.start(ctx)
	} else if h.self.life.Err() != nil {
		if asked := questionIn(ctx.Message()); asked != nil {
			asked.Fail(message.Unavailable.Errorf("the %s actor is stopping", asked.To()))
		}
		return
	} else {
		h.deliver(ctx.Message())
	}
	h.self.Publish()
}

func (h *host) stop() {
	if h.self == nil { // it never started
		return
	}
	defer func() {
		if cause := recover(); cause != nil { // passing it on would bring the actor back to life
			h.runtime.log.Error("an actor crashed while stopping", "actor", h.path(), "panic", fmt.Sprint(cause))
		}
	}()
	h.self.finish("was stopped")
	if h.self.onEnd != nil {
		h.self.onEnd()
	}
}

func (h *host) start(ctx actor.Context) {
	h.self = &Self{
		Subject: h.spec.Subject, Restarted: h.self != nil,
		runtime: h.runtime, pid: ctx.Self(), parent: ctx.Parent(), path: h.path(), parentPath: h.parentPath, ctx: ctx,
		owed: make(map[message.Asked]struct{}),
	}
	if h.spec.Guard != nil {
		h.self.guard = *h.spec.Guard
	}
	h.self.life, h.self.end = context.WithCancelCause(h.runtime.life)
	h.reportCrash(false)
	h.receiver = h.spec.Recover(h.self)
}

// reportCrash journals the crash, if any, for which the actor has been waiting to restart.
func (h *host) reportCrash(stopped bool) {
	if !h.down {
		return
	}
	h.down = false
	h.runtime.restarts.Add(1)
	restart := event.ActorRestarted.New(h.spec.Subject, event.Loupe,
		event.Restart{Actor: h.path(), Reason: h.crash, Attempt: h.crashes, Stopped: stopped})
	h.runtime.workers.Go(func() {
		if err := h.runtime.journal.AppendEventually(restart); err != nil {
			h.runtime.log.Error("could not journal an actor's restart", "error", err)
		}
	})
}

func (h *host) deliver(msg any) {
	switch m := msg.(type) {
	case continuation:
		if m.self == h.self {
			m.run()
		}
	case numbered:
		h.self.watcher.received(m.number)
		h.receiver.Receive(m.msg)
	default:
		h.receiver.Receive(m)
	}
}

// superviseCrash answers everyone who was waiting, and hands the panic on to the supervisor.
func (h *host) superviseCrash(msg any) {
	cause := recover()
	if cause == nil {
		return
	}
	stack := debug.Stack()
	if carried, ok := cause.(workerPanic); ok {
		cause, stack = carried.cause, carried.stack
	}
	if time.Since(h.crashedAt) > calmAfter {
		h.crashes = 0
	}
	h.down, h.crashes, h.crashedAt = true, h.crashes+1, time.Now()
	h.crash, _, _ = strings.Cut(fmt.Sprint(cause), "\n")
	h.runtime.log.Error("an actor crashed and will restart", "actor", h.path(), "panic", fmt.Sprint(cause), "stack", string(stack))
	if h.self.watcher != nil {
		h.self.watcher.crashed()
	}
	h.self.Owe(questionIn(msg))
	h.self.finish("crashed and is restarting")
	panic(crashCount(h.crashes))
}

func (s *Self) finish(how string) {
	err := message.Unavailable.Errorf("the actor for %s %s; the journal shows whether a change under way took effect", s.Subject.Stream, how)
	s.end(err)
	s.failOwed(err)
}

func questionIn(msg any) message.Asked {
	if wrapped, ok := msg.(numbered); ok {
		msg = wrapped.msg
	}
	asked, _ := msg.(message.Asked)
	return asked
}

// crashCount is what a crashed host panics with.
type crashCount int

// backoff restarts the one child that crashed, for ever, after a capped exponential delay.
// protoactor's own strategies either give up or grow without bound.
type backoff struct{ runtime *Runtime }

func (b backoff) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	crashes, _ := reason.(crashCount)
	time.AfterFunc(restartDelay(int(crashes)), func() {
		if b.runtime.life.Err() == nil {
			parent.RestartChildren(child)
		}
	})
}

// restartDelay has jitter, so that actors felled by one cause do not return in step.
func restartDelay(crashes int) time.Duration {
	delay := min(firstBackoff<<min(max(crashes-1, 0), 16), maxBackoff)
	return delay - rand.N(delay/4)
}
