package message

import (
	"errors"
	"fmt"
)

// Kind classifies an error. Test for one with errors.Is.
type Kind string

// The kinds of error that actors return.
const (
	NotFound        Kind = "not found"
	Conflict        Kind = "conflict"
	Invalid         Kind = "invalid"
	Unauthenticated Kind = "unauthenticated"
	Forbidden       Kind = "forbidden"
	OverLimit       Kind = "over a limit"
	Unavailable     Kind = "unavailable"
	// Unsettled means that a change was sent and nobody knows yet whether it took effect.
	Unsettled Kind = "unsettled"
)

func (k Kind) Error() string { return string(k) }

// Errorf returns an error of this kind. Its text does not mention the kind.
func (k Kind) Errorf(format string, args ...any) error {
	return &kindError{kind: k, cause: fmt.Errorf(format, args...)}
}

// KindOf returns the outermost kind in err's chain, or "" if there is none.
func KindOf(err error) Kind {
	kind, _ := errors.AsType[Kind](err)
	return kind
}

type kindError struct {
	kind  Kind
	cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// ShuttingDown is the cause with which contexts end when the server stops.
var ShuttingDown = Unavailable.Errorf("the server is shutting down")

// NoSuchTopic is the error for a topic that does not exist.
func NoSuchTopic(name string) error { return NotFound.Errorf("topic %q does not exist", name) }
