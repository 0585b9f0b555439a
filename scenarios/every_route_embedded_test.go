//go:build !real

package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// tour says how to call every operation of the OpenAPI document.
type tour struct {
	// values fill the path parameters, in every combination. A key is the end of a path up to and
	// including a parameter, as in "queries/{id}", and the longest that fits counts.
	values map[string][]string
	// inputs has, for the operations that a regular expression matches, one call's input each: a
	// body, or a query string that begins with ? and may be followed by a space and a body.
	inputs map[string][]string
	// statements are run on the query WebSockets. requests, each a type and a content, go to the other.
	statements []string
	requests   [][2]string
	// produce gives a subscription a record to wait for.
	produce func()
}

// say adds a statement to every route that runs or checks one.
func (tr *tour) say(sql string) {
	const byGet, byPost = `GET /api/sql/(data|validation)`, `POST /api/v1/sql/data`
	tr.statements = append(tr.statements, sql)
	tr.inputs[byGet] = append(tr.inputs[byGet], "?sql="+url.QueryEscape(sql))
	tr.inputs[byPost] = append(tr.inputs[byPost], fmt.Sprintf(`{"sql":%q}`, sql))
}

// answer is all that one call brought back.
type answer struct {
	operation string // as in GET /api/topics/{topic}
	request   string
	status    int
	text      string // with the headers
	open      bool   // it took no token
}

func (a answer) String() string { return fmt.Sprintf("%.300s: %d %.600s", a.request, a.status, a.text) }

type apiOperation struct {
	method, path    string
	open, needsBody bool
}

func (o apiOperation) String() string { return o.method + " " + o.path }

// operationsOf puts reads before writes, and deletes a thing's parts before the thing.
func operationsOf(c *Client) (all []apiOperation) {
	for path, operations := range c.Get("/api/v1/openapi.json").Expect(200).Value("paths").Map() {
		for method, o := range operations.Map() {
			all = append(all, apiOperation{strings.ToUpper(method), path, o.Get("security.#").Int() == 0, o.Get("requestBody.required").Bool()})
		}
	}
	order := []string{get, put, http.MethodPatch, post, del}
	slices.SortFunc(all, func(a, b apiOperation) int {
		return cmp.Or(slices.Index(order, a.method)-slices.Index(order, b.method), len(b.path)-len(a.path), strings.Compare(a.path, b.path))
	})
	return all
}

