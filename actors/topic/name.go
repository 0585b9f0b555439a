package topic

import (
	"strings"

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
