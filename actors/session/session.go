package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
	"loupe/journal/event"
)

const outsizeRow = 4 << 20

var (
	errTimeout = errors.New("the query ran out of time (limits.queryTime)")
	errCrashed = message.Unavailable.Errorf("the query crashed; the server's log has the cause")
)

// cancelledBy is the cause with which a user stops a query.
type cancelledBy string

func (user cancelledBy) Error() string { return string(user) + " cancelled the query" }

// job is what a session does.
type job struct {
	text           string // for the journal and the list of running queries
	topics, fields []string
	// answersLate holds the answer back until the first progress, so that an early failure is
	// the question's, and a live query is following by the time its client hears of it.
	answersLate bool
	// changes makes an early end an error, which says how far the change got.
	changes bool
	run     func(context.Context, *agent, run.Emit) (message.QuerySummary, error)
}

// session is one running job.
type session struct {
	self    *entity.Self
	agent   *agent
	asked   *message.Call[message.Results]
	job     job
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
	id, user, request, began := s.agent.query, s.asked.Caller.User, uuid.NewString(), time.Now()
	leave, err := s.agent.Seats.take(user, s.agent.Limits)
	if err == nil {
		started := event.QueryStarted.New(s.self.Subject, user, event.QueryStart{ID: id, SQL: s.job.text})
		if err = s.self.Journal().AppendEventually(started.For(request)); err != nil {
			leave()
			err = message.Unavailable.Errorf("%w", err)
		}
	}
	if err != nil {
		s.self.Parent().Tell(ended{id})
		s.asked.Fail(err)
		return
	}
	batches, ends := make(chan message.Batch), make(chan message.QueryEnd, 1)
	var answered sync.Once
	reply := func() {
		s.asked.Reply(message.Results{Topics: s.job.topics, Fields: s.job.fields, Batches: batches, End: ends})
	}
	if !s.job.answersLate {
		answered.Do(reply)
	}
	budget := s.agent.Memory.Open()
	s.agent.Source.Budget = budget

	end := message.QueryEnd{QuerySummary: message.QuerySummary{Reason: message.StopFailed}, Err: errCrashed}
	defer func() {
		budget.Close()
		counts := event.QueryCounts{Rows: end.Rows, Scanned: end.Scanned, Skipped: end.Skipped, Bytes: end.Fetched, Millis: time.Since(began).Milliseconds()}
		summary := event.QueryEnd{ID: id, Reason: string(end.Reason), Counts: &counts}
		if by, ok := errors.AsType[cancelledBy](context.Cause(s.reading)); ok && end.Reason == message.StopCancelled {
			summary.CancelledBy = string(by)
		}
		// If it stays open, the next start closes it.
		_ = s.self.Journal().AppendEventually(event.QueryEnded.New(s.self.Subject, user, summary).For(request))
		leave()
		s.self.Parent().Tell(ended{id}) // first, so that the client never finds its own query listed
		if end.Err != nil {
			answered.Do(func() { s.asked.Fail(end.Err) })
		}
		answered.Do(reply)
		ends <- end
	}()
	end = s.work(life, func(ctx context.Context, batch message.Batch) error {
		answered.Do(reply)
		select {
		case batches <- batch:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
}

func (s *session) work(life context.Context, send func(context.Context, message.Batch) error) message.QueryEnd {
	ctx, cancel := context.WithCancelCause(s.reading)
	defer cancel(nil)
	defer context.AfterFunc(life, func() { cancel(context.Cause(life)) })()
	// Not a deadline, which a socket would meet a moment before ctx did, and pass for Kafka's fault.
	defer time.AfterFunc(s.agent.Limits.Time, func() { cancel(errTimeout) }).Stop()

	summary, err := s.job.run(ctx, s.agent, func(rows []message.Row, progress message.Progress) error {
		outsize := slices.ContainsFunc(rows, func(r message.Row) bool { return len(r.Value) > outsizeRow })
		err := send(ctx, message.Batch{Rows: rows, Progress: progress})
		if err == nil && outsize {
			// The next batch is taken once this one is written, and until then its memory stays counted.
			return send(ctx, message.Batch{Progress: progress})
		}
		return err
	})
	if summary.Reason == message.StopRowCap {
		summary.Notice = fmt.Sprintf("a query without LIMIT gives at most %d rows (limits.queryRows)", s.agent.Limits.Rows)
	}
	if err == nil {
		return message.QueryEnd{QuerySummary: summary}
	}
	return s.earlyEnd(summary, err, context.Cause(ctx))
}

// earlyEnd explains a job's error by the cause with which its context ended, if it did.
func (s *session) earlyEnd(summary message.QuerySummary, err, cause error) message.QueryEnd {
	var fault error // none, if the reason says it all
	switch {
	case errors.Is(cause, errTimeout):
		summary.Reason, summary.Notice = message.StopTimeout, fmt.Sprintf("a query may run for %v (limits.queryTime)", s.agent.Limits.Time)
	case errors.As(cause, new(cancelledBy)):
		summary.Reason = message.StopCancelled
	case errors.Is(cause, message.ShuttingDown):
		summary.Reason, fault = message.StopShutdown, cause
	case errors.Is(cause, context.Canceled):
		summary.Reason, fault = message.StopClientLeft, cause
	case errors.Is(cause, message.Unauthenticated):
		summary.Reason, fault = message.StopLoggedOut, cause
	case errors.Is(cause, message.Forbidden):
		summary.Reason, fault = message.StopRightsLost, cause
	default:
		summary.Reason, fault = message.StopFailed, err
		if crash, ok := errors.AsType[*scan.PanicError](err); ok {
			s.self.Log().Error("a query crashed", "query", s.agent.query, "panic", crash.Cause, "stack", string(crash.Stack))
		}
	}
	if s.job.changes {
		fault = err
	}
	return message.QueryEnd{QuerySummary: summary, Err: fault}
}
