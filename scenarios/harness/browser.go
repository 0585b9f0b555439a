package harness

import (
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"loupe/http/console"
)

// Browse runs one of Playwright's tests in http/console/e2e/real against a server.
func Browse(t *testing.T, url, spec string) {
	t.Helper()
	if _, err := fs.Stat(console.Files(), "index.html"); err != nil {
		t.Fatal("the console is not built; run 'go generate ./...' first")
	}
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "loupe/http/console").Output()
	Check(t, err)
	playwright := exec.CommandContext(t.Context(), "npx", "--no", "playwright", "test", spec)
	playwright.Dir = strings.TrimSpace(string(dir))
	playwright.Env = append(os.Environ(), "LOUPE_URL="+url, "LOUPE_ADMIN_PASSWORD="+Password)
	if output, err := playwright.CombinedOutput(); err != nil {
		t.Fatalf("Playwright: %v\n%s", err, output)
	}
}
