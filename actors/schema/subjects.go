package schema

import (
	"cmp"
	"context"
	"slices"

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
			return s.readAs(ctx, m.Caller, upstream.Request{Path: m.Path, Query: m.Query})
		})
	case *message.ListSubjects:
		read(s, m, &m.Call, func(ctx context.Context) (map[string]message.Notes, error) { return s.subjects(ctx, m.Caller) })
	case *message.DescribeSubjects:
		read(s, m, &m.Call, func(ctx context.Context) ([]message.SubjectView, error) {
			return registry.Each(ctx, visibleSubjects(m.Caller, m.Names), func(ctx context.Context, name string) (message.SubjectView, error) {
				return s.subject(ctx, m.Caller, name)
			})
		})
	case *message.GetSubject:
		read(s, m, &m.Call, func(ctx context.Context) (message.SubjectView, error) { return s.subjectInFull(ctx, m.Caller, m.Name) })
	case *message.RegisterSchema:
		s.changeRegistry(m, &m.Call, m.Subject, m.DryRun, func(ctx context.Context) (message.Reply, error) {
			for _, reference := range m.Schema.References {
				if err := requireSubject(m.Caller, reference.Subject); err != nil {
					return message.Reply{}, err
				}
			}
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
		subject := *cmp.Or(m.Subject, new(event.GlobalSubject))
		s.changeRegistry(m, &m.Call, subject, m.DryRun, func(ctx context.Context) (message.Reply, error) { return s.setCompatibility(ctx, m) })
	default:
		entity.Unexpected(m)
	}
}

func read[T any](s *schemas, asked message.Asked, call *message.Call[T], work func(context.Context) (T, error)) {
	if allowed(asked, call.Caller.Require(message.ViewSchemaRegistry)) {
		entity.Go(s.self, asked, work, call.Answer)
	}
}

func (s *schemas) changeRegistry(asked message.Asked, call *message.Call[message.Reply], subject string, dryRun bool, work func(context.Context) (message.Reply, error)) {
	if !allowed(asked, cmp.Or(call.Caller.Require(message.ManageSchemaRegistry), requireSubject(call.Caller, subject), s.self.WritableUnless(dryRun))) {
		return
	}
	entity.Turn(s.self, asked, work, func(reply message.Reply, err error) {
		if topic := message.SubjectTopic(subject); topic != subject && err == nil {
			delete(s.findings, topic)
		}
		call.Answer(reply, withoutReferrers(call.Caller, err))
		s.settleSoon()
	})
}

func noSuchSubject(name string) error {
	return message.NotFound.Errorf("subject %q does not exist", name)
}

func (s *schemas) subjects(ctx context.Context, caller message.Caller) (map[string]message.Notes, error) {
	if s.Registry == nil {
		return nil, nil
	}
	names, err := s.Registry.AllSubjects(ctx)
	all := make(map[string]message.Notes, len(names))
	for _, name := range visibleSubjects(caller, names) {
		all[name] = s.notes(event.SubjectNotesPrefix + name)
	}
	return all, err
}

func (s *schemas) subject(ctx context.Context, caller message.Caller, name string) (message.SubjectView, error) {
	latest, err := s.Registry.Latest(ctx, name)
	if message.KindOf(err) == message.Invalid && s.Registry != nil { // no subject can be asked for by this name
		return message.SubjectView{}, noSuchSubject(name)
	} else if err != nil {
		return message.SubjectView{}, err
	}
	level, err := s.Registry.Compatibility(ctx, &name)
	return message.SubjectView{Name: name, Latest: viewFor(caller, latest), Compatibility: level, Notes: s.notes(event.SubjectNotesPrefix + name)}, err
}

func (s *schemas) subjectInFull(ctx context.Context, caller message.Caller, name string) (message.SubjectView, error) {
	if err := requireSubject(caller, name); err != nil {
		return message.SubjectView{}, err
	}
	view, err := s.subject(ctx, caller, name)
	if err != nil {
		return view, err
	}
	history, err := s.Registry.History(ctx, name, false)
	for _, version := range history {
		view.Versions = append(view.Versions, viewFor(caller, version))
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
