package scenarios

import (
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestLoginWorksAsLensesClientsDoIt(t *testing.T) {
	server, _ := newCluster(t).serve(everyRole, "  - {name: zoe\u0308, password: cafe\u0301, roles: read}")
	server.Login("zoë", "café")
	nobody := server.Anonymous()
	quoted := nobody.TryLogin("rita", Password).Expect(200).Body
	token := strings.Trim(quoted, `"`)
	for header, value := range map[string]string{"X-Kafka-Lenses-Token": quoted, "X-CM-Well-Token": token, "Authorization": "bearer " + token} {
		Equal(t, header, nobody.With(header, value).Get("/api/auth").Pick(`[token,user,roles,permissions.#(=="QueryTopic"),schemaRegistryDelete]`),
			`[`+quoted+`,"rita",["read"],"QueryTopic",false]`)
	}
	bare := nobody.With("Accept", "text/plain").TryLogin("rita", Password).Body
	Equal(t, "a token as bare text", server.Holding(bare).Get("/api/auth").Value("token").Str, bare)

	nobody.TryLogin("rita", "wrong").Refused(401, "wrong user or password")
	nobody.TryLogin("nobody", Password).Refused(401, "wrong user or password")
	nobody.TryLogin("admin", "").Refused(401, "wrong user or password")
	nobody.Get("/api/auth").Refused(401, "POST /api/login")

	feed := server.Holding(token).Open("/api/v1/events?type=none")
	nobody.Get("/api/logout?token=" + token).Expect(200)
	server.Holding(token).Get("/api/auth").Refused(401, "revoked")
	feed.Drain()
	server.Holding(bare).Get("/api/auth").Expect(200)
}

func TestTokensAreStoredAsHashesAndSurviveARestart(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	kept, revoked, outdated, demoted := admin.Token, server.Admin().Token, server.Login("rita", Password).Token, server.Login("wanda", Password).Token
	server.Holding(revoked).Get("/api/logout").Expect(200)
	server.Anonymous().TryLogin("my-secret-typed-as-a-name", "").Expect(401)
	server.Kill()

	file := textOf(t, server.JournalFile())
	for _, secret := range []string{kept, revoked, Password, "my-secret"} {
		if strings.Contains(file+server.Output(), secret) {
			t.Errorf("%q is in the journal or the log", secret)
		}
	}
	server = ServeIn(t, server.Dir, kafka.config("users:", "- {name: rita, password: another, roles: read}", "- {name: wanda, password: "+Password+", roles: nodata}"))
	server.Holding(kept).Get("/api/auth").Expect(200)
	server.Holding(revoked).Get("/api/auth").Expect(401)
	server.Holding(outdated).Get("/api/auth").Expect(401)
	Equal(t, "the roles of a demoted user", server.Holding(demoted).Get("/api/auth").Pick("roles"), `["nodata"]`)
}

func TestTokenExpires(t *testing.T) {
	_, admin := newCluster(t).serve("tokenLifetime: 3s")
	admin.Open("/api/sse/audit").Drain()
	admin.Get("/api/auth").Refused(401, "expired")
}

func TestAdminsPasswordIsGeneratedOnce(t *testing.T) {
	server := Ready(Run(t, t.TempDir(), nil, "serve", "--listen", "127.0.0.1:0", "--brokers", newCluster(t).brokers[0]))
	password := server.Printed(`Generated password for admin: (\S+)\n`)
	server.Anonymous().TryLogin("admin", "admin").Expect(401)
	server.Terminate()

	server = server.Restart()
	server.Login("admin", password)
	file := textOf(t, server.JournalFile())
	if strings.Contains(server.Output(), "password") || strings.Contains(file, password) {
		t.Error("the password was shown again, or is stored in the clear")
	}
}

func TestGuessingIsLimitedAndSummedInTheJournal(t *testing.T) {
	server, _ := newCluster(t).serve(everyRole, "limits: {failedLogins: 4}")
	for range 4 {
		server.Anonymous().TryLogin("rita", "guess").Expect(401)
	}
	server.Anonymous().TryLogin("rita", Password).Refused(429, "limits.failedLogins")
	server.Login("wanda", Password)
	server.Terminate()

	var counts []int64
	for _, refusal := range server.Restart().Admin().Journal("type=user.refused&stream=user/rita") {
		counts = append(counts, refusal.Get("data.count").Int())
	}
	Equal(t, "the first failure, the limit, and the summed repeats", counts, []int64{1, 1, 3})
}
