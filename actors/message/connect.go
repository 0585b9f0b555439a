package message

// ConnectSettings describes one Kafka Connect cluster.
type ConnectSettings struct {
	Name string
	RegistrySettings
}

// ConnectorMask stands for a secret, or for the secret part of a value, in a connector's config.
const ConnectorMask = "********"

// OnConnector names a connector.
type OnConnector struct{ Cluster, Name string }

type toConnect struct{}

// To names the connect actor.
func (toConnect) To() Addressee { return Connect }

// ListConnectors asks for a cluster's connectors: their names, or else what is expanded, by name.
type ListConnectors struct {
	Call[Reply]
	toConnect
	Cluster      string
	Info, Status bool
}

// ConnectorPart is something that can be read of a connector.
type ConnectorPart int

// The parts of a connector.
const (
	ConnectorInfo ConnectorPart = iota
	ConnectorConfig
	ConnectorStatus
	ConnectorTasks
	ConnectorTaskStatus
)

// GetConnector asks for Connect's own answer, with secrets masked.
type GetConnector struct {
	Call[Reply]
	toConnect
	OnConnector
	Part ConnectorPart
	Task int64 // with ConnectorTaskStatus
}

// ListConnectorPlugins asks for one cluster's plugins.
type ListConnectorPlugins struct {
	Call[Reply]
	toConnect
	Cluster string
}

// SupportedConnectors asks for the plugins of all the clusters that answer.
type SupportedConnectors struct {
	Call[[]ConnectorPlugin]
	toConnect
}

// ConnectorPlugin is a class of connector that is installed.
type ConnectorPlugin struct{ Class, Type, Version string }

// PutConnector creates a connector or replaces its config. A mask keeps the stored value.
type PutConnector struct {
	Call[Reply]
	toConnect
	OnConnector
	Config       map[string]string
	MustBeNew    bool
	InitialState string // of a new connector; empty for Connect's default
	DryRun       bool   // the reply is then a ConnectorPlan
}

// ConnectorPlan is what a PutConnector would do.
type ConnectorPlan struct {
	DryRun  bool     `json:"dryRun"`
	Changes bool     `json:"changes"`
	Action  string   `json:"action"` // create, update or none
	Keys    []string `json:"keys"`   // those that would be added, changed or removed
}

// DeleteConnector deletes a connector.
type DeleteConnector struct {
	Call[Reply]
	toConnect
	OnConnector
}

// PauseConnector pauses a connector and its tasks, or resumes them.
type PauseConnector struct {
	Call[Reply]
	toConnect
	OnConnector
	Resume bool
}

// RestartConnector restarts a connector, or only Task if that is set.
type RestartConnector struct {
	Call[Reply]
	toConnect
	OnConnector
	Task                     *int64
	IncludeTasks, OnlyFailed bool
}
