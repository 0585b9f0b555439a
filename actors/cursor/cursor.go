package cursor

import (
	"context"
	"sync/atomic"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// sumEvery is how often uses are journalled. A cursor that had none in that time stops.
const sumEvery = time.Minute

// cursor is one group's place in one topic. Kafka holds the place, so that its own tools can see
// and move it. Whatever reads or moves it runs in a turn.
type cursor struct {
	name
	self   *entity.Self
	config Config
	client *kafka.Client

	life     context.Context
	uses     entity.Tally[use, event.CursorUse]
	reads    int // under way; they take no turn
	retrying bool

	// Only turns touch the fields below, though View looks at the last.
	rotation rotation
	unsaved  atomic.Pointer[unsaved]
}

// use is what is counted apart in the journal.
type use struct {
	kind event.Type[event.CursorUse]
	user string
}

func newCursor(self *entity.Self, config Config, n name, last *unsaved) *cursor {
	life, end := context.WithCancel(context.Background())
	c := &cursor{
		name: n, self: self, config: config, client: config.Source.Client,
		life: life, uses: make(entity.Tally[use, event.CursorUse]), rotation: newRotation(),
	}
	c.unsaved.Store(last)
	c.retryUnsaved(firstRetry)
	self.After(sumEvery, c.sum)
	self.OnEnd(func() {
		end()
		c.record(c.uses.Sum(c.draft), func() {})
		c.saveAtLast()
	})
	return c
}

func (c *cursor) View() (*unsaved, bool) {
	pending := c.unsaved.Load()
	return pending, pending == nil && len(c.uses) == 0 && c.reads == 0
}

func (c *cursor) Receive(msg any) {
	switch m := msg.(type) {
	case *message.Poll:
		c.poll(m)
	case *message.ReadStream:
		c.read(m)
	case *message.MeasureStream:
		entity.Turn(c.self, m, func(ctx context.Context) (message.StreamMeasure, error) { return c.measure(ctx, m) }, m.Answer)
	case *message.GetCommits:
		entity.Turn(c.self, m, func(ctx context.Context) (map[int32]int64, error) { return c.resume(ctx, m.Caller) }, m.Answer)
	case *message.CommitStream:
		c.commitProcessed(m)
	case *commitTopic:
		c.commitNext(m)
	default:
		entity.Unexpected(m)
	}
}

// count runs then once a use is journalled or counted.
func (c *cursor) count(u use, records int, then func()) {
	if c.uses.Begin(u) {
		c.record([]event.Draft{c.draft(u, event.CursorUse{Count: 1, Records: int64(records)})}, then)
		return
	}
	c.uses[u] = event.CursorUse{Count: c.uses[u].Count + 1, Records: c.uses[u].Records + int64(records)}
	then()
}

func (c *cursor) sum() {
	c.record(c.uses.Sum(c.draft), func() { c.self.After(sumEvery, c.sum) })
}

func (c *cursor) draft(u use, counts event.CursorUse) event.Draft {
	counts.Group = c.group
	return u.kind.New(c.self.Subject, u.user, counts)
}

func (c *cursor) record(drafts []event.Draft, then func()) {
	entity.Go(c.self, nil, func(context.Context) (message.Done, error) {
		c.note(drafts...)
		return message.Done{}, nil
	}, func(message.Done, error) { then() })
}

// note belongs in work. What it journals has happened, so a failure can only be logged.
func (c *cursor) note(drafts ...event.Draft) {
	if err := c.self.Journal().AppendEventually(drafts...); err != nil {
		c.self.Log().Error("could not journal the use of a cursor", "group", c.group, "topic", c.topic, "error", err)
	}
}
