// Package entity is the one way to be an actor in Loupe.
//
// An entity recovers from the journal's folded head, decides in Receive, and records in a turn.
// Receive never blocks: Go and Turn run I/O elsewhere and bring the result back as a message.
// Perform and Settle journal a change to the outside world, a Family indexes many children,
// and every actor is supervised alike.
package entity

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"loupe/actors/internal/mask"
	"loupe/actors/message"
	"loupe/journal"
)

// Runtime is what all the actors of a server share.
type Runtime struct {
	journal *journal.Journal
	log     *slog.Logger
	system  *actor.ActorSystem
	root    *actor.PID
	life    context.Context
	end     context.CancelCauseFunc

	workers sync.WaitGroup
	// directory maps paths to Refs. protoactor's own names are never reused here, because it
	// publishes a name before the mailbox works, and a message that arrives in between panics.
	directory  sync.Map
	unrecorded sync.Map // request id to the drafts of an outcome that the journal refused
	starting   startup
	restarts   atomic.Int64
	turns      turnLocks
	// requesting keeps a request from slipping in between a lookout's check and its events.
	requesting sync.RWMutex
	lookouts   sync.Map // streamKey to witness
	lags       sync.Map // streamKey to *Lags
	masks      func() *mask.Set
}

// Start spawns root under a guardian, which supervises it like any other actor.
// It returns once root and all the actors below it can be asked.
func Start(j *journal.Journal, log *slog.Logger, root Spec) *Runtime {
	r := &Runtime{journal: j, log: log, masks: MasksIn(j)}
	r.life, r.end = context.WithCancelCause(context.Background())
	// protoactor would log dead letters whole, and they may hold passwords.
	r.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	r.system.EventStream.Subscribe(func(published any) {
		if dead, ok := published.(*actor.DeadLetterEvent); ok {
			if asked := questionIn(dead.Message); asked != nil {
				asked.Fail(message.Unavailable.Errorf("the %s actor is not running; try again", asked.To()))
			}
		}
	})
	r.starting.done = make(chan struct{})
	guardian := actor.PropsFromFunc(func(ctx actor.Context) {
		if _, ok := ctx.Message().(*actor.Started); ok {
			r.spawn(ctx, "", root)
		}
	}, actor.WithSupervisor(backoff{r}))
	r.root = r.system.Root.Spawn(guardian)
	<-r.starting.done
	return r
}

// startup counts the actors that are spawned and not yet started, to tell when the tree first stands.
type startup struct {
	count atomic.Int64
	once  sync.Once
	done  chan struct{}
}

func (s *startup) add(n int64) {
	if s.count.Add(n) == 0 {
		s.once.Do(func() { close(s.done) })
	}
}

// Send delivers a question to the actor at path, which is the names from the root down, each
// after a slash. If there is none, the question fails.
func (r *Runtime) Send(path string, asked message.Asked) { r.find(path).Put(asked) }

func (r *Runtime) find(path string) Ref {
	if ref, ok := r.directory.Load(path); ok {
		return ref.(Ref)
	}
	return Ref{runtime: r, pid: r.system.NewLocalPID("nobody")} // whatever it is sent is a dead letter
}

// Restarts counts the actors that were restarted after a crash.
func (r *Runtime) Restarts() int64 { return r.restarts.Load() }

// Stop stops all actors, and waits for their work in progress until ctx ends.
func (r *Runtime) Stop(ctx context.Context) error {
	r.end(message.ShuttingDown)
	stopped := make(chan error, 1)
	go func() {
		err := r.system.Root.StopFuture(r.root).Wait()
		if err == nil {
			r.workers.Wait()
		}
		stopped <- err
	}()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// turnLocks keeps turns on one stream apart even across a restart, when the old incarnation's
// call to Kafka may still be under way.
type turnLocks struct {
	mu   sync.Mutex
	held map[streamKey]chan struct{}
}

type streamKey struct{ environment, stream string }

func (l *turnLocks) lock(ctx context.Context, key streamKey) (unlock func(), err error) {
	for {
		l.mu.Lock()
		released, taken := l.held[key]
		if !taken {
			if l.held == nil {
				l.held = make(map[streamKey]chan struct{})
			}
			released = make(chan struct{})
			l.held[key] = released
		}
		l.mu.Unlock()
		if !taken {
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, key)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, message.Unavailable.Errorf("gave up waiting for an earlier change to %s: %w", key.stream, context.Cause(ctx))
		}
	}
}

func (l *turnLocks) taken(key streamKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held[key] != nil
}
