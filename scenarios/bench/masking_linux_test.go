package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// BenchmarkMasking reports the server's CPU time for a scan under a policy on fields that the query
// does not select, against that without one: the median of ten pairs of runs, in alternating order.
func BenchmarkMasking(b *testing.B) {
	const (
		records, pairs = 400_000, 10
		leastSeconds   = 1.0 // a run repeats its query for this long, since the kernel counts in hundredths
		policies       = "/api/protection/policy"
	)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "bare", "masked"))
	Check(b, err)
	b.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ProducerBatchCompression(kgo.NoCompression()))
	Check(b, err)
	defer producer.Close()
	for _, topic := range []string{"bare", "masked"} {
		batch := make([]*kgo.Record, records)
		for i := range batch {
			batch[i] = &kgo.Record{Topic: topic, Key: fmt.Append(nil, i), Value: fmt.Appendf(nil,
				`{"id":%d,"card":"4111%012d","status":"S%d","amount":%d.5,"customer":{"email":"user%[1]d@example.com","country":"C%[3]d"},"note":"left at the door of number %[1]d"}`,
				i, i, i%7, i%1000)}
		}
		Check(b, producer.ProduceSync(b.Context(), batch...).FirstErr())
	}
	server := Serve(b, "brokers: "+cluster.ListenAddrs()[0])
	admin := server.Admin()
	admin.Do("POST", policies, `{"name":"cards","obfuscation":"Last-4","datasets":["masked"],"fields":["card","email"]}`).Expect(200)
	Equal(b, "that the policy holds", admin.Query("SELECT card FROM masked LIMIT 1").Values(), []string{`{"card":"*****0000"}`})

	for _, query := range [][2]string{
		{"search", "SELECT id FROM %s WHERE note LIKE '%%number 399999%%'"},
		{"filter", "SELECT id FROM %s WHERE amount > 999 AND id < 5000"},
		{"group", "SELECT status, SUM(amount) FROM %s GROUP BY status"},
		{"nested", "SELECT customer.country, COUNT(*) FROM %s GROUP BY customer.country"},
	} {
		b.Run(query[0], func(b *testing.B) {
			sorted := func(result Result) []string { return slices.Sorted(slices.Values(result.Values())) }
			want := sorted(admin.Query(fmt.Sprintf(query[1], "bare")))
			run := func(topic string) float64 {
				for began, runs := cpuSeconds(b, server.PID()), 1.0; ; runs++ {
					result := admin.Query(fmt.Sprintf(query[1], topic))
					Equal(b, "that the query gave rows", len(result.Records) > 0 && result.End.Exists(), true)
					Equal(b, "the rows of "+topic, sorted(result), want)
					if took := cpuSeconds(b, server.PID()) - began; took >= leastSeconds {
						return took / runs
					}
				}
			}
			var ratios []float64
			for i := range pairs {
				order, took := []string{"bare", "masked"}, make(map[string]float64)
				for _, topic := range []string{order[i%2], order[1-i%2]} {
					took[topic] = run(topic)
				}
				ratios = append(ratios, took["masked"]/took["bare"])
			}
			slices.Sort(ratios)
			b.ReportMetric(100*((ratios[pairs/2-1]+ratios[pairs/2])/2-1), "%-more-CPU")
		})
	}
}
