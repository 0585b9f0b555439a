package operate

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// work is what must outlast a reload: a feed, a live query on a socket, and a processor.
type work struct {
	t      *testing.T
	server *Server
	admin  *Client
	feed   *Stream
	copies *Socket
	rows   int
}

// startWork runs the processor with so many runners in the server.
func startWork(t *testing.T, server *Server, runners int) *work {
	w := &work{t: t, server: server, admin: server.Admin()}
	w.feed = w.admin.Open("/api/v1/events?type=server.")
	for _, topic := range []string{"source", "copy"} {
		w.admin.Do(http.MethodPost, "/api/topics", fmt.Sprintf(`{"topicName":%q,"partitions":1,"replication":1}`, topic)).Expect(201)
	}
	w.insert()
	w.admin.Do(http.MethodPost, "/api/v1/streams", fmt.Sprintf(
		`{"name":"relay","runners":%d,"sql":"SET commit.interval.ms=50; INSERT INTO copy SELECT STREAM n FROM source"}`, runners)).Expect(200)
	w.follow(w.rows)
	return w
}

// follow opens the live query, from a row on.
func (w *work) follow(row int) {
	w.copies = w.admin.Dial("/api/ws/v2/sql/execute")
	w.copies.Send(fmt.Sprintf(`{"token":%q,"live":true,"sql":"SELECT n FROM copy WHERE _offset >= 0 AND n >= %d"}`, w.admin.Token, row))
}

func (w *work) insert() {
	w.t.Helper()
	w.rows++
	Equal(w.t, "the error of a write", w.admin.Query(fmt.Sprintf("INSERT INTO source(n) VALUES (%d)", w.rows)).Error.Raw, "")
}

// copied waits for the last row to pass through the processor and the live query.
func (w *work) copied() {
	w.t.Helper()
	frame := w.copies.Next()
	for frame.Get("type").Str != "RECORD" {
		if !frame.Exists() || frame.Get("type").Str == "ERROR" {
			w.t.Fatalf("the live query ended: %s", frame.Raw)
		}
		frame = w.copies.Next()
	}
	Equal(w.t, "the live query's next row", frame.Get("data.value.n").Int(), int64(w.rows))
}

// goesOn also has a sweep and a poll succeed.
func (w *work) goesOn() {
	w.t.Helper()
	w.admin.AwaitSweeps(2)
	Becomes(w.t, "the condition", func() bool { return strings.Contains(w.admin.Get("/api/v1/environments").Body, `"connected"`) }, true)
	w.insert()
	w.copied()
	Eventually(w.t, "a poll of that row", func() bool {
		return w.admin.Get("/app/stream/poll/app/source?from=earliest").Value(fmt.Sprintf("#(offset==%d)", w.rows-1)).Exists()
	})
}

// reload returns the event that follows a SIGHUP, from the feed that has been open all along.
func (w *work) reload() gjson.Result {
	w.t.Helper()
	w.server.HangUp()
	return w.feed.NextEvent().Data()
}

func (w *work) refusesToReload(reason ...string) {
	w.t.Helper()
	e := w.reload()
	Equal(w.t, "the event", e.Get("type").Str, "server.reload_failed")
	mentions(w.t, e.Get("data.reason").Str, reason...)
}

func setPassword(t *testing.T, client *kgo.Client, user, password string) {
	t.Helper()
	altered, err := kadm.NewClient(client).AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: user, Mechanism: kadm.ScramSha512, Iterations: 4096, Password: password}})
	Check(t, err)
	Check(t, altered.Error())
}
