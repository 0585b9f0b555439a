package cursor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// mostJumps bounds what one poll says of its partitions.
const mostJumps = 10

func (c *cursor) poll(m *message.Poll) {
	settled, settle := context.WithCancel(c.life)
	entity.Turn(c.self, m, func(ctx context.Context) (int, error) {
		return c.pollInTurn(ctx, m, settled.Done())
	}, func(sent int, err error) {
		c.retryUnsaved(firstRetry)
		c.finish(m, use{event.CursorPolled, m.Caller.User}, sent, err, settle)
	})
}

// finish ends a poll or a read. Without an error, its question has been answered already.
func (c *cursor) finish(asked message.Asked, u use, sent int, err error, settle func()) {
	if err != nil {
		asked.Fail(err)
		settle()
		return
	}
	c.count(u, sent, settle)
}

func (c *cursor) pollInTurn(ctx context.Context, m *message.Poll, settled <-chan struct{}) (sent int, err error) {
	at, err := c.lookUp(ctx, m.Caller)
	if err != nil {
		return 0, err
	}
	topic, logs, err := c.survey(ctx)
	if err != nil {
		return 0, err
	}
	lanes, jumps := at.starts(logs, m.Earliest, time.Now())
	g := c.newGathering(c.rotation.order(lanes), m.Keys)
	defer g.budget.Close()
	if err := g.gather(ctx, topic.ID); err != nil {
		return 0, err
	}

	// This commit passes no record. It creates the group or keeps it alive, and makes the broker
	// say, before any record leaves, whether the group has members or may not be moved.
	before, after := placesAround(lanes, newMark(m.Caller, c.group))
	if err := c.client.Commit(ctx, c.group, topic, before); err != nil {
		return 0, err
	}
	c.unsaved.Store(nil)
	c.rotation.upcoming = g.following()
	if len(jumps) > mostJumps {
		jumps = append(jumps[:mostJumps], fmt.Sprintf("and %d more partitions", len(jumps)-mostJumps))
	}
	if len(jumps) > 0 {
		c.note(event.CursorJumped.New(c.self.Subject, m.Caller.User, event.CursorJump{Group: c.group, Reasons: jumps}))
	}

	sent = handOver(m.Reply, m.Handover, message.Delivery{Topic: c.topic, Records: recordsIn(lanes), Jumps: jumps, Settled: settled})
	if sent > 0 && m.Commit {
		c.rotation.advance()
		// The client has the records, so this goes ahead though it has left or the server is stopping.
		if err := c.client.Commit(context.WithoutCancel(ctx), c.group, topic, after); err != nil {
			c.keepUnsaved(&unsaved{from: before, to: after}, m.Caller.User, err)
		}
	}
	return sent, nil
}

// placesAround returns the place before the lanes' records, and what changes once they are sent.
func placesAround(lanes []*lane, by kafka.Mark) (before, after place) {
	before, after = make(place), make(place)
	metadata := by.String()
	for _, l := range lanes {
		past := kafka.Commit{Offset: l.next, Metadata: metadata}
		if before[l.partition] = past; len(l.records) > 0 {
			before[l.partition], after[l.partition] = kafka.Commit{Offset: l.records[0].Offset, Metadata: metadata}, past
		}
	}
	return before, after
}

// handOver answers, waits for the response to end, and returns how many records it carried away.
func handOver(reply func(message.Delivery), h message.Handover, d message.Delivery) (sent int) {
	reply(d)
	if <-h.Response.Done(); errors.Is(context.Cause(h.Response), message.Written) {
		return len(d.Records)
	}
	return 0
}

func (c *cursor) read(m *message.ReadStream) {
	settled, settle := context.WithCancel(c.life)
	c.reads++
	entity.Go(c.self, m, func(ctx context.Context) (int, error) {
		if m.Offset < 0 {
			return 0, message.Invalid.Errorf("the offset is %d, and must be from 0 up", m.Offset)
		}
		topic, err := c.client.Topic(ctx, c.topic)
		if err != nil {
			return 0, err
		} else if !slices.ContainsFunc(topic.Partitions, func(p kafka.Partition) bool { return int64(p.ID) == m.Partition }) {
			return 0, c.noSuchPartition(message.NotFound, m.Partition, len(topic.Partitions))
		}
		lanes := []*lane{{partition: int32(m.Partition), next: m.Offset, end: math.MaxInt64}}
		g := c.newGathering(lanes, m.Keys)
		defer g.budget.Close()
		if err := g.gather(ctx, topic.ID); err != nil {
			return 0, err
		}
		return handOver(m.Reply, m.Handover, message.Delivery{Topic: c.topic, Records: recordsIn(lanes), Settled: settled.Done()}), nil
	}, func(sent int, err error) {
		c.reads--
		c.finish(m, use{event.CursorRead, m.Caller.User}, sent, err, settle)
	})
}
