package schema

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (s *schemas) receiveForRegistry(msg any) {
	switch m := msg.(type) {
	case *message.ReadRegistry:
		read(s, m, &m.Call, func(ctx context.Context) (message.Reply, error) {
			return s.Registry.Read(ctx, upstream.Request{Path: m.Path, Query: m.Query})
		})
	case *message.ListSubjects:
		read(s, m, &m.Call, s.subjects)
	case *message.DescribeSubjects:
		read(s, m, &m.Call, func(ctx context.Context) ([]message.SubjectView, error) {
			return registry.Each(ctx, m.Names, s.subject)
		})
	case *message.GetSubject:
		read(s, m, &m.Call, func(ctx context.Context) (message.SubjectView, error) { return s.subjectInFull(ctx, m.Name) })
	case *message.RegisterSchema:
		s.changeRegistry(m, &m.Call, m.Subject, m.DryRun, func(ctx context.Context) (message.Reply, error) {
			if m.DryRun {
				return s.planRegistration(ctx, m.Subject, m.Schema)
			}
			return s.register(ctx, m.Caller.User, m.Subject, m.Schema)
		})
	case *message.DeleteSchemas:
		s.changeRegistry(m, &m.Call, m.Subject, false, func(ctx context.Context) (message.Reply, error) {
			if m.Version == nil {
				return s.deleteSubject(ctx, m)
			}
			return s.deleteVersion(ctx, m)
		})
	case *message.SetCompatibility:
		s.changeRegistry(m, &m.Call, "", m.DryRun, func(ctx context.Context) (message.Reply, error) { return s.setCompatibility(ctx, m) })
	default:
		entity.Unexpected(m)
	}
}

func read[T any](s *schemas, asked message.Asked, call *message.Call[T], work func(context.Context) (T, error)) {
	if allowed(asked, call.Caller.Require(message.ViewSchemaRegistry)) {
		entity.Go(s.self, asked, work, call.Answer)
	}
}

// changeRegistry is given the subject whose schemas may change, if there is one.
func (s *schemas) changeRegistry(asked message.Asked, call *message.Call[message.Reply], subject string, dryRun bool, work func(context.Context) (message.Reply, error)) {
	if !allowed(asked, cmp.Or(call.Caller.Require(message.ManageSchemaRegistry), s.self.WritableUnless(dryRun))) {
		return
	}
	entity.Turn(s.self, asked, work, func(reply message.Reply, err error) {
		for _, suffix := range []string{"-key", "-value"} {
			if topic, serves := strings.CutSuffix(subject, suffix); serves && err == nil {
				delete(s.findings, topic)
			}
		}
		call.Answer(reply, err)
		s.settleSoon()
	})
}

func noSuchSubject(name string) error {
	return message.NotFound.Errorf("subject %q does not exist", name)
}

func (s *schemas) subjects(ctx context.Context) (map[string]message.Notes, error) {
	if s.Registry == nil {
		return nil, nil
	}
	names, err := s.Registry.AllSubjects(ctx)
	all := make(map[string]message.Notes, len(names))
	for _, name := range names {
		all[name] = s.notes(event.SubjectNotesPrefix + name)
	}
	return all, err
}

func (s *schemas) subject(ctx context.Context, name string) (message.SubjectView, error) {
	latest, err := s.Registry.Latest(ctx, name)
	if message.KindOf(err) == message.Invalid && s.Registry != nil { // no subject can be asked for by this name
		return message.SubjectView{}, noSuchSubject(name)
	} else if err != nil {
		return message.SubjectView{}, err
	}
	level, err := s.Registry.Compatibility(ctx, &name)
	return message.SubjectView{Name: name, Latest: viewOf(latest), Compatibility: level, Notes: s.notes(event.SubjectNotesPrefix + name)}, err
}

func (s *schemas) subjectInFull(ctx context.Context, name string) (message.SubjectView, error) {
	view, err := s.subject(ctx, name)
	if err != nil {
		return view, err
	}
	history, err := s.Registry.History(ctx, name, false)
	for _, version := range history {
		view.Versions = append(view.Versions, viewOf(version))
	}
	slices.SortFunc(view.Versions, func(a, b message.VersionView) int { return a.Version - b.Version })
	return view, err
}

func viewOf(version registry.Version) message.VersionView {
	view := message.VersionView{ID: version.ID, Version: version.Version, Type: version.Type.String(), Schema: version.Schema.Schema}
	for _, reference := range version.References {
		view.References = append(view.References, event.SchemaReference(reference))
	}
	return view
}
