//go:build !real

package scenarios

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"loupe/journal"
	"loupe/journal/event"
	. "loupe/scenarios/harness"
)

// appendTheRest writes, through the journal package, the types that take a long wait or a fault which a session
// cannot cheaply arrange. It returns them. It also leaves snapshots and an index, which a server writes only for a far longer journal.
func appendTheRest(t *testing.T, dir string) (missing []string) {
	events := eventsIn(t, dir)
	missing = typesOtherThan(typesIn(t, dir))
	latest := func(eventType string) event.Event {
		for _, e := range slices.Backward(events) {
			if e.Type == eventType {
				return e
			}
		}
		t.Fatalf("the session has no %s", eventType)
		return event.Event{}
	}
	j, err := journal.Open(journalIn(dir), journal.Options{SnapshotEvery: 20, IndexEvery: 20})
	Check(t, err)
	defer func() { Check(t, j.Close()) }()
	rare := rareEvents(t, latest)
	for _, name := range missing {
		kind, outcome, isFailure := strings.Cut(name, ".change_")
		if i := slices.IndexFunc(rare, func(d event.Draft) bool { return d.Type == name }); i >= 0 {
			Check(t, j.Append(rare[i]))
		} else if isFailure {
			request, id := latest(kind+".change_requested"), rand.Text()
			failure := event.Failure{Action: event.ActionOf(request), Outcome: event.Outcome(outcome), Reason: "the broker did not answer in time"}
			Check(t, j.Append(request.For(id), event.Type[event.Failure]{Name: name}.New(request.Subject(), request.User, failure).For(id)))
		} else {
			t.Errorf("the session wrote no %s: provoke it there, or else add it to rareEvents", name)
		}
	}
	return missing
}

func rareEvents(t *testing.T, latest func(string) event.Event) []event.Draft {
	alert, processor, broker := latest("alert.raised"), latest("processor.paused"), latest("broker.discovered")
	run, err := event.ProcessorPaused.Data(processor)
	Check(t, err)
	incident, err := event.AlertRaised.Data(alert)
	Check(t, err)
	incident.Notify = nil
	node, err := event.BrokerDiscovered.Data(broker)
	Check(t, err)
	cursor, id := event.CursorSubject(alert.Environment, "kept.app", "kept.orders"), run.After.ID
	topic := latest("topic.reconfigured")
	change, err := event.ReconfigureTopic.Succeeded.Data(topic)
	Check(t, err)
	thinner := *change.After
	thinner.Replication--
	leaders := func(broker int32) *event.Leaders {
		return &event.Leaders{Partitions: []event.Leader{{Topic: topic.Name(), Broker: &broker}}}
	}
	logout := latest("user.logged_out")
	ended, err := event.LoggedOut.Data(logout)
	Check(t, err)
	return []event.Draft{
		event.LoginsExpired.New(logout.Subject(), event.Loupe, ended),
		event.ActorRestarted.New(topic.Subject(), event.Loupe, event.Restart{Actor: "default/topics/" + topic.Name(), Reason: "nil pointer dereference", Attempt: 1}),
		event.ReplicationChanged.New(topic.Subject(), event.External, event.Change[event.Topic]{Before: change.After, After: &thinner}),
		event.ElectLeaders.Succeeded.New(event.LeadersSubject(topic.Environment, *leaders(0)), "admin",
			event.Change[event.Leaders]{Outcome: event.Succeeded, Before: leaders(1), After: leaders(0)}),
		event.BrokerMoved.New(broker.Subject(), event.External, node),
		event.ProcessorOffsetsSaved.New(event.ProcessorOffsetsSubject(processor.Environment, processor.Name(), processor.Topics), event.Loupe,
			event.ProcessorOffsets{ID: id, Offsets: []event.ProcessorOffset{{Topic: topic.Name(), TopicID: thinner.ID, Offset: 2}}}),
		event.AlertEscalated.New(alert.Subject(), event.Loupe, incident),
		event.AlertAnnounced.New(alert.Subject(), event.Loupe, incident),
		event.BrokerDecommissioned.New(broker.Subject(), "admin", node),
		event.CursorCommitFailed.New(cursor, event.Loupe, event.CursorPlace{Group: "kept.app", Offsets: map[int32]int64{0: 2}, Reason: "Kafka cannot be reached"}),
		event.ProcessorFailed.New(processor.Subject(), event.Loupe, event.ProcessorFailure{ID: id, Reason: "a source is gone"}),
		event.ProcessorTokenIssued.New(processor.Subject(), event.Loupe, event.ProcessorToken{ID: id, Hash: strings.Repeat("0", 64)}),
		event.JournalRecovered.New(event.JournalSubject(), event.Loupe, event.WriteFailure{Since: alert.Time, Reason: "no space left on device"}),
	}
}
