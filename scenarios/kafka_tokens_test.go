package scenarios

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const clientSecret = "marker-client-secret"

// tokenEndpoint grants client credentials over HTTPS, under an authority of its own.
type tokenEndpoint struct {
	sasl string // the configuration that uses it

	mu     sync.Mutex // guards the fields below
	issued []string
	down   bool
}

func newTokenEndpoint(t *testing.T, issuer *stack.Issuer, lifetime time.Duration) *tokenEndpoint {
	e := new(tokenEndpoint)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		token, err := issuer.Token(stack.AdminUser, r.FormValue("audience"), time.Now().Add(lifetime))
		switch {
		case e.down || err != nil || r.URL.Path != "/token/":
			w.WriteHeader(http.StatusBadGateway)
		case id != "loupe" || secret != clientSecret || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read write":
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":"not %s"}`, secret+r.FormValue("client_secret"))
		default:
			e.issued = append(e.issued, token)
			_, _ = fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%d}`, token, lifetime/time.Second)
		}
	}))
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	pair, err := tls.LoadX509KeyPair(files.ServerCertFile, files.ServerKeyFile)
	Check(t, err)
	web.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	web.StartTLS()
	t.Cleanup(web.Close)
	e.sasl = fmt.Sprintf("sasl: {mechanism: oauthbearer, tokenUrl: '%s/token/', clientId: loupe, clientSecret: %s, scopes: [read, write], "+
		"audience: %s, extensions: {logicalCluster: lkc-1}, tls: {caFile: '%s'}}\n", web.URL, clientSecret, stack.Audience, files.CAFile)
	return e
}

func (e *tokenEndpoint) tokens() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.issued
}

func (e *tokenEndpoint) stop() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.down = true
}

// keepsWorking makes changes under a live query until the time is up, and finds no hitch in them or in the sweeps.
func keepsWorking(t *testing.T, admin *Client, span time.Duration) {
	t.Helper()
	topic := unique("sessions")
	admin.Do(post, "/api/topics", creation(topic)).Expect(201)
	live := admin.Open(QueryPath("SELECT n FROM "+topic+" WHERE _offset >= 0") + "&live=true")
	pace := time.Tick(100 * time.Millisecond)
	for n, end := 0, time.Now().Add(span); time.Now().Before(end) && !t.Failed(); n++ {
		answers(t, admin, "INSERT INTO %s(n) VALUES (%s)", topic, fmt.Sprint(n))
		Equal(t, "the live query's next row", nextRow(live), fmt.Sprintf(`{"n":%d}`, n))
		<-pace
	}
	live.Close()
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	Equal(t, "failed sweeps", admin.Metrics()[`loupe_sweep_failures_total{environment="default"}`], "0")
	for _, e := range admin.Journal("user=admin") {
		if outcome := e.Get("data.outcome").Str; outcome != "" && outcome != "succeeded" || e.Get("data.inferred").Bool() {
			t.Errorf("a change was in doubt: %s", e.Raw)
		}
	}
}

// keepsLoginSecrets looks wherever a login to Kafka is described or fails.
func keepsLoginSecrets(t *testing.T, server *Server, admin *Client, secrets ...string) {
	t.Helper()
	shown := server.Output()
	for _, path := range []string{"/api/config", "/api/v1/connection/connections/kafka", "/api/v1/environments", "/api/v1/cluster", "/api/logs/INFO", "/api/v1/journal"} {
		shown += admin.Get(path).Body
	}
	for i, secret := range secrets {
		if strings.Contains(shown, secret) {
			t.Errorf("secret %d was shown", i)
		}
	}
}

func TestKafkaSessionsAndTokensExpireUnnoticed(t *testing.T) {
	t.Parallel()
	const lifetime = 6 * time.Second
	brokers, issuer := takingTokens(t)
	endpoint := newTokenEndpoint(t, issuer, lifetime)
	server := Serve(t, "brokers: "+brokers[0]+"\n"+fastPolling+endpoint.sasl)
	admin, started := server.Admin(), time.Now()
	keepsWorking(t, admin, 3*lifetime)
	// A token is good for at least five seconds, and is renewed halfway.
	if issued, most := len(endpoint.tokens()), 3+int(time.Since(started)/(2*time.Second)); issued < 4 || issued > most {
		t.Errorf("%d tokens were issued, want 4 to %d", issued, most)
	}
	keepsLoginSecrets(t, server, admin, append(endpoint.tokens(), clientSecret)...)
}

// Here the broker's limit ends each session, long before the token expires.
func TestKafkaLoginsOutlastTheTokenEndpoint(t *testing.T) {
	t.Parallel()
	brokers, issuer := takingTokens(t)
	endpoint := newTokenEndpoint(t, issuer, time.Hour)
	admin := Serve(t, "brokers: "+brokers[0]+"\n"+fastPolling+endpoint.sasl).Admin()
	endpoint.stop()
	keepsWorking(t, admin, stack.LongestSession+2*time.Second)
	Equal(t, "tokens issued", len(endpoint.tokens()), 1)
}

func TestKafkaTokenFileIsReadAgain(t *testing.T) {
	t.Parallel()
	brokers, issuer := takingTokens(t)
	server := Serve(t, "brokers: "+brokers[0]+"\n"+fastPolling+"sasl: {mechanism: OAUTHBEARER, tokenFile: token}\n")
	admin, topic := server.Admin(), unique("token")
	var tokens []string
	write := func(audience string, lifetime time.Duration) {
		token, err := issuer.Token(stack.AdminUser, audience, time.Now().Add(lifetime))
		Check(t, err)
		tokens = append(tokens, token)
		Check(t, os.WriteFile(filepath.Join(server.Dir, "token"), []byte("\ufeff"+token+"\r\n"), 0o600))
	}
	create := func(status int, cause string) {
		t.Helper()
		Eventually(t, "an answer with "+cause, func() bool {
			answer := admin.Do(post, "/api/topics", creation(topic))
			return answer.Status == status && strings.Contains(answer.Body, cause)
		})
	}
	create(503, "sasl.tokenFile")
	write("another", time.Hour)
	create(503, "invalid_token")
	write(stack.Audience, -time.Hour)
	create(503, "the token expired at")
	write(stack.Audience, time.Hour)
	create(201, "")
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	keepsLoginSecrets(t, server, admin, tokens...)
}
