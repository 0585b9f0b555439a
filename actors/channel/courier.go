package channel

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"loupe/actors/internal/notify"
)

const (
	// attemptPatience is the last defence against a service that hangs.
	attemptPatience = 30 * time.Second
	firstPause      = 250 * time.Millisecond
	longestPause    = 30 * time.Second
)

// courier sends one notice at a time along a channel's current route.
type courier struct {
	*outbox
	log *slog.Logger

	cached    notify.Sender
	cachedFor context.Context // the route's, which ends when it changes
}

// attempt calls use with the current route's sender. The context that it returns ends when that route does.
func (c *courier) attempt(ctx context.Context, use func(context.Context, notify.Sender) error) (current context.Context, err error) {
	r, current := c.where()
	if c.cachedFor != current {
		if c.cached, err = c.sender(r); err != nil {
			// The fault is on this side, so the alert waits for it to be mended.
			return current, errors.New(err.Error())
		}
		c.cachedFor = current
	}
	ctx, cancel := context.WithTimeout(ctx, attemptPatience)
	defer cancel()
	defer context.AfterFunc(current, cancel)()
	return current, use(ctx, c.cached)
}

// report logs a run of failures once.
func (c *courier) report(err error) {
	if news := c.note(err); news && err != nil {
		c.log.Warn("a channel is failing", "channel", c.id, "error", err)
	} else if news {
		c.log.Info("a channel is delivering again", "channel", c.id)
	}
}

func delivered(err error) bool { return err == nil || errors.Is(err, notify.ErrPartial) }

// settled reports whether an attempt leaves nothing to try again.
func settled(err error) bool { return delivered(err) || errors.Is(err, notify.ErrRefused) }

// deliver tries until the notice is taken, it is refused, or ctx ends. It calls meanwhile between attempts.
func (c *courier) deliver(ctx context.Context, notice notify.Notice, meanwhile func(context.Context)) error {
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		current, err := c.attempt(ctx, func(ctx context.Context, s notify.Sender) error { return s.Send(ctx, notice) })
		if err != nil && (ctx.Err() != nil || current.Err() != nil) {
			continue // it was cut short, which says nothing of the service
		}
		if c.report(err); delivered(err) {
			return nil
		} else if settled(err) {
			return err
		}
		wait := pause
		if later, ok := errors.AsType[*notify.Later](err); ok {
			wait = max(wait, later.Wait)
		}
		select {
		case <-ctx.Done():
		case <-current.Done():
			pause = firstPause
		case <-time.After(wait):
			meanwhile(ctx)
		}
	}
	return ctx.Err()
}

// carryBeats gives each heartbeat one attempt, unless it has lapsed.
func (c *courier) carryBeats(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case beat := <-c.beats:
			if time.Now().After(beat.EndsAt) {
				continue
			}
			current, err := c.attempt(ctx, func(ctx context.Context, s notify.Sender) error { return s.Send(ctx, beat) })
			if ctx.Err() == nil && current.Err() == nil {
				c.report(err)
			}
		}
	}
}

// carryAlarms sends what the journal cannot hold, without waiting behind the backlog.
func (c *courier) carryAlarms(ctx context.Context) {
	q := c.alarms
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		// A refusal shows on the channel.
		if q.sending != nil && !settled(c.deliver(ctx, *q.sending, func(context.Context) {})) {
			return
		}
		select {
		case <-ctx.Done():
			q.sending = nil
		case alarm := <-q.waiting:
			q.sending = &alarm
		}
	}
}
