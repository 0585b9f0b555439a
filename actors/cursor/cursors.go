// Package cursor is the cursors actor, and a cursor per application and topic, which keeps
// that application's place in a consumer group.
package cursor

import (
	"loupe/actors/internal/entity"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Config is what the cursors actor works with.
type Config struct {
	Environment string
	Source      scan.Source
	Formats     *serde.Formats
	Memory      *memory.Pool
	Streams     message.StreamSettings
}

// Spec describes an environment's cursors actor.
func Spec(config Config) entity.Spec {
	return entity.Supervising(string(message.Cursors), event.Subject{Environment: config.Environment, Stream: "cursors/" + config.Environment})
}
