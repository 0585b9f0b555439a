//go:build !real

package scenarios

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// Every server that a shipped command starts takes a free port, and every address of Kafka becomes the scenario's own.
const (
	onAFreePort    = "LOUPE_LISTEN=127.0.0.1:0"
	readmesBrokers = "localhost:9092"
)

// readme runs the commands of a README, one after another, in its directory.
type readme struct {
	kafka *cluster
	dir   string
	// builds is set in a clone. Otherwise ./loupe is there already, and has the console only if the tests do.
	builds bool
}

// commandsIn returns every line of a page's code blocks, less comments.
func commandsIn(page string) (commands []string) {
	inBlock := false
	for line := range strings.Lines(page) {
		command, _, _ := strings.Cut(" "+line, " #")
		if command = strings.TrimSpace(command); strings.HasPrefix(command, "```") {
			inBlock = !inBlock
		} else if inBlock && command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

func (r readme) follow(t *testing.T, page string) {
	commands := commandsIn(page)
	Equal(t, "the demo among the commands", strings.Contains(strings.Join(commands, "\n"), "./loupe demo"), true)
	for _, command := range commands {
		switch {
		case command == "./loupe demo":
			t.Run(command, func(t *testing.T) { r.demo(t, command) })
		case command == "./loupe serve --brokers "+readmesBrokers:
			t.Run(command, func(t *testing.T) { r.serve(t, command) })
		case command == "./loupe serve --brokers "+readmesBrokers+" --check":
			t.Run(command, func(t *testing.T) { Equal(t, "the exit code", r.start(t, command).ExitCode(), 0) })
		case !regexp.MustCompile(`^go (generate|build|test) `).MatchString(command):
			t.Errorf("no test runs the README's %q; give it a case here", command)
		case r.builds:
			t.Run(strings.Join(strings.Fields(command)[:2], " "), func(t *testing.T) { succeeds(t, r.dir, "sh", "-c", command) })
		}
	}
}

func (r readme) start(t *testing.T, command string) *Process {
	command = strings.ReplaceAll(command, readmesBrokers, r.kafka.brokers[0])
	return RunBinary(t, "sh", r.dir, []string{onAFreePort, "TMPDIR=" + t.TempDir()}, "-c", "exec "+command)
}

func (r readme) demo(t *testing.T, command string) {
	server := Ready(r.start(t, command))
	admin := demoWorks(t, server)
	if r.builds {
		servesConsole(t, server)
	}
	t.Run("the dashboard's metrics exist", func(t *testing.T) { dashboardFits(t, admin) })
	server.Terminate()
}

func (r readme) serve(t *testing.T, command string) {
	topic := r.kafka.newTopic(2)
	server := Ready(r.start(t, command))
	admin := server.Login("admin", server.Printed(generatedPassword))
	Equal(t, "the topic's partitions", admin.Get("/api/topics/"+topic).Pick("partitions"), "2")
	server.Terminate()
}

// demoWorks logs in as the demo says, and sees a query answered and the processor at work.
func demoWorks(t *testing.T, server *Server) *Client {
	admin := server.Login("admin", server.Printed(`Login +admin / (\S+) `))
	Equal(t, "the rows", len(admin.Query("SELECT id, total FROM orders LIMIT 5").Values()), 5)
	shows(t, admin, streamsPath+"/revenue-per-minute", "deploymentState", `"RUNNING"`)
	Eventually(t, "the processor's output", func() bool { return len(admin.Query("SELECT * FROM revenue LIMIT 1").Values()) == 1 })
	return admin
}

func servesConsole(t *testing.T, server *Server) {
	page := server.Anonymous().With("Accept", "text/html").Get("/").Expect(200).Body
	script := regexp.MustCompile(`assets/[^"]+\.js`).FindString(page)
	if script == "" {
		t.Fatalf("the page is not the console's: %.300s", page)
	}
	Equal(t, "the console's script", strings.Contains(server.Anonymous().Get("/"+script).Expect(200).Header.Get("Content-Type"), "javascript"), true)
}

// succeeds runs a program in dir for as long as it takes, and returns what it printed.
func succeeds(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// The commands that begin with go are run by TestReleaseFromAClone.
func TestREADMEsCommandsWork(t *testing.T) {
	r := readme{kafka: newCluster(t), dir: t.TempDir()}
	self, err := os.Executable()
	Check(t, err)
	Check(t, os.Symlink(self, filepath.Join(r.dir, "loupe")))
	r.follow(t, textOf(t, "../README.md"))
}
