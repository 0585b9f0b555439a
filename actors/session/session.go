package session

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

var (
	errTimeout = errors.New("the query ran out of time")
	errCrashed = message.Unavailable.Errorf("the query crashed; the server's log has the cause")
)

// cancelledBy is the cause with which a user stops a query.
type cancelledBy string

func (user cancelledBy) Error() string { return string(user) + " cancelled the query" }

// session is one running query.
type session struct {
	self    *entity.Self
	config  Config
	id      int64
	asked   *message.StartQuery
	plan    *plan.Plan
	reading context.Context // ends when the client leaves or somebody cancels
}

func (s *session) start() {
	if s.self.Restarted {
		return // run has ended the query, and it must not be run again
	}
	entity.Go(s.self, nil, func(ctx context.Context) (message.Done, error) {
		defer s.asked.Fail(errCrashed) // too late to count, unless run panicked early
		s.run(ctx)
		return message.Done{}, nil
	}, func(message.Done, error) {})
}

func (s *session) run(life context.Context) {
	user, request, began := s.asked.Caller.User, uuid.NewString(), time.Now()
	leave, err := s.config.Seats.take(user, s.config.Limits)
	if err == nil {
		started := event.QueryStarted.New(s.self.Subject, user, event.QueryStart{ID: s.id, SQL: s.asked.SQL})
		if err = s.self.Journal().AppendEventually(started.For(request)); err != nil {
			leave()
			err = message.Unavailable.Errorf("%w", err)
		}
	}
	if err != nil {
		s.self.Parent().Tell(ended{s.id})
		s.asked.Fail(err)
		return
	}
	batches, ends := make(chan message.Batch), make(chan message.QueryEnd, 1)
	s.asked.Reply(message.Results{Batches: batches, End: ends})

	end := message.QueryEnd{QuerySummary: message.QuerySummary{Reason: message.StopFailed}, Err: errCrashed}
	defer func() {
		counts := event.QueryCounts{Rows: end.Rows, Scanned: end.Scanned, Skipped: end.Skipped, Bytes: end.Fetched, Millis: time.Since(began).Milliseconds()}
		summary := event.QueryEnd{ID: s.id, Reason: string(end.Reason), Counts: &counts}
		if by, ok := errors.AsType[cancelledBy](context.Cause(s.reading)); ok && end.Reason == message.StopCancelled {
			summary.CancelledBy = string(by)
		}
		// If it stays open, the next start closes it.
		_ = s.self.Journal().AppendEventually(event.QueryEnded.New(s.self.Subject, user, summary).For(request))
		leave()
		s.self.Parent().Tell(ended{s.id}) // first, so that the client never finds its own query listed
		ends <- end
	}()
	end = s.read(life, batches)
}

func (s *session) read(life context.Context, batches chan<- message.Batch) message.QueryEnd {
	ctx, cancel := context.WithCancelCause(s.reading)
	defer cancel(nil)
	defer context.AfterFunc(life, func() { cancel(context.Cause(life)) })()
	// Not a deadline, which a socket would meet a moment before ctx did, and pass for Kafka's fault.
	defer time.AfterFunc(s.config.Limits.Time, func() { cancel(errTimeout) }).Stop()

	summary, err := run.Query(ctx, s.config.Source, s.plan, s.config.Limits, func(rows []message.Row, progress message.Progress) error {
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
	case errors.As(cause, new(cancelledBy)):
		summary.Reason, err = message.StopCancelled, nil
	case errors.Is(cause, message.ShuttingDown):
		summary.Reason, err = message.StopShutdown, cause
	case errors.Is(cause, context.Canceled):
		summary.Reason, err = message.StopClientLeft, cause
	case errors.Is(cause, message.Unauthenticated):
		summary.Reason, err = message.StopLoggedOut, cause
	default:
		summary.Reason = message.StopFailed
		if crash, ok := errors.AsType[*scan.PanicError](err); ok {
			s.self.Log().Error("a query crashed", "query", s.id, "panic", crash.Cause, "stack", string(crash.Stack))
		}
	}
	return message.QueryEnd{QuerySummary: summary, Err: err}
}
