package schema

import (
	"context"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// keepsMasks refuses a change of declaration through which masked fields would get other names.
func (s *schemas) keepsMasks(ctx context.Context, caller message.Caller, topic string, wanted event.Formats) error {
	declared := s.declaredOrNone(topic)
	oldKey, oldValue := entity.FormatSpecs(topic, declared)
	key, value := entity.FormatSpecs(topic, wanted)
	for _, change := range [][2]serde.Spec{{oldKey, key}, {oldValue, value}} {
		if err := s.Formats.CheckRedeclaring(ctx, change[0], change[1]); err != nil {
			return err
		} else if s.Formats.Uncovers(change[0], change[1]) && !caller.Everywhere().Can(message.ManageDataPolicies) && s.mayHoldRecords(ctx, topic) {
			return message.Forbidden.Errorf("a data policy masks fields of topic %q, so declaring a schema for its records needs the permission ManageDataPolicies", topic)
		}
	}
	return nil
}

// mayHoldRecords is false only for a topic that is known to be empty or missing.
func (s *schemas) mayHoldRecords(ctx context.Context, topic string) bool {
	opened, err := s.open(ctx, topic)
	if err != nil {
		return message.KindOf(err) != message.NotFound
	}
	taken, err := takeSample(ctx, opened)
	return err != nil || len(taken.keys)+len(taken.values) > 0
}
