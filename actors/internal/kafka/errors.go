package kafka

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"

	"loupe/actors/message"
)

// WrongClusterError occurs when the brokers belong to another cluster than the pinned one.
type WrongClusterError struct{ Expected, Found string }

func (e *WrongClusterError) Error() string {
	return fmt.Sprintf("the brokers belong to cluster %q, but the journal describes cluster %q; "+
		"correct the brokers, or have an admin accept the new cluster with POST /api/v1/cluster/accept", e.Found, e.Expected)
}

func (e *WrongClusterError) Unwrap() error { return message.Unavailable }

// BrokerError is an error code in a broker's response. It matches its *kerr.Error and its kind.
type BrokerError struct {
	code   *kerr.Error
	detail string
}

// ErrorFor returns the error for a response's code, or nil for none. detail may be nil.
func ErrorFor(code int16, detail *string) error {
	if code == 0 {
		return nil
	}
	err := &BrokerError{code: kerr.TypedErrorForCode(code)}
	if detail != nil {
		err.detail = *detail
	}
	return err
}

func (e *BrokerError) Error() string {
	if e.detail == "" {
		return "Kafka answered " + e.code.Error()
	}
	return fmt.Sprintf("Kafka answered %s: %s", e.code.Message, e.detail)
}

func (e *BrokerError) Unwrap() []error { return []error{e.kind(), e.code} }

func (e *BrokerError) kind() message.Kind {
	switch code := e.code; {
	case code == kerr.UnknownTopicOrPartition, code == kerr.UnknownTopicID, code == kerr.GroupIDNotFound:
		return message.NotFound
	case code == kerr.TopicAlreadyExists, code == kerr.ReassignmentInProgress:
		return message.Conflict
	case strings.HasSuffix(code.Message, "AUTHORIZATION_FAILED"), code == kerr.TopicDeletionDisabled:
		return message.Forbidden
	case code == kerr.ThrottlingQuotaExceeded:
		return message.OverLimit
	case code.Retriable, code == kerr.UnknownServerError:
		return message.Unavailable
	}
	return message.Invalid
}

// Refused reports whether the code proves that a change was not made. After a time-out or a
// change of controller, it may have been.
func (e *BrokerError) Refused() bool { return e.kind() != message.Unavailable }

// Refusal is an error that can prove that a change was not made.
type Refusal interface {
	error
	Refused() bool
}

// unsentError marks a failure from before a change left this process.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }
func (unsentError) Refused() bool   { return true }

// refusal is a broker's no, in our own words.
type refusal struct{ error }

func (e refusal) Unwrap() error { return e.error }
func (refusal) Refused() bool   { return true }

// inDoubt keeps a refusal from passing for proof that nothing changed, when part may have.
type inDoubt struct{ error }

func (e inDoubt) Unwrap() error { return e.error }
func (inDoubt) Refused() bool   { return false }

// AlreadySoError is a controller's answer that a change has nothing left to do. The change itself may
// have done it: a broker that loses the controller before its answer sends the request again.
type AlreadySoError struct{ error }

func (e AlreadySoError) Unwrap() error { return e.error }

// Refused is false: only a look at the cluster tells.
func (AlreadySoError) Refused() bool { return false }

// alreadySoIf marks err if it has the code that a change gets when it is sent a second time.
func alreadySoIf(code *kerr.Error, err error) error {
	if errors.Is(err, code) {
		return AlreadySoError{err}
	}
	return err
}

// fromKafkaGo converts an error code that kafka-go's Client reported.
func fromKafkaGo(err error) error {
	code, ok := errors.AsType[kafkago.Error](err)
	if !ok {
		return err
	}
	detail := strings.TrimPrefix(strings.TrimPrefix(err.Error(), code.Error()), ": ")
	return ErrorFor(int16(code), &detail)
}

// loginError is any failure of a new connection to log in, after which nothing was sent on it.
type loginError struct{ error }

// loginRefusal is a broker's reason.
type loginRefusal string

func (r loginRefusal) Error() string { return string(r) }

func unreachable(address string, err error) error {
	if failed, ok := errors.AsType[loginError](err); ok {
		return unsentError{unreachable(address, failed.error)}
	}
	switch {
	case errors.As(err, new(loginRefusal)):
		return message.Unavailable.Errorf("Kafka at %s refused our login (check the sasl settings): %w", address, err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return message.Unavailable.Errorf("Kafka at %s did not answer in time: %w", address, err)
	case connectionDied(err):
		return message.Unavailable.Errorf("Kafka at %s closed the connection (if it always does, check the tls and sasl settings): %w", address, err)
	}
	return message.Unavailable.Errorf("cannot reach Kafka at %s: %w", address, err)
}

// errUnanswered stands in for an item that a response left out.
var errUnanswered = message.Unavailable.Errorf("the broker's response did not mention it")

// orUnanswered gives the error with which an item starts out, until a response mentions it.
func orUnanswered(err error) error {
	if err != nil {
		return err
	}
	return errUnanswered
}
