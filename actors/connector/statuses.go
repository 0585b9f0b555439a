package connector

import (
	"context"
	"errors"
	"slices"
	"time"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// reading is one look at a connector that a condition governs. Connect answered between began and ended.
type reading struct {
	condition    event.RestartCondition
	status       connect.Status
	deleted      bool
	began, ended time.Time
}

// unread tells a loop that its connector's status is unknown, or no longer wanted.
type unread struct{}

func conditionsOf(self *entity.Self) message.RestartConditions {
	return entity.Slice(self, func(e state.Environment) []event.RestartCondition { return e.Alerts.RestartConditions() })
}

// readStatuses gives each loop of a cluster its reading, once in every interval.
func (p *proxy) readStatuses(cluster string, interval time.Duration) {
	entity.Go(p.self, nil, func(ctx context.Context) (map[string]reading, error) {
		return readCluster(ctx, p.self, p.clusters, cluster)
	}, func(readings map[string]reading, _ error) { // that Connect is down is another rule's alert
		for _, view := range p.connectors.All() {
			if _, read := readings[view.Name]; view.Cluster == cluster && !read {
				p.connectors.Send(event.ConnectorStream(cluster, view.Name), unread{})
			}
		}
		for name, r := range readings {
			p.connectors.Send(event.ConnectorStream(cluster, name), r)
		}
		p.self.After(interval, func() { p.readStatuses(cluster, interval) })
	})
}

// readCluster asks nothing of a cluster that no condition names.
func readCluster(ctx context.Context, self *entity.Self, all *clusters, cluster string) (map[string]reading, error) {
	conditions := slices.DeleteFunc(conditionsOf(self), func(c event.RestartCondition) bool { return !message.RestartScope(c).HasCluster(cluster) })
	if len(conditions) == 0 {
		return nil, nil
	}
	_, client, err := all.find(cluster)
	if err != nil {
		return nil, err
	}
	governed := func(name string) bool {
		_, has := conditions.For(message.OnConnector{Cluster: cluster, Name: name})
		return has
	}
	began := time.Now()
	statuses, err := client.Statuses(ctx, governed)
	if err != nil {
		return nil, err
	}
	readings, ended := make(map[string]reading), time.Now()
	for name, status := range statuses {
		condition, _ := conditions.For(message.OnConnector{Cluster: cluster, Name: name})
		readings[name] = reading{condition: condition, status: status, began: began, ended: ended}
	}
	// The list leaves out a connector that has no status for the moment, so an absence is confirmed.
	for _, c := range entity.Slice(self, troubled) {
		if _, listed := readings[c.Name]; c.Cluster == cluster && !listed && governed(c.Name) {
			if _, err := client.Config(ctx, c.Name); errors.Is(err, message.NotFound) {
				readings[c.Name] = reading{deleted: true, began: began, ended: ended}
			}
		}
	}
	return readings, nil
}

// troubled returns the connectors that have attempts behind them, or an open alert.
func troubled(e state.Environment) (connectors []message.OnConnector) {
	for stream := range e.Restarts {
		connectors = append(connectors, connectorOf(stream))
	}
	for _, alerts := range e.Alerts.Open {
		for instance, alert := range alerts {
			if alert.AlertID == message.RestartAlert {
				connectors = append(connectors, message.ConnectorIn(instance))
			}
		}
	}
	return connectors
}

// health is what a status means to a loop. In a rebalance it is none of these.
type health struct {
	idle    bool // paused or stopped
	running bool // every part is
	failed  event.FailedParts
}

func healthOf(status connect.Status) health {
	own := status.Connector.State
	h := health{idle: own == paused || own == stopped, running: own == running, failed: event.FailedParts{Connector: own == failed}}
	for _, task := range status.Tasks {
		h.idle = h.idle || task.State == paused // a connector that has failed does not show its pause
		h.running = h.running && task.State == running
		if task.State == failed {
			h.failed.Tasks = append(h.failed.Tasks, task.ID)
		}
	}
	slices.Sort(h.failed.Tasks)
	return h
}
