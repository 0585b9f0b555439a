package session

import (
	"cmp"
	"context"
	"unicode/utf8"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (a *agent) publish(ctx context.Context, m *message.Publish) error {
	if err := cmp.Or(a.sessions.RequireOnRecords(a.caller, m.Topic, message.InsertData), a.sessions.Writable()); err != nil {
		return err
	}
	var draft produce.Draft
	for part, text := range map[*produce.Part]*string{&draft.Key: m.Key, &draft.Value: m.Value} {
		if text != nil && !utf8.ValidString(*text) {
			return message.Invalid.Errorf("the key and the value must be valid UTF-8")
		} else if text != nil {
			part.Value = value.Text(*text)
		}
	}
	target, err := a.target(ctx, m.Topic, serde.Detect, serde.Detect)
	if err != nil {
		return err
	}
	record, err := target.Encode(ctx, &draft)
	if err == nil && record.Value == nil {
		err = a.tombstoneRefusal(m.Topic, target)
	}
	if err == nil {
		_, err = a.writeAll(ctx, event.InsertRecords, m.Topic, target, []kafka.Record{record})
	}
	return err
}
