//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	. "loupe/scenarios/harness"
)

func TestProcessorsAreImportedInOrderAndNeverReplaced(t *testing.T) {
	t.Parallel()
	kafka := startCluster(t)
	server, admin := kafka.serve()
	file := func(fields, sql string, args ...any) string {
		return fmt.Sprintf("%s\nsql: |\n  %s\n", fields, fmt.Sprintf(sql, args...))
	}
	totals, copies := file("name: a totals\nappId: totaller", totalling, "totals", "copies"), file("name: z copies", copying, "copies", "scores")
	const scores = "{name: scores, partitions: 1}"

	faulty := written(t, "topics/t.yaml", scores, "processors/a.yaml", file("name: a", "INSERT INTO nowhere SELECT STREAM * FROM scores"),
		"processors/b.yaml", file("name: b", "INSERT INTO x SELEC"), "processors/c.yaml", file("name: c\nrunners: 65\nappId: one", copying, "x", "scores"),
		"processors/d.yaml", file("name: d\nappId: one", copying, "y", "scores"))
	refused := transfer(t, server, faulty, "import")
	refused.ended(t, 1, "nothing was imported")
	refused.says(t, `topic "nowhere" does not exist`, `processor "b": `, "from 0 to 64", `is already that of processor "c"`)
	dir := written(t, "topics/t.yaml", scores, "processors/a.yaml", totals, "processors/z.yaml", copies)
	transfer(t, server, dir, "import --dry-run").succeeded(t, "\"z copies\": checked only in part, since its topics are new\ncreate    processor \"a totals\"")
	Equal(t, "the changes so far", changesOf(admin), 0)
	transfer(t, server, dir, "import").succeeded(t, "3 to create", "Imported.")
	kafka.produceLines("scores", 0, `a|{"team":"x","n":3}`)
	shows(t, admin, streamsPath+"/a%20totals", "[deploymentState,counts.written]", `["RUNNING",1]`)
	Equal(t, "what came through both", kafka.committedValues("totals", 1), []string{`{"total":3}`})

	id := admin.Get(streamsPath + "/a%20totals").Pick("id")
	transfer(t, server, written(t, "processors/a.yaml", "\ufeffRunners: '2'\r\nPaused: yes\r\ncluster: any\r\n"+totals+"\r\n"), "import").
		succeeded(t, `update    processor "a totals": paused false -> true, runners 1 -> 2`)
	transfer(t, server, written(t, "processors/a.yaml", file("name: a totals\nappId: other\npaused: false", copying, "totals", "copies")), "import").
		ended(t, 1, "its sql, appId cannot be changed in place")
	Equal(t, "the processor", admin.Get(streamsPath+"/a%20totals").Pick("[id,deploymentState,runners,counts.written]"), "["+id+`,"STOPPED",2,1]`)

	dir, files := exported(t, server, "topics processors")
	Equal(t, "the files: two processors, three topics and their list", len(files), 6)
	other, _ := startCluster(t).serve()
	transfer(t, other, dir, "import").succeeded(t, "5 to create")
	transfer(t, other, dir, "import").succeeded(t, "5 unchanged")
	_, again := exported(t, other, "topics processors")
	Equal(t, "the export", again, files)
	transfer(t, server, written(t, "processors/a.yaml", "paused: false\n"+totals), "import").succeeded(t, "paused true -> false\n")
	shows(t, admin, streamsPath+"/a%20totals", "[deploymentState,runners]", `["RUNNING",2]`)
}
