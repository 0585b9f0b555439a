package directory

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	. "loupe/scenarios/harness"
)

func TestMain(m *testing.M) {
	BecomeLoupeIfChild()
	os.Exit(m.Run())
}

// serve runs Loupe with the local user lou, on a broker that has two topics.
func serve(t *testing.T, config string) *Server {
	t.Helper()
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "team-a.orders", "team-b.orders"))
	Check(t, err)
	t.Cleanup(broker.Close)
	return Serve(t, "brokers: "+broker.ListenAddrs()[0]+"\nusers: [{name: lou, password: "+Password+", roles: read}]\n"+config)
}

// reconfigured restarts a server with an edit to its file.
func reconfigured(t *testing.T, server *Server, edit func(string) string) *Server {
	t.Helper()
	server.Terminate()
	config, err := os.ReadFile(filepath.Join(server.Dir, "loupe.yaml"))
	Check(t, err)
	return ServeIn(t, server.Dir, edit(string(config)))
}

// reloaded replaces some text in a server's file, and has it take that while it runs.
func reloaded(t *testing.T, server *Server, old, fresh string) {
	t.Helper()
	file := filepath.Join(server.Dir, "loupe.yaml")
	config, err := os.ReadFile(file)
	Check(t, err)
	Check(t, os.WriteFile(file, []byte(strings.Replace(string(config), old, fresh, 1)), 0o600))
	server.HangUp()
	server.Printed("msg=reloaded")
}

// standing is who a client is, and in which roles; or else the status.
func standing(c *Client) string {
	auth := c.Get("/api/auth")
	if auth.Status != http.StatusOK {
		return http.StatusText(auth.Status)
	}
	return auth.Value("user").Str + " " + auth.Pick("roles")
}

// refusals returns the journal's events about refused logins, as JSON.
func refusals(admin *Client) string {
	var all strings.Builder
	for _, e := range admin.Journal("type=user.refused") {
		all.WriteString(e.Raw + "\n")
	}
	return all.String()
}

func mentions(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// keepsSecret stops the server, and searches its log and its journal's file.
func keepsSecret(t *testing.T, server *Server, secrets ...string) {
	t.Helper()
	server.Terminate()
	file, err := os.ReadFile(server.JournalFile())
	Check(t, err)
	for _, secret := range secrets {
		if strings.Contains(server.Output()+string(file), secret) {
			t.Errorf("the log or the journal has %q", secret)
		}
	}
}
