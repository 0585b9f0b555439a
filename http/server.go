// Package http serves Loupe's API. A handler decodes, asks an actor and encodes; it holds no
// rule and no state. routes.go lists every route.
package http

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/http/console"
	"loupe/journal"
	"loupe/journal/audit"
	"loupe/journal/replay"
	"loupe/journal/samples"
)

// Options is what the API is served from.
type Options struct {
	Actors  *actors.System
	Journal *journal.Journal // only read
	Samples *samples.Store
	Limits  Limits
	Edge    Edge
	Version string
	Log     *slog.Logger

	Environments        []message.EnvironmentSettings // those that Actors was started with
	Address             string                        // where the server listens, as host:port
	InfoLog, MetricsLog Log
}

// Limits bounds what one client can cost.
type Limits struct {
	BodyBytes    int64         // limits.requestBody
	Subscribers  int64         // limits.feedSubscribers
	StallTimeout time.Duration // limits.feedStall
}

// Server is the API as an http.Handler.
type Server struct {
	options     Options
	echo        *echo.Echo
	document    func() (json.RawMessage, error) // OpenAPI, which is slow to build and needs no token
	console     fs.FS
	subscribers atomic.Int64
	sockets     sockets
	replays     *replay.Replayer

	auditLog, alertLog *journal.Catalogue

	serving context.Context
	drain   context.CancelCauseFunc
}

// environmentPrefix puts any route to another environment than the first.
const environmentPrefix = "/api/v1/environments/:environment/proxy"

// New builds the server from the route table.
func New(options Options) (*Server, error) { return newServer(options, routes()) }

func newServer(options Options, table []route) (*Server, error) {
	s := &Server{options: options, echo: echo.New(), console: console.Files(), replays: replay.New(options.Journal)}
	s.auditLog, s.alertLog = options.Journal.Catalogue(audit.Types()), options.Journal.Catalogue(listedAlerts)
	s.document = sync.OnceValues(func() (json.RawMessage, error) { return describeAPI(table, options.Version, options.Edge.BasePath) })
	s.serving, s.drain = context.WithCancelCause(context.Background())
	s.echo.HTTPErrorHandler = s.renderError
	s.echo.IPExtractor, s.echo.SchemeExtractor = options.Edge.addressOf, options.Edge.schemeOf
	s.echo.Pre(setSecurityHeaders, options.Edge.shareAcrossOrigins, normalizePath, options.Edge.removeBasePath, escapeGroupName, recoverPanics)
	for _, r := range table {
		if r.permission == 0 {
			return nil, fmt.Errorf("route %s %s has no permission", r.method, r.path)
		}
		serve := func(c echo.Context) error { return s.serve(c, r) }
		s.echo.Add(r.method, r.path, serve)
		s.echo.Add(r.method, environmentPrefix+r.path, serve)
		s.reserveResources(r)
	}
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// Drain ends the feeds and the queries, which would otherwise hold up a shutdown.
func (s *Server) Drain() { s.drain(message.ShuttingDown) }

// normalizePath accepts a trailing slash, and has echo always route on the escaped path, so
// that each parameter is decoded exactly once whatever it holds.
func normalizePath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		url := c.Request().URL
		if url.RawPath == "" {
			url.RawPath = url.EscapedPath()
		}
		if len(url.RawPath) > 1 {
			url.RawPath = strings.TrimSuffix(url.RawPath, "/")
		}
		return next(c)
	}
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error { return surviving(func() error { return next(c) }) }
}

// surviving turns a panic into an internal error.
func surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
