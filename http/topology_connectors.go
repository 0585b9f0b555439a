package http

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

// connectorInfo and connectorFacts hold what the topology needs of Connect's answers.
type connectorInfo struct {
	Type   string            `json:"type"`
	Config map[string]string `json:"config"`
}

type connectorFacts struct {
	message.OnConnector `json:"-"`
	Info                connectorInfo `json:"info"`
	Status              struct {
		Connector connectorPartState   `json:"connector"`
		Tasks     []connectorPartState `json:"tasks"`
	} `json:"status"`
}

type connectorPartState struct {
	State string `json:"state"`
}

func askConnect[T any](c *call, question message.Question[message.Reply]) (answer T, err error) {
	reply, err := ask(c, question)
	if err == nil && json.Unmarshal(reply.Body, &answer) != nil {
		err = message.Unavailable.Errorf("Connect's description of a connector is not understood")
	}
	return answer, err
}

func getConnectorInfo(c *call, on message.OnConnector) (connectorInfo, error) {
	return askConnect[connectorInfo](c, &message.GetConnector{OnConnector: on, Part: message.ConnectorInfo})
}

func listConnectorFacts(c *call, cluster string) ([]connectorFacts, error) {
	byName, err := askConnect[map[string]connectorFacts](c, &message.ListConnectors{Cluster: cluster, Info: true, Status: true})
	return mapped(slices.Sorted(maps.Keys(byName)), func(name string) connectorFacts {
		facts := byName[name]
		facts.OnConnector = message.OnConnector{Cluster: cluster, Name: name}
		return facts
	}), err
}

func (i connectorInfo) isSink() bool { return strings.EqualFold(i.Type, "sink") }

// reach narrows the config's, which errs on the wide side, by the type that Connect reports.
func (i connectorInfo) reach() event.Reach {
	reach := event.ReachOf(i.Config)
	if i.isSink() {
		switch deadLetters := strings.TrimSpace(i.Config["errors.deadletterqueue.topic.name"]); {
		case deadLetters == "":
			reach.Writes = nil
		case slices.Contains(reach.Writes, deadLetters):
			reach.Writes = []string{deadLetters}
		default: // a mask or a variable
			reach.Writes = []string{message.Everything}
		}
	} else if strings.EqualFold(i.Type, "source") {
		reach.Reads = nil
	}
	return reach
}

// group names a sink's consumer group.
func (f connectorFacts) group() string {
	return cmp.Or(f.Info.Config["consumer.override.group.id"], "connect-"+f.Name)
}

// state differs from Connect's, which calls a connector running even when all its tasks have failed.
func (f connectorFacts) state() string {
	if f.Status.Connector.State == "RUNNING" && slices.Contains(f.Status.Tasks, connectorPartState{"FAILED"}) {
		return "TASK_FAILED"
	}
	return f.Status.Connector.State
}
