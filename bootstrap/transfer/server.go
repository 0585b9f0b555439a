package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"loupe/bootstrap/client"
)

// server is a running Loupe.
type server struct {
	*client.Client
	note   func(format string, args ...any) // tells the user something that is no fault
	routes map[string]map[string]operation  // by path, then by method; nil until the first dry run

	// What the import will have saved before it comes to those that name it, by folded name.
	plannedConnections map[string]*connectionBody
	plannedChannels    map[string]bool
	plannedGroups      map[string]bool
	plannedTopics      map[string]bool // by their exact names
}

func (j Job) server(c *client.Client) *server {
	return &server{
		Client: c, note: j.note, plannedTopics: make(map[string]bool),
		plannedConnections: make(map[string]*connectionBody), plannedChannels: make(map[string]bool), plannedGroups: make(map[string]bool),
	}
}

type operation struct{ Parameters []parameter }

type parameter struct{ Name, In string }

// request is a change, which is sent first as a dry run.
type request struct {
	method, path string
	body         []byte
}

func newRequest[T any](method, path string, body T) request {
	encoded, _ := json.Marshal(body) // the bodies hold only strings, integers and checked JSON
	return request{method, path, encoded}
}

// route fills in each %s of a path with an escaped name.
func route(path string, names ...string) string {
	parts := strings.Split(path, "%s")
	for i, name := range names {
		parts[i] += url.PathEscape(name)
	}
	return strings.Join(parts, "")
}

// verdict is what the dry runs answer.
type verdict struct {
	DryRun, Changes bool
	Keys            []string // of a connector, connection or channel, those that would change
	Version         int64    // of a schema that is registered already
	Before, After   json.RawMessage
}

// rehearse sends nothing to a route that the server does not list as having dry runs, since one
// that ignored the parameter would make the change.
func (s *server) rehearse(ctx context.Context, r request) (v verdict, err error) {
	if s.routes == nil {
		api, err := client.Get[struct {
			Paths map[string]map[string]operation
		}](ctx, s.Client, "/api/v1/openapi.json")
		if err != nil {
			return v, fatal{fmt.Errorf("ask whether the server has dry runs: %w", err)}
		}
		s.routes = api.Paths
	}
	if !s.rehearses(r) {
		return v, fatal{fmt.Errorf("the server has no dry run for %s %s; upgrade it to this command's version", r.method, r.path)}
	}
	v, err = client.Ask[verdict](ctx, s.Client, r.method, r.path+"?dryRun=true", bytes.NewReader(r.body))
	if err == nil && !v.DryRun {
		err = fmt.Errorf("%w of %s %s; does a proxy drop query strings?", errNotDry, r.method, r.path)
	}
	if status := client.Status(err); err != nil && (status/100 != 4 || status == 401) {
		err = fatal{err}
	}
	return v, err
}

var errNotDry = errors.New("the server may have made the change, for it did not answer as to a dry run")

func (s *server) rehearses(r request) bool {
	fits := func(pattern, segment string) bool { return pattern == segment || strings.HasPrefix(pattern, "{") }
	for path, methods := range s.routes {
		if slices.EqualFunc(strings.Split(path, "/"), strings.Split(r.path, "/"), fits) &&
			slices.Contains(methods[strings.ToLower(r.method)].Parameters, parameter{"dryRun", "query"}) {
			return true
		}
	}
	return false
}

func (s *server) send(ctx context.Context, r request) error {
	answer, err := s.Do(ctx, r.method, r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	return answer.Close()
}

// fatal is a failure that is not a file's fault, and after which there is no use in checking more.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// getIfKnown reads a route that an older server lacks. feature is what such a server is without.
func getIfKnown[T any](ctx context.Context, s *server, path, feature string) (T, error) {
	answer, err := client.Get[T](ctx, s.Client, path)
	if client.Status(err) == http.StatusNotFound {
		err = fmt.Errorf("they need a server with %s (is it older than this command?), and %w", feature, errAbsent)
	}
	return answer, err
}

// connections names the environment's services of one template, such as KafkaConnect.
func (s *server) connections(ctx context.Context, template string) (names []string, _ error) {
	all, err := client.Get[[]struct{ Name, TemplateName string }](ctx, s.Client, connectionsRoute)
	for _, c := range all {
		if c.TemplateName == template {
			names = append(names, c.Name)
		}
	}
	return names, err
}
