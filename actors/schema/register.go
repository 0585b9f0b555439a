package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

var schemaTypes = map[serde.Format]registry.Type{serde.Avro: registry.Avro, serde.Protobuf: registry.Protobuf, serde.JSONSchema: registry.JSONSchema}

func formatOf(schema registry.Schema) serde.Format {
	for format, t := range schemaTypes {
		if t == schema.Type {
			return format
		}
	}
	return serde.Bytes
}

func schemaOf(spec serde.Spec) message.NewSchema {
	return message.NewSchema{Type: schemaTypes[spec.Format.Inner()].String(), Schema: spec.Schema}
}

func journalled(version registry.Version) *event.Schema {
	view := viewOf(version)
	return &event.Schema{Type: string(formatOf(version.Schema)), Schema: view.Schema, References: view.References, ID: view.ID, Version: view.Version}
}

func toRegister(m *message.DeclareFormats, wanted event.Formats) []serde.Spec {
	key, value := entity.FormatSpecs(m.Topic, wanted)
	return slices.DeleteFunc([]serde.Spec{key, value}, func(spec serde.Spec) bool {
		return !m.Register || !spec.Format.Registered() || spec.Schema == ""
	})
}

// checkRegistrable allows a schema that the subject has already, however old its version.
func (s *schemas) checkRegistrable(ctx context.Context, spec serde.Spec) error {
	if _, err := s.Registry.Lookup(ctx, spec.Subject(), schemaOf(spec)); !errors.Is(err, message.NotFound) {
		return err
	}
	return s.Registry.CheckCompatible(ctx, spec.Subject(), schemaOf(spec))
}

// tidySchema returns a schema as it is to be sent, and as it is to be journalled.
func tidySchema(schema message.NewSchema) (message.NewSchema, *event.Schema, error) {
	var t registry.Type
	if t.UnmarshalText([]byte(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(schema.Type)), "_SCHEMA"))) != nil {
		return schema, nil, message.Invalid.Errorf("the schema's type is %.80q, and must be AVRO, PROTOBUF or JSON", schema.Type)
	}
	if schema.Type, schema.Schema = t.String(), strings.TrimPrefix(schema.Schema, "\ufeff"); strings.TrimSpace(schema.Schema) == "" {
		return schema, nil, message.Invalid.Errorf("schema is missing")
	}
	given := func(part []byte) bool { return len(part) > 0 && string(part) != "null" }
	return schema, &event.Schema{
		Type: string(formatOf(registry.Schema{Type: t})), Schema: schema.Schema, References: schema.References,
		Normalize: schema.Normalize, HasContract: given(schema.Metadata) || given(schema.RuleSet),
	}, nil
}

// register journals nothing if the subject has the schema already. It belongs in a turn.
func (s *schemas) register(ctx context.Context, user, subject string, schema message.NewSchema, topics ...string) (none message.Reply, err error) {
	schema, intended, err := tidySchema(schema)
	if err != nil {
		return none, err
	}
	self, err := s.settled(ctx, subject, topics...)
	if err != nil {
		return none, err
	}
	found, has, err := s.alreadyHas(ctx, subject, schema)
	if err != nil {
		return none, err
	} else if has {
		return idReply(found.ID), nil
	}
	var before *event.Schema
	if newest, err := s.Registry.Latest(ctx, subject); err == nil {
		before = journalled(newest)
	} else if !errors.Is(err, message.NotFound) {
		return none, err
	}
	reply, err := perform(ctx, self, user, s.registration(subject, &schema), before, intended, func(ctx context.Context) (message.Reply, error) {
		reply, err := s.Registry.Register(ctx, subject, schema)
		if rejection, ok := errors.AsType[*message.Rejection](err); ok && rejection.Status != 0 && intended.HasContract {
			withheld := *rejection // the caller still gets the registry's own body
			withheld.Reason = fmt.Sprintf("the registry answered with error %d; its text may quote the metadata or rules, and is left out", rejection.Code)
			err = &withheld
		}
		return reply, err
	})
	if err == nil && reply.Status == 0 {
		found, err = s.Registry.Lookup(ctx, subject, schema)
		reply = idReply(found.ID)
	}
	return reply, err
}

// alreadyHas looks for a version with the same text and, if one was asked for, the same id.
func (s *schemas) alreadyHas(ctx context.Context, subject string, asked message.NewSchema) (found registry.Version, has bool, err error) {
	found, err = s.Registry.Lookup(ctx, subject, asked)
	if errors.Is(err, message.NotFound) {
		return found, false, nil
	}
	return found, err == nil && (asked.ID <= 0 || asked.ID == found.ID), err
}

func (s *schemas) planRegistration(ctx context.Context, subject string, schema message.NewSchema) (none message.Reply, err error) {
	if schema, _, err = tidySchema(schema); err != nil {
		return none, err
	}
	if found, has, err := s.alreadyHas(ctx, subject, schema); err != nil {
		return none, err
	} else if has {
		return message.ReplyOf(message.SchemaPlan{DryRun: true, Registered: true, ID: found.ID, Version: found.Version}), nil
	}
	return message.ReplyOf(message.SchemaPlan{DryRun: true, Changes: true}), s.Registry.CheckCompatible(ctx, subject, schema)
}

func idReply(id int) message.Reply { return message.ReplyOf(map[string]int{"id": id}) }

// registration looks for the schema that was sent or, if that is nil, for the journal's copy.
func (s *schemas) registration(subject string, sent *message.NewSchema) entity.Operation[event.Schema] {
	return operation(event.RegisterSchema, func(ctx context.Context, request event.Request[event.Schema]) (event.Outcome, *event.Schema, error) {
		intended := request.Intended
		schema := schemaOf(serde.Spec{Format: serde.Format(intended.Type), Schema: intended.Schema})
		if schema.References, schema.Normalize = intended.References, intended.Normalize; sent != nil {
			schema = *sent
		} else if intended.HasContract {
			return event.Unknown, nil, nil
		}
		found, err := s.Registry.Lookup(ctx, subject, schema)
		if rejection, ok := errors.AsType[*message.Rejection](err); ok && rejection.Refused() {
			return event.Failed, nil, nil
		}
		return event.Succeeded, journalled(found), err
	})
}
