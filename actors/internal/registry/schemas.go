package registry

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/sr"

	"loupe/actors/message"
)

type (
	// Schema is a schema's text, type and references.
	Schema = sr.Schema
	// Type is the language of a schema.
	Type = sr.SchemaType
	// Reference names a schema that another uses, at a pinned version.
	Reference = sr.SchemaReference
	// Version is a schema as a subject holds it.
	Version = sr.SubjectSchema
)

// The types of schema.
const (
	Avro       = sr.TypeAvro
	Protobuf   = sr.TypeProtobuf
	JSONSchema = sr.TypeJSON
)

const latest = -1

// ByID returns the schema that a record's prefix names.
func (c *Client) ByID(ctx context.Context, id int) (Schema, error) {
	return ask(ctx, c, fmt.Sprintf("get schema %d", id), func(api *sr.Client) (Schema, error) {
		return api.SchemaByID(ctx, id)
	})
}

// ByGUID returns the schema that a record's header names.
func (c *Client) ByGUID(ctx context.Context, guid uuid.UUID) (Schema, error) {
	return ask(ctx, c, "get schema "+guid.String(), func(api *sr.Client) (Schema, error) {
		found, err := api.SchemaByGUID(ctx, guid.String())
		return found.Schema, err
	})
}

// Version returns one version of a subject, even after a soft delete, since records outlive that.
func (c *Client) Version(ctx context.Context, subject string, version int) (Version, error) {
	return ask(ctx, c, fmt.Sprintf("get version %d of subject %q", version, subject), func(api *sr.Client) (Version, error) {
		return api.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), subject, version)
	})
}

// Latest returns a subject's newest version.
func (c *Client) Latest(ctx context.Context, subject string) (Version, error) {
	return ask(ctx, c, fmt.Sprintf("get subject %q", subject), func(api *sr.Client) (Version, error) {
		return api.SchemaByVersion(ctx, subject, latest)
	})
}

// Find returns the version of a subject that has this schema.
func (c *Client) Find(ctx context.Context, subject string, schema Schema) (Version, error) {
	return ask(ctx, c, fmt.Sprintf("find the schema in subject %q", subject), func(api *sr.Client) (Version, error) {
		return api.LookupSchema(ctx, subject, schema)
	})
}

// Register adds a schema to a subject, unless it is there already, and returns its id.
func (c *Client) Register(ctx context.Context, subject string, schema Schema) (id int, err error) {
	return ask(ctx, c, fmt.Sprintf("register a schema in subject %q", subject), func(api *sr.Client) (int, error) {
		return api.RegisterSchema(ctx, subject, schema, -1, -1) // the registry chooses id and version
	})
}

// CheckCompatible returns a Conflict, with the registry's reasons, if schema cannot follow the
// subject's newest version. Anything can begin a new subject.
func (c *Client) CheckCompatible(ctx context.Context, subject string, schema Schema) error {
	result, err := ask(ctx, c, fmt.Sprintf("check a schema against subject %q", subject), func(api *sr.Client) (sr.CheckCompatibilityResult, error) {
		return api.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), subject, latest, schema)
	})
	switch {
	case message.KindOf(err) == message.NotFound:
		return nil
	case err == nil && !result.Is:
		return message.Conflict.Errorf("the schema is incompatible with subject %q: %.*s", subject, maxReason, fmt.Sprint(result.Messages))
	}
	return err
}

// Subjects returns the subjects that hold a schema, or held it before a soft delete.
func (c *Client) Subjects(ctx context.Context, id int) ([]string, error) {
	return ask(ctx, c, fmt.Sprintf("get the subjects of schema %d", id), func(api *sr.Client) ([]string, error) {
		return api.SubjectsByID(sr.WithParams(ctx, sr.ShowDeleted), id)
	})
}

// Versions returns all that a subject holds, or held before a soft delete.
func (c *Client) Versions(ctx context.Context, subject string) ([]Version, error) {
	return ask(ctx, c, fmt.Sprintf("get the versions of subject %q", subject), func(api *sr.Client) ([]Version, error) {
		return api.Schemas(sr.WithParams(ctx, sr.ShowDeleted), subject)
	})
}
