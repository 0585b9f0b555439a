package cursor

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// commitTopic is one topic's part of a CommitGroup.
type commitTopic struct {
	message.Call[message.Done]
	next   []message.Place
	dryRun bool
}

func (*commitTopic) To() message.Addressee { return message.Cursors }

// commitGroup has every topic's cursor check its part before any stores it.
func (s *cursors) commitGroup(m *message.CommitGroup) {
	byTopic := make(map[string][]message.Place)
	for _, p := range m.Next {
		byTopic[p.Topic] = append(byTopic[p.Topic], p)
	}
	topics := slices.Sorted(maps.Keys(byTopic))
	ask := func(ctx context.Context, topic string, dryRun bool) error {
		_, err := message.Ask(ctx, m.Caller, &commitTopic{next: byTopic[topic], dryRun: dryRun}, func(asked message.Asked) {
			s.self.Do(func() { s.pass(asked, name{m.Group, topic}, s.mayAdvance(m.Caller, name{m.Group, topic})) })
		})
		return err
	}
	entity.Go(s.self, m, func(ctx context.Context) (message.Done, error) {
		for i := 1; i < len(topics); i++ { // the first is checked as it is stored
			if err := ask(ctx, topics[i], true); err != nil {
				return message.Done{}, err
			}
		}
		for i, topic := range topics {
			if err := ask(ctx, topic, false); err != nil && i > 0 {
				return message.Done{}, fmt.Errorf("%w; only the commits for %q were stored", err, topics[:i])
			} else if err != nil {
				return message.Done{}, err
			}
		}
		return message.Done{}, nil
	}, m.Answer)
}

func (c *cursor) commitNext(m *commitTopic) {
	entity.Turn(c.self, m, func(ctx context.Context) (place, error) {
		return c.commit(ctx, m.Caller, m.next, 0, m.dryRun)
	}, func(_ place, err error) {
		if err != nil || m.dryRun {
			m.Answer(message.Done{}, err)
			return
		}
		c.count(use{event.CursorCommitted, m.Caller.User}, 0, func() { m.Reply(message.Done{}) })
	})
}

func (c *cursor) commitProcessed(m *message.CommitStream) {
	entity.Turn(c.self, m, func(ctx context.Context) (place, error) {
		for _, p := range m.Processed {
			if p.Topic != "" && p.Topic != c.topic && p.Topic != m.Object {
				return nil, message.Invalid.Errorf("nothing was committed: the body names topic %.300q, and the path %q", p.Topic, c.topic)
			}
		}
		return c.commit(ctx, m.Caller, m.Processed, 1, false)
	}, func(stored place, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		var next []message.Place
		for _, partition := range slices.Sorted(maps.Keys(stored)) {
			next = append(next, message.Place{Topic: c.topic, Partition: int64(partition), Offset: stored[partition].Offset})
		}
		c.count(use{event.CursorCommitted, m.Caller.User}, 0, func() { m.Reply(next) })
	})
}

// commit stores each partition's highest offset plus step, if all of them lie in the log.
func (c *cursor) commit(ctx context.Context, caller message.Caller, given []message.Place, step int64, dryRun bool) (place, error) {
	topic, logs, err := c.survey(ctx)
	if err != nil {
		return nil, err
	}
	by := newMark(caller, c.group)
	if by.Guest {
		if err := c.admitGuest(ctx, caller); err != nil {
			return nil, err
		}
	}
	next, err := c.within(logs, given, step, by)
	if err != nil {
		return nil, fmt.Errorf("nothing was committed: %w", err)
	} else if dryRun || len(next) == 0 {
		return next, nil
	}
	c.rotation.advance()
	return next, c.client.Commit(ctx, c.group, topic, next)
}

// admitGuest keeps a reader from moving a group that is somebody else's.
func (c *cursor) admitGuest(ctx context.Context, caller message.Caller) error {
	all, err := c.client.Commits(ctx, c.group)
	for _, commit := range all {
		if !isBy(commit, caller) {
			return c.notYours(caller.Require(message.ManageKafkaSettings))
		}
	}
	return err
}

func (c *cursor) notYours(refusal error) error {
	return fmt.Errorf("group %q has commits that are not yours: %w", c.group, refusal)
}

func (c *cursor) within(logs []log, given []message.Place, step int64, by kafka.Mark) (place, error) {
	highest := make(map[int64]int64)
	for _, p := range given {
		if p.Offset < 0 || p.Offset == math.MaxInt64 {
			return nil, message.Invalid.Errorf("no log has an offset %d", p.Offset)
		}
		highest[p.Partition] = max(highest[p.Partition], p.Offset)
	}
	next, metadata := make(place), by.String()
	for _, partition := range slices.Sorted(maps.Keys(highest)) {
		i := slices.IndexFunc(logs, func(l log) bool { return int64(l.partition) == partition })
		if i < 0 {
			return nil, c.noSuchPartition(message.Invalid, partition, len(logs))
		}
		l, offset := logs[i], highest[partition]
		if offset+step < l.begin || offset+step > l.end {
			return nil, message.Invalid.Errorf("offset %d is outside partition %d of topic %q, which begins at %d and whose next record will be %d",
				offset, partition, c.topic, l.begin, l.end)
		}
		next[l.partition] = kafka.Commit{Offset: offset + step, Metadata: metadata}
	}
	return next, nil
}