// walk calls every operation of the given methods, or of all, but for the feeds, which listen opens.
// It fails the test for one that the tour does not say how to call.
func (tr tour) walk(t *testing.T, c *Client, methods ...string) (answers []answer) {
	t.Helper()
	for _, o := range operationsOf(c) {
		if methods != nil && !slices.Contains(methods, o.method) || feeds[o.path] != "" {
			continue
		} else if talk := sockets[o.path]; talk != nil {
			heard := talk(tr, c)
			for _, request := range slices.Sorted(maps.Keys(heard)) {
				answers = append(answers, answer{operation: o.String(), request: o.path + " " + request, status: http.StatusOK, text: heard[request]})
			}
			continue
		}
		for _, path := range tr.paths(t, o) {
			for _, input := range tr.inputsOf(t, o) {
				query, body := "", input
				if strings.HasPrefix(input, "?") {
					query, body, _ = strings.Cut(input, " ")
				}
				r := c.Do(o.method, path+query, body)
				r.Header.Del("Date")
				answers = append(answers, answer{o.String(), o.method + " " + path + " " + input, r.Status, fmt.Sprint(unzipped(t, r.Body), " ", r.Header), o.open})
			}
		}
	}
	return answers
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func (tr tour) paths(t *testing.T, o apiOperation) []string {
	t.Helper()
	paths := []string{o.path}
	for _, at := range pathParameter.FindAllStringIndex(o.path, -1) {
		values := tr.valuesAfter(o.path[:at[1]])
		if values == nil {
			t.Errorf("%s is not covered: the tour has no value for %s", o, o.path[at[0]:at[1]])
		}
		var filled []string
		for _, path := range paths {
			for _, value := range values {
				filled = append(filled, strings.Replace(path, o.path[at[0]:at[1]], url.PathEscape(value), 1))
			}
		}
		paths = filled
	}
	return paths
}

// valuesAfter returns the values for the parameter with which a part of a path ends.
func (tr tour) valuesAfter(path string) []string {
	var key string
	for end := range tr.values {
		if strings.HasSuffix(path, end) && len(end) > len(key) {
			key = end
		}
	}
	return tr.values[key]
}

func (tr tour) inputsOf(t *testing.T, o apiOperation) (inputs []string) {
	t.Helper()
	for pattern, given := range tr.inputs {
		if strings.HasPrefix(pattern, o.method) && regexp.MustCompile("^(?:"+pattern+")$").MatchString(o.String()) {
			inputs = append(inputs, given...)
		}
	}
	if inputs == nil && o.needsBody {
		t.Errorf("%s is not covered: the tour has no body for it", o)
	} else if inputs == nil {
		inputs = []string{""}
	}
	return inputs
}

// requireUnderstood takes an admin's walk, and fails the test for an operation that the tour only
// called wrongly. A change may find that one before it has taken its thing away.
func requireUnderstood(t *testing.T, answers []answer) {
	t.Helper()
	understood := make(map[string]bool)
	for _, a := range answers {
		overtaken := !strings.HasPrefix(a.operation, get) && (a.status == http.StatusNotFound || a.status == http.StatusConflict)
		understood[a.operation] = understood[a.operation] || a.status < 400 || a.status == http.StatusNotImplemented || overtaken ||
			strings.Contains(a.operation, "/login/oidc") || strings.Contains(a.operation, "/assets/") // these need a browser, and have scenarios of their own
	}
	for _, a := range answers {
		if !understood[a.operation] {
			t.Errorf("%s is not covered: %s", a.operation, a)
		}
	}
}

// feeds never end. Each has the query that starts it as early as it can be.
var feeds = map[string]string{"/api/v1/events": "?after=0&samples=true", "/api/sse/audit": "?", "/api/sse/alerts": "?"}

// listen opens every feed. What it returns reads each up to a frame that holds some text.
func listen(c *Client) func(last string) []answer {
	streams := make(map[string]*Stream)
	for path, query := range feeds {
		streams[path] = c.Open(path + query)
	}
	return func(last string) (answers []answer) {
		for path, stream := range streams {
			stream.Until(func(f Frame) bool {
				text := strings.Join(f, "\n")
				answers = append(answers, answer{operation: get + " " + path, request: path, status: http.StatusOK, text: text})
				return strings.Contains(text, last)
			})
			stream.Close()
		}
		return answers
	}
}

// sockets hold the conversations, and return what was heard by what was said.
var sockets = map[string]func(tour, *Client) map[string]string{
	querySocket: func(tr tour, c *Client) map[string]string {
		return tr.eachStatement(func(sql string) *Socket { return execute(c, sql, "") })
	},
	"/api/ws/v1/sql/execute": func(tr tour, c *Client) map[string]string {
		return tr.eachStatement(func(sql string) *Socket {
			return c.Dial("/api/ws/v1/sql/execute?" + url.Values{"token": {c.Token}, "sql": {sql}}.Encode())
		})
	},
	clientSocket + "{clientId}": func(tr tour, c *Client) map[string]string {
		heard := make(map[string]string)
		for _, request := range tr.requests {
			s := c.Dial(clientSocket + tr.values["{senderAppId}"][0])
			reply := s.Request(request[0], request[1])
			text := reply.Raw
			if request[0] == "SUBSCRIBE" && reply.Get("type").Str == "SUCCESS" {
				tr.produce()
				text += s.NextNews().Raw
			}
			s.HangUp()
			heard[request[0]+" "+request[1]] = text
		}
		return heard
	},
}

func (tr tour) eachStatement(start func(sql string) *Socket) map[string]string {
	heard := make(map[string]string)
	for _, sql := range tr.statements {
		for _, frame := range start(sql).Drain() {
			heard[sql] += frame.Raw
		}
	}
	return heard
}
