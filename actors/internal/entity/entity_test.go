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

// job asks the worker to run a function in a turn.
type job struct {
	message.Call[message.Done]
	work func(context.Context) error
}

func (*job) To() message.Addressee { return "worker" }

type worker struct{ self *Self }

func (w worker) Receive(msg any) {
	j := msg.(*job)
	if j.work == nil {
		panic("no work")
	}
	Turn(w.self, j, func(ctx context.Context) (message.Done, error) { return message.Done{}, j.work(ctx) }, j.Answer)
}

func startWorker(t *testing.T) (submit func(work func(context.Context) error) <-chan error) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	runtime := Start(j, slog.New(slog.DiscardHandler), Spec{
		Name: "worker", Subject: event.Subject{Stream: "worker/1"}, Recover: func(self *Self) Receiver { return worker{self} },
	})
	t.Cleanup(func() {
		if err := errors.Join(runtime.Stop(context.Background()), j.Close()); err != nil {
			t.Error(err)
		}
	})
	return func(work func(context.Context) error) <-chan error {
		answered, sent := make(chan error, 1), make(chan struct{})
		go func() {
			_, err := message.Ask(t.Context(), message.Server, &job{work: work}, func(asked message.Asked) { runtime.Send("/worker", asked); close(sent) })
			answered <- err
		}()
		<-sent
		return answered
	}
}

func TestPanicInWorkFailsEveryoneWaitingAndTheActorGoesOn(t *testing.T) {
	submit, release := startWorker(t), make(chan struct{})
	first := submit(func(context.Context) error { <-release; panic("in work") })
	queued := submit(func(context.Context) error { t.Error("a turn ran after its caller was failed"); return nil })
	close(release)
	for _, answer := range []<-chan error{first, queued} {
		if err := <-answer; !errors.Is(err, message.Unavailable) {
			t.Errorf("got %v", err)
		}
	}
	if err := <-submit(func(context.Context) error { return nil }); err != nil {
		t.Error(err)
	}
}

func TestTurnWaitsForOneThatOutlivedACrash(t *testing.T) {
	submit, running, release := startWorker(t), make(chan struct{}), make(chan struct{})
	over := false // the race detector guards it too
	old := submit(func(context.Context) error { close(running); <-release; over = true; return nil })
	<-running
	if crash, err := <-submit(nil), <-old; crash == nil || !errors.Is(err, message.Unavailable) {
		t.Errorf("the crash gave %v, and the caller of the old turn got %v", crash, err)
	}
	next := submit(func(context.Context) error {
		if !over {
			return errors.New("two turns ran at once")
		}
		return nil
	})
	time.AfterFunc(3*firstBackoff, func() { close(release) }) // after the restart, if the machine keeps up
	if err := <-next; err != nil {
		t.Error(err)
	}
}

func TestRestartDelayDoublesUpToItsCap(t *testing.T) {
	for crashes, most := range map[int]time.Duration{1: firstBackoff, 2: 2 * firstBackoff, 5: 16 * firstBackoff, 10: maxBackoff, 1000: maxBackoff} {
		if delay := restartDelay(crashes); delay > most || delay < most*3/4 {
			t.Errorf("after %d crashes the delay is %v, want just under %v", crashes, delay, most)
		}
	}
}
