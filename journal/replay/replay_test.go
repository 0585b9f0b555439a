package replay

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"loupe/journal"
	"loupe/journal/event"
)

var (
	reconfigured = event.ReconfigureTopic.Succeeded
	reading      = event.ACL{ResourceType: "Topic", ResourceName: "orders", PatternType: "Literal", Principal: "User:ann", Host: "*", Operation: "Read", PermissionType: "Allow"}
)

func declared(topic string) event.Draft {
	return change(event.FormatsDeclared, event.FormatsSubject(prod, topic), "ann", nil, &event.Formats{Value: event.Format{Type: "JSON"}})
}

func TestWhatWasNotReadIsUnknownAndNotEmpty(t *testing.T) {
	p := newPast(t)
	start := p.add(identified())
	swept := p.add(baselined(), surveyOf(event.ACLScope), surveyOf(event.BrokerConfigScope, "2"))
	equal(t, "at the start", p.state(auditor, start, `[topics,acls,rules,unknown.#(=="topics")]`), `[null,null,{},"topics"]`)
	equal(t, "after the sweep", p.state(auditor, swept, `[topics,acls,quotas,unknown.#(=="topics")#,unread]`), `[{},{},null,[],{"brokerConfigs":["2"]}]`)
	equal(t, "one kind", p.state(Scope{Kinds: []string{" ACLs,"}, CanSee: Everything}, swept, "@keys"), `["seq","time","environment","unknown","hidden","acls"]`)
}

func TestABaselineIsNobodysChange(t *testing.T) {
	p := newPast(t)
	start := p.add(identified())
	unreadable := &event.Topic{ID: "id", Partitions: 1, Replication: 3}
	p.add(
		onTopic(event.TopicBaselined, "idle", event.Loupe, nil, retaining("1")), onTopic(event.TopicBaselined, "orders", event.Loupe, nil, retaining("1")),
		onTopic(event.TopicBaselined, "doomed", event.Loupe, nil, retaining("1")), onTopic(event.TopicBaselined, "shy", event.Loupe, nil, unreadable), baselined(),
		event.GroupDiscovered.New(event.GroupSubject(prod, "billing", nil), event.Loupe, event.StatusChange{After: event.GroupOK}),
		change(event.ACLBaselined, event.ACLSubject(prod, reading), event.Loupe, nil, &reading), surveyOf(event.ACLScope),
		onTopic(event.TopicBaselined, "shy", event.Loupe, unreadable, retaining("1")),
		onTopic(reconfigured, "orders", "ann", retaining("1"), retaining("2")), onTopic(event.DeleteTopic.Succeeded, "doomed", "bob", retaining("1"), nil),
	)
	equal(t, "the changes", p.diff(auditor, start, "changes.#.[name,change,users,fields]"),
		`[["doomed","removed",["bob"],[]],["orders","changed",["ann"],[{"name":"configs.retention.ms","before":"1","after":"2"}]]]`)
	equal(t, "the caveat", p.diff(auditor, start, `unknown.#(=="acls")`), `"acls"`)
}

func TestSideEffectsAreLaidAtTheDoorOfTheirCause(t *testing.T) {
	p := newPast(t)
	start := p.add(identified(), onTopic(event.TopicBaselined, "orders", event.Loupe, nil, retaining("1")), onTopic(event.TopicBaselined, "other", event.Loupe, nil, retaining("1")),
		baselined(), declared("orders"), declared("other"))
	p.add(onTopic(event.DeleteTopic.Succeeded, "orders", event.External, retaining("1"), nil),
		event.ClusterAccepted.New(theWhole, "bob", event.ClusterIdentity{ClusterID: "c2"}))
	equal(t, "the changes", p.diff(auditor, start, "changes.#.[kind,name,users.0,events.#.type]"), `[["cluster","cluster","bob",["cluster.accepted"]],`+
		`["topics","orders","external",["topic.deleted"]],["topics","other","bob",["cluster.accepted"]],`+
		`["formats","orders","external",["topic.deleted"]],["formats","other","bob",["cluster.accepted"]]]`)
}

func TestADiffKeepsToWhatDiffersAndToItsEnvironment(t *testing.T) {
	p := newPast(t)
	start := p.add(onTopic(event.TopicBaselined, "back", event.Loupe, nil, retaining("1")), onTopic(event.TopicBaselined, "busy", event.Loupe, nil, retaining("0")), baselined())
	drafts := []event.Draft{
		onTopic(reconfigured, "back", "ann", retaining("1"), retaining("2")), onTopic(reconfigured, "back", "ann", retaining("2"), retaining("1")),
		change(event.CreateTopic.Succeeded, event.TopicSubject("test", "busy"), "tess", nil, retaining("1")),
		onTopic(reconfigured, "busy", "first", retaining("0"), retaining("1")),
	}
	for n := range keptCauses {
		drafts = append(drafts, onTopic(reconfigured, "busy", "bob", retaining(strconv.Itoa(n+1)), retaining(strconv.Itoa(n+2))))
	}
	p.add(drafts...)
	equal(t, "the changes", p.diff(auditor, start, "changes.#.[name,users,events.#,earlierEvents]"), `[["busy",["first","bob"],20,1]]`)
	if _, err := p.State(t.Context(), Scope{CanSee: Everything}, journal.Point{}); err == nil || !strings.Contains(err.Error(), "prod, test") {
		t.Errorf("with two environments and none named, got %v", err)
	}
}

