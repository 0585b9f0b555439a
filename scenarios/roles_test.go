package scenarios

import (
	"regexp"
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

// The rows are typed in from Lenses' permissions matrix, not derived from the route table.
func TestRolesFollowLensesMatrix(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	clients := []*Client{admin, server.Login("wanda", Password), server.Login("rita", Password), server.Login("nora", Password)}
	for _, row := range []struct {
		method, path, body string
		allowed            string // Admin, Write, Read, NoData
	}{
		{post, "/api/topics/", creation("$T-new"), "yy--"},
		{del, "/api/topics/$T/0/0", "", "y---"},
		{put, "/api/topics/config/$T", setting("retention.ms", "5000000"), "yy--"},
		{put, "/api/configs/topics/$T", setting("retention.ms", "6000000"), "yy--"},
		{put, "/api/v1/kafka/topics/$T/partitions", `{"partitions":2}`, "yy--"},
		{get, "/api/topics/$T", "", "yyyy"},
		{get, "/api/sql/validation?sql=SELECT+*+FROM+$T", "", "yyyy"},
		{get, "/api/sql/data?sql=SELECT+*+FROM+$T", "", "yyyy"},
		{get, "/metrics", "", "yyyy"},
		{get, "/api/audit", "", "yyyy"},
		{get, "/api/sse/audit", "", "yyyy"},
		{del, "/api/topics/$T", "", "y---"},
	} {
		for i, client := range clients {
			topic := unique("roles")
			admin.Do(post, "/api/topics", creation(topic)).Expect(201)
			got := status(client, row.method, strings.ReplaceAll(row.path, "$T", topic), strings.ReplaceAll(row.body, "$T", topic))
			if allowed := row.allowed[i] == 'y'; allowed && got/100 != 2 || !allowed && got != 403 {
				t.Errorf("%s %s as role %d: got %d, want allowed=%t", row.method, row.path, i, got, allowed)
			}
		}
	}
	refusal := admin.Journal("type=user.refused&user=rita")[0]
	Equal(t, "a journalled refusal", refusal.Get("data.attempt").Str, "POST /api/topics")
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
	Equal(t, "the open routes", open, []string{"/", "/api/kafka/ws/{clientId}", "/api/login", "/api/v1/login/methods", "/api/v1/login/oidc", "/api/v1/login/oidc/callback", "/api/v1/openapi.json", "/api/ws/v1/sql/execute", "/api/ws/v2/sql/execute", "/healthz", "/metrics", "/readyz"})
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
