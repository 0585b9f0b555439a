package message

import (
	"testing"

	"loupe/journal/event"
)

func teamA(environment string, clusters ...string) Caller {
	c := Caller{Grants: LoggedIn, Environment: "prod"}
	c.Join("a", event.UserGroup{
		Environments: []string{environment}, ConnectClusters: clusters, Scoped: ScopedPermissions.Names(), Admin: AdminPermissions.Names(),
		Namespaces: []event.Namespace{{Wildcards: []string{"a.*"}, Permissions: NamespacePermissions.Names()}},
	})
	return c
}

func stored(eventType, stream, data string, topics ...string) event.Event {
	return event.Event{Draft: event.Draft{Environment: "prod", Type: eventType, Stream: stream, Data: []byte(data), Topics: topics}}
}

func ofServer(eventType, stream, data string) event.Event {
	e := stored(eventType, stream, data)
	e.Environment = ""
	return e
}

// The events are as earlier builds stored them, with topics that leave something out.
var (
	ownEvents = []event.Event{
		stored("topic.created", "topic/a.x", `{}`, "a.x"),
		stored("schema.baselined", "schema/a.x-value", `{"after":{"versions":[{"references":[{"subject":"a.common"}]}]}}`),
		stored("schema.compatibility_set", "schema/__GLOBAL", `{}`),
		stored("dataset.subject_annotated", "dataset/schema-registry/a.x-key", `{}`),
		stored("acl.change_failed", "acl/Topic:a.x", `{}`),
		stored("acl.created", "acl/Group:a.readers", `{"after":{"patternType":"Literal"}}`),
		stored("acl.created", "acl/Topic:*", `{"after":{"patternType":"Literal"}}`),
		stored("group.discovered", "group/g", `{}`, "a.x"),
		stored("connector.created", "connector/dev/c", `{"after":{"config":{"connector.class":"FileSink","topics.regex":"a\\..*"}}}`),
		stored("connector.paused", "connector/dev/c", `{"after":{"state":"PAUSED"}}`, "a.*"),
		stored("rule.created", "rule/r", `{"after":{"lag":{"topic":"a.*"}}}`),
		stored("rule.changed", "rule/1000", `{"after":{"alertId":1000}}`),
		stored("alert.raised", "alert/r", `{"alertId":2000}`, "a.x"),
		stored("alert.raised", "alert/1000", `{"alertId":1000}`),
		stored("alert.noted", "alert/3000", `{"alertId":3000,"category":"Kafka Connect","instance":"dev:c"}`, "a.x"),
		stored("query.started", "query/1", `{}`, "a.x"),
		stored("cluster.lost", "cluster/prod", `{}`),
	}
	othersEvents = []event.Event{
		stored("topic.created", "topic/b.x", `{}`, "b.x"),
		stored("schema.baselined", "schema/b.x-value", `{}`),
		stored("schema.baselined", "schema/a.x-value", `{"after":{"versions":[{"references":[{"subject":"b.common"}]}]}}`),
		stored("schema.subject_deleted", "schema/a.x-value", `{"before":{"versions":[1],"newest":{"references":[{"subject":"b.common"}]}}}`),
		stored("dataset.subject_annotated", "dataset/schema-registry/b.x-key", `{}`),
		stored("acl.created", "acl/Topic:b.", `{}`),
		stored("acl.created", "acl/Group:b.readers", `{"after":{"patternType":"Literal"}}`),
		stored("acl.created", "acl/Topic:a", `{}`), // the prefix reaches ab.x too
		stored("group.discovered", "group/g", `{}`, "a.x", "b.x"),
		stored("group.discovered", "group/g", `{}`),
		stored("broker.leaders_elected", "broker/leaders", `{}`, "a.x", "b.x"),
		stored("connector.created", "connector/dev/c", `{"after":{"config":{"connector.class":"FileSink","topics":"a.x","errors.deadletterqueue.topic.name":"b.x"}}}`, "a.x"),
		stored("connector.change_failed", "connector/dev/c", `{"reason":"no b.x"}`, "a.x"),
		stored("connector.paused", "connector/dev/c", `{"after":{"state":"PAUSED"}}`),
		stored("connector.paused", "connector/other/c", `{"after":{"state":"PAUSED"}}`, "a.x"),
		stored("rule.changed", "rule/r", `{"before":{"produced":{"topic":"b.*"}},"after":{"produced":{"topic":"a.x"}}}`, "a.x"),
		stored("rule.created", "rule/r", `{"after":{"restart":{"cluster":"dev","connector":"*"}}}`),
		stored("silence.created", "silence/s", `{"after":{"instance":"g on b.*"}}`),
		stored("alert.raised", "alert/r", `{"alertId":2000}`),
		stored("alert.raised", "alert/1005", `{"alertId":1005}`),
		stored("alert.noted", "alert/posted", `{"alertId":1000}`),
		stored("alert.raised", "alert/r", `{"alertId":6000,"category":"Kafka Connect","instance":"other/c"}`, "a.x"),
		stored("query.started", "query/1", `{}`),
		stored("cluster.baselined", "cluster/prod", `{}`),
		stored("cluster.surveyed", "cluster/prod", `{}`),
		stored("actor.restarted", "topics/prod", `{}`),
		ofServer("channel.refused", "channel/1", `{}`),
		ofServer("user.refused", "user/bob", `{"attempt":"GET /api/topics/:topic"}`),
	}
)

