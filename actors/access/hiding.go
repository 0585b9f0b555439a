package access

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// hideOlder settles on a seq, so that a time in the future hides nothing that is yet to happen.
func hideOlder(ctx context.Context, self *entity.Self, m *message.HideOlder) error {
	hidden, needs := event.AuditEntriesHidden, message.ManageKafkaSettings
	if m.List == message.AlertList {
		hidden, needs = event.AlertEventsHidden, message.ManageAlertRules
	}
	// The list is one for all its readers, so nobody takes off it what they cannot see.
	if err := m.Caller.In(m.Environment).Require(needs | message.ShowTopic | message.ViewConnectors); err != nil {
		return err
	}
	last, err := self.Journal().At(ctx, journal.Point{Last: m.Before.Add(-time.Nanosecond)})
	if err != nil && !errors.Is(err, journal.ErrNoSuchPoint) {
		return message.Unavailable.Errorf("read the journal: %w", err)
	}
	return self.Record(hidden.New(event.ListSubject(m.Environment, string(m.List)), m.Caller.User, event.Hiding{Before: m.Before.UTC(), Through: last.Seq}))
}
