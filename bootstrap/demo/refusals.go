package demo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxPartitions is Kafka's own limit on one request. kfake has none, and would run out of memory.
const maxPartitions = 10_000

// refuseAsKafkaWould adds the checks that people are most likely to miss in the embedded broker.
func refuseAsKafkaWould(cluster *kfake.Cluster) {
	cluster.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics, kmsg.CreatePartitions}, When: tooManyPartitions, Err: kerr.InvalidPartitions, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics, kmsg.IncrementalAlterConfigs}, When: badConfigValue, Err: kerr.InvalidConfig, Count: -1})
}

func tooManyPartitions(request kmsg.Request) bool {
	switch r := request.(type) {
	case *kmsg.CreateTopicsRequest:
		return slices.ContainsFunc(r.Topics, func(t kmsg.CreateTopicsRequestTopic) bool { return t.NumPartitions > maxPartitions })
	case *kmsg.CreatePartitionsRequest:
		return slices.ContainsFunc(r.Topics, func(t kmsg.CreatePartitionsRequestTopic) bool { return t.Count > maxPartitions })
	}
	return false
}

func badConfigValue(request kmsg.Request) (bad bool) {
	switch r := request.(type) {
	case *kmsg.CreateTopicsRequest:
		for _, t := range r.Topics {
			bad = bad || slices.ContainsFunc(t.Configs, func(c kmsg.CreateTopicsRequestTopicConfig) bool { return isBad(c.Name, c.Value) })
		}
	case *kmsg.IncrementalAlterConfigsRequest:
		for _, t := range r.Resources {
			bad = bad || slices.ContainsFunc(t.Configs, func(c kmsg.IncrementalAlterConfigsRequestResourceConfig) bool { return isBad(c.Name, c.Value) })
		}
	}
	return bad
}

func isBad(name string, value *string) bool {
	switch {
	case value == nil:
		return false
	case strings.HasSuffix(name, ".ms"), strings.HasSuffix(name, ".bytes"):
		_, err := strconv.ParseInt(strings.TrimSpace(*value), 10, 64)
		return err != nil
	case name == "cleanup.policy":
		return strings.Trim(strings.NewReplacer("compact", "", "delete", "").Replace(*value), ", ") != ""
	}
	return false
}
