// Package flow turns a processor's plan into a topology whose tasks evaluate it. Start with [Open].
// docs/processors/engine.md describes what it guarantees and stores.
package flow

import (
	"context"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// version is that of the stages, and of the records in the internal topics.
const version = 1

// Config is what a topology is made from.
type Config struct {
	Processor event.Processor
	Limits    message.QueryLimits
	Formats   *serde.Formats
	// Declared gives a topic's formats as they are now.
	Declared func(topic string) (event.Formats, bool)
}

// Lay fills in a layout's Version and Internal, given its Group, Sources and Targets.
func Lay(p *plan.Processor, layout event.ProcessorLayout) (event.ProcessorLayout, error) {
	g, err := newGraph(p, layout)
	if err != nil {
		return layout, err
	}
	layout.Version, layout.Internal = version, g.internal
	return layout, nil
}

// Open compiles a processor, without I/O. Its error is a *stream.Failure.
func Open(c Config) (stream.Topology, error) {
	layout := c.Processor.Layout
	if layout.Version != version {
		return stream.Topology{}, stream.Failf("the processor's state is of version %d, and this Loupe knows version %d", layout.Version, version)
	}
	p, err := plan.CompileProcessor(c.Processor.SQL, c.Limits)
	if err != nil {
		return stream.Topology{}, stream.Failf("the processor's SQL does not compile: %v", err)
	}
	g, err := newGraph(p, layout)
	if err != nil {
		return stream.Topology{}, stream.Failf("%v", err)
	} else if !slices.Equal(g.internal, layout.Internal) {
		return stream.Topology{}, stream.Failf("the processor's SQL needs other internal topics than it was created with; create it again")
	}
	topology := stream.Topology{Group: layout.Group, Internal: g.internal, CommitInterval: p.CommitInterval}
	for _, s := range g.stages {
		s.NewTask = func(ctx context.Context, with stream.Tools) (stream.Task, error) { return newTask(ctx, c, g, s, with) }
		topology.Stages = append(topology.Stages, s.Stage)
	}
	return topology, nil
}
