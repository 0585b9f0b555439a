package http

import (
	"fmt"
	"slices"

	"loupe/actors/message"
)

type environment struct {
	Name      string            `json:"name"`
	Condition message.Condition `json:"condition"`
	ClusterID string            `json:"clusterId"`
	// FoundClusterID is what the brokers report, if that is another cluster.
	FoundClusterID string   `json:"foundClusterId,omitempty"`
	Brokers        []broker `json:"brokers"`
	Unavailable    gaps     `json:"unavailable"`
	freshness
}

type gaps struct {
	Brokers    int `json:"brokers"`
	Partitions int `json:"partitions"`
	Groups     int `json:"groups"`
}

type broker struct {
	ID   int32  `json:"id"`
	Host string `json:"host"`
	Port int32  `json:"port"`
	Rack string `json:"rack"`
}

func clusterCondition(view message.ClusterView, err error) message.Condition {
	switch {
	case err != nil:
		return message.Starting
	case view.Gaps.Any():
		return "degraded"
	}
	return view.Condition
}

func describeEnvironment(c *call, name string) (environment, error) {
	view, err := askIn(c, name, &message.GetCluster{})
	return environment{
		Name: name, Condition: clusterCondition(view, err), ClusterID: view.ID, FoundClusterID: view.Replacement, Unavailable: gaps(view.Gaps),
		Brokers: mapped(view.Brokers, func(b message.Broker) broker { return broker(b) }), freshness: newFreshness(view.Freshness),
	}, err
}

func getCluster(c *call, _ nothing) (environment, error) {
	return describeEnvironment(c, c.environment)
}

// listEnvironments shows a failing environment beside the others.
func listEnvironments(c *call, _ nothing) ([]environment, error) {
	names := slices.DeleteFunc(slices.Clone(c.server.options.Actors.Environments()), func(name string) bool {
		return !c.caller().In(name).Can(message.InEnvironment)
	})
	return mapped(names, func(name string) environment {
		described, err := describeEnvironment(c, name)
		if err != nil {
			described.Problem = err.Error()
		}
		return described
	}), nil
}

type acceptRequest struct {
	Body struct {
		ClusterID string `json:"clusterId"`
	}
}

func acceptCluster(c *call, in acceptRequest) (text, error) {
	_, err := ask(c, &message.AcceptCluster{ClusterID: in.Body.ClusterID})
	return text(fmt.Sprintf("Environment '%s' now follows cluster '%s'.", c.environment, in.Body.ClusterID)), err
}
