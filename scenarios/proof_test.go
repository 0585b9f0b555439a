package scenarios

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// auditor runs loupe journal as admin, unless the arguments say otherwise.
type auditor struct {
	t    *testing.T
	host string
}

func (a auditor) start(args ...string) (*Process, *os.File) {
	a.t.Helper()
	return RunPiped(a.t, asAdmin(a.host), append([]string{"journal"}, args...)...)
}

func (a auditor) run(args ...string) printed {
	a.t.Helper()
	p, stdout := a.start(args...)
	return finish(a.t, p, stdout)
}

// gets returns the output of a command that must succeed.
func (a auditor) gets(args ...string) string {
	a.t.Helper()
	got := a.run(args...)
	if got.Code != 0 {
		a.t.Fatalf("%v: got %+v", args, got)
	}
	return got.Out
}

// keeps puts text in a new file.
func (a auditor) keeps(text ...string) (path string) {
	a.t.Helper()
	path = filepath.Join(a.t.TempDir(), "kept")
	Check(a.t, os.WriteFile(path, []byte(strings.Join(text, "")), 0o600))
	return path
}

func eventLines(export string) []string {
	lines := strings.SplitAfter(export, "\n")
	return lines[:len(lines)-1]
}

// withNewHashes is what someone leaves who has read the docs.
func withNewHashes(export string) (forged string) {
	hash := strings.Repeat("0", 64)
	for line := range strings.Lines(export) {
		body := line[:strings.LastIndex(line, `,"hash":"`)]
		hash = fmt.Sprintf("%x", sha256.Sum256([]byte(hash+body)))
		forged += body + `,"hash":"` + hash + "\"}\n"
	}
	return forged
}

// tamperings returns an export with its third event, or its tail, wronged in each way.
func tamperings(export string) map[string]string {
	lines := eventLines(export)
	start, rest := lines[0]+lines[1], strings.Join(lines[4:], "")
	changed := start + strings.Replace(lines[2], `"user":"`, `"user":"not-`, 1) + lines[3] + rest
	return map[string]string{
		"changed": changed, "removed": start + lines[3] + rest, "reordered": start + lines[3] + lines[2] + rest,
		"cut": start, "rewritten": withNewHashes(changed), "backdated": withNewHashes(start + strings.Replace(lines[2], `"time":"2`, `"time":"1`, 1)),
	}
}
