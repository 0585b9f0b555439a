package topic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (e *editor) create(ctx context.Context, c *message.NewTopic) error {
	wanted, err := wantedTopic(c.TopicLayout)
	if err != nil {
		return err
	}
	e.forProcessor, wanted.Description = c.ForProcessor, strings.TrimSpace(c.Description)
	return e.createAs(ctx, c.Caller, wanted)
}

func wantedTopic(layout message.TopicLayout) (event.Topic, error) {
	partitions, partitionsErr := countOrDefault("partitions", layout.Partitions, math.MaxInt32)
	replication, replicationErr := countOrDefault("replication", layout.Replication, math.MaxInt16)
	wanted := event.Topic{Partitions: int32(partitions), Replication: int16(replication), Configs: merged(nil, layout.Configs)}
	return wanted, errors.Join(partitionsErr, replicationErr, checkConfigs(layout.Configs))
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

func (e *editor) createAs(ctx context.Context, caller message.Caller, intended event.Topic) error {
	if before, err := e.begin(ctx); err != nil {
		return err
	} else if before != nil {
		return message.Conflict.Errorf("topic %q already exists", e.name)
	} else if err := e.client.CheckNewPartitions(ctx, intended.Partitions); err != nil {
		return err
	}
	policy := policyOf(e.self)
	if e.forProcessor {
		policy = event.EmptyPolicy
	}
	intended.Configs = withPolicyDefaults(policy, intended.Configs)
	if e.dryRun || policy != event.EmptyPolicy {
		if err := e.vetNew(ctx, policy, &intended); err != nil {
			return err
		}
	}
	err := e.perform(ctx, e.creation(), caller, nil, &intended, func(ctx context.Context) error {
		_, _, err := e.client.CreateTopic(ctx, e.name, intended.Partitions, intended.Replication, intended.Configs, e.dryRun)
		return withoutTwin(err)
	})
	if collision, ok := errors.AsType[collisionError](err); ok && caller.SeesEveryTopic() {
		return collision.error
	}
	return err
}

// vetNew judges a new topic by the policy. It fills in the counts that were left to the broker,
// so that what is created is what was judged.
func (e *editor) vetNew(ctx context.Context, policy event.Policy, topic *event.Topic) error {
	if err := checkUnlocked(ctx, e.client, policy); err != nil {
		return err
	}
	partitionsFrom, replicationFrom := originOf(topic.Partitions == 0), originOf(topic.Replication == 0)
	if err := e.fillCounts(ctx, topic); err != nil {
		return err
	}
	var f faults
	f.judgeName(policy.Naming, e.name)
	f.judgeCount("partitions", policy.Partitions, int64(topic.Partitions), partitionsFrom)
	f.judgeCount("replication", policy.Replication, int64(topic.Replication), replicationFrom)
	for _, rule := range retentionRules(policy) {
		if err := f.judgeConfig(ctx, rule, topic.Configs, e.brokerDefault); err != nil {
			return err
		}
	}
	return f.breaches(e.name)
}

func originOf(omitted bool) origin {
	if omitted {
		return fromBroker
	}
	return asGiven
}

// fillCounts has the controller say what it would choose, since its defaults may not be a
// broker's. An old one does not say, and one that finds a fault says only that.
func (e *editor) fillCounts(ctx context.Context, topic *event.Topic) error {
	if topic.Partitions != 0 && topic.Replication != 0 {
		return nil
	}
	partitions, replication, refusal := e.client.CreateTopic(ctx, e.name, topic.Partitions, topic.Replication, topic.Configs, true)
	if refusal != nil && !errors.Is(refusal, message.Invalid) {
		return refusal
	}
	var partitionsErr, replicationErr error
	topic.Partitions, partitionsErr = countOrBrokers(ctx, e, cmp.Or(topic.Partitions, partitions), "num.partitions")
	topic.Replication, replicationErr = countOrBrokers(ctx, e, cmp.Or(topic.Replication, replication), "default.replication.factor")
	if err := cmp.Or(partitionsErr, replicationErr); err != nil {
		return cmp.Or(withoutTwin(refusal), err)
	}
	return nil
}

func countOrBrokers[N int16 | int32](ctx context.Context, e *editor, count N, setting string) (N, error) {
	if count != 0 {
		return count, nil
	}
	value, err := e.brokerDefault(ctx, setting)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return 0, message.Invalid.Errorf("the broker does not give its %s, so partitions and replication must be given", setting)
	}
	return N(n), nil
}

// creation approves the proposal that a topic was created for, even if that is learnt after a crash.
func (e *editor) creation() entity.Operation[event.Topic] {
	operation := e.operation(event.CreateTopic, wasCreated)
	operation.Along = func(user string, request event.Request[event.Topic]) []event.Draft {
		if request.Intended.Proposal == "" {
			return nil
		}
		return []event.Draft{event.ProposalApproved.New(e.proposalSubject(request.Intended.Proposal), user, event.Decision{})}
	}
	return operation
}

func wasCreated(request event.Request[event.Topic], now *event.Topic) finding {
	if now == nil {
		return notDone
	} else if !fillsGaps(request.Intended, now) {
		return unclear
	}
	described := *now
	described.Description = request.Intended.Description
	return done(&described)
}
