package channel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

const (
	// bookmarkLag is how far other channels' alerts may go past a bookmark, which bounds the reading at a start.
	bookmarkLag = 10_000
	// choresEvery is how soon an idle deliverer repeats a reminder, a bookmark or a read that failed.
	choresEvery = 5 * time.Second
)

// deliverer sends a channel's notices in the journal's order.
type deliverer struct {
	courier
	owed, saved uint64 // what the bookmark should be, and what it is
	reminder    reminder
}

func (o *outbox) spec() entity.Spec {
	return entity.Spec{Name: o.id, Subject: event.ChannelSubject(o.id), Recover: func(self *entity.Self) entity.Receiver {
		lane := func(run func(context.Context)) func(context.Context) (message.Done, error) {
			return func(ctx context.Context) (none message.Done, _ error) { run(ctx); return none, nil }
		}
		ended := func(message.Done, error) {}
		d := &deliverer{courier: courier{outbox: o, log: self.Log()}}
		beats, alarms := d.courier, d.courier
		entity.Turn(self, nil, lane(d.run), ended) // a turn, so that it waits for the one before a restart
		entity.Go(self, nil, lane(beats.carryBeats), ended)
		entity.Go(self, nil, lane(alarms.carryAlarms), ended)
		return entity.Deaf{}
	}}
}

func (d *deliverer) run(ctx context.Context) {
	chores := time.NewTicker(choresEvery)
	defer chores.Stop()
	for ctx.Err() == nil {
		if err := d.follow(ctx, chores.C); ctx.Err() == nil {
			d.report(err)
			select {
			case <-ctx.Done():
			case <-chores.C:
			}
		}
	}
	if _, exists := d.channels()[d.id]; !exists {
		_ = d.journal.DropBookmark(d.bookmarkName()) // one that is left is never read
	}
}

// follow returns when ctx ends, or the journal cannot be read.
func (d *deliverer) follow(ctx context.Context, chores <-chan time.Time) error {
	after, err := d.position()
	if err != nil {
		return err
	}
	d.done.Store(after)
	// An audit entry waits for its archive to be put back. An old alert must not hold up new ones.
	var lost journal.Loss
	cursor := d.journal.Cursor(journal.Query{After: after, Types: d.types(), SkipLost: !d.audit, OnLost: func(loss journal.Loss) { lost = loss }})
	for {
		d.remind(ctx)
		_, current := d.where()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-current.Done():
		case <-time.After(time.Until(d.reminder.due)):
		case <-chores:
			d.saveBookmark()
		case <-cursor.Ready():
			earlier := lost
			entries, err := cursor.Next()
			if err == nil && lost.Last != 0 && lost == earlier { // a run of losses has ended
				err, lost = d.passOver(lost), journal.Loss{}
			}
			for i := 0; i < len(entries) && err == nil; i++ {
				err = d.handle(ctx, entries[i].Event)
			}
			if err != nil {
				return err
			}
		}
	}
}

// passOver journals a loss as a refusal, which shows on the channel and moves its backlog on.
func (d *deliverer) passOver(loss journal.Loss) error {
	reason := fmt.Errorf("alerts up to event %d may not have been sent, since the archive %s cannot be read", loss.Last, loss.File)
	d.report(reason)
	err := d.giveUp(loss.Last, reason)
	if err == nil {
		d.done.Store(loss.Last)
	}
	return err
}

func (d *deliverer) giveUp(seq uint64, reason error) error {
	return d.journal.AppendEventually(event.ChannelRefused.New(event.ChannelSubject(d.id), event.Loupe, event.Undelivered{Seq: seq, Reason: reason.Error()}))
}

func (d *deliverer) handle(ctx context.Context, e event.Event) error {
	notice, ours, err := d.noticeWithPast(ctx, e)
	if ours && err == nil {
		if err = d.deliver(ctx, notice, d.remind); errors.Is(err, notify.ErrRefused) {
			err = d.giveUp(e.Seq, err)
		}
	}
	if err != nil {
		return err
	}
	if ours || e.Seq > d.owed+bookmarkLag {
		d.owed = e.Seq
		d.saveBookmark()
	}
	d.done.Store(e.Seq)
	if ours {
		d.remind(ctx)
	}
	return nil
}

// saveBookmark lets delivery go on if it fails: the worst that follows is a repeat after a restart.
func (d *deliverer) saveBookmark() {
	if d.saved < d.owed && d.journal.SetBookmark(d.bookmarkName(), d.owed) == nil {
		d.saved = d.owed
	}
}
