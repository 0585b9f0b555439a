package channel

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// maxUnjournalled bounds each queue of notices that exist only in memory.
const maxUnjournalled = 64

// outbox is what the channels actor and a channel's deliverer share.
type outbox struct {
	store
	id        string
	audit     bool
	alarm     *journalAlarm
	deliverer entity.Ref

	beats  chan notify.Notice
	alarms *alarmQueue
	done   atomic.Uint64 // the seq up to which alerts are dealt with, or zero before the bookmark is read

	mu      sync.Mutex // guards the fields below
	route   route
	current context.Context // ends when the route changes
	outdate context.CancelFunc
	status  message.OutboxView
}

func newOutbox(s store, id string, r route, alarm *journalAlarm) *outbox {
	o := &outbox{
		store: s, id: id, audit: r.channel.Audit, alarm: alarm, route: r,
		beats: make(chan notify.Notice, maxUnjournalled), alarms: alarm.queue(id),
	}
	o.current, o.outdate = context.WithCancel(context.Background())
	return o
}

// offer makes room in a full queue by dropping the oldest, since the latest news matters most.
func offer(queue chan notify.Notice, notice notify.Notice) {
	for {
		select {
		case queue <- notice:
			return
		default:
		}
		select {
		case <-queue:
		default:
		}
	}
}

// reroute cuts short any attempt or pause on another route.
func (o *outbox) reroute(r route) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !reflect.DeepEqual(o.route, r) {
		o.outdate()
		o.route = r
		o.current, o.outdate = context.WithCancel(context.Background())
	}
}

func (o *outbox) where() (route, context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.route, o.current
}

// note keeps the result of an attempt, and reports whether it is a change from the one before.
func (o *outbox) note(err error) (news bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	news = (err == nil) != (o.status.Problem == "")
	if delivered(err) {
		o.status = message.OutboxView{DeliveredAt: time.Now()}
	}
	if err != nil {
		o.status.Problem, o.status.FailedAt = err.Error(), time.Now()
	}
	return news
}

func (o *outbox) bookmarkName() string { return event.ChannelSubject(o.id).Stream }

// position is the seq after which the backlog starts.
func (o *outbox) position() (uint64, error) {
	if done := o.done.Load(); done != 0 {
		return done, nil
	}
	bookmark, _, err := o.journal.Bookmark(o.bookmarkName())
	channel := o.channels()[o.id]
	return max(bookmark, channel.CreatedSeq, channel.LastRefusal.Seq), err
}

// backlog visits the notices that are still to be sent.
func (o *outbox) backlog(ctx context.Context, visit func(notify.Notice)) error {
	after, err := o.position()
	if err != nil {
		return err
	}
	for entry, err := range o.journal.Read(ctx, journal.Query{After: after, Types: o.types(), SkipLost: true}) {
		if err != nil {
			return err
		} else if notice, ours, err := o.noticeIn(entry.Event); err != nil {
			return err
		} else if ours {
			visit(notice)
		}
	}
	return nil
}

func (o *outbox) delivery(ctx context.Context, channel state.Channel) (message.OutboxView, error) {
	o.mu.Lock()
	status, r := o.status, o.route
	o.mu.Unlock()
	if _, err := o.sender(r); err != nil { // a lost key must show before an alert depends on it
		status.Problem = err.Error()
	} else if status.Problem == "" && channel.RefusedAt.After(status.DeliveredAt) && !channel.ModifiedAt.After(channel.RefusedAt) {
		// After a restart, a refusal is the latest news if the bookmark has not passed it.
		if bookmark, _, err := o.journal.Bookmark(o.bookmarkName()); err == nil && bookmark <= channel.LastRefusal.Seq {
			status.Problem, status.FailedAt = channel.LastRefusal.Reason, channel.RefusedAt
		}
	}
	err := o.backlog(ctx, func(notify.Notice) { status.Backlog++ })
	return status, err
}
