package connector

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/entity"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// The states of a connector or a task.
const (
	running = "RUNNING"
	paused  = "PAUSED"
	stopped = "STOPPED"
	failed  = "FAILED"
)

// editor changes one connector. Its methods belong in a turn.
type editor struct {
	self    *entity.Self
	cluster *connect.Cluster // nil if it is no longer configured
	name    string
	lagging *sync.Map
}

// edit is a change that is ready to be made.
type edit struct {
	operation
	user             string
	before, intended *event.Connector
	request          upstream.Request
	secrets          connect.Secrets
}

// about gives an event the connector's topics, which decide who may see it.
func (e editor) about(secrets connect.Secrets, before *event.Connector) *entity.Self {
	subject := e.self.Subject
	subject.Topics = event.TopicsReachedBy(&event.Connector{Config: secrets.Masked()}, before)
	return e.self.About(subject)
}

func (e editor) perform(ctx context.Context, change edit) (reply message.Reply, err error) {
	var callErr error
	err = change.Perform(ctx, e.about(change.secrets, change.before), change.user, change.before, change.intended, func(ctx context.Context) error {
		reply, callErr = e.cluster.Write(ctx, change.request, change.secrets)
		return callErr
	})
	if err != nil || callErr == nil {
		return reply, err
	}
	// Connect's answer was lost, and a look has shown the change.
	switch change.Name {
	case event.DeleteConnector.Name:
		return message.Reply{Status: http.StatusNoContent}, nil
	case event.PauseConnector.Name, event.ResumeConnector.Name:
		return message.Reply{Status: http.StatusAccepted}, nil
	}
	if reply, err = e.cluster.Show(ctx, e.name, message.ConnectorInfo, 0); change.before == nil {
		reply.Status = http.StatusCreated
	}
	return reply, err
}

func (e editor) put(ctx context.Context, m *message.PutConnector) (none message.Reply, err error) {
	if err := e.checkPut(m); err != nil {
		return none, err
	} else if err := e.mayRun(m.Caller, m.Config); err != nil {
		return none, err
	}
	stored, old, err := e.cluster.Stored(ctx, e.name)
	exists := err == nil
	if exists && (m.MustBeNew || !sightOf(m.Caller).shows(stored)) {
		return none, message.Conflict.Errorf("Connector %s already exists", e.name) // in Connect's words
	} else if !exists && !errors.Is(err, message.NotFound) {
		return none, err
	}
	config, secrets, err := e.unmask(ctx, m.Config, old)
	if err != nil {
		return none, err
	} else if m.DryRun {
		return e.plan(ctx, stored, config, secrets.Replacing(old))
	} else if maps.Equal(config, stored) {
		return e.cluster.Show(ctx, e.name, message.ConnectorInfo, 0)
	}
	change := edit{
		user: m.Caller.User, secrets: secrets.Replacing(old),
		intended: &event.Connector{Config: secrets.Masked(), ChangedSecrets: secrets.ChangedSince(old), State: m.InitialState},
	}
	if exists {
		change.operation, change.before = e.configuring(event.UpdateConnector, config), &event.Connector{Config: old.Masked()}
		change.request = upstream.Request{Method: http.MethodPut, Path: connect.Path(e.name, "config")}
		change.request.Body, err = event.Marshal(config)
	} else { // a PUT could overwrite a connector that someone has just made
		change.operation = e.configuring(event.CreateConnector, config)
		change.request = upstream.Request{Method: http.MethodPost, Path: []string{"connectors"}}
		change.request.Body, err = event.Marshal(struct {
			Name         string         `json:"name"`
			Config       connect.Config `json:"config"`
			InitialState string         `json:"initial_state,omitempty"`
		}{e.name, config, m.InitialState})
	}
	if err != nil {
		return none, err
	}
	return e.perform(ctx, change)
}

