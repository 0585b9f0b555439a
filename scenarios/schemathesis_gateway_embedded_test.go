//go:build !real

package scenarios

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// gateway stands between generated requests and Loupe. It logs them in, keeps them from naming an
// address, cuts streams short, and notes every 5xx, even one that the generator would pass over.
type gateway struct {
	*estate
	unimplemented []apiOperation

	mu        sync.Mutex // guards the fields below
	requests  int
	succeeded []apiOperation // with the paths as they were called
	faults    map[string]string
}

const (
	streamPatience = 100 * time.Millisecond
	callPatience   = time.Minute
)

var (
	holdsAddress = regexp.MustCompile(`(?i)/connection/|/channels`)
	// These wait for news for seconds, which is no fault.
	waitsForNews = regexp.MustCompile(`/workers$|/stream/poll/`)
)

// pinned returns the body to send. Only connections and channels hold addresses. Unless it is a
// dry run, which contacts nobody, theirs is the estate's own webhook with the generated name and tags.
func (g *gateway) pinned(r *http.Request, body []byte) []byte {
	path := strings.ToLower(r.URL.Path)
	if r.Method == get || !holdsAddress.MatchString(path) || r.URL.RawQuery == "dryRun=true" && !strings.Contains(path, "test") {
		return body
	}
	safe := hookChannel("spare", "ops")
	if strings.Contains(path, "/connection/") {
		safe = g.hook.connection("spare", "cred")
	} else if strings.Contains(path, "/audit/") {
		safe = auditHook
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(safe), &fields) // it is ours
	for _, harmless := range []string{"name", "tags"} {
		if given := gjson.GetBytes(body, harmless).Raw; json.Valid([]byte(given)) {
			fields[harmless] = json.RawMessage(given)
		}
	}
	encoded, _ := json.Marshal(fields) // each is valid
	return encoded
}

// endsLogin reports whether the request could end the gateway's own login.
func (g *gateway) endsLogin(r *http.Request) bool {
	query, _ := url.QueryUnescape(r.URL.RawQuery)
	return strings.Contains(query, g.admin.Token) || r.Method != get && strings.Contains(strings.ToLower(r.URL.Path), "/user/admin")
}

// refuse answers in Loupe's place, and in its shape.
func refuse(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"error_code":%d,"message":"the gateway","error":"the gateway"}`, status)
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || g.endsLogin(r) {
		refuse(w, http.StatusForbidden)
		return
	}
	body = g.pinned(r, body)
	patience := callPatience
	if waitsForNews.MatchString(r.URL.Path) {
		patience = 3 * streamPatience
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	call := fmt.Sprintf("%s %.500s %.1000s", r.Method, r.RequestURI, body)
	request, err := http.NewRequestWithContext(ctx, r.Method, g.server.URL+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		refuse(w, http.StatusBadRequest)
		return
	}
	if request.Header = r.Header.Clone(); !strings.Contains(r.URL.Path, "logout") {
		request.Header.Set("X-Kafka-Lenses-Token", g.admin.Token)
	}
	answer, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		if patience == callPatience {
			g.note(r, call, http.StatusBadGateway, "no answer: "+err.Error())
		}
		refuse(w, http.StatusRequestTimeout)
		return
	}
	defer func() { _ = answer.Body.Close() }()
	isStream := answer.Header.Get("Content-Type") == "text/event-stream"
	if isStream {
		defer time.AfterFunc(streamPatience, cancel).Stop()
	}
	said, _ := io.ReadAll(answer.Body) // a stream ends with an error
	g.note(r, call, answer.StatusCode, string(said))
	kind := answer.Header.Get("Content-Type")
	if kind == "" && len(said) == 0 { // Connect's answers are documented as any JSON, and some are empty
		kind, said = "application/json", []byte("null")
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(answer.StatusCode)
	if !isStream { // the document does not describe single events
		_, _ = w.Write(said)
	}
}

func (g *gateway) note(r *http.Request, call string, status int, said string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.requests++
	documented := slices.ContainsFunc(g.unimplemented, func(o apiOperation) bool { return o.covers(r.Method, r.URL.EscapedPath()) })
	if status < 400 || status == http.StatusNotImplemented && documented {
		g.succeeded = append(g.succeeded, apiOperation{method: r.Method, path: r.URL.EscapedPath()})
	} else if status >= 500 {
		g.faults[fmt.Sprintf("%d %s %.60s", status, r.Method, said)] = fmt.Sprintf("%s: %d %.500s", call, status, said)
	}
}

func (e *estate) newGateway() (*gateway, string) {
	g := &gateway{estate: e, unimplemented: documentedAs501(e.t), faults: make(map[string]string)}
	server := httptest.NewServer(g)
	e.t.Cleanup(server.Close)
	return g, server.URL
}

// report fails the test for each kind of 5xx, and returns the operations that never succeeded.
func (g *gateway) report(operations []apiOperation) (unreached []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, fault := range g.faults {
		g.t.Error(fault)
	}
	for _, o := range operations {
		if !slices.ContainsFunc(g.succeeded, func(call apiOperation) bool { return o.covers(call.method, call.path) }) {
			unreached = append(unreached, o.String())
		}
	}
	g.t.Logf("%d requests; %d of %d operations succeeded at least once, and these did not:\n%s",
		g.requests, len(operations)-len(unreached), len(operations), strings.Join(unreached, "\n"))
	Equal(g.t, "the status of the gateway's login", g.admin.Get("/api/auth").Status, http.StatusOK)
	return unreached
}
