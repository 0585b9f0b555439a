package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// rollCall is the part of the prober that compares the brokers of each sweep with those that the
// journal knows.
type rollCall struct {
	self   *entity.Self
	client *kafka.Client
	view   *message.ServiceView

	previous []message.Broker // those of the last sweep that worked
	// decommissionedAt keeps a slow sweep from bringing back a broker that left while it ran.
	decommissionedAt time.Time
}

func newRollCall(self *entity.Self, client *kafka.Client, view *message.ServiceView) *rollCall {
	r := &rollCall{self: self, client: client, view: view}
	view.Nodes = brokerNodes(r.known())
	for i := range view.Nodes {
		view.Nodes[i].Unknown = true
	}
	return r
}

func (r *rollCall) known() map[int32]state.Broker {
	known := make(map[int32]state.Broker)
	return entity.Slice(r.self, func(e state.Environment) map[int32]state.Broker {
		maps.Copy(known, e.Brokers)
		return known
	})
}

func brokerNodes(brokers map[int32]state.Broker) (nodes []message.NodeView) {
	for _, id := range slices.Sorted(maps.Keys(brokers)) {
		nodes = append(nodes, message.NodeView{Broker: &id, ServiceNode: message.ServiceNode{Address: kafka.Broker(brokers[id]).Address()}})
	}
	return nodes
}

func (r *rollCall) take(s *sweep.Sweep) {
	if s.Err != nil {
		if *r.view = unprobed(*r.view, s.Err); r.view.Failures > 1 {
			excuseOnset(r.view.Nodes)
		}
		return
	} else if s.Began.Before(r.decommissionedAt) {
		return
	}
	brokers, listed := r.known(), make(map[int32]bool)
	r.record(r.news(brokers, s.Brokers))
	for _, b := range s.Brokers {
		brokers[b.ID], listed[b.ID] = state.Broker(b), true
	}
	nodes := brokerNodes(brokers)
	for i, node := range nodes {
		if !listed[*node.Broker] {
			nodes[i].Problem = fmt.Sprintf("the cluster no longer lists the broker at %s", node.Address)
		} else if err := s.Silent[*node.Broker]; err != nil {
			nodes[i].Problem = "the cluster lists it, but it does not answer: " + err.Error()
		}
	}
	*r.view, r.previous = probed(*r.view, nodes, s.Freshness()), s.Brokers
}

// excuseOnset forgets the one failure that a sweep counts against each broker if the whole
// cluster's outage begins within it. With one more as the outage ends, that would be an alert.
func excuseOnset(nodes []message.NodeView) {
	for i := range nodes {
		if nodes[i].Failures == 1 {
			nodes[i].Failures = 0
		}
	}
}

// news returns what the journal has yet to learn. A move needs two sweeps that agree.
func (r *rollCall) news(known map[int32]state.Broker, listed []message.Broker) (drafts []event.Draft) {
	for _, b := range listed {
		subject := event.BrokerSubject(r.self.Subject.Environment, &b.ID)
		if was, isKnown := known[b.ID]; !isKnown {
			drafts = append(drafts, event.BrokerDiscovered.New(subject, event.Loupe, event.Broker(b)))
		} else if was != event.Broker(b) && slices.Contains(r.previous, b) {
			drafts = append(drafts, event.BrokerMoved.New(subject, event.External, event.Broker(b)))
		}
	}
	return drafts
}

func (r *rollCall) record(drafts []event.Draft) {
	if len(drafts) == 0 || r.self.Busy() {
		return
	}
	// The journal logs its own failure, and the next sweep finds the same news.
	entity.Turn(r.self, nil, func(context.Context) (message.Done, error) {
		return message.Done{}, r.self.Record(drafts...)
	}, func(message.Done, error) {})
}

func (r *rollCall) decommission(m *message.DecommissionBroker) {
	if err := m.Caller.Require(toRunBrokers); err != nil {
		m.Fail(err)
		return
	}
	entity.Turn(r.self, m, func(ctx context.Context) (plan message.Plan[event.Broker], err error) {
		// The last sweep is too old to tell: the broker may have returned since.
		metadata, err := r.client.Topics(ctx, nil)
		broker, known := r.known()[m.Broker]
		switch {
		case err != nil:
			return plan, fmt.Errorf("find out whether broker %d has left: %w", m.Broker, err)
		case slices.ContainsFunc(metadata.Brokers, func(b kafka.Broker) bool { return b.ID == m.Broker }):
			return plan, message.Conflict.Errorf("broker %d is live; only one that has left the cluster can be decommissioned", m.Broker)
		case !known:
			return plan, message.NotFound.Errorf("broker %d is not known: it was never seen, or is already decommissioned", m.Broker)
		case !m.DryRun:
			err = r.self.Record(event.BrokerDecommissioned.New(event.BrokerSubject(r.self.Subject.Environment, &m.Broker), m.Caller.User, broker))
		}
		return message.Plan[event.Broker]{Changes: true, Before: &broker}, err
	}, func(plan message.Plan[event.Broker], err error) {
		if err == nil && !m.DryRun {
			r.decommissionedAt = time.Now()
			r.view.Nodes = slices.DeleteFunc(slices.Clone(r.view.Nodes), func(n message.NodeView) bool { return *n.Broker == m.Broker })
		}
		m.Answer(plan, err)
	})
}
