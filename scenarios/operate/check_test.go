package operate

import (
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	bolt "go.etcd.io/bbolt"

	. "loupe/scenarios/harness"
	"loupe/scenarios/standin"
)

const anyPort = "listen: 127.0.0.1:0\n"

func login(user, password string) string {
	return fmt.Sprintf("sasl: {mechanism: %s, username: %s, password: %s}", scram, user, password)
}

// finds expects a finding that starts as given, and has the other parts in it or in its cure.
func finds(t *testing.T, report, verdict, start string, parts ...string) {
	t.Helper()
	all := regexp.MustCompile(`(?m)^`+verdict+` +`+regexp.QuoteMeta(start)+`.*(\n .*)*`).FindAllString(report, -1)
	if all == nil {
		t.Errorf("no finding is %s %s", verdict, start)
	} else {
		mentions(t, strings.Join(all, "\n"), parts...)
	}
}

// advertising gives out another address than the one that it listens at.
type advertising struct {
	net.Listener
	address net.Addr
}

func (a advertising) Addr() net.Addr { return a.address }

// sizeLimited hangs up on TLS, as Kafka does. The embedded broker takes a hello for a request of 369 MB.
type sizeLimited struct{ net.Listener }

type sizeLimitedConn struct{ net.Conn }

func (l sizeLimited) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return sizeLimitedConn{conn}, err
}

func (c sizeLimitedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if len(p) == 4 && n > 0 && p[0] != 0 {
		return 0, errors.Join(io.EOF, c.Close())
	}
	return n, err
}

func newProvider(t *testing.T) (config func(secret string) string) {
	provider, err := mockoidc.Run()
	Check(t, err)
	t.Cleanup(func() { _ = provider.Shutdown() })
	provider.ClientSecret = oldPassword
	return func(secret string) string {
		return fmt.Sprintf("oidc: {issuer: '%s', clientId: '%s', clientSecret: %s, redirectURL: 'https://loupe.test/api/v1/login/oidc/callback', groups: {ops: admin}}\n",
			provider.Issuer(), provider.ClientID, secret)
	}
}

func TestCheckPassesWhatWorksAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir, ca := t.TempDir(), newAuthority(t)
	ca.install(t, dir)
	broker := newBroker(t, kfake.NumBrokers(3), kfake.TLS(ca.server(tls.RequireAndVerifyClientCert)), kfake.EnableSASL(), kfake.Superuser(scram, "loupe", oldPassword))
	web := newService(t, ca.server(tls.NoClientCert))
	agent := standin.Serve(t, func(standin.Request) (int, string) {
		return http.StatusOK, "kafka_controller_kafkacontroller_activecontrollercount 1\n"
	})
	kubernetes, _ := newKubernetes(t, dir, "none")
	config := anyPort + newProvider(t)(oldPassword) + kubernetes + fmt.Sprintf(`https: {certFile: server.pem, keyFile: server-key.pem}
brokers: %s
tls: {caFile: ca.pem, certFile: client.pem, keyFile: client-key.pem}
%s
schemaRegistry: &web {urls: '%s', username: loupe, password: %s, tls: {caFile: ca.pem}}
connect: {main: *web}
jmx: '%s/{id}/metrics'
`, broker, login("loupe", oldPassword), web.URL, oldPassword, agent.URL)
	write(t, dir, "checked.yaml", "")
	before, _ := filepath.Glob(dir + "/*")

	code, report := checked(t, dir, config)
	Equal(t, "the exit code", code, 0)
	mentions(t, report, "0 with a warning, 0 failed")
	for _, start := range []string{
		"https.certFile", "dataDir", "listen", "default: tls.certFile", "default: brokers (" + broker, "default: ACLs", "default: schemaRegistry.urls",
		"default: connect.main.urls", "default: jmx.url (broker 2)", "oidc.issuer", "processors.kubernetes.kubeconfig (dev/default)",
	} {
		finds(t, report, "ok", start)
	}
	Equal(t, "the other brokers", strings.Count(report, "advertised by broker"), 2)
	after, _ := filepath.Glob(dir + "/*")
	Equal(t, "the files", after, before)
}

