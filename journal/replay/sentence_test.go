package replay

import (
	"slices"
	"strings"
	"testing"

	"loupe/journal/event"
)

func TestEveryTypeOfEventHasASentence(t *testing.T) {
	for _, name := range event.Types() {
		if _, known := phraseFor(name); !known {
			t.Errorf("%s has no phrase in phrases.go", name)
		}
	}
	for name := range phrases {
		if !strings.HasPrefix(name, "*.") && !slices.Contains(event.Types(), name) {
			t.Errorf("there is a phrase for %s, and no such type", name)
		}
	}
}

func TestSentences(t *testing.T) {
	orders, secret := event.TopicSubject(prod, "orders"), map[string]*string{"ssl.key.password": nil}
	for want, draft := range map[string]event.Draft{
		"ann created topic orders with 1 partition and replication 3, retention.ms=1": onTopic(event.CreateTopic.Succeeded, "orders", "ann", nil, retaining("1")),
		"someone external reconfigured topic orders: retention.ms from 1 to 2":        onTopic(reconfigured, "orders", event.External, retaining("1"), retaining("2")),
		`"ann lee" reconfigured topic orders: retention.ms from 1 to "{name} [x]"`:    onTopic(reconfigured, "orders", "ann lee", retaining("1"), retaining("{name} [x]")),
		"ann asked to add partitions to topic orders":                                 event.AddPartitions.Requested.New(orders, "ann", event.Request[event.Topic]{Action: "add_partitions"}),
		"ann failed to delete topic orders: it is in use (inferred from a later look)": event.DeleteTopic.Failed.New(orders, "ann",
			event.Failure{Action: "delete", Reason: "it is\nin use", Inferred: true}),
		"ann deleted the ACL Allow User:ann Read on Literal Topic orders from *": change(event.DeleteACL.Succeeded, event.ACLSubject(prod, reading), "ann", &reading, nil),
		"ann moved the offsets of group g: orders.0 from 9007199254740993 to 0": change(event.ResetOffsets.Succeeded, event.OffsetsSubject(prod, "g", nil), "ann",
			&event.Commits{"orders": {0: 9007199254740993}}, &event.Commits{"orders": {0: 0}}),
		"ann set configs on all brokers: a new secret": change(event.SetBrokerConfigs.Succeeded, event.BrokerSubject(prod, nil), "ann",
			&event.BrokerOverrides{Configs: secret}, &event.BrokerOverrides{Configs: secret, Changed: []string{"ssl.key.password"}}),
		"Loupe restarted its actor a after a crash":               event.ActorRestarted.New(orders, event.Loupe, event.Restart{Actor: "a"}),
		"Loupe stopped its actor a after a crash":                 event.ActorRestarted.New(orders, event.Loupe, event.Restart{Actor: "a", Stopped: true}),
		"someone was refused login as ann 2 times":                event.Refused.New(event.UserSubject("ann"), event.Loupe, event.Refusal{Attempt: "login", Count: 2}),
		"Loupe ended 2 expired logins of user ann":                event.LoginsExpired.New(event.UserSubject("ann"), event.Loupe, event.Logouts{Secrets: []string{"a", "b"}}),
		"ann recorded robot.tuned on robot/r2: pitch from 1 to 2": {Type: "robot.tuned", Stream: "robot/r2", User: "ann", Data: []byte(`{"before":{"pitch":1},"after":{"pitch":2}}`)},
	} {
		equal(t, "the sentence", Sentence(event.Event{Draft: draft}), want)
	}
}
