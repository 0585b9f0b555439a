package operate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

func TestMain(m *testing.M) {
	BecomeLoupeIfChild()
	os.Exit(m.Run())
}

// Every password starts with marker, and must not be shown.
const (
	marker      = "marker-"
	oldPassword = marker + "old"
	newPassword = marker + "new"
	badPassword = marker + "bad"
	scram       = "SCRAM-SHA-512"
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	Check(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
	if strings.Contains(text, marker) {
		t.Errorf("a secret is in:\n%s", text)
	}
}

// authority has signed a server and a client.
type authority struct {
	stack.Certificates
	pool *x509.CertPool
	pair tls.Certificate // the server's
}

func newAuthority(t *testing.T) authority {
	t.Helper()
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	a := authority{Certificates: files, pool: x509.NewCertPool()}
	a.pool.AppendCertsFromPEM([]byte(read(t, files.CAFile)))
	a.pair, err = tls.LoadX509KeyPair(files.ServerCertFile, files.ServerKeyFile)
	Check(t, err)
	return a
}

func (a authority) server(clients tls.ClientAuthType) *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{a.pair}, ClientCAs: a.pool, ClientAuth: clients}
}

// install copies its files into dir, under their own names.
func (a authority) install(t *testing.T, dir string) {
	t.Helper()
	for _, file := range []string{a.CAFile, a.ServerCertFile, a.ServerKeyFile, a.ClientCertFile, a.ClientKeyFile} {
		write(t, dir, filepath.Base(file), read(t, file))
	}
}

// selfSigned returns a certificate for 127.0.0.1 and its key, as PEM.
func selfSigned(t *testing.T, until time.Time) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	template := &x509.Certificate{NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: until, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	Check(t, errors.Join(signErr, err))
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

// newBroker returns the address of an embedded broker.
func newBroker(t *testing.T, options ...kfake.Opt) string {
	t.Helper()
	cluster, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(1, "orders")}, options...)...)
	Check(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

// listening puts something in front of an embedded broker.
func listening(wrap func(net.Listener) net.Listener) kfake.Opt {
	return kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		return wrap(listener), err
	})
}

// service is an empty registry, Connect or Alertmanager, for the user loupe.
type service struct {
	*httptest.Server
	password atomic.Pointer[string]
	posts    atomic.Int64
}

func newService(t *testing.T, secure *tls.Config) *service {
	s := new(service)
	s.password.Store(new(oldPassword))
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			s.posts.Add(1)
		}
		if user, password, _ := r.BasicAuth(); user != "loupe" || password != *s.password.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		} else if strings.HasPrefix(r.URL.Path, "/subjects/") {
			http.Error(w, `{"error_code":40401}`, http.StatusNotFound)
		} else {
			_, _ = io.WriteString(w, "[]")
		}
	}))
	if s.Config.ErrorLog, s.TLS = log.New(io.Discard, "", 0), secure; secure == nil {
		s.Start()
	} else {
		s.StartTLS()
	}
	t.Cleanup(s.Close)
	return s
}

// vacant returns an address of this machine at which nothing listens.
func vacant(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, listener.Close())
	return listener.Addr().String()
}

// checked runs the check on a configuration, and returns its exit code and what it printed.
func checked(t *testing.T, dir, config string, flags ...string) (int, string) {
	t.Helper()
	write(t, dir, "checked.yaml", config)
	p := Run(t, dir, nil, append([]string{"serve", "--check", "--config", "checked.yaml"}, flags...)...)
	return p.ExitCode(), p.Output()
}
