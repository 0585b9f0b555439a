package scenarios

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	. "loupe/scenarios/harness"
)

func TestKillDuringWritesLosesNothing(t *testing.T) {
	kafka := newCluster(t)
	topics := []string{kafka.newTopic(1), kafka.newTopic(1), kafka.newTopic(1), kafka.newTopic(1)}
	server, admin := kafka.serve()
	var (
		next         atomic.Int64
		acknowledged sync.Map // retention to topic
		received     []string
		lastID       = "0"
	)
	receive := func(frame Frame) {
		if id := frame.Field("id"); id != "" {
			received, lastID = append(received, frame.Field("data")), id
		}
	}
	for round := range 3 {
		feed := admin.With("Last-Event-ID", lastID).Open("/api/v1/events")
		var writers sync.WaitGroup
		var done atomic.Int64
		for _, topic := range topics {
			writers.Go(func() {
				for {
					retention := fmt.Sprint(1_000_000 + next.Add(1))
					response, err := admin.Try(put, "/api/configs/topics/"+topic, setting("retention.ms", retention))
					if err != nil {
						return
					} else if response.Status != 200 {
						t.Errorf("got %d %s", response.Status, response.Body)
						return
					}
					acknowledged.Store(retention, topic)
					done.Add(1)
				}
			})
		}
		for done.Load() < int64(20+7*round) && !t.Failed() {
			receive(feed.NextEvent())
		}
		server.Kill()
		writers.Wait()
		for _, frame := range feed.Drain() {
			receive(frame)
		}
		server = server.Restart()
		admin = server.Holding(admin.Token)
	}

	Becomes(t, "requests without one outcome", func() []string { return OpenRequests(admin.Journal("")) }, []string{})
	admin.AwaitSweeps(3)
	events := admin.Journal("")
	Check(t, BrokenLink(events))
	journalled := make(map[string]int)
	for _, e := range events {
		if e.Get("type").Str == "topic.reconfigured" {
			journalled[fmt.Sprint(e.Get("user"), e.Get("stream"), e.Get(`data.after.configs.retention\.ms`))]++
		}
	}
	for retention, topic := range acknowledged.Range {
		Equal(t, "events for an acknowledged change", journalled[fmt.Sprint("admin topic/", topic, " ", retention)], 1)
	}
	for _, topic := range topics {
		story := admin.Journal("type=topic.reconfigured&stream=topic/" + topic)
		Equal(t, "the last journalled value", story[len(story)-1].Get(`data.after.configs.retention\.ms`).Str, kafka.witnessTopic(topic).Overrides["retention.ms"])
		Equal(t, "changes put down to others", len(admin.Journal("user=external&stream=topic/"+topic)), 0)
	}

	for feed := admin.With("Last-Event-ID", lastID).Open("/api/v1/events"); len(received) < len(events); {
		receive(feed.NextEvent())
	}
	for i, e := range events {
		if received[i] != e.Raw {
			t.Fatalf("the subscriber's event %d is %s, and the journal's is %s", i+1, received[i], e.Raw)
		}
	}
}

func TestQueryCutOffByAKillIsClosedAtTheNextStart(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	server, admin := kafka.serve()
	admin.Open(QueryPath("SELECT * FROM " + topic))
	server.Kill()

	admin = server.Restart().Admin()
	shows(t, admin, "/api/v1/journal?type=query.ended", "events.#.[user,data]", `[["admin",{"id":1,"reason":"interrupted","inferred":true}]]`)
	admin.Query("SELECT _key FROM " + topic + " LIMIT 1")
	tells(t, admin, "query/2", "query.started by admin", "query.ended by admin")
}
