//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// control is no secret, and so must be found wherever the secrets are sought.
const control = "plain-control-value"

// hunt is an estate with markers for secrets, and all that has come out of it.
type hunt struct {
	*estate
	markers
	seen []answer
}

func TestNoSecretComesBack(t *testing.T) {
	h := &hunt{estate: unopenedEstate(t, "team-a"), markers: markers{Password: "the usual password", clientSecret: "Kafka's client secret", hush + "-cred": "a cred"}}
	h.produceLines("team-a.orders", 0, h.fill(`{"card":"<key-card>"}|{"card":"<card>","payer":{"card":["<nested-card>"]}}`), h.fill(`k|{"card":"<broken-card>`))
	h.connect.configs["team-a.older"]["connection.password"] = h.make("outside-password")
	issuer, err := stack.NewIssuer()
	Check(t, err)
	endpoint, telltale, dir := newTokenEndpoint(t, issuer, time.Hour), newTelltale(t), t.TempDir()
	config := h.configuration(endpoint, telltale)

	// With a directory that is down, every failed login takes another path.
	first := ServeIn(t, dir, config+h.fill(outsideLogins(telltale)))
	h.failToLogIn(first, http.StatusServiceUnavailable)
	for _, path := range []string{"/api/config", "/api/v1/login/methods", "/api/v1/login/oidc", "/api/logs/INFO"} {
		h.do(first.Admin(), get, path, "")
	}
	first.Terminate()

	h.open(ServeIn(t, dir, config))
	hears := listen(h.admin)
	tm := h.plant("team-a")
	protect(h.admin, "team-a.orders", "All", "card")
	h.failToLogIn(h.server, http.StatusUnauthorized)
	Equal(t, "whether a failed login is journalled", len(h.admin.Journal("type=user.refused&stream=user/rita")) > 0, true)
	Equal(t, "the logins of one user", len(h.admin.Journal("type=user.logged_in&user=filed")), 2)
	reader := h.plantAccounts()
	h.plantChannels(telltale)
	h.plantConnectors()
	for _, environment := range []string{control, "refused", "bearer"} {
		h.do(h.admin.In(environment), post, "/api/topics", creation("orders"))
		for _, path := range []string{"/api/config", connectionsPath + "/kafka", proxySR + "/subjects", devConnectors} {
			h.do(h.admin.In(environment), get, path, "")
		}
	}
	h.do(h.server.Anonymous().With("Authorization", "Bearer "+h.make("metrics-token")), get, "/metrics", "").Expect(200)
	h.admin.Open(QueryPath(h.fill("SELECT * FROM team-a.orders WHERE card = '<typed>'")) + "&live=true")
	shows(t, h.admin, "/api/sql/queries", `#(sql%"*card*").sql`, `"SELECT * FROM team-a.orders WHERE card = ?"`)

	exportDir := t.TempDir()
	exporting := transfer(t, h.server, exportDir, "export")
	exporting.succeeded(t)
	importing := transfer(t, h.server, exportDir, "import connections --dry-run", h.fill("SECRET_CONNECTION_PAGERDUTY_INTEGRATIONKEY=<imported-key>000000000"))
	importing.succeeded(t, "integrationKey", "keeps its stored endpoint")
	h.seen = append(h.seen, answer{operation: "the commands' output", text: fmt.Sprint(exporting, importing)})

	h.keep(h.tourWithMarkers(tm, "reader").walk(t, reader), reader)
	walked := h.tourWithMarkers(tm, "admin").walk(t, h.admin)
	h.keep(walked, h.admin)
	// These are shut on purpose: raw reads of a masked topic, and the metrics to a user's token.
	requireUnderstood(t, slices.DeleteFunc(walked, func(a answer) bool {
		return strings.HasPrefix(a.operation, "GET /_kafka") || a.operation == "GET /metrics"
	}))
	h.do(h.admin, post, "/api/topics", creation("team-a.last")).Expect(201)
	postAlerts(h.admin, "", "team-a.last", control)
	h.keep(hears("team-a.last"), h.admin)
	h.do(h.admin, get, "/api/audit", "").Expect(200)
	h.do(h.admin, get, "/api/logs/INFO", "").Expect(200)
	h.do(h.admin, get, "/api/v1/journal/export", "").Expect(200)
	h.do(h.admin, post, "/api/v1/journal/backup", "").Expect(200)

	h.server.Kill() // so that nothing is tidied away
	h.seen = slices.Concat(h.seen, bytesUnder(t, "the export", exportDir), bytesUnder(t, "the data directory", filepath.Dir(h.server.JournalFile())),
		[]answer{{operation: "the server's output", text: first.Output() + h.server.Output()}})
	for i, token := range append(endpoint.tokens(), h.admin.Token) {
		h.markers[token] = fmt.Sprint("token ", i)
	}
	h.requireAbsent(t, h.seen)

	found := make(map[string]bool)
	for _, a := range h.seen {
		found[a.operation] = found[a.operation] || sighting(a.text, spellings(control)) != ""
	}
	for _, place := range []string{
		"the export", "the data directory", "the server's output", "GET /api/logs/INFO", "GET /api/config", "GET /api/audit", "GET /api/v1/events",
		"GET /api/sse/audit", "GET /api/v1/journal/export", "POST /api/v1/journal/backup", "GET /api/sql/data", "GET " + querySocket,
	} {
		if !found[place] {
			t.Errorf("the control is not found in %s", place)
		}
	}
	t.Logf("sought %d markers in %d answers and files, from %d places", len(h.markers), len(h.seen), len(found))
}

