package upstream

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"loupe/actors/message"
)

const maxReason = 2000 // characters of the service's own explanation

// Failure is the lack of an answer from the service itself. It is of the kind Unavailable.
type Failure struct {
	Status    int // of whatever answered instead, such as a proxy; zero if nothing did
	reason    string
	connected bool
	slow      bool
	cause     error // why the caller stopped waiting, if it did
}

func (f *Failure) Error() string { return f.reason }

func (f *Failure) Unwrap() []error {
	chain := []error{message.Unavailable, message.ErrUpstreamDown}
	if f.slow {
		chain[1] = message.ErrUpstreamSlow
	}
	if f.cause != nil {
		chain = append(chain, f.cause)
	}
	return chain
}

// Refused reports whether it is certain that a write was not made.
func (f *Failure) Refused() bool { return !f.connected || turnedAway(f.Status) }

// turnedAway leaves out 408, which Connect answers while it goes on with a change.
func turnedAway(status int) bool { return status/100 == 4 && status != http.StatusRequestTimeout }

// judge tells success from the service's own errors, and both from what a proxy in front of it says.
func (h host) judge(reply message.Reply) (message.Reply, error) {
	status := reply.Status
	if status/100 == 2 && (len(reply.Body) == 0 || json.Valid(reply.Body)) {
		return reply, nil
	}
	var said struct {
		Code    int    `json:"error_code"`
		Message string `json:"message"`
	}
	own := status >= http.StatusBadRequest && json.Unmarshal(reply.Body, &said) == nil && said.Code != 0
	failure := &Failure{Status: status, connected: true, slow: status == http.StatusGatewayTimeout}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failure.reason = fmt.Sprintf("%s refused Loupe's login (HTTP %d)", h.name, status)
		return message.Reply{}, failure
	case !own && status == http.StatusRequestEntityTooLarge:
		return message.Reply{}, &message.Rejection{Kind: message.Invalid, Reason: "the request is too large for " + h.name}
	case !own: // the page is left out, since it may echo the request
		failure.reason = fmt.Sprintf("no usable answer from %s: HTTP %d without the service's own JSON", h.name, status)
		return message.Reply{}, failure
	}
	rejection := &message.Rejection{
		Reply: reply, Kind: kindOf(status), Code: said.Code,
		Reason: fmt.Sprintf("%.*s", maxReason, cmp.Or(said.Message, http.StatusText(status))),
	}
	if rejection.Kind == message.Unavailable {
		rejection.Reason = fmt.Sprintf("%s answered HTTP %d: %s", h.name, status, rejection.Reason)
	}
	if status == http.StatusTooManyRequests { // worth asking another host, and surely not made
		failure.reason = rejection.Reason
		return message.Reply{}, failure
	}
	return message.Reply{}, rejection
}

func kindOf(status int) message.Kind {
	switch {
	case status == http.StatusNotFound:
		return message.NotFound
	case status == http.StatusConflict:
		return message.Conflict
	case turnedAway(status) && status != http.StatusTooManyRequests:
		return message.Invalid
	}
	return message.Unavailable
}
