package kafka

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

func encodedConfigs(version int16) []byte {
	const own, static = kmsg.ConfigSourceDynamicTopicConfig, kmsg.ConfigSourceStaticBrokerConfig
	type synonyms = []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym
	configs := []kmsg.DescribeConfigsResponseResourceConfig{
		{Name: "retention.ms", Value: new("5"), Source: own, Documentation: new("How long"), ConfigSynonyms: synonyms{
			{Name: "retention.ms", Value: new("5"), Source: own}, {Name: "log.retention.ms", Source: static},
			{Name: "log.retention.hours", Value: new("2"), Source: static}, {Name: "log.retention.hours", Value: new("168"), Source: static},
		}},
		{Name: "hidden", Source: static, IsSensitive: true, IsDefault: true},
		{Name: "listed", Value: new("*"), Source: own, ConfigSynonyms: synonyms{{Name: "listed", Value: new(""), Source: static}}},
	}
	configs[0].UnknownTags.Set(7, []byte("of a later Kafka"))
	return (&kmsg.DescribeConfigsResponse{Version: version, Resources: []kmsg.DescribeConfigsResponseResource{
		{ResourceName: "closed", ErrorCode: kerr.TopicAuthorizationFailed.Code, ErrorMessage: new("no")},
		{ResourceName: "orders", Configs: configs},
	}}).AppendTo(nil)
}

func decodedConfigs(version int16, encoded []byte) (map[string]Configs, error) {
	response := &topicConfigsResponse{DescribeConfigsResponse: kmsg.DescribeConfigsResponse{Version: version}}
	err := response.ReadFrom(encoded)
	return response.topics, err
}

func TestATopicsConfigsDoNotDependOnTheTopicBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := kmsg.DescribeConfigsResponse{Version: 4}
	for n := range 500 {
		topic := kmsg.DescribeConfigsResponseResource{ResourceName: strconv.Itoa(n)}
		for _, name := range random.Perm(3)[:2+random.IntN(2)] {
			topic.Configs = append(topic.Configs, kmsg.DescribeConfigsResponseResourceConfig{
				Name: strconv.Itoa(name), Value: new(strconv.Itoa(random.IntN(2))), Source: kmsg.ConfigSource(1 + random.IntN(2)),
			})
		}
		all.Resources = append(all.Resources, topic)
	}
	together, err := decodedConfigs(4, all.AppendTo(nil))
	for i, topic := range all.Resources {
		alone, aloneErr := decodedConfigs(4, (&kmsg.DescribeConfigsResponse{Version: 4, Resources: all.Resources[i : i+1]}).AppendTo(nil))
		if diff := cmp.Diff(alone[topic.ResourceName], together[topic.ResourceName]); err != nil || aloneErr != nil || diff != "" {
			t.Fatalf("topic %d: %v, %v, %s", i, err, aloneErr, diff)
		}
	}
}

func TestConfigsAreReadInEveryVersionThatKmsgWrites(t *testing.T) {
	want := []*Config{
		{Name: "hidden"}, {Name: "listed", Value: "*", Override: true, Inherited: new("")},
		{Name: "retention.ms", Value: "5", Override: true, Inherited: new("7200000")},
	}
	for version := int16(1); version <= new(kmsg.DescribeConfigsResponse).MaxVersion(); version++ {
		encoded := encodedConfigs(version)
		topics, err := decodedConfigs(version, encoded)
		if diff := cmp.Diff(want, topics["orders"].Entries); err != nil || diff != "" || !errors.Is(topics["closed"].Err, message.Forbidden) {
			t.Errorf("version %d: %v, %v, %s", version, err, topics["closed"].Err, diff)
		}
		for cut := range encoded {
			if _, err := decodedConfigs(version, encoded[:cut]); err == nil {
				t.Errorf("version %d: the first %d bytes pass for a response", version, cut)
			}
		}
	}
}
