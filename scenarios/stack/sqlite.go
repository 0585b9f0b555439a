package stack

import (
	"context"
	"os"
	"os/exec"
	"strings"
)

// SQLite runs a script on an empty database in memory, and stops at the first error.
func SQLite(ctx context.Context, script string) (stdout string, err error) {
	sqlite, err := findProgram("sqlite3", "SQLite's command line")
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, sqlite, "-batch", "-bail", "-init", os.DevNull, ":memory:")
	cmd.Stdin = strings.NewReader(script)
	cmd.SysProcAttr = dieWithParent()
	return run(ctx, "sqlite3", cmd)
}
