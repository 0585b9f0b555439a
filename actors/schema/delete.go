package schema

import (
	"context"
	"errors"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// deleteVersion deletes by number, so that "latest" cannot come to mean another version than the
// journalled one. It belongs in a turn.
func (s *schemas) deleteVersion(ctx context.Context, m *message.DeleteSchemas) (none message.Reply, err error) {
	self, err := s.settled(ctx, m.Subject)
	if err != nil {
		return none, err
	}
	doomed, err := s.Registry.VersionOf(ctx, m.Subject, *m.Version, m.Permanent)
	if err != nil {
		return none, err
	}
	_, err = perform(ctx, self, m.Caller.User, s.versionDeletion(m.Subject, m.Permanent), journalled(doomed), nil, func(ctx context.Context) (message.Reply, error) {
		return s.Registry.DeleteVersion(ctx, m.Subject, doomed.Version, m.Permanent)
	})
	return message.ReplyOf(doomed.Version), err
}

func (s *schemas) versionDeletion(subject string, permanent bool) entity.Operation[event.Schema] {
	action := event.DeleteVersion
	if permanent {
		action = event.PurgeVersion
	}
	return operation(action, func(ctx context.Context, request event.Request[event.Schema]) (event.Outcome, *event.Schema, error) {
		outcome, err := s.gone(ctx, subject, permanent, request.Before.Version)
		return outcome, nil, err
	})
}

// deleteSubject belongs in a turn.
func (s *schemas) deleteSubject(ctx context.Context, m *message.DeleteSchemas) (none message.Reply, err error) {
	self, err := s.settled(ctx, m.Subject)
	if err != nil {
		return none, err
	}
	before, err := s.wholeSubject(ctx, m.Subject, m.Permanent)
	if err != nil {
		return none, err
	}
	reply, err := perform(ctx, self, m.Caller.User, s.subjectDeletion(m.Subject, m.Permanent), before, nil, func(ctx context.Context) (message.Reply, error) {
		return s.Registry.DeleteSubject(ctx, m.Subject, m.Permanent)
	})
	if reply.Status == 0 {
		reply = message.ReplyOf(before.Versions)
	}
	return reply, err
}

func (s *schemas) wholeSubject(ctx context.Context, subject string, deleted bool) (*event.SubjectVersions, error) {
	numbers, err := s.Registry.Numbers(ctx, subject, deleted)
	if err != nil {
		return nil, err
	} else if len(numbers) == 0 {
		return nil, noSuchSubject(subject)
	}
	newest, err := s.Registry.Version(ctx, subject, slices.Max(numbers))
	if err != nil {
		return nil, err
	}
	level, err := s.Registry.Compatibility(ctx, &subject)
	return &event.SubjectVersions{Versions: numbers, Newest: *journalled(newest), Compatibility: level}, err
}

func (s *schemas) subjectDeletion(subject string, permanent bool) entity.Operation[event.SubjectVersions] {
	action := event.DeleteSubject
	if permanent {
		action = event.PurgeSubject
	}
	return operation(action, func(ctx context.Context, request event.Request[event.SubjectVersions]) (event.Outcome, *event.SubjectVersions, error) {
		outcome, err := s.gone(ctx, subject, permanent, request.Before.Versions...)
		return outcome, nil, err
	})
}

// gone goes by the versions' numbers, since a producer may have begun the subject again.
func (s *schemas) gone(ctx context.Context, subject string, permanently bool, versions ...int) (event.Outcome, error) {
	left, err := s.Registry.Numbers(ctx, subject, permanently)
	if errors.Is(err, message.NotFound) {
		return event.Succeeded, nil
	}
	return succeededIf(!slices.ContainsFunc(left, func(version int) bool { return slices.Contains(versions, version) })), err
}
