package http

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	heartbeatEvery = 10 * time.Second
	// lastWords is how long a stream that is ending may take over its remaining frames.
	lastWords = time.Second
)

// stream is the answer of a route that sends server-sent events.
type stream func(*streamWriter) error

func (stream) contentType() string { return "text/event-stream" }

func (send stream) respond(c *call) error { return send.respondAs(c, send.contentType()) }

func (send stream) respondAs(c *call, contentType string) error {
	ctx, end := context.WithCancelCause(c.Request().Context())
	defer end(nil)
	for _, other := range []context.Context{c.server.serving, c.identity.Valid} {
		defer context.AfterFunc(other, func() { end(context.Cause(other)) })()
	}
	w := &streamWriter{
		response: c.Response(), connection: http.NewResponseController(c.Response().Writer),
		ctx: ctx, end: end, patience: c.server.options.Limits.StallTimeout,
	}
	header := w.Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set("X-Accel-Buffering", "no") // or nginx holds the events back

	hurried := make(chan struct{})
	stopHurrying := context.AfterFunc(ctx, func() { w.extendDeadline(); close(hurried) }) // frees a write that is stuck
	err := send(w)
	if !stopHurrying() {
		<-hurried // the connection is not ours to touch after we return
	}
	if w.stalled {
		c.server.options.Log.Warn(fmt.Sprintf("dropped a client that read nothing for %v (limits.feedStall)", w.patience), "route", c.route.path, "user", c.caller().User)
	}
	w.extendDeadline()
	return err
}

// subscribed counts a stream against the limit on feed subscribers.
func (send stream) subscribed(s *Server) stream {
	return func(w *streamWriter) error {
		defer s.subscribers.Add(-1)
		if limit := s.options.Limits.Subscribers; s.subscribers.Add(1) > limit {
			w.Header().Del(echo.HeaderContentType)
			return message.OverLimit.Errorf("%d clients already follow the feeds, which is the limit (limits.feedSubscribers)", limit)
		}
		return send(w)
	}
}

// streamWriter drops a client that stops reading. After a failure it discards what it is given.
type streamWriter struct {
	response   *echo.Response
	connection *http.ResponseController
	// ctx ends when the client leaves or stalls, its token ends, or the server stops.
	ctx      context.Context
	end      context.CancelCauseFunc
	patience time.Duration
	failure  error
	stalled  bool
}

func (w *streamWriter) Header() http.Header { return w.response.Header() }

func (w *streamWriter) WriteHeader(status int) {
	w.Header().Set(echo.HeaderCacheControl, "no-cache, "+noStore) // only now, because the SSE library sets its own
	w.response.WriteHeader(status)
}

func (w *streamWriter) Write(data []byte) (int, error) {
	w.attempt(func() error { _, err := w.response.Write(data); return err })
	return len(data), w.failure
}

func (w *streamWriter) Flush() { w.attempt(w.connection.Flush) }

func (w *streamWriter) attempt(write func() error) {
	if w.failure != nil {
		return
	}
	began := time.Now()
	w.extendDeadline()
	if w.failure = write(); w.failure != nil {
		w.stalled = errors.Is(w.failure, os.ErrDeadlineExceeded) && time.Since(began) >= w.patience // not just out of last words
		w.end(context.Canceled)
	}
}

func (w *streamWriter) extendDeadline() {
	patience := w.patience
	if w.ctx.Err() != nil {
		patience = min(patience, lastWords)
	}
	_ = w.connection.SetWriteDeadline(time.Now().Add(patience)) // a dead connection fails the write too
}

// open sends the headers, which tells the client that it is subscribed.
func (w *streamWriter) open() {
	w.WriteHeader(http.StatusOK)
	w.Flush()
}

// lensesFrame writes one frame as Lenses' clients need it: no space after the colon, and no other lines.
func (w *streamWriter) lensesFrame(kind string, payload []byte) {
	_, _ = w.Write(slices.Concat([]byte("data:"), []byte(kind), payload, []byte("\n\n"))) // a failure ends ctx
}

func sendFrame[T any](w *streamWriter, kind string, value T) error {
	payload, err := event.Marshal(value)
	if err == nil {
		w.lensesFrame(kind, payload)
	}
	return err
}
