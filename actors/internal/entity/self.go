package entity

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Spec describes an actor.
type Spec struct {
	Name    string        // unique among its siblings
	Subject event.Subject // its stream
	Guard   *Guard        // for it and all below it; nil keeps its parent's
	// Recover builds the actor, at its start and again after each crash.
	Recover func(*Self) Receiver
}

// Receiver handles an actor's messages, one at a time. It must not block.
type Receiver interface {
	Receive(msg any)
}

// Deaf is the Receiver of an actor that takes no messages.
type Deaf struct{}

// Receive expects nothing.
func (Deaf) Receive(msg any) { Unexpected(msg) }

// Supervising describes an actor whose only job is to start its children and supervise them.
func Supervising(name string, subject event.Subject, children ...Spec) Spec {
	return Spec{Name: name, Subject: subject, Recover: func(self *Self) Receiver {
		for _, child := range children {
			self.Spawn(child)
		}
		return Deaf{}
	}}
}

// Unexpected crashes an actor that was sent something it does not handle.
func Unexpected(msg any) { panic(fmt.Sprintf("unexpected message %T", msg)) }

// Self is one incarnation of an actor. Spawn, Stop, Busy, Owe and the functions that start work
// belong to Receive; the rest may be used from any goroutine.
type Self struct {
	Subject event.Subject
	// Restarted tells an incarnation that follows a crash from the first.
	Restarted bool

	guard            Guard
	reverts          uint64 // see Reverting
	runtime          *Runtime
	pid              *actor.PID
	parent           *actor.PID
	path, parentPath string
	ctx              actor.Context
	life             context.Context // ends when the actor crashes or stops
	end              context.CancelCauseFunc

	turns   []func()                   // the first is running
	owed    map[message.Asked]struct{} // questions whose callers are waiting
	onEnd   func()
	watcher watcher // set for a member of a Family
}

// Ref is another actor's address. It outlives that actor's restarts.
type Ref struct {
	runtime *Runtime
	pid     *actor.PID
	present context.Context // ends when the actor has stopped; nil if the sender cannot outlive it
}

// Tell sends a message.
func (r Ref) Tell(msg any) { r.runtime.system.Root.Send(r.pid, msg) }

var errStopped = message.Unavailable.Errorf("the actor was stopped; the journal shows whether a change under way took effect")

// Put sends a question; it is the last argument of message.Ask. The question fails if the actor
// stops first, since protoactor drops a stopped actor's mailbox in silence.
func (r Ref) Put(asked message.Asked) {
	if r.present != nil {
		forget := context.AfterFunc(r.present, func() { asked.Fail(errStopped) })
		context.AfterFunc(asked.Context(), func() { forget() })
	}
	r.Tell(asked)
}

// Spawn starts a child.
func (s *Self) Spawn(spec Spec) Ref {
	spec.Guard = cmp.Or(spec.Guard, &s.guard)
	return s.runtime.spawn(s.ctx, s.path, spec)
}

// Stop stops a child.
func (s *Self) Stop(child Ref) { s.ctx.Stop(child.pid) }

// Parent addresses the actor's parent.
func (s *Self) Parent() Ref { return Ref{runtime: s.runtime, pid: s.parent} }

// Sibling addresses another child of the actor's parent.
func (s *Self) Sibling(name message.Addressee) Ref {
	return s.runtime.find(s.parentPath + "/" + string(name))
}

// Server addresses an actor of the whole server.
func (s *Self) Server(name message.Addressee) Ref {
	root, _, _ := strings.Cut(s.path[1:], "/")
	return s.runtime.find("/" + root + "/" + string(name))
}

// Journal returns the journal. Appending blocks, so it belongs in work.
func (s *Self) Journal() *journal.Journal { return s.runtime.journal }

// Log returns a logger that names the actor's environment.
func (s *Self) Log() *slog.Logger {
	if s.Subject.Environment == "" {
		return s.runtime.log
	}
	return s.runtime.log.With("environment", s.Subject.Environment)
}

// Slice returns what take picks from the journal's state of the actor's environment.
func Slice[T any](s *Self, take func(state.Environment) T) T {
	return journal.Fold(s.Journal(), func(all *state.State) T { return take(all.Environment(s.Subject.Environment)) })
}

// Record appends drafts to the journal. It belongs in work.
func (s *Self) Record(drafts ...event.Draft) error {
	if err := s.Journal().Append(drafts...); err != nil {
		return message.Unavailable.Errorf("%w", err)
	}
	return nil
}

// OnEnd runs fn inside the actor when it is stopped. It may start work, whose result is dropped.
func (s *Self) OnEnd(fn func()) { s.onEnd = fn }

// continuation is code to run inside an actor. One from before a restart is dropped.
type continuation struct {
	self *Self
	run  func()
}

// Do runs fn inside the actor, as if a message had asked for it.
func (s *Self) Do(fn func()) { Ref{runtime: s.runtime, pid: s.pid}.Tell(continuation{s, fn}) }

// After runs fn inside the actor after d, unless it is cancelled or the actor has ended.
func (s *Self) After(d time.Duration, fn func()) (cancel func()) {
	ctx, cancel := context.WithCancel(s.life)
	timer := time.AfterFunc(d, func() {
		s.Do(func() {
			if ctx.Err() == nil {
				cancel()
				fn()
			}
		})
	})
	context.AfterFunc(ctx, func() { timer.Stop() })
	return cancel
}
