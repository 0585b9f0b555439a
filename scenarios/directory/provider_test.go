package directory

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	. "loupe/scenarios/harness"
)

// public is where browsers believe Loupe to be: behind a proxy, under a path. It is never dialled.
const public = "https://loupe.example.com/kafka"

// provider is mockoidc, which can be made to fail.
type provider struct {
	*mockoidc.MockOIDC
	down atomic.Bool
}

func newProvider(t *testing.T) *provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	Check(t, err)
	p := &provider{MockOIDC: mock}
	p.CodeChallengeMethodsSupported = []string{"S256"}
	var alone sync.Mutex // its sessions have no lock
	Check(t, p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			alone.Lock()
			defer alone.Unlock()
			if p.down.Load() {
				http.Error(w, "down for maintenance", http.StatusBadGateway)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, p.Start(listener, nil))
	t.Cleanup(func() { _ = p.Server.Close() })
	return p
}

func (p *provider) config(lines ...string) string {
	return fmt.Sprintf(`oidc:
  issuer: %s/
  clientId: %q
  clientSecret: %q
  redirectURL: %s/api/v1/login/oidc/callback
  groups: {ops: admin, analysts: read, /eng/platform: [write, nodata]}
  %s
`, p.Issuer(), p.ClientID, p.ClientSecret, public, strings.Join(lines, "\n  "))
}

// user has any claims in the ID token, and others in the user info.
type user struct {
	subject       string
	claims, about jwt.MapClaims
}

func named(name string, groups ...string) user {
	return user{subject: "id-of-" + name, claims: jwt.MapClaims{"preferred_username": name, "groups": groups}}
}

func (u user) with(claim, value string) user {
	u.claims[claim] = value
	return u
}

func (u user) ID() string { return u.subject }

func (u user) Userinfo([]string) ([]byte, error) {
	info := jwt.MapClaims{"sub": u.subject}
	maps.Copy(info, u.about)
	return json.Marshal(info)
}

func (u user) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	all := jwt.MapClaims{"iss": base.Issuer, "sub": base.Subject, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(all, u.claims)
	return all, nil
}

// browser keeps cookies, follows no redirect by itself, and stands in for the proxy too.
type browser struct {
	t        *testing.T
	server   *Server
	provider *provider
	jar      *cookiejar.Jar
}

func newBrowser(t *testing.T, server *Server, p *provider) *browser {
	jar, err := cookiejar.New(nil)
	Check(t, err)
	return &browser{t, server, p, jar}
}

type page struct {
	status   int
	location string
	cookies  []*http.Cookie
	body     string
}

func parse(t *testing.T, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	Check(t, err)
	return parsed
}

func (b *browser) visit(address string) page {
	b.t.Helper()
	target := address
	if path, ok := strings.CutPrefix(address, public); ok {
		target = b.server.URL + path
	} else if !strings.HasPrefix(address, b.provider.Addr()+"/") {
		b.t.Fatalf("the browser was sent to %q", address)
	}
	request, err := http.NewRequestWithContext(b.t.Context(), http.MethodGet, target, nil)
	Check(b.t, err)
	for _, cookie := range b.jar.Cookies(parse(b.t, address)) {
		request.AddCookie(cookie)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	Check(b.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	Check(b.t, err)
	b.jar.SetCookies(parse(b.t, address), response.Cookies())
	return page{response.StatusCode, response.Header.Get("Location"), response.Cookies(), string(body)}
}

func (b *browser) expect(p page, status int, parts ...string) page {
	b.t.Helper()
	if p.status != status {
		b.t.Fatalf("got %d %s, want %d", p.status, p.body, status)
	}
	mentions(b.t, "the page", p.body, parts...)
	return p
}

func (b *browser) start(next string) page {
	b.t.Helper()
	return b.visit(public + "/api/v1/login/oidc?next=" + url.QueryEscape(next))
}

// approve logs a user in at the provider, and returns the callback's address.
func (b *browser) approve(departure page, u user) string {
	b.t.Helper()
	b.expect(departure, http.StatusFound)
	b.provider.QueueUser(u)
	return b.expect(b.visit(departure.location), http.StatusFound).location
}

func (b *browser) login(u user) page {
	b.t.Helper()
	return b.visit(b.approve(b.start(""), u))
}

// client sends the cookies that the browser has now.
func (b *browser) client() *Client {
	var cookies []string
	for _, cookie := range b.jar.Cookies(parse(b.t, public+"/api/auth")) {
		cookies = append(cookies, cookie.String())
	}
	return b.server.Anonymous().With("Cookie", strings.Join(cookies, "; "))
}

// changed returns an address with another value for one parameter.
func changed(t *testing.T, address, name, value string) string {
	parsed := parse(t, address)
	query := parsed.Query()
	query.Set(name, value)
	parsed.RawQuery = query.Encode()
	return parsed.String()
}