// newTelltale returns the address of a service that refuses every request, and quotes it whole.
func newTelltale(t *testing.T) string {
	service := newHook(t)
	service.answers(func(w http.ResponseWriter, r *http.Request) {
		said, _ := httputil.DumpRequest(r, false)
		http.Error(w, string(said), http.StatusForbidden)
	})
	return fmt.Sprint("127.0.0.1:", service.port)
}

func (h *hunt) configuration(endpoint *tokenEndpoint, telltale string) string {
	bearers, _ := takingTokens(h.t)
	guarded, _ := secured(h.t, stack.SASLPlaintext)
	return h.fill(fmt.Sprintf(`pollInterval: 500ms
metricsToken: <metrics-token>
%s
  - {name: filed, password: <filed-password>, roles: [Read]}
environments:
  - name: default
    pollInterval: 150ms
    statusWindow: 2s
    brokers: %s
    schemaRegistry: {urls: %q, username: loupe, password: <registry-password>}
    connect: {dev: %q}
  - name: %s
    brokers: %s
    timeout: 1s
    sasl: {mechanism: PLAIN, username: loupe, password: <plain-password>}
    schemaRegistry: "http://loupe:<url-password>@%[7]s"
    connect: {dev: {urls: "http://%[7]s", username: loupe, password: <connect-password>}}
  - name: refused
    brokers: %[6]s
    timeout: 1s
    sasl: {mechanism: SCRAM-SHA-512, username: loupe, password: <scram-password>}
  - name: bearer
    brokers: %[8]s
    %[9]s`, everyRole, strings.Join(h.brokers, ","), h.registry.URL(), strings.Replace(h.connect.worker(h.t).URL, "//", "//loupe:<worker-password>@", 1),
		control, guarded[0], telltale, bearers[0], endpoint.sasl))
}

func outsideLogins(telltale string) string {
	return strings.ReplaceAll(`
ldap: {urls: ["ldaps://HOST"], bindDN: "cn=loupe", bindPassword: <bind-password>, userBase: "dc=example", groups: {ops: admin}}
oidc: {issuer: "http://HOST", clientId: loupe, clientSecret: <oidc-secret>, redirectURL: "http://HOST/api/v1/login/oidc/callback", groups: {ops: admin}}
`, "HOST", telltale)
}

// do makes a call with markers in it, and keeps the answer.
func (h *hunt) do(c *Client, method, path, body string) Response {
	h.t.Helper()
	r := c.Do(method, h.fill(path), h.fill(body))
	h.keep([]answer{{operation: method + " " + path, request: h.fill(body), status: r.Status, text: fmt.Sprint(unzipped(h.t, r.Body), " ", r.Header)}}, c)
	return r
}

var (
	givesToken   = regexp.MustCompile(`^(POST /api/(login|v1/serviceaccount)|PUT .*/revoke)$`)
	showsChannel = regexp.MustCompile(`^\w+ /api/v1/(alert|audit)/channels`)
)

