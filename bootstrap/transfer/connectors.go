package transfer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

type connector struct {
	document.Place
	Cluster string `json:"cluster" required:""`
	Name    string `json:"name" required:""`
	// InitialState keeps a connector that was paused from starting on its new cluster.
	InitialState connectorState       `json:"initialState,omitempty"`
	Config       map[string]secretive `json:"config" required:""`
}

func (c connector) title() string  { return fmt.Sprintf("connector %q on %q", c.Name, c.Cluster) }
func (c connector) file() []string { return []string{c.Cluster, c.Name} }
func (c connector) owner() string  { return c.Cluster + " " + c.Name }

type connectorState string

func (s *connectorState) Set(text string) error {
	if *s = connectorState(strings.ToUpper(strings.TrimSpace(text))); *s != "RUNNING" && !s.idle() {
		return errors.New("must be RUNNING, PAUSED or STOPPED")
	}
	return nil
}

func (s *connectorState) idle() bool { return *s == "PAUSED" || *s == "STOPPED" }

const connectorsRoute = "/api/proxy-connect/%s/connectors"

func listConnectors(ctx context.Context, s *server) (connectors []connector, _ error) {
	clusters, err := s.connections(ctx, "KafkaConnect")
	for _, cluster := range clusters {
		listed, err := client.Get[map[string]struct {
			Info   struct{ Config map[string]secretive }
			Status struct {
				Connector struct{ State connectorState }
			}
		}](ctx, s.Client, route(connectorsRoute, cluster)+"?expand=info&expand=status")
		if err != nil {
			return nil, err
		}
		for name, l := range listed {
			delete(l.Info.Config, "name")
			c := connector{Cluster: cluster, Name: name, Config: l.Info.Config}
			if state := l.Status.Connector.State; state.idle() {
				c.InitialState = state
			}
			connectors = append(connectors, c)
		}
	}
	return connectors, err
}

// planConnector leaves the comparing to the server, which alone knows the stored secrets.
func planConnector(ctx context.Context, st *step, wanted connector, current *connector) error {
	if current == nil {
		return st.propose(ctx, newRequest(http.MethodPost, route(connectorsRoute, wanted.Cluster), struct {
			Name   string               `json:"name"`
			Config map[string]secretive `json:"config"`
			State  connectorState       `json:"initial_state,omitempty"`
		}{wanted.Name, wanted.Config, wanted.InitialState}))
	}
	replace := newRequest(http.MethodPut, route(connectorsRoute+"/%s/config", wanted.Cluster, wanted.Name), wanted.Config)
	v, err := st.rehearse(ctx, replace)
	for i, key := range v.Keys {
		if _, kept := wanted.Config[key]; !kept {
			v.Keys[i] += " (removed)"
		}
	}
	if v.Changes {
		st.add(replace, v.Keys...)
	}
	return err
}
