// Package state folds events into everything that Loupe durably knows.
//
// Folds are pure: the same events always give the same state. They replace values and never
// modify them, so a value read from the state stays valid after later events.
package state

import (
	"cmp"
	"fmt"
	"slices"

	"loupe/journal/event"
)

// Version tags snapshots. Raise it whenever a fold or a shape in this package changes.
const Version = 12

// State is the result of all events up to Seq.
type State struct {
	Seq           uint64                     `json:"seq"`
	Environments  map[string]*Environment    `json:"environments"`
	Logins        map[string]Login           `json:"logins"` // by secret reference
	Users         map[string]event.Account   `json:"users"`
	Passwords     map[string]string          `json:"passwords"`     // user to secret reference
	ServiceTokens map[string]string          `json:"serviceTokens"` // service account to secret reference
	UserGroups    map[string]event.UserGroup `json:"userGroups"`
	Open          map[string]event.Event     `json:"open"`        // requests without an outcome, by request id
	Channels      map[string]Channel         `json:"channels"`    // by id
	Connections   map[string]Connection      `json:"connections"` // by ConnectionKey
	DataPolicies  DataPolicies               `json:"dataPolicies"`
}

// Environment is what is known of one cluster.
type Environment struct {
	Cluster       Cluster                          `json:"cluster"`
	Topics        map[string]event.Topic           `json:"topics"`
	Groups        map[string]Group                 `json:"groups"`
	Formats       map[string]event.Formats         `json:"formats"` // as declared, by topic
	Policy        *event.Policy                    `json:"policy,omitempty"`
	Proposals     map[string]event.Proposal        `json:"proposals"`
	Notes         map[string]event.Notes           `json:"notes"`
	Alerts        Alerts                           `json:"alerts"`
	Hidden        Hidden                           `json:"hidden,omitzero"`
	Brokers       map[int32]Broker                 `json:"brokers"`
	Restarts      map[string]Restart               `json:"restarts"`      // by the connector's stream
	Connectors    map[string]event.Connector       `json:"connectors"`    // by stream
	ACLs          map[string]event.ACL             `json:"acls"`          // by ACLKey
	Quotas        map[string]event.Quota           `json:"quotas"`        // by entity
	BrokerConfigs map[string]event.BrokerOverrides `json:"brokerConfigs"` // by id, or default
	Subjects      map[string]Subject               `json:"subjects"`
	Surveyed      map[string]bool                  `json:"surveyed"`   // the scopes that have a baseline
	Unsurveyed    map[string][]string              `json:"unsurveyed"` // by scope, the keys that its baseline still lacks, in order
	Processors    map[string]Processor             `json:"processors"` // by name
	LastQuery     int64                            `json:"lastQuery"`
}

// New returns the state before any event.
func New() *State {
	return &State{
		Environments:  make(map[string]*Environment),
		Logins:        make(map[string]Login),
		Users:         make(map[string]event.Account),
		Passwords:     make(map[string]string),
		ServiceTokens: make(map[string]string),
		UserGroups:    make(map[string]event.UserGroup),
		Open:          make(map[string]event.Event),
		Channels:      make(map[string]Channel),
		Connections:   make(map[string]Connection),
		DataPolicies:  DataPolicies{ByID: make(map[string]DataPolicy)},
	}
}

// Environment returns what is known of an environment, which may be nothing.
func (s *State) Environment(name string) Environment {
	if environment, ok := s.Environments[name]; ok {
		return *environment
	}
	return Environment{}
}

// OpenRequests returns the requests that match and have no outcome, oldest first.
func (s *State) OpenRequests(match func(event.Event) bool) []event.Event {
	var open []event.Event
	for _, request := range s.Open {
		if match(request) {
			open = append(open, request)
		}
	}
	if len(open) > 1 { // the sort's large frame would grow the stack of every actor that asks
		slices.SortFunc(open, func(a, b event.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	}
	return open
}

// Apply folds the next event into the state.
func (s *State) Apply(e event.Event) error {
	step, err := Prepare(e.Draft)
	if err != nil {
		return fmt.Errorf("event %d: %w", e.Seq, err)
	}
	step.Apply(s, e)
	return nil
}

// Step is an event's fold with its data decoded, which is the slow part and the only one that can fail.
type Step struct {
	fold func(*State, event.Event)
}

// Prepare decodes a draft's data for folding.
func Prepare(d event.Draft) (Step, error) {
	if prepare, ok := folds[d.Type]; ok {
		return prepare(d)
	}
	return Step{}, nil
}

// Apply folds the event that the step's draft became into s.
func (step Step) Apply(s *State, e event.Event) {
	if step.fold != nil {
		step.fold(s, e)
	}
	if e.Opens() {
		s.Open[e.Request] = e
	} else {
		delete(s.Open, e.Request)
	}
	s.Seq = e.Seq
}

var folds = make(map[string]func(event.Draft) (Step, error))

// on registers a fold for a type of event. The folds of one type must not depend on each other.
func on[T any](t event.Type[T], fold func(s *State, e event.Event, data T)) {
	other := folds[t.Name]
	folds[t.Name] = func(d event.Draft) (_ Step, err error) {
		var step Step
		if other != nil {
			step, err = other(d)
		}
		data, dataErr := t.Data(event.Event{Draft: d})
		return Step{func(s *State, e event.Event) {
			if step.fold != nil {
				step.fold(s, e)
			}
			fold(s, e, data)
		}}, cmp.Or(err, dataErr)
	}
}

// keep stores what a change left, or forgets a thing that it removed.
func keep[T any](things map[string]T, key string, after *T) {
	if after == nil {
		delete(things, key)
	} else {
		things[key] = *after
	}
}

// of returns the event's environment, for writing.
func (s *State) of(e event.Event) *Environment {
	environment, ok := s.Environments[e.Environment]
	if !ok {
		environment = &Environment{
			Topics: make(map[string]event.Topic), Groups: make(map[string]Group), Formats: make(map[string]event.Formats),
			Proposals: make(map[string]event.Proposal), Notes: make(map[string]event.Notes), Alerts: newAlerts(),
			Brokers: make(map[int32]Broker), Restarts: make(map[string]Restart),
			Connectors: make(map[string]event.Connector), Surveyed: make(map[string]bool),
			ACLs: make(map[string]event.ACL), Quotas: make(map[string]event.Quota),
			BrokerConfigs: make(map[string]event.BrokerOverrides), Subjects: make(map[string]Subject),
			Unsurveyed: make(map[string][]string), Processors: make(map[string]Processor),
		}
		s.Environments[e.Environment] = environment
	}
	return environment
}
