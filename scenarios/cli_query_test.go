package scenarios

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// startQuery runs loupe query as admin, unless the arguments say otherwise.
func startQuery(t *testing.T, server *Server, args ...string) (*Process, *os.File) {
	t.Helper()
	return RunPiped(t, asAdmin(server.URL), append([]string{"query"}, args...)...)
}

func queryCommand(t *testing.T, server *Server, args ...string) printed {
	t.Helper()
	p, stdout := startQuery(t, server, args...)
	return finish(t, p, stdout)
}

// loginsLeft counts those of all users.
func loginsLeft(admin *Client) int {
	return len(admin.Journal("type=user.logged_in")) - len(admin.Journal("type=user.logged_out"))
}

func TestQueryCommandWritesTablesLinesAndCSV(t *testing.T) {
	kafka := newCluster(t)
	first, second := `{"ref":9007199254740993,"note":"=1+1"}`, `{"ref":-5,"extra":"\u001b[2J"}`
	topic := kafka.holding([]byte("k"), []byte(first), []byte("{broken"), []byte(second))
	big, huge := kafka.newTopic(1, "max.message.bytes", "9000000"), `{"text":"`+strings.Repeat("x", 5<<20)+`"}`
	Check(t, kafka.newClient(kgo.ProducerBatchMaxBytes(8<<20)).ProduceSync(t.Context(), &kgo.Record{Topic: big, Value: []byte(huge)}).FirstErr())
	server, admin := kafka.serve()
	admin.Do(post, declaring(topic, "STRING", "JSON"), "").Expect(200)
	all, said := "SELECT * FROM "+topic, "2 rows; 3 records scanned, 1 skipped as unreadable.\nStopped at the end.\n"

	Equal(t, "a table", queryCommand(t, server, all), printed{0, `ref               note  extra
----------------  ----  -------
9007199254740993  =1+1
-5                      \x1b[2J
`, said})
	Equal(t, "CSV", queryCommand(t, server, "--format", "CSV", all), printed{0, "ref,note,extra\n9007199254740993,'=1+1,\n-5,,\x1b[2J\n", said})
	file := filepath.Join(t.TempDir(), "all.sql")
	Check(t, os.WriteFile(file, []byte("\ufeff-- everything\r\n"+all+";\r\n"), 0o600))
	Equal(t, "JSON Lines", queryCommand(t, server, "--format", "jsonl", "--environment", "default", file).Out, first+"\n"+second+"\n")

	limited := queryCommand(t, server, "--token", admin.Token, "--format=csv", "--meta", "SELECT ref FROM "+topic+" LIMIT 1")
	if !strings.HasPrefix(limited.Out, "_key,_partition,_offset,_ts,ref\nk,0,0,20") || !strings.Contains(limited.Err, "at its LIMIT") {
		t.Errorf("with --meta: %+v", limited)
	}
	Equal(t, "a frame of many MB", queryCommand(t, server, "--format=jsonl", "SELECT * FROM "+big).Out == huge+"\n", true)
	Equal(t, "logins, with the token that it was given", loginsLeft(admin), 1)
}

func TestQueryCommandSaysWhatWentWrong(t *testing.T) {
	kafka := newCluster(t)
	all := "SELECT * FROM " + kafka.newTopic(1)
	server, admin := kafka.serve(everyRole)
	mistake := queryCommand(t, server, all+"\nWHERE n = = 1")
	mistake.ended(t, 1, "line 2, column 11: ")
	mistake.ended(t, 1, "\n  WHERE n = = 1\n            ^\n")
	queryCommand(t, server, "SELECT * FROM absent").ended(t, 1, `"absent" does not exist`)
	queryCommand(t, server, "--user", "nora", all).ended(t, 1, "QueryTopic")
	queryCommand(t, server, "--pass", "wrong", all).ended(t, 1, "(HTTP 401)")
	queryCommand(t, server, "--environment", "other", all).ended(t, 1, `environment "other" does not exist`)
	queryCommand(t, server, "--format", "xml", all).ended(t, 2, "must be table, jsonl or csv")
	queryCommand(t, server, "--user", "rita", "--token", "t", all).ended(t, 2, "not both")
	queryCommand(t, server, "SELECT", "*").ended(t, 2, "the SQL in quotes")
	Equal(t, "logins", loginsLeft(admin), 1)
}

func TestLiveQueryCommandEndsWithCtrlCItsPipeOrItsServer(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	running := func() string { return admin.Get("/api/sql/queries").Pick("#") }
	follow := func() (topic string, p *Process, stdout *os.File) {
		Becomes(t, "the last query's end", running, "0")
		topic = kafka.newTopic(1)
		p, stdout = startQuery(t, server, "--live", "--format", "jsonl", "SELECT * FROM "+topic)
		lines := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(stdout).ReadString('\n')
			lines <- line
		}()
		Eventually(t, "a live row", func() bool {
			kafka.fill(topic, 0, 1)
			return len(lines) > 0
		})
		Equal(t, "the row", <-lines, `{"n":0}`+"\n")
		return topic, p, stdout
	}

	_, p, stdout := follow()
	p.Interrupt()
	finish(t, p, stdout).ended(t, 0, "Stopped by Ctrl-C")

	topic, p, stdout := follow()
	Check(t, stdout.Close())
	kafka.fill(topic, 0, 1)
	Equal(t, "the end after a closed pipe", fmt.Sprint(p.ExitCode(), p.Output()), "0")
	Equal(t, "logins", loginsLeft(admin), 1)

	_, p, stdout = follow()
	admin.Do(del, "/api/sql/queries/"+admin.Get("/api/sql/queries").Pick("0.id"), "").Expect(200)
	finish(t, p, stdout).ended(t, 1, "somebody cancelled the query")

	_, p, stdout = follow()
	server.Kill()
	finish(t, p, stdout).ended(t, 1, "the result is incomplete")
}
