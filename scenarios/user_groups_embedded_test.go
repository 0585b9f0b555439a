//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	. "loupe/scenarios/harness"
)

func TestGroupsAreCheckedWhenSaved(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	Equal(t, "the built-in groups", admin.Get(userGroupsPath).Pick("#.[name,builtIn,userAccounts]"), `[["admin",true,1],["nodata",true,1],["read",true,1],["write",true,1]]`)
	admin.Do(put, userGroupsPath+"/write", admin.Get(userGroupsPath+"/write").Body).Expect(200) // as an import by Lenses' client does

	for fields, cause := range map[string]string{
		`"namespaces":[{"wildcards":["a*"],"permissions":["ShowTopics"]}]`: `no permission "ShowTopics"; the nearest for a namespace's permissions is ShowTopic`,
		`"adminPermissions":["ManageAuditLogs"]`:                           `no permission "ManageAuditLogs"`,
		`"scopedPermissions":["ViewAuditLogs"]`:                            "belongs in adminPermissions",
		`"namespaces":[{"permissions":["ShowTopic"]}]`:                     "at least one name",
		`"namespaces":[{"wildcards":["^orders\\..*"]}]`:                    "not a regular expression",
		`"namespaces":[{"wildcards":["a"],"connection":"elastic"}]`:        `must be "kafka"`,
		`"environments":["prod"]`:                                          `no environment "prod"`,
		`"environments":[]`:                                                "at least one name",
		`"environments":["default"],"adminPermissions":["ManageUsers"]`:    "cannot give ManageUsers",
	} {
		admin.Do(post, userGroupsPath, `{"name":"g",`+fields+`}`).Refused(400, cause)
	}
	admin.Do(post, userGroupsPath, `{"name":"Admin"}`).Refused(409, "already a group")
	Equal(t, "what the refusals saved", len(admin.Journal("type=usergroup.")), 0)

	admin.Do(post, userGroupsPath, `{"name":"g","environments":["DEFAULT"],"namespaces":[{"wildcards":[" a.*","a.*"],"permissions":["showtopic"],"connection":"kafka"}],
		"scopedPermissions":["ViewSchemas"],"adminPermissions":["ManageAlertSettings"],"connectClustersPermissions":[],"userAccounts":7}`).Expect(200)
	// A client that knows nothing of environments sends none, and null for an empty list.
	admin.Do(put, userGroupsPath+"/g", `{"name":"g","namespaces":[{"wildcards":["a.*"],"permissions":["ShowTopic"]}],
		"scopedPermissions":["ViewSchemas"],"adminPermissions":null,"connectClustersPermissions":null}`).Expect(200)
	admin.Do(post, userGroupsPath+"/g/clone/h", "").Expect(200)
	Equal(t, "the copy", admin.Get(userGroupsPath+"/h").Body, `{"name":"h","description":"","environments":["default"],`+
		`"namespaces":[{"wildcards":["a.*"],"permissions":["ShowTopic"],"connection":"kafka"}],"scopedPermissions":["ViewSchemaRegistry"],`+
		`"adminPermissions":[],"connectClustersPermissions":[],"userAccounts":0,"serviceAccounts":0,"builtIn":false}`)

	admin.Do(post, serviceAccountsPath, `{"name":"ci","groups":["h"]}`).Expect(200)
	admin.Do(del, userGroupsPath+"/h", "").Refused(409, "take them out first: ci")
	admin.Do(del, userGroupsPath+"/g", "").Expect(200)
	Equal(t, "the audit log", auditOf(admin, "USER_GROUP"), []string{"admin ADD g", "admin UPDATE g", "admin ADD h", "admin REMOVE g"})

	admin.Do(post, userGroupsPath+"/write/clone/writers", "").Expect(200)
	admin.Do(post, usersPath, `{"username":"w","password":"p","groups":["writers"]}`).Expect(200)
	Equal(t, "the permissions of a role's copy", server.Login("w", "p").Get("/api/auth").Pick("permissions"), server.Login("wanda", Password).Get("/api/auth").Pick("permissions"))
}

func TestLosingAPermissionEndsOpenStreamsAndGainingOneDoesNot(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	const group = `{"name":"team","namespaces":[{"wildcards":[%s],"permissions":["ShowTopic"]}],"adminPermissions":["ViewAuditLogs"]}`
	user := member(t, server, fmt.Sprintf(group, `"a.x*"`))
	feed := user.Open("/api/v1/events?type=topic.created")

	admin.Do(put, userGroupsPath+"/team", fmt.Sprintf(group, `"a.*","b"`)).Expect(200)
	admin.Do(post, "/api/topics", creation("a.x1")).Expect(201)
	Equal(t, "the event after a gain", feed.NextEvent().Data().Get("stream").Str, "topic/a.x1")
	Equal(t, "the grants", user.Get("/api/auth").Pick("grants"), `[{"permissions":["ViewAuditLogs"],"on":["*"]},{"permissions":["ShowTopic"],"on":["a.*","b"]}]`)

	later := user.Open("/api/v1/events")
	admin.Do(put, userGroupsPath+"/team", fmt.Sprintf(group, `"a.*"`)).Expect(200)
	later.Drain()
	user.Get("/api/topics/b").Refused(403, `ShowTopic on "b"`)

	feed = user.Open("/api/sse/audit")
	admin.Do(put, usersPath+"/team", `{"groups":[]}`).Expect(200)
	feed.Drain()
	Equal(t, "what is left", user.Get("/api/auth").Expect(200).Pick("[roles,groups,permissions]"), "[[],[],[]]")
	user.Get("/api/v1/cluster").Refused(403, "no group of this environment")
}

