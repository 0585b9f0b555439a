package cluster

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// probePatience is how long a node has to answer.
const probePatience = 10 * time.Second

// prober knows the health of an environment's services. The sweeps tell it of the brokers. Every
// other kind is probed at its own pace, so that neither Kafka nor another kind can hold it up.
type prober struct {
	self     *entity.Self
	interval time.Duration
	view     message.ServicesView // its lists are replaced, never modified
	roll     *rollCall
}

// round probes every node of one kind. An error means that it could not say which nodes there are.
type round func(context.Context) ([]message.ServiceNode, error)

func proberSpec(config Config) entity.Spec {
	settings := config.Settings
	zooKeeper, connect, registry := zooKeeperRound(settings.ZooKeeper), connectRound(settings.Connect), registryRound(settings.Registry)
	return entity.Spec{
		Name:    "prober",
		Subject: event.Subject{Environment: settings.Name, Stream: "prober/" + settings.Name},
		Recover: func(self *entity.Self) entity.Receiver {
			p := &prober{self: self, interval: settings.PollInterval}
			p.roll = newRollCall(self, config.Client, &p.view.Brokers)
			p.keepProbing(&p.view.ZooKeeper, zooKeeper)
			p.keepProbing(&p.view.Connect, connect)
			p.keepProbing(&p.view.Registry, registry)
			p.keepProbing(&p.view.Alertmanager, alertmanagerRound(self))
			return p
		},
	}
}

func (p *prober) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Sweep:
		p.roll.take(m)
	case *message.GetServices:
		view := p.view
		view.Connect.Nodes = slices.DeleteFunc(slices.Clone(view.Connect.Nodes), func(n message.NodeView) bool {
			return !m.Caller.Can(message.ViewConnectors, n.Service)
		})
		m.Reply(&view)
	case *message.DecommissionBroker:
		p.roll.decommission(m)
	default:
		entity.Unexpected(m)
	}
}

func (p *prober) keepProbing(view *message.ServiceView, probe round) {
	began := time.Now()
	entity.Go(p.self, nil, probe, func(found []message.ServiceNode, err error) {
		if now := time.Now(); err != nil {
			*view = unprobed(*view, err)
		} else {
			nodes := make([]message.NodeView, len(found))
			for i, node := range found {
				nodes[i].ServiceNode = node
			}
			*view = probed(*view, nodes, message.Freshness{ObservedAt: now, GoodUntil: now.Add(2*p.interval + probePatience)})
		}
		p.self.After(max(p.interval-time.Since(began), p.interval/4), func() { p.keepProbing(view, probe) })
	})
}

// probed is the view after a round, with each node's run of failures carried on.
func probed(before message.ServiceView, nodes []message.NodeView, when message.Freshness) message.ServiceView {
	for i := range nodes {
		node := &nodes[i]
		if node.Problem == "" {
			continue
		}
		if at := slices.IndexFunc(before.Nodes, func(old message.NodeView) bool { return sameNode(old, *node) }); at >= 0 {
			node.Failures, node.Since = before.Nodes[at].Failures, before.Nodes[at].Since
		}
		if node.Failures++; node.Failures == 1 {
			node.Since = when.ObservedAt
		}
	}
	return message.ServiceView{Freshness: when, Nodes: nodes}
}

func sameNode(a, b message.NodeView) bool {
	if a.Broker != nil && b.Broker != nil {
		return *a.Broker == *b.Broker
	}
	return a.Service == b.Service && a.Address == b.Address
}

// unprobed is the view after a round that could not be made.
func unprobed(view message.ServiceView, why error) message.ServiceView {
	view.Problem, view.Failures, view.Nodes = why.Error(), view.Failures+1, slices.Clone(view.Nodes)
	for i := range view.Nodes {
		view.Nodes[i].Unknown = true
	}
	return view
}
