package cursor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// polled stands for a poll that has been delivered. A broker's socket would stop the test's clock.
type polled struct {
	message.Call[message.Done]
	records int
}

func (*polled) To() message.Addressee { return message.Cursors }

type countingCursor struct{ *cursor }

func (c countingCursor) Receive(msg any) {
	m := msg.(*polled)
	c.count(use{event.CursorPolled, m.Caller.User}, m.records, func() { m.Reply(message.Done{}) })
}

type forwarder struct{ family *entity.Family[unsaved] }

func (f forwarder) Receive(msg any) { f.family.Send("app/orders", msg) }

func TestRepeatsAreSummedEachMinuteAndAnIdleCursorStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var latest atomic.Pointer[cursor]
		kin := entity.Kin[unsaved]{
			Subject: func(string) event.Subject { return event.CursorSubject("default", "app", "orders") },
			Recover: func(self *entity.Self, key string, last *unsaved) entity.Member[unsaved] {
				latest.Store(newCursor(self, Config{}, nameIn(key), last))
				return countingCursor{latest.Load()}
			},
		}
		runtime := entity.Start(j, slog.New(slog.DiscardHandler), entity.Spec{
			Name: "cursors", Recover: func(self *entity.Self) entity.Receiver { return forwarder{entity.NewFamily(self, kin)} },
		})
		defer func() {
			if err := errors.Join(runtime.Stop(context.Background()), j.Close()); err != nil {
				t.Error(err)
			}
			time.Sleep(time.Minute) // protoactor leaves a timer running
		}()
		poll := func(records int) {
			if _, err := message.Ask(t.Context(), message.Server, &polled{records: records}, func(m message.Asked) { runtime.Send("/cursors", m) }); err != nil {
				t.Fatal(err)
			}
		}
		after := func(wait time.Duration, running bool, want ...string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			var got []string
			for entry, err := range j.Read(t.Context(), journal.Query{}) {
				if err != nil {
					t.Fatal(err)
				} else if counts, err := event.CursorPolled.Data(entry.Event); err == nil && entry.Type == event.CursorPolled.Name {
					got = append(got, fmt.Sprintf("%d polls, %d records", counts.Count, counts.Records))
				}
			}
			if runs := latest.Load().life.Err() == nil; runs != running || !slices.Equal(got, want) {
				t.Errorf("running is %v and the journal has %q; want %v and %q", runs, got, running, want)
			}
		}

		poll(1)
		poll(20)
		poll(300)
		after(sumEvery-time.Second, true, "1 polls, 1 records")
		after(2*time.Second, true, "1 polls, 1 records", "2 polls, 320 records")
		after(sumEvery, false, "1 polls, 1 records", "2 polls, 320 records")
		poll(4)
		after(0, true, "1 polls, 1 records", "2 polls, 320 records", "1 polls, 4 records")
	})
}
