package stack

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed python.requirements.txt
var requirements string

// Python runs scripts that may import Confluent's client, with its serialisers, and protoc.
type Python struct{ interpreter string }

// NewPython returns a cached virtual environment. pip runs only the first time.
func NewPython(ctx context.Context) (Python, error) {
	system, err := findProgram("python3", "Python 3.11 or later, with venv")
	if err != nil {
		return Python{}, err
	}
	// An environment works only with the interpreter that made it.
	identity, err := Python{system}.Run(ctx, "-c", "import sys; print(sys.executable, sys.version)")
	if err != nil {
		return Python{}, err
	}
	dir, err := cached(ctx, "python", "confluent", []byte(identity+requirements), func(work, output string) error {
		list := filepath.Join(work, "requirements.txt")
		if err := os.WriteFile(list, []byte(requirements), 0o600); err != nil {
			return err
		}
		if _, err := (Python{system}).Run(ctx, "-m", "venv", output); err != nil {
			return err
		}
		_, err := pythonIn(output).Run(ctx, "-m", "pip", "install", "--quiet", "--only-binary", ":all:", "--requirement", list)
		return err
	})
	return pythonIn(dir), err
}

func pythonIn(environment string) Python { return Python{filepath.Join(environment, "bin", "python")} }

// Run runs Python to its end, deaf to PYTHONPATH and the like. The error includes all that it printed.
func (p Python) Run(ctx context.Context, args ...string) (stdout string, err error) {
	cmd := exec.CommandContext(ctx, p.interpreter, append([]string{"-I", "-X", "utf8"}, args...)...)
	cmd.SysProcAttr = dieWithParent()
	return run(ctx, "python", cmd)
}
