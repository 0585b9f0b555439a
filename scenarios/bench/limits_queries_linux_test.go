package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/klauspost/compress/zstd"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// fillWithOne creates a topic of one batch, which may be larger than brokers usually take.
func (t *trial) fillWithOne(topic string, value []byte, compression kgo.Opt) {
	// Without retention no sweep asks for an offset by time, for which the embedded broker would unpack a bomb.
	Check(t, t.cluster.CreateTopic(topic, 1, map[string]string{"max.message.bytes": fmt.Sprint(200 * mebibyte), "retention.ms": "-1"}))
	producer, err := kgo.NewClient(kgo.SeedBrokers(t.cluster.ListenAddrs()...), kgo.BrokerMaxWriteBytes(256*mebibyte), kgo.ProducerBatchMaxBytes(200*mebibyte), compression)
	Check(t, err)
	defer producer.Close()
	Check(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: value}).FirstErr())
}

// bomb stands in for a producer's compressor.
type bomb struct {
	packed []byte
	codec  kgo.CompressionCodecType
}

func (b bomb) Compress(*bytes.Buffer, []byte, ...kgo.CompressFlag) ([]byte, kgo.CompressionCodecType) {
	return b.packed, b.codec
}

func tryRecordBatch(t *trial) {
	const limit, framing = 128 * mebibyte, 100
	text := bytes.Repeat([]byte("x"), limit)
	for name, codec := range map[string]kgo.CompressionCodec{
		"plain": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	} {
		t.fillWithOne(name+"_under", text[framing:], kgo.ProducerBatchCompression(codec))
		t.fillWithOne(name+"_over", text, kgo.ProducerBatchCompression(codec))
		t.answers("SELECT * FROM "+name+"_under", tally{1, "end"})
		t.refusesQuery(limit, "recordBatch", "SELECT * FROM "+name+"_over")
	}
	t.allAnswer(8, "SELECT * FROM zstd_under", tally{1, "end"})
	t.allAnswerOverSockets(8, "SELECT * FROM zstd_under", len(text)-framing)

	// Each of these unpacks to 4 GiB.
	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	_, err := packer.Write(text)
	Check(t, err)
	Check(t, packer.Close())
	for name, b := range map[string]bomb{"gzip": {gzipped.Bytes(), kgo.CodecGzip}, "zstd": {zstd.EncodeTo(nil, text), kgo.CodecZstd}} {
		b.packed = bytes.Repeat(b.packed, 32)
		t.fillWithOne(name+"_bomb", text[:2*len(b.packed)], kgo.WithCompressor(b))
		t.refusesQuery(limit, "recordBatch", "SELECT * FROM "+name+"_bomb")
	}
	t.allAnswer(16, "SELECT * FROM zstd_bomb", tallyQuery(t.open(t.admin, "SELECT * FROM zstd_bomb")))

	// Loupe also reads records of its own accord, to detect their formats.
	const list = "/api/v1/kafka/topics"
	Becomes(t, "the topics", func() int64 { return t.admin.Get(list).Value("#").Int() }, 13)
	for _, topic := range t.admin.Get(list).Value("#.topicName").Array() {
		t.admin.Get("/api/topics/" + topic.Str).Expect(200)
	}
}

// allAnswer runs a query several times at once.
func (t *trial) allAnswer(count int, sql string, want tally) {
	var running sync.WaitGroup
	for range count {
		running.Go(func() {
			body, err := tryOpen(t, http.DefaultClient, t.server, t.admin, QueryPath(sql))
			if err != nil {
				t.Error(err)
			} else if got := tallyQuery(body); got != want {
				t.Errorf("%.100s, among %d: got %v, want %v", sql, count, got, want)
			}
		})
	}
	running.Wait()
}