func TestGroupsAndServiceAccountsMoveBetweenServersWithoutTokens(t *testing.T) {
	kafka := newCluster(t)
	source, admin := kafka.serve()
	admin.Do(post, userGroupsPath, `{"name":"Team A","description":"${no}","environments":["def*"],"connectClustersPermissions":[],
		"namespaces":[{"wildcards":["*","007"],"permissions":["QueryTopic"]}],"scopedPermissions":["ViewConnectors"]}`).Expect(200)
	token := admin.Do(post, serviceAccountsPath, `{"name":"ci","owner":"ann","groups":["Team A","read"]}`).Expect(200).Value("token").Str

	for _, output := range []string{"--output yaml", "--output json"} {
		dir, files := exported(t, source, "groups service-accounts "+output)
		target, admin := kafka.serve()
		transfer(t, target, dir, "import --dry-run").succeeded(t, "2 to create", `service account "ci": without a token`)
		transfer(t, target, dir, "import").succeeded(t, "Imported.")
		transfer(t, target, dir, "import").succeeded(t, "0 to create, 0 to update")
		_, again := exported(t, target, "groups service-accounts "+output)
		Equal(t, "the export", again, files)
		Equal(t, "the group", admin.Get(userGroupsPath+"/Team A").Body, source.Admin().Get(userGroupsPath+"/Team A").Body)
		Equal(t, "whether there is a token", admin.Get(serviceAccountsPath+"/ci").Pick("hasToken"), "false")
		target.Holding(token).Get("/api/auth").Expect(401)
	}

	edit := written(t, "groups/a.yaml", "{name: team a, scopedPermissions: [ViewConnector]}", "service-accounts/a.yaml", "{name: ci, groups: [readers]}")
	transfer(t, source, edit, "import").ended(t, 1, "nothing was imported")
	edit = written(t, "groups/a.yaml", "{name: team a, scopedPermissions: [ViewConnectors]}", "service-accounts/a.yaml", "{name: ci, owner: ann}")
	transfer(t, source, edit, "import").succeeded(t, "2 to update", `groups "read" "team a" -> unset`)
	Equal(t, "what a file leaves out", admin.Get(userGroupsPath+"/Team A").Pick("[environments,connectClustersPermissions,namespaces]"), `[["def*"],[],[]]`)
}

func TestImportGivesAGroupNoMoreThanItsFileSays(t *testing.T) {
	server, admin := newCluster(t).serve()
	for _, key := range []string{"environments", "connectClustersPermissions"} {
		transfer(t, server, written(t, "groups/a.yaml", "name: a\n"+key+":\n# - the last one\n"), "import").ended(t, 1, key+" must be a list")
	}
	files := written(t, "groups/all.yaml", "[{name: kafka}, {name: ops}, {name: 'kafka ops '}, {name: e\u0301quipe}]", "service-accounts/ci.yaml", "{name: ci, groups: [kafka ops]}")
	transfer(t, server, files, "import").succeeded(t, `group "ops": in every environment`)
	transfer(t, server, files, "import").succeeded(t, "5 unchanged")
	transfer(t, server, written(t, "service-accounts/ci.yaml", "{name: ci, groups: [kafka, ops]}"), "import").succeeded(t, "1 to update")
	Equal(t, "its groups", admin.Get(serviceAccountsPath+"/ci").Pick("groups"), `["kafka","ops"]`)
}

func TestExportPassesOverWhatAnOlderServerLacks(t *testing.T) {
	server, admin := newCluster(t).serve()
	admin.Do(post, userGroupsPath, `{"name":"g"}`).Expect(200)
	admin.Do(post, serviceAccountsPath, `{"name":"ci"}`).Expect(200)
	dir, files := exported(t, server, "")

	address, err := url.Parse(server.URL)
	Check(t, err)
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(address))
	for _, path := range []string{userGroupsPath, serviceAccountsPath, "/api/protection/"} {
		routes.Handle(path, http.NotFoundHandler())
	}
	older := httptest.NewServer(routes)
	t.Cleanup(older.Close)
	transfer(t, server, dir, "export --host "+older.URL).succeeded(t, "left out the policies", "left out the groups", "left out the service-accounts")
	Equal(t, "the earlier files", filesUnder(t, dir), files)
	for _, command := range []string{"export groups", "export service-accounts", "import"} {
		transfer(t, server, dir, command+" --host "+older.URL).ended(t, 1, "is it older than this command?")
	}
}