// keep takes answers, without what each is meant to show.
func (h *hunt) keep(answers []answer, to *Client) {
	for _, a := range answers {
		var meant []string
		if body := gjson.Parse(a.text); givesToken.MatchString(a.operation) && a.status == http.StatusOK {
			token := body.Str + body.Get("token").Str
			h.markers[token], meant = "the token of "+a.request, append(meant, token)
		}
		if a.operation == "GET /api/auth" {
			meant = append(meant, to.Token) // Lenses' API gives callers the token that they sent
		}
		if typed := h.make("typed"); strings.Contains(a.request, typed) {
			meant = append(meant, typed) // a statement's author may be told of it
		}
		if to == h.admin && showsChannel.MatchString(a.operation) {
			meant = append(meant, h.make("channel-property")) // those who manage channels edit these
		}
		for _, value := range meant {
			a.text = strings.ReplaceAll(a.text, value, "")
		}
		h.seen = append(h.seen, a)
	}
}

func (h *hunt) failToLogIn(server *Server, status int) {
	stranger := server.Anonymous()
	h.do(stranger, post, "/api/login", `{"user":"rita","password":"<wrong-password>"}`).Expect(status)
	h.do(stranger, post, "/api/login", `{"user":"<password-as-name>","password":"rita"}`).Expect(status)
	h.do(stranger, post, "/api/login", `{"user":"rita","password":<unquoted-password>}`).Expect(400)
	h.do(stranger, get, "/api/topics?token=<wrong-token>", "").Expect(401)
	h.do(server.Holding(h.make("wrong-token")), get, "/api/topics", "").Expect(401)
	h.do(stranger, post, "/api/login", `{"user":"filed","password":"<filed-password>"}`).Expect(200)
}

// plantAccounts returns a user who may only read.
func (h *hunt) plantAccounts() *Client {
	h.do(h.admin, post, "/api/v1/user", `{"username":"reader","password":"<first-password>","groups":["read"]}`).Expect(200)
	h.do(h.admin, post, "/api/v1/user", `{"username":"reader","password":"<refused-password>","groups":["none"]}`)
	h.do(h.admin, put, "/api/v1/user/reader/password", `{"value":"<second-password>"}`).Expect(200)
	use := func(made Response) {
		h.do(h.server.Holding(made.Expect(200).Value("token").Str), get, "/api/auth", "").Expect(200)
	}
	use(h.do(h.admin, post, serviceAccountsPath, `{"name":"generated","groups":["read"]}`))
	use(h.do(h.admin, post, serviceAccountsPath, `{"name":"chosen","groups":["read"],"token":"<chosen-token>"}`))
	use(h.do(h.admin, put, serviceAccountsPath+"/chosen/revoke", `{"token":"<rotated-token>"}`))
	h.do(h.admin, post, serviceAccountsPath, `{"name":"twin","token":"<rotated-token>"}`).Expect(409)
	return h.server.Holding(h.do(h.server.Anonymous(), post, "/api/login", `{"user":"reader","password":"<second-password>"}`).Expect(200).Value("@this").Str)
}

// plantChannels makes a connection and a channel of every template, and has each of them fail.
func (h *hunt) plantChannels(telltale string) {
	services := map[string][2]string{
		"Slack":     {`"webhookUrl":"http://HOST/<slack-url>"`, `{"key":"icon-url","value":"http://HOST/?sig=<channel-property>"}`},
		"PagerDuty": {`"integrationKey":"<pager-key>000000000000","endpoint":"http://HOST/?code=<pager-query>"`},
		"DataDog":   {`"apiKey":"<datadog-key>","applicationKey":"<datadog-app>","endpoint":"http://HOST?code=<datadog-query>"`},
		"AWS":       {`"accessKeyId":"<aws-id>","secretAccessKey":"<aws-key>","sessionToken":"<aws-token>","region":"eu-west-1","endpoint":"http://HOST"`},
		"Splunk":    {`"host":"http://HOST","token":"<splunk-token>"`},
		"Webhook": {
			`"host":"http://HOST","creds":["<webhook-cred>"]`,
			`{"key":"path","value":"/{{CREDS[0]}}/<channel-property>"},{"key":"headers","value":["Key: <channel-property>"]},{"key":"body","value":"<channel-property>"}`,
		},
		"PrometheusAlertmanager": {
			`"endpoints":["http://HOST","http://HOST/b?key=<peer-query>"],"username":"loupe","password":"<peer-password>"`,
			`{"key":"generator-url","value":"http://me:<channel-property>@HOST"}`,
		},
	}
	for _, template := range h.admin.Get("/api/v1/connection/connection-templates").Value("#.name").Array() {
		name, channels := template.Str, channelsPath
		service, planted := services[name]
		if !planted {
			if !slices.Contains([]string{"Kafka", "SchemaRegistry", "KafkaConnect"}, name) {
				h.t.Errorf("the template %s has no markers", name)
			}
			continue
		} else if name == "Splunk" {
			channels = auditChannelsPath
		}
		connection := strings.ReplaceAll(fmt.Sprintf(`{"name":%q,"templateName":%[1]q,"configurationObject":{%s}}`, name, service[0]), "HOST", telltale)
		h.do(h.admin, post, connectionsPath+"/test", connection)
		h.do(h.admin, post, connectionsPath+"?dryRun", strings.Replace(connection, "http://", "http://me:<login-in-url>@", 1))
		h.do(h.admin, post, connectionsPath, connection).Expect(201)
		h.do(h.admin, post, channels, strings.ReplaceAll(fmt.Sprintf(`{"name":%q,"connectionName":%[1]q,"properties":[%s]}`, name, service[1]), "HOST", telltale)).Expect(201)
		h.do(h.admin, post, channels+"/"+name+"/test", "").Refused(503, "403")
		h.do(h.admin, get, connectionsPath+"/"+name, "").Expect(200)
	}
}

