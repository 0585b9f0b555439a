package entity

import (
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/state"
)

// IsProcessorTopic reports whether a topic is the changelog or repartition topic of a processor that
// exists, or is being created or deleted.
func (s *Self) IsProcessorTopic(topic string) bool {
	return message.IsProcessorTopic(topic) &&
		journal.Fold(s.Journal(), func(all *state.State) bool { return all.IsProcessorTopic(s.Subject.Environment, topic) })
}

// RequireOnRecords is the caller's own, but closes a processor's internal topics to everybody:
// no data policy can find its fields in them.
func (s *Self) RequireOnRecords(caller message.Caller, topic string, p message.Permission) error {
	if err := caller.RequireOnRecords(topic, p); err != nil {
		return err
	} else if s.IsProcessorTopic(topic) {
		return message.Forbidden.Errorf("topic %q is a processor's own, and its records are for its runners alone", topic)
	}
	return nil
}

// ProcessorOfGroup finds the processor that works in a consumer group, unless it is being deleted.
func (s *Self) ProcessorOfGroup(id string) (state.Processor, bool) {
	found := Slice(s, func(e state.Environment) state.Processor {
		for _, p := range e.Processors {
			if p.Layout.Group == id && !p.Deleting {
				return p
			}
		}
		return state.Processor{}
	})
	return found, found.ID != ""
}
