package harness

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"
)

// RunPiped is Run for a client command. Its standard output comes through the pipe, which ends
// when the command does, and Output has only its standard error.
func RunPiped(t testing.TB, variables []string, args ...string) (*Process, *os.File) {
	t.Helper()
	stdout, in, err := os.Pipe()
	Check(t, err)
	t.Cleanup(func() { _ = stdout.Close() }) // the scenario may have closed it
	p := run(t, t.TempDir(), in, variables, args)
	Check(t, errors.Join(in.Close(), stdout.SetReadDeadline(time.Now().Add(patience))))
	return p, stdout
}

// Interrupt is Ctrl-C.
func (p *Process) Interrupt() {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(os.Interrupt))
}

// HangUp sends SIGHUP.
func (p *Process) HangUp() {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(syscall.SIGHUP))
}
