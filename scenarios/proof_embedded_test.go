//go:build !real

package scenarios

import (
	"bufio"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/csv"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"loupe/journal"
	"loupe/journal/event"
	. "loupe/scenarios/harness"
)

func (p printed) concluded(t *testing.T, said ...string) {
	t.Helper()
	for _, one := range said {
		if p.Code != 0 || !strings.Contains(p.Out, one) {
			t.Errorf("got %+v, want success and %q", p, one)
		}
	}
}

func TestExportIsTheStoredBytesFromEveryPlace(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	topic := unique("-proof")
	admin.Do(post, "/api/topics", creation(topic)).Expect(201)
	a, dir := auditor{t, server.URL}, filepath.Dir(server.JournalFile())
	served := func(filter string) (lines string) {
		for _, e := range admin.Journal(filter) {
			lines += e.Raw + "\n"
		}
		return lines
	}
	before, whole := served(""), a.run("export")
	Equal(t, "what it says", whole.Err, fmt.Sprintf("Exported %d events.\n", len(eventLines(whole.Out))))
	if !strings.HasPrefix(whole.Out, before) || !strings.HasPrefix(served(""), whole.Out) {
		t.Errorf("the export is not the journal: %s", whole.Out)
	}
	file, created := a.keeps(whole.Out), served("type=topic.created&user=admin")
	partial := a.run("export", "--user", "nora")
	partial.ended(t, 0, "Your permissions hide some kinds of event")
	if strings.Contains(partial.Out, `"type":"user.`) || !strings.Contains(partial.Out, created) {
		t.Errorf("nora got %s", partial.Out)
	}
	a.run("verify", "--user", "nora").ended(t, 1, "log in as an admin")
	a.run("verify", "--file", a.keeps(partial.Out)).ended(t, 1, "Only an unfiltered export verifies")
	a.run("export", "--data-dir", dir).ended(t, 1, "--host")
	a.run("export", "--from", "1h", "--to", "2h").ended(t, 2, "--from is later than --to")
	a.run("export", "--format", "table").ended(t, 2, "jsonl or csv")
	admin.Get("/api/v1/journal/export?tpye=x").Refused(422, "tpye")
	Equal(t, "the route", admin.Get("/api/v1/journal/export?type=topic.created&user=admin").Body, created)

	for _, place := range [][]string{{"--host", server.URL}, {"--file", file}, {"--data-dir", dir}} {
		if place[0] == "--data-dir" {
			server.Terminate()
		}
		export := func(args ...string) printed { return a.run(append(append([]string{"export"}, place...), args...)...) }
		if !strings.HasPrefix(export().Out, whole.Out) {
			t.Errorf("%s gives other bytes", place[0])
		}
		Equal(t, "filtered, with "+place[0], export("--type", "topic.cr", "--by", "admin", "--topic", topic, "--stream", "topic/"+topic, "--from", "2h", "--after", "1"),
			printed{0, created, "Exported 1 event.\nIt is filtered, so it will not verify.\n"})
		Equal(t, "long ago, and elsewhere", export("--to", "2001-01-01").Out+export("--environment", "other").Out, "")
		rows, err := csv.NewReader(strings.NewReader(export("--format", "CSV", "--type", "topic.created", "--by", "admin").Out)).ReadAll()
		Check(t, err)
		Equal(t, "a row", rows[1][3:6], []string{"topic/" + topic, "'" + topic, "topic.created"})
		a.run(append([]string{"verify"}, place...)...).concluded(t, "The chain is whole", "No checkpoint was given")
	}
}

