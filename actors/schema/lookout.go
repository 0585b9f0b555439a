package schema

import (
	"cmp"
	"context"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/journal/event"
	"loupe/journal/state"
)

// lookoutSpec describes the actor that journals what others do to the registry.
func lookoutSpec(config Config) entity.Spec {
	reader := &surveyor{registry: config.Registry}
	return entity.Lookout[state.Subject]{
		Scope: event.SchemaScope, Every: entity.SlowSweeps * config.PollInterval, Recheck: config.PollInterval,
		Known: func(e state.Environment) map[string]state.Subject { return e.Subjects },
		Read:  reader.read,
		Aim: func(request event.Event) *entity.Target[state.Subject] {
			if request.Type != event.RegisterSchema.Requested.Name {
				return nil
			}
			action := event.ActionOf(request)
			deletion := action != event.RegisterSchema.Name && action != event.SetCompatibility.Name
			return &entity.Target[state.Subject]{Key: request.Name(), Read: func(ctx context.Context, known *state.Subject) (*state.Subject, error) {
				before := *cmp.Or(known, &state.Subject{})
				held, err := reader.subject(ctx, request.Name(), before)
				if deletion && len(held.Versions) == 0 { // some registries drop the level too, and some keep it
					held.Compatibility = before.Compatibility
				}
				return ifHeld(held), err
			}}
		},
		Same: func(a, b state.Subject) bool {
			return a.Compatibility == b.Compatibility && slices.EqualFunc(a.Versions, b.Versions, sameVersion)
		},
		Subject: func(name string, _ event.Change[state.Subject]) event.Subject {
			return event.SchemaSubject(config.Environment, name)
		},
		Baselined: event.SubjectBaselined,
		Changed:   outsideChanges,
	}.Spec(config.Environment)
}

func sameVersion(a, b event.Schema) bool { return a.Version == b.Version && a.ID == b.ID }

func ifHeld(subject state.Subject) *state.Subject {
	if len(subject.Versions) == 0 && subject.Compatibility == "" {
		return nil
	}
	return &subject
}

// lacking returns the versions that others does not have.
func lacking(others, versions []event.Schema) []event.Schema {
	return slices.DeleteFunc(slices.Clone(versions), func(v event.Schema) bool {
		return slices.ContainsFunc(others, func(other event.Schema) bool { return sameVersion(v, other) })
	})
}

// outsideChanges has the shapes of Loupe's own changes: deletions, registrations, and then the level.
func outsideChanges(subject event.Subject, change event.Change[state.Subject]) (drafts []event.Draft) {
	held, after := *cmp.Or(change.Before, &state.Subject{}), *cmp.Or(change.After, &state.Subject{})
	baseline := func(found state.Subject) {
		drafts = append(drafts, event.SubjectBaselined.New(subject, event.Loupe, event.Change[state.Subject]{Before: ifHeld(held), After: ifHeld(found)}))
		held = found
	}
	if slices.ContainsFunc(held.Versions, unnumbered) {
		baseline(state.Subject{Versions: numbered(held.Versions, after.Versions), Compatibility: held.Compatibility})
	}

	if gone := lacking(after.Versions, held.Versions); len(gone) > 0 && len(gone) == len(held.Versions) {
		whole := &event.SubjectVersions{Versions: numbersOf(gone), Newest: gone[len(gone)-1], Compatibility: held.Compatibility}
		drafts = append(drafts, event.DeleteSubject.Succeeded.New(subject, event.External, event.Change[event.SubjectVersions]{Before: whole}))
	} else {
		for _, version := range gone {
			drafts = append(drafts, event.DeleteVersion.Succeeded.New(subject, event.External, event.Change[event.Schema]{Before: &version}))
		}
	}
	for i, version := range after.Versions {
		if added := lacking(held.Versions, []event.Schema{version}); len(added) > 0 {
			registration := event.Change[event.Schema]{After: &version}
			if i > 0 {
				registration.Before = &after.Versions[i-1]
			}
			drafts = append(drafts, event.RegisterSchema.Succeeded.New(subject, event.External, registration))
		}
	}

	global := subject.Stream == event.SchemaSubject("", event.GlobalSubject).Stream
	level := func(of state.Subject) *event.Compatibility {
		if of.Compatibility == "" {
			return nil
		}
		return &event.Compatibility{Level: of.Compatibility, Global: global}
	}
	switch from, to := level(held), level(after); {
	case held.Compatibility == after.Compatibility:
	case len(after.Versions) == 0 && (from == nil || to == nil):
		// The registry lists no subject without versions, and may have dropped the level itself.
		held.Versions = nil
		baseline(after)
	default:
		drafts = append(drafts, event.SetCompatibility.Succeeded.New(subject, event.External, event.Change[event.Compatibility]{Before: from, After: to}))
	}
	return drafts
}

func unnumbered(version event.Schema) bool { return version.Version == 0 }

// numbered replaces each version that Loupe registered, and could not read back, with the
// registry's: the new one with its text, or else the oldest new one, as the text may be respelt.
func numbered(held, seen []event.Schema) []event.Schema {
	known := slices.DeleteFunc(slices.Clone(held), unnumbered)
	for _, own := range held {
		added := slices.DeleteFunc(slices.Clone(seen), func(v event.Schema) bool { return slices.Contains(numbersOf(known), v.Version) })
		if unnumbered(own) && len(added) > 0 {
			known = append(known, added[max(0, slices.IndexFunc(added, func(v event.Schema) bool { return v.Schema == own.Schema }))])
		}
	}
	slices.SortFunc(known, func(a, b event.Schema) int { return cmp.Compare(a.Version, b.Version) })
	return known
}

func numbersOf(versions []event.Schema) (numbers []int) {
	for _, version := range versions {
		numbers = append(numbers, version.Version)
	}
	return numbers
}
