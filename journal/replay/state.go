package replay

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"loupe/journal"
)

// State is an environment as it was. In JSON, each kind is a field beside those of the Heading.
type State struct {
	Heading
	// Kinds holds each kind's things by name, or a single kind's one thing. It is null for a
	// kind that is unknown or hidden, and absent for one that was not asked for.
	Kinds map[string]Value
}

// Heading says what a State is of, and what it leaves out.
type Heading struct {
	Moment
	Environment string   `json:"environment"`
	Unknown     []string `json:"unknown"` // the kinds that had not been read yet
	Hidden      []string `json:"hidden"`  // those that the caller may not see
	// Unread names, by kind, the things that existed and could not be read.
	Unread map[string][]string `json:"unread,omitempty"`
}

// State replays up to a point. Its errors include journal.ErrNoSuchPoint, ErrInvalid and ErrBusy.
func (r *Replayer) State(ctx context.Context, scope Scope, at journal.Point) (State, error) {
	visible, hidden, err := scope.kinds()
	if err != nil {
		return State{}, err
	}
	leave, err := r.enter(ctx)
	if err != nil {
		return State{}, err
	}
	defer leave()
	moment, err := r.moment(ctx, at)
	if err != nil {
		return State{}, err
	}
	then, err := r.source.StateAt(moment.Seq)
	if err == nil {
		scope.Environment, err = r.environment(ctx, scope, then)
	}
	if err != nil {
		return State{}, err
	}
	s := State{Heading{moment, scope.Environment, []string{}, hidden, make(map[string][]string)}, make(map[string]Value)}
	for _, name := range hidden {
		s.Kinds[name] = ""
	}
	w := worldOf(then, scope.Environment)
	for _, k := range visible {
		if s.Kinds[k.name] = ""; k.isKnown(w) {
			s.Kinds[k.name] = k.show(w, scope)
		} else {
			s.Unknown = append(s.Unknown, k.name)
		}
		if names := k.unreadNames(w, scope); names != nil {
			s.Unread[k.name] = names
		}
	}
	return s, nil
}

func (k kind) show(w world, scope Scope) Value {
	if k.single {
		return k.get(w, "").value
	}
	named := make(map[string]Value)
	for key := range k.keys(w) {
		if t := k.get(w, key); scope.sees(k, t) {
			named[t.name] = t.value
		}
	}
	return valueOf(named)
}

func (k kind) unreadNames(w world, scope Scope) (names []string) {
	if k.unread == nil {
		return nil
	}
	for _, t := range k.unread(w) {
		if scope.sees(k, t) {
			names = append(names, t.name)
		}
	}
	slices.Sort(names)
	return names
}

// Single reports whether a kind's value is one thing, and not things by name.
func Single(name string) bool {
	for _, k := range kinds {
		if k.name == name {
			return k.single
		}
	}
	return false
}

// MarshalJSON puts the kinds in the table's order.
func (s State) MarshalJSON() ([]byte, error) {
	encoded := []byte(valueOf(s.Heading))
	encoded = encoded[:len(encoded)-1]
	for _, k := range kinds {
		if value, asked := s.Kinds[k.name]; asked {
			encoded = append(append(encoded, `,"`+k.name+`":`...), value.String()...)
		}
	}
	return append(encoded, '}'), nil
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (s *State) UnmarshalJSON(data []byte) error {
	var fields map[string]Value
	err := errors.Join(json.Unmarshal(data, &s.Heading), json.Unmarshal(data, &fields))
	s.Kinds = make(map[string]Value)
	for _, k := range kinds {
		if value, asked := fields[k.name]; asked {
			s.Kinds[k.name] = value
		}
	}
	return err
}
