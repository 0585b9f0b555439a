package stack

import (
	"context"
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

//go:embed python.*.txt
var pinned embed.FS

// Packages names a list of pinned packages, which gets a virtual environment of its own.
type Packages string

// The lists of packages.
const (
	Confluent    Packages = "confluent"     // Confluent's client, its serialisers and protoc
	LensesPython Packages = "lenses-python" // Lenses' older client
	LensesIO     Packages = "lensesio"      // Lenses' newer client
	Schemathesis Packages = "schemathesis"  // generates requests from an OpenAPI document
)

// Python runs scripts that may import the packages of one list.
type Python struct{ interpreter string }

// NewPython returns a cached virtual environment. pip runs only the first time.
func NewPython(ctx context.Context, packages Packages) (Python, error) {
	requirements, err := pinned.ReadFile("python." + string(packages) + ".txt")
	if err != nil {
		return Python{}, err
	}
	system, err := findProgram("python3", "Python 3.11 or later, with venv")
	if err != nil {
		return Python{}, err
	}
	// An environment works only with the interpreter that made it.
	identity, err := Python{system}.Run(ctx, "-c", "import sys; print(sys.executable, sys.version)")
	if err != nil {
		return Python{}, err
	}
	dir, err := cached(ctx, "python", string(packages), slices.Concat([]byte(identity), requirements), func(work, output string) error {
		list := filepath.Join(work, "requirements.txt")
		if err := os.WriteFile(list, requirements, 0o600); err != nil {
			return err
		}
		if _, err := (Python{system}).Run(ctx, "-m", "venv", output); err != nil {
			return err
		}
		// The lists are complete. lenses-python has no wheel, but is pure Python.
		_, err := pythonIn(output).Run(ctx, "-m", "pip", "install", "--quiet", "--no-deps",
			"--only-binary", ":all:", "--no-binary", string(LensesPython), "--requirement", list)
		return err
	})
	return pythonIn(dir), err
}

func pythonIn(environment string) Python { return Python{filepath.Join(environment, "bin", "python")} }

// Command returns Python ready to start, deaf to PYTHONPATH and the like.
func (p Python) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.interpreter, append([]string{"-I", "-X", "utf8"}, args...)...)
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// Run runs Python to its end. The error includes all that it printed.
func (p Python) Run(ctx context.Context, args ...string) (stdout string, err error) {
	return run(ctx, "python", p.Command(ctx, args...))
}
