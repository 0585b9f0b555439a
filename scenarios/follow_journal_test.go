package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func TestJournalIsReadByPageAndByFilter(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	topic := unique("story")
	server.Login("wanda", Password).Do(post, "/api/topics", creation(topic)).Expect(201)
	admin.Query("SELECT * FROM " + topic + " WHERE note = '<b>&\u2028é' AND n > 1")
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)

	Check(t, BrokenLink(admin.Journal("limit=3")))
	events := admin.Journal("stream=topic/" + topic)
	Equal(t, "an event's fields", events[0].Get("@keys").Raw, `["seq","time","environment","stream","topics","type","version","user","request","data","hash"]`)
	count := func(filter string) int { return len(admin.Journal("stream=topic/" + topic + "&" + filter)) }
	Equal(t, "by user", count("user=wanda"), 2)
	Equal(t, "by a prefix of the type", count("type=topic.change"), 2)
	Equal(t, "by environment", []int{count("environment=default"), count("environment=other")}, []int{4, 0})
	Equal(t, "by time", []int{count("from=" + events[2].Get("time").Str), count("to=" + events[1].Get("time").Str), count("to=2001-01-01"), count("from=2001-01-01T01:00:00+01:00")}, []int{2, 2, 0, 4})
	Equal(t, "a page", admin.Get("/api/v1/journal?limit=2&after=1").Pick("[events.#.seq,next]"), "[[2,3],3]")
	Becomes(t, "by topic, with its query and its two alerts", func() int { return len(admin.Journal("topic=" + topic)) }, 8)
	admin.Get("/api/v1/journal?users=wanda").Refused(422, "users")
	admin.Get("/api/v1/journal?from=tuesday").Refused(422, "from")
	admin.Get("/api/v1/journal?after=-1").Refused(422, "after")
}

func TestFeedStartsWhereItIsTold(t *testing.T) {
	server, admin := newCluster(t).serve()
	server.Admin()
	logins := admin.Journal("type=user.logged_in")
	const route = "/api/v1/events?type=user.logged_"
	fromNow := admin.Open(route)
	Equal(t, "the header for proxies", fromNow.Header.Get("X-Accel-Buffering"), "no")
	server.Admin()
	logins = append(logins, admin.Journal("type=user.logged_in")[2])

	starts := func(feed *Stream, e gjson.Result) {
		t.Helper()
		Equal(t, "the first frame", feed.NextEvent(), Frame{"id: " + e.Get("seq").Raw, "data: " + e.Raw})
	}
	starts(fromNow, logins[2])
	starts(admin.Open(route+"&after=0"), logins[0])
	starts(admin.With("Last-Event-ID", logins[0].Get("seq").Raw).Open(route+"&after=0"), logins[1])
	admin.Get(route+"&after=999999").Refused(409, "past")
	admin.With("Last-Event-ID", "999999").Get(route).Refused(409, "past")
	admin.With("Last-Event-ID", "latest").Get(route).Refused(422, "Last-Event-ID")
}

func TestFeedCarriesChangedLagsUnderTheLastID(t *testing.T) {
	kafka := newCluster(t)
	topic, idle, group := kafka.newTopic(1), kafka.newTopic(1), unique("charted")
	kafka.commit(group, topic, 0)
	_, admin := kafka.serve()
	feed := admin.Open("/api/v1/events?samples=true&after=0&type=cluster.baselined")
	id := feed.Until(func(f Frame) bool { return f.Field("event") == "" }).Field("id")
	sample := func(lag string) Frame {
		return feed.Until(func(f Frame) bool { return f.Data().Get(fmt.Sprintf(`lags.#(group==%q).lag`, group)).Raw == lag })
	}
	kafka.fill(topic, 0, 7)
	sample("7")
	kafka.commit(group, topic, 7)
	frame := sample("0")
	Equal(t, "the frame", []string{frame.Field("id"), frame.Field("event")}, []string{id, "samples"})
	if strings.Contains(frame.Field("data"), idle) {
		t.Errorf("a topic that did not change was sent again: %s", frame)
	}
}

func TestStalledSubscriberIsDroppedAndDelaysNobody(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve("limits: {feedStall: 3s, feedSubscribers: 2}")
	const route = "/api/v1/events?type=query.started"
	stalled, healthy := admin.Open(route), admin.Open(route)
	admin.Get("/api/sse/audit").Refused(429, "limits.feedSubscribers")

	var sent []string
	Eventually(t, "the stalled subscriber to be dropped", func() bool {
		if len(sent) < 40 { // more than the sockets between them can hold
			admin.Query("SELECT * FROM " + topic + " -- " + strings.Repeat("x", 256<<10))
			sent = append(sent, healthy.NextEvent().Field("id"))
		}
		return admin.Metrics()["loupe_feed_subscribers"] == "1"
	})
	var received []string
	for _, frame := range stalled.Drain() {
		if id := frame.Field("id"); id != "" {
			received = append(received, id)
		}
	}
	for resumed := admin.With("Last-Event-ID", received[len(received)-1]).Open(route); len(received) < len(sent); {
		received = append(received, resumed.NextEvent().Field("id"))
	}
	Equal(t, "what it got in the end", received, sent)
}

func TestFullJournalRefusesChangesButNotReads(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 2)
	server, admin := kafka.serve("limits: {journalSize: 2MiB}")
	Eventually(t, "a full journal", func() bool {
		admin.Query("SELECT * FROM " + topic + " -- " + strings.Repeat("x", 512<<10))
		return admin.Get("/readyz").Status != 200
	})
	admin.Get("/readyz").Refused(503, "the journal cannot be written")
	admin.Do(del, "/api/topics/"+topic, "").Refused(503, "the journal cannot be written")
	Equal(t, "brokers that still have the topic", kafka.knownTo(topic), 3)

	again := server.Admin()
	again.Get("/healthz").Expect(200)
	Equal(t, "a query's rows", len(again.Query("SELECT * FROM "+topic).Records), 2)
	kafka.fill(topic, 0, 1)
	shows(t, again, "/api/topics/"+topic, "totalMessages", "3")
	Equal(t, "the gauge", again.Metrics()["loupe_journal_writable"], "0")
	Check(t, BrokenLink(again.Journal("")))
}
