package sweep

import (
	"testing"

	"loupe/actors/internal/kafka"
)

func TestTopicsThatAreTrimmedByDesignAreNotJudged(t *testing.T) {
	configs := kafka.Configs{Entries: []*kafka.Config{
		{Name: "cleanup.policy", Value: "delete"}, {Name: "retention.bytes", Value: "-1"}, {Name: "retention.ms", Value: "-1"},
	}}
	for name, judged := range map[string]bool{
		"orders": true, "repartition-requests": true, "billing-subscription-registration": true,
		"__share_group_state":                                       false,
		"app-by-customer-repartition":                               false,
		"app-join-subscription-registration-topic":                  false,
		"app-KTABLE-FK-JOIN-SUBSCRIPTION-RESPONSE-0000000014-topic": false,
	} {
		topic := &Topic{Topic: kafka.Topic{Name: name, Internal: name[0] == '_'}, Configs: configs}
		if got := retentionOf(topic).judged; got != judged {
			t.Errorf("%s: judged is %t", name, got)
		}
	}
}
