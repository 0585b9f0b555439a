package actors

import (
	"context"
	"time"

	"loupe/actors/alert"
	"loupe/actors/cluster"
	"loupe/actors/connector"
	"loupe/actors/cursor"
	"loupe/actors/group"
	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/actors/processor"
	"loupe/actors/schema"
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
	registry  *registry.Client // nil if there is none
	swept     context.Context  // ends with the first sweep
	markSwept context.CancelFunc
}

func newEnvironment(settings message.EnvironmentSettings) (*environment, error) {
	client, err := kafka.New(settings.Kafka, clientID)
	if err != nil {
		return nil, err
	}
	e := &environment{settings: settings, client: client}
	if e.registry, err = registry.New(settings.Registry); err != nil {
		return nil, err
	}
	e.swept, e.markSwept = context.WithCancel(context.Background())
	return e, nil
}

func (e *environment) actorName() string { return "environment:" + e.settings.Name }

func (e *environment) spec(store *samples.Store, queries session.Config, processors processor.Config, masks func() *mask.Set) entity.Spec {
	name := e.settings.Name
	source := scan.NewSource(e.client.As(queryClientID), queries.Limits)
	formats := serde.NewFormats(e.registry, queries.Limits.Nesting).MaskedBy(masks)
	queries.Environment, queries.Source, queries.Formats = name, source, formats
	processors.Environment, processors.Client, processors.Formats = e.settings, e.client, formats
	spec := entity.Supervising(e.actorName(), event.Subject{Environment: name, Stream: "environment/" + name},
		topic.Spec(e.settings, e.client),
		group.Spec(name, e.client, e.settings.StatusWindow, store),
		schema.Spec(schema.Config{Environment: name, Source: source, Formats: formats, Registry: e.registry, PollInterval: e.settings.PollInterval}),
		connector.Spec(e.settings),
		session.Spec(queries),
		cursor.Spec(cursor.Config{Environment: name, Source: source, Formats: formats, Memory: queries.Memory, QueryMemory: queries.Limits.Memory, Streams: e.settings.Streams}),
		processor.Spec(processors),
		alert.Spec(alert.Config{Settings: e.settings, BootSeq: queries.BootSeq}),
		// Last, so that its first sweep finds the readers running.
		cluster.Spec(cluster.Config{Settings: e.settings, BatchBytes: queries.Limits.BatchBytes, Client: e.client, Samples: store, Swept: e.markSwept}))
	spec.Guard = &entity.Guard{ReadOnly: e.settings.ReadOnly, Protected: e.settings.Protected}
	return spec
}

func (e *environment) awaitFirstSweep(ctx context.Context) {
	select {
	case <-e.swept.Done():
	case <-ctx.Done():
	case <-time.After(firstSweepPatience):
	}
}
