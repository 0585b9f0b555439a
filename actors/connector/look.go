package connector

import (
	"context"
	"errors"
	"maps"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Workers learn of a change from Kafka, a moment after the leader has answered.
const (
	lookPatience = 2 * time.Second
	lookPause    = 50 * time.Millisecond
)

type (
	action    = event.Action[event.Connector]
	request   = event.Request[event.Connector]
	operation = entity.Operation[event.Connector]
	finding   = entity.Finding[event.Connector]
)

func (e editor) settle(ctx context.Context) error {
	return entity.Settle(ctx, e.self,
		e.configuring(event.CreateConnector, nil), e.configuring(event.UpdateConnector, nil), e.configuring(event.DeleteConnector, nil),
		e.pausing(event.PauseConnector), e.pausing(event.ResumeConnector),
		// A restart leaves no mark.
		entity.Unobservable(event.RestartConnector), entity.Unobservable(event.RestartTask), entity.Unobservable(event.AutoRestart))
}

// looking repeats look until it finds success, or patience runs out.
func (e editor) looking(a action, look func(context.Context, request) (event.Outcome, error)) operation {
	return operation{Action: a, Look: func(ctx context.Context, r request) (finding, error) {
		if e.cluster == nil {
			return finding{Outcome: event.Unknown}, nil
		}
		for deadline := time.Now().Add(lookPatience); ; {
			outcome, err := look(ctx, r)
			if err != nil || outcome == event.Succeeded || time.Now().After(deadline) {
				return finding{Outcome: outcome, After: r.Intended}, err
			}
			select {
			case <-time.After(lookPause):
			case <-ctx.Done():
				return finding{}, context.Cause(ctx)
			}
		}
	}}
}

// configuring judges by the config. sent is the unmasked one, which only the call's own turn
// has: later, a change to nothing but secrets cannot be told from no change.
func (e editor) configuring(a action, sent map[string]string) operation {
	return e.looking(a, func(ctx context.Context, r request) (event.Outcome, error) {
		config, secrets, err := e.cluster.Stored(ctx, e.name)
		if err != nil && !errors.Is(err, message.NotFound) {
			return "", err
		}
		shows := func(side *event.Connector) bool {
			return side == nil && config == nil || side != nil && config != nil && maps.Equal(side.Config, secrets.Masked())
		}
		switch before, intended := shows(r.Before), shows(r.Intended); {
		case sent != nil && maps.Equal(sent, config), sent == nil && intended && !before:
			return event.Succeeded, nil
		case before && !intended:
			return event.Failed, nil
		}
		return event.Unknown, nil
	})
}

func (e editor) pausing(a action) operation {
	return e.looking(a, func(ctx context.Context, r request) (event.Outcome, error) {
		e.lagging.Store(e.self.Subject.Stream, true)
		status, err := e.cluster.Status(ctx, e.name)
		switch state := status.Connector.State; {
		case err != nil && !errors.Is(err, message.NotFound):
			return "", err
		case state == r.Intended.State:
			e.lagging.Delete(e.self.Subject.Stream)
			return event.Succeeded, nil
		case state == paused || state == running:
			return event.Failed, nil
		}
		return event.Unknown, nil // a failed connector does not show what it was told
	})
}
