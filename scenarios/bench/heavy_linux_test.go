package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

const (
	mebibyte     = 1 << 20
	heavyOrders  = 120_000
	heavyFiles   = 64
	heavyAtOnce  = 64 // limits.queries
	heavyPerUser = 16 // limits.queriesPerUser
)

// heavyQueries would hold over 2 GB if 16 of each had their way.
var heavyQueries = []struct {
	sql  string
	want tally
}{
	{"SELECT * FROM files", tally{heavyFiles, "end"}},
	{"SELECT id, note, COUNT(*), SUM(amount) FROM orders GROUP BY id, note HAVING SUM(amount) < 50", tally{heavyOrders / 20, "end"}},
	{"SELECT id FROM orders ORDER BY note LIMIT 60000", tally{60_000, "limit"}},
	{"SELECT a.id, b.note FROM orders a JOIN orders b ON a.id = b.id WHERE a.amount < 10", tally{heavyOrders / 100, "end"}},
}

// BenchmarkHeavyQueries runs as many heavy queries as the default limits admit, and meanwhile logs
// in and raises alerts, one after another.
func BenchmarkHeavyQueries(b *testing.B) {
	const (
		memoryBound = 1 << 30 // limits.totalQueryMemory
		loginBound  = time.Second
		alertBound  = 3 * time.Second
	)
	cluster := newBroker(b)
	fillHeavyTopics(b, cluster)
	server := Serve(b, "pollInterval: 1s\nbrokers: "+cluster.ListenAddrs()[0])
	users := newAnalysts(server, "*", heavyAtOnce/heavyPerUser)
	probes := newProbes(b, server, cluster)

	peak := watchMemory(b, server.PID())
	idleLogins, idleAlerts := probes.during(func() { time.Sleep(8 * time.Second) })
	idleMemory := peak()

	peak, began, cpu := watchMemory(b, server.PID()), time.Now(), cpuSeconds(b, server.PID())
	right := 0
	logins, alerts := probes.during(func() { right = runHeavyQueries(b, server, users) })
	memory, took := peak(), time.Since(began)

	t := newTable(b, "64 heavy queries at once", "Figure", "Idle", "Under load")
	t.target("all", right == heavyAtOnce, "Queries with the right answer", "", fmt.Sprint(right))
	t.row("Time until the last ends", "", fmt.Sprintf("%.0f s, with %.0f s of CPU", took.Seconds(), cpuSeconds(b, server.PID())-cpu))
	t.target("under 1,024 MiB", memory*1e6 < memoryBound, "Most memory", inMebibytes(idleMemory), inMebibytes(memory))
	t.target("longest under 1 s", logins.at(1) < loginBound, "Login", idleLogins.summary(), logins.summary())
	t.target("longest under 3 s", alerts.at(1) < alertBound, "Commit to webhook, sweeping every second", idleAlerts.summary(), alerts.summary())
	b.ReportMetric(0, "ns/op")
}

func inMebibytes(megabytes float64) string { return thousands(int(megabytes*1e6/mebibyte)) + " MiB" }

func (l latencies) summary() string {
	return fmt.Sprintf("median %s, longest %s, of %d", inMillis(l.at(0.5)), inMillis(l.at(1)), len(l))
}

// runHeavyQueries returns how many had the right answer. Two of each kind are read slowly.
func runHeavyQueries(t testing.TB, server *Server, users []*Client) (right int) {
	var running sync.WaitGroup
	got := make([]tally, heavyAtOnce)
	for n := range got {
		query := heavyQueries[n%len(heavyQueries)]
		var body io.Reader = openBody(t, http.DefaultClient, server, users[n/heavyPerUser], QueryPath(query.sql))
		if n/len(heavyQueries)%8 == 0 {
			body = slowReader{body}
		}
		running.Go(func() { got[n] = tallyQuery(body) })
	}
	running.Wait()
	for n := range got {
		if query := heavyQueries[n%len(heavyQueries)]; got[n] == query.want {
			right++
		} else {
			t.Logf("%s: got %v, want %v", query.sql, got[n], query.want)
		}
	}
	return right
}

// slowReader takes 2 MB a second.
type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	time.Sleep(time.Duration(n) * time.Second / 2e6)
	return n, err
}

func newBroker(t testing.TB) *kfake.Cluster {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	Check(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// fillTopic creates a topic, and deals count records to its partitions.
func fillTopic(t testing.TB, cluster *kfake.Cluster, topic string, partitions, count int, codec kgo.CompressionCodec, value func(n int) []byte) {
	Check(t, cluster.CreateTopic(topic, int32(partitions), nil))
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(codec))
	Check(t, err)
	defer producer.Close()
	records := make([]*kgo.Record, count)
	for n := range records {
		records[n] = &kgo.Record{Topic: topic, Partition: int32(n % partitions), Value: value(n)}
	}
	Check(t, producer.ProduceSync(t.Context(), records...).FirstErr())
}

func fillHeavyTopics(t testing.TB, cluster *kfake.Cluster) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		made := make([]byte, size)
		_, _ = random.Read(made) // it never fails
		return made
	}
	fillTopic(t, cluster, "files", 8, heavyFiles, kgo.Lz4Compression(), func(n int) []byte {
		return fmt.Appendf(nil, `{"id":%d,"content":"%x"}`, n, noise(450_000))
	})
	fillTopic(t, cluster, "orders", 8, heavyOrders, kgo.ZstdCompression(), func(n int) []byte {
		return fmt.Appendf(nil, `{"id":%d,"amount":%d,"note":"%x"}`, n, n%1000, noise(50))
	})
}
