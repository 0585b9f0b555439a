//go:build !real

package scenarios

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/twmb/franz-go/pkg/sr"

	"loupe/bootstrap/demo"
	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var (
	apiExamples = flag.Int("api-examples", 0, "run schemathesis, with this many random requests for each operation")
	apiSeed     = flag.Int("api-seed", 1, "the seed of schemathesis")
	apiPhases   = flag.String("api-phases", "coverage,fuzzing", "the phases of schemathesis with any names")
	apiOnly     = flag.String("api-only", "", "a regular expression for the operations that schemathesis calls, as in 'PUT /api/quotas'")
)

// The gateway knows which routes may answer 501.
const schemathesisConfig = `
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", "501"]
[phases.coverage]
unexpected-methods = []
`

func TestSchemathesisFindsNoServerError(t *testing.T) {
	if *apiExamples == 0 {
		t.Skip("task test:long:api runs this")
	}
	python, err := stack.NewPython(t.Context(), stack.Schemathesis)
	Check(t, err)
	e, dir := demoEstate(t, "team-a"), t.TempDir()
	tr := e.tourOf(e.plant("team-a"), "admin")
	g, address := e.newGateway()
	only := regexp.MustCompile(*apiOnly)
	operations := slices.DeleteFunc(operationsOf(e.admin), func(o apiOperation) bool { return !only.MatchString(o.String()) })
	Check(t, os.WriteFile(filepath.Join(dir, "schemathesis.toml"), []byte(schemathesisConfig), 0o600))
	generate := func(document []byte, mode, phases string) {
		Check(t, os.WriteFile(filepath.Join(dir, "api.json"), document, 0o600))
		run := python.Command(t.Context(), "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run", "api.json", "--url", address,
			"--seed", strconv.Itoa(*apiSeed), "--max-examples", strconv.Itoa(*apiExamples), "--mode", mode, "--phases", phases, "--workers", "1",
			"--checks", "not_a_server_error,response_schema_conformance", "--continue-on-failure", "--no-shrink", "--max-redirects", "0", "--request-timeout", "90",
			"--generation-database", "none", "--generation-with-security-parameters", "false", "--suppress-health-check", "all", "--warnings", "off", "--no-color")
		run.Dir = dir
		if said, err := run.CombinedOutput(); err != nil {
			t.Errorf("schemathesis: %v\n%s", err, said)
		} else {
			t.Logf("schemathesis: %s", said[max(0, len(said)-160):])
		}
	}

	// What deletes comes last, so that the others find their things. Each round has real names first, and then any.
	for _, methods := range [][]string{{get}, {put, post}, {del}} {
		chosen := slices.DeleteFunc(slices.Clone(operations), func(o apiOperation) bool { return !slices.Contains(methods, o.method) })
		if len(chosen) == 0 {
			continue
		}
		generate(withRealNames(t, e.admin, tr, chosen, oneOf), "positive", "examples,fuzzing")
		generate(withRealNames(t, e.admin, tr, chosen, orOneOf), "all", *apiPhases)
	}
	if unreached := g.report(operations); len(unreached) > len(operations)/5 {
		t.Error("the requests were refused too early to prove much")
	}
}

// demoEstate is an estate on the demo's cluster and registry, with their traffic.
func demoEstate(t *testing.T, team string) *estate {
	shop, err := demo.Start(demo.Options{Dir: t.TempDir()})
	Check(t, err)
	t.Cleanup(shop.Close)
	schemas, err := sr.NewClient(sr.URLs(shop.Registry()))
	Check(t, err)
	e := &estate{cluster: connect(t, backend{}, shop.Brokers()), registry: &registry{t: t, client: schemas}, connect: newFakeConnect(), hook: newHook(t)}
	e.stock(team)
	e.open(Serve(t, fmt.Sprintf("brokers: %s\npollInterval: 2s\nstatusWindow: 4s\nschemaRegistry: %s\nconnect: {dev: %q}\n%s",
		strings.Join(shop.Brokers(), ","), shop.Registry(), e.connect.worker(t).URL, everyRole)))
	return e
}