func TestAConfinedCallerSeesOnlyEventsThatKeepToTheirNames(t *testing.T) {
	here, elsewhere := teamA("*", "dev"), teamA("test", "*")
	for _, e := range ownEvents {
		if !here.CanAudit(e) || elsewhere.CanAudit(e) {
			t.Errorf("%s %s %s: seen here %v, from another environment %v", e.Type, e.Stream, e.Data, here.CanAudit(e), elsewhere.CanAudit(e))
		}
	}
	for _, e := range othersEvents {
		if here.CanSee(e) {
			t.Errorf("%s %s %s is seen", e.Type, e.Stream, e.Data)
		}
	}
}

func TestTheServersEventsAreJudgedWhereTheCallerAsks(t *testing.T) {
	for _, e := range []event.Event{ofServer("channel.created", "channel/1", `{}`), ofServer("journal.archived", "journal/file", `{}`)} {
		if c := teamA("prod"); !c.CanAudit(e) || c.In("test").CanAudit(e) {
			t.Errorf("%s: seen in prod %v, in test %v", e.Type, c.CanAudit(e), c.In("test").CanAudit(e))
		}
	}
}

func TestTheJournalNeedsViewAuditLogsInTheEventsOwnEnvironment(t *testing.T) {
	c := teamA("test").In("test")
	c.Join("prod", event.UserGroup{Environments: []string{"prod"}, Namespaces: []event.Namespace{{Wildcards: []string{"*"}, Permissions: []string{"ShowTopic"}}}})
	if e := ownEvents[0]; !c.CanSee(e) || c.CanAudit(e) {
		t.Errorf("CanSee is %v and CanAudit %v", c.CanSee(e), c.CanAudit(e))
	}
}

func TestARoleSeesByKindAloneAndAllocatesNothing(t *testing.T) {
	for role, grants := range roleGrants {
		c := Caller{Grants: grants}
		allocations := testing.AllocsPerRun(1, func() {
			for _, events := range [][]event.Event{ownEvents, othersEvents} {
				for _, e := range events {
					if seen := c.CanAudit(e); seen != (grants&toSee[e.Kind()] != 0) {
						t.Errorf("%s sees %s: %v", role, e.Type, seen)
					}
				}
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", role, allocations)
		}
	}
}

func BenchmarkCanAudit(b *testing.B) {
	for name, c := range map[string]Caller{"role": {Grants: noDataGrants}, "confined": teamA("prod", "dev")} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.CanAudit(ownEvents[0])
			}
		})
	}
}

func TestWhoeverSeesEveryOtherAuditEntrySeesProcessorsToo(t *testing.T) {
	events := []event.Event{
		stored("processor.created", "processor/p", `{}`, "a.x"),
		stored("alert.raised", "alert/7000", `{"alertId":7000,"category":"Processors","instance":"p"}`, "a.x"),
	}
	everything := ForAudit.Hearing() | toSee["query"]
	if everything&ViewSQLProcessors != 0 {
		t.Fatal("an audit channel needs ViewSQLProcessors")
	}
	for grants, want := range map[Permission]bool{everything: true, everything &^ ViewUsers: false} {
		c := Caller{Grants: LoggedIn | grants, Environment: "prod"}
		if got := c.SeesEveryEvent(); got != want {
			t.Errorf("with %v, SeesEveryEvent is %t", grants.Names(), got)
		}
		for _, e := range events {
			if c.CanSee(e) != want || c.CanSeeOutline(e.Outline()) != want {
				t.Errorf("with %v, whether %s is seen is not %t", grants.Names(), e.Type, want)
			}
		}
	}
}
