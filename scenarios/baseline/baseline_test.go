package baseline

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loupe/http"
)

const baselineFile = "testdata/openapi.json"

var (
	advance = flag.Bool("advance", false, "make today's document the baseline, unless it breaks the present one")
	against = flag.String("against", baselineFile, "the OpenAPI document that today's must not break")
)

func TestTodaysDocumentBreaksNoClientOfTheBaseline(t *testing.T) {
	today, err := http.OpenAPI("baseline")
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := os.ReadFile(*against)
	if err != nil {
		t.Fatal(err)
	} else if !gjson.ValidBytes(baseline) || len(gjson.GetBytes(baseline, "paths").Map()) == 0 {
		t.Fatalf("%s is not an OpenAPI document", *against)
	}
	for _, found := range breaks(string(baseline), string(today)) {
		t.Error(found)
	}
	if *advance && !t.Failed() {
		if err := os.WriteFile(baselineFile, withALinePerPath(today), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// withALinePerPath keeps the file small, and its history readable.
func withALinePerPath(document []byte) []byte {
	for path := range gjson.GetBytes(document, "paths").Map() {
		key := fmt.Appendf(nil, "%q:{", path)
		document = bytes.Replace(document, key, append([]byte("\n"), key...), 1)
	}
	return append(document, '\n')
}

const sample = `{"paths":{"/open":{"get":{"x-permissions":[],"security":[],"responses":{"200":{"description":""}}}},
"/topics":{"post":{"x-permissions":["ShowTopic"],"security":[{"token":[]}],
	"parameters":[{"name":"page","in":"query","required":false,"schema":{"type":"integer"}},{"name":"dryRun","in":"query","schema":{"type":"boolean"}}],
	"requestBody":{"required":false,"content":{"application/json":{"schema":{"type":"object","required":[],
		"properties":{"mode":{"type":"string","enum":["a","b"]},"count":{"type":["null","integer"]},"note":{"type":"string"}}}}}},
	"responses":{"201":{"description":"","content":{"application/json":{"schema":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},
		"rows":{"type":["null","array"],"items":{"type":"object","properties":{"lag":{"type":"integer"},"end":{"type":"integer"}}}}}}}}},
	"200":{"description":"","content":{"application/json":{"schema":{"anyOf":[
		{"type":"object","properties":{"id":{"type":"string"}}},{"type":"object","properties":{"changes":{"type":"boolean"},"keys":{"type":"string"}}}]}}}}}}}}}`

func TestEachKindOfBreakIsFoundAndAdditionsPass(t *testing.T) {
	for _, c := range []struct{ what, from, to, said string }{
		{"a removed path", `"/open"`, `"/other"`, "route is gone"},
		{"a removed method", `"post"`, `"put"`, "route is gone"},
		{"a removed parameter", `"page"`, `"leaf"`, "parameter page is gone"},
		{"a removed request field", `"note"`, `"remark"`, "field note is gone"},
		{"a removed response field", `"required":["name"],"properties":{"name"`, `"properties":{"title"`, "field name is gone"},
		{"a removed optional field", `"lag"`, `"behind"`, "field lag is gone"},
		{"a field removed from one of two shapes", `,"keys":{"type":"string"}`, ``, "field keys is gone"},
		{"a response field that may be absent", `"required":["name"],`, ``, "may now be absent"},
		{"a response field that may be null", `"name":{"type":"string"}`, `"name":{"type":["null","string"]}`, "name: the type"},
		{"a removed value", `["a","b"]`, `["a"]`, "mode: the enum"},
		{"a parameter's type", `{"type":"boolean"}}]`, `{"type":"integer"}}]`, "dryRun: the type"},
		{"a request field's type", `["null","integer"]`, `["null","boolean"]`, "count: the type"},
		{"a response field's type", `"lag":{"type":"integer"}`, `"lag":{"type":"string"}`, "rows[].lag: the type"},
		{"a narrower range", `{"type":"integer"}},{`, `{"type":"integer","minimum":1}},{`, "minimum is now 1"},
		{"another status", `"201"`, `"202"`, "201 is gone"},
		{"a parameter that is now required", `"required":false,"schema"`, `"required":true,"schema"`, "page is now required"},
		{"a new required parameter", `"parameters":[`, `"parameters":[{"name":"n","in":"query","required":true,"schema":{"type":"string"}},`, "n is now required"},
		{"a field that is now required", `"required":[]`, `"required":["mode"]`, "\"mode\" is now required"},
		{"a body that is now required", `"required":false,"content"`, `"required":true,"content"`, "body is now required"},
		{"one more permission", `["ShowTopic"]`, `["ShowTopic","DropTopic"]`, "DropTopic"},
		{"a token where there was none", `"security":[]`, `"security":[{"token":[]}]`, "needs a token"},

		{"a new path", `{"paths":{`, `{"paths":{"/new":{"get":{"x-permissions":["DropTopic"],"responses":{"200":{"description":""}}}},`, ""},
		{"a new method", `"/open":{`, `"/open":{"put":{"x-permissions":["DropTopic"],"responses":{"200":{"description":""}}},`, ""},
		{"a new parameter", `"parameters":[`, `"parameters":[{"name":"n","in":"query","schema":{"type":"string"}},`, ""},
		{"a new request field", `"note":`, `"more":{"type":"string"},"note":`, ""},
		{"a new response field", `"lag":`, `"more":{"type":"string"},"lag":`, ""},
		{"a new field in one of two shapes", `"keys":`, `"more":{"type":"string"},"keys":`, ""},
		{"a wider type", `["null","integer"]`, `["null","number","string"]`, ""},
		{"a new value", `["a","b"]`, `["a","b","c"]`, ""},
		{"one permission fewer", `["ShowTopic"]`, `[]`, ""},
	} {
		if strings.Count(sample, c.from) != 1 {
			t.Fatalf("%s: the sample does not have %s once", c.what, c.from)
		}
		found := breaks(sample, strings.Replace(sample, c.from, c.to, 1))
		if c.said == "" && found != nil || c.said != "" && !slices.ContainsFunc(found, func(b string) bool { return strings.Contains(b, c.said) }) {
			t.Errorf("%s: found %q, want %q", c.what, found, c.said)
		}
	}
}
