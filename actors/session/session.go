package session

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

var (
	errTimeout = errors.New("the query ran out of time")
	errCrashed = message.Unavailable.Errorf("the query crashed; the server's log has the cause")
)

// session is one running query.
type session struct {
	self   *entity.Self
	config Config
	id     int64
	asked  *message.StartQuery
	plan   *plan.Plan
}

func (s *session) start() {
	tellParent := func(message.Done, error) { s.self.Parent().Tell(ended{s.id}) }
	if s.self.Restarted {
		tellParent(message.Done{}, nil) // run has ended the query, and it must not be run again
		return
	}
	entity.Go(s.self, nil, func(ctx context.Context) (message.Done, error) {
		defer s.asked.Fail(errCrashed) // too late to count, unless run panicked early
		s.run(ctx)
		return message.Done{}, nil
	}, tellParent)
}

func (s *session) run(life context.Context) {
	user, request, began := s.asked.Caller.User, uuid.NewString(), time.Now()
	leave, err := s.config.Seats.take(user, s.config.Limits)
	if err != nil {
		s.asked.Fail(err)
		return
	}
	started := event.QueryStarted.New(s.self.Subject, user, event.QueryStart{ID: s.id, SQL: s.asked.SQL})
	if err := s.self.Journal().AppendEventually(started.For(request)); err != nil {
		leave()
		s.asked.Fail(message.Unavailable.Errorf("%w", err))
		return
	}
	batches, ends := make(chan message.Batch), make(chan message.QueryEnd, 1)
	s.asked.Reply(message.Results{Batches: batches, End: ends})

	end := message.QueryEnd{QuerySummary: message.QuerySummary{Reason: message.StopFailed}, Err: errCrashed}
	defer func() {
		counts := event.QueryCounts{Rows: end.Rows, Scanned: end.Scanned, Skipped: end.Skipped, Bytes: end.Fetched, Millis: time.Since(began).Milliseconds()}
		finished := event.QueryEnded.New(s.self.Subject, user, event.QueryEnd{ID: s.id, Reason: string(end.Reason), Counts: &counts})
		_ = s.self.Journal().AppendEventually(finished.For(request)) // if it stays open, the next start closes it
		leave()
		ends <- end
	}()
	end = s.read(life, batches)
}

func (s *session) read(life context.Context, batches chan<- message.Batch) message.QueryEnd {
	ctx, cancel := context.WithCancelCause(s.asked.Reader)
	defer cancel(nil)
	defer context.AfterFunc(life, func() { cancel(context.Cause(life)) })()
	// Not a deadline, which a socket would meet a moment before ctx did, and pass for Kafka's fault.
	defer time.AfterFunc(s.config.Limits.Time, func() { cancel(errTimeout) }).Stop()

	summary, err := run.Query(ctx, s.config.Client, s.plan, s.config.Limits, func(rows []message.Row, progress message.Progress) error {
		select {
		case batches <- message.Batch{Rows: rows, Progress: progress}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	switch cause := context.Cause(ctx); {
	case err == nil:
	case errors.Is(cause, errTimeout):
		summary.Reason, err = message.StopTimeout, nil
	case errors.Is(cause, message.ShuttingDown):
		summary.Reason, err = message.StopShutdown, cause
	case errors.Is(cause, context.Canceled):
		summary.Reason, err = message.StopClientLeft, cause
	case errors.Is(cause, message.Unauthenticated):
		summary.Reason, err = message.StopLoggedOut, cause
	default:
		summary.Reason = message.StopFailed
		if crash, ok := errors.AsType[*run.PanicError](err); ok {
			s.self.Log().Error("a query crashed", "query", s.id, "panic", crash.Cause, "stack", string(crash.Stack))
		}
	}
	return message.QueryEnd{QuerySummary: summary, Err: err}
}
