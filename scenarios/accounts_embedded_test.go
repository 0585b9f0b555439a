//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

const usersPath, userGroupsPath, serviceAccountsPath = "/api/v1/user", "/api/v1/group", "/api/v1/serviceaccount"

func auditOf(admin *Client, resource string) (changes []string) {
	for _, entry := range admin.Get("/api/audit").Expect(200).Value("@reverse").Array() {
		if entry.Get("type").Str == resource {
			changes = append(changes, entry.Get("user").Str+" "+entry.Get("change").Str+" "+entry.Get("resourceName").Str)
		}
	}
	return changes
}

func TestUsersAreManagedThroughTheAPIAndSurviveARestart(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	admin.Do(post, usersPath, `{"username":"Zoë","email":"z@example.com","groups":["READ","read"],"password":"first","type":"basic"}`).Expect(200)
	Equal(t, "the user", admin.Get(usersPath+"/zoë").Expect(200).Body, `{"username":"Zoë","email":"z@example.com","groups":["read"],"type":"BASIC","configured":false}`)
	zoe := server.Login("zOe\u0308 ", "first")
	Equal(t, "her name and roles", zoe.Get("/api/auth").Pick("[user,roles,groups]"), `["Zoë",["read"],["read"]]`)
	zoe.Get(usersPath).Refused(403, "ViewUsers")

	for body, refusal := range map[string]struct {
		status int
		cause  string
	}{
		`{"username":"ZOË","password":"p"}`:                    {409, `already a user named "Zoë"`},
		`{"username":"External","password":"p"}`:               {400, "keeps the name"},
		`{"username":"ad\u200bmin","password":"p"}`:            {400, "visible characters"},
		`{"username":"","password":"p"}`:                       {400, "a name needs"},
		`{"username":"max"}`:                                   {400, "a password needs"},
		`{"username":"max","password":"p","groups":["nope"]}`:  {400, `no group "nope"`},
		`{"username":"max","password":"p","type":"kerberos"}`:  {400, "must be BASIC"},
		`{"username":"max","password":"p","group":["nodata"]}`: {400, "groups"},
	} {
		admin.Do(post, usersPath, body).Refused(refusal.status, refusal.cause)
	}
	admin.Do(post, usersPath+"?dryRun", `{"username":"max","password":"p"}`).Expect(200)
	Equal(t, "the users", admin.Get(usersPath).Pick("#.username"), `["Zoë","admin","nora","rita","wanda"]`)

	admin.Do(put, usersPath+"/Zoë", `{"username":"zed"}`).Refused(400, "cannot be changed")
	admin.Do(put, usersPath+"/Zoë", `{"groups":["write"]}`).Expect(200)
	admin.Do(put, usersPath+"/Zoë", admin.Get(usersPath+"/Zoë").Body).Expect(200) // which changes nothing
	zoe.Do(post, "/api/topics", creation(unique("zoe"))).Expect(201)

	server.Kill()
	server = server.Restart()
	admin, zoe = server.Admin(), server.Holding(zoe.Token)
	Equal(t, "her roles after a restart", zoe.Get("/api/auth").Expect(200).Pick("roles"), `["write"]`)

	zoe.Do(put, usersPath+"/rita/password", `{"value":"x","current":"first"}`).Refused(403, "ManageUsers")
	zoe.Do(put, usersPath+"/Zoë/password", `{"value":"x"}`).Refused(403, "ManageUsers")
	zoe.Do(put, usersPath+"/Zoë/password", `{"value":"x","current":"guess"}`).Refused(403, "current password is wrong")
	zoe.Do(put, usersPath+"/Zoë/password", `{"value":"second","current":"first"}`).Expect(200)
	zoe.Get("/api/auth").Expect(401)
	wrong, unknown := server.Anonymous().TryLogin("Zoë", "first"), server.Anonymous().TryLogin("nobody", "first")
	Equal(t, "the answers to a wrong password and an unknown user", wrong.Expect(401).Body, unknown.Expect(401).Body)

	zoe = server.Login("Zoë", "second")
	admin.Do(del, usersPath+"/Zoë", "").Expect(200)
	admin.Do(post, usersPath, `{"username":"Zoë","groups":["admin"],"password":"second"}`).Expect(200)
	zoe.Get("/api/auth").Expect(401)
	Equal(t, "the audit log", auditOf(admin, "USER"), []string{"admin ADD Zoë", "admin UPDATE Zoë", "Zoë UPDATE Zoë", "admin REMOVE Zoë", "admin ADD Zoë"})
}

func TestTheLastAdminStaysAndALostPasswordIsRecovered(t *testing.T) {
	kafka, dir := newCluster(t), t.TempDir()
	serve := func() *Process {
		return Run(t, dir, nil, "serve", "--listen", "127.0.0.1:0", "--brokers", strings.Join(kafka.brokers, ","))
	}
	Run(t, dir, nil, "reset-password").Printed("name the server's data directory")
	server := Ready(serve())
	admin := server.Login("admin", server.Printed(`password for admin: (\S+)`))
	admin.Do(del, usersPath+"/admin", "").Refused(409, "last admin")
	admin.Do(put, usersPath+"/admin", `{"groups":["read"]}`).Refused(409, "last admin")
	admin.Do(put, userGroupsPath+"/admin", `{"adminPermissions":[]}`).Refused(409, "built in")
	admin.Do(del, userGroupsPath+"/admin", "").Refused(409, "built in")
	admin.Do(put, usersPath+"/admin/password", `{"value":"soon forgotten"}`).Expect(200)
	old := server.Login("admin", "soon forgotten").Token

	Run(t, dir, nil, "reset-password").Printed("stop the server first")
	server.Terminate()
	Run(t, dir, nil, "reset-password", "nobody").Printed(`user "nobody" does not exist`)
	password := Run(t, dir, nil, "reset-password").Printed(`password for admin: (\S+)\n`)
	server = Ready(serve())
	server.Holding(old).Get("/api/auth").Expect(401)
	server.Anonymous().TryLogin("admin", "soon forgotten").Expect(401)
	Equal(t, "the audit log", auditOf(server.Login("admin", password), "USER"), []string{"admin UPDATE admin", "external UPDATE admin"})
}