func TestCheckNamesEveryProblemAtOnce(t *testing.T) {
	t.Parallel()
	dir, ca, nowhere := t.TempDir(), newAuthority(t), vacant(t)
	ca.install(t, dir)
	certificate, key := selfSigned(t, time.Now().Add(-time.Hour))
	write(t, dir, "expired.pem", certificate)
	write(t, dir, "expired-key.pem", key)
	expired, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	Check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	newBroker(t, kfake.ListenFn(func(string, string) (net.Listener, error) {
		address, err := net.ResolveTCPAddr("tcp", nowhere)
		return advertising{listener, address}, err
	}))
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	describe := kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: "orders", Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: kmsg.ACLOperationDescribe, Allow: true}
	var (
		plain          = "brokers: '" + newBroker(t, listening(func(l net.Listener) net.Listener { return sizeLimited{l} })) + "', "
		secured        = "brokers: '" + newBroker(t, kfake.TLS(ca.server(tls.NoClientCert))) + "', "
		mutual         = "brokers: '" + newBroker(t, kfake.TLS(ca.server(tls.RequireAndVerifyClientCert))) + "', "
		outdated       = "brokers: '" + newBroker(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{expired}})) + "', "
		guarded        = "brokers: '" + newBroker(t, kfake.EnableSASL(), kfake.EnableACLs(), kfake.User(scram, "nobody", oldPassword), kfake.User(scram, "looker", oldPassword, describe)) + "', "
		onlyTokens     = "brokers: '" + newBroker(t, listening(func(l net.Listener) net.Listener { return standin.SASL{Listener: l, Mechanism: "OAUTHBEARER"} })) + "', "
		web, secureWeb = newService(t, nil), newService(t, ca.server(tls.NoClientCert))
	)
	cases := []struct{ name, config, setting, cure string }{
		{"refused", "brokers: '" + nowhere + "'", "brokers", "nothing listens there"},
		{"silent", "timeout: 500ms, brokers: '" + silent.Addr().String() + "'", "brokers", "firewall"},
		{"unnamed", "brokers: 'no..name:9092'", "brokers", "name was not found"}, // which no resolver is asked for
		{"advertised", "brokers: '" + listener.Addr().String() + "'", "brokers (" + nowhere, "advertised.listeners on broker 0"},
		{"plaintext", plain + "tls: true", "tls", "remove tls"},
		{"secured", secured, "tls", "add 'tls: true'"},
		{"stranger", secured + "tls: true", "tls.caFile", "the authority that signed"},
		{"misnamed", secured + "tls: {caFile: ca.pem, serverName: other}", "tls.serverName", "a name that the certificate has"},
		{"outdated", outdated + "tls: {caFile: expired.pem}", "tls", "certificate renewed"},
		{"anonymous", mutual + "tls: {caFile: ca.pem}", "tls.certFile", "tls.keyFile"},
		{"lapsed", mutual + "tls: {caFile: ca.pem, certFile: expired.pem, keyFile: expired-key.pem}", "tls.certFile", "renew the certificate"},
		{"no-login", guarded, "sasl", "add sasl"},
		{"password", guarded + login("looker", badPassword), "sasl", "sasl.password"},
		{"mechanism", onlyTokens + login("loupe", badPassword), "sasl.mechanism", "takes [OAUTHBEARER]"},
		{"token", onlyTokens + "sasl: {mechanism: OAUTHBEARER, clientId: loupe, clientSecret: " + badPassword + ", tokenUrl: '" + web.URL + "'}", "sasl.clientId", "sasl.clientSecret"},
		{"acls", guarded + login("nobody", oldPassword), "ACLs", "give it ACLs"},
		{"registry", plain + "schemaRegistry: '" + strings.Replace(web.URL, "//", "//loupe:"+badPassword+"@", 1) + "'", "schemaRegistry.username", "schemaRegistry.password"},
		{"connect", plain + "connect: {a: '" + secureWeb.URL + "'}", "connect.a.tls.caFile", "the authority that signed"},
		{"no-https", plain + "connect: {a: '" + strings.Replace(web.URL, "http", "https", 1) + "'}", "connect.a.urls", "does not speak TLS"},
		{"no-http", plain + "connect: {a: '" + strings.Replace(secureWeb.URL, "https", "http", 1) + "'}", "connect.a.urls", "try https://"},
		{"zookeeper", plain + "zookeeper: '" + nowhere + "'", "zookeeper", "nothing listens there"},
		{"jmx", plain + "jmx: '" + web.URL + "/jolokia'", "jmx.username", "jmx.password"},
	}
	kubernetes, _ := newKubernetes(t, dir, "patch")
	config := newProvider(t)(badPassword) + kubernetes + fmt.Sprintf(`listen: %s
dataDir: ca.pem/data
https: {certFile: expired.pem, keyFile: expired-key.pem}
ldap: {urls: 'ldaps://%s', bindDN: cn=loupe, bindPassword: %s, userBase: dc=test, groups: {ops: admin}}
environments:
- {name: looker, %s}
`, silent.Addr(), nowhere, badPassword, guarded+login("looker", oldPassword))
	for _, c := range cases {
		config += fmt.Sprintf("- {name: %s, %s}\n", c.name, c.config)
	}

	code, report := checked(t, dir, config)
	Equal(t, "the exit code", code, 1)
	mentions(t, report)
	for _, c := range cases {
		finds(t, report, "FAILED", c.name+": "+c.setting, c.cure)
	}
	for setting, cure := range map[string]string{
		"listen": "stop what has the port", "dataDir": "not a directory", "https.certFile": "expired at", "ldap.urls": "nothing listens there",
		"oidc.clientId": "oidc.clientSecret", "processors.kubernetes.namespaces": "patch deployments, patch secrets",
	} {
		finds(t, report, "FAILED", setting, cure)
	}
	finds(t, report, "warning", "looker: ACLs", `Read on 1 of 1 topics, such as "orders"`, "readOnly")

	code, report = checked(t, dir, anyPort+"https: {certFile: server.pem, keyFile: client-key.pem}\n"+plain[:len(plain)-2]+
		"\nschemaRegistry: ftp://x\nconnect: {a: {urls: x, tls: {caFile: none.pem}}}\nusers: [{name: ann}]")
	Equal(t, "the exit code for mistakes", code, 2)
	finds(t, report, "FAILED", "configuration", "private key does not match", "must start with http", "none.pem", "needs a password")
	finds(t, report, "ok", "default: brokers")
}

