package actors

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/samples"
)

// These tests stand beside the scenarios because no request can make an actor panic.

// poison is a command that no monitor knows, so the one that gets it panics.
type poison struct {
	message.Call[message.Done]
	message.OnTopic
}

// poisonFor does the same to any other actor.
type poisonFor struct {
	message.Call[message.Done]
	addressee message.Addressee
}

func (p *poisonFor) To() message.Addressee { return p.addressee }

type fixture struct {
	*testing.T
	kafka   *kfake.Cluster
	journal *journal.Journal
	system  *System
}

var ann = message.Caller{User: "ann", Grants: message.Admin.Grants()}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func start(t *testing.T, pollInterval time.Duration) fixture {
	f := fixture{T: t, kafka: kfake.MustCluster(kfake.SeedTopics(2, "orders", "payments"))}
	t.Cleanup(f.kafka.Close)
	dir := t.TempDir()
	var err error
	f.journal, err = journal.Open(filepath.Join(dir, "journal.db"), journal.Options{})
	f.check(err)
	store, err := samples.Open(filepath.Join(dir, "samples.db"))
	f.check(err)
	f.system, err = Start(message.Settings{
		Environments: []message.EnvironmentSettings{{Name: "e", Kafka: message.KafkaSettings{Brokers: f.kafka.ListenAddrs()}, PollInterval: pollInterval, StatusWindow: time.Minute}},
		Access:       message.AccessSettings{Users: []message.User{{Name: "ann", Password: "pw", Roles: []message.Role{message.Admin}}}, TokenLifetime: time.Hour, FailedLogins: 1},
	}, f.journal, store, slog.New(slog.DiscardHandler))
	f.check(err)
	t.Cleanup(func() { f.check(errors.Join(f.system.Stop(context.Background()), store.Close(), f.journal.Close())) })
	return f
}

func ask[R any](f fixture, question message.Question[R]) R {
	f.Helper()
	answer, err := Ask(f.Context(), f.system, "e", ann, question)
	f.check(err)
	return answer
}

func (f fixture) crash(question message.Question[message.Done]) {
	f.Helper()
	if _, err := Ask(f.Context(), f.system, "e", ann, question); !errors.Is(err, message.Unavailable) || errors.Is(err, context.DeadlineExceeded) {
		f.Fatalf("the caller got %v, want a prompt error", err)
	}
}

// await returns the first n events that match, once there are so many.
func (f fixture) await(n int, q journal.Query) (events []event.Event) {
	f.Helper()
	for cursor, giveUp := f.journal.Cursor(q), time.After(time.Minute); len(events) < n; {
		select {
		case <-cursor.Ready():
		case <-giveUp:
			f.Fatalf("got %d events for %+v, want %d", len(events), q, n)
		}
		entries, err := cursor.Next()
		f.check(err)
		for _, entry := range entries {
			events = append(events, entry.Event)
		}
	}
	return events
}

func setRetention(ms string) *message.SetTopicConfigs {
	return &message.SetTopicConfigs{OnTopic: message.OnTopic{Name: "orders"}, Configs: map[string]string{"retention.ms": ms}}
}

// No sweep follows the first, so whatever the monitor knows afterwards, it kept or recovered.
func TestPanicRestartsThatMonitorAloneWithItsState(t *testing.T) {
	f := start(t, time.Hour)
	ask(f, setRetention("1000"))
	orders, payments := ask(f, &message.GetTopic{Name: "orders"}), ask(f, &message.GetTopic{Name: "payments"})

	for range 3 {
		f.crash(&poison{OnTopic: message.OnTopic{Name: "orders"}})
	}
	restarts := f.await(3, journal.Query{TypePrefix: "actor."})
	if diff := cmp.Diff(orders, ask(f, &message.GetTopic{Name: "orders"})); diff != "" || ask(f, &message.GetTopic{Name: "payments"}) != payments {
		t.Errorf("a view changed:\n%s", diff)
	}
	var attempts []int
	for _, restart := range restarts {
		data, err := event.ActorRestarted.Data(restart)
		f.check(err)
		if attempts = append(attempts, data.Attempt); restart.Stream != "topic/orders" || data.Reason != "unexpected message *actors.poison" {
			t.Errorf("journalled %s on %s", restart.Data, restart.Stream)
		}
	}
	if slices.Sort(attempts); !slices.Equal(attempts, []int{1, 2, 3}) || f.system.Restarts() != 3 {
		t.Errorf("attempts %v, and %d restarts in all", attempts, f.system.Restarts())
	}

	ask(f, setRetention("2000"))
	changes := f.await(2, journal.Query{Stream: "topic/orders", TypePrefix: "topic.reconfigured"})
	last, err := event.ReconfigureTopic.Succeeded.Data(changes[1])
	f.check(err)
	if len(changes) != 2 || changes[1].User != "ann" || last.Before.Configs["retention.ms"] != "1000" {
		t.Errorf("the next change was journalled as %s by %s", changes[1].Data, changes[1].User)
	}
}

