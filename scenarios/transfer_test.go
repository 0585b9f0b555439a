package scenarios

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// transfer runs export or import. Arguments such as A=b are variables, and so are more.
//
//nolint:unparam,nolintlint // only the embedded scenarios pass more
func transfer(t *testing.T, server *Server, dir, line string, more ...string) printed {
	t.Helper()
	variables, args := asAdmin(server.URL), []string{"--dir", dir}
	for _, word := range strings.Fields(line) {
		if strings.Contains(word, "=") {
			variables = append(variables, word)
		} else {
			args = append(args, word)
		}
	}
	return runCommand(t, append(variables, more...), args...)
}

func (p printed) says(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(p.Out+p.Err, line) {
			t.Errorf("%q is not in\n%s%s", line, p.Out, p.Err)
		}
	}
	if strings.Contains(p.Out+p.Err, "hunter") {
		t.Errorf("a secret is in\n%s%s", p.Out, p.Err)
	}
}

func (p printed) succeeded(t *testing.T, lines ...string) {
	t.Helper()
	if p.Code != 0 {
		t.Fatalf("got %+v", p)
	}
	p.says(t, lines...)
}

// exported returns the files of a new export.
func exported(t *testing.T, server *Server, options string) (dir string, files map[string]string) {
	t.Helper()
	dir = t.TempDir()
	transfer(t, server, dir, "export "+options).succeeded(t)
	return dir, filesUnder(t, dir)
}

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := make(map[string]string)
	Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if files[name] = string(text); strings.Contains(files[name], "hunter") || strings.Contains(files[name], "********") {
			t.Errorf("%s has a secret or a mask: %s", name, text)
		}
		return err
	}))
	return files
}

// changesOf counts the journal's events that an import can cause.
func changesOf(admin *Client) (n int) {
	for _, kind := range []string{"topic", "acl", "quota", "schema", "connector", "policy"} {
		n += len(admin.Journal("user=admin&type=" + kind + "."))
	}
	return n
}

// written returns a new directory. files are names and contents in turn.
func written(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(dir, files[i])
		Check(t, os.MkdirAll(filepath.Dir(name), 0o750))
		Check(t, os.WriteFile(name, []byte(files[i+1]), 0o600))
	}
	return dir
}