// describedOperation is what schemathesis needs of an operation.
type describedOperation struct {
	Parameters []struct {
		Name     string             `json:"name"`
		In       string             `json:"in"`
		Required bool               `json:"required"`
		Schema   *jsonschema.Schema `json:"schema"`
	} `json:"parameters,omitempty"`
	RequestBody *struct {
		Required bool                                     `json:"required"`
		Content  map[string]map[string]*jsonschema.Schema `json:"content"`
	} `json:"requestBody,omitempty"`
	Responses json.RawMessage `json:"responses"`
}

// withRealNames returns the OpenAPI document of some operations, in which each input may also be
// the tour's, so that requests get past "not found".
func withRealNames(t *testing.T, c *Client, tr tour, operations []apiOperation, choose func(*jsonschema.Schema, []string) *jsonschema.Schema) []byte {
	served := c.Get("/api/v1/openapi.json").Expect(200)
	described, paths := served.Value("paths").Map(), make(map[string]map[string]describedOperation)
	for _, o := range operations {
		var operation describedOperation
		Check(t, json.Unmarshal([]byte(described[o.path].Get(strings.ToLower(o.method)).Raw), &operation))
		query, bodies := make(url.Values), []string{}
		for _, input := range tr.inputsOf(t, o) {
			if given, isQuery := strings.CutPrefix(input, "?"); isQuery {
				values, err := url.ParseQuery(given)
				Check(t, err)
				maps.Copy(query, values)
			} else if json.Valid([]byte(input)) {
				bodies = append(bodies, input)
			}
		}
		for i, p := range operation.Parameters {
			values := query[p.Name]
			if before, _, inPath := strings.Cut(o.path, "{"+p.Name+"}"); inPath {
				values = tr.valuesAfter(before + "{" + p.Name + "}")
			}
			operation.Parameters[i].Schema = choose(p.Schema, values)
		}
		if operation.RequestBody != nil {
			content := operation.RequestBody.Content["application/json"]
			content["schema"] = orNearly(content["schema"], bodies)
		}
		if paths[o.path] == nil {
			paths[o.path] = make(map[string]describedOperation)
		}
		paths[o.path][strings.ToLower(o.method)] = operation
	}
	encoded, err := json.Marshal(paths)
	Check(t, err)
	return fmt.Appendf(nil, `{"openapi":%s,"info":%s,"paths":%s}`, served.Pick("openapi"), served.Pick("info"), encoded)
}

func oneOf(schema *jsonschema.Schema, values []string) *jsonschema.Schema {
	if len(values) == 0 {
		return schema
	}
	known := new(jsonschema.Schema)
	for _, value := range values {
		known.Enum = append(known.Enum, value)
	}
	known.Examples = known.Enum
	return known
}

func orOneOf(schema *jsonschema.Schema, values []string) *jsonschema.Schema {
	if len(values) == 0 {
		return schema
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{oneOf(schema, values), schema}, Examples: []any{values[0]}}
}

// orNearly also allows each of some bodies, as it is and with any one field generated.
func orNearly(schema *jsonschema.Schema, bodies []string) *jsonschema.Schema {
	exactly := func(value json.RawMessage) *jsonschema.Schema { return &jsonschema.Schema{Enum: []any{value}} }
	either := new(jsonschema.Schema)
	for _, body := range bodies {
		either.AnyOf, either.Examples = append(either.AnyOf, exactly(json.RawMessage(body))), append(either.Examples, json.RawMessage(body))
	}
	var fields map[string]json.RawMessage
	if len(bodies) > 0 && json.Unmarshal([]byte(bodies[len(bodies)-1]), &fields) == nil {
		for _, free := range slices.Sorted(maps.Keys(schema.Properties)) {
			nearly := &jsonschema.Schema{Type: "object", Properties: make(map[string]*jsonschema.Schema), AdditionalProperties: &jsonschema.Schema{Not: new(jsonschema.Schema)}}
			for name, value := range fields {
				nearly.Properties[name] = exactly(value)
			}
			nearly.Properties[free] = schema.Properties[free]
			nearly.Required = slices.Sorted(maps.Keys(nearly.Properties))
			either.AnyOf = append(either.AnyOf, nearly)
		}
	}
	either.AnyOf = append(either.AnyOf, schema)
	return either
}
