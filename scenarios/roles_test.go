package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// status calls a route without reading a stream that never ends.
func status(c *Client, method, path, body string) int {
	if strings.Contains(path, "/sse/") || strings.HasSuffix(path, "/events") {
		return c.Status(path)
	}
	return c.Do(method, path, body).Status
}

func TestEveryRouteButTheOpenOnesNeedsAToken(t *testing.T) {
	server, _ := newCluster(t).serve()
	nobody := server.Anonymous()
	var open []string
	nobody.Get("/api/v1/openapi.json").Expect(200).Value("paths").ForEach(func(path, operations gjson.Result) bool {
		for method := range operations.Map() {
			method, filled := strings.ToUpper(method), regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path.Str, "1")
			plain, proxied := status(nobody, method, filled, ""), status(nobody.In("default"), method, filled, "")
			if plain != 401 || proxied != 401 && filled != "/" {
				open = append(open, path.Str)
			}
		}
		return true
	})
	Equal(t, "the open routes", open, []string{"/", "/api/kafka/ws/{clientId}", "/api/login", "/api/v1/login/methods", "/api/v1/login/oidc", "/api/v1/login/oidc/callback", "/api/v1/logout", "/api/v1/openapi.json", "/api/ws/v1/sql/execute", "/api/ws/v2/sql/execute", "/assets/{name}", "/healthz", "/metrics", "/readyz"})
}

// A route that asked for a login and no permission would be open to everyone in the company.
func TestAUserInNoGroupReachesOnlyWhatAnyLoginMay(t *testing.T) {
	server, admin := newCluster(t).serve()
	admin.Do(post, "/api/v1/user", `{"username":"new","password":"p"}`).Expect(200)
	user := server.Login("new", "p")
	var reached []string
	user.Get("/api/v1/openapi.json").Expect(200).Value("paths").ForEach(func(path, operations gjson.Result) bool {
		for method, operation := range operations.Map() {
			filled := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path.Str, "1")
			if operation.Get("security.#").Int() > 0 && status(user, strings.ToUpper(method), filled, "") != 403 {
				reached = append(reached, path.Str)
			}
		}
		return true
	})
	Equal(t, "the routes", slices.Compact(reached), []string{
		"/api/auth", "/api/config", "/api/license", "/api/sql/data", "/api/sql/validation", "/api/user/profile", "/api/user/profile/{property}/{value}",
		"/api/v1/connection/connection-templates", "/api/v1/connection/connection-templates/{template}/connections",
		"/api/v1/environments", "/api/v1/files", "/api/v1/license", "/api/v1/setup", "/api/v1/sql/data", "/api/v1/sql/presentation", "/api/v1/user/{name}/password",
	})
}

func TestNoDataGetsNoRecordsAndSeesNoQueries(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 3)
	server, admin := kafka.serve(everyRole)
	rita, nora := server.Login("rita", Password), server.Login("nora", Password)
	feed := nora.Open("/api/v1/events")

	refused := nora.Query("SELECT * FROM " + topic)
	if reason := refused.Error.Get("error").Str; len(refused.Records) > 0 || !strings.Contains(reason, "QueryTopic") {
		t.Errorf("got %d records and the error %q", len(refused.Records), reason)
	}
	Equal(t, "a reader's rows", len(rita.Query("SELECT * FROM "+topic+" WHERE n < 2").Records), 2)
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)

	feed.Until(func(f Frame) bool {
		if kind, _, _ := strings.Cut(f.Data().Get("type").Str, "."); kind == "query" || kind == "user" {
			t.Errorf("the feed showed %s", f)
		}
		return f.Data().Get("type").Str == "topic.deleted" && f.Data().Get("user").Str == "admin"
	})
	visible := func(c *Client) []int {
		return []int{len(c.Journal("type=query.")), len(c.Journal("type=user.refused"))}
	}
	Equal(t, "queries and refusals for each role", [][]int{visible(admin), visible(rita), visible(nora)}, [][]int{{2, 1}, {2, 0}, {0, 0}})
}
