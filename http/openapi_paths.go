package http

import (
	"regexp"
	"slices"
	"strings"
)

var pathParameter = regexp.MustCompile(`:(\w+)`)

// pathTemplates names path parameters for OpenAPI, which forbids two paths that differ only in
// those names. For each path without its names, it holds the names in use at each place.
type pathTemplates map[string][][]string

func withoutNames(path string) string { return pathParameter.ReplaceAllString(path, ":") }

func newPathTemplates(routes []route) pathTemplates {
	templates := make(pathTemplates)
	for _, r := range routes {
		key, found := withoutNames(r.path), pathParameter.FindAllStringSubmatch(r.path, -1)
		if templates[key] == nil {
			templates[key] = make([][]string, len(found))
		}
		for place, match := range found {
			if names := templates[key][place]; !slices.Contains(names, match[1]) {
				templates[key][place] = append(names, match[1])
			}
		}
	}
	return templates
}

// apply returns a route's template, as in /api/consumers/{topic_or_group}, and renames its parameters to match.
func (t pathTemplates) apply(path string, parameters []apiParameter) string {
	places := t[withoutNames(path)]
	return pathParameter.ReplaceAllStringFunc(path, func(own string) string {
		shared := strings.Join(places[0], "_or_")
		places = places[1:]
		for i, p := range parameters {
			if p.In == "path" && ":"+p.Name == own && p.Name != shared {
				parameters[i].Name, parameters[i].Description = shared, "Here, the "+p.Name
			}
		}
		return "{" + shared + "}"
	})
}
