package directory

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	. "loupe/scenarios/harness"
)

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	server := serve(t, p.config("label: Example ID"))
	scenario := func(name string, run func(*testing.T, *browser)) {
		t.Run(name, func(t *testing.T) { run(t, newBrowser(t, server, p)) })
	}
	refused := func(b *browser, got page, status int, cause string) {
		b.t.Helper()
		b.expect(got, status, cause)
		Equal(b.t, "standing", standing(b.client()), "Unauthorized")
	}
	flags := func(c *http.Cookie) string {
		return fmt.Sprint(c.Path, " ", c.HttpOnly, c.Secure, c.SameSite, c.MaxAge)
	}

	scenario("from the login page to the page that was wanted", func(t *testing.T, b *browser) {
		Equal(t, "the methods", server.Anonymous().Get("/api/v1/login/methods").Body,
			`{"password":true,"ldap":null,"oidc":{"label":"Example ID","url":"`+public+`/api/v1/login/oidc"}}`)
		departure := b.start(`/kafka/topics?q="<b>"&page=2`)
		callback := b.approve(departure, named("ann", "ops", "canteen"))
		Equal(t, "the ticket", flags(departure.cookies[0]), fmt.Sprint("/kafka/api/v1/login/oidc/callback ", true, true, http.SameSiteLaxMode, 600))
		arrival := b.expect(b.visit(callback), http.StatusOK, `content="0;url=/kafka/topics?q=&#34;&lt;b&gt;&#34;&amp;page=2"`)
		Equal(t, "the session", flags(arrival.cookies[1]), fmt.Sprint("/ ", true, true, http.SameSiteStrictMode, 0))
		Equal(t, "cookies left for the callback", len(b.jar.Cookies(parse(t, callback))), 1)
		Equal(t, "standing", standing(b.client()), `ann ["admin"]`)
		mentions(t, "the story", strings.Join(server.Admin().Story("user/ann"), "\n"), "user.logged_in by ann")
		for _, password := range []string{"", Password} {
			server.Anonymous().TryLogin("ann", password).Refused(http.StatusUnauthorized, "wrong user or password")
		}
	})
	scenario("logging out with nothing but the cookie", func(t *testing.T, b *browser) {
		b.login(named("leaver", "analysts"))
		for _, site := range []string{"cross-site", "same-site"} {
			b.client().With("Sec-Fetch-Site", site).Do(http.MethodPost, "/api/v1/logout", "").Refused(http.StatusForbidden, "another site")
		}
		Equal(t, "standing", standing(b.client()), `leaver ["read"]`)
		out := b.client().With("Sec-Fetch-Site", "same-origin").Do(http.MethodPost, "/api/v1/logout", "").Expect(http.StatusOK)
		Equal(t, "the cookie", out.Header.Get("Set-Cookie"), "loupe_token=; Path=/; Max-Age=0; HttpOnly; SameSite=Strict")
		Equal(t, "standing with the old cookie", standing(b.client()), "Unauthorized")
	})
	scenario("two tabs at once", func(_ *testing.T, b *browser) {
		first, second := b.start("/first"), b.start("")
		b.expect(b.visit(b.approve(first, named("tabby", "analysts"))), http.StatusOK, `url=/first"`)
		b.expect(b.visit(b.approve(second, named("tabby", "analysts"))), http.StatusOK, `url=/kafka/"`)
	})
	scenario("next is on this server", func(_ *testing.T, b *browser) {
		for _, next := range []string{"https://example.org/", "//example.org", `/\example.org`, "/\t/example.org", "javascript:alert(1)", "topics", "/" + strings.Repeat("a", 3000)} {
			b.expect(b.start(next), http.StatusUnprocessableEntity, "next must be a path")
		}
	})
	scenario("a wrong state", func(t *testing.T, b *browser) {
		callback := b.approve(b.start(""), named("ann", "ops"))
		refused(b, b.visit(changed(t, callback, "state", "another")), http.StatusUnauthorized, "not started in this browser")
		refused(b, b.visit(changed(t, callback, "state", "")), http.StatusUnauthorized, "not started in this browser")
		other := newBrowser(t, server, p)
		other.start("")
		refused(other, other.visit(callback), http.StatusUnauthorized, "not started in this browser")
		b.expect(b.visit(callback), http.StatusOK)
	})
	scenario("a replayed callback", func(t *testing.T, b *browser) {
		departure := b.start("")
		callback := b.approve(departure, named("ann", "ops"))
		b.expect(b.visit(callback), http.StatusOK)
		again := newBrowser(t, server, p)
		again.jar.SetCookies(parse(t, callback), departure.cookies)
		refused(again, again.visit(callback), http.StatusUnauthorized, "used already")
	})
	scenario("a code that was issued under another challenge", func(t *testing.T, b *browser) {
		departure := b.start("")
		Equal(t, "the method", parse(t, departure.location).Query().Get("code_challenge_method"), "S256")
		departure.location = changed(t, departure.location, "code_challenge", parse(t, b.start("").location).Query().Get("code_challenge"))
		refused(b, b.visit(b.approve(departure, named("ann", "ops"))), http.StatusUnauthorized, "invalid_grant")
	})
	scenario("an ID token that is for something else", func(_ *testing.T, b *browser) {
		for _, claim := range []string{"nonce", "azp"} {
			refused(b, b.login(named("ann", "ops").with(claim, "another")), http.StatusUnauthorized, "not for this login")
		}
		for _, claim := range []string{"aud", "iss", "exp"} {
			refused(b, b.login(named("ann", "ops").with(claim, "1")), http.StatusServiceUnavailable, "log")
		}
		server.Printed("token is expired")
	})
	scenario("the provider says no", func(t *testing.T, b *browser) {
		callback := changed(t, b.approve(b.start(""), named("ann", "ops")), "error", "access_denied")
		refused(b, b.visit(callback), http.StatusUnauthorized, "access_denied")
	})
	scenario("a name that is taken", func(t *testing.T, b *browser) {
		for _, name := range []string{"lou", "Lou", "admin", "loupe"} {
			if got := b.login(named(name, "ops")); got.status < 400 || got.status > 499 || standing(b.client()) != "Unauthorized" {
				t.Errorf("%s got %d %s", name, got.status, got.body)
			}
		}
		Equal(t, "the local user", standing(server.Login("lou", Password)), `lou ["read"]`)

		owner := newBrowser(t, server, p)
		owner.login(named("rita", "analysts"))
		for _, namesake := range []user{named("rita", "ops"), named("rita")} {
			namesake.subject = "somebody else"
			b.login(namesake)
			Equal(t, "a namesake", standing(b.client()), "Unauthorized")
			Equal(t, "the name's owner", standing(owner.client()), `rita ["read"]`)
		}
	})
	scenario("each login brings the groups up to date", func(t *testing.T, b *browser) {
		b.login(named("will", "ops"))
		newBrowser(t, server, p).login(named("will", "analysts"))
		Equal(t, "the older login", standing(b.client()), `will ["read"]`)
		refused(b, b.login(named("will", "canteen", "OPS", "admin")), http.StatusForbidden, "no group")
	})
	scenario("groups in the user info", func(t *testing.T, b *browser) {
		u := user{"slim", jwt.MapClaims{"preferred_username": "slim"}, jwt.MapClaims{"groups": "analysts", "sub": "another"}}
		refused(b, b.login(u), http.StatusServiceUnavailable, "log")
		delete(u.about, "sub")
		b.login(u)
		Equal(t, "standing", standing(b.client()), `slim ["read"]`)
	})
	mentions(t, "the refusals", refusals(server.Admin()), "not started in this browser", "used already", "invalid_grant", "no group")
	keepsSecret(t, server, p.ClientSecret, "eyJhbGci")
}

