// Package schema is the schemas actor, which knows each topic's formats.
package schema

import (
	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Config is what the schemas actor works with.
type Config struct {
	Environment string
	Source      scan.Source
	Formats     *serde.Formats
	Registry    *registry.Client // nil if there is none
}

// Spec describes an environment's schemas actor.
func Spec(config Config) entity.Spec {
	return entity.Supervising(string(message.Schemas), event.Subject{Environment: config.Environment, Stream: "schemas/" + config.Environment})
}
