//go:build real

package directory

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-ldap/ldap/v3"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	wrong   = "wrong user or password"
	often   = "recheck: 100ms"
	noLimit = "limits: {failedLogins: 100000}\n"
)

func answerTo(server *Server, user, password string) string {
	answer := server.Anonymous().TryLogin(user, password)
	return http.StatusText(answer.Status) + " " + answer.Body
}

func awaitDirectory(t *testing.T, server *Server, reachable string) {
	t.Helper()
	Becomes(t, "whether the directory is reachable", func() string { return server.Anonymous().Get("/api/v1/login/methods").Pick("ldap.reachable") }, reachable)
}

func TestDirectoryGroupsYieldEachRole(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	for name, config := range map[string]string{
		"LDAPS and a search":    c.config(c.LDAPSURL(), bySearch),
		"StartTLS and memberOf": c.config(c.StartTLSURL(), "startTLS: true", byMemberOf),
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, config)
			for user, role := range map[string]string{"ann": "admin", "will": "write", "rita": "read", "ned": "nodata"} {
				client := server.Login(user, theirPassword)
				Equal(t, "standing", standing(client), user+` ["`+role+`"]`)
				created := client.Do(http.MethodPost, "/api/topics", `{"topicName":"by-`+user+`","partitions":1,"replication":1}`)
				Equal(t, "whether "+user+" may create a topic", created.Status == http.StatusCreated, role == "admin" || role == "write")
			}
			server.Anonymous().TryLogin("otto", theirPassword).Refused(http.StatusForbidden, "no group")
			server.Anonymous().TryLogin("rita", "not "+theirPassword).Refused(http.StatusUnauthorized, wrong)

			admin := server.Admin()
			Equal(t, "the mode", admin.Get("/api/config").Value(`lenses\.security\.mode`).Str, "LDAP")
			mentions(t, "rita's story", strings.Join(admin.Story("user/rita"), "\n"), "user.logged_in by rita", "user.refused by loupe")
			mentions(t, "the refusals", refusals(admin), "user/otto")
			keepsSecret(t, server, theirPassword, servicePassword)
		})
	}
}

func TestADirectoryGroupMapsToAGroupOfLoupesOwn(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.hire("tia", "team-a")
	server := serve(t, c.config(c.LDAPSURL(), bySearch))
	server.Admin().Do(http.MethodPost, "/api/v1/group", `{"name":"Team A","namespaces":[{"wildcards":["team-a.*"],"permissions":["ShowTopic"]}]}`).Expect(http.StatusOK)
	tia := server.Login("tia", theirPassword)
	tia.Get("/api/topics/team-a.orders").Expect(http.StatusOK)
	tia.Get("/api/topics/team-b.orders").Expect(http.StatusForbidden)
}

func TestChangesInTheDirectoryReachThoseWhoAreLoggedIn(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	server := serve(t, c.config(c.LDAPSURL(), bySearch, often))
	ann, will, rita, ned := server.Login("ann", theirPassword), server.Login("will", theirPassword), server.Login("rita", theirPassword), server.Login("ned", theirPassword)

	feed := rita.Open("/api/v1/events")
	c.leave(dnOf("rita"), "readers")
	feed.Drain()
	Equal(t, "a removed member", standing(rita), "Unauthorized")
	server.Anonymous().TryLogin("rita", theirPassword).Refused(http.StatusForbidden, "no group")
	c.join(dnOf("rita"), "readers")
	Equal(t, "a member again", standing(server.Login("rita", theirPassword)), `rita ["read"]`)
	Equal(t, "her old token", standing(rita), "Unauthorized")

	feed = will.Open("/api/v1/events")
	c.join(dnOf("will"), "lookers")
	c.leave(dnOf("will"), "writers")
	feed.Drain()
	Becomes(t, "a demotion", func() string { return standing(will) }, `will ["nodata"]`)

	feed = ned.Open("/api/v1/events")
	Check(t, c.manager.Del(ldap.NewDelRequest(dnOf("ned"), nil)))
	feed.Drain()
	Equal(t, "a deleted person", standing(ned), "Unauthorized")
	Equal(t, "a bystander", standing(ann), `ann ["admin"]`)

	server = reconfigured(t, server, func(config string) string { return config })
	ann, will = server.Holding(ann.Token), server.Holding(will.Token)
	Equal(t, "after a restart", standing(will), `will ["nodata"]`)
	c.leave(dnOf("will"), "lookers")
	Becomes(t, "a removal after a restart", func() string { return standing(will) }, "Unauthorized")

	server = reconfigured(t, server, func(config string) string { return config[:strings.Index(config, "ldap:\n")] })
	Becomes(t, "a token that nothing can check any more", func() string { return standing(server.Holding(ann.Token)) }, "Unauthorized")
}

