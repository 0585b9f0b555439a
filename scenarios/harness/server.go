// Package harness runs Loupe as a process of its own, and talks to it as its clients do.
package harness

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"loupe/bootstrap"
)

// Password is every user's password.
const Password = "correct horse"

const childVariable = "SCENARIO_IS_LOUPE"

// sabotaged matches the log's line for a panic that a test asked for.
var sabotaged = regexp.MustCompile(`(?m)^.* panic="unexpected message entity\.sabotage" .*\n`)

// BecomeLoupeIfChild must come first in TestMain. The test binary doubles as the server, so
// nothing has to be built, and -race covers the server too.
func BecomeLoupeIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	go func() { // standard input closes when the tests end, however they end
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	os.Exit(bootstrap.Main(os.Args[1:]))
}

// Process is a run of the loupe command.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output lockedBuffer
	exited chan struct{}
}

// Run starts the loupe command in dir, with variables given as NAME=value. It is killed when the test ends.
func Run(t testing.TB, dir string, variables []string, args ...string) *Process {
	t.Helper()
	return run(t, dir, nil, variables, args)
}

// RunBinary is Run for a loupe that was built apart from the tests.
func RunBinary(t testing.TB, binary, dir string, variables []string, args ...string) *Process {
	t.Helper()
	return start(t, binary, dir, nil, variables, args)
}

func run(t testing.TB, dir string, stdout *os.File, variables, args []string) *Process {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	return start(t, self, dir, stdout, variables, args)
}

func start(t testing.TB, binary, dir string, stdout *os.File, variables, args []string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.Command(binary, args...), exited: make(chan struct{})}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "LOUPE_") {
			p.cmd.Env = append(p.cmd.Env, variable)
		}
	}
	p.cmd.Env = append(append(p.cmd.Env, childVariable+"=1", "GORACE=atexit_sleep_ms=0"), variables...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, &p.output, &p.output
	if stdout != nil {
		p.cmd.Stdout = stdout
	}
	_, err := p.cmd.StdinPipe()
	Check(t, errors.Join(err, p.cmd.Start()))
	go func() {
		_ = p.cmd.Wait() // ExitCode tells
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := sabotaged.ReplaceAllString(p.Output(), ""); regexp.MustCompile(`DATA RACE|crashed|panic|fatal error`).MatchString(output) {
			t.Errorf("the server broke:\n%s", output)
		} else if t.Failed() {
			t.Logf("the server's output:\n%s", output)
		}
	})
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns what the process has printed so far, on both its streams.
func (p *Process) Output() string { return p.output.String() }

// ExitCode waits for the process to end.
func (p *Process) ExitCode() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatal("the process did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

// AskToStop sends SIGTERM.
func (p *Process) AskToStop() {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

// Terminate sends SIGTERM and expects a clean exit.
func (p *Process) Terminate() {
	p.t.Helper()
	p.AskToStop()
	if code := p.ExitCode(); code != 0 {
		p.t.Fatalf("exit code %d after SIGTERM", code)
	}
}

// Stop sends SIGTERM unless the process has exited, and returns its exit code.
func (p *Process) Stop() int {
	p.t.Helper()
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have exited
	return p.ExitCode()
}

// Printed waits for the output to match, and returns the pattern's last group.
func (p *Process) Printed(pattern string) string {
	p.t.Helper()
	var found []string
	wanted := regexp.MustCompile(pattern)
	Eventually(p.t, "output like "+pattern, func() bool {
		exited := p.Exited() // first, so that the output is then whole
		if found = wanted.FindStringSubmatch(p.Output()); found == nil && exited {
			p.t.Fatalf("the process exited without printing %s", pattern)
		}
		return found != nil
	})
	return found[len(found)-1]
}

// Server is a Loupe that is ready.
type Server struct {
	*Process
	URL string
	Dir string // holds loupe.yaml and the data directory
	web *http.Client
}

// Serve runs loupe serve on a configuration, in a new directory.
func Serve(t testing.TB, config string) *Server {
	t.Helper()
	return ServeIn(t, t.TempDir(), config)
}

// ServeIn is Serve in a directory that may have been used before.
func ServeIn(t testing.TB, dir, config string) *Server {
	t.Helper()
	Check(t, os.WriteFile(filepath.Join(dir, "loupe.yaml"), []byte(config), 0o600))
	return Ready(Run(t, dir, []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "serve", "--listen", "127.0.0.1:0"))
}

// Ready waits until a process serves and has tried its first sweep.
func Ready(p *Process) *Server {
	p.t.Helper()
	return ReadyFor(http.DefaultClient, p)
}

// ReadyFor is Ready for a server that not every client can call, such as one with a private authority.
func ReadyFor(web *http.Client, p *Process) *Server {
	p.t.Helper()
	s := &Server{Process: p, web: web, URL: p.Printed(`listening on (\S+)\n`), Dir: p.cmd.Dir}
	Eventually(p.t, "readiness", func() bool { return s.Anonymous().Get("/readyz").Status == http.StatusOK })
	return s
}

// Restart starts a server that has exited again, as it was started.
func (s *Server) Restart() *Server {
	s.t.Helper()
	return ReadyFor(s.web, Run(s.t, s.Dir, s.cmd.Env, s.cmd.Args[1:]...))
}

// JournalFile returns the path of the journal of a server that Serve started.
func (s *Server) JournalFile() string { return filepath.Join(s.Dir, "loupe-data", "journal.db") }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
