package scenarios

import (
	"io"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// asAdmin is the variables with which a client command logs in to a server.
func asAdmin(host string) []string {
	return []string{"LOUPE_HOST=" + host, "LOUPE_USER=admin", "LOUPE_PASS=" + Password}
}

// runCommand runs a client command to its end.
func runCommand(t *testing.T, variables []string, args ...string) printed {
	t.Helper()
	p, stdout := RunPiped(t, variables, args...)
	return finish(t, p, stdout)
}

// printed is what a command left behind.
type printed struct {
	Code     int
	Out, Err string
}

func finish(t *testing.T, p *Process, stdout io.Reader) printed {
	t.Helper()
	out, err := io.ReadAll(stdout)
	Check(t, err)
	code := p.ExitCode()
	return printed{code, string(out), p.Output()}
}

func (p printed) ended(t *testing.T, code int, said string) {
	t.Helper()
	if p.Code != code || !strings.Contains(p.Err, said) || strings.Contains(p.Err, Password) {
		t.Errorf("got %+v, want exit code %d and %q", p, code, said)
	}
}