// The entry may be another person's, so it does not inherit tokens.
func TestAPersonWhoseEntryMovesLogsInAgain(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	server := serve(t, c.config(c.LDAPSURL(), bySearch, "recheck: 1h"))
	before := server.Login("rita", theirPassword)
	c.add("ou=london,"+people, "organizationalUnit")
	Check(t, c.manager.ModifyDN(ldap.NewModifyDNRequest(dnOf("rita"), "uid=rita", true, "ou=london,"+people)))
	c.join("uid=rita,ou=london,"+people, "writers")
	mentions(t, "her standing", standing(server.Login("rita", theirPassword)), `"write"`)
	Equal(t, "her old token", standing(before), "Unauthorized")

	c.hire("rita", "Kafka Admins")
	server.Anonymous().TryLogin("rita", theirPassword).Refused(http.StatusUnauthorized, wrong) // two entries have the name
}

func TestNamesAndPasswordsAsTheyAreTyped(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	const odd = `o'Neil, (R*D)+\x=y`
	c.hire(odd, "readers")
	c.hire("zoë", "readers")
	c.hire("LOU", "Kafka Admins")
	server := serve(t, c.config(c.LDAPSURL(), bySearch))

	for typed, want := range map[string]string{"ANN": `ann ["admin"]`, " ann ": `ann ["admin"]`, "ａｎｎ": `ann ["admin"]`, "ZOE\u0308": `zoë ["read"]`, odd: odd + ` ["read"]`} {
		Equal(t, typed, standing(server.Login(typed, theirPassword)), want)
	}

	refused := answerTo(server, "lou", "a local user's wrong password")
	mentions(t, "the answer", refused, "Unauthorized", wrong)
	for _, user := range []string{"nobody", "", " ", "*", "an*", "ann)(uid=*", "*)(|(uid=*", `\61nn`, dnOf("ann"), "ann,ou=people", strings.Repeat("a", 1<<19), "lou", "LOU", "lou "} {
		Equal(t, "the answer to "+user[:min(len(user), 40)], answerTo(server, user, theirPassword), refused)
	}
	for _, password := range []string{"", " ", "*", strings.Repeat("a", 5<<20)} {
		Equal(t, "the answer to a wrong password", answerTo(server, "will", password), refused)
	}
	Equal(t, "the answer to an empty password", answerTo(server, "ned", ""), refused)
	Equal(t, "the local user", standing(server.Login("lou", Password)), `lou ["read"]`)

	requests, err := c.Requests()
	Check(t, err)
	requests = strings.ToLower(requests)
	mentions(t, "slapd's log", requests, `bind dn="uid=will,`, "(uid=nobody)")
	for _, never := range []string{`bind dn="uid=ned,`, `bind dn="uid=lou,`, "(uid=lou"} {
		if strings.Contains(requests, never) {
			t.Errorf("the directory was sent %s", never)
		}
	}
}

func TestSpellingsShareOneLimitOfFailedLogins(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	server := serve(t, "limits: {failedLogins: 4}\n"+c.config(c.LDAPSURL(), bySearch))
	for _, user := range []string{"ann", "lou", "kim"} { // of the directory, local, and unknown
		for _, typed := range []string{user, strings.ToUpper(user), user + " ", "  " + user} {
			server.Anonymous().TryLogin(typed, "a guess").Refused(http.StatusUnauthorized, wrong)
		}
		server.Anonymous().TryLogin(strings.ToUpper(user[:1])+user[1:], theirPassword).Refused(http.StatusTooManyRequests, "limits.failedLogins")
	}
	server.Login("rita", theirPassword)
}

