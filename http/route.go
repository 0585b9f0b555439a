package http

import (
	"net/http"
	"reflect"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
	"loupe/journal/event"
)

// anyone is the permission of a route that needs no token. No caller holds it.
const anyone message.Permission = 1 << 63

type route struct {
	method     string
	path       string
	permission message.Permission
	handler    handler
	summary    string
}

type handler struct {
	in, out  reflect.Type
	run      func(*call) error
	statuses statuses
	// otherSuccess is a status with which an upstream service may also succeed.
	otherSuccess int

	bodyIsOptional bool
	admitsPods     bool
	whyNot         string // set if it is not implemented
}

// handle adapts a typed function. In's fields are filled by their path and query tags, and
// its Body from JSON. Out is sent as JSON unless it is a responder.
func handle[In, Out any](fn func(*call, In) (Out, error)) handler {
	return handler{in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](), run: func(c *call) error {
		var in In
		if err := bind(c, reflect.ValueOf(&in).Elem()); err != nil {
			return err
		}
		out, err := fn(c, in)
		if err != nil {
			return err
		}
		if custom, ok := any(out).(responder); ok {
			return custom.respond(c)
		}
		return sendJSON(c, c.route.handler.statuses.ofSuccess(), out)
	}}
}

// answering sets statuses that Lenses' clients need from this route.
func (h handler) answering(s statuses) handler {
	h.statuses = s
	return h
}

// orPassingOn documents a second status of success.
func (h handler) orPassingOn(status int) handler {
	h.otherSuccess = status
	return h
}

// forPodsToo lets in the token of a processor's pods. The actor checks that it is the processor's own.
func (h handler) forPodsToo() handler {
	h.admitsPods = true
	return h
}

func notImplemented[In any](reason string) handler {
	h := handle(func(*call, In) (text, error) { return "", echo.NewHTTPError(http.StatusNotImplemented, reason) })
	h.whyNot = reason
	return h
}

// nothing is the input of a route that takes none.
type nothing struct{}

// responder is an answer that writes itself.
type responder interface {
	contentType() string
	respond(*call) error
}

type text string

func (text) contentType() string { return echo.MIMETextPlainCharsetUTF8 }
func (t text) respond(c *call) error {
	return c.Blob(c.route.handler.statuses.ofSuccess(), t.contentType(), []byte(t))
}

func sendJSON[T any](c echo.Context, status int, value T) error {
	encoded, err := event.Marshal(value)
	if err != nil {
		return err
	}
	return c.Blob(status, echo.MIMEApplicationJSON, encoded)
}
