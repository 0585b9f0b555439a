package event

import (
	"net/url"
	"strings"
)

// Connector is the part of a connector that a change concerns.
type Connector struct {
	Config map[string]string `json:"config,omitempty"` // with its secrets masked
	// ChangedSecrets names the keys whose masks hide another value than they did before.
	ChangedSecrets []string `json:"changedSecrets,omitempty"`
	State          string   `json:"state,omitempty"` // of the connector, or of Task
	Task           *int64   `json:"task,omitempty"`
	IncludeTasks   bool     `json:"includeTasks,omitempty"`
	OnlyFailed     bool     `json:"onlyFailed,omitempty"`
}

// The changes to a connector.
var (
	CreateConnector  = defineAction[Connector]("connector", "create", "created")
	UpdateConnector  = defineAction[Connector]("connector", "update", "updated")
	DeleteConnector  = defineAction[Connector]("connector", "delete", "deleted")
	PauseConnector   = defineAction[Connector]("connector", "pause", "paused")
	ResumeConnector  = defineAction[Connector]("connector", "resume", "resumed")
	RestartConnector = defineAction[Connector]("connector", "restart", "restarted")
	RestartTask      = defineAction[Connector]("connector", "restart_task", "task_restarted")
)

// ConnectorStream escapes the cluster's name, so that the second slash always ends it.
func ConnectorStream(cluster, connector string) string {
	return "connector/" + url.PathEscape(cluster) + "/" + connector
}

// ConnectorOf is the reverse of ConnectorStream.
func ConnectorOf(stream string) (cluster, connector string) {
	cluster, connector, _ = strings.Cut(strings.TrimPrefix(stream, "connector/"), "/")
	cluster, _ = url.PathUnescape(cluster) // ConnectorStream escaped it
	return cluster, connector
}
