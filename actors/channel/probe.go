package channel

import (
	"context"
	"slices"
	"sync"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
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
	connections := s.sortedConnections()
	nodes := make([][]message.ServiceNode, len(connections))
	var probes sync.WaitGroup
	for i, connection := range connections {
		if kind, err := kindOf(connection.Template, connectionSide); err == nil && describe(kind.Connection).Is(alertmanagerTemplate) {
			probes.Go(func() { nodes[i] = s.nodesOf(ctx, kind, connection.Connection) })
		}
	}
	probes.Wait()
	return slices.Concat(nodes...), nil
}

func (s store) nodesOf(ctx context.Context, kind notify.Kind, connection event.Connection) (nodes []message.ServiceNode) {
	values, err := s.values(kind.Connection, connection.Configuration)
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
