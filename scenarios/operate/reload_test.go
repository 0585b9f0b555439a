package operate

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	kgoscram "github.com/twmb/franz-go/pkg/sasl/scram"

	. "loupe/scenarios/harness"
)

// line is a listener whose connections can be cut.
type line struct {
	net.Listener
	conns sync.Map
}

func (l *line) over(listener net.Listener) net.Listener {
	l.Listener = listener
	return l
}

func (l *line) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.conns.Store(conn, nil)
	}
	return conn, err
}

func (l *line) cut() {
	for conn := range l.conns.Range {
		_ = conn.(net.Conn).Close() // it may be closed already
	}
}

func TestReloadRenewsEverythingAndDropsNothing(t *testing.T) {
	t.Parallel()
	dir, first, second := t.TempDir(), newAuthority(t), newAuthority(t)
	first.install(t, dir)
	var trusted atomic.Pointer[authority]
	trusted.Store(&first)
	mutual := func() *tls.Config {
		return &tls.Config{Certificates: []tls.Certificate{first.pair}, GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			return trusted.Load().server(tls.RequireAndVerifyClientCert), nil
		}}
	}
	var kafka line
	broker := newBroker(t, kfake.TLS(mutual()), kfake.EnableSASL(), kfake.Superuser(scram, "loupe", oldPassword), listening(kafka.over))
	registry := newService(t, mutual())
	config := fmt.Sprintf(`pollInterval: 150ms
https: {certFile: server.pem, keyFile: server-key.pem}
brokers: %s
tls: &tls {caFile: ca.pem, certFile: client.pem, keyFile: client-key.pem}
%s
schemaRegistry: {urls: '%s', username: loupe, password: %s, tls: *tls}
`, broker, login("loupe", oldPassword), registry.URL, oldPassword)
	write(t, dir, "loupe.yaml", config)
	write(t, dir, "ca.pem", read(t, first.CAFile)+"-----BEGIN") // a start takes what is whole
	both := first.pool.Clone()
	both.AppendCertsFromPEM([]byte(read(t, second.CAFile)))
	server := ReadyFor(&http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: both}}},
		Run(t, dir, []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "serve", "--listen", "127.0.0.1:0"))
	shows := func(a authority) {
		t.Helper()
		conn, err := tls.Dial("tcp", strings.TrimPrefix(server.URL, "https://"), &tls.Config{RootCAs: a.pool})
		Check(t, err)
		Check(t, conn.Close())
	}
	w := startWork(t, server, 1)
	w.copied()

	// Each bad file comes with a good new HTTPS pair, which must not be taken either.
	expired, expiredKey := selfSigned(t, time.Now().Add(-time.Hour))
	for reason, files := range map[string]map[string]string{
		"is not valid YAML":                      {"loupe.yaml": config + "limits: {"},
		"an unknown key under sasl":              {"loupe.yaml": strings.Replace(config, oldPassword, "a,"+badPassword, 1)},
		"timeout is [withheld]":                  {"loupe.yaml": config + "timeout: soon"},
		"ca.pem is cut off":                      {"ca.pem": read(t, first.CAFile) + read(t, second.CAFile)[:200]},
		"must be the path of a file":             {"loupe.yaml": strings.Replace(config, "client-key.pem", strconv.Quote(read(t, first.ClientKeyFile)), 1)},
		"private key does not match":             {"client-key.pem": read(t, second.ClientKeyFile)},
		"client.pem: no such file":               {"client.pem": ""},
		"loupe.yaml: no such file":               {"loupe.yaml": ""},
		"the certificate expired":                {"server.pem": expired, "server-key.pem": expiredKey},
		"sasl: the new credentials fail":         {"loupe.yaml": strings.Replace(config, oldPassword, badPassword, 1)},
		"tls.caFile: the new credentials fail":   {"ca.pem": read(t, second.CAFile)},
		"schemaRegistry.password: the new crede": {"loupe.yaml": strings.Replace(config, oldPassword+", tls", badPassword+", tls", 1)},
	} {
		first.install(t, dir)
		write(t, dir, "loupe.yaml", config)
		write(t, dir, "server.pem", read(t, second.ServerCertFile))
		write(t, dir, "server-key.pem", read(t, second.ServerKeyFile))
		for name, text := range files {
			if write(t, dir, name, text); text == "" {
				Check(t, os.Remove(filepath.Join(dir, name)))
			}
		}
		w.refusesToReload(reason)
	}
	shows(first)
	kafka.cut()
	w.goesOn()

	identity, err := tls.LoadX509KeyPair(first.ClientCertFile, first.ClientKeyFile)
	Check(t, err)
	operator, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.SASL(kgoscram.Auth{User: "loupe", Pass: oldPassword}.AsSha512Mechanism()),
		kgo.DialTLSConfig(&tls.Config{RootCAs: first.pool, Certificates: []tls.Certificate{identity}}))
	Check(t, err)
	defer operator.Close()
	setPassword(t, operator, "loupe", newPassword)
	registry.password.Store(new(newPassword))
	trusted.Store(&second)
	second.install(t, dir)
	config = strings.ReplaceAll(config, oldPassword, newPassword)
	write(t, dir, "loupe.yaml", config+"readOnly: true\nlimits: {queries: 3}")
	Equal(t, "the reload", w.reload().Get("data").Raw,
		`{"renewed":["default: kafka","default: schemaRegistry","https"],"needsRestart":["default: readOnly","limits.queries"]}`)
	shows(second)
	w.goesOn()
	kafka.cut()
	registry.CloseClientConnections()
	w.goesOn()
	w.admin.Get("/api/proxy-sr/subjects").Expect(200)

	// These credentials are for other brokers, so the present ones never get them.
	write(t, dir, "loupe.yaml", strings.Replace(strings.Replace(config, broker, vacant(t), 1), newPassword, badPassword, 1))
	Equal(t, "a reload with other brokers", w.reload().Get("data").Raw, `{"renewed":[],"needsRestart":["default: brokers","default: sasl.password"]}`)

	server.Terminate()
	mentions(t, server.Output(), "all the old settings stay", "ca.pem is cut off", "need a restart")
	Equal(t, "a secret in the journal", strings.Contains(read(t, server.JournalFile()), marker), false)
}

