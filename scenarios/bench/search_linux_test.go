//go:build real

package bench

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	searchRecords    = 2_000_000
	searchPartitions = 6
	searchRuns       = 5
	// One record in a hundred meets each of these. Both fields are halfway through a record.
	byText   = "city = 'Tromso'"
	byNumber = "amount >= 990"
)

type order struct {
	ID       int64   `json:"id" avro:"id"`
	Created  int64   `json:"created" avro:"created"`
	Customer string  `json:"customer" avro:"customer"`
	Email    string  `json:"email" avro:"email"`
	Status   string  `json:"status" avro:"status"`
	Channel  string  `json:"channel" avro:"channel"`
	Country  string  `json:"country" avro:"country"`
	City     string  `json:"city" avro:"city"`
	Amount   float64 `json:"amount" avro:"amount"`
	Currency string  `json:"currency" avro:"currency"`
	Items    int64   `json:"items" avro:"items"`
	Express  bool    `json:"express" avro:"express"`
	SKU      string  `json:"sku" avro:"sku"`
	Depot    string  `json:"depot" avro:"depot"`
	Trace    string  `json:"trace" avro:"trace"`
}

const orderSchema = `{"type":"record","name":"Order","fields":[
	{"name":"id","type":"long"},{"name":"created","type":"long"},{"name":"customer","type":"string"},{"name":"email","type":"string"},
	{"name":"status","type":"string"},{"name":"channel","type":"string"},{"name":"country","type":"string"},{"name":"city","type":"string"},
	{"name":"amount","type":"double"},{"name":"currency","type":"string"},{"name":"items","type":"long"},{"name":"express","type":"boolean"},
	{"name":"sku","type":"string"},{"name":"depot","type":"string"},{"name":"trace","type":"string"}]}`

func newOrder(n int, random *rand.Rand) order {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	customer := strconv.Itoa(random.IntN(1_000_000))
	o := order{
		ID: int64(n), Created: 1_800_000_000_000 + int64(n), Customer: "c-" + customer, Email: "user" + customer + "@example.com",
		Status: pick("placed", "paid", "shipped", "returned"), Channel: pick("web", "app", "store"), Country: pick("NO", "SE", "DK", "FI"),
		City: pick("Oslo", "Bergen", "Malmo", "Turku", "Aarhus", "Uppsala"), Amount: float64(random.IntN(99_000)) / 100, Currency: pick("NOK", "SEK", "EUR"),
		Items: random.Int64N(9), Express: random.IntN(2) == 0, SKU: "sku-" + strconv.Itoa(random.IntN(100_000)), Depot: pick("north-1", "south-2"),
		Trace: fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()),
	}
	switch n % 100 {
	case 17:
		o.City = "Tromso"
	case 71:
		o.Amount = float64(99_000+random.IntN(1000)) / 100
	}
	return o
}

func fill(b *testing.B, brokers []string, topic string, count int, encode func(order) []byte) {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.Lz4Compression()), kgo.ProducerBatchMaxBytes(128<<10), kgo.ProducerLinger(time.Second), kgo.MaxBufferedRecords(50_000))
	Check(b, err)
	defer client.Close()
	_, err = kadm.NewClient(client).CreateTopic(b.Context(), searchPartitions, 1, nil, topic)
	Check(b, err)
	random, failure, size := rand.New(rand.NewPCG(1, 2)), kgo.AbortingFirstErrPromise(client), 0
	for n := range count {
		value := encode(newOrder(n, random))
		size += len(value)
		client.Produce(b.Context(), &kgo.Record{Partition: int32(n / 100 % searchPartitions), Value: value}, failure.Promise())
	}
	Check(b, client.Flush(b.Context()))
	Check(b, failure.Err())
	b.Logf("%s: %d records of %d bytes on average", topic, count, size/count)
}

// cost is what one run took.
type cost struct{ wall, cpu, megabytes float64 }

