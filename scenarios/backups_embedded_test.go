//go:build !real

package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// journalSays runs a journal command in the server's directory, as admin, and checks how it ends.
func journalSays(t *testing.T, server *Server, code int, pattern, args string) {
	t.Helper()
	run := Run(t, server.Dir, []string{"LOUPE_USER=admin", "LOUPE_PASS=" + Password}, strings.Fields("journal "+args)...)
	run.Printed(pattern)
	Equal(t, "the exit code of "+args, run.ExitCode(), code)
}

func TestBackupOfARunningServerReplacesADamagedJournal(t *testing.T) {
	hook := newHook(t)
	server, admin := newCluster(t).serve(everyRole)
	sendPostedTo(admin, hook.channel(admin, "ops"))
	postAlerts(admin, "", "before")
	hook.takes(t, "noted before")
	outboxShows(t, admin, "ops", "backlog", "0")
	server.Login("wanda", Password).Do(post, "/api/v1/journal/backup", "").Refused(403, "lacks the permission")
	journalSays(t, server, 0, `Backed up \d+ events`, "backup saved.gz --host "+server.URL)
	journalSays(t, server, 1, "saved.gz exists", "backup saved.gz --host "+server.URL)
	journalSays(t, server, 1, "ask that server with --host", "backup other.gz --data-dir loupe-data")
	files, err := filepath.Glob(filepath.Join(server.Dir, "*.gz*"))
	Check(t, err)
	info, err := os.Stat(files[0])
	Check(t, err)
	Equal(t, "the files and the mode", fmt.Sprint(len(files), " ", info.Mode()), "1 -rw-------")
	server.Terminate()

	const advice = "loupe journal restore BACKUP --data-dir loupe-data"
	refusedByAll := func(why string) {
		t.Helper()
		serve := Run(t, server.Dir, nil, "serve", "--listen", "127.0.0.1:0")
		serve.Printed("(?s)" + why + ".*" + advice)
		Equal(t, "serve's exit code", serve.ExitCode(), 1)
		for _, command := range []string{"verify", "export", "backup other.gz"} {
			journalSays(t, server, 1, "(?s)"+why+".*"+advice, command+" --data-dir loupe-data")
		}
	}
	Check(t, os.Truncate(server.JournalFile(), 20_000))
	refusedByAll("cut off")
	journalSays(t, server, 1, "overwrites nothing", "restore saved.gz --data-dir loupe-data")
	Check(t, os.Remove(server.JournalFile()))
	refusedByAll("missing, though the directory has samples.db and sealing.key")
	journalSays(t, server, 0, `Restored \d+ events`, "restore saved.gz --data-dir loupe-data")

	server = server.Restart()
	server.Holding(admin.Token).Get("/api/topics").Expect(401)
	admin = server.Admin()
	Equal(t, "the journal's own story", admin.Story("journal/file"), []string{"journal.backup_started by admin", "journal.restored by loupe"})
	postAlerts(admin, "", "after")
	hook.takes(t, "noted before", "noted after")
	_, _, login := hook.seen()
	Equal(t, "the channel's secret", login, hush+"-cred")
	journalSays(t, server, 0, `\d+ events`, "verify --host "+server.URL)
}

func TestRestoredExportResendsNoAlerts(t *testing.T) {
	hook := newHook(t)
	server, admin := newCluster(t).serve()
	sendPostedTo(admin, hook.channel(admin, "ops"))
	postAlerts(admin, "", "a", "b")
	hook.takes(t, "noted a", "noted b")
	Check(t, os.WriteFile(filepath.Join(server.Dir, "all.jsonl"), []byte(admin.Get("/api/v1/journal/export").Expect(200).Body), 0o600))
	server.Terminate()
	Check(t, os.RemoveAll(filepath.Dir(server.JournalFile())))
	journalSays(t, server, 0, "holds no secrets", "restore all.jsonl --data-dir loupe-data")

	admin = server.Restart().Admin()
	outboxShows(t, admin, "ops", "[backlog,lastError]", `[0,"the stored secrets were erased"]`)
	admin.Do(put, connectionsPath+"/ops", hook.connection("ops", "new")).Expect(200)
	admin.Do(put, channelsPath+"/ops", hookChannel("ops", "ops")).Expect(200)
	postAlerts(admin, "", "c")
	hook.takes(t, "noted a", "noted b", "noted c")
}

func TestOldEventsMoveToArchivesThatStillVerifyAndAreInBackups(t *testing.T) {
	server, admin := newCluster(t).serve(shortRetention)
	first := admin.Journal("")[0].Raw
	Eventually(t, "an archive", func() bool { return len(admin.Journal("type=journal.archived")) > 0 })
	Equal(t, "the first event", admin.Journal("")[0].Raw, first)
	server.Kill()
	journalSays(t, server, 0, `\d+ events`, "verify --data-dir loupe-data")
	journalSays(t, server, 0, "Backed up", "backup saved.gz --data-dir loupe-data")

	Check(t, os.RemoveAll(filepath.Join(server.Dir, "loupe-data", "archive")))
	const missing = `archive cannot be read: event 1 is in loupe-data/archive/0+1.jsonl.gz`
	server = server.Restart()
	server.Printed(missing)
	server.Admin().Get("/api/v1/journal").Refused(503, "archive cannot be read")
	journalSays(t, server, 1, missing, "verify --host "+server.URL)
	journalSays(t, server, 1, "no backup was written.*"+missing, "backup other.gz --host "+server.URL)
	journalSays(t, server, 0, "Restored", "restore saved.gz --data-dir elsewhere")
	journalSays(t, server, 0, `\d+ events`, "verify --data-dir elsewhere")
}

func TestListsAndChannelsGoOnWithoutTheArchives(t *testing.T) {
	told, idle := newHook(t), newHook(t)
	server, admin := newCluster(t).serve(shortRetention)
	idleID := idle.channel(admin, "idle") // its bookmark stays behind the other's alert
	sendPostedTo(admin, told.channel(admin, "told"))
	postAlerts(admin, "", "old")
	awaitArchive(t, admin, "alert.noted")
	Equal(t, "an archived entry is listed", strings.Contains(admin.Get("/api/audit").Expect(200).Body, `"idle"`), true)
	server.Terminate()
	Check(t, os.RemoveAll(filepath.Join(server.Dir, "loupe-data", "archive")))

	admin = server.Restart().Admin()
	sendPostedTo(admin, idleID)
	postAlerts(admin, "", "new")
	idle.takes(t, "noted new")
	outboxShows(t, admin, "idle", "backlog", "0")
	Equal(t, "the new entry is listed", strings.Contains(admin.Get("/api/audit").Expect(200).Body, "ALERT_RULE"), true)
	Equal(t, "the new alert is listed", strings.Contains(admin.Get("/api/alerts").Expect(200).Body, `"new"`), true)
}
