package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// logTailLines is how much of a server's log an error quotes.
const logTailLines = 30

// findProgram locates a program, or says what to install.
func findProgram(name, product string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("the stack needs %s: %w", product, err)
	}
	return path, nil
}

// run waits for cmd and returns its standard output. An error quotes all that it printed.
func run(ctx context.Context, name string, cmd *exec.Cmd) (string, error) {
	// The parent-death signal follows the thread, so no other goroutine may take it and end it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		// Maven and several of Kafka's tools explain a failure on standard output.
		return stdout.String(), fmt.Errorf("run %s: %w\n%s", name, err, strings.TrimSpace(stderr.String()+stdout.String()))
	}
	return stdout.String(), nil
}

// server is a long-running child process whose output goes to a log file.
type server struct {
	process *os.Process
	logFile string
	exited  chan struct{}
}

func startServer(cmd *exec.Cmd, logFile string) (*server, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the child has its own descriptor
	cmd.Stdout, cmd.Stderr = log, log

	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The parent-death signal follows the thread, so hold it for the child's whole life.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the log explains an exit better than its status
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return &server{process: cmd.Process, logFile: logFile, exited: exited}, nil
}

func (s *server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

// kill ends the process without warning and waits until it is gone.
func (s *server) kill() error {
	if err := s.process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-s.exited
	return nil
}

// await is the function of that name, but gives up as soon as the server exits.
// Its error quotes the log, since a test's directory is gone when the failure is read.
func (s *server) await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-s.exited:
			cancel(errors.New("the process exited"))
		case <-ctx.Done():
		}
	}()
	if err := await(ctx, check); err != nil {
		return fmt.Errorf("%w\n%s ends:\n%s", err, s.logFile, s.logTail())
	}
	return nil
}

func (s *server) logTail() string {
	log, err := os.ReadFile(s.logFile)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}
