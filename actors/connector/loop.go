package connector

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// loop restarts what fails in one connector. It runs in the connector's actor, so that an attempt
// takes its turn with users' changes. Its count is in the journal.
type loop struct {
	self   *entity.Self
	editor editor
	acted  func()

	view         *message.RestartView // nil without a reading
	runningSince time.Time            // zero unless every reading since then has shown it running
	acting       bool
	attemptEnded time.Time // a slow call must not use up the grace period
	complaint    string    // the last that was logged
}

func (l *loop) forget() { l.view, l.runningSince = nil, time.Time{} }

func (l *loop) take(r reading) {
	if l.acting || r.began.Before(l.attemptEnded) {
		return // it may show the connector as it was before the attempt
	}
	h, last, grace := healthOf(r.status), lastAttempt(l.self), r.condition.Grace.Duration()
	if !h.running {
		l.runningSince = time.Time{}
	} else if l.runningSince.IsZero() {
		l.runningSince = r.ended
	}
	view := message.RestartView{OnConnector: connectorOf(l.self.Subject.Stream), Failed: last.FailedParts, Attempts: last.Number}
	switch {
	case r.deleted:
		view.Phase = l.reset(last, "deleted")
	case h.running && r.began.Sub(l.runningSince) >= grace:
		view.Phase = l.reset(last, "recovered")
	case h.idle:
	case h.failed.Any():
		view.Failed, view.Phase = h.failed, l.heal(r, last)
	case last.Number > 0:
		view.Phase = message.RestartUnderWay
	}
	l.view = &view
}

// heal starts an attempt, if one is allowed and due.
func (l *loop) heal(r reading, last state.Restart) message.RestartPhase {
	graceLeft := l.sinceAttempt(last, r.began) < r.condition.Grace.Duration()
	switch {
	case r.condition.Attempts == 0 || l.self.Writable() != nil:
		return message.RestartBarred
	case last.Number > 0 && graceLeft:
	case last.Number >= r.condition.Attempts:
		return message.RestartExhausted
	default:
		l.act(func(ctx context.Context) (bool, error) { return l.editor.attempt(ctx, r.condition, last.Number) })
	}
	return message.RestartUnderWay
}

// sinceAttempt reads the journal's time only once, since the clock may be stepped and that time may be ahead of it.
func (l *loop) sinceAttempt(last state.Restart, now time.Time) time.Duration {
	if l.attemptEnded.IsZero() && last.Number > 0 {
		l.attemptEnded = now.Add(-max(now.Sub(last.At), 0))
	}
	return now.Sub(l.attemptEnded)
}

// reset calls a connector well only once the journal has its count at zero.
func (l *loop) reset(last state.Restart, reason string) message.RestartPhase {
	if last.Number == 0 {
		return message.RestartNeedless
	}
	l.act(func(context.Context) (bool, error) {
		return false, l.self.Record(event.AttemptsReset.New(l.self.Subject, event.Loupe, event.AttemptsEnd{Attempts: last.Number, Reason: reason}))
	})
	return message.RestartUndecided
}

// act runs work in a turn. If it fails, the next reading comes to the same decision.
func (l *loop) act(work func(context.Context) (attempted bool, err error)) {
	l.acting = true
	entity.Turn(l.self, nil, work, func(attempted bool, err error) {
		if l.acting = false; attempted {
			l.attemptEnded = time.Now()
		}
		if err == nil {
			l.complaint = ""
		} else if l.complaint != err.Error() {
			l.complaint = err.Error()
			l.self.Log().Warn("a connector's restart loop is held up", "stream", l.self.Subject.Stream, "error", err)
		}
		l.acted()
	})
}

func lastAttempt(self *entity.Self) state.Restart {
	return entity.Slice(self, func(e state.Environment) state.Restart { return e.Restarts[self.Subject.Stream] })
}
