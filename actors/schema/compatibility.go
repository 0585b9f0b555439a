package schema

import (
	"context"
	"slices"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

var levels = []string{"NONE", "BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE"}

// setCompatibility journals nothing if the level is set already. It belongs in a turn.
func (s *schemas) setCompatibility(ctx context.Context, m *message.SetCompatibility) (none message.Reply, err error) {
	intended := &event.Compatibility{Level: strings.ToUpper(strings.TrimSpace(m.Level)), Global: m.Subject == nil}
	if !slices.Contains(levels, intended.Level) {
		return none, message.Invalid.Errorf("compatibility is %.80q, and must be one of %s", m.Level, strings.Join(levels, ", "))
	}
	subject := event.GlobalSubject
	if m.Subject != nil {
		subject = *m.Subject
	}
	self, err := s.settled(ctx, subject)
	if err != nil {
		return none, err
	}
	reply := message.ReplyOf(map[string]string{"compatibility": intended.Level})
	level, err := s.Registry.Compatibility(ctx, m.Subject)
	if m.DryRun {
		reply = message.ReplyOf(message.CompatibilityPlan{DryRun: true, Changes: level != intended.Level, Before: level, After: intended.Level})
	}
	if err != nil || level == intended.Level || m.DryRun {
		return reply, err
	}
	var before *event.Compatibility
	if level != "" {
		before = &event.Compatibility{Level: level, Global: intended.Global}
	}
	_, err = perform(ctx, self, m.Caller.User, s.levelSetting(subject), before, intended, func(ctx context.Context) (message.Reply, error) {
		return s.Registry.SetCompatibility(ctx, m.Subject, intended.Level)
	})
	return reply, err
}

func (s *schemas) levelSetting(subject string) entity.Operation[event.Compatibility] {
	return operation(event.SetCompatibility, func(ctx context.Context, request event.Request[event.Compatibility]) (event.Outcome, *event.Compatibility, error) {
		whose := &subject
		if request.Intended.Global {
			whose = nil
		}
		level, err := s.Registry.Compatibility(ctx, whose)
		return succeededIf(level == request.Intended.Level), request.Intended, err
	})
}
