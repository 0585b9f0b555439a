package http

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
)

type connectPath struct {
	Cluster string `path:"cluster"`
}

type connectorPath struct {
	connectPath
	Connector string `path:"connector"`
}

func (p connectorPath) on() message.OnConnector {
	return message.OnConnector{Cluster: p.Cluster, Name: p.Connector}
}

type connectorTaskPath struct {
	connectorPath
	Task int64 `path:"task"`
}

type listConnectorsRequest struct {
	connectPath
	Expand []string `query:"expand"`
}

func listConnectors(c *call, in listConnectorsRequest) (passedOn, error) {
	question := &message.ListConnectors{Cluster: in.Cluster}
	for part := range strings.SplitSeq(strings.Join(in.Expand, ","), ",") {
		switch strings.ToLower(strings.TrimSpace(part)) {
		case "":
		case "info":
			question.Info = true
		case "status":
			question.Status = true
		default:
			return passedOn{}, message.Invalid.Errorf("expand is %.80q, and must be info or status", part)
		}
	}
	return passOn(ask(c, question))
}

func getConnector(part message.ConnectorPart) func(*call, connectorPath) (passedOn, error) {
	return func(c *call, in connectorPath) (passedOn, error) {
		return passOn(ask(c, &message.GetConnector{OnConnector: in.on(), Part: part}))
	}
}

func getConnectorTask(c *call, in connectorTaskPath) (passedOn, error) {
	return passOn(ask(c, &message.GetConnector{OnConnector: in.on(), Part: message.ConnectorTaskStatus, Task: in.Task}))
}

type createConnectorRequest struct {
	connectPath
	rehearsal
	Body struct {
		Name         string    `json:"name"`
		Config       configSet `json:"config"`
		InitialState string    `json:"initial_state,omitempty"`
	}
}

func createConnector(c *call, in createConnectorRequest) (passedOn, error) {
	name := strings.TrimSpace(cmp.Or(in.Body.Name, in.Body.Config["name"]))
	if name == "" || in.Body.Config == nil {
		return passedOn{}, message.Invalid.Errorf(`a connector needs a name and a config; send {"name": ..., "config": {"connector.class": ...}}`)
	}
	return passOn(ask(c, &message.PutConnector{
		OnConnector: message.OnConnector{Cluster: in.Cluster, Name: name},
		Config:      in.Body.Config, MustBeNew: true, InitialState: strings.ToUpper(in.Body.InitialState), DryRun: in.DryRun,
	}))
}

// connectorConfig is a config, bare or in the envelope that creates and describes a connector.
type connectorConfig configSet

func (c *connectorConfig) UnmarshalJSON(data []byte) error {
	if inner := gjson.GetBytes(data, "config"); inner.IsObject() {
		data = []byte(inner.Raw)
	}
	return json.Unmarshal(data, (*configSet)(c))
}

type putConnectorRequest struct {
	connectorPath
	rehearsal
	Body connectorConfig
}

func putConnector(c *call, in putConnectorRequest) (passedOn, error) {
	return passOn(ask(c, &message.PutConnector{OnConnector: in.on(), Config: in.Body, DryRun: in.DryRun}))
}

func deleteConnector(c *call, in connectorPath) (passedOn, error) {
	return passOn(ask(c, &message.DeleteConnector{OnConnector: in.on()}))
}

func pauseConnector(c *call, in connectorPath) (passedOn, error) {
	return passOn(ask(c, &message.PauseConnector{OnConnector: in.on()}))
}

func resumeConnector(c *call, in connectorPath) (passedOn, error) {
	return passOn(ask(c, &message.PauseConnector{OnConnector: in.on(), Resume: true}))
}

type restartConnectorRequest struct {
	connectorPath
	IncludeTasks bool `query:"includeTasks"`
	OnlyFailed   bool `query:"onlyFailed"`
}

func restartConnector(c *call, in restartConnectorRequest) (passedOn, error) {
	return passOn(ask(c, &message.RestartConnector{OnConnector: in.on(), IncludeTasks: in.IncludeTasks, OnlyFailed: in.OnlyFailed}))
}

func restartConnectorTask(c *call, in connectorTaskPath) (passedOn, error) {
	return passOn(ask(c, &message.RestartConnector{OnConnector: in.on(), Task: &in.Task}))
}

func listConnectorPlugins(c *call, in connectPath) (passedOn, error) {
	return passOn(ask(c, &message.ListConnectorPlugins{Cluster: in.Cluster}))
}

type supportedConnector struct {
	Class     string `json:"class"`
	Name      string `json:"name"`
	Type      string `json:"type"`
	Version   string `json:"version"`
	UIEnabled bool   `json:"uiEnabled"`
}

func listSupportedConnectors(c *call, _ nothing) ([]supportedConnector, error) {
	plugins, err := ask(c, &message.SupportedConnectors{})
	return mapped(plugins, func(p message.ConnectorPlugin) supportedConnector {
		return supportedConnector{Class: p.Class, Name: p.Class[strings.LastIndex(p.Class, ".")+1:], Type: p.Type, Version: p.Version, UIEnabled: true}
	}), err
}
