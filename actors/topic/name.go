package topic

import (
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"loupe/actors/message"
)

const (
	maxNameLength  = 249
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
)

// checkName applies Kafka's own rules, so that a bad name never reaches the journal.
func checkName(name string) error {
	switch {
	case name == "":
		return message.Invalid.Errorf("the topic name is missing")
	case len(name) > maxNameLength:
		return message.Invalid.Errorf("the topic name is %d bytes long, and Kafka allows %d", len(name), maxNameLength)
	case name == "." || name == "..":
		return message.Invalid.Errorf("Kafka does not allow the topic name %q", name)
	}
	for _, r := range name {
		if !strings.ContainsRune(nameCharacters, r) {
			return message.Invalid.Errorf("the topic name %q holds %q; Kafka allows only ASCII letters, digits, '.', '_' and '-'", name, r)
		}
	}
	return nil
}

// collisionError leaves out Kafka's words, which name the other topic. It may be hidden from the
// caller, or from a reader of the journal.
type collisionError struct{ error }

func (e collisionError) Unwrap() error { return e.error }
func (collisionError) Error() string {
	return "Kafka answered INVALID_TOPIC_EXCEPTION: the name collides with another topic's, since Kafka takes . and _ as the same"
}

// withoutTwin relies on checkName, which leaves Kafka no other fault to find with a name.
func withoutTwin(err error) error {
	if errors.Is(err, kerr.InvalidTopicException) {
		return collisionError{err}
	}
	return err
}