func TestCheckpointsExposeWhatTheChainAloneCannot(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	admin.Do(post, "/api/topics", creation(unique("proof"))).Expect(201)
	a, dir := auditor{t, server.URL}, filepath.Dir(server.JournalFile())
	public, private, err := ed25519.GenerateKey(nil)
	Check(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	Check(t, err)
	ownKey, ownPublic := a.keeps(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))), a.keeps(fmt.Sprintf("%X\r\n", public))

	first, own := a.gets("checkpoint", "--user", "nora"), a.gets("checkpoint", "--key", ownKey)
	export, key := a.gets("export"), gjson.Get(first, "key").Str
	pinned := []string{"--checkpoint", a.keeps(own), "--checkpoint", a.keeps(first), "--public-key", key, "--public-key", ownPublic}
	verify := func(args ...string) printed { return a.run(append(append([]string{"verify"}, args...), pinned...)...) }
	verify().concluded(t, "It matches 2 checkpoints", "No checkpoint covers the events after "+gjson.Get(own, "seq").Raw)
	a.run("verify", "--checkpoint", a.keeps(first, own)).concluded(t, "It matches 2 checkpoints", "No key was pinned")
	wronged := tamperings(export)
	for how, said := range map[string]string{
		"changed": "event 3 was changed", "removed": "event 3 was removed", "reordered": "event 3 was reordered",
		"cut": "the tail was cut: the journal ends at event 2", "rewritten": "the chain was rewritten somewhere from event 1",
	} {
		verify("--file", a.keeps(wronged[how])).ended(t, 1, said)
	}
	rewritten := a.keeps(wronged["rewritten"])
	forged := a.keeps(a.gets("checkpoint", "--file", rewritten, "--key", ownKey))
	a.run("verify", "--file", rewritten, "--checkpoint", forged, "--public-key", key).ended(t, 1, "not a key that you pinned")
	a.run("verify", "--checkpoint", a.keeps(strings.Replace(first, `"seq":`, `"seq":1`, 1))).ended(t, 1, "signature is wrong")
	a.run("verify", "--public-key", key).ended(t, 2, "--checkpoint")
	a.run("verify", "--checkpoint", forged, "--public-key", ownKey).ended(t, 2, "it is a private key")
	a.run("checkpoint", "--file", rewritten).ended(t, 2, "--key")
	a.run("checkpoint", "--file", a.keeps(wronged["changed"]), "--key", ownKey).ended(t, 1, "event 3 was changed")

	server.Terminate()
	Equal(t, "the stopped server's key", gjson.Get(a.gets("checkpoint", "--data-dir", dir), "key").Str, key)
	verify("--data-dir", dir).concluded(t, "It matches 2 checkpoints")

	// Someone with the file rewrites it so well that the server starts.
	db, err := bolt.Open(server.JournalFile(), 0o600, nil)
	Check(t, err)
	Check(t, db.Update(func(tx *bolt.Tx) error {
		var (
			events = tx.Bucket([]byte("events"))
			keys   []string
			stored string
		)
		Check(t, events.ForEach(func(k, v []byte) error { keys, stored = append(keys, string(k)), stored+string(v)+"\n"; return nil }))
		for i, line := range eventLines(tamperings(stored)["rewritten"]) {
			Check(t, events.Put([]byte(keys[i]), []byte(strings.TrimSpace(line))))
		}
		return nil
	}))
	Check(t, db.Close())
	verify("--data-dir", dir).ended(t, 1, "the chain was rewritten")
	verify("--host", server.Restart().URL).ended(t, 1, "the chain was rewritten")
}

func TestLongExportEndsAtItsHeadOrSaysThatItWasCut(t *testing.T) {
	kafka, dir := newCluster(t), t.TempDir()
	Check(t, os.Mkdir(filepath.Join(dir, "loupe-data"), 0o700))
	j, err := journal.Open(journalIn(dir), journal.Options{})
	Check(t, err)
	for range 40 { // more than the sockets hold
		Check(t, j.Append(event.CursorPolled.New(event.CursorSubject("default", "g", "t"), "ann", event.CursorUse{Group: strings.Repeat("g", 1<<20)})))
	}
	Check(t, j.Close())
	server := ServeIn(t, dir, kafka.config())
	a, admin := auditor{t, server.URL}, server.Admin()
	exportDuring := func(happens func()) printed {
		p, stdout := a.start("export")
		begun := bufio.NewReader(stdout)
		_, err := begun.Peek(1)
		Check(t, err)
		happens()
		return finish(t, p, begun)
	}
	late := unique("late")
	fixed := exportDuring(func() { admin.Do(post, "/api/topics", creation(late)).Expect(201) })
	if fixed.Code != 0 || len(eventLines(fixed.Out)) < 40 || strings.Contains(fixed.Out, late) {
		t.Errorf("the export did not end where it began: %d, %s", fixed.Code, fixed.Err)
	}
	cut := exportDuring(server.Terminate)
	printed{Code: cut.Code, Err: cut.Err}.ended(t, 1, "the export is incomplete")
	a.run("verify", "--file", a.keeps(cut.Out)).ended(t, 1, "the export is incomplete")
}

func TestExportCutCleanlyByAProxyIsAnError(t *testing.T) {
	server, admin := newCluster(t).serve()
	whole := admin.Get("/api/v1/journal/export").Expect(200)
	Equal(t, "the head", whole.Header.Get("Loupe-Head"), fmt.Sprint(len(eventLines(whole.Body))))
	for _, body := range []string{"", eventLines(whole.Body)[0], whole.Body[:90]} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Loupe-Head", whole.Header.Get("Loupe-Head"))
			_, _ = io.WriteString(w, body)
		}))
		t.Cleanup(proxy.Close)
		a := auditor{t, server.URL}
		a.run("verify", "--host", proxy.URL, "--token", "any").ended(t, 1, "the export is incomplete")
		cut := a.run("export", "--host", proxy.URL, "--token", "any")
		cut.ended(t, 1, "the export is incomplete")
		a.run("verify", "--file", a.keeps(cut.Out)).ended(t, 1, "the export is incomplete")
	}
}
