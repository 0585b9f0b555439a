package kafka

import (
	"cmp"
	"errors"

	"loupe/actors/internal/kafka/login"
	"loupe/actors/message"
)

// diallers returns a function that gives the dialler for the latest credentials.
func diallers(settings message.KafkaSettings, clientID string) (func() *dialler, error) {
	if len(settings.Brokers) == 0 {
		return nil, errors.New("no brokers given")
	}
	var latest func() *dialler
	latest = message.Follow(settings.Renewal, settings.Credentials(), func(credentials message.Credentials, _ *dialler) *dialler {
		renewed := settings
		renewed.SASL = credentials.SASL
		d := &dialler{clientID: clientID, tls: credentials.TLS}
		// Sooner than a request's time-out, or Kafka would get the blame for a slow issuer.
		d.mechanism, d.unusable = login.New(renewed, cmp.Or(settings.Timeout, defaultTimeout)/3)
		d.outdated = func() bool { return latest() != d }
		return d
	})
	return latest, latest().unusable
}
