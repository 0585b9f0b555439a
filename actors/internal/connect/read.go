package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Status is the state of a connector and of its tasks.
type Status struct {
	Connector struct{ State string }
	Tasks     []struct {
		ID    int64
		State string
	}
}

// Path is that of a connector, or of something below it.
func Path(connector string, below ...string) []string {
	return append([]string{"connectors", connector}, below...)
}

// Config returns a connector's config, unmasked.
func (c *Cluster) Config(ctx context.Context, connector string) (Config, error) {
	return upstream.Decode[Config](c.get(ctx, Path(connector, "config")...))
}

// Status returns a connector's status.
func (c *Cluster) Status(ctx context.Context, connector string) (Status, error) {
	return upstream.Decode[Status](c.get(ctx, Path(connector, "status")...))
}

// Stored returns a connector's config, unmasked, and its secrets.
func (c *Cluster) Stored(ctx context.Context, connector string) (Config, Secrets, error) {
	config, err := c.Config(ctx, connector)
	if err != nil {
		return nil, Secrets{}, err
	}
	secrets, err := c.SecretsOf(ctx, config)
	return config, secrets, err
}

// Show returns a part of a connector, masked.
func (c *Cluster) Show(ctx context.Context, connector string, part message.ConnectorPart, task int64) (message.Reply, error) {
	below := map[message.ConnectorPart][]string{
		message.ConnectorConfig: {"config"}, message.ConnectorStatus: {"status"}, message.ConnectorTasks: {"tasks"},
		message.ConnectorTaskStatus: {"tasks", strconv.FormatInt(task, 10), "status"},
	}
	reply, err := c.get(ctx, Path(connector, below[part]...)...)
	var (
		info  struct{ Config Config }
		field string
	)
	switch {
	case err != nil:
	case part == message.ConnectorInfo:
		info, err = upstream.Decode[struct{ Config Config }](reply, nil)
	case part == message.ConnectorConfig:
		field = "config"
		info.Config, err = upstream.Decode[Config](reply, nil)
	case part == message.ConnectorTasks || bytes.Contains(reply.Body, []byte(`"trace"`)):
		info.Config, err = c.Config(ctx, connector)
	default:
		return reply, nil
	}
	if err != nil {
		return message.Reply{}, err
	}
	secrets, err := c.SecretsOf(ctx, info.Config)
	if err != nil {
		return message.Reply{}, err
	}
	reply.Body = secrets.inJSON(reply.Body, field)
	return reply, nil
}

// List returns the connectors' names, or their masked info and status by name. Unless shown is
// nil, it picks the connectors by their configs.
func (c *Cluster) List(ctx context.Context, info, status bool, shown func(Config) bool) (message.Reply, error) {
	if !info && !status {
		return c.names(ctx, shown)
	}
	expand := []string{"info"} // a trace cannot be masked without the config
	if status {
		expand = append(expand, "status")
	}
	reply, err := c.read(ctx, upstream.Request{Path: []string{"connectors"}, Query: url.Values{"expand": expand}})
	all, err := upstream.Decode[map[string]map[string]json.RawMessage](reply, err)
	if err != nil {
		return message.Reply{}, err
	}
	for connector, parts := range all {
		described, err := upstream.Decode[struct{ Config Config }](message.Reply{Body: parts["info"]}, nil)
		if err != nil {
			return message.Reply{}, err
		} else if shown != nil && !shown(described.Config) {
			delete(all, connector)
			continue
		}
		secrets, err := c.SecretsOf(ctx, described.Config)
		if err != nil {
			return message.Reply{}, err
		}
		if !info {
			delete(parts, "info")
		}
		for name, part := range parts {
			parts[name] = secrets.inJSON(part, name)
		}
	}
	reply.Body, err = event.Marshal(all)
	return reply, err
}

func (c *Cluster) names(ctx context.Context, shown func(Config) bool) (message.Reply, error) {
	if shown == nil {
		return c.get(ctx, "connectors")
	}
	all, err := c.expand(ctx, []string{"info"}, func(string) bool { return true }, c.configAndStatus)
	names := []string{}
	for name, parts := range all {
		if shown(parts.Info.Config) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return message.ReplyOf(names), err
}
