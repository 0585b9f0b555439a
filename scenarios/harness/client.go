package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/tidwall/gjson"
)

// Client calls a server. It reads answers as plain JSON, and shares no type with the server.
type Client struct {
	t       testing.TB
	web     *http.Client
	base    string
	headers http.Header
	Token   string
}

// Anonymous returns a client with no token.
func (s *Server) Anonymous() *Client {
	return &Client{t: s.t, web: cmp.Or(s.web, http.DefaultClient), base: s.URL, headers: http.Header{}}
}

// Admin logs in as admin.
func (s *Server) Admin() *Client {
	s.t.Helper()
	return s.Login("admin", Password)
}

// Login logs a user in.
func (s *Server) Login(user, password string) *Client {
	s.t.Helper()
	return s.Holding(s.Anonymous().TryLogin(user, password).Expect(http.StatusOK).Value("@this").Str)
}

// Holding returns a client with a token.
func (s *Server) Holding(token string) *Client {
	c := s.Anonymous().With("X-Kafka-Lenses-Token", token)
	c.Token = token
	return c
}

// TryLogin calls the login route.
func (c *Client) TryLogin(user, password string) Response {
	c.t.Helper()
	return c.Do(http.MethodPost, "/api/login", fmt.Sprintf(`{"user":%q,"password":%q}`, user, password))
}

// With returns a client that also sends a header.
func (c *Client) With(name, value string) *Client {
	other := *c
	other.headers = maps.Clone(c.headers)
	other.headers.Set(name, value)
	return &other
}

// In returns a client for another environment.
func (c *Client) In(environment string) *Client {
	other := *c
	other.base += "/api/v1/environments/" + environment + "/proxy"
	return &other
}

func (c *Client) send(ctx context.Context, method, path, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.headers.Clone()
	return c.web.Do(request)
}

// Try makes a call that may find the server gone. It may be used from any goroutine.
func (c *Client) Try(method, path, body string) (Response, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	answer, err := c.send(ctx, method, path, body)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = answer.Body.Close() }()
	read, err := io.ReadAll(answer.Body)
	return Response{t: c.t, call: fmt.Sprintf("%s %.200s %.200s", method, path, body), Status: answer.StatusCode, Header: answer.Header, Body: string(read)}, err
}

// Do makes a call.
func (c *Client) Do(method, path, body string) Response {
	c.t.Helper()
	response, err := c.Try(method, path, body)
	Check(c.t, err)
	return response
}

// Get makes a GET.
func (c *Client) Get(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, "")
}

// Response is a whole answer.
type Response struct {
	t      testing.TB
	call   string
	Status int
	Header http.Header
	Body   string
}

// Expect ends the test on another status.
func (r Response) Expect(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got %d %.500s, want %d", r.call, r.Status, r.Body, status)
	}
	return r
}

// Refused checks an error's status and shape, and that its text names the cause.
func (r Response) Refused(status int, cause string) {
	r.t.Helper()
	reason := r.Value("message").Str
	if r.Status != status || r.Value("error_code").Int() != int64(status) || r.Value("error").Str != reason || !strings.Contains(reason, cause) {
		r.t.Errorf("%s: got %d %.500s, want %d with %q in message and error", r.call, r.Status, r.Body, status, cause)
	}
}

// Value picks from the body by a gjson path.
func (r Response) Value(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Pick is Value as JSON text.
func (r Response) Pick(path string) string { return r.Value(path).Raw }

// Journal returns all the events that a query string selects.
func (c *Client) Journal(query string) (events []gjson.Result) {
	c.t.Helper()
	for after := "0"; ; {
		page := c.Get("/api/v1/journal?" + query + "&after=" + after).Expect(http.StatusOK)
		if after = page.Pick("next"); after == "null" {
			return events
		}
		events = append(events, page.Value("events").Array()...)
	}
}

// Story tells a stream's events, each as its type and its user.
func (c *Client) Story(stream string) []string {
	c.t.Helper()
	story := []string{}
	for _, e := range c.Journal("stream=" + url.QueryEscape(stream)) {
		story = append(story, e.Get("type").Str+" by "+e.Get("user").Str)
	}
	return story
}

// Metrics returns each series' value as it is written, once Prometheus' own parser accepts the page.
func (c *Client) Metrics() map[string]string {
	c.t.Helper()
	page := c.Get("/metrics").Expect(http.StatusOK).Body
	parser := expfmt.NewTextParser(model.LegacyValidation)
	_, err := parser.TextToMetricFamilies(strings.NewReader(page))
	Check(c.t, err)
	values := make(map[string]string)
	for line := range strings.Lines(page) {
		if space := strings.LastIndex(line, " "); line[0] != '#' {
			values[line[:space]] = strings.TrimSpace(line[space:])
		}
	}
	return values
}

// Sweeps counts the sweeps of the environment named default that have ended.
func (c *Client) Sweeps() int64 {
	c.t.Helper()
	return gjson.Parse(c.Metrics()[`loupe_sweeps_total{environment="default"}`]).Int()
}

// AwaitSweeps returns once n more whole sweeps of the environment named default have ended.
func (c *Client) AwaitSweeps(n int64) {
	c.t.Helper()
	target := c.Sweeps() + n + 1 // one may be half done
	Eventually(c.t, "more sweeps", func() bool { return c.Sweeps() >= target })
}

// Status makes a GET and hangs up as soon as it has the status.
func (c *Client) Status(path string) int {
	c.t.Helper()
	response, err := c.send(c.t.Context(), http.MethodGet, path, "")
	Check(c.t, err)
	_ = response.Body.Close()
	return response.StatusCode
}