func TestCheckReadsTheJournalOfAServerThatRunsOrHasStopped(t *testing.T) {
	t.Parallel()
	ours, other := "brokers: "+newBroker(t, kfake.ClusterID("ours"))+"\n", "brokers: "+newBroker(t, kfake.ClusterID("other"))+"\n"
	server, alertmanager := Serve(t, ours+"pollInterval: 200ms"), newService(t, nil)
	server.Admin().Do(http.MethodPost, "/api/v1/connection/connections", fmt.Sprintf(
		`{"name":"am","templateName":"Alertmanager","configurationObject":{"endpoints":%q,"username":"loupe","password":%q}}`, alertmanager.URL, oldPassword)).Expect(201)
	Eventually(t, "the server's note", func() bool {
		note, _ := os.ReadFile(filepath.Join(server.Dir, "loupe-data", "running.json"))
		return strings.Contains(string(note), `"ours"`) && strings.Contains(string(note), alertmanager.URL)
	})
	port := "--listen=" + strings.TrimPrefix(server.URL, "http://")
	judges := func(config, listen string) {
		t.Helper()
		code, report := checked(t, server.Dir, config, listen)
		finds(t, report, "ok", "listen")
		finds(t, report, "ok", `the Alertmanager connection "am"`)
		if config == ours {
			Equal(t, "the exit code", code, 0)
		} else {
			finds(t, report, "FAILED", "default: brokers", `is "other", but the journal describes cluster "ours"`)
		}
	}
	judges(ours, port)
	judges(other, port)

	server.Terminate()
	journal := read(t, server.JournalFile())
	judges(other, "--listen=127.0.0.1:0")
	Equal(t, "the journal is as it was", read(t, server.JournalFile()) == journal, true)
	Equal(t, "messages to Alertmanager", alertmanager.posts.Load(), 0)

	db, err := bolt.Open(server.JournalFile(), 0o600, nil)
	Check(t, err)
	Check(t, db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("meta")).Put([]byte("format"), binary.BigEndian.AppendUint64(nil, 99))
	}))
	Check(t, db.Close())
	code, report := checked(t, server.Dir, anyPort+ours)
	Equal(t, "the exit code for a newer journal", code, 1)
	finds(t, report, "FAILED", "dataDir", "its format is 99", "run the newer Loupe")
}
