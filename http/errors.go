package http

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

// errorBody has the text twice, because each generation of client reads another key.
type errorBody struct {
	ErrorCode int    `json:"error_code"`
	Message   string `json:"message"`
	Error     string `json:"error"`
	// The place of a mistake in SQL.
	FromLine   int `json:"fromLine,omitempty"`
	FromColumn int `json:"fromColumn,omitempty"`
	ToLine     int `json:"toLine,omitempty"`
	ToColumn   int `json:"toColumn,omitempty"`
}

func newErrorBody(status int, reason string) errorBody {
	return errorBody{ErrorCode: status, Message: reason, Error: reason}
}

// statuses maps kinds of error to HTTP statuses. The empty kind is success.
type statuses map[message.Kind]int

var usualStatuses = statuses{
	message.Invalid:         http.StatusBadRequest,
	message.Unauthenticated: http.StatusUnauthorized,
	message.Forbidden:       http.StatusForbidden,
	message.NotFound:        http.StatusNotFound,
	message.Conflict:        http.StatusConflict,
	message.AgainstPolicy:   http.StatusUnprocessableEntity,
	message.Irreversible:    http.StatusUnprocessableEntity,
	message.OverLimit:       http.StatusTooManyRequests,
	message.Unavailable:     http.StatusServiceUnavailable,
	message.Unsettled:       http.StatusGatewayTimeout,
}

// creationStatuses exists because an older client shows every 400 as a duplicate name.
var creationStatuses = statuses{
	"":               http.StatusCreated,
	message.Conflict: http.StatusBadRequest,
	message.Invalid:  http.StatusUnprocessableEntity,
}

// The successes other than 200.
var (
	upgrading = statuses{"": http.StatusSwitchingProtocols}
	created   = statuses{"": http.StatusCreated}
	accepted  = statuses{"": http.StatusAccepted}
	empty     = statuses{"": http.StatusNoContent}
)

func (s statuses) ofSuccess() int { return cmp.Or(s[""], http.StatusOK) }

// apply is the one place where an actor's error gets its status.
func (s statuses) apply(err error, method string) error {
	kind := message.KindOf(err)
	if kind == "" {
		return err
	}
	status := cmp.Or(s[kind], usualStatuses[kind])
	switch {
	case status == http.StatusBadRequest && method == http.MethodGet:
		status = http.StatusUnprocessableEntity // Lenses' Go clients take a 400 on GET for success
	case kind == message.Unavailable && errors.Is(err, message.ErrUpstreamSlow):
		status = http.StatusGatewayTimeout
	case kind == message.Unavailable && errors.Is(err, message.ErrUpstreamDown):
		status = http.StatusBadGateway
	}
	answer := echo.NewHTTPError(status, err.Error())
	if mistake, ok := errors.AsType[*message.SQLError](err); ok {
		answer.Internal = mistake
	}
	return answer
}

func (s *Server) renderError(err error, c echo.Context) {
	if errors.Is(err, http.ErrAbortHandler) {
		panic(http.ErrAbortHandler) // net/http's way to end a response unfinished
	}
	request := c.Request()
	status, reason := http.StatusInternalServerError, "internal error; the server's log has the cause"
	known, ok := errors.AsType[*echo.HTTPError](err)
	switch {
	case errors.Is(err, echo.ErrNotFound), errors.Is(err, echo.ErrMethodNotAllowed):
		status, reason = known.Code, fmt.Sprintf("there is no route %s %s", request.Method, request.URL.RawPath)
	case ok:
		status, reason = known.Code, fmt.Sprint(known.Message)
	case request.Context().Err() != nil:
		return // the client has left
	default:
		s.options.Log.Error("a request failed", "method", request.Method, "route", c.Path(), "error", err)
	}
	if !c.Response().Committed {
		body, at := newErrorBody(status, reason), newErrorFrame(err)
		body.FromLine, body.FromColumn, body.ToLine, body.ToColumn = at.FromLine, at.FromColumn, at.ToLine, at.ToColumn
		_ = sendJSON(c, status, body) // nobody is left to tell
	}
}
