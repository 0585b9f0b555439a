// Package event defines every shape that the journal stores.
//
// A Type ties a name such as topic.created to the shape of its data. Stored shapes only ever
// gain optional fields; any other change needs a new version of the type.
package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Event is one fact in the journal.
type Event struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Draft
	Hash string `json:"hash"`
}

// Draft is an event that has no place in the journal yet.
type Draft struct {
	Environment string          `json:"environment"` // empty for what concerns the whole server
	Stream      string          `json:"stream"`      // the entity, as in topic/orders
	Topics      []string        `json:"topics"`      // every topic that the event mentions
	Type        string          `json:"type"`
	Version     int             `json:"version"`
	User        string          `json:"user"`
	Request     string          `json:"request"` // shared by a request and its outcome, otherwise empty
	Data        json.RawMessage `json:"data"`

	// Secrets are written beside the chain, by reference, in the same transaction.
	// A nil value erases one.
	Secrets map[string][]byte `json:"-"`
}

// The users that are not logins.
const (
	Loupe    = "loupe"    // the server's own acts
	External = "external" // a change that was only observed
)

// Subject is the entity that an event is about.
type Subject struct {
	Environment string
	Stream      string
	Topics      []string
}

// Subject returns the entity that the event is about.
func (d Draft) Subject() Subject {
	return Subject{Environment: d.Environment, Stream: d.Stream, Topics: d.Topics}
}

// Kind is the part of the type before the dot. It decides who may see the event.
func (d Draft) Kind() string {
	kind, _, _ := strings.Cut(d.Type, ".")
	return kind
}

// Name is the part of the stream after the slash.
func (d Draft) Name() string { return Subject{Stream: d.Stream}.Name() }

// Name is the stream without its kind.
func (s Subject) Name() string {
	_, name, _ := strings.Cut(s.Stream, "/")
	return name
}

// For ties the event to a request.
func (d Draft) For(request string) Draft {
	d.Request = request
	return d
}

// Type is a type of event whose data has the shape T.
type Type[T any] struct {
	Name string
}

// definition is what is known of a type without knowing its data.
type definition struct {
	version int
	opens   bool
}

var definitions = make(map[string]definition)

func define[T any](name string) Type[T] {
	definitions[name] = definition{version: 1}
	return Type[T]{Name: name}
}

// defineRequest is for an event that stays open until another carries its request id.
func defineRequest[T any](name string) Type[T] {
	definitions[name] = definition{version: 1, opens: true}
	return Type[T]{Name: name}
}

// Types names every type of event that this build knows, in order.
func Types() []string { return slices.Sorted(maps.Keys(definitions)) }

// Opens reports whether the event awaits an outcome.
func (d Draft) Opens() bool { return definitions[d.Type].opens }

// Known reports whether this build understands the event.
func (d Draft) Known() bool { return d.Version >= 1 && d.Version <= definitions[d.Type].version }

// New drafts an event of this type.
func (t Type[T]) New(about Subject, user string, data T) Draft {
	encoded, err := Marshal(data)
	if err != nil {
		panic(fmt.Sprintf("event: %s has data that JSON cannot hold: %v", t.Name, err))
	}
	return Draft{
		Environment: about.Environment, Stream: about.Stream, Topics: append([]string{}, about.Topics...),
		Type: t.Name, Version: definitions[t.Name].version, User: user, Data: encoded,
	}
}

// Data decodes an event's data.
func (t Type[T]) Data(e Event) (T, error) {
	var data T
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return data, fmt.Errorf("decode the data of %s: %w", t.Name, err)
	}
	return data, nil
}

// Encode returns the draft as a JSON object on one line.
func (d Draft) Encode() ([]byte, error) {
	// New has encoded the data, which is the last field, and the encoder would only scan it again.
	data := d.Data
	d.Data = nil
	envelope, err := Marshal(d)
	return slices.Concat(bytes.TrimSuffix(envelope, []byte("null}")), data, []byte("}")), err
}

// Marshal gives JSON on one line. It leaves < and > as they are, so that an export can be
// searched for what was typed, and a stored event inside value keeps its bytes.
func Marshal[T any](value T) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}
