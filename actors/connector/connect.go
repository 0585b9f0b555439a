// Package connector is the connect actor, which stands between users and Kafka Connect. It
// answers reads itself, and has a child for each connector that is being changed, or whose
// failed tasks Loupe restarts.
package connector

import (
	"cmp"
	"context"
	"sync"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Spec describes an environment's connect actor.
func Spec(settings message.EnvironmentSettings) entity.Spec {
	all := &clusters{}
	for _, one := range settings.Connect {
		all.names = append(all.names, one.Name)
		all.clients = append(all.clients, sync.OnceValues(func() (*connect.Cluster, error) { return connect.New(one) }))
	}
	return entity.Spec{
		Name:    string(message.Connect),
		Subject: event.Subject{Environment: settings.Name, Stream: "connect/" + settings.Name},
		Recover: func(self *entity.Self) entity.Receiver {
			p := &proxy{self: self, clusters: all, connectors: entity.NewFamily(self, entity.Kin[message.RestartView]{
				Subject: func(stream string) event.Subject { return event.Subject{Environment: settings.Name, Stream: stream} },
				Recover: func(self *entity.Self, _ string, _ *message.RestartView) entity.Member[message.RestartView] {
					return newConnector(self, all)
				},
			})}
			for _, open := range self.OpenInEnvironment(func(e event.Event) bool { return e.Kind() == "connector" }) {
				p.connectors.Send(open.Stream, wake{})
			}
			for _, cluster := range all.names {
				self.Spawn(lookoutSpec(settings, all, cluster))
				p.readStatuses(cluster, settings.PollInterval)
			}
			return p
		},
	}
}

type proxy struct {
	self       *entity.Self
	clusters   *clusters
	connectors *entity.Family[message.RestartView]
}

func (p *proxy) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListConnectors:
		p.read(m, &m.Call, m.Cluster, func(ctx context.Context, c *connect.Cluster) (message.Reply, error) {
			return c.List(ctx, m.Info, m.Status, sightOf(m.Caller))
		})
	case *message.GetConnector:
		p.read(m, &m.Call, m.Cluster, func(ctx context.Context, c *connect.Cluster) (message.Reply, error) {
			return show(ctx, c, m)
		})
	case *message.ListConnectorPlugins:
		p.read(m, &m.Call, m.Cluster, func(ctx context.Context, c *connect.Cluster) (message.Reply, error) { return c.Plugins(ctx) })
	case *message.SupportedConnectors:
		if err := m.Caller.RequireOnSome(message.ViewConnectors); err != nil {
			m.Fail(err)
			return
		}
		entity.Go(p.self, m, p.clusters.seenBy(m.Caller).plugins, m.Answer)
	case *message.GetRestarts:
		m.Reply(&message.Restarts{Conditions: conditionsOf(p.self), Connectors: p.connectors.All()})
	case *message.PutConnector:
		p.route(m, m.Caller, m.OnConnector, m.DryRun)
	case *message.DeleteConnector:
		p.route(m, m.Caller, m.OnConnector, false)
	case *message.PauseConnector:
		p.route(m, m.Caller, m.OnConnector, false)
	case *message.RestartConnector:
		p.route(m, m.Caller, m.OnConnector, false)
	default:
		entity.Unexpected(m)
	}
}

func (p *proxy) read(asked message.Asked, call *message.Call[message.Reply], cluster string, work func(context.Context, *connect.Cluster) (message.Reply, error)) {
	_, client, err := p.clusters.seenBy(call.Caller).find(cluster)
	if err = cmp.Or(call.Caller.RequireOnSome(message.ViewConnectors), err); err != nil {
		asked.Fail(err)
		return
	}
	entity.Go(p.self, asked, func(ctx context.Context) (message.Reply, error) { return work(ctx, client) }, call.Answer)
}

func (p *proxy) route(asked message.Asked, caller message.Caller, on message.OnConnector, dryRun bool) {
	cluster, _, err := p.clusters.seenBy(caller).find(on.Cluster)
	if err == nil {
		err = caller.Require(message.ManageConnectors, cluster)
	}
	if err = cmp.Or(caller.RequireOnSome(message.ManageConnectors), caller.RequireIntent(), p.self.WritableUnless(dryRun), err); err != nil {
		asked.Fail(err)
		return
	}
	p.connectors.Send(event.ConnectorStream(cluster, on.Name), asked)
}
