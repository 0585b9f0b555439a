// Package state folds events into everything that Loupe durably knows.
//
// Folds are pure: the same events always give the same state. They replace values and never
// modify them, so a value read from the state stays valid after later events.
package state

import (
	"cmp"
	"slices"

	"loupe/journal/event"
)

// Version tags snapshots. Raise it whenever a fold or a shape in this package changes.
const Version = 1

// State is the result of all events up to Seq.
type State struct {
	Seq          uint64                  `json:"seq"`
	Environments map[string]*Environment `json:"environments"`
	Logins       map[string]Login        `json:"logins"`    // by secret reference
	Passwords    map[string]string       `json:"passwords"` // user to secret reference
	Open         map[string]event.Event  `json:"open"`      // requests without an outcome, by request id
}

// Environment is what is known of one cluster.
type Environment struct {
	Cluster   Cluster                `json:"cluster"`
	Topics    map[string]event.Topic `json:"topics"`
	Groups    map[string]Group       `json:"groups"`
	LastQuery int64                  `json:"lastQuery"`
}

// New returns the state before any event.
func New() *State {
	return &State{
		Environments: make(map[string]*Environment),
		Logins:       make(map[string]Login),
		Passwords:    make(map[string]string),
		Open:         make(map[string]event.Event),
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
	slices.SortFunc(open, func(a, b event.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	return open
}

// Apply folds the next event into the state.
func (s *State) Apply(e event.Event) error {
	if fold, ok := folds[e.Type]; ok {
		if err := fold(s, e); err != nil {
			return err
		}
	}
	if e.Opens() {
		s.Open[e.Request] = e
	} else {
		delete(s.Open, e.Request)
	}
	s.Seq = e.Seq
	return nil
}

var folds = make(map[string]func(*State, event.Event) error)

// on registers the fold for a type of event.
func on[T any](t event.Type[T], fold func(s *State, e event.Event, data T)) {
	folds[t.Name] = func(s *State, e event.Event) error {
		data, err := t.Data(e)
		if err == nil {
			fold(s, e, data)
		}
		return err
	}
}

// of returns the event's environment, for writing.
func (s *State) of(e event.Event) *Environment {
	environment, ok := s.Environments[e.Environment]
	if !ok {
		environment = &Environment{Topics: make(map[string]event.Topic), Groups: make(map[string]Group)}
		s.Environments[e.Environment] = environment
	}
	return environment
}
