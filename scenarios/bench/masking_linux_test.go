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
// Both read one topic, since the sizes of batches, which a producer leaves to chance, change the time too.
func BenchmarkMasking(b *testing.B) {
	const (
		records, pairs = 400_000, 10
		leastSeconds   = 1.0 // a run repeats its query for this long, since the kernel counts in hundredths
		policies       = "/api/protection/policy"
	)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "payments"))
	Check(b, err)
	b.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ProducerBatchCompression(kgo.NoCompression()))
	Check(b, err)
	defer producer.Close()
	batch := make([]*kgo.Record, records)
	for i := range batch {
		batch[i] = &kgo.Record{Topic: "payments", Key: fmt.Append(nil, i), Value: fmt.Appendf(nil,
			`{"id":%d,"card":"4111%012d","status":"S%d","amount":%d.5,"customer":{"email":"user%[1]d@example.com","country":"C%[3]d"},"note":"left at the door of number %[1]d"}`,
			i, i, i%7, i%1000)}
	}
	Check(b, producer.ProduceSync(b.Context(), batch...).FirstErr())
	server := Serve(b, "brokers: "+cluster.ListenAddrs()[0])
	admin := server.Admin()

	for _, query := range [][2]string{
		{"search", "SELECT id FROM payments WHERE note LIKE '%number 399999%'"},
		{"filter", "SELECT id FROM payments WHERE amount > 999 AND id < 5000"},
		{"group", "SELECT status, SUM(amount) FROM payments GROUP BY status"},
		{"nested", "SELECT customer.country, COUNT(*) FROM payments GROUP BY customer.country"},
	} {
		b.Run(query[0], func(b *testing.B) {
			rows := func() []string {
				result := admin.Query(query[1])
				Equal(b, "the records scanned", result.End.Get("scannedRecords").Int(), records)
				return slices.Sorted(slices.Values(result.Values()))
			}
			want := rows()
			bare := func() float64 {
				for began, runs := cpuSeconds(b, server.PID()), 1.0; ; runs++ {
					Equal(b, "the rows", rows(), want)
					if took := cpuSeconds(b, server.PID()) - began; took >= leastSeconds {
						return took / runs
					}
				}
			}
			masked := func() float64 {
				id := admin.Do("POST", policies, `{"name":"cards","obfuscation":"Last-4","fields":["card","email"]}`).Expect(200).Value("id").Str
				Equal(b, "a card", admin.Query("SELECT card FROM payments LIMIT 1").Values(), []string{`{"card":"*****0000"}`})
				took := bare()
				admin.Do("DELETE", policies+"/"+id, "").Expect(200)
				return took
			}
			var ratios []float64
			for range pairs / 2 {
				without, with, withAgain, withoutAgain := bare(), masked(), masked(), bare()
				ratios = append(ratios, with/without, withAgain/withoutAgain)
			}
			slices.Sort(ratios)
			b.ReportMetric(100*((ratios[pairs/2-1]+ratios[pairs/2])/2-1), "%-more-CPU")
		})
	}
}