func TestWorkerReloadsToo(t *testing.T) {
	t.Parallel()
	var kafka line
	broker := newBroker(t, kfake.EnableSASL(), kfake.Superuser(scram, "loupe", oldPassword), kfake.Superuser(scram, "worker", oldPassword), listening(kafka.over))
	config := "pollInterval: 150ms\nbrokers: " + broker + "\n"
	server, dir := Serve(t, config+login("loupe", oldPassword)), t.TempDir()
	w := startWork(t, server, 0)
	write(t, dir, "loupe.yaml", config+login("worker", oldPassword))
	token := w.admin.Do(http.MethodPost, "/api/v1/serviceaccount", `{"name":"robot","groups":["admin"]}`).Expect(200).Value("token").Str
	worker := Run(t, dir, []string{"LOUPE_HOST=" + server.URL, "LOUPE_TOKEN=" + token}, "worker", "--processor", "relay", "--name", "one")
	w.copied()

	operator, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.SASL(kgoscram.Auth{User: "loupe", Pass: oldPassword}.AsSha512Mechanism()))
	Check(t, err)
	defer operator.Close()
	setPassword(t, operator, "worker", newPassword)
	write(t, dir, "loupe.yaml", config+login("worker", newPassword))
	worker.HangUp()
	worker.Printed(`reloaded renewed="\[default: kafka\]"`)
	kafka.cut()
	w.goesOn()
}

func TestPodsGetRenewedCredentials(t *testing.T) {
	t.Parallel()
	broker := newBroker(t, kfake.EnableSASL(), kfake.Superuser(scram, "loupe", oldPassword), kfake.Superuser(scram, "next", newPassword))
	dir := t.TempDir()
	kubernetes, applied := newKubernetes(t, dir, "none")
	config := "pollInterval: 150ms\nbrokers: " + broker + "\n" + kubernetes
	server := ServeIn(t, dir, config+login("loupe", oldPassword))
	w := startWork(t, server, 1)
	has := func(password string) func() bool {
		return func() bool {
			file, _ := base64.StdEncoding.DecodeString(applied("secrets").Get(`data.worker\.yaml`).Str)
			return strings.Contains(string(file), password)
		}
	}
	Eventually(t, "the first Secret", has(oldPassword))
	write(t, dir, "loupe.yaml", config+login("next", newPassword))
	Equal(t, "the reload", w.reload().Get("data.renewed").Raw, `["default: kafka"]`)
	Eventually(t, "the new Secret", has(newPassword))
}

func TestAClosedTerminalEndsTheDemoTidily(t *testing.T) {
	t.Parallel()
	// If the tests run under nohup, the demo would inherit that. A signal that is caught is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	temporary := t.TempDir()
	demo := Run(t, t.TempDir(), []string{"TMPDIR=" + temporary}, "demo", "--listen", "127.0.0.1:0")
	demo.Printed("listening on")
	demo.HangUp()
	Equal(t, "the exit code", demo.ExitCode(), 0)
	left, err := os.ReadDir(temporary)
	Check(t, err)
	Equal(t, "what it left", len(left), 0)
}
