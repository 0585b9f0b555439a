package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

const (
	subjectsRoute = "/api/proxy-sr/subjects"
	versionsRoute = subjectsRoute + "/%s/versions"
)

// subject is one with its history, or else the registry's own level.
type subject struct {
	document.Place
	Subject       string          `json:"subject,omitempty"`
	Global        bool            `json:"global,omitempty"`
	Compatibility string          `json:"compatibility,omitempty"`
	Versions      []schemaVersion `json:"versions,omitempty"`
}

type schemaVersion struct {
	document.Place
	Version    document.Whole `json:"version,omitempty"`
	SchemaType string         `json:"schemaType,omitempty"`
	Schema     string         `json:"schema" required:""`
	References []reference    `json:"references,omitempty"`
	Metadata   jsonText       `json:"metadata,omitempty"`
	RuleSet    jsonText       `json:"ruleSet,omitempty"`
}

type reference struct {
	Name    string         `json:"name" required:""`
	Subject string         `json:"subject" required:""`
	Version document.Whole `json:"version" required:""`
}

// jsonText is JSON in the API, and a string that holds it in a file.
type jsonText string

func (t *jsonText) Set(text string) error {
	if *t = jsonText(text); !json.Valid([]byte(text)) {
		return errors.New("must be JSON")
	}
	return nil
}

func (t *jsonText) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*t = jsonText(data)
	}
	return nil
}

func (s subject) title() string {
	if s.Global {
		return "the registry's compatibility"
	}
	return fmt.Sprintf("subject %q", s.Subject)
}

func (s subject) file() []string {
	if s.Global {
		return []string{"global"}
	}
	return []string{"subjects", s.Subject}
}

func (s subject) levelRoute() string {
	if s.Global {
		return "/api/proxy-sr/config"
	}
	return route("/api/proxy-sr/config/%s", s.Subject)
}

// level is empty for a subject that has none of its own.
func (s subject) level(ctx context.Context, on *server) (string, error) {
	config, err := client.Get[struct{ CompatibilityLevel string }](ctx, on.Client, s.levelRoute())
	if client.Status(err) == http.StatusNotFound {
		err = nil
	}
	return config.CompatibilityLevel, err
}

func (s subject) setting(level string) request {
	return newRequest(http.MethodPut, s.levelRoute(), map[string]string{"compatibility": level})
}

func (s subject) unchecked() bool {
	return strings.EqualFold(strings.TrimSpace(s.Compatibility), "NONE")
}

func subjectNames(ctx context.Context, s *server) ([]string, error) {
	if registries, err := s.connections(ctx, "SchemaRegistry"); err != nil || registries == nil {
		return nil, cmp.Or(err, fmt.Errorf("they need a schema registry, and %w", errAbsent))
	}
	return client.Get[[]string](ctx, s.Client, subjectsRoute)
}

func listSubjects(ctx context.Context, s *server) ([]subject, error) {
	names, err := subjectNames(ctx, s)
	if err != nil {
		return nil, err
	}
	all := []subject{{Global: true}}
	for _, name := range names {
		versions, err := listVersions(ctx, s, name)
		if err != nil {
			return nil, fmt.Errorf("subject %q: %w", name, err)
		}
		all = append(all, subject{Subject: name, Versions: versions})
	}
	for i := range all {
		if all[i].Compatibility, err = all[i].level(ctx, s); err != nil {
			return nil, fmt.Errorf("%s: %w", all[i].title(), err)
		}
	}
	return all, nil
}

func listVersions(ctx context.Context, s *server, name string) (versions []schemaVersion, _ error) {
	numbers, err := client.Get[[]int64](ctx, s.Client, route(versionsRoute, name))
	for _, number := range slices.Sorted(slices.Values(numbers)) {
		v, err := client.Get[schemaVersion](ctx, s.Client, route(versionsRoute+"/%s", name, fmt.Sprint(number)))
		if err != nil {
			return nil, err
		}
		v.SchemaType = cmp.Or(v.SchemaType, "AVRO")
		versions = append(versions, v)
	}
	return versions, err
}
