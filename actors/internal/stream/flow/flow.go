// Package flow turns a processor's plan into a topology whose tasks evaluate it. Start with [Open].
package flow

import (
	"errors"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Config is what a topology is made from.
type Config struct {
	Processor event.Processor
	Limits    message.QueryLimits
	Formats   *serde.Formats
	// Declared gives a topic's formats as they are now.
	Declared func(topic string) (event.Formats, bool)
}

// Lay fills in a layout's Version and Internal, given its Group, Sources and Targets.
func Lay(_ *plan.Processor, layout event.ProcessorLayout) (event.ProcessorLayout, error) {
	layout.Version = 1
	return layout, nil
}

// Open compiles a processor, without I/O. Trying again would not mend its error.
func Open(Config) (stream.Topology, error) { return stream.Topology{}, errors.ErrUnsupported }
