package http

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

// passedOn is an upstream service's answer on its way to the caller.
type passedOn message.Reply

// passOn adapts the result of ask. It passes on the upstream's own error too, unless an actor has
// wrapped that in an error of another kind.
func passOn(reply message.Reply, err error) (passedOn, error) {
	if rejection, ok := errors.AsType[*message.Rejection](err); ok && rejection.Status != 0 && rejection.Kind == message.KindOf(err) {
		return passedOn(rejection.Reply), nil
	}
	return passedOn(reply), err
}

func (passedOn) contentType() string { return echo.MIMEApplicationJSON }

// respond makes the changes that Lenses' Go clients need.
func (r passedOn) respond(c *call) error {
	switch method := c.Request().Method; {
	case r.Status == http.StatusBadRequest && method == http.MethodGet:
		r.Status = http.StatusUnprocessableEntity
	case r.Status == http.StatusNoContent && method == http.MethodPut:
		r.Status = http.StatusOK
	}
	if len(r.Body) == 0 {
		return c.NoContent(r.Status)
	}
	var fields map[string]json.RawMessage
	if r.Status >= http.StatusBadRequest && json.Unmarshal(r.Body, &fields) == nil && fields["message"] != nil {
		fields["error"] = fields["message"]
		return sendJSON(c, r.Status, fields)
	}
	return c.Blob(r.Status, r.contentType(), r.Body)
}
