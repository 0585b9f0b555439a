// Package standin has loopback stand-ins for outside services. Each refuses a request
// that breaks its service's documented contract. The senders' own tests use them too, so this
// package imports nothing of Loupe.
package standin

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Request is what a stand-in was sent.
type Request struct {
	*http.Request
	Content []byte
}

// Get picks from a JSON body by a gjson path.
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Content, path) }

// PostsJSON reports whether valid JSON was posted to path.
func (r Request) PostsJSON(path string) bool {
	return r.Method == http.MethodPost && r.URL.Path == path && r.Header.Get("Content-Type") == "application/json" && gjson.ValidBytes(r.Content)
}

// Has reports whether the body has text at path, of at most limit bytes.
func (r Request) Has(path string, limit int) bool {
	return r.Get(path).Str != "" && len(r.Get(path).Str) <= limit
}

// OneOf reports whether the text at path is among the choices.
func (r Request) OneOf(path string, choices ...string) bool {
	return slices.Contains(choices, r.Get(path).Str)
}

// A Contract answers a request as the service would.
type Contract func(Request) (status int, reply string)

// AcceptAll is the contract of a service that takes anything.
func AcceptAll(Request) (int, string) { return http.StatusOK, "" }

// Service keeps what it was sent.
type Service struct {
	*httptest.Server
	mu            sync.Mutex // guards the fields below, and whatever the contract keeps
	all, accepted []Request
	down          bool
}

// Serve runs a stand-in until the test ends.
func Serve(t testing.TB, answer Contract) *Service {
	s := &Service{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := Request{r.Clone(t.Context()), body}
		request.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.all = append(s.all, request)
		status, reply := http.StatusServiceUnavailable, ""
		if !s.down {
			status, reply = answer(request)
		}
		if status/100 == 2 {
			s.accepted = append(s.accepted, request)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(s.Close)
	return s
}

// SetDown starts or ends a time in which every request gets 503.
func (s *Service) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// All returns the requests, refused ones included.
func (s *Service) All() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all)
}

// Last returns the latest request.
func (s *Service) Last() Request {
	all := s.All()
	return all[len(all)-1]
}

// Accepted returns what a gjson path picks from each request that was accepted.
func (s *Service) Accepted(path string) (picked []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.accepted {
		picked = append(picked, r.Get(path).String())
	}
	return picked
}