func medianOf(runs int, measure func() cost) cost {
	var walls, cpus, megabytes []float64
	for range runs {
		c := measure()
		walls, cpus, megabytes = append(walls, c.wall), append(cpus, c.cpu), append(megabytes, c.megabytes)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	return cost{walls[runs/2], cpus[runs/2], slices.Max(megabytes)}
}

// search runs a query through HTTP, and checks that it gave every row.
func search(b *testing.B, server *Server, client *Client, sql string, rows int) cost {
	peak := watchMemory(b, server.PID())
	cpu, start := cpuSeconds(b, server.PID()), time.Now()
	body := client.Get(QueryPath(sql)).Body
	took := cost{wall: time.Since(start).Seconds(), cpu: cpuSeconds(b, server.PID()) - cpu}
	took.megabytes = peak()
	if got := strings.Count(body, "data:1"); got != rows || !strings.Contains(body, "data:2") {
		b.Fatalf("%s gave %d rows, want %d, and ended with %s", sql, got, rows, body[max(0, len(body)-300):])
	}
	return took
}

func shell(b *testing.B, script string, lines int) cost {
	cmd, start := exec.CommandContext(b.Context(), "bash", "-o", "pipefail", "-c", script), time.Now()
	output, err := cmd.Output()
	Check(b, err)
	if got := bytes.Count(output, []byte("\n")); got != lines {
		b.Fatalf("%s gave %d lines, want %d", script, got, lines)
	}
	return cost{wall: time.Since(start).Seconds(), cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
}

// BenchmarkSearch looks for one record in a hundred on Apache Kafka, beside kcat and jq.
// It runs each measurement itself, so give it -benchtime 1x.
func BenchmarkSearch(b *testing.B) {
	brokers, registry := startKafka(b, stack.StartKafka).Brokers(stack.Plaintext), srfake.New()
	b.Cleanup(registry.Close)
	id, _, err := registry.RegisterSchema("avro-value", sr.Schema{Schema: orderSchema})
	Check(b, err)
	schema := avro.MustParse(orderSchema)
	asJSON := func(o order) []byte {
		encoded, err := json.Marshal(o)
		Check(b, err)
		return encoded
	}
	fill(b, brokers, "json", searchRecords, asJSON)
	fill(b, brokers, "avro", searchRecords, func(o order) []byte {
		encoded, err := schema.AppendEncode(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), &o)
		Check(b, err)
		return encoded
	})
	fill(b, brokers, "json-tenfold", 10*searchRecords, asJSON)

	server := Serve(b, fmt.Sprintf("brokers: %s\nschemaRegistry: %s", strings.Join(brokers, ","), registry.URL()))
	admin := server.Admin()
	report := func(name string, runs int, measure func(*testing.B) cost) {
		b.Run(name, func(b *testing.B) {
			c := medianOf(runs, func() cost { return measure(b) })
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(c.wall, "wall-s")
			b.ReportMetric(c.cpu, "cpu-s")
			b.ReportMetric(c.megabytes, "peak-MB")
		})
	}
	query := func(name string, runs int, sql string, rows int) {
		report(name, runs, func(b *testing.B) cost { return search(b, server, admin, sql, rows) })
	}
	const matches = searchRecords / 100
	find := func(topic, condition string) string {
		return fmt.Sprintf("SELECT * FROM %s WHERE %s LIMIT %d", topic, condition, searchRecords)
	}
	read := fmt.Sprintf("kcat -C -q -e -b %s -t json", brokers[0])
	shell(b, read+" >/dev/null", 0) // warms the brokers up
	report("kcat", searchRuns, func(b *testing.B) cost { return shell(b, read+" >/dev/null", 0) })
	report("kcat-jq-text", 1, func(b *testing.B) cost { return shell(b, read+` | jq -c 'select(.city == "Tromso")'`, matches) })
	report("kcat-jq-number", 1, func(b *testing.B) cost { return shell(b, read+` | jq -c 'select(.amount >= 990)'`, matches) })
	for _, topic := range []string{"json", "avro"} {
		query(topic+"-text", searchRuns, find(topic, byText), matches)
		query(topic+"-number", searchRuns, find(topic, byNumber), matches)
	}
	query("json-anywhere", searchRuns, find("json", "_value LIKE '%Tromso%'"), matches)
	query("json-group-by", searchRuns, "SELECT city, SUM(amount) FROM json GROUP BY city", 7)
	query("tenfold-text", 3, find("json-tenfold", byText), 10*matches)
	for _, topic := range []string{"json", "json-tenfold"} {
		query(topic+"-limit-10", 101, "SELECT * FROM "+topic+" LIMIT 10", 10)
		query(topic+"-newest-10", 101, "SELECT * FROM "+topic+" ORDER BY _ts DESC LIMIT 10", 10)
	}
}
