package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"loupe/actors"
	"loupe/actors/message"
	api "loupe/http"
	"loupe/journal"
	"loupe/journal/samples"
)

// A shutdown must be over within ten seconds, closing the files included.
const (
	requestsPatience = 6 * time.Second
	answersPatience  = 500 * time.Millisecond
	actorsPatience   = 2 * time.Second
)

// server holds what only one process may have: the data directory and the port.
type server struct {
	config   config
	out      io.Writer
	log      *slog.Logger
	stderr   slog.Handler
	infoLog  *logRing
	journal  *journal.Journal
	samples  *samples.Store
	listener net.Listener

	edge        api.Edge
	certificate *certificate // nil for plain HTTP
}

func openServer(c config, out io.Writer) (_ *server, err error) {
	s := &server{config: c, out: out, stderr: slog.NewTextHandler(os.Stderr, nil), infoLog: new(logRing)}
	s.log = slog.New(slog.NewMultiHandler(s.stderr, ringHandler{ring: s.infoLog}))
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if s.edge, err = c.edge(); err != nil {
		return nil, usageError{err}
	} else if s.certificate, err = c.HTTPS.load(); err != nil {
		return nil, usageError{err}
	}
	dir := string(c.DataDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	s.journal, err = journal.Open(filepath.Join(dir, journalFile), journal.Options{
		MaxBytes: int64(c.Limits.JournalSize), Retention: time.Duration(c.Limits.JournalAge), Log: s.log,
	})
	if errors.Is(err, journal.ErrInUse) {
		return nil, fmt.Errorf("the data directory %s is already in use by another Loupe; stop that one, or choose another --data-dir", dir)
	} else if err != nil {
		return nil, err
	}
	if s.samples, err = samples.Open(filepath.Join(dir, journal.SamplesFile)); err != nil {
		return nil, err
	}
	if s.listener, err = net.Listen("tcp", string(c.Listen)); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.certificate != nil {
		s.listener = s.certificate.secure(s.listener)
		if expiry := s.certificate.pair.Load().Leaf.NotAfter; time.Now().After(expiry) {
			s.log.Warn("the HTTPS certificate has expired, and clients will refuse it", "expired", expiry)
		}
	}
	return s, nil
}

func (s *server) close() (err error) {
	if s.listener != nil {
		_ = s.listener.Close() // serving has usually closed it
	}
	if s.samples != nil {
		if err := s.samples.Close(); err != nil {
			s.log.Warn("the last minute of lag and rate history is lost", "error", err)
		}
	}
	if s.journal != nil {
		err = s.journal.Close()
	}
	return err
}

func (s *server) url() string {
	if s.certificate != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// runHooks are called before the first request. Each may be nil.
type runHooks struct {
	prepare func(*actors.System)
	greet   func(io.Writer, message.Secret) // is given admin's password if it is new
}

// run serves until ctx ends.
func (s *server) run(ctx context.Context, settings message.Settings, hooks runHooks) error {
	system, err := actors.Start(settings, s.journal, s.samples, s.log)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), actorsPatience)
		defer cancel()
		if err := system.Stop(ctx); err != nil {
			s.log.Warn("some work was cut short, and the next start will settle it", "error", err)
		}
	}()
	generated := system.GeneratedPasswords[adminUser]
	if generated != "" {
		_, _ = fmt.Fprintf(s.out, "Generated password for admin: %s\nIt is shown only this once. %s overrides it.\n", string(generated), adminPasswordVar)
	}
	if hooks.prepare != nil {
		hooks.prepare(system)
	}
	metricsLog := new(logRing)
	measurements := slog.New(ringHandler{ring: metricsLog})
	measuring, stopMeasuring := context.WithCancel(ctx)
	var noting sync.WaitGroup
	defer noting.Wait()
	defer stopMeasuring()
	limitHeap(measuring, settings.Queries.TotalMemory)
	noting.Go(func() { s.keepNote(measuring, system) })
	go s.measureProcess(measuring, measurements, system)
	for _, environment := range settings.Environments {
		go measureSweeps(measuring, measurements, system, environment)
	}
	limits := s.config.Limits
	handler, err := api.New(api.Options{
		Actors: system, Journal: s.journal, Samples: s.samples, Version: version(), Log: s.log, Edge: s.edge,
		Environments: settings.Environments, Address: s.listener.Addr().String(), InfoLog: s.infoLog, MetricsLog: metricsLog,
		Limits: api.Limits{BodyBytes: int64(limits.RequestBody), Subscribers: int64(limits.FeedSubscribers), StallTimeout: time.Duration(limits.FeedStall)},
	})
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(s.out, "Loupe is listening on %s\n", s.url())
	if hooks.greet != nil {
		hooks.greet(s.out, generated)
	}
	return s.serveHTTP(ctx, handler)
}

func (s *server) serveHTTP(ctx context.Context, handler *api.Server) error {
	waiting, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	web := &http.Server{
		BaseContext:       func(net.Listener) context.Context { return waiting },
		Handler:           handler,
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		// SQL comes in the URL, where escaping can triple it.
		MaxHeaderBytes: int(min(3*int64(s.config.Limits.SQLText), 1<<30)) + http.DefaultMaxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(s.stderr, slog.LevelWarn), // its messages are free text, and so not for the ring
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.log.Info("shutting down")
	handler.Drain()
	defer time.AfterFunc(requestsPatience, func() { giveUp(message.ShuttingDown) }).Stop() // so that they get an answer
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestsPatience+answersPatience)
	defer cancel()
	if err := web.Shutdown(ctx); err != nil {
		s.log.Warn("some requests were cut short", "error", err)
		_ = web.Close() // its only error is that the listener is closed already
	}
	handler.AwaitSockets(ctx)
	return nil
}
