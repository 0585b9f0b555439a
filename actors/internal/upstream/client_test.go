package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"loupe/actors/message"
)

var change = Request{Method: http.MethodDelete, Path: []string{"things", "a"}}

// counted is a host that counts the changes that reach it.
type counted struct {
	*httptest.Server
	changes atomic.Int64
}

func serve(t *testing.T, handler http.HandlerFunc) *counted {
	h := &counted{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			h.changes.Add(1)
		}
		handler(w, r)
	}))
	t.Cleanup(h.Close)
	return h
}

func echoPath(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprintf(w, "%q", r.RequestURI) }

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, body, status)
	}
}

func connect(t *testing.T, settings message.RegistrySettings, urls ...string) *Client {
	t.Helper()
	settings.URLs = urls
	c, err := New("the service", settings)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func get(t *testing.T, c *Client, path ...string) (string, error) {
	return Decode[string](c.Read(t.Context(), Request{Path: path}))
}

func refused(err error) bool {
	var refusal interface{ Refused() bool }
	return errors.As(err, &refusal) && refusal.Refused()
}

func TestWriteMovesOnFromADeadHostThatReadsHadUsed(t *testing.T) {
	first, second := serve(t, echoPath), serve(t, echoPath)
	c := connect(t, message.RegistrySettings{}, first.URL, second.URL)
	if _, err := get(t, c, "things"); err != nil {
		t.Fatal(err)
	}
	first.Close()
	if _, err := c.Write(t.Context(), change); err != nil || second.changes.Load() != 1 {
		t.Errorf("got %d changes, error %v", second.changes.Load(), err)
	}
	second.Close()
	_, err := c.Write(t.Context(), change)
	if !refused(err) || !errors.Is(err, message.ErrUpstreamDown) || !strings.Contains(err.Error(), "the service at "+first.Listener.Addr().String()) {
		t.Errorf("got error %v", err)
	}
}

func TestWriteThatWasSentIsNeverRepeatedButAReadIs(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		is      error
		refused bool
	}{
		"hangs up":   {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, message.ErrUpstreamDown, false},
		"stalls":     {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, message.ErrUpstreamSlow, false},
		"fails":      {answering(500, `{"error_code":50001}`), message.Unavailable, false},
		"times out":  {answering(408, `{"error_code":408}`), message.Unavailable, false},
		"redirects":  {answering(307, ""), message.ErrUpstreamDown, false},
		"is a page":  {answering(200, "<html>"), message.ErrUpstreamDown, false},
		"is lost":    {answering(404, "<html>"), message.ErrUpstreamDown, true},
		"wants more": {answering(403, `{"error_code":40301}`), message.ErrUpstreamDown, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, second := serve(t, test.handler), serve(t, echoPath)
			var settings message.RegistrySettings
			if errors.Is(test.is, message.ErrUpstreamSlow) {
				settings.Timeout = time.Second
			}
			_, err := connect(t, settings, first.URL, second.URL).Write(t.Context(), change)
			if !errors.Is(err, test.is) || refused(err) != test.refused || first.changes.Load() != 1 || second.changes.Load() != 0 {
				t.Errorf("got %d and %d changes, error %v", first.changes.Load(), second.changes.Load(), err)
			}
			if _, err := get(t, connect(t, settings, first.URL, second.URL), "things"); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestServicesOwnRefusalIsFinal(t *testing.T) {
	const body = `{"error_code":40901,"message":"no"}`
	c := connect(t, message.RegistrySettings{}, serve(t, answering(409, body)).URL, serve(t, echoPath).URL)
	_, err := c.Read(t.Context(), Request{})
	if r, ok := errors.AsType[*message.Rejection](err); !ok || string(r.Body) != body || r.Code != 40901 || !refused(err) || !errors.Is(err, message.Conflict) {
		t.Errorf("got error %v", err)
	}
}

func TestNameStaysInItsSegment(t *testing.T) {
	c := connect(t, message.RegistrySettings{}, serve(t, echoPath).URL+"/base/")
	if got, err := get(t, c, "things", "../a b;%é?#"); got != "/base/things/..%2Fa%20b%3B%25%C3%A9%3F%23" {
		t.Errorf("got %q, error %v", got, err)
	}
	for _, name := range []string{"", ".", ".."} {
		if _, err := c.Write(t.Context(), Request{Path: []string{"things", name}}); !errors.Is(err, message.Invalid) || !refused(err) {
			t.Errorf("%q: got error %v", name, err)
		}
	}
}

func TestLoginGoesOverTrustedTLSOnly(t *testing.T) {
	s := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		_, _ = fmt.Fprintf(w, `"%s %s"`, user, password)
	}))
	defer s.Close()
	settings := message.RegistrySettings{Username: "ada", Password: "hidden"}
	if _, err := connect(t, settings, s.URL).Write(t.Context(), change); !refused(err) || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got error %v", err)
	}
	settings.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	settings.TLS.RootCAs.AddCert(s.Certificate())
	if got, err := Decode[string](connect(t, settings, s.URL).Write(t.Context(), change)); got != "ada hidden" {
		t.Errorf("got %q, error %v", got, err)
	}
}