const markedConnector = `{"connector.class":"Flaky","topics":"team-a.orders","note":"` + control + `","handshake":"<typed-password>","api.token":"<named-token>",` +
	`"connection.url":"db://ada:<inner-password>@db/x?password=<query-password>","sasl.jaas.config":"Plain required password=\"<jaas-password>\";"}`

func (h *hunt) plantConnectors() {
	const path = devConnectors + "/team-a.sink/config"
	h.do(h.admin, put, path, strings.Replace(markedConnector, "Flaky", "Broken", 1))
	h.do(h.admin, put, path, markedConnector).Expect(200)
	h.do(h.admin, put, path, strings.Replace(markedConnector, "{", `{"tasks.max":"many","db.password":"<refused-secret>",`, 1)).Expect(400)
	h.do(h.admin, put, path+"?dryRun=true", strings.Replace(markedConnector, "{", `{"tasks.max":"many","db.password":"<rehearsed-secret>",`, 1))
}

func (h *hunt) tourWithMarkers(tm team, user string) tour {
	tr := h.tourOf(tm, user)
	tr.inputs[`PUT .*/{connector}/config`] = []string{h.fill(markedConnector)}
	tr.inputs[`POST .*/connectors`] = []string{h.fill(`{"name":"team-a.another","config":` + markedConnector + `}`)}
	tr.inputs[`PUT /api/v./connection/.*`] = []string{h.hook.connection("ops", h.make("changed-cred"))}
	tr.produce = func() { h.produceLines("team-a.orders", 0, h.fill(`k|{"card":"<card>"}`)) }
	tr.requests = append(tr.requests,
		[2]string{"SUBSCRIBE", h.fill(`{"sqls":["SELECT * FROM team-a.orders WHERE card != '<typed>'"]}`)},
		[2]string{"PUBLISH", h.fill(`{"topic":"team-a.orders","key":"k","value":"{\"card\":\"<published-card>\"}"}`)})
	for _, sql := range []string{
		"INSERT INTO team-a.orders(_key, card) VALUES ('k', '<inserted-card>')",
		"INSERT INTO team-a.orders(_key, card) VALUES ('k', CAST('<typed>' AS INT))",
		"INSERT INTO team-a.orders SELECT * FROM team-a.orders WHERE card = '<typed>'",
		"SELECT '" + control + "' AS c, card, _key, payer FROM team-a.orders WHERE card IN ('<typed>') OR payer.card[0] LIKE '%<typed>' OR 1 = 1 -- <typed>",
		"SELECT card, COUNT(*) FROM team-a.orders GROUP BY card HAVING card != '<typed>'",
		"SELECT CAST(card AS INT), card + 1, UPPER(card) FROM team-a.orders",
		"SELECT * FROM team-a.orders WHERE card = CAST('<typed>' AS INT)",
		"SELECT * FROM team-a.ordres WHERE card = '<typed>'",
		"SELECT * FROM team-a.orders WHERE card = '<typed>' '<typed>",
		"SET skip.bad.records = false; SELECT * FROM team-a.orders",
		"SELECT * FROM team-a.orders WHERE _vtype = 'STRING'",
		"DELETE FROM team-a.orders WHERE card = '<typed>'",
		"SELECT * FROM __queries",
	} {
		tr.say(h.fill(sql))
	}
	return tr
}
