package topic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Each change has a command, which checks it and performs it, and a verdict, which tells from
// the topic alone whether it happened.

type finding = entity.Finding[event.Topic]

var (
	notDone = finding{Outcome: event.Failed}
	unclear = finding{Outcome: event.Unknown}
)

func done(after *event.Topic) finding { return finding{Outcome: event.Succeeded, After: after} }

func (e *editor) settle(ctx context.Context) error {
	return entity.Settle(ctx, e.self,
		e.creation(),
		e.operation(event.ReconfigureTopic, wasReconfigured),
		e.operation(event.RemoveOverrides, wasReconfigured),
		e.operation(event.AddPartitions, wasGrown),
		e.operation(event.DeleteTopic, wasDeleted),
		e.truncation())
}

// perform makes a change. In a dry run, call must only ask Kafka whether it would take it.
func (e *editor) perform(ctx context.Context, operation entity.Operation[event.Topic], caller message.Caller, before, intended *event.Topic, call func(context.Context) error) error {
	if e.change.Before, e.change.After, e.change.Changes = before, intended, true; e.dryRun {
		return call(ctx)
	}
	return operation.Perform(ctx, e.self.Reverting(e.reverts), caller.User, before, intended, func(ctx context.Context) error {
		err := call(ctx)
		e.accepted, e.change.Inferred = err == nil, err != nil
		if alreadySo, ok := errors.AsType[kafka.AlreadySoError](err); ok && e.divided {
			return alreadySo.Unwrap() // a refusal after all: a broker may have shown it so before we asked
		}
		return err
	})
}

func (e *editor) addPartitions(ctx context.Context, c *message.AddPartitions) error {
	before, err := e.existing(ctx)
	if err != nil {
		return err
	} else if e.self.IsProcessorTopic(e.name) {
		return message.Forbidden.Errorf("topic %q is a processor's own, and its state depends on the number of partitions", e.name)
	} else if c.Total <= int64(before.Partitions) || c.Total > math.MaxInt32 {
		return message.Invalid.Errorf("topic %q has %d partitions and can only gain more, so partitions must be from %d to %d, not %d",
			e.name, before.Partitions, before.Partitions+1, math.MaxInt32, c.Total)
	}
	policy := policyOf(e.self)
	var f faults
	f.judgeCount("partitions", policy.Partitions, c.Total, asGiven)
	if err := cmp.Or(checkUnlocked(ctx, e.client, policy), f.breaches(e.name)); err != nil {
		return err
	}
	intended := *before
	intended.Partitions = int32(c.Total)
	if err := e.client.CheckNewPartitions(ctx, intended.Partitions-before.Partitions); err != nil {
		return err
	}
	return e.perform(ctx, e.operation(event.AddPartitions, wasGrown), c.Caller, before, &intended, func(ctx context.Context) error {
		return e.client.GrowTopic(ctx, e.name, intended.Partitions, e.dryRun)
	})
}

func wasGrown(request event.Request[event.Topic], now *event.Topic) finding {
	switch {
	case now == nil || !sameTopic(request.Before, now):
		return unclear
	case now.Partitions == request.Intended.Partitions:
		return done(request.Intended)
	case now.Partitions == request.Before.Partitions:
		return notDone
	}
	return unclear
}

func (e *editor) delete(ctx context.Context, c *message.DeleteTopic) error {
	e.forProcessor = c.ForProcessor
	before, err := e.erasable(ctx)
	if err != nil {
		return err
	}
	return e.perform(ctx, e.operation(event.DeleteTopic, wasDeleted), c.Caller, before, nil, func(ctx context.Context) error {
		if e.dryRun {
			return e.measureLoss(ctx)
		}
		return e.client.DeleteTopic(ctx, e.name)
	})
}

// measureLoss notes the records that would go with the topic. An offline partition does not stop
// a deletion, so it does not stop this.
func (e *editor) measureLoss(ctx context.Context) error {
	logs, _ := sweep.ReadLogs(ctx, e.client, []kafka.Topic{e.seen.Topic})
	for i, log := range logs[0] {
		if id := e.seen.Partitions[i].ID; log.Err == nil {
			e.change.Lost = append(e.change.Lost, message.OffsetRange{Partition: id, Begin: log.Begin, End: log.End})
		} else {
			e.change.Problem = fmt.Sprintf("not all records are counted: partition %d: %v", id, log.Err)
		}
	}
	return nil
}

// wasDeleted allows for a running client having the topic created again at once.
func wasDeleted(request event.Request[event.Topic], now *event.Topic) finding {
	if now == nil || !sameTopic(request.Before, now) {
		return done(nil)
	}
	return notDone
}
