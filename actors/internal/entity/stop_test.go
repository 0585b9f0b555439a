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

func TestAQuestionInTheMailboxOfAStoppedActorFails(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var parent, child *Self
	var ref Ref
	runtime := Start(j, slog.New(slog.DiscardHandler), Spec{Name: "parent", Recover: func(self *Self) Receiver {
		parent, ref = self, self.Spawn(Spec{Name: "child", Recover: func(self *Self) Receiver { child = self; return Deaf{} }})
		return Deaf{}
	}})
	defer func() { _ = runtime.Stop(t.Context()); _ = j.Close() }()

	busy, stopping := make(chan struct{}), make(chan struct{})
	child.Do(func() { close(busy); <-stopping })
	<-busy
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	_, err = message.Ask(ctx, message.Server, new(job), func(asked message.Asked) {
		runtime.Send("/parent/child", asked)
		parent.Do(func() { parent.Stop(ref); close(stopping) }) // which overtakes the question
	})
	if !errors.Is(err, message.Unavailable) || ctx.Err() != nil {
		t.Errorf("got %v, want a prompt error", err)
	}
}

func TestACrashIsJournalledThoughTheActorIsStoppedBeforeItsRestart(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var parent, child *Self
	var ref Ref
	runtime := Start(j, slog.New(slog.DiscardHandler), Spec{Name: "parent", Recover: func(self *Self) Receiver {
		parent, ref = self, self.Spawn(Spec{Name: "child", Subject: event.Subject{Stream: "child/1"}, Recover: func(self *Self) Receiver { child = self; return Deaf{} }})
		return Deaf{}
	}})
	defer func() { _ = runtime.Stop(t.Context()); _ = j.Close() }()

	doomed, before := child, j.Head()
	doomed.Do(func() { panic("a fault") })
	<-doomed.life.Done()
	parent.Do(func() { parent.Stop(ref) })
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
