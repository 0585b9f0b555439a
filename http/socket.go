package http

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v4"

	"loupe/actors/message"
	"loupe/journal/event"
)

// The frame types that both protocols have.
const (
	errorType     = "ERROR"
	invalidType   = "INVALIDREQUEST"
	heartbeatType = "HEARTBEAT"
)

// conversation is the answer of a route that speaks over a WebSocket, which is closed when it returns.
type conversation func(*socket)

func (conversation) contentType() string { return echo.MIMEApplicationJSON }

func (talk conversation) respond(c *call) error {
	if !strings.EqualFold(c.Request().Header.Get(echo.HeaderUpgrade), "websocket") {
		c.Response().Header().Set(echo.HeaderUpgrade, "websocket")
		return echo.NewHTTPError(http.StatusUpgradeRequired, "this route needs a WebSocket client")
	}
	recognise, leave, err := c.server.sockets.admit(c.server.options.Limits)
	if err != nil {
		return err
	}
	defer leave()
	// Any origin may connect, since nothing that a browser adds by itself authorises anything here.
	conn, err := websocket.Accept(c.Response(), c.Request(), &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil // Accept has told the client
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1) // listen has its own, and says why

	s := &socket{call: c, conn: conn, frames: make(chan received), recognise: recognise, patience: c.server.options.Limits.StallTimeout}
	s.ctx, s.end = context.WithCancelCause(c.server.serving)
	defer s.end(nil)
	s.wire, s.hangUp = context.WithCancel(context.Background())
	context.AfterFunc(s.ctx, func() { time.AfterFunc(2*lastWords, s.hangUp) }) // frees a write that is stuck
	go s.listen()
	talk(s)
	s.close()
	return nil
}

// socket is an open WebSocket. It drops a client that stops reading.
type socket struct {
	call      *call
	conn      *websocket.Conn
	frames    chan received
	recognise func() // the client has shown a good token
	patience  time.Duration

	// ctx ends when the client leaves or stalls, or the server stops. wire outlasts it by the last words.
	ctx    context.Context
	end    context.CancelCauseFunc
	wire   context.Context
	hangUp context.CancelFunc
}

// received is a frame, or the reason why it was not read.
type received struct {
	data []byte
	err  error
}

// oversizeError ends a conversation, since the rest of the frame is not read.
type oversizeError int64

func (limit oversizeError) Error() string {
	return fmt.Sprintf("the frame is over the limit of %d bytes (limits.requestBody)", int64(limit))
}

func (s *socket) listen() {
	limit := s.call.server.options.Limits.BodyBytes
	for {
		var frame received
		_, reader, err := s.conn.Reader(s.wire)
		if err == nil {
			frame.data, err = io.ReadAll(io.LimitReader(reader, limit+1))
		}
		if err != nil {
			s.end(context.Canceled)
			return
		} else if int64(len(frame.data)) > limit {
			frame = received{err: oversizeError(limit)}
		}
		select {
		case s.frames <- frame:
		case <-s.ctx.Done():
			return
		}
		if frame.err != nil {
			return
		}
	}
}

// decodeFrame reads a frame, or the content of one, as leniently as a request's body.
func decodeFrame[T any](frame received, into *T) error {
	if frame.err != nil {
		return frame.err
	}
	return decodeBody(frame.data, reflect.ValueOf(into).Elem())
}

// send may be called from any goroutine. A failure ends ctx.
func send[T any](s *socket, frame T) {
	data, err := event.Marshal(frame)
	if err != nil {
		s.call.server.options.Log.Error("could not encode a frame", "route", s.call.route.path, "error", err)
		s.fail()
		return
	}
	s.write(data)
}

// write sends one frame that is made of parts.
func (s *socket) write(parts ...[]byte) {
	ctx, cancel := context.WithTimeout(s.wire, s.patience)
	defer cancel()
	if err := writeParts(ctx, s.conn, parts); err != nil {
		s.fail()
	}
}

func writeParts(ctx context.Context, conn *websocket.Conn, parts [][]byte) error {
	if len(parts) == 1 {
		return conn.Write(ctx, websocket.MessageText, parts[0])
	}
	w, err := conn.Writer(ctx, websocket.MessageText)
	if err != nil {
		return err
	}
	_, err = (*net.Buffers)(&parts).WriteTo(w)
	return errors.Join(err, w.Close())
}

func (s *socket) fail() {
	s.end(context.Canceled)
	s.hangUp() // or a later frame could hide the gap
}

func (s *socket) close() {
	status, reason := websocket.StatusNormalClosure, ""
	switch cause := context.Cause(s.ctx); {
	case errors.Is(cause, message.ShuttingDown):
		status, reason = websocket.StatusGoingAway, cause.Error()
	case errors.Is(cause, message.Unauthenticated):
		status, reason = websocket.StatusPolicyViolation, cause.Error()
	case errors.As(cause, new(oversizeError)):
		status, reason = websocket.StatusMessageTooBig, cause.Error()
	}
	s.end(nil)
	_ = s.conn.Close(status, reason) // the client may have gone
}

// errStranger is why a socket that shows no good token is closed.
var errStranger = message.Unauthenticated.Errorf("no valid token was sent in time (limits.feedStall)")

// as returns the call on which to ask for one request. A refusal of it is journalled under its name.
func (s *socket) as(token, name string, needed message.Permission) (*call, error) {
	request := *s.call
	request.route.path = strings.TrimSpace(request.route.path + " " + name)
	identity, err := ask(&request, &message.Authenticate{Token: unquoted(token)})
	if errors.Is(err, message.Unauthenticated) && token == "" {
		return &request, message.Unauthenticated.Errorf("the frame has no token; log in first")
	} else if err != nil {
		return &request, err
	}
	s.recognise()
	request.identity = identity
	return &request, request.caller().RequireOnSome(needed)
}

// reader returns the context for a request's query, which also ends with the request's token.
func (s *socket) reader(request *call) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(s.ctx)
	valid := request.identity.Valid
	stop := context.AfterFunc(valid, func() { end(context.Cause(valid)) })
	return ctx, func() { stop(); end(nil) }
}
