//go:build real

package scenarios

import (
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"loupe/http/console"
	. "loupe/scenarios/harness"
)

// It runs alone, because another connector's coming and going can move a failed task, which starts it.
func TestConnectorIsManagedInABrowser(t *testing.T) {
	if _, err := fs.Stat(console.Files(), "index.html"); err != nil {
		t.Fatal("the console is not built; run 'go generate ./...' first")
	}
	kafka := newClusterToBreak(t)
	workers, err := sharedConnect()
	Check(t, err)
	server, admin := kafka.serve(everyRole, "connect:\n  dev: "+strings.Join(workers.URLs(), ","))

	playwright := exec.CommandContext(t.Context(), "npx", "--no", "playwright", "test")
	playwright.Dir = "../http/console"
	playwright.Env = append(os.Environ(), "LOUPE_URL="+server.URL, "LOUPE_ADMIN_PASSWORD="+Password)
	if output, err := playwright.CombinedOutput(); err != nil {
		t.Fatalf("Playwright: %v\n%s", err, output)
	}
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(content.connector%"from the console*")#.content.event`),
		`["deleted","resumed","paused","restart_attempted","task_restarted","updated","created"]`)
}
