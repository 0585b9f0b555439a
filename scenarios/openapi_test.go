package scenarios

import (
	"regexp"
	"testing"

	. "loupe/scenarios/harness"
)

func TestOpenAPIDocumentSuitsStrictTools(t *testing.T) {
	_, admin := newCluster(t).serve()
	paths := admin.Get("/api/v1/openapi.json").Expect(200).Value("paths").Map()
	parameter, seen := regexp.MustCompile(`\{(\w+)\}`), make(map[string]string)
	for path, operations := range paths {
		unnamed := parameter.ReplaceAllString(path, "{}")
		if other, twice := seen[unnamed]; twice {
			t.Errorf("%s and %s differ only in names", path, other)
		}
		seen[unnamed] = path
		for method, operation := range operations.Map() {
			var described []string
			for _, name := range operation.Get(`parameters.#(in=="path")#.name`).Array() {
				described = append(described, "{"+name.Str+"}")
			}
			Equal(t, "the parameters of "+method+" "+path, described, parameter.FindAllString(path, -1))
		}
	}

	for _, c := range []struct{ path, pick, want string }{
		{"/api/consumers/{topic_or_group}", "[get,delete].#.parameters.0.description", `["Here, the topic","Here, the group"]`},
		{"/api/topics", "post.responses.[201.content.@keys,200.content.@keys]", `[["text/plain; charset=UTF-8"],["application/json"]]`},
		{"/api/topics/{topic}", "delete.responses.200.content.[text/*.schema.type,application/json.schema.properties.dryRun.type]", `["string","boolean"]`},
		{"/api/topics", "get.responses.200.content.*.schema.anyOf.#.type", `["array","object"]`},
		{"/api/proxy-connect/{cluster}/connectors/{connector}/restart", "post.responses.@keys", `["202","204","default"]`},
		{"/api/v1/datasets", `get.parameters.#(schema.type=="array")#.name`, `["connections","tags","format"]`},
		{"/api/proxy-connect/{cluster}/connectors", `get.parameters.#(schema.type=="array")#.name`, `["expand"]`},
		{"/api/v1/journal/{seq}/revert", "post.responses.200.content.*.schema.properties.[before,after].#.type", `[["object","null"],["object","null"]]`},
		{"/api/quotas/users", "[put,delete].#.requestBody.[required,content.*.schema.items.type]", `[[true],["string"]]`},
	} {
		Equal(t, c.path+" "+c.pick, paths[c.path].Get(c.pick).Raw, c.want)
	}
}
