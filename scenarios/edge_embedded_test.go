//go:build !real

package scenarios

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const hsts = "Strict-Transport-Security"

func hasSecurityHeaders(t *testing.T, what string, header http.Header, secure bool) {
	t.Helper()
	for name, part := range map[string]string{
		"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
		"Content-Security-Policy": "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	} {
		if !strings.Contains(header.Get(name), part) {
			t.Errorf("%s: %s is %q, want %q in it", what, name, header.Get(name), part)
		}
	}
	Equal(t, what+" has HSTS", strings.HasPrefix(header.Get(hsts), "max-age="), secure)
}

func getsSecureCookie(c *Client) bool {
	login := c.Do(post, "/api/login?cookie=true", fmt.Sprintf(`{"user":"admin","password":%q}`, Password)).Expect(200)
	return strings.Contains(login.Header.Get("Set-Cookie"), "; Secure")
}

func TestEverythingIsServedOverHTTPS(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.produceLines(topic, 0, `k|{"n":1}`)
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	authority, err := files.Authority()
	Check(t, err)
	trust := &tls.Config{RootCAs: authority}
	server := ReadyFor(&http.Client{Transport: &http.Transport{TLSClientConfig: trust.Clone(), ForceAttemptHTTP2: true}},
		Run(t, t.TempDir(), []string{"LOUPE_ADMIN_PASSWORD=" + Password, "LOUPE_HTTPS_KEY_FILE=" + files.ServerKeyFile},
			"serve", "--listen", "127.0.0.1:0", "--brokers", kafka.brokers[0], "--https-cert-file", files.ServerCertFile))
	address, ok := strings.CutPrefix(server.URL, "https://")
	if !ok {
		t.Fatalf("it printed %s", server.URL)
	}
	admin, query := server.Admin(), "SELECT n FROM "+topic

	feed := admin.Open("/api/v1/events?type=topic.created")
	admin.Do(post, "/api/topics", creation("secure")).Expect(201)
	Equal(t, "the feed", feed.NextEvent().Data().Get("stream").Str, "topic/secure")
	rows := admin.Open(QueryPath(query))
	Equal(t, "a query", rows.Result().Values(), []string{`{"n":1}`})
	socket := admin.Dial(querySocket)
	socket.Send(fmt.Sprintf(`{"token":%q,"sql":%q}`, admin.Token, query))
	Equal(t, "a WebSocket's row", slices.ContainsFunc(socket.Drain(), func(frame gjson.Result) bool { return frame.Get("data.value.n").Raw == "1" }), true)
	Equal(t, "a secure cookie", getsSecureCookie(server.Anonymous()), true)

	for what, header := range map[string]http.Header{
		"an answer": admin.Get("/api/topics").Expect(200).Header, "the feed": feed.Header, "a query": rows.Header,
		"no token": server.Anonymous().Get("/api/topics").Expect(401).Header, "no route": admin.Get("/nothing").Expect(404).Header,
		"no such method": admin.Do(del, "/healthz", "").Expect(405).Header, "a backup": admin.Do(post, "/api/v1/journal/backup", "").Expect(200).Header,
	} {
		hasSecurityHeaders(t, what, header, true)
	}

	trust.MinVersion, trust.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := tls.Dial("tcp", address, trust); err == nil || !strings.Contains(err.Error(), "protocol version") {
		t.Errorf("TLS 1.1: got %v", err)
	}

	for said, flags := range map[string][]string{
		`{"n":1}`:                           {"--host", address, "--ca-file", files.CAFile},
		"give its authority with --ca-file": {"--host", server.URL},
		"start --host with https://":        {"--host", address},
		"since --ca-file is set":            {"--host", "http://" + address, "--ca-file", files.CAFile},
		"holds no PEM certificate":          {"--host", server.URL, "--ca-file", files.ServerKeyFile},
	} {
		command, stdout := RunPiped(t, []string{"LOUPE_TOKEN=" + admin.Token}, append([]string{"query", "--format", "jsonl", query}, flags...)...)
		printed, err := io.ReadAll(stdout)
		Check(t, err)
		if code := command.ExitCode(); (code == 0) != (said[0] == '{') || !strings.Contains(string(printed)+command.Output(), said) {
			t.Errorf("%v: exit code %d after %s%s, want %q", flags, code, printed, command.Output(), said)
		}
	}
	server.Terminate() // with a feed open
}

