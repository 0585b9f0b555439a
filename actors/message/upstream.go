package message

import (
	"encoding/json"
	"errors"
	"net/http"

	"loupe/journal/event"
)

// These mark an Unavailable error that is the fault of a service behind Loupe, such as Connect.
var (
	ErrUpstreamDown = errors.New("an upstream service gave no usable answer")
	ErrUpstreamSlow = errors.New("an upstream service did not answer in time")
)

// Reply is an upstream service's own answer.
type Reply struct {
	Status int             // as in HTTP
	Body   json.RawMessage // valid JSON, or empty
}

// Rejection is an upstream service's own error. A proxy route passes on its Reply, which is
// empty if the request was turned down before it reached the service.
type Rejection struct {
	Reply
	Kind   Kind   // Unavailable if the service failed, and so may have made the change
	Code   int    // the body's error_code, or zero
	Reason string // the body's message, which may quote the request
}

func (r *Rejection) Error() string { return r.Reason }

// Unwrap gives the error its kind.
func (r *Rejection) Unwrap() error { return r.Kind }

// Refused reports whether the answer proves that a change was not made.
func (r *Rejection) Refused() bool { return r.Kind != Unavailable }

// ReplyOf answers in a service's place. Its body must hold nothing that JSON cannot encode.
func ReplyOf[T any](body T) Reply {
	encoded, _ := event.Marshal(body)
	return Reply{Status: http.StatusOK, Body: encoded}
}

// Rejecting refuses in a service's place, in the form that Connect and the registry share.
func Rejecting(kind Kind, status, code int, reason string) error {
	reply := ReplyOf(struct {
		Code    int    `json:"error_code"`
		Message string `json:"message"`
	}{code, reason})
	reply.Status = status
	return &Rejection{Reply: reply, Kind: kind, Code: code, Reason: reason}
}