func (e editor) checkPut(m *message.PutConnector) error {
	if named, has := m.Config["name"]; has && named != e.name {
		return message.Invalid.Errorf("the config's name is %q, and must be the connector's, %q", named, e.name)
	} else if e.name != strings.TrimSpace(e.name) {
		return message.Invalid.Errorf("the name %q has spaces around it, which Connect would drop", e.name)
	} else if strings.TrimSpace(m.Config["connector.class"]) == "" {
		return message.Invalid.Errorf("the config has no connector.class; send the whole config, which replaces the stored one")
	} else if !slices.Contains([]string{"", running, paused, stopped}, m.InitialState) {
		return message.Invalid.Errorf("initial_state is %.80q, and must be RUNNING, PAUSED or STOPPED", m.InitialState)
	}
	return nil
}

// unmask returns the config that Connect is to store, and its secrets.
func (e editor) unmask(ctx context.Context, sent map[string]string, old connect.Secrets) (connect.Config, connect.Secrets, error) {
	config := connect.Config{"name": e.name}
	maps.Copy(config, sent)
	secrets, err := e.cluster.SecretsOf(ctx, config)
	if err == nil {
		config, err = secrets.Restore(old)
	}
	if err == nil {
		secrets, err = e.cluster.SecretsOf(ctx, config)
	}
	return config, secrets, err
}

func (e editor) delete(ctx context.Context, m *message.DeleteConnector) (message.Reply, error) {
	_, secrets, err := e.cluster.Stored(ctx, e.name)
	if err != nil {
		return message.Reply{}, err
	}
	e.lagging.Delete(e.self.Subject.Stream)
	return e.perform(ctx, edit{
		operation: e.configuring(event.DeleteConnector, nil), user: m.Caller.User, secrets: secrets,
		before: &event.Connector{Config: secrets.Masked()}, request: upstream.Request{Method: http.MethodDelete, Path: connect.Path(e.name)},
	})
}

// current returns what a change of state starts from. A new connector has no status yet.
func (e editor) current(ctx context.Context) (status connect.Status, secrets connect.Secrets, err error) {
	if _, secrets, err = e.cluster.Stored(ctx, e.name); err != nil {
		return status, secrets, err
	}
	if status, err = e.cluster.Status(ctx, e.name); errors.Is(err, message.NotFound) {
		status.Connector.State, err = "UNASSIGNED", nil
	}
	return status, secrets, err
}

func (e editor) pause(ctx context.Context, m *message.PauseConnector) (message.Reply, error) {
	action, state := event.PauseConnector, paused
	if m.Resume {
		action, state = event.ResumeConnector, running
	}
	status, secrets, err := e.current(ctx)
	if err != nil {
		return message.Reply{}, err
	}
	if _, lags := e.lagging.Load(e.self.Subject.Stream); !lags && status.Connector.State == state {
		return message.Reply{Status: http.StatusAccepted}, nil
	}
	return e.perform(ctx, edit{
		operation: e.pausing(action), user: m.Caller.User, secrets: secrets,
		before: &event.Connector{State: status.Connector.State}, intended: &event.Connector{State: state},
		request: upstream.Request{Method: http.MethodPut, Path: connect.Path(e.name, action.Name)},
	})
}

func (e editor) restart(ctx context.Context, m *message.RestartConnector) (message.Reply, error) {
	status, secrets, err := e.current(ctx)
	if err != nil {
		return message.Reply{}, err
	}
	change := edit{
		operation: entity.Unobservable(event.RestartConnector), user: m.Caller.User, secrets: secrets,
		before:   &event.Connector{State: status.Connector.State},
		intended: &event.Connector{Task: m.Task, IncludeTasks: m.IncludeTasks, OnlyFailed: m.OnlyFailed},
		request:  upstream.Request{Method: http.MethodPost, Path: connect.Path(e.name, "restart")},
	}
	if m.Task != nil {
		change.operation, change.before = entity.Unobservable(event.RestartTask), &event.Connector{Task: m.Task}
		change.request.Path = connect.Path(e.name, "tasks", strconv.FormatInt(*m.Task, 10), "restart")
		for _, task := range status.Tasks {
			if task.ID == *m.Task {
				change.before.State = task.State
			}
		}
	} else if m.IncludeTasks || m.OnlyFailed {
		change.request.Query = url.Values{"includeTasks": {strconv.FormatBool(m.IncludeTasks)}, "onlyFailed": {strconv.FormatBool(m.OnlyFailed)}}
	}
	return e.perform(ctx, change)
}
