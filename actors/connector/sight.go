package connector

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// sight picks the connectors that a caller may see, in a cluster that they may. Nil is for one who sees all.
type sight func(connect.Config) bool

func sightOf(caller message.Caller) sight {
	if caller.Can(message.ShowTopic) {
		return nil
	}
	return func(config connect.Config) bool { return caller.Can(message.ShowTopic, event.ReachOf(config).All()...) }
}

func (s sight) shows(config connect.Config) bool { return s == nil || s(config) }

// find answers alike for a connector that is hidden and one that does not exist. It gives a
// config only if it had to read one.
func (s sight) find(ctx context.Context, cluster *connect.Cluster, name string) (connect.Config, error) {
	if s == nil {
		return nil, nil
	}
	config, err := cluster.Config(ctx, name)
	if errors.Is(err, message.NotFound) || err == nil && !s(config) {
		return nil, message.Rejecting(message.NotFound, http.StatusNotFound, http.StatusNotFound, "Connector "+name+" not found")
	}
	return config, err
}

func show(ctx context.Context, cluster *connect.Cluster, m *message.GetConnector) (none message.Reply, err error) {
	sees := sightOf(m.Caller)
	config, err := sees.find(ctx, cluster, m.Name)
	if err != nil {
		return none, err
	}
	reply, err := cluster.Show(ctx, m.Name, m.Part, m.Task)
	if sees == nil || m.Part != message.ConnectorTasks {
		return reply, err
	}
	// A task keeps its config until the connector gives it a new one, which a failed connector does not.
	tasks, err := upstream.Decode[[]map[string]json.RawMessage](reply, err)
	for _, task := range tasks {
		var own connect.Config
		unreadable := json.Unmarshal(task["config"], &own) != nil
		maps.DeleteFunc(own, func(_, value string) bool { return value == message.ConnectorMask })
		whole := maps.Clone(config)
		if maps.Copy(whole, own); unreadable || !sees(whole) {
			task["config"] = json.RawMessage("{}")
		}
	}
	return message.ReplyOf(tasks), err
}

func ifVisible[M any](e editor, caller message.Caller, edit func(context.Context, M) (message.Reply, error)) func(context.Context, M) (message.Reply, error) {
	return func(ctx context.Context, m M) (message.Reply, error) {
		if _, err := sightOf(caller).find(ctx, e.cluster, e.name); err != nil {
			return message.Reply{}, err
		}
		return edit(ctx, m)
	}
}
