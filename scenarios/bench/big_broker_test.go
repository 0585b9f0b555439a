package bench

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

const (
	brokerVariable = "BENCH_IS_BROKER"
	// longestSession lets a member stay in its group without heartbeats.
	longestSession = time.Hour
)

// startBrokers runs three embedded brokers in a process of their own, and returns an address.
func startBrokers(b *testing.B) string {
	return Run(b, b.TempDir(), []string{brokerVariable + "=1"}).Printed(`brokers at (\S+)\n`)
}

// becomeBrokersIfChild is the other end of startBrokers.
func becomeBrokersIfChild() {
	if os.Getenv(brokerVariable) == "" {
		return
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.GroupMaxSessionTimeout(longestSession))
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	describeTopicsAsKafkaDoes(cluster)
	fmt.Println("brokers at", cluster.ListenAddrs()[0])
	_, _ = io.Copy(io.Discard, os.Stdin) // it closes when the benchmark ends, however that ends
	os.Exit(0)
}

const kafkaTopicDefaults = `cleanup.policy=delete compression.gzip.level=-1 compression.lz4.level=9 compression.type=producer
	compression.zstd.level=3 delete.retention.ms=86400000 file.delete.delay.ms=60000 flush.messages=9223372036854775807
	flush.ms=9223372036854775807 follower.replication.throttled.replicas= index.interval.bytes=4096
	leader.replication.throttled.replicas= local.retention.bytes=-2 local.retention.ms=-2 max.compaction.lag.ms=9223372036854775807
	max.message.bytes=1048588 message.timestamp.after.max.ms=3600000 message.timestamp.before.max.ms=9223372036854775807
	message.timestamp.type=CreateTime min.cleanable.dirty.ratio=0.5 min.compaction.lag.ms=0 min.insync.replicas=1 preallocate=false
	remote.log.copy.disable=false remote.log.delete.on.disable=false remote.storage.enable=false retention.bytes=-1
	segment.bytes=1073741824 segment.index.bytes=10485760 segment.jitter.ms=0 segment.ms=604800000 unclean.leader.election.enable=false`

// describeTopicsAsKafkaDoes lists 33 configs with their synonyms, where kfake has far fewer: they
// are most of what a sweep reads. Each topic has a retention of its own, so no two are alike.
func describeTopicsAsKafkaDoes(cluster *kfake.Cluster) {
	type config = kmsg.DescribeConfigsResponseResourceConfig
	setting := func(name, value string, source kmsg.ConfigSource) config {
		return config{Name: name, Value: &value, Source: source,
			ConfigSynonyms: []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{{Name: "log." + name, Value: &value, Source: source}}}
	}
	var defaults []config
	for pair := range strings.FieldsSeq(kafkaTopicDefaults) {
		name, value, _ := strings.Cut(pair, "=")
		defaults = append(defaults, setting(name, value, kmsg.ConfigSourceDefaultConfig))
	}
	cluster.ControlKey(int16(kmsg.DescribeConfigs), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
		for _, asked := range request.(*kmsg.DescribeConfigsRequest).Resources {
			if asked.ResourceType != kmsg.ConfigResourceTypeTopic {
				return nil, nil, false
			}
			retention := setting("retention.ms", "6048"+asked.ResourceName[len(asked.ResourceName)-5:], kmsg.ConfigSourceDynamicTopicConfig)
			response.Resources = append(response.Resources, kmsg.DescribeConfigsResponseResource{
				ResourceType: asked.ResourceType, ResourceName: asked.ResourceName, Configs: append([]config{retention}, defaults...),
			})
		}
		return response, nil, true
	})
}