// allAnswerOverSockets runs a query several times at once, and expects so many bytes or more from each.
func (t *trial) allAnswerOverSockets(count int, sql string, least int) {
	var running sync.WaitGroup
	defer running.Wait()
	for range count {
		conn, _, err := websocket.Dial(t.Context(), t.server.URL+"/api/ws/v2/sql/execute", nil) //nolint:bodyclose // the connection owns it
		Check(t, err)
		conn.SetReadLimit(-1)
		Check(t, conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"token":%q,"sql":%q}`, t.admin.Token, sql)))
		running.Go(func() {
			if got, err := io.Copy(io.Discard, websocket.NetConn(t.Context(), conn, websocket.MessageText)); err != nil || got < int64(least) {
				t.Errorf("%s over a WebSocket: got %d bytes and %v, want %d or more", sql, got, err, least)
			}
		})
	}
}

// follow starts a live query. It returns once that is following, or with the reason why it is not.
func (t *trial) follow(as *Client, sql string) (_ *Stream, refusal string) {
	stream := as.Open(QueryPath(sql) + "&live=true&stats=1")
	if first := stream.Next()[0]; strings.HasPrefix(first, "data:3") {
		return nil, first
	}
	return stream, ""
}

func tryRunningQueries(t *trial) {
	const sql = "SELECT * FROM small"
	var streams []*Stream
	for n, user := range newAnalysts(t.server, "*", heavyAtOnce/heavyPerUser) {
		for range heavyPerUser {
			streams = append(streams, user.Open(QueryPath(sql)+"&live=true"))
		}
		Equal(t, "the running queries", t.admin.Get("/api/sql/queries").Value("#").Int(), int64(n+1)*heavyPerUser)
		t.refuses(heavyPerUser, "queriesPerUser", func() string { return tallyQuery(t.open(user, sql)).ending })
	}
	t.refusesQuery(heavyAtOnce, "queries", sql)
	streams[0].Close()
	Becomes(t, "a query once one has ended", func() string { return tallyQuery(t.open(t.admin, sql)).ending }, "end")
}

// halves is how many records of the topic named halves make 256 MiB.
const halves = 512

func (t *trial) fillHalves() {
	filler := strings.Repeat("x", mebibyte/2)
	t.fill("halves", halves+1, func(n int) []byte { return fmt.Appendf(nil, `{"n":%d,"text":%q}`, n, filler) })
}

// holding returns queries that each hold so many records, and the rows that they give.
func holding(records int) map[string]tally {
	return map[string]tally{
		fmt.Sprintf("SELECT * FROM halves WHERE n < %d ORDER BY n DESC", records):                               {records, "end"},
		fmt.Sprintf("SELECT MAX(text) FROM halves WHERE n < %d GROUP BY n LIMIT 1", records):                    {1, "limit"},
		fmt.Sprintf("SELECT DISTINCT n, text FROM halves WHERE n < %d LIMIT %d, 1", records, records-1):         {1, "limit"},
		fmt.Sprintf("SELECT b.text FROM small a JOIN halves b ON a.n = b.n WHERE b._meta.offset < %d", records): {3, "end"},
	}
}

// justUnder leaves a twentieth for the fetch buffers.
const justUnder = halves * 95 / 100

func tryQueryMemory(t *trial) {
	t.fillHalves()
	for sql, want := range holding(justUnder) {
		t.answers(sql, want)
	}
	for sql := range holding(halves + 1) {
		t.refusesQuery(256*mebibyte, "queryMemory", sql)
	}
}

func tryTotalQueryMemory(t *trial) {
	t.fillHalves()
	join := fmt.Sprintf("SELECT b.text FROM small a JOIN halves b ON a.n = b.n WHERE b._meta.offset < %d", justUnder)
	t.allAnswer(4, join, tally{3, "end"})
	t.allAnswer(16, join, tally{3, "end"}) // past the limit, they wait for room

	// Live queries make no room.
	var streams []*Stream
	for range 4 {
		stream, refusal := t.follow(t.admin, join)
		if streams = append(streams, stream); refusal != "" {
			t.Fatal(refusal)
		}
	}
	t.refusesQuery(1024*mebibyte, "totalQueryMemory", join)
	streams[0].Close()
	Becomes(t, "a query once one has ended", func() string { return tallyQuery(t.open(t.admin, join)).ending }, "end")
}

func tryFetchRate(t *trial) {
	const rate, records = 2 * mebibyte, 80
	fillTopic(t, t.cluster, "plain", records, records, kgo.NoCompression(), func(int) []byte { return bytes.Repeat([]byte("x"), rate/10) })
	timed := func(partitions int) float64 {
		began := time.Now()
		t.allAnswer(2, fmt.Sprintf("SELECT _key FROM plain WHERE _meta.partition < %d", partitions), tally{partitions, "end"})
		return time.Since(began).Seconds()
	}
	if took := timed(4); took > 1 {
		t.Errorf("less than a second's worth took %.1f s", took)
	}
	// Two queries share the rate, so this is 16 seconds' worth, of which up to one has been saved up.
	if took := timed(records); took < 15 || took > 18 {
		t.Errorf("16 seconds' worth took %.1f s", took)
	}
}

func tryQueryRows(t *trial) {
	const limit = 10_000
	t.fill("many", limit+1, func(n int) []byte { return fmt.Appendf(nil, `{"n":%d}`, n) })
	t.answers("SELECT * FROM many WHERE n > 0", tally{limit, "end"})
	t.answers("SELECT * FROM many LIMIT 20000", tally{limit + 1, "end"})
	t.refuses(limit, "queryRows", func() string {
		result := t.admin.Query("SELECT * FROM many")
		Equal(t, "the rows", len(result.Records), limit)
		return result.End.Get("notice").Str
	})
}

func tryQueryTime(t *trial) {
	const limit = 5 * time.Second
	lasting := func(idle time.Duration) Result {
		return t.admin.Open(QueryPath(fmt.Sprintf("SET max.idle.time='%v'; SELECT * FROM small", idle)) + "&live=true").Result()
	}
	Equal(t, "a query that ends in time", lasting(limit-time.Second).End.Get("reason").Str, "idle")
	t.refuses(limit, "queryTime", func() string { return lasting(limit + time.Second).End.Get("notice").Str })
	t.slowest -= limit
}
