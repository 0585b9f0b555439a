package schema

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// settlePause lets a call that timed out end, and a registry that is down come back.
const settlePause = 3 * time.Second

var schemaTypes = map[serde.Format]sr.SchemaType{serde.Avro: registry.Avro, serde.Protobuf: registry.Protobuf, serde.JSONSchema: registry.JSONSchema}

func formatOf(schema registry.Schema) serde.Format {
	for format, t := range schemaTypes {
		if t == schema.Type {
			return format
		}
	}
	return serde.Bytes
}

func schemaOf(spec serde.Spec) registry.Schema {
	return registry.Schema{Type: schemaTypes[spec.Format], Schema: spec.Schema}
}

func journalled(version registry.Version) *event.Schema {
	return &event.Schema{Type: string(formatOf(version.Schema)), Schema: version.Schema.Schema, ID: version.ID, Version: version.Version}
}

func toRegister(m *message.DeclareFormats, wanted event.Formats) []serde.Spec {
	key, value := entity.FormatSpecs(m.Topic, wanted)
	return slices.DeleteFunc([]serde.Spec{key, value}, func(spec serde.Spec) bool {
		return !m.Register || !spec.Format.Registered() || spec.Schema == ""
	})
}

// checkRegistrable allows a schema that the subject has already, however old its version.
func (s *schemas) checkRegistrable(ctx context.Context, spec serde.Spec) error {
	if _, err := s.Registry.Find(ctx, spec.Subject(), schemaOf(spec)); !errors.Is(err, message.NotFound) {
		return err
	}
	return s.Registry.CheckCompatible(ctx, spec.Subject(), schemaOf(spec))
}

// register journals nothing if the subject has the schema already. It belongs in a turn.
func (s *schemas) register(ctx context.Context, user string, spec serde.Spec) error {
	subject := spec.Subject()
	self, operation := s.self.About(event.SchemaSubject(s.Environment, subject, spec.Topic)), s.registration(subject)
	if err := entity.Settle(ctx, self, operation); err != nil {
		return err
	}
	if _, err := s.Registry.Find(ctx, subject, schemaOf(spec)); !errors.Is(err, message.NotFound) {
		return err
	}
	var before *event.Schema
	if newest, err := s.Registry.Latest(ctx, subject); err == nil {
		before = journalled(newest)
	} else if !errors.Is(err, message.NotFound) {
		return err
	}
	intended := &event.Schema{Type: string(spec.Format), Schema: spec.Schema}
	return operation.Perform(ctx, self, user, before, intended, func(ctx context.Context) error {
		if _, err := s.Registry.Register(ctx, subject, schemaOf(spec)); err != nil {
			return registryError{err}
		}
		return nil
	})
}

// registryError tells Perform whether the registry said no, or only failed to say yes.
type registryError struct{ error }

func (e registryError) Unwrap() error { return e.error }

func (e registryError) Refused() bool {
	return slices.Contains([]message.Kind{message.Invalid, message.Conflict, message.NotFound}, message.KindOf(e.error))
}

func (s *schemas) registration(subject string) entity.Operation[event.Schema] {
	type finding = entity.Finding[event.Schema]
	return entity.Operation[event.Schema]{Action: event.RegisterSchema, Look: func(ctx context.Context, request event.Request[event.Schema]) (finding, error) {
		found, err := s.Registry.Find(ctx, subject, schemaOf(serde.Spec{Format: serde.Format(request.Intended.Type), Schema: request.Intended.Schema}))
		switch {
		case err == nil:
			return finding{Outcome: event.Succeeded, After: journalled(found)}, nil
		case errors.Is(err, registry.ErrNone): // it has been taken out of the configuration
			return finding{Outcome: event.Unknown}, nil
		case registryError{err}.Refused():
			return finding{Outcome: event.Failed}, nil
		}
		return finding{}, err
	}}
}

func (s *schemas) openRequests() []event.Event {
	return s.self.OpenInEnvironment(func(e event.Event) bool { return e.Type == event.RegisterSchema.Requested.Name })
}

// settle finds the outcome of registrations that a crash or a time-out left open, and tries
// again until it has them all.
func (s *schemas) settle() {
	if s.settling = len(s.openRequests()) > 0; !s.settling {
		return
	}
	entity.Turn(s.self, nil, func(ctx context.Context) (message.Done, error) {
		for _, open := range s.openRequests() {
			if err := entity.Settle(ctx, s.self.About(open.Subject()), s.registration(open.Name())); err != nil {
				return message.Done{}, err
			}
		}
		return message.Done{}, nil
	}, func(message.Done, error) {
		s.settling = false
		s.settleSoon()
	})
}

func (s *schemas) settleSoon() {
	if !s.settling && len(s.openRequests()) > 0 {
		s.settling = true
		s.self.After(settlePause, s.settle)
	}
}
