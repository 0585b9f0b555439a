package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

func TestSIGTERMDrainsEvenWithClientsThatDoNotRead(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	server, admin := kafka.serve()
	feeds := []*Stream{admin.Open("/api/v1/events"), admin.Open("/api/sse/audit")}
	admin.Open(QueryPath("SELECT * FROM " + topic))

	began := time.Now()
	server.Terminate()
	if took := time.Since(began); took > 10*time.Second || strings.Contains(server.Output(), "cut short") {
		t.Errorf("the shutdown took %v, or was not clean", took)
	}
	for _, feed := range feeds {
		feed.Drain()
	}
	ends := server.Restart().Admin().Journal("type=query.ended")
	Equal(t, "the query's end", ends[0].Get("data.[reason,inferred]").Raw, `["shutdown"]`)
}

func TestSecondServerOnTheSameDataDirectoryExits(t *testing.T) {
	server, admin := newCluster(t).serve()
	second := Run(t, server.Dir, nil, "serve", "--listen", "127.0.0.1:0")
	second.Printed("data directory ./loupe-data is already in use")
	Equal(t, "its exit code", second.ExitCode(), 1)
	admin.Get("/api/topics").Expect(200)
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	kafka := newCluster(t)
	dir := t.TempDir()
	config := "listen: 127.0.0.1:0\ndataDir: from-file\nname: ${STAGE}\nbrokers: " + newDoor(t).address
	Check(t, os.WriteFile(filepath.Join(dir, "other.yaml"), []byte(config), 0o600))
	server := Ready(Run(t, dir, []string{"STAGE=staging", "LOUPE_CONFIG=other.yaml", "LOUPE_BROKERS=" + kafka.brokers[0], "LOUPE_DATA_DIR=from-variable"},
		"serve", "--data-dir", "from-flag"))
	Equal(t, "the environment", server.Anonymous().Get("/readyz").Pick("environments"), `{"staging":"connected"}`)
	journals, err := filepath.Glob(filepath.Join(dir, "*", "journal.db"))
	Check(t, err)
	Equal(t, "the journal", journals, []string{filepath.Join(dir, "from-flag", "journal.db")})
}

func TestBadStartSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for said, args := range map[string][]string{
		`bad.yaml, line 2: unknown key "pollIntervall"; the nearest known key is "pollInterval"`: {"serve", "--config", "bad.yaml"},
		`no brokers.*loupe demo`: {"serve"},
		`missing.yaml`:           {"serve", "--config", "missing.yaml"},
		`--poll-interval.*unit`:  {"serve", "--poll-interval", "10"},
		`unknown command`:        {"surve"},
	} {
		dir := t.TempDir()
		Check(t, os.WriteFile(filepath.Join(dir, "bad.yaml"), []byte("# comment\npollIntervall: 5s\n"), 0o600))
		run := Run(t, dir, nil, args...)
		run.Printed(said)
		left, err := os.ReadDir(dir)
		Check(t, err)
		Equal(t, "the exit code and the files", []int{run.ExitCode(), len(left)}, []int{2, 1})
	}
}
