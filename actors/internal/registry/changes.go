package registry

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

// Register adds a schema to a subject. Like every change, it is sent at most once.
func (c *Client) Register(ctx context.Context, subject string, schema message.NewSchema) (message.Reply, error) {
	return c.write(ctx, posting(schema, "subjects", subject, "versions"))
}

// DeleteSubject deletes all of a subject's versions. A permanent delete must follow a soft one.
func (c *Client) DeleteSubject(ctx context.Context, subject string, permanent bool) (message.Reply, error) {
	return c.write(ctx, upstream.Request{Method: http.MethodDelete, Path: []string{"subjects", subject}, Query: flag("permanent", permanent)})
}

// DeleteVersion is DeleteSubject for one version.
func (c *Client) DeleteVersion(ctx context.Context, subject string, version int, permanent bool) (message.Reply, error) {
	path := []string{"subjects", subject, "versions", strconv.Itoa(version)}
	return c.write(ctx, upstream.Request{Method: http.MethodDelete, Path: path, Query: flag("permanent", permanent)})
}

// SetCompatibility sets a subject's level, or for nil the registry's.
func (c *Client) SetCompatibility(ctx context.Context, subject *string, level string) (message.Reply, error) {
	body, _ := json.Marshal(map[string]string{"compatibility": level}) // strings always encode
	return c.write(ctx, upstream.Request{Method: http.MethodPut, Path: configPath(subject), Body: body})
}

func posting(schema message.NewSchema, path ...string) upstream.Request {
	if schema.Type == Avro.String() {
		schema.Type = "" // older registries know no other, and refuse the field
	}
	body, _ := json.Marshal(schema) // its raw parts were decoded from JSON
	return upstream.Request{Method: http.MethodPost, Path: path, Query: flag("normalize", schema.Normalize), Body: body}
}