func TestNoSecretsReferenceIsShownButItsChangeIs(t *testing.T) {
	p := newPast(t)
	hook := func(sealed string) *event.Connection {
		return &event.Connection{Name: "Hook", Configuration: event.Configuration{Sealed: sealed, Properties: []event.Property{{Key: "password", Secret: true}}}}
	}
	start := p.add(identified(), change(event.ConnectionCreated, event.ConnectionSubject("Hook"), "ann", nil, hook("ref-1")),
		change(event.UserBaselined, event.UserSubject("ann"), event.Loupe, nil, &event.Account{Roles: []string{"admin"}}))
	p.add(change(event.ConnectionChanged, event.ConnectionSubject("Hook"), "bob", hook("ref-1"), hook("ref-2")),
		change(event.ChannelCreated, event.ChannelSubject("1"), "bob", nil, &event.Channel{Configuration: event.Configuration{Sealed: "ref-3"}}),
		event.LoggedIn.New(event.UserSubject("ann"), "ann", event.Login{Secret: "ref-4"}),
		event.PasswordGenerated.New(event.UserSubject("ann"), event.Loupe, event.Password{Secret: "ref-5"}))
	equal(t, "the changes", p.diff(auditor, start, "changes.#.[name,users,secretChanged]"), `[["1",["bob"]],["Hook",["bob"],true]]`)
	if shown := p.diff(auditor, start, "@this") + p.state(auditor, journal.Point{}, "@this"); strings.Contains(shown, "ref-") || !strings.Contains(shown, `"ann":{"roles":["admin"]}`) {
		t.Errorf("got %s", shown)
	}
}

func TestEachThingIsShownOnlyWithItsKindAndItsTopics(t *testing.T) {
	p := newPast(t)
	start := p.add(baselined(), surveyOf(event.ACLScope), surveyOf(event.SchemaScope), surveyOf(event.ConnectorScopePrefix+"dev"))
	for _, topic := range []string{"orders", "open"} {
		acl := reading
		acl.ResourceName = topic
		p.add(onTopic(event.CreateTopic.Succeeded, topic, "ann", nil, retaining("1")), declared(topic),
			change(event.CreateACL.Succeeded, event.ACLSubject(prod, acl), "ann", nil, &acl),
			event.GroupDiscovered.New(event.GroupSubject(prod, topic+"-readers", []string{topic}), event.Loupe, event.StatusChange{After: event.GroupOK}),
			change(event.RegisterSchema.Succeeded, event.SchemaSubject(prod, topic+"-value"), "ann", nil, &event.Schema{Version: 1}),
			change(event.CreateConnector.Succeeded, event.Subject{Environment: prod, Stream: "connector/dev/" + topic}, "ann", nil, &event.Connector{Config: map[string]string{"topics": topic}}))
	}
	fenced := Scope{Environment: prod, CanSee: func(e event.Event) bool { return e.Kind() != "formats" && !slices.Contains(e.Topics, "orders") }}
	equal(t, "the changes", p.diff(fenced, start, "[changes.#.kind,hidden]"), `[["topics","acls","groups","connectors","schemas"],["formats"]]`)
	equal(t, "the hidden kind", p.state(fenced, journal.Point{}, "[formats,hidden,topics.@keys]"), `[null,["formats"],["open"]]`)
	if shown := p.diff(fenced, start, "@this") + p.state(fenced, journal.Point{}, "@this"); strings.Contains(shown, "orders") {
		t.Errorf("got %s", shown)
	}
}

