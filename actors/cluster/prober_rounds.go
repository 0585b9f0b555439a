package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/parallel"
	"loupe/actors/internal/upstream"
	"loupe/actors/internal/zookeeper"
	"loupe/actors/message"
)

func zooKeeperRound(addresses []string) round {
	return func(ctx context.Context) ([]message.ServiceNode, error) {
		ctx, cancel := context.WithTimeout(ctx, probePatience)
		defer cancel()
		return parallel.Map(addresses, func(address string) message.ServiceNode {
			node := message.ServiceNode{Address: address}
			if err := zookeeper.Probe(ctx, address); err != nil {
				node.Problem = err.Error()
			}
			return node
		}), nil
	}
}

func connectRound(clusters []message.ConnectSettings) round {
	var probes []hostsProbe
	for _, c := range clusters {
		probes = append(probes, newHostsProbe(c.Name, fmt.Sprintf("the Connect cluster %q", c.Name), c.RegistrySettings, upstream.ConnectProbe))
	}
	return hostsRound(probes...)
}

func registryRound(settings message.RegistrySettings) round {
	if len(settings.URLs) == 0 {
		return hostsRound()
	}
	return hostsRound(newHostsProbe("", "the schema registry", settings, upstream.RegistryProbe))
}

// hostsProbe probes the hosts of one HTTP service.
type hostsProbe func(context.Context) []message.ServiceNode

func newHostsProbe(name, service string, settings message.RegistrySettings, path string) hostsProbe {
	settings.Timeout = min(cmp.Or(settings.Timeout, probePatience), probePatience)
	hosts, err := upstream.New(service, settings)
	return func(ctx context.Context) []message.ServiceNode {
		if err != nil {
			return []message.ServiceNode{{Service: name, Problem: err.Error()}}
		}
		nodes := hosts.Probe(ctx, path)
		for i := range nodes {
			nodes[i].Service = name
		}
		return nodes
	}
}

func hostsRound(probes ...hostsProbe) round {
	return func(ctx context.Context) ([]message.ServiceNode, error) {
		return slices.Concat(parallel.Map(probes, func(probe hostsProbe) []message.ServiceNode { return probe(ctx) })...), nil
	}
}

// alertmanagerRound leaves the probing to the channels actor, which holds the connections' logins.
func alertmanagerRound(self *entity.Self) round {
	return func(ctx context.Context) ([]message.ServiceNode, error) {
		// Longer than that actor waits, or one silent endpoint would hide them all.
		ctx, cancel := context.WithTimeout(ctx, 2*probePatience)
		defer cancel()
		return message.Ask(ctx, message.Server, &message.CheckAlertmanagers{}, self.Server(message.Channels).Put)
	}
}
