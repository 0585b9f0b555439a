package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr/srfake"
)

const maxSchemaBytes = 8 << 20

// registry is franz-go's in-memory schema registry, made to outlast a restart as the records do:
// each request that may change it is written down first, and repeated in order at the next start.
type registry struct {
	fake   http.Handler
	server *http.Server
	url    string

	mu      sync.Mutex // keeps the file in the order in which ids were given out
	changes *os.File
}

type change struct {
	Method string `json:"method"`
	URI    string `json:"uri"`
	Body   string `json:"body"`
}

func startRegistry(file string) (*registry, error) {
	fake := srfake.NewRegistry()
	for _, s := range schemas {
		fake.SeedSchema(s.Subject, s.Version, s.ID, s.Schema)
	}
	changes, err := os.OpenFile(file, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	r := &registry{fake: fake.Handler(), changes: changes}
	if err := r.replay(); err != nil {
		return nil, errors.Join(err, changes.Close())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, changes.Close())
	}
	r.url, r.server = "http://"+listener.Addr().String(), &http.Server{Handler: r, ReadHeaderTimeout: 30 * time.Second}
	go func() { _ = r.server.Serve(listener) }() // until close
	return r, nil
}

func (r *registry) replay() error {
	written, err := io.ReadAll(r.changes)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(written) {
		var c change
		if json.Unmarshal(line, &c) != nil {
			continue // a crash cut it short, so it never took effect
		}
		request, err := http.NewRequest(c.Method, c.URI, bytes.NewBufferString(c.Body))
		if err != nil {
			return err
		}
		r.fake.ServeHTTP(httptest.NewRecorder(), request)
	}
	return nil
}

// lookUp matches the paths at which a POST only asks.
var lookUp = regexp.MustCompile(`^/(compatibility/.*|subjects/[^/]+)$`)

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method == http.MethodGet || request.Method == http.MethodPost && lookUp.MatchString(request.URL.EscapedPath()) {
		r.fake.ServeHTTP(w, request)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxSchemaBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	line, _ := json.Marshal(change{request.Method, request.URL.RequestURI(), string(body)}) // strings always encode
	r.mu.Lock()
	defer r.mu.Unlock()
	// The line break comes first, to end a line that was cut short.
	if _, err := r.changes.Write(append([]byte("\n"), line...)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	r.fake.ServeHTTP(w, request)
}

func (r *registry) close() {
	_ = errors.Join(r.server.Close(), r.changes.Close()) // every change is written by now
}