func TestOtherClaimsForTheNameAndTheGroups(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	b := newBrowser(t, serve(t, p.config("nameClaim: email", "groupsClaim: realm_access.roles")), p)
	u := user{subject: "7", claims: jwt.MapClaims{"realm_access": jwt.MapClaims{"roles": []string{"analysts"}}}}
	b.expect(b.login(u), http.StatusForbidden, "oidc.nameClaim")
	u.claims["email"], u.claims["email_verified"] = "ann@example.com", false
	b.expect(b.login(u), http.StatusForbidden, "not verified")
	u.claims["email_verified"] = true
	b.expect(b.login(u), http.StatusOK)
	Equal(t, "standing", standing(b.client()), `ann@example.com ["read"]`)

	b.server = reconfigured(t, b.server, func(config string) string { return config })
	Equal(t, "after a restart", standing(b.client()), `ann@example.com ["read"]`)
	b.server = reconfigured(t, b.server, func(config string) string { return config[:strings.Index(config, "oidc:\n")] })
	Becomes(t, "a login from a provider that is no longer trusted", func() string { return standing(b.client()) }, "Unauthorized")
	b.expect(b.start(""), http.StatusNotFound, "not configured")
	Equal(t, "the methods", b.server.Anonymous().Get("/api/v1/login/methods").Body, `{"password":true,"ldap":null,"oidc":null}`)
}

func TestAProviderThatIsDownBlocksNobodyElse(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.down.Store(true)
	server := serve(t, p.config())
	b := newBrowser(t, server, p)
	b.expect(b.start(""), http.StatusServiceUnavailable, "provider")
	server.Printed("down for maintenance")
	Equal(t, "a local user", standing(server.Login("lou", Password)), `lou ["read"]`)

	p.down.Store(false)
	callback := b.approve(b.start(""), named("ann", "ops"))
	p.down.Store(true)
	b.expect(b.visit(callback), http.StatusServiceUnavailable, "provider")
	p.down.Store(false)
	b.expect(b.login(named("ann", "ops")), http.StatusOK)
}

// mockoidc quotes the secret that it was sent.
func TestAWrongClientSecretIsNamedAndNeverShown(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	const outdated = "an outdated marker"
	server := serve(t, strings.Replace(p.config(), p.ClientSecret, outdated, 1))
	b := newBrowser(t, server, p)
	if got := b.expect(b.login(named("ann", "ops")), http.StatusUnauthorized, "invalid_client"); strings.Contains(got.body, outdated) {
		t.Errorf("the answer has the secret: %s", got.body)
	}
	reloaded(t, server, outdated, p.ClientSecret)
	b.login(named("ann", "ops"))
	Equal(t, "standing after a reload", standing(b.client()), `ann ["admin"]`)
	keepsSecret(t, server, outdated)
}
