package channel

import (
	"context"
	"slices"

	"loupe/actors/internal/notify"
	"loupe/actors/internal/parallel"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

const alertmanagerTemplate = "PrometheusAlertmanager"

func probe(ctx context.Context, kind notify.Kind, connection notify.Values) []notify.Endpoint {
	if kind.Probe == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, attemptPatience)
	defer cancel()
	return kind.Probe(ctx, connection)
}

func probeAll(ctx context.Context, kind notify.Kind, connection notify.Values) error {
	for _, endpoint := range probe(ctx, kind, connection) {
		if endpoint.Err != nil {
			return message.Unavailable.Errorf("%s: %w", endpoint.Address, endpoint.Err)
		}
	}
	return nil
}

func (s store) checkAlertmanagers(ctx context.Context) ([]message.ServiceNode, error) {
	return AlertmanagerProbe(s.journal)(ctx), nil
}

// AlertmanagerProbe reads the connections to Alertmanager. What it returns probes them, and needs no journal.
func AlertmanagerProbe(j *journal.Journal) func(context.Context) []message.ServiceNode {
	var all []func(context.Context) []message.ServiceNode
	s := store{journal: j}
	for _, connection := range s.sortedConnections() {
		if kind, err := kindOf(connection.Template, connectionSide); err == nil && describe(kind.Connection).Is(alertmanagerTemplate) {
			all = append(all, s.probeOf(kind, connection.Connection))
		}
	}
	return func(ctx context.Context) []message.ServiceNode {
		return slices.Concat(parallel.Map(all, func(one func(context.Context) []message.ServiceNode) []message.ServiceNode { return one(ctx) })...)
	}
}

func (s store) probeOf(kind notify.Kind, connection event.Connection) func(context.Context) []message.ServiceNode {
	values, err := s.values(kind.Connection, connection.Configuration)
	return func(ctx context.Context) (nodes []message.ServiceNode) {
		if err != nil {
			return []message.ServiceNode{{Service: connection.Name, Problem: err.Error()}}
		}
		for _, endpoint := range probe(ctx, kind, values) {
			node := message.ServiceNode{Service: connection.Name, Address: endpoint.Address}
			if endpoint.Err != nil {
				node.Problem = endpoint.Err.Error()
			}
			nodes = append(nodes, node)
		}
		return nodes
	}
}
