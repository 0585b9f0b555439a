package topic

import (
	"context"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

func policyOf(self *entity.Self) event.Policy {
	return entity.Slice(self, state.Environment.TopicPolicy)
}

// checkUnlocked asks Kafka rather than the last sweep, so that a broker's return counts at once.
func checkUnlocked(ctx context.Context, client *kafka.Client, policy event.Policy) error {
	if policy.Replication.Min <= 1 {
		return nil
	}
	metadata, err := client.Topics(ctx, nil)
	if live := int64(len(metadata.Brokers)); err == nil && live < policy.Replication.Min {
		return message.AgainstPolicy.Errorf("creating and configuring topics is locked: the topic policy's minimum replication is %d, "+
			"and the number of live brokers is %d; bring a broker back, or lower the minimum", policy.Replication.Min, live)
	}
	return err
}

// showPolicy answers with the policy even if Kafka cannot be reached.
func (t *topics) showPolicy(asked message.Asked, policy event.Policy, answer func(message.PolicyView, error)) {
	entity.Go(t.self, asked, func(ctx context.Context) (message.PolicyView, error) {
		view := message.PolicyView{Policy: policy}
		if err := checkUnlocked(ctx, t.client, policy); err != nil {
			view.Problem = err.Error()
		}
		return view, nil
	}, answer)
}

func mayReadPolicy(m *message.GetPolicy) error {
	if !m.ForNewTopic {
		return m.Caller.Require(message.ViewKafkaSettings)
	} else if m.Caller.HeldOnSome()&message.CreateTopic != 0 {
		return nil
	}
	return m.Caller.RequireOnSome(message.RequestTopicCreation)
}

func (t *topics) getPolicy(m *message.GetPolicy) {
	if err := mayReadPolicy(m); err != nil {
		m.Fail(err)
		return
	}
	t.showPolicy(m, policyOf(t.self), m.Answer)
}

// replacePolicy belongs in a turn.
func replacePolicy(self *entity.Self, caller message.Caller, change event.Change[event.Policy], dryRun bool) error {
	if err := checkPolicy(*change.After); err != nil || *change.Before == *change.After || dryRun {
		return err
	}
	return self.Record(event.PolicyChanged.New(event.PolicySubject(self.Subject.Environment), caller.User, change))
}

func (t *topics) setPolicy(m *message.SetPolicy) {
	entity.Turn(t.self, m, func(context.Context) (before event.Policy, err error) {
		if err := m.Caller.Require(message.ManageKafkaSettings); err != nil {
			return before, err
		}
		before = policyOf(t.self)
		return before, replacePolicy(t.self, m.Caller, event.Change[event.Policy]{Before: &before, After: &m.Policy}, m.DryRun)
	}, func(before event.Policy, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		t.showPolicy(m, m.Policy, func(after message.PolicyView, err error) {
			m.Answer(message.PolicyChange{Before: before, After: after}, err)
		})
	})
}
