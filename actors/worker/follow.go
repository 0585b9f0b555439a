package worker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"loupe/actors/message"
)

const (
	callPatience  = 25 * time.Second // more than the server holds an answer back
	leavePatience = 3 * time.Second
	firstRetry    = 100 * time.Millisecond
	longestRetry  = 5 * time.Second
	// noRevision is never current, so the server answers at once.
	noRevision = "-"
)

var errNews = errors.New("there is something new to report")

// follow renews the lease until ctx ends, or the server has an answer that ends the worker.
func (w *worker) follow(ctx context.Context) error {
	var (
		processor, seen = w.Processor, ""
		retry           = firstRetry
		said            string
	)
	for ctx.Err() == nil {
		asked := time.Now()
		assignment, err := w.call(ctx, processor, seen)
		kind, isFirst := message.KindOf(err), seen == ""
		switch {
		case err == nil && (assignment.Revision == "" || !filepath.IsLocal(assignment.Processor.ID)):
			err = errors.New("the answer is not an assignment; is that Loupe?")
		case err == nil:
			// From now on by id: a later processor of the same name is another one.
			processor, seen, retry, said = assignment.Processor.ID, assignment.Revision, firstRetry, ""
			last := w.lease.Load()
			if w.lease.renew(assignment, asked); last != nil && last.masks != w.lease.masks() {
				w.Log.Info("the data policies have changed")
			}
			continue
		case errors.Is(err, errNews) || ctx.Err() != nil:
			seen = noRevision
			continue
		case kind == message.Conflict || isFirst && kind != "" && kind != message.Unavailable:
			return fmt.Errorf("the server refuses this worker: %w", err)
		case kind == message.NotFound:
			return errDeleted
		case kind == message.Unauthenticated || kind == message.Forbidden:
			w.lease.revoke()
		}
		if !isFirst {
			seen = noRevision
		}
		if err.Error() != said {
			said = err.Error()
			w.Log.Warn("no assignment from the server; trying again", "error", err)
		}
		sleep(ctx, retry)
		retry = min(2*retry, longestRetry)
	}
	return nil
}

// call gives up a held answer when there is news, but never a prompt one, so news cannot starve the lease.
func (w *worker) call(ctx context.Context, processor, seen string) (message.Assignment, error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	report, outdated := w.report(seen)
	if seen != "" && seen != noRevision {
		defer context.AfterFunc(outdated, cancel)()
	}
	assignment, err := w.Call(ctx, processor, report)
	if errors.Is(err, context.Canceled) && outdated.Err() != nil {
		return assignment, errNews
	}
	return assignment, err
}

func (w *worker) report(seen string) (_ message.WorkerReport, outdated context.Context) {
	report, outdated := w.news.latest()
	report.Worker, report.Process, report.Seen = w.Name, w.process, seen
	return report, outdated
}

func (w *worker) leave(ctx context.Context, processor string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leavePatience)
	defer cancel()
	report, _ := w.report(noRevision)
	report.Leaving = true
	if _, err := w.Call(ctx, processor, report); err != nil {
		w.Log.Warn("the server was not told that this worker leaves", "error", err)
	}
}
