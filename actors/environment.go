package actors

import (
	"context"
	"time"

	"loupe/actors/cluster"
	"loupe/actors/group"
	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/actors/session"
	"loupe/actors/topic"
	"loupe/journal/event"
	"loupe/journal/samples"
)

// Queries have a client id of their own, so that a Kafka quota can hold them back without
// slowing the sweeps.
const (
	clientID      = "loupe"
	queryClientID = "loupe-query"
)

// environment is what outlives the restarts of one cluster's actors.
type environment struct {
	settings  message.EnvironmentSettings
	client    *kafka.Client
	swept     context.Context // ends with the first sweep
	markSwept context.CancelFunc
}

func newEnvironment(settings message.EnvironmentSettings) (*environment, error) {
	client, err := kafka.New(settings.Kafka, clientID)
	if err != nil {
		return nil, err
	}
	e := &environment{settings: settings, client: client}
	e.swept, e.markSwept = context.WithCancel(context.Background())
	return e, nil
}

func (e *environment) actorName() string { return "environment:" + e.settings.Name }

func (e *environment) spec(store *samples.Store, queries session.Config) entity.Spec {
	name := e.settings.Name
	source := scan.NewSource(e.client.As(queryClientID), queries.Limits)
	formats := serde.NewFormats(nil, queries.Limits.Nesting)
	queries.Environment, queries.Source, queries.Formats = name, source, formats
	return entity.Supervising(e.actorName(), event.Subject{Environment: name, Stream: "environment/" + name},
		topic.Spec(name, e.client),
		group.Spec(name, e.settings.StatusWindow),
		session.Spec(queries),
		// Last, so that its first sweep finds the readers running.
		cluster.Spec(cluster.Config{Settings: e.settings, BatchBytes: queries.Limits.BatchBytes, Client: e.client, Samples: store, Swept: e.markSwept}))
}

func (e *environment) awaitFirstSweep(ctx context.Context) {
	select {
	case <-e.swept.Done():
	case <-ctx.Done():
	case <-time.After(firstSweepPatience):
	}
}