func TestADirectoryThatIsDownRemovesNobodyAndRevealsNoName(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	server := serve(t, noLimit+c.config(c.LDAPSURL(), bySearch, often))
	rita := server.Login("rita", theirPassword)
	feed := server.Login("ann", theirPassword).Open("/api/v1/events?stream=user/lou")
	Equal(t, "the metric", server.Anonymous().Metrics()["loupe_ldap_up"], "1")

	Check(t, c.Kill())
	down := answerTo(server, "lou", "a local user's wrong password")
	mentions(t, "the answer", down, "Service Unavailable", "directory")
	Equal(t, "the answer to an unknown user", answerTo(server, "nobody", "a guess"), down)
	Equal(t, "the answer to a person in the directory", answerTo(server, "ann", theirPassword), down)
	awaitDirectory(t, server, "false")
	Equal(t, "the metric", server.Anonymous().Metrics()["loupe_ldap_up"], "0")
	server.Printed(`the directory is down.*` + c.LDAPSURL()) // refused, or cut off in a look-up
	Equal(t, "a local user", standing(server.Login("lou", Password)), `lou ["read"]`)
	mentions(t, "the refusals", refusals(server.Admin()), "directory")

	Check(t, c.Start(t.Context()))
	awaitDirectory(t, server, "true")
	server.Login("ann", theirPassword)
	Equal(t, "a token from before", standing(rita), `rita ["read"]`)
	feed.Until(func(f Frame) bool { return f.Data().Get("type").Str == "user.logged_in" })
}

// silent takes connections, and never answers.
func silent(t *testing.T) (address string, connected <-chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	connections := make(chan net.Conn, 1000)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			connections <- conn
		}
	}()
	return listener.Addr().String(), connections
}

func TestADirectoryThatHangsHoldsUpNoLocalUser(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	address, connected := silent(t)
	server := serve(t, noLimit+c.config("ldaps://"+address, "timeout: 1h"))
	for range 24 {
		go func() {
			_, _ = server.Anonymous().Try(http.MethodPost, "/api/login", `{"user":"ann","password":"waiting"}`) // until the test ends
		}()
	}
	for range 17 { // every place for a login, and the look-up
		conn := <-connected
		defer func() { _ = conn.Close() }()
	}
	Equal(t, "a local user", standing(server.Login("lou", Password)), `lou ["read"]`)
	Equal(t, "further connections", len(connected), 0)
	server.Kill()
}

func TestTheNextServerStandsInForOneThatHangs(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	address, _ := silent(t)
	server := serve(t, c.config("ldap://"+address+", "+c.LDAPSURL(), "startTLS: true", "timeout: 2s"))
	Equal(t, "standing", standing(server.Login("rita", theirPassword)), `rita ["read"]`)
}

func TestAMistakeInTheSettingsIsLoggedAndRemovesNobody(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	stranger, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	server := serve(t, c.config(c.LDAPSURL()+", "+c.StartTLSURL(), "startTLS: true", bySearch))
	token := server.Login("rita", theirPassword).Token
	for _, mistake := range []struct{ right, wrong, logged string }{
		{c.Certificates.CAFile, stranger.CAFile, `TLS: .*unknown authority.*StartTLS: .*unknown authority`},
		{servicePassword, "an outdated password", `bind as ldap.bindDN.*Invalid Credentials`},
		{"userBase: ou=people", "userBase: ou=poeple", `ou=poeple.*No Such Object`},
		{"groupBase: 'ou=groups", "groupBase: 'ou=gruops", `ou=gruops.*No Such Object`},
	} {
		var before string
		server = reconfigured(t, server, func(config string) string {
			before = config
			return strings.Replace(config, mistake.right, mistake.wrong, 1)
		})
		server.Printed(mistake.logged)
		server.Anonymous().TryLogin("ann", theirPassword).Refused(http.StatusServiceUnavailable, "directory")
		Equal(t, "standing", standing(server.Holding(token)), `rita ["read"]`)
		Check(t, os.WriteFile(filepath.Join(server.Dir, "loupe.yaml"), []byte(before), 0o600))
	}
}

func TestAnOutdatedBindPasswordIsFoundByTheCheckAndMendedByAReload(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	const outdated = "an-outdated-marker"
	server := serve(t, strings.Replace(c.config(c.LDAPSURL(), bySearch), servicePassword, outdated, 1))
	check := func(code int, finding string) {
		t.Helper()
		p := Run(t, server.Dir, nil, "serve", "--check", "--listen", "127.0.0.1:0")
		Equal(t, "the check's exit code", p.ExitCode(), code)
		mentions(t, "the check", p.Output(), finding)
	}
	check(1, "fix: correct ldap.bindDN and ldap.bindPassword")
	reloaded(t, server, outdated, servicePassword)
	check(0, "ok       ldap.urls")
	Equal(t, "standing", standing(server.Login("rita", theirPassword)), `rita ["read"]`)
	keepsSecret(t, server, outdated, servicePassword)
}