func TestPointsOutsideTheJournalAreRefusedAndADateIsItsWholeDay(t *testing.T) {
	p := newPast(t)
	p.add(baselined())
	for _, name := range []string{"second", "third"} {
		p.elapsed.Add(int64(24 * time.Hour))
		p.add(onTopic(event.CreateTopic.Succeeded, name, "ann", nil, retaining("1")))
	}
	day, err := journal.ParseAbsolute("2026-03-02")
	check(t, err)
	d, err := p.Diff(t.Context(), auditor, day, day)
	check(t, err)
	equal(t, "that day's changes", []any{len(d.Changes), d.Changes[0].Name}, []any{1, "second"})

	for cause, at := range map[string]journal.Point{"before the first event, 1 at 2026-03-01T09": {Last: morning.Add(-time.Second)}, "past the last event, 3": {Seq: 4}} {
		if _, err := p.State(t.Context(), auditor, at); !errors.Is(err, journal.ErrNoSuchPoint) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := p.Diff(t.Context(), auditor, journal.Point{Seq: 3}, day); !errors.Is(err, ErrInvalid) {
		t.Errorf("backwards, got %v", err)
	}
	if _, err := p.TopicHistory(t.Context(), auditor, "second", Page{To: morning.Add(-time.Second)}); !errors.Is(err, journal.ErrNoSuchPoint) {
		t.Errorf("a history that ends before the journal, got %v", err)
	}
	_, err = p.TopicHistory(t.Context(), auditor, "second", Page{To: morning})
	check(t, err)
}

func TestASeqThatARestorePassedOverIsRefused(t *testing.T) {
	p := newPast(t)
	p.add(baselined())
	var file bytes.Buffer
	backup, err := p.journal.StartBackup(t.Context(), "ann", event.Backup{})
	check(t, err)
	check(t, backup.Stream(t.Context(), &file))
	path := filepath.Join(t.TempDir(), "journal.db")
	copied, err := journal.Restore(t.Context(), path, &file, nil)
	check(t, err)
	restored, err := journal.OpenStopped(path)
	check(t, err)
	defer func() { check(t, restored.Close()) }()
	for seq, want := range map[uint64]error{copied.Last.Seq: nil, copied.Last.Seq + 1: journal.ErrNoSuchPoint, restored.Head(): nil} {
		if _, err := New(restored).State(t.Context(), auditor, journal.Point{Seq: seq}); !errors.Is(err, want) {
			t.Errorf("at %d: got %v, want %v", seq, err, want)
		}
	}
}

func TestOnlyAFewReplaysRunAtOnce(t *testing.T) {
	p := newPast(t)
	at := p.add(baselined())
	p.patience = time.Millisecond
	check(t, p.slots.Acquire(t.Context(), atOnce))
	_, stateErr := p.State(t.Context(), auditor, at)
	if _, diffErr := p.Diff(t.Context(), auditor, at, at); !errors.Is(stateErr, ErrBusy) || !errors.Is(diffErr, ErrBusy) {
		t.Errorf("got %v and %v", stateErr, diffErr)
	}
	p.slots.Release(1)
	p.patience = patience
	for range atOnce + 1 {
		equal(t, "the state", p.state(auditor, at, "topics"), "{}")
	}
}

func TestAHistoryMergesItsStreamsAcrossPages(t *testing.T) {
	p := newPast(t)
	p.add(onTopic(event.CreateTopic.Succeeded, "orders", "ann", nil, retaining("1")), declared("orders"), declared("orders-2"),
		change(event.CreateACL.Succeeded, event.ACLSubject(prod, reading), "ann", nil, &reading),
		change(event.CreateTopic.Succeeded, event.TopicSubject("test", "orders"), "tess", nil, retaining("1")),
		onTopic(reconfigured, "orders", "ann", retaining("1"), retaining("2")), onTopic(event.DeleteTopic.Succeeded, "orders", "bob", retaining("2"), nil),
		event.GroupDiscovered.New(event.GroupSubject(prod, "a/b", []string{"orders"}), event.Loupe, event.StatusChange{}),
		event.CursorPolled.New(event.CursorSubject(prod, "a/b", "orders"), "ann", event.CursorUse{}))
	for limit := 1; limit <= 6; limit++ {
		var seqs []uint64
		pages := 0
		for next := new(uint64); next != nil; pages++ {
			h, err := p.TopicHistory(t.Context(), auditor, "orders", Page{After: *next, Limit: limit})
			check(t, err)
			for _, e := range h.Events {
				seqs = append(seqs, e.Seq)
			}
			next = h.Next
		}
		equal(t, "the events and pages", []any{seqs, pages}, []any{[]uint64{1, 2, 4, 6, 7}, (4 + limit) / limit})
	}
	h, err := p.GroupHistory(t.Context(), auditor, "a/b", Page{Limit: 9})
	check(t, err)
	equal(t, "the group's events", len(h.Events), 2)
}

func TestATopicsIDIsFoundPastALostArchive(t *testing.T) {
	p := newPast(t)
	p.add(onTopic(event.CreateTopic.Succeeded, "orders", "ann", nil, retaining("1")))
	check(t, p.journal.Archive(t.Context(), morning))
	check(t, os.RemoveAll(filepath.Join(p.dir, "archive")))
	p.add(onTopic(reconfigured, "orders", "ann", retaining("1"), retaining("2")))
	id, _, err := p.TopicID(t.Context(), prod, "orders", morning)
	check(t, err)
	equal(t, "the id", id, "id")
}