func TestMistakeAtTheEdgeStopsTheStart(t *testing.T) {
	t.Parallel()
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	pair := func(certificate, key string) string {
		return fmt.Sprintf("https: {certFile: '%s', keyFile: '%s'}", certificate, key)
	}
	for config, said := range map[string]string{
		pair(files.ServerCertFile, files.ClientKeyFile): "private key does not match",
		pair(files.ServerKeyFile, files.ServerCertFile): "may have been switched",
		pair(files.ServerCertFile, "none.pem"):          "none.pem: no such file",
		"https:":                                        "must hold keys",
		"https: {certFile: a.pem}":                      "needs both",
		"trustedProxies: [proxy.example.com]":           "must be an address or a network",
		"trustedProxies: 0.0.0.0/0":                     "must be narrower",
		"allowedOrigins: ['*']":                         "no wildcard",
		"allowedOrigins: https://a.example/app":         "no path",
		"allowedOrigins: ['null']":                      "exact origin",
		"metricsToken:":                                 "not empty",
		"metricsToken: ''":                              "not empty",
		"metricsToken: hunter2 too":                     "no spaces",
	} {
		dir := t.TempDir()
		Check(t, os.WriteFile(dir+"/loupe.yaml", []byte("brokers: 127.0.0.1:1\nlisten: 127.0.0.1:0\n"+config), 0o600))
		if p := Run(t, dir, nil, "serve"); p.ExitCode() != 2 || !strings.Contains(p.Output(), said) || strings.Contains(p.Output(), "hunter2") {
			t.Errorf("%s: exit code %d after %s, want 2 after %q", config, p.ExitCode(), p.Output(), said)
		}
	}
}

func TestEdgeBelievesNobodyByDefault(t *testing.T) {
	server, admin := newCluster(t).serve("limits: {failedLogins: 2}")
	claiming := server.Anonymous().With("X-Forwarded-Proto", "https").With("X-Forwarded-Ssl", "on").With("X-Url-Scheme", "https").With("Origin", "https://portal.example")
	metrics := claiming.Get("/metrics").Expect(200)
	hasSecurityHeaders(t, "plain HTTP", metrics.Header, false)
	Equal(t, "the allowed origin", metrics.Header.Get("Access-Control-Allow-Origin"), "")
	claiming.With("Access-Control-Request-Method", "GET").Do(http.MethodOptions, "/api/topics", "").Refused(403, "allowedOrigins")
	Equal(t, "a secure cookie", getsSecureCookie(claiming), false)
	for i, status := range []int{401, 401, 429} {
		claiming.With("X-Forwarded-For", fmt.Sprint("192.0.2.", i)).TryLogin("admin", "wrong").Expect(status)
	}
	if journal := admin.Get("/api/v1/journal").Body; strings.Contains(journal, "192.0.2.") || !strings.Contains(journal, `"address":"127.0.0.1"`) {
		t.Errorf("the journal has the wrong addresses: %s", journal)
	}
}

