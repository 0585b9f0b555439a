package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestMain(m *testing.M) {
	becomeBrokersIfChild()
	BecomeLoupeIfChild()
	os.Exit(m.Run())
}

const partitionsPerTopic = 10

func topicName(n int) string { return fmt.Sprint("topic-", n) }
func groupName(n int) string { return fmt.Sprint("group-", n) }

// populate gives every partition records, and every group a lag on one topic.
func populate(b *testing.B, topics, groups int) *kfake.Cluster {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3))
	Check(b, err)
	b.Cleanup(cluster.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	Check(b, err)
	defer client.Close()
	var records []*kgo.Record
	for t := range topics {
		Check(b, cluster.CreateTopic(topicName(t), partitionsPerTopic, nil))
		for n := range int32(3 * partitionsPerTopic) {
			records = append(records, &kgo.Record{Topic: topicName(t), Partition: n % partitionsPerTopic, Value: []byte("record")})
		}
	}
	Check(b, client.ProduceSync(b.Context(), records...).FirstErr())
	for g := range groups {
		var commits kadm.Offsets
		for p := range int32(partitionsPerTopic) {
			commits.AddOffset(topicName(g%topics), p, 1, -1)
		}
		Check(b, kadm.NewClient(client).CommitAllOffsets(b.Context(), groupName(g), commits))
	}
	return cluster
}

// BenchmarkSweep counts requests where they arrive, at the brokers. The peer gets only the
// offsets and the commits, by the obvious use of kafka-go's Client.
func BenchmarkSweep(b *testing.B) {
	for _, size := range []struct{ partitions, groups int }{{300, 30}, {3000, 30}, {300, 300}, {3000, 300}} {
		b.Run(fmt.Sprintf("partitions=%d/groups=%d", size.partitions, size.groups), func(b *testing.B) {
			topics := size.partitions / partitionsPerTopic
			cluster := populate(b, topics, size.groups)
			// A sweep begins by asking for all topics, so the count between two of those is exact.
			var (
				requests, atSweepStart atomic.Int64
				mu                     sync.Mutex
				perSweep               []int64
			)
			cluster.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
				cluster.KeepControl()
				if metadata, ok := request.(*kmsg.MetadataRequest); ok && metadata.Topics == nil {
					mu.Lock()
					perSweep = append(perSweep, requests.Load()-atSweepStart.Swap(requests.Load()))
					mu.Unlock()
				}
				if _, handshake := request.(*kmsg.ApiVersionsRequest); !handshake {
					requests.Add(1)
				}
				return nil, nil, false
			})
			server := Serve(b, "pollInterval: 200ms\nbrokers: "+cluster.ListenAddrs()[0])
			admin := server.Admin()
			Becomes(b, "groups with a dated lag", func() int64 {
				return admin.Get("/api/consumers").Value(`#(lagSecondsBasis=="record_timestamp")#|#`).Int()
			}, int64(size.groups))
			var seconds float64
			for b.Loop() {
				admin.AwaitSweeps(6) // which include the slower reads
				took, err := strconv.ParseFloat(admin.Metrics()[`loupe_sweep_duration_seconds{environment="default"}`], 64)
				Check(b, err)
				seconds += took
			}
			b.ReportMetric(0, "ns/op")
			mu.Lock()
			counts := slices.Sorted(slices.Values(perSweep))
			mu.Unlock()
			b.ReportMetric(float64(counts[len(counts)/2]), "requests/sweep")
			b.ReportMetric(float64(counts[len(counts)-1]), "most-requests/sweep")
			b.ReportMetric(1000*seconds/float64(b.N), "ms/sweep")

			server.Terminate()
			before := requests.Load()
			sweepWithKafkaGo(b, cluster, topics, size.groups)
			b.ReportMetric(float64(requests.Load()-before), "kafka-go-requests")
		})
	}
}

func sweepWithKafkaGo(b *testing.B, cluster *kfake.Cluster, topics, groups int) {
	transport := new(kafka.Transport)
	defer transport.CloseIdleConnections()
	client := &kafka.Client{Addr: kafka.TCP(cluster.ListenAddrs()...), Transport: transport}
	for g := range groups {
		_, err := client.OffsetFetch(b.Context(), &kafka.OffsetFetchRequest{GroupID: groupName(g)})
		Check(b, err)
	}
	for t := range topics {
		var wanted []kafka.OffsetRequest
		for p := range partitionsPerTopic {
			wanted = append(wanted, kafka.FirstOffsetOf(p), kafka.LastOffsetOf(p))
		}
		_, err := client.ListOffsets(b.Context(), &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{topicName(t): wanted}})
		Check(b, err)
	}
}
