//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

type matrixRow struct {
	method, path, body string
	allowed            string // Admin, Write, Read, NoData
}

const (
	matrixACL       = `{"resourceType":"Topic","resourceName":"$N","principal":"User:ann","permissionType":"Allow","host":"*","operation":"Read"}`
	matrixQuota     = `{"producer_byte_rate":"1000"}`
	matrixConfig    = `{"connector.class":"FileStreamSink","topics":"$N"}`
	matrixSchema    = `{"schema":"\"string\""}`
	matrixCondition = "lag >= 5 on group $N and topic $N"
)

// lensesMatrix is typed in from Lenses' permissions matrix, not derived from the route table. Each
// section has the calls that make what its rows need, under the name $N.
var lensesMatrix = []struct {
	section     string
	setUp, rows []matrixRow
}{
	{"topics", []matrixRow{{post, "/api/topics", creation("$N"), ""}}, []matrixRow{
		{post, "/api/topics/", creation("$N-new"), "yy--"},
		{del, "/api/topics/$N", "", "y---"},
		{del, "/api/topics/$N/0/0", "", "y---"},
		{put, "/api/topics/config/$N", setting("retention.ms", "5000000"), "yy--"},
		{get, "/api/topics/$N", "", "yyyy"},
	}},
	// The matrix has GET in the last two rows too, which the API's own sections correct.
	{"metadata", []matrixRow{{post, "/api/topics", creation("$N"), ""}, {post, "/api/metadata/topics/$N?keyType=STRING&valueType=JSON", "", ""}}, []matrixRow{
		{get, "/api/metadata/topics", "", "yyy-"},
		{get, "/api/metadata/topics/$N", "", "yyy-"},
		{post, "/api/metadata/topics/$N?keyType=STRING&valueType=STRING", "", "yy--"},
		{del, "/api/metadata/topics/$N", "", "yy--"},
	}},
	{"data", []matrixRow{{post, "/api/topics", creation("$N"), ""}}, []matrixRow{
		{get, "/api/sql/validation?sql=SELECT+*+FROM+$N", "", "yyyy"},
		{get, "/api/sql/data?sql=SELECT+*+FROM+$N", "", "yyyy"},
	}},
	{"processors", []matrixRow{{post, "/api/topics", creation("$N"), ""}, {post, "/api/streams", processorBody("$N", `,"runners":0`, copying, "copies", "$N"), ""}}, []matrixRow{
		{get, "/api/streams", "", "yyyy"},
		{get, "/api/streams/$N", "", "yyyy"},
		{get, "/api/topology/$N", "", "yyyy"},
		{post, "/api/streams", processorBody("$N-new", `,"runners":0`, copying, "copies", "$N"), "yy--"},
		{put, "/api/streams/$N/pause", "", "yy--"},
		{put, "/api/streams/$N/resume", "", "yy--"},
		{put, "/api/streams/$N/scale/2", "", "yy--"},
		{del, "/api/streams/$N", "", "yy--"},
	}},
	{"ACLs", []matrixRow{{put, "/api/acl", matrixACL, ""}}, []matrixRow{
		{get, "/api/acl", "", "y---"},
		{put, "/api/acl", strings.Replace(matrixACL, "Read", "Write", 1), "y---"},
		{del, "/api/acl", matrixACL, "y---"},
	}},
	{"alerts", []matrixRow{{post, "/api/alerts/settings/2000/condition/$U", matrixCondition, ""}}, []matrixRow{
		{get, "/api/alerts", "", "yyyy"},
		{post, "/api/alerts", `{"alertId":4001,"labels":{"severity":"LOW","instance":"$N"},"annotations":{"summary":"s"}}`, "yy--"},
		{get, "/api/alerts/settings", "", "yy--"},
		{get, "/api/alerts/settings/2000", "", "yyyy"},
		{put, "/api/alerts/settings/2000", "", "yy--"},
		{get, "/api/alerts/settings/2000/condition", "", "yyyy"},
		{post, "/api/alerts/settings/2000/condition", matrixCondition + "2", "yy--"},
		{del, "/api/alerts/settings/2000/condition/$U", "", "yy--"},
		{get, "/api/sse/alerts", "", "yyyy"},
	}},
	{"quotas", nil, []matrixRow{
		{get, "/api/quotas", "", "yyy-"},
		{put, "/api/quotas/users", matrixQuota, "y---"},
		{del, "/api/quotas/users", "", "y---"},
		{put, "/api/quotas/clients", matrixQuota, "y---"},
		{del, "/api/quotas/clients", "", "y---"},
		{put, "/api/quotas/users/ann", matrixQuota, "y---"},
		{del, "/api/quotas/users/ann", "", "y---"},
		{put, "/api/quotas/clients/app", matrixQuota, "y---"},
		{del, "/api/quotas/clients/app", "", "y---"},
		{put, "/api/quotas/users/ann/clients", matrixQuota, "y---"},
		{del, "/api/quotas/users/ann/clients", "", "y---"},
		{put, "/api/quotas/users/ann/clients/app", matrixQuota, "y---"},
		{del, "/api/quotas/users/ann/clients/app", "", "y---"},
	}},
	{"connectors", []matrixRow{{put, "/api/proxy-connect/dev/connectors/$N/config", matrixConfig, ""}}, []matrixRow{
		{get, "/api/proxy-connect/dev/connectors", "", "yyyy"},
		{post, "/api/proxy-connect/dev/connectors", `{"name":"$N-new","config":` + matrixConfig + `}`, "yy--"},
		{get, "/api/proxy-connect/dev/connectors/$N", "", "yyyy"},
		{get, "/api/proxy-connect/dev/connectors/$N/config", "", "yyyy"},
		{put, "/api/proxy-connect/dev/connectors/$N/config", matrixConfig, "yy--"},
		{get, "/api/proxy-connect/dev/connectors/$N/status", "", "yyyy"},
		{put, "/api/proxy-connect/dev/connectors/$N/pause", "", "yy--"},
		{put, "/api/proxy-connect/dev/connectors/$N/resume", "", "yy--"},
		{post, "/api/proxy-connect/dev/connectors/$N/restart", "", "yy--"},
		{get, "/api/proxy-connect/dev/connectors/$N/tasks", "", "yyyy"},
		{get, "/api/proxy-connect/dev/connectors/$N/tasks/0/status", "", "yyyy"},
		{post, "/api/proxy-connect/dev/connectors/$N/tasks/0/restart", "", "yy--"},
		{del, "/api/proxy-connect/dev/connectors/$N", "", "yy--"},
		{get, "/api/proxy-connect/dev/connector-plugins", "", "yyyy"},
	}},
	{"schemas", []matrixRow{{post, "/api/proxy-sr/subjects/$N/versions", matrixSchema, ""}, {put, "/api/proxy-sr/config/$N", `{"compatibility":"NONE"}`, ""}}, []matrixRow{
		{get, "/api/proxy-sr/subjects", "", "yyyy"},
		{get, "/api/proxy-sr/subjects/$N/versions", "", "yyyy"},
		{del, "/api/proxy-sr/subjects/$N", "", "yy--"},
		{get, "/api/proxy-sr/schemas/ids/1", "", "yyyy"},
		{get, "/api/proxy-sr/subjects/$N/versions/1", "", "yyyy"},
		{post, "/api/proxy-sr/subjects/$N/versions", `{"schema":"\"long\""}`, "yy--"},
		{del, "/api/proxy-sr/subjects/$N/versions/1", "", "yy--"},
		{put, "/api/proxy-sr/config", `{"compatibility":"FULL"}`, "yy--"},
		{get, "/api/proxy-sr/config", "", "yyyy"},
		{put, "/api/proxy-sr/config/$N", `{"compatibility":"FULL"}`, "yy--"},
		{get, "/api/proxy-sr/config/$N", "", "yyyy"},
	}},
	{"the server", nil, []matrixRow{
		{get, "/metrics", "", "yyyy"},
		{get, "/api/logs/INFO", "", "yyyy"},
		{get, "/api/logs/METRICS", "", "yyyy"},
		{get, "/api/audit", "", "yyyy"},
		{get, "/api/sse/audit", "", "yyyy"},
	}},
}

