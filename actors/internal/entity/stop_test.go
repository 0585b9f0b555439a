package entity

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// household is a parent and its child, as they first started.
type household struct {
	runtime       *Runtime
	parent, child *Self
	ref           Ref // the child's
}

// startHousehold gives the child children of its own, if any are described.
func startHousehold(t *testing.T, grandchildren ...Spec) *household {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	h := new(household)
	child := Spec{Name: "child", Subject: event.Subject{Stream: "child/1"}, Recover: func(self *Self) Receiver {
		if !self.Restarted {
			h.child = self
			for _, grandchild := range grandchildren {
				self.Spawn(grandchild)
			}
		}
		return Deaf{}
	}}
	h.runtime = Start(j, slog.New(slog.DiscardHandler), Spec{Name: "parent", Recover: func(self *Self) Receiver {
		h.parent, h.ref = self, self.Spawn(child)
		return Deaf{}
	}})
	t.Cleanup(func() {
		if err := errors.Join(h.runtime.Stop(context.Background()), j.Close()); err != nil {
			t.Error(err)
		}
	})
	return h
}

// crashAndStop has the parent stop the child while that waits for its restart.
func (h *household) crashAndStop() {
	h.child.Do(func() { panic("a fault") })
	<-h.child.life.Done()
	h.parent.Do(func() { h.parent.Stop(h.ref) })
}

func TestAQuestionInTheMailboxOfAStoppedActorFails(t *testing.T) {
	h := startHousehold(t)
	busy, stopping := make(chan struct{}), make(chan struct{})
	h.child.Do(func() { close(busy); <-stopping })
	<-busy
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	_, err := message.Ask(ctx, message.Server, new(job), func(asked message.Asked) {
		h.runtime.Send("/parent/child", asked)
		h.parent.Do(func() { h.parent.Stop(h.ref); close(stopping) }) // which overtakes the question
	})
	if !errors.Is(err, message.Unavailable) || ctx.Err() != nil {
		t.Errorf("got %v, want a prompt error", err)
	}
}

func TestACrashIsJournalledThoughTheActorIsStoppedBeforeItsRestart(t *testing.T) {
	h := startHousehold(t)
	j := h.runtime.journal
	before := j.Head()
	h.crashAndStop()
	for deadline, ticks := time.Now().Add(20*time.Second), time.Tick(time.Millisecond); j.Head() == before; <-ticks {
		if time.Now().After(deadline) {
			t.Fatal("the crash was not journalled")
		}
	}
	for entry, err := range j.Read(t.Context(), journal.Query{After: before}) {
		if err != nil || entry.Type != "actor.restarted" {
			t.Errorf("got %s, %v", entry.Type, err)
		}
	}
}

// The restart once brought the actor back, and a parent that was restarting waited for it for ever.
func TestARestartThatFallsDueWhileTheActorIsStoppingDoesNotReviveIt(t *testing.T) {
	var grandchild *Self
	h := startHousehold(t, Spec{Name: "grandchild", Recover: func(self *Self) Receiver { grandchild = self; return Deaf{} }})
	busy, release := make(chan struct{}), make(chan struct{})
	grandchild.Do(func() { close(busy); <-release })
	<-busy
	h.crashAndStop()
	time.AfterFunc(3*firstBackoff, func() { close(release) }) // after the restart is due, if the machine keeps up
	select {
	case <-h.ref.present.Done():
	case <-time.After(20 * time.Second):
		t.Error("the actor never stopped")
	}
}