func TestConfiguredUsersBelongToTheConfiguration(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	admin.Do(put, usersPath+"/admin/password", `{"value":"x"}`).Refused(409, "LOUPE_ADMIN_PASSWORD")
	admin.Do(post, usersPath, `{"username":"kept","groups":["read"],"password":"p"}`).Expect(200)
	token := admin.Do(post, serviceAccountsPath, `{"name":"wanda","groups":["admin"]}`).Expect(200).Value("token").Str
	server.Terminate()

	server = ServeIn(t, server.Dir, kafka.config(everyRole))
	admin = server.Admin()
	server.Login("kept", "p")
	server.Holding(token).Get("/api/auth").Expect(401)
	Equal(t, "the configured user of the service's name", server.Login("wanda", Password).Get("/api/auth").Pick("roles"), `["write"]`)
	admin.Do(del, usersPath+"/wanda", "").Refused(409, "configuration")
	admin.Do(put, usersPath+"/wanda", `{"groups":["admin"]}`).Refused(409, "configuration")
	admin.Do(put, usersPath+"/wanda", `{"password":"x"}`).Refused(409, "configuration")
}

func TestAServiceAccountsNewGroupsApplyToItsToken(t *testing.T) {
	server, admin := newCluster(t).serve()
	ci := server.Holding(admin.Do(post, serviceAccountsPath, `{"name":"ci","groups":["read"]}`).Expect(200).Value("token").Str)
	ci.Do(post, "/api/topics", creation("built")).Expect(403)
	admin.Do(put, serviceAccountsPath+"/ci", `{"owner":"platform","groups":["admin"]}`).Expect(200)
	Equal(t, "the account", admin.Get(serviceAccountsPath+"/ci").Pick("[owner,groups]"), `["platform",["admin"]]`)
	ci.Do(post, "/api/topics", creation("built")).Expect(201)
}

func TestServiceTokensAreShownOnceRotatedAndRevoked(t *testing.T) {
	server, admin := newCluster(t).serve()
	first := admin.Do(post, serviceAccountsPath, `{"name":"ci","owner":"platform","groups":["read"]}`).Expect(200).Value("token").Str
	Equal(t, "the list", admin.Get(serviceAccountsPath).Body, `[{"name":"ci","owner":"platform","groups":["read"],"hasToken":true}]`)
	Equal(t, "whose it is", server.Holding("ci:"+first).Get("/api/auth").Expect(200).Pick("user"), `"ci"`)
	server.Holding("admin:" + first).Get("/api/auth").Expect(401)
	server.Anonymous().TryLogin("ci", first).Expect(401)
	server.Holding(first).Get("/api/logout").Refused(422, "no login to end")
	admin.Do(post, usersPath, `{"username":"CI","password":"p"}`).Refused(409, "service account")
	admin.Get(usersPath + "/ci").Expect(404)
	admin.Do(post, serviceAccountsPath, `{"name":"other","token":"short"}`).Refused(400, "from 16")
	admin.Do(post, serviceAccountsPath, fmt.Sprintf(`{"name":"other","token":%q}`, first)).Refused(409, "in use")
	admin.Do(put, serviceAccountsPath+"/ci", `{"token":"a-token-of-my-own-choice"}`).Refused(400, "revoke")

	feed := server.Holding(first).Open("/api/v1/events")
	second := admin.Do(put, serviceAccountsPath+"/ci/revoke", "").Expect(200).Value("token").Str
	feed.Drain()
	server.Holding(first).Get("/api/topics").Expect(401)
	server.Holding(second).Get("/api/topics").Expect(200)

	const chosen = "a-token-of-my-own-choice"
	Equal(t, "a chosen token", admin.Do(put, serviceAccountsPath+"/ci/revoke", `{"token":"`+chosen+`"}`).Body, `{"token":"`+chosen+`"}`)
	server.Kill()
	server = server.Restart()
	admin = server.Admin()
	server.Holding(second).Get("/api/topics").Expect(401)
	feed = server.Holding(chosen).Open("/api/sse/audit")
	admin.Do(del, serviceAccountsPath+"/ci/token", "").Expect(200)
	feed.Drain()
	server.Holding(chosen).Get("/api/topics").Expect(401)
	Equal(t, "whether it has a token", admin.Get(serviceAccountsPath+"/ci").Pick("hasToken"), "false")
	admin.Do(del, serviceAccountsPath+"/ci", "").Expect(200)
	Equal(t, "the audit log", auditOf(admin, "SERVICE_ACCOUNT"), []string{"admin ADD ci", "admin UPDATE ci", "admin UPDATE ci", "admin UPDATE ci", "admin REMOVE ci"})
}