func TestRolesFollowLensesMatrix(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole, newRegistry(t).config(), fmt.Sprintf("connect: {dev: %q}", newFakeConnect().worker(t).URL))
	clients := []*Client{admin, server.Login("wanda", Password), server.Login("rita", Password), server.Login("nora", Password)}
	calls := 0
	for _, part := range lensesMatrix {
		for _, row := range part.rows {
			for role, client := range append(clients, server.Anonymous()) {
				calls++
				names := strings.NewReplacer("$N", fmt.Sprint("n", calls), "$U", fmt.Sprintf("00000000-0000-4000-8000-%012d", calls))
				call := func(c *Client, r matrixRow) int {
					return status(c, r.method, names.Replace(r.path), names.Replace(r.body))
				}
				want := http.StatusOK
				switch {
				case role == len(clients) && row.path != "/metrics":
					want = http.StatusUnauthorized
				case role < len(clients) && row.allowed[role] != 'y':
					want = http.StatusForbidden
				default:
					for _, step := range part.setUp {
						Equal(t, "the class of the answer to "+step.path, call(admin, step)/100, 2)
					}
				}
				if got := call(client, row); got != want && (want != http.StatusOK || got/100 != 2) {
					t.Errorf("%s %s as role %d: got %d, want %d", row.method, row.path, role, got, want)
				}
			}
		}
	}
	Equal(t, "a journalled refusal", admin.Journal("type=user.refused&user=rita")[0].Get("data.attempt").Str, "POST /api/topics")
}
