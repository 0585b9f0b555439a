package registry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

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

const maxReason = 2000 // characters of the registry's own explanation

// ByID returns the schema that a record's prefix names.
func (c *Client) ByID(ctx context.Context, id int) (Schema, error) {
	return ask[Schema](ctx, c, fmt.Sprintf("get schema %d", id), at(nil, "schemas", "ids", strconv.Itoa(id)))
}

// ByGUID returns the schema that a record's header names.
func (c *Client) ByGUID(ctx context.Context, guid uuid.UUID) (Schema, error) {
	return ask[Schema](ctx, c, "get schema "+guid.String(), at(nil, "schemas", "guids", guid.String()))
}

// Version returns one version of a subject, even after a soft delete, since records outlive that.
func (c *Client) Version(ctx context.Context, subject string, version int) (Version, error) {
	return c.VersionOf(ctx, subject, message.SchemaVersion(version), true)
}

// Latest returns a subject's newest version.
func (c *Client) Latest(ctx context.Context, subject string) (Version, error) {
	return ask[Version](ctx, c, fmt.Sprintf("get subject %q", subject), at(nil, "subjects", subject, "versions", "latest"))
}

// VersionOf returns one version of a subject. With deleted, a soft delete does not hide it.
func (c *Client) VersionOf(ctx context.Context, subject string, version message.SchemaVersion, deleted bool) (Version, error) {
	return ask[Version](ctx, c, fmt.Sprintf("get version %s of subject %q", version, subject),
		at(flag("deleted", deleted), "subjects", subject, "versions", version.String()))
}

// Find is Lookup for a schema that needs no other.
func (c *Client) Find(ctx context.Context, subject string, schema Schema) (Version, error) {
	return c.Lookup(ctx, subject, message.NewSchema{Schema: schema.Schema, Type: schema.Type.String()})
}

// Lookup returns the version of a subject that has this schema.
func (c *Client) Lookup(ctx context.Context, subject string, schema message.NewSchema) (Version, error) {
	schema.ID, schema.Version = 0, 0
	return ask[Version](ctx, c, fmt.Sprintf("find the schema in subject %q", subject), posting(schema, "subjects", subject))
}

// CheckCompatible returns a Conflict, with the registry's reasons, if schema cannot follow the
// versions that the subject's level covers. Anything can begin a new subject.
func (c *Client) CheckCompatible(ctx context.Context, subject string, schema message.NewSchema) error {
	request := posting(schema, "compatibility", "subjects", subject, "versions")
	check := func() (sr.CheckCompatibilityResult, error) {
		return ask[sr.CheckCompatibilityResult](ctx, c, fmt.Sprintf("check a schema against subject %q", subject), request)
	}
	result, err := check()
	if errors.Is(err, ErrNoRoute) { // older registries compare with one version only
		request.Path = append(request.Path, "latest")
		result, err = check()
	}
	if message.KindOf(err) == message.NotFound {
		return nil
	} else if err != nil || result.Is {
		return err
	}
	// Asked for reasons at once, the registry would call a schema that it cannot parse incompatible.
	request.Query = url.Values{"verbose": {"true"}, "normalize": {strconv.FormatBool(schema.Normalize)}}
	result, _ = check() // the verdict stands without them
	return message.Conflict.Errorf("the schema is incompatible with subject %q: %.*s", subject, maxReason, fmt.Sprint(result.Messages))
}

// Subjects returns the subjects that hold a schema, or held it before a soft delete.
func (c *Client) Subjects(ctx context.Context, id int) ([]string, error) {
	return ask[[]string](ctx, c, fmt.Sprintf("get the subjects of schema %d", id), at(flag("deleted", true), "schemas", "ids", strconv.Itoa(id), "subjects"))
}

// AllSubjects returns the subjects that are not deleted.
func (c *Client) AllSubjects(ctx context.Context) ([]string, error) {
	return ask[[]string](ctx, c, "list the subjects", at(nil, "subjects"))
}

// Numbers returns the numbers of a subject's versions. With deleted, a soft delete hides none.
func (c *Client) Numbers(ctx context.Context, subject string, deleted bool) ([]int, error) {
	return ask[[]int](ctx, c, fmt.Sprintf("get the versions of subject %q", subject), at(flag("deleted", deleted), "subjects", subject, "versions"))
}

// Versions returns all that a subject holds, or held before a soft delete.
func (c *Client) Versions(ctx context.Context, subject string) ([]Version, error) {
	return c.History(ctx, subject, true)
}

// History returns a subject's versions. With deleted, a soft delete hides none.
func (c *Client) History(ctx context.Context, subject string, deleted bool) ([]Version, error) {
	numbers, err := c.Numbers(ctx, subject, deleted)
	if err != nil {
		return nil, err
	}
	return Each(ctx, numbers, func(ctx context.Context, number int) (Version, error) { return c.Version(ctx, subject, number) })
}

// Compatibility returns a subject's own level, or "" if it has none. For nil, it returns the
// registry's.
func (c *Client) Compatibility(ctx context.Context, subject *string) (string, error) {
	config, err := ask[struct{ CompatibilityLevel string }](ctx, c, "get the compatibility level", at(nil, configPath(subject)...))
	if errors.Is(err, message.NotFound) {
		return "", nil
	}
	return config.CompatibilityLevel, err
}

func configPath(subject *string) []string {
	if subject == nil {
		return []string{"config"}
	}
	return []string{"config", *subject}
}
