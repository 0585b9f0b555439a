//go:build !real

package scenarios

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// routesIn reads lines of some methods and a path.
func routesIn(lines []string) (routes []apiOperation) {
	for _, line := range lines {
		if words := strings.Fields(line); len(words) > 1 && words[0] != "#" {
			for _, method := range words[:len(words)-1] {
				routes = append(routes, apiOperation{method: method, path: words[len(words)-1]})
			}
		}
	}
	return routes
}

// documentedAs501 returns the routes in the manual's table of those that answer 501.
func documentedAs501(t *testing.T) []apiOperation {
	page := textOf(t, "../docs/moving-from-lenses.md")
	_, section, _ := strings.Cut(page, "## What answers 501")
	section, _, _ = strings.Cut(section, "\n## ")
	var rows []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.+?`) \\|").FindAllStringSubmatch(section, -1) {
		rows = append(rows, strings.NewReplacer("`", "", ",", "").Replace(row[1]))
	}
	return routesIn(rows)
}

// covers reports whether a call is one of the operation's.
func (o apiOperation) covers(method, path string) bool {
	return o.method == method && slices.EqualFunc(strings.Split(o.path, "/"), strings.Split(path, "/"), func(own, given string) bool {
		return own == given || strings.HasPrefix(own, "{")
	})
}

func TestEveryRouteOfLensesIsServedOrDocumentedAs501(t *testing.T) {
	server, admin := newCluster(t).serve()
	list := textOf(t, "testdata/lenses/routes.txt")
	served := operationsOf(admin)
	var refused, documented []string
	for _, route := range routesIn(strings.Split(list, "\n")) {
		if !slices.ContainsFunc(served, func(o apiOperation) bool { return o.covers(route.method, route.path) }) {
			t.Errorf("%s is not in the OpenAPI document", route)
		}
		path := pathParameter.ReplaceAllString(route.path, "1")
		if path == "/api/logout" {
			path += "?token=" + server.Admin().Token
		}
		if route.method == get && admin.Status(path) < 400 { // without reading a feed to its end
			continue
		}
		answer := admin.Do(route.method, path, "{}")
		switch reason := answer.Value("message").Str; {
		case answer.Status == http.StatusNotImplemented:
			answer.Refused(http.StatusNotImplemented, "Loupe ")
			refused = append(refused, route.String())
		case answer.Status >= 500, answer.Status == http.StatusUnauthorized && path != "/api/login", strings.HasPrefix(reason, "there is no route"):
			t.Errorf("%s is not served: %d %s", route, answer.Status, reason)
		}
	}
	for _, route := range documentedAs501(t) {
		documented = append(documented, route.String())
	}
	Equal(t, "the routes that answer 501, against the manual's", slices.Sorted(slices.Values(refused)), slices.Sorted(slices.Values(documented)))
	server.Anonymous().With("Authorization", "Negotiate YQ==").Get("/api/auth").Refused(http.StatusNotImplemented, "Kerberos")
}
