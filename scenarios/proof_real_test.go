//go:build real

package scenarios

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func TestPythonScriptInTheDocsVerifiesAnExport(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	server, admin := kafka.serve()
	admin.Do(post, "/api/topics", creation(unique("proof"))).Expect(201)
	admin.Query(`SELECT * FROM ` + topic + ` WHERE note = 'é ` + "\u2028" + `<,"hash":"'`)
	a := auditor{t, server.URL}

	docs := textOf(t, "../docs/journal/proof.md")
	_, script, _ := strings.Cut(docs, "```python\n")
	script, _, _ = strings.Cut(script, "```")
	python := func(passes bool, said, export string, args ...string) {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), "python3", append([]string{"-I", a.keeps(script), a.keeps(export)}, args...)...).CombinedOutput()
		if (err == nil) != passes || !strings.Contains(string(out), said) {
			t.Errorf("got %v and %s, want %q", err, out, said)
		}
	}
	openssl := func(args ...string) (written string) {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), "openssl", args...).Output()
		Check(t, err)
		return a.keeps(string(out))
	}
	ownKey := openssl("genpkey", "-algorithm", "ed25519")
	servers, own := a.keeps(a.gets("checkpoint")), a.keeps(a.gets("checkpoint", "--key", ownKey))
	serverPublic := openssl("pkey", "-pubout", "-in", filepath.Join(filepath.Dir(server.JournalFile()), "checkpoint.key"))
	ownPublic, export := openssl("pkey", "-pubout", "-in", ownKey), a.gets("export")
	a.gets("verify", "--checkpoint", own, "--checkpoint", servers, "--public-key", ownPublic, "--public-key", serverPublic)

	lines := eventLines(export)
	head := gjson.Get(lines[len(lines)-1], "hash").Str
	python(true, head, export)
	python(true, head, "\ufeff"+strings.ReplaceAll(export, "\n", "\r\n"), servers, serverPublic)
	python(true, head, export, own, ownPublic)
	python(false, "not signed by that key", export, own, serverPublic)
	python(false, "no events", "")
	for how, wronged := range tamperings(export) {
		if how == "cut" || how == "rewritten" {
			python(false, "does not match the checkpoint", wronged, servers, serverPublic)
		} else {
			python(false, "breaks after event 2", wronged)
		}
	}
}
