package connector

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/entity"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// attemptPatience bounds the calls of one attempt, for which users' changes wait.
const attemptPatience = time.Minute

// attempt restarts what has failed, unless something has changed while it waited for its turn.
// made is the number of attempts before it. Once it has called Connect, the journal has the outcome.
func (e editor) attempt(ctx context.Context, condition event.RestartCondition, made int64) (attempted bool, err error) {
	if err := e.settle(ctx); err != nil {
		return false, err
	}
	status, secrets, err := e.current(ctx)
	if errors.Is(err, message.NotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	governing, _ := conditionsOf(e.self).For(connectorOf(e.self.Subject.Stream))
	h := healthOf(status)
	if h.idle || !h.failed.Any() || governing != condition || lastAttempt(e.self).Number != made {
		return false, nil
	}
	next := &event.Attempt{Number: made + 1, Of: condition.Attempts, FailedParts: h.failed}
	err = entity.Unobservable(event.AutoRestart).Perform(ctx, e.about(secrets, nil), event.Loupe, nil, next, func(ctx context.Context) error {
		attempted = true
		return e.restartParts(ctx, h.failed, secrets)
	})
	if attempted {
		return true, nil
	}
	return false, err
}

// restartParts makes a call for each part, because workers before Kafka 3.0 ignore includeTasks,
// and would answer with success while the tasks stayed failed.
func (e editor) restartParts(ctx context.Context, parts event.FailedParts, secrets connect.Secrets) error {
	ctx, cancel := context.WithTimeout(ctx, attemptPatience)
	defer cancel()
	var errs []error
	restart := func(part event.FailedParts, path ...string) {
		if _, err := e.cluster.Write(ctx, upstream.Request{Method: http.MethodPost, Path: connect.Path(e.name, path...)}, secrets); err != nil {
			errs = append(errs, fmt.Errorf("restart %s: %w", part, err))
		}
	}
	if parts.Connector {
		restart(event.FailedParts{Connector: true}, "restart")
	}
	for _, id := range parts.Tasks {
		restart(event.FailedParts{Tasks: []int64{id}}, "tasks", strconv.FormatInt(id, 10), "restart")
	}
	return errors.Join(errs...)
}