func TestEveryActorComesBackAndInventsNothing(t *testing.T) {
	f := start(t, 10*time.Millisecond)
	token := ask(f, &message.Login{User: "ann", Password: "pw"})
	ask(f, setRetention("1000"))
	all := []message.Addressee{message.Topics, message.Groups, message.Sessions, message.Cluster, message.Access}
	for _, addressee := range all {
		f.crash(&poisonFor{addressee: addressee})
	}
	f.await(len(all), journal.Query{TypePrefix: "actor."})

	if user := ask(f, &message.Authenticate{Token: token}).Caller.User; user != "ann" {
		t.Errorf("the token is now %q's", user)
	}
	ask(f, &message.ListQueries{})
	f.check(f.kafka.DeleteTopic("payments"))
	if outside := f.await(1, journal.Query{User: event.External}); len(outside) != 1 || outside[0].Stream != "topic/payments" || outside[0].Type != "topic.deleted" {
		t.Errorf("outside changes: %+v", outside)
	}
	if topics := ask(f, &message.ListTopics{}); topics.Total != 1 || topics.Items[0].Name != "orders" {
		t.Errorf("the list has %d topics", topics.Total)
	}
}

func TestCommandQueuedAtAMonitorFailsWithItsParent(t *testing.T) {
	f := start(t, time.Hour)
	ask(f, &message.ListTopics{})
	for range 4 { // so that the monitor is in a long backoff
		f.crash(&poison{OnTopic: message.OnTopic{Name: "orders"}})
	}
	ctx, cancel := context.WithTimeout(f.Context(), 30*time.Second)
	defer cancel()
	_, err := message.Ask(ctx, ann, setRetention("5"), func(asked message.Asked) {
		f.system.runtime.Send("/root/environment:e/topics", asked)
		f.crash(&poisonFor{addressee: message.Topics})
	})
	if errors.Is(err, context.DeadlineExceeded) {
		t.Error("the caller was left waiting")
	}
}

func TestAnsweredQuestionsAreNotKept(t *testing.T) {
	f := start(t, time.Hour)
	question := setRetention("1000")
	ask(f, question)
	kept := weak.Make(question)
	for deadline := time.Now().Add(30 * time.Second); kept.Value() != nil; runtime.GC() {
		if ask(f, setRetention("1000")); time.Now().After(deadline) { // flushes the mailboxes' last nodes
			t.Fatal("an actor still holds the question")
		}
	}
}

func TestARestartDoesNotForgetThatBrokersLag(t *testing.T) {
	f := start(t, 20*time.Millisecond)
	f.await(1, journal.Query{Types: []string{event.ClusterBaselined.Name}})
	f.kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.kafka.KeepControl()
		old := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
		for _, asked := range request.(*kmsg.DescribeConfigsRequest).Resources {
			old.Resources = append(old.Resources, kmsg.DescribeConfigsResponseResource{ResourceType: asked.ResourceType, ResourceName: asked.ResourceName})
		}
		return old, nil, true
	})
	ask(f, setRetention("5000000"))
	f.crash(&poisonFor{addressee: message.Topics})
	f.await(1, journal.Query{Types: []string{event.ActorRestarted.Name}})
	// The second takes two sweeps after the first, which would be time enough for a false change.
	for i, name := range []string{"first", "second"} {
		f.check(f.kafka.CreateTopic(name, 1, nil))
		if found := f.await(i+1, journal.Query{User: event.External})[i]; found.Name() != name {
			t.Fatalf("put down to others: %s on %s", found.Type, found.Stream)
		}
	}
}
