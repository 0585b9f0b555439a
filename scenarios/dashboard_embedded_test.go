//go:build !real

package scenarios

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const dashboardFile = "grafana/loupe.json"

// dashboardQueries returns the panels' PromQL, and for each variable a query that has its values.
func dashboardQueries(t *testing.T, file string) (queries []string) {
	dashboard := textOf(t, file)
	Equal(t, "the dashboard is JSON", gjson.Valid(dashboard), true)
	for _, query := range gjson.Get(dashboard, "panels.#.targets.#.expr|@flatten").Array() {
		queries = append(queries, query.Str)
	}
	for _, query := range gjson.Get(dashboard, `templating.list.#(type=="query")#.query`).Array() {
		queries = append(queries, regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).ReplaceAllString(query.Str, `$1 unless on ($2) vector(0)`))
	}
	Equal(t, "a dashboard with queries", len(queries) > 20, true)
	return queries
}

// dashboardFits waits for the demo to export every metric that the dashboard names.
func dashboardFits(t *testing.T, admin *Client) {
	queries := strings.Join(dashboardQueries(t, "../bootstrap/deploy/"+dashboardFile), "\n")
	named := regexp.MustCompile(`\b(loupe|lenses|go|process)_\w+`).FindAllString(queries, -1)
	Becomes(t, "the metrics that are missing", func() string {
		series := slices.Collect(maps.Keys(admin.Metrics()))
		return strings.Join(slices.DeleteFunc(slices.Clone(named), func(name string) bool {
			return runtime.GOOS != "linux" && strings.HasPrefix(name, "process_") ||
				slices.ContainsFunc(series, func(s string) bool { return s == name || strings.HasPrefix(s, name+"{") })
		}), " ")
	}, "")
}

// dashboardDraws has Prometheus scrape the demo, until every query gives a number.
func dashboardDraws(t *testing.T, file string, server *Server) {
	prometheus, err := stack.StartPrometheus(t.Context(), t.TempDir(), strings.TrimPrefix(server.URL, "http://"))
	Check(t, err)
	t.Cleanup(func() { Check(t, prometheus.Close()) })
	asGrafana := strings.NewReplacer("$instance", ".*", "$group", ".*", "$__rate_interval", "1m")
	for _, query := range dashboardQueries(t, file) {
		Becomes(t, query, func() string {
			response, err := http.PostForm("http://"+prometheus.Address()+"/api/v1/query", url.Values{"query": {asGrafana.Replace(query)}})
			Check(t, err)
			defer func() { _ = response.Body.Close() }()
			answer, err := io.ReadAll(response.Body)
			Check(t, err)
			if value := gjson.GetBytes(answer, "data.result.0.value.1").Str; value != "" && value != "NaN" {
				return "a number"
			}
			return string(answer)
		}, "a number")
	}
}
