package registry

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

func connect(t *testing.T, urls ...string) *Client {
	t.Helper()
	c, err := New(message.RegistrySettings{URLs: urls})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func fake(t *testing.T, options ...srfake.Option) string {
	r := srfake.New(options...)
	t.Cleanup(r.Close)
	return r.URL()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func TestRegisteredSchemaIsFoundEveryWay(t *testing.T) {
	const subject = "a b/c-value"
	c, ctx, schema := connect(t, fake(t)), t.Context(), message.NewSchema{Schema: `"string"`}
	if err := c.CheckCompatible(ctx, subject, schema); err != nil {
		t.Fatal(err)
	}
	registered, err := upstream.Decode[Version](c.Register(ctx, subject, schema))
	id := registered.ID
	if err != nil {
		t.Fatal(err)
	}
	byID, err1 := c.ByID(ctx, id)
	latest, err2 := c.Latest(ctx, subject)
	found, err3 := c.Lookup(ctx, subject, schema)
	first, err4 := c.Version(ctx, subject, 1)
	if err := errors.Join(err1, err2, err3, err4); err != nil || byID.Schema != schema.Schema || latest.ID != id || found.ID != id || first.ID != id {
		t.Errorf("got %v, %v, %v, %v, error %v", byID, latest, found, first, err)
	}
}

func TestErrorsHaveKinds(t *testing.T) {
	for status, want := range map[int]message.Kind{
		404: message.NotFound, 409: message.Conflict, 422: message.Invalid, 401: message.Unavailable, 429: message.Unavailable,
		500: message.Unavailable,
	} {
		c := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, fmt.Sprintf(`{"error_code":%d01}`, status), status)
		}))
		if _, err := c.ByID(t.Context(), 1); message.KindOf(err) != want {
			t.Errorf("HTTP %d: got %q: %v", status, message.KindOf(err), err)
		}
	}
	for _, status := range []int{200, 400, 404, 409, 422, 502} {
		c := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", status) }))
		if _, err := c.ByID(t.Context(), 1); message.KindOf(err) != message.Unavailable || strings.Contains(err.Error(), "<html>") {
			t.Errorf("a proxy's page with HTTP %d: got %q: %v", status, message.KindOf(err), err)
		}
	}
	c := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"is_compatible":false,"messages":["no default"]}`))
	}))
	if err := c.CheckCompatible(t.Context(), "s", message.NewSchema{}); !errors.Is(err, message.Conflict) || !strings.Contains(err.Error(), "no default") {
		t.Errorf("got error %v", err)
	}
	if _, err := connect(t).ByID(t.Context(), 1); !errors.Is(err, ErrNone) {
		t.Errorf("without a registry: %v", err)
	}
}

func TestFailsOverAndStaysWithTheNodeThatAnswers(t *testing.T) {
	var asked atomic.Int64
	failing := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusInternalServerError)
	})
	hangingUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	c := connect(t, failing, hangingUp, strings.TrimPrefix(fake(t), "http://"))
	for range 3 {
		if _, err := c.Latest(t.Context(), "s"); !errors.Is(err, message.NotFound) {
			t.Errorf("got error %v", err)
		}
	}
	if asked.Load() != 1 {
		t.Errorf("the failing node was asked %d times", asked.Load())
	}
}

func TestLoginIsSentAndNeverShown(t *testing.T) {
	address := fake(t, srfake.WithAuth("Basic "+base64.StdEncoding.EncodeToString([]byte("ada:right"))))
	for password, want := range map[string]message.Kind{"right": message.NotFound, "wrong": message.Unavailable} {
		given, _ := New(message.RegistrySettings{URLs: []string{address}, Username: "ada", Password: message.Secret(password)})
		for _, c := range []*Client{given, connect(t, strings.Replace(address, "//", "//ada:"+password+"@", 1))} {
			if _, err := c.ByID(t.Context(), 1); message.KindOf(err) != want || strings.Contains(err.Error(), password) {
				t.Errorf("got error %v", err)
			}
		}
	}
	if _, err := New(message.RegistrySettings{URLs: []string{"http://ada:hidden@[bad"}}); err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got error %v", err)
	}
}

func TestResponseSizeIsBounded(t *testing.T) {
	c := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"schema":"` + strings.Repeat("x", 16<<20) + `"}`))
	}))
	if _, err := c.ByID(t.Context(), 1); !errors.Is(err, message.Unavailable) || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got error %v", err)
	}
}
