package cluster

import (
	"context"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (c *cluster) accept(m *message.AcceptCluster) {
	if err := m.Caller.Require(toRunBrokers); err != nil {
		m.Fail(err)
		return
	} else if c.view.Condition != message.Replaced {
		m.Fail(message.Conflict.Errorf("the environment is %s, and has no other cluster to accept", c.view.Condition))
		return
	} else if m.ClusterID != c.view.Replacement {
		m.Fail(message.Conflict.Errorf("the brokers report cluster %q, not %q", c.view.Replacement, m.ClusterID))
		return
	}
	entity.Turn(c.self, m, func(context.Context) (message.Done, error) {
		known := c.known()
		if known.ID == m.ClusterID {
			return message.Done{}, nil
		}
		accepted := event.ClusterAccepted.New(c.self.Subject, m.Caller.User, event.ClusterIdentity{ClusterID: m.ClusterID, Previous: known.ID})
		if err := c.self.Record(append(c.abandonRequests(), accepted)...); err != nil {
			return message.Done{}, err
		}
		c.config.Client.Pin(m.ClusterID)
		return message.Done{}, nil
	}, func(_ message.Done, err error) {
		if err != nil {
			m.Fail(err)
			return
		}
		c.accepting = append(c.accepting, m)
		c.poller.Tell(sweepNow{})
	})
}

// abandoned holds, by the type of each request that is put to Kafka, the type that closes it as unknown.
var abandoned = map[string]event.Type[event.Failure]{
	event.CreateTopic.Requested.Name:  event.CreateTopic.Unknown,
	event.CreateACL.Requested.Name:    event.CreateACL.Unknown,
	event.CreateQuota.Requested.Name:  event.CreateQuota.Unknown,
	event.ElectLeaders.Requested.Name: event.ElectLeaders.Unknown,
	event.ResetOffsets.Requested.Name: event.ResetOffsets.Unknown,
}

// abandonRequests closes the changes that are in doubt, since the new cluster cannot tell.
func (c *cluster) abandonRequests() (outcomes []event.Draft) {
	for _, open := range c.self.OpenInEnvironment(func(e event.Event) bool { return abandoned[e.Type].Name != "" }) {
		outcomes = append(outcomes, abandoned[open.Type].New(open.Subject(), open.User, event.Failure{
			Action: event.ActionOf(open), Outcome: event.Unknown, Inferred: true, Reason: "the cluster was replaced",
		}).For(open.Request))
	}
	return outcomes
}

func (c *cluster) answerAccepting() {
	c.accepting = slices.DeleteFunc(c.accepting, func(m *message.AcceptCluster) bool {
		// A sweep that was already under way still saw the old id, and does not count.
		swept := c.view.Condition == message.Connected || m.Context().Err() != nil
		if swept {
			m.Reply(message.Done{})
		}
		return swept
	})
}
