package worker

import (
	"context"
	"fmt"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/flow"
	"loupe/actors/internal/stream/runner"
	"loupe/actors/message"
	"loupe/journal/event"
)

const clientID = "loupe-worker"

type kafkaEngine struct {
	client   *kafka.Client
	registry *registry.Client // nil if there is none
}

func newKafkaEngine(cluster message.KafkaSettings, schemas message.RegistrySettings) (e kafkaEngine, err error) {
	if e.registry, err = registry.New(schemas); err != nil {
		return e, err
	}
	e.client, err = kafka.New(cluster, clientID)
	return e, err
}

func (e kafkaEngine) close() { e.client.Close() }

func (e kafkaEngine) open(ctx context.Context, lease *lease) (none stream.Topology, err error) {
	held := lease.Load()
	if topic := needsRegistry(held.Processor.Layout); topic != "" && e.registry == nil {
		return none, &misfit{fmt.Errorf("the format of topic %q needs the schema registry; give --schema-registry, or schemaRegistry in the file", topic)}
	}
	if metadata, err := e.client.Topics(ctx, nil); err != nil {
		return none, err
	} else if metadata.ClusterID != held.ClusterID {
		return none, &misfit{fmt.Errorf("these brokers are Kafka cluster %q, and the processor belongs to cluster %q; check --brokers and --environment", metadata.ClusterID, held.ClusterID)}
	}
	topology, err := flow.Open(flow.Config{
		Processor: held.Processor, Limits: held.Limits, Declared: lease.declared,
		Formats: serde.NewFormats(e.registry, held.Limits.Nesting).MaskedBy(lease.masks),
	})
	if err != nil {
		// Not wrapped: the processor itself has not failed.
		return none, &misfit{fmt.Errorf("this worker cannot run the processor; is its version the server's? %s", err.Error())}
	}
	return topology, nil
}

func (kafkaEngine) run(ctx context.Context, config runner.Config) error {
	return runner.Run(ctx, config)
}

// needsRegistry returns a topic whose schemas are in the registry, if there is one.
func needsRegistry(layout event.ProcessorLayout) string {
	for _, topic := range slices.Concat(layout.Sources, layout.Targets) {
		if serde.Format(topic.Key.Type).Inner().Registered() || serde.Format(topic.Value.Type).Registered() {
			return topic.Name
		}
	}
	return ""
}
