package scenarios

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	. "loupe/scenarios/harness"
)

const (
	connectionsPath = "/api/v1/connection/connections"
	channelsPath    = "/api/v1/alert/channels"
	// Every secret in these scenarios has this in it.
	hush = "s3cret"
)

// hook is a webhook's receiver. It keeps the bodies that it takes.
type hook struct {
	port int

	mu       sync.Mutex
	answer   http.HandlerFunc // nil takes the request
	attempts int
	taken    []string
	logins   []string // of each that was taken
}

func newHook(t *testing.T) *hook { return hookAt(t, "127.0.0.1:0") }

// hookAt waits for its address, which another run of the tests may hold.
func hookAt(t *testing.T, address string) *hook {
	h := new(hook)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.mu.Lock()
		answer := h.answer
		if h.attempts++; answer == nil {
			h.taken, h.logins = append(h.taken, string(body)), append(h.logins, r.Header.Get("Authorization"))
		}
		h.mu.Unlock()
		if answer != nil {
			answer(w, r)
		}
	}))
	Check(t, server.Listener.Close())
	Becomes(t, "the address "+address, func() (problem string) {
		var err error
		if server.Listener, err = net.Listen("tcp", address); err != nil {
			return err.Error()
		}
		return ""
	}, "")
	server.Start()
	t.Cleanup(server.Close)
	h.port = server.Listener.Addr().(*net.TCPAddr).Port
	return h
}

func (h *hook) seen() (attempts int, taken []string, login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.logins) > 0 {
		login = h.logins[len(h.logins)-1]
	}
	return h.attempts, slices.Clone(h.taken), login
}

func (h *hook) takes(t *testing.T, want ...string) {
	t.Helper()
	Becomes(t, "what the webhook took", func() []string { _, taken, _ := h.seen(); return taken }, want)
}

func (h *hook) connection(name, cred string) string {
	return fmt.Sprintf(`{"name":%q,"templateName":"webhook","configurationObject":{"host":"127.0.0.1","Port":"%d","use-https":"False","creds":[%q]}}`, name, h.port, cred)
}

const hookProperties = `[{"key":"Path","value":"/in/` + hush + `-path"},{"key":"method","value":"post"},` +
	`{"key":"headers","value":["Authorization: {{CREDS[0]}}","Content-Type: text/plain"]},{"key":"body","value":"{{STATUS}} {{INSTANCE}}"}]`

func hookChannel(name, connection string) string {
	return fmt.Sprintf(`{"name":%q,"connectionName":%q,"templateName":"Web hook","properties":%s}`, name, connection, hookProperties)
}

// channel makes a connection and a channel of one name, and returns the channel's id.
func (h *hook) channel(admin *Client, name string) string {
	admin.Do(post, connectionsPath, h.connection(name, hush+"-cred")).Expect(201)
	return admin.Do(post, channelsPath, hookChannel(name, name)).Expect(201).Value("id").Str
}

func outboxShows(t *testing.T, c *Client, channel, pick, want string) {
	t.Helper()
	Becomes(t, "the channel's "+pick, func() string { return c.Get(channelsPath + "/" + channel).Expect(200).Pick("delivery." + pick) }, want)
}
