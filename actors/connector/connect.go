// Package connector is the connect actor, which stands between users and Kafka Connect.
package connector

import (
	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Spec describes an environment's connect actor.
func Spec(settings message.EnvironmentSettings) entity.Spec {
	return entity.Supervising(string(message.Connect), event.Subject{Environment: settings.Name, Stream: "connect/" + settings.Name})
}
