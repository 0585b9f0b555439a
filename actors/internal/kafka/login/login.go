// Package login has the SASL mechanisms with which Loupe logs in to Kafka. No error of its
// making holds a secret.
package login

import (
	"fmt"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"loupe/actors/message"
)

// Explainer is a sasl.StateMachine that wants to hear of a broker's refusal.
type Explainer interface {
	// Explain returns the broker's reason without any secret that it quotes.
	Explain(reason string) string
}

// New returns the mechanism that the settings ask for, or nil for none. It calls nobody yet.
// patience bounds each later wait for a token or for AWS credentials.
func New(settings message.KafkaSettings, patience time.Duration) (sasl.Mechanism, error) {
	switch s := settings.SASL; s.Mechanism {
	case "":
		return nil, nil
	case message.SASLPlain:
		return plain.Mechanism{Username: s.Username, Password: string(s.Password)}, nil
	case message.SASLScramSHA256:
		return scram.Mechanism(scram.SHA256, s.Username, string(s.Password))
	case message.SASLScramSHA512:
		return scram.Mechanism(scram.SHA512, s.Username, string(s.Password))
	case message.SASLOAuthBearer:
		return newBearer(s.OAuth, patience), nil
	case message.SASLAWSMSKIAM:
		return newIAM(s.AWS, settings.Brokers, patience)
	}
	return nil, fmt.Errorf("unknown SASL mechanism %q", settings.SASL.Mechanism)
}

func hide(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, message.Secret(secret).String())
		}
	}
	return text
}
