package topic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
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
		e.operation(event.CreateTopic, wasCreated),
		e.operation(event.ReconfigureTopic, wasReconfigured),
		e.operation(event.AddPartitions, wasGrown),
		e.operation(event.DeleteTopic, wasDeleted),
		e.truncation())
}

func (e *editor) perform(ctx context.Context, operation entity.Operation[event.Topic], caller message.Caller, before, intended *event.Topic, call func(context.Context) error) error {
	return operation.Perform(ctx, e.self, caller.User, before, intended, func(ctx context.Context) error {
		err := call(ctx)
		e.accepted = err == nil
		return err
	})
}

func (e *editor) create(ctx context.Context, c *message.NewTopic) error {
	partitions, partitionsErr := countOrDefault("partitions", c.Partitions, math.MaxInt32)
	replication, replicationErr := countOrDefault("replication", c.Replication, math.MaxInt16)
	if err := errors.Join(partitionsErr, replicationErr, checkConfigs(c.Configs)); err != nil {
		return err
	}
	if before, err := e.begin(ctx); err != nil {
		return err
	} else if before != nil {
		return message.Conflict.Errorf("topic %q already exists", e.name)
	}
	intended := &event.Topic{Partitions: int32(partitions), Replication: int16(replication), Configs: merged(nil, c.Configs)}
	return e.perform(ctx, e.operation(event.CreateTopic, wasCreated), c.Caller, nil, intended, func(ctx context.Context) error {
		return e.client.CreateTopic(ctx, e.name, intended.Partitions, intended.Replication, intended.Configs)
	})
}

func wasCreated(request event.Request[event.Topic], now *event.Topic) finding {
	if now == nil {
		return notDone
	} else if !fillsGaps(request.Intended, now) {
		return unclear
	}
	return done(now)
}

func (e *editor) reconfigure(ctx context.Context, c *message.SetTopicConfigs) error {
	if err := checkConfigs(c.Configs); err != nil {
		return err
	}
	before, err := e.existing(ctx)
	if err != nil {
		return err
	} else if err := e.seen.Configs.Err; err != nil {
		return fmt.Errorf("read the configs of topic %q: %w", e.name, err)
	} else if holds(before.Configs, c.Configs) {
		return nil
	}
	intended := *before
	intended.Configs = merged(before.Configs, c.Configs)
	return e.perform(ctx, e.operation(event.ReconfigureTopic, wasReconfigured), c.Caller, before, &intended, func(ctx context.Context) error {
		return e.client.SetTopicConfigs(ctx, e.name, c.Configs)
	})
}

// wasReconfigured looks only at the keys that were to change. A change to another is somebody else's.
func wasReconfigured(request event.Request[event.Topic], now *event.Topic) finding {
	if now == nil || now.Configs == nil || !sameTopic(request.Before, now) {
		return unclear
	}
	after := *request.Before
	after.Configs = merged(after.Configs, nil)
	applied, untouched := true, true
	for key, intended := range request.Intended.Configs {
		old, had := request.Before.Configs[key]
		if had && sameValue(old, intended) {
			continue
		}
		actual, has := now.Configs[key]
		applied = applied && has && sameValue(actual, intended)
		untouched = untouched && has == had && sameValue(actual, old)
		after.Configs[key] = actual // as Kafka spells it
	}
	if applied {
		return done(&after)
	} else if untouched {
		return notDone
	}
	return unclear
}

func (e *editor) addPartitions(ctx context.Context, c *message.AddPartitions) error {
	before, err := e.existing(ctx)
	if err != nil {
		return err
	} else if c.Total <= int64(before.Partitions) || c.Total > math.MaxInt32 {
		return message.Invalid.Errorf("topic %q has %d partitions and can only gain more, so partitions must be from %d to %d, not %d",
			e.name, before.Partitions, before.Partitions+1, math.MaxInt32, c.Total)
	}
	intended := *before
	intended.Partitions = int32(c.Total)
	return e.perform(ctx, e.operation(event.AddPartitions, wasGrown), c.Caller, before, &intended, func(ctx context.Context) error {
		return e.client.GrowTopic(ctx, e.name, intended.Partitions)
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
	before, err := e.erasable(ctx)
	if err != nil {
		return err
	}
	return e.perform(ctx, e.operation(event.DeleteTopic, wasDeleted), c.Caller, before, nil, func(ctx context.Context) error {
		return e.client.DeleteTopic(ctx, e.name)
	})
}

// wasDeleted allows for a running client having the topic created again at once.
func wasDeleted(request event.Request[event.Topic], now *event.Topic) finding {
	if now == nil || !sameTopic(request.Before, now) {
		return done(nil)
	}
	return notDone
}

// countOrDefault returns zero for the broker's default.
func countOrDefault(field string, count *int64, most int64) (int64, error) {
	if count == nil || *count == -1 {
		return 0, nil
	} else if *count < 1 || *count > most {
		return 0, message.Invalid.Errorf("%s must be from 1 to %d, not %d; leave it out for the broker's default", field, most, *count)
	}
	return *count, nil
}

func checkConfigs(configs map[string]string) error {
	for key, value := range configs {
		if strings.TrimSpace(key) == "" {
			return message.Invalid.Errorf("a config has no name")
		} else if max(len(key), len(value)) > kafka.MaxStringBytes {
			return message.Invalid.Errorf("config %.80q is longer than the %d bytes that Kafka allows", key, kafka.MaxStringBytes)
		}
	}
	return nil
}

// merged returns a new map, which is never nil because that would mean unknown.
func merged(base, over map[string]string) map[string]string {
	configs := make(map[string]string, len(base)+len(over))
	maps.Copy(configs, base)
	maps.Copy(configs, over)
	return configs
}
