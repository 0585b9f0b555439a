package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"loupe/actors/internal/parallel"
	"loupe/actors/message"
)

// The paths with which to probe. Unlike Connect's root page, its list needs a worker that is at
// work. The compatibility level is small, and every make of registry serves it.
const (
	ConnectProbe  = "connectors"
	RegistryProbe = "config"
)

// Probe reads a path from every host at once, and returns them in the order of the settings,
// without a Service.
func (c *Client) Probe(ctx context.Context, path ...string) []message.ServiceNode {
	request := Request{Path: path}
	return parallel.Map(c.hosts, func(h host) (node message.ServiceNode) {
		target, err := request.target()
		if err == nil {
			_, err = c.send(ctx, c.reads, h, target, request)
		}
		if node.Address = h.base; err != nil && !alive(err) {
			node.Problem = h.trouble(err)
		}
		return node
	})
}

// alive tells the refusals of a host that works: it is rebalancing or busy, or it has taken the
// login and withholds this one path.
func alive(err error) bool {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Status == http.StatusForbidden || failure.Status == http.StatusTooManyRequests
	}
	return errors.Is(err, message.Conflict)
}

// trouble leaves out the service's own words, since they go into alerts and may quote anything.
func (h host) trouble(err error) string {
	if rejection, ok := errors.AsType[*message.Rejection](err); ok && rejection.Status != 0 {
		return fmt.Sprintf("%s answered HTTP %d", h.name, rejection.Status)
	}
	return err.Error()
}
