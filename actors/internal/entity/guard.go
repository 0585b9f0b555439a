package entity

import "loupe/actors/message"

// Guard is what an environment's settings forbid, whoever asks. The zero Guard forbids only
// the loss of internal topics.
type Guard struct {
	ReadOnly  bool
	Protected []string // names of topics, in which * is any text
}

// Writable refuses changes to the outside world in a read-only environment. Perform consults it,
// and so must whatever writes by other means.
func (s *Self) Writable() error {
	if s.guard.ReadOnly {
		return message.Forbidden.Errorf("environment %q is read-only (readOnly)", s.Subject.Environment)
	}
	return nil
}

// WritableUnless is Writable for a change that may be a dry run, which any environment allows.
func (s *Self) WritableUnless(dryRun bool) error {
	if dryRun {
		return nil
	}
	return s.Writable()
}

// Erasable refuses the deletion of a topic, or of any of its records, if it is internal or
// protected. flagged says that Kafka calls it internal.
func (s *Self) Erasable(topic string, flagged bool) error {
	if flagged || message.IsInternalTopic(topic) || s.IsProcessorTopic(topic) {
		return message.Forbidden.Errorf("topic %q is internal, so neither it nor its records can be deleted", topic)
	} else if message.AnyMatches(s.guard.Protected, topic) {
		return message.Forbidden.Errorf("topic %q is protected (protectedTopics), so neither it nor its records can be deleted", topic)
	}
	return nil
}