func TestEdgeAsConfigured(t *testing.T) {
	const portal, token = "https://portal.example", "marker-metrics-token"
	server, admin := newCluster(t).serve("limits: {failedLogins: 2}", "trustedProxies: [127.0.0.1, 10.0.0.0/8]",
		"allowedOrigins: ['HTTPS://Portal.example:443/', 'http://localhost:3000']", "metricsToken: "+token)

	t.Run("behind proxies a stranger locks out only itself", func(t *testing.T) {
		from := func(hops string) *Client { return server.Anonymous().With("X-Forwarded-For", hops+", 10.1.1.1") }
		for i, status := range []int{401, 401, 429} {
			from(fmt.Sprintf("198.51.100.%d, 192.0.2.66", i)).TryLogin("admin", "wrong").Expect(status)
		}
		from("198.51.100.0, 192.0.2.66").TryLogin("admin", Password).Refused(429, "failedLogins")
		Equal(t, "a secure cookie", []bool{getsSecureCookie(from("198.51.100.0")), getsSecureCookie(from("198.51.100.0").With("X-Forwarded-Proto", "HTTPS"))}, []bool{false, true})
		hasSecurityHeaders(t, "behind a TLS proxy", admin.With("X-Forwarded-Proto", "https").Get("/api/topics").Header, true)
		journal := admin.Get("/api/v1/journal").Body
		for address, want := range map[string]bool{"192.0.2.66": true, "198.51.100.0": true, "198.51.100.1": false, "10.1.1.1": false} {
			Equal(t, address+" in the journal", strings.Contains(journal, `"address":"`+address+`"`), want)
		}
	})

	t.Run("listed origins may call with a token, and never with the cookie", func(t *testing.T) {
		preflight := func(origin string) Response {
			return server.Anonymous().With("Origin", origin).With("Access-Control-Request-Method", "DELETE").Do(http.MethodOptions, "/api/topics/orders", "")
		}
		allowed := preflight(portal).Expect(204).Header
		for _, name := range []string{"DELETE", "X-Kafka-Lenses-Token", "X-CM-Well-Token", "Authorization", "Content-Type", "Last-Event-ID"} {
			Equal(t, name+" is allowed", strings.Contains(allowed.Get("Access-Control-Allow-Methods")+allowed.Get("Access-Control-Allow-Headers"), name), true)
		}
		page := admin.With("Origin", portal)
		for _, header := range []http.Header{allowed, page.Get("/api/topics").Expect(200).Header, page.Get("/api/topics/none").Expect(404).Header, page.Open("/api/v1/events").Header} {
			Equal(t, "origin, Vary and credentials", []string{header.Get("Access-Control-Allow-Origin"), header.Get("Vary"), header.Get("Access-Control-Allow-Credentials")}, []string{portal, "Origin", ""})
		}
		for _, other := range []string{"http://portal.example", portal + ":8443", portal + ".example.com", "null"} {
			preflight(other).Refused(403, "allowedOrigins")
			header := admin.With("Origin", other).Get("/api/topics").Header
			Equal(t, other, []string{header.Get("Access-Control-Allow-Origin"), header.Get("Vary")}, []string{"", "Origin"})
		}
		server.Anonymous().With("Origin", portal).With("Cookie", "loupe_token="+admin.Token).Do(post, "/api/topics", creation("orders")).Refused(403, "another site")
	})

	t.Run("another site's page cannot lock its visitor out", func(t *testing.T) {
		page := func(origin string) *Client {
			return server.Anonymous().With("Sec-Fetch-Site", "cross-site").With("Origin", origin)
		}
		for range 3 {
			page("https://other.example").TryLogin("admin", "wrong").Refused(403, "allowedOrigins")
		}
		page(portal).TryLogin("admin", Password).Expect(200)
	})

	t.Run("metrics need their token on every path", func(t *testing.T) {
		bearing := func(token string) *Client { return server.Anonymous().With("Authorization", "Bearer "+token) }
		for _, stranger := range []*Client{server.Anonymous(), admin, bearing(token + "s"), bearing(token[1:])} {
			stranger.Get("/metrics").Refused(401, "metricsToken")
			stranger.In("default").Get("/metrics/").Refused(401, "metricsToken")
		}
		for _, prometheus := range []*Client{bearing(token), bearing(token).In("default")} {
			Equal(t, "Kafka is up", prometheus.Metrics()[`loupe_kafka_up{environment="default"}`], "1")
		}
		bearing(token).Get("/api/topics").Expect(401)
		keepsLoginSecrets(t, server, admin, token)
	})
}
