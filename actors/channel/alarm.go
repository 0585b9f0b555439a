package channel

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/notify"
	"loupe/journal/event"
)

const (
	journalAlertID    = 9001
	journalCheckEvery = 250 * time.Millisecond
	// journalCalm keeps a disk that takes small writes and refuses large ones from paging for each.
	journalCalm = 3 * time.Second
)

// journalAlarm is the alert that the journal cannot hold: that it cannot be written.
type journalAlarm struct {
	open atomic.Pointer[notify.Notice]

	// Only the channels actor touches the rest.
	failedAt time.Time              // with its monotonic reading, which a step of the clock leaves alone
	queues   map[string]*alarmQueue // by channel
}

// alarmQueue is what a channel has yet to take of the alarm. No journal has it, so it must outlive the actors.
type alarmQueue struct {
	waiting chan notify.Notice

	mu      sync.Mutex     // held by the one courier that serves the queue
	sending *notify.Notice // out of waiting, and not settled yet
}

func (a *journalAlarm) queue(channel string) *alarmQueue {
	if a.queues[channel] == nil {
		a.queues[channel] = &alarmQueue{waiting: make(chan notify.Notice, maxUnjournalled)}
	}
	return a.queues[channel]
}

// judge returns the notice that the journal's condition calls for, or nil.
func (a *journalAlarm) judge(failure error, at time.Time) *notify.Notice {
	open, now := a.open.Load(), at.UTC()
	if failure != nil {
		if a.failedAt = at; open != nil {
			return nil
		}
		a.open.Store(&notify.Notice{Time: now, Phase: notify.Firing, Alert: event.Alert{
			ID: uuid.NewString(), AlertID: journalAlertID, Level: event.Critical, Category: event.Infrastructure, Instance: "journal",
			Summary: "Loupe can raise no alerts and make no changes: " + failure.Error(), StartsAt: now,
		}})
		return a.open.Load()
	} else if open == nil || at.Sub(a.failedAt) < journalCalm {
		return nil
	}
	a.open.Store(nil)
	resolved := *open
	resolved.Phase, resolved.Time, resolved.EndsAt, resolved.Summary = notify.Resolved, now, now, "Loupe's journal can be written again"
	return &resolved
}

func (c *channels) watchJournal() {
	if notice := c.alarm.judge(c.self.Journal().Writable(), time.Now()); notice != nil {
		for _, o := range c.outboxes {
			if !o.audit {
				offer(o.alarms.waiting, *notice)
			}
		}
	}
	c.self.After(journalCheckEvery, c.watchJournal)
}
