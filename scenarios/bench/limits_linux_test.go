package bench

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sys/unix"

	. "loupe/scenarios/harness"
)

var withLimits = flag.Bool("limits", false, "try every limit at its default, which takes minutes and 4 GB of memory")

const (
	// memoryCap is what docs/operations.md says to give Loupe with the default limits.
	memoryCap = 1536 * mebibyte
	// quickly is loose, since some limits show only after 256 MiB have been read.
	quickly = 10 * time.Second
)

// trial is one limit being tried on a server of its own.
type trial struct {
	*testing.T
	cluster *kfake.Cluster
	server  *Server
	admin   *Client
	slowest time.Duration // of the refusals
}

// TestLimits tries each limit just under and just over. The kernel refuses the server any memory past the cap.
func TestLimits(t *testing.T) {
	if !*withLimits {
		t.Skip("it belongs to task test:long, which gives -limits")
	}
	results := newTable(t, "Limits, under a cap of 1,536 MiB", "Limit", "Slowest refusal", "Most memory")
	for _, c := range []struct {
		name, setting string // no setting for the defaults
		try           func(*trial)
	}{
		{"requestBody", "", tryRequestBody},
		{"sqlText", "", trySQLText},
		{"nesting", "", tryNesting},
		{"recordBatch", "", tryRecordBatch},
		{"queries", "", tryRunningQueries},
		{"queryMemory", "", tryQueryMemory},
		{"totalQueryMemory", "", tryTotalQueryMemory},
		{"fetchRate", "fetchRate: 2MiB", tryFetchRate},
		{"queryRows", "", tryQueryRows},
		{"queryTime", "queryTime: 5s", tryQueryTime},
		{"feedSubscribers", "", tryFeedSubscribers},
		{"feedStall", "", tryFeedStall},
		{"failedLogins", "", tryFailedLogins},
	} {
		t.Run(c.name, func(t *testing.T) {
			try := &trial{T: t, cluster: newBroker(t)}
			try.fill("small", 3, func(n int) []byte { return fmt.Appendf(nil, `{"n":%d}`, n) })
			try.server = Serve(t, fmt.Sprintf("brokers: %s\nlimits: {%s}", try.cluster.ListenAddrs()[0], c.setting))
			Check(t, unix.Prlimit(try.server.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
			try.admin = try.server.Admin()
			peak := watchMemory(t, try.server.PID())
			defer func() {
				refusal := "none"
				if try.slowest > 0 {
					refusal = inMillis(try.slowest)
				}
				results.target("works under, stops over, survives", !t.Failed(), "`"+c.name+"`", refusal, inMebibytes(peak()))
			}()
			c.try(try)
			try.answers("SELECT * FROM small", tally{3, "end"})
		})
	}
}

func (t *trial) fill(topic string, count int, value func(int) []byte) {
	fillTopic(t, t.cluster, topic, 1, count, kgo.ZstdCompression(), value)
}

func (t *trial) open(as *Client, sql string) io.ReadCloser {
	t.Helper()
	return openBody(t, http.DefaultClient, t.server, as, QueryPath(sql))
}

func (t *trial) answers(sql string, want tally) {
	t.Helper()
	if got := tallyQuery(t.open(t.admin, sql)); got != want {
		t.Errorf("%.100s: got %.300v, want %v", sql, fmt.Sprint(got), want)
	}
}

// refuses checks that what the server says of an attempt names the limit's value and its key.
func (t *trial) refuses(value any, key string, attempt func() string) {
	t.Helper()
	began := time.Now()
	said := attempt()
	took := time.Since(began)
	if t.slowest = max(t.slowest, took); !strings.Contains(said, fmt.Sprint(value)) || !strings.Contains(said, "limits."+key+")") || took > quickly {
		t.Errorf("after %v got %.300q, want %v and limits.%s within %v", took, said, value, key, quickly)
	}
}

func (t *trial) refusesQuery(value any, key, sql string) {
	t.Helper()
	t.refuses(value, key, func() string { return tallyQuery(t.open(t.admin, sql)).ending })
}

func padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func tryRequestBody(t *trial) {
	const limit, path, body = 8 * mebibyte, "/api/v1/sql/data", `{"sql":"SELECT * FROM small"}`
	Equal(t, "the rows", tallyQuery(strings.NewReader(t.admin.Do(http.MethodPost, path, padded(body, limit)).Expect(200).Body)).rows, 3)
	t.refuses(limit, "requestBody", func() string { return t.admin.Do(http.MethodPost, path, padded(body, limit+1)).Expect(413).Body })

	overSocket := func(size int) string {
		socket := t.admin.Dial("/api/ws/v2/sql/execute")
		socket.Send(padded(fmt.Sprintf(`{"token":%q,"sql":"SELECT * FROM small"}`, t.admin.Token), size))
		return fmt.Sprint(socket.Drain())
	}
	Equal(t, "the rows over a WebSocket", strings.Count(overSocket(limit), `"RECORD"`), 3)
	t.refuses(limit, "requestBody", func() string { return overSocket(limit + 1) })
}

func trySQLText(t *trial) {
	// A comma takes three bytes of the URL, and a list is the most work for its length.
	const limit = mebibyte
	sql := "SELECT * FROM small WHERE n IN (1" + strings.Repeat(",7", limit/2-20) + ")"
	t.allAnswer(heavyPerUser, padded(sql, limit), tally{1, "end"})
	t.refusesQuery(limit, "sqlText", padded(sql, limit+1))
}

func tryNesting(t *trial) {
	const limit = 128
	nest := func(open, core, end string, depth int) string {
		return strings.Repeat(open, depth) + core + strings.Repeat(end, depth)
	}
	declare := func(depth int) Response {
		schema := nest(`{"type":"array","items":`, `"int"`, "}", depth)
		return t.admin.Do(http.MethodPost, "/api/v1/metadata/topics", fmt.Sprintf(`{"topicName":"declared","keyType":"STRING","valueType":"AVRO","valueSchema":%q}`, schema))
	}
	depths := []int{limit, limit + 1, 400_000}
	t.fill("deep", len(depths), func(n int) []byte { return []byte(nest("[", "1", "]", depths[n])) })
	t.fill("declared", 0, nil)
	const record = "SET skip.bad.records=false; SELECT * FROM deep WHERE _meta.offset = %d"

	t.answers("SELECT "+nest("(", "n", ")", limit)+" FROM small", tally{3, "end"})
	t.answers(fmt.Sprintf(record, 0), tally{1, "end"})
	if answer := declare(limit); answer.Status/100 != 2 {
		t.Errorf("a schema at the limit got %d %s", answer.Status, answer.Body)
	}
	for n, depth := range depths[1:] {
		t.refusesQuery(limit, "nesting", "SELECT "+nest("(", "n", ")", depth)+" FROM small")
		t.refusesQuery(limit, "nesting", fmt.Sprintf(record, n+1))
		t.refuses(limit, "nesting", func() string { return declare(min(depth, 200_000)).Body })
	}
}

func tryFailedLogins(t *trial) {
	const limit = 10
	stranger := t.server.Anonymous()
	for range limit - 1 {
		stranger.TryLogin("admin", "wrong").Expect(401)
	}
	stranger.TryLogin("admin", Password).Expect(200)
	newAnalysts(t.server, "*", 1)
	for range limit {
		stranger.TryLogin("analyst-0", "wrong").Expect(401)
	}
	t.refuses(limit, "failedLogins", func() string { return stranger.TryLogin("analyst-0", Password).Expect(429).Body })
}

// backlog writes 3 MB of events, and returns the last one's seq.
func (t *trial) backlog() uint64 {
	for range 300 {
		t.answers("SELECT * FROM small WHERE n != '"+strings.Repeat("x", 10_000)+"' LIMIT 0", tally{0, "limit"})
	}
	return lastSeq(t.admin)
}

// tryFeedSubscribers has all but the last ask for the whole journal and read none of it, which costs most.
func tryFeedSubscribers(t *trial) {
	const limit, path = 2000, "/api/v1/events?after=0"
	last := t.backlog()
	for range limit - 1 {
		openBody(t, narrowWeb, t.server, t.admin, path)
	}
	healthy := openBody(t, http.DefaultClient, t.server, t.admin, path)
	t.refuses(limit, "feedSubscribers", func() string { return t.admin.Get(path).Expect(429).Body })
	Equal(t, "the last subscriber was dropped", wasDropped(healthy, last), false)
	Check(t, healthy.Close())
	Becomes(t, "the status once one has left", func() int { return t.admin.Status(path) }, 200)
}

func tryFeedStall(t *trial) {
	const limit, margin, path = 30 * time.Second, 3 * time.Second, "/api/v1/events?after=0"
	last, began := t.backlog(), time.Now()
	under, over := openBody(t, narrowWeb, t.server, t.admin, path), openBody(t, narrowWeb, t.server, t.admin, path)
	time.Sleep(time.Until(began.Add(limit - margin)))
	Equal(t, "the one that paused for less was dropped", wasDropped(under, last), false)
	time.Sleep(time.Until(began.Add(limit + margin)))
	Equal(t, "the one that paused for more was dropped", wasDropped(over, last), true)
	t.refuses(limit, "feedStall", func() string { return t.server.Printed(`(.*dropped.*)`) }) // the client cannot be told
	t.slowest = 0
}
