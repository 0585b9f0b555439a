package cursor

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	firstRetry   = time.Second
	longestRetry = time.Minute
)

// unsaved is a commit that failed after its records had been sent. It stands in for Kafka's
// until a retry or the next poll has stored it.
type unsaved struct {
	from, to place
}

// dueOver returns the part that is still to be stored. Whatever somebody has committed since wins.
func (u *unsaved) dueOver(stored place) place {
	if u == nil {
		return nil
	}
	due := make(place)
	for partition, commit := range u.to {
		if stored[partition] == u.from[partition] {
			due[partition] = commit
		}
	}
	return due
}

// keepUnsaved belongs in a turn.
func (c *cursor) keepUnsaved(pending *unsaved, user string, cause error) {
	c.unsaved.Store(pending)
	c.self.Log().Warn("records were sent but not committed; the commit will be tried again", "group", c.group, "topic", c.topic, "error", cause)
	c.note(event.CursorCommitFailed.New(c.self.Subject, user, event.CursorPlace{Group: c.group, Offsets: pending.to.offsets(), Reason: cause.Error()}))
}

func (c *cursor) retryUnsaved(after time.Duration) {
	if c.retrying || c.unsaved.Load() == nil {
		return
	}
	c.retrying = true
	c.self.After(after, func() {
		entity.Turn(c.self, nil, c.save, func(message.Done, error) {
			c.retrying = false
			c.retryUnsaved(min(2*after, longestRetry))
		})
	})
}

// saveAtLast is for a cursor that is ending.
func (c *cursor) saveAtLast() {
	if c.unsaved.Load() == nil || c.self.Busy() {
		return
	}
	entity.Turn(c.self, nil, func(ctx context.Context) (message.Done, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), firstRetry)
		defer cancel()
		return c.save(ctx)
	}, func(message.Done, error) {})
}

func (c *cursor) save(ctx context.Context) (_ message.Done, err error) {
	pending := c.unsaved.Load()
	if pending == nil {
		return message.Done{}, nil
	}
	if err = c.store(ctx, pending); err == nil || message.KindOf(err) == message.NotFound {
		c.unsaved.Store(nil)
	}
	return message.Done{}, err
}

func (c *cursor) store(ctx context.Context, pending *unsaved) error {
	topic, topicErr := c.client.Topic(ctx, c.topic)
	all, err := c.client.Commits(ctx, c.group)
	if err = errors.Join(topicErr, err); err != nil {
		return err
	}
	if due := pending.dueOver(c.placeIn(all)); len(due) > 0 {
		return c.client.Commit(ctx, c.group, topic, due)
	}
	return nil
}
