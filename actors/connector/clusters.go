package connector

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/parallel"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

// clusters may be used from work.
type clusters struct {
	names   []string
	clients []func() (*connect.Cluster, error)
	// lagging holds the streams of connectors whose status has yet to show a pause or a resume.
	lagging sync.Map
}

// find forgives another letter case, and returns the name as it is configured.
func (c *clusters) find(name string) (string, *connect.Cluster, error) {
	i := slices.IndexFunc(c.names, func(known string) bool { return strings.EqualFold(known, name) })
	if i < 0 {
		return "", nil, message.NotFound.Errorf("there is no Connect cluster %q; this environment has %s", name, cmp.Or(strings.Join(c.names, ", "), "none"))
	}
	client, err := c.clients[i]()
	return c.names[i], client, err
}

// seenBy leaves out the clusters that are hidden from a caller.
func (c *clusters) seenBy(caller message.Caller) *clusters {
	seen := &clusters{}
	for i, name := range c.names {
		if caller.Can(message.ViewConnectors, name) {
			seen.names, seen.clients = append(seen.names, name), append(seen.clients, c.clients[i])
		}
	}
	return seen
}

// plugins fails only if no cluster answers.
func (c *clusters) plugins(ctx context.Context) ([]message.ConnectorPlugin, error) {
	lists, errs := make([][]message.ConnectorPlugin, len(c.names)), make([]error, len(c.names))
	var calls []func()
	for i, open := range c.clients {
		calls = append(calls, func() {
			var client *connect.Cluster
			if client, errs[i] = open(); errs[i] == nil {
				lists[i], errs[i] = upstream.Decode[[]message.ConnectorPlugin](client.Plugins(ctx))
			}
		})
	}
	parallel.Run(calls...)
	if !slices.Contains(errs, nil) {
		return nil, cmp.Or(errs...)
	}
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b message.ConnectorPlugin) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(all), nil
}
