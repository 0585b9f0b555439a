package replay

import (
	"cmp"
	"fmt"
	"iter"
	"maps"

	"loupe/journal/event"
	"loupe/journal/state"
)

// world is one environment, and what the whole server shares.
type world struct {
	state.Environment
	server *state.State
}

func worldOf(s *state.State, environment string) world { return world{s.Environment(environment), s} }

// kind is a row of the table: one sort of thing that has a state.
type kind struct {
	name   string
	seenAs string // the kind of event whose permission covers it
	single bool   // an environment has one, whose key is empty
	// hasSecrets says that a thing can change while what is shown of it does not.
	hasSecrets bool
	// asEvent, which may be nil, completes the event by which a thing is judged. That has its name and its topics.
	asEvent func(thing, *event.Draft)
	// known reports whether the things had been read. It is nil for what only Loupe makes.
	known func(world) bool
	// unread names the things that the first read had to leave out. It may be nil.
	unread func(world) []thing
	// movedBy gives, for each kind of event that can change one, the keys that it may change.
	// Only cluster.accepted changes others.
	movedBy moves
	things
}

type moves map[string]func(event.Event) []string

// things is a kind's part of a world, by the state's own keys.
type things struct {
	keys func(world) iter.Seq[string]
	get  func(w world, key string) thing
}

// thing is the zero value if it does not exist.
type thing struct {
	name   string
	topics []string
	value  Value
}

// shown is a thing before it is encoded. Its value must hold no secret, nor a reference to one.
type shown[V any] struct {
	name   string
	topics []string
	value  V
}

func in[T, V any](pick func(world) map[string]T, show func(key string, stored T) shown[V]) things {
	return things{
		keys: func(w world) iter.Seq[string] { return maps.Keys(pick(w)) },
		get: func(w world, key string) thing {
			stored, exists := pick(w)[key]
			if !exists {
				return thing{}
			}
			s := show(key, stored)
			return thing{s.name, s.topics, valueOf(s.value)}
		},
	}
}

func only[T any](name string, pick func(world) T) things {
	return in(func(w world) map[string]T { return map[string]T{"": pick(w)} },
		func(_ string, stored T) shown[T] { return shown[T]{name: name, value: stored} })
}

func asStored[T any](key string, stored T) shown[T] { return shown[T]{name: key, value: stored} }

func ofTopic[T any](topic string, stored T) shown[T] { return shown[T]{topic, []string{topic}, stored} }

func byName(e event.Event) []string   { return []string{e.Name()} }
func byStream(e event.Event) []string { return []string{e.Stream} }
func theOne(event.Event) []string     { return []string{""} }

// bySides finds the keys in a change's two sides.
func bySides[T any](key func(T) string) func(event.Event) []string {
	return func(e event.Event) (keys []string) {
		change, _ := event.Type[event.Change[T]]{}.Data(e) // data of another shape moves nothing
		for _, side := range []*T{change.Before, change.After} {
			if side != nil {
				keys = append(keys, key(*side))
			}
		}
		return keys
	}
}

func (k kind) isKnown(w world) bool { return k.known == nil || k.known(w) }

// Kinds names the kinds, in the order in which they are shown.
func Kinds() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// Value is JSON text. The zero value is null.
type Value string

func valueOf[T any](v T) Value {
	encoded, err := event.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("replay: JSON cannot hold a %T: %v", v, err))
	}
	return Value(encoded)
}

func (v Value) String() string { return cmp.Or(string(v), "null") }

// MarshalJSON gives the text as it is.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON keeps the text, so that no number passes through a float.
func (v *Value) UnmarshalJSON(data []byte) error {
	if *v = Value(data); *v == "null" {
		*v = ""
	}
	return nil
}
