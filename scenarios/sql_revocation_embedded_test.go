//go:build !real

package scenarios

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestLoggingOutEndsEveryReadAndCopy(t *testing.T) {
	endsEveryReadAndCopy(t, "logged_out", "revoked", func(_, user *Client) { user.Get("/api/logout").Expect(200) })
}

func TestLosingAPermissionEndsEveryReadAndCopy(t *testing.T) {
	endsEveryReadAndCopy(t, "rights_lost", "lost a permission", func(admin, user *Client) {
		admin.Do(put, "/api/v1/group/"+nameOf(user), `{"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic"]}]}`).Expect(200)
	})
}

func endsEveryReadAndCopy(t *testing.T, reason, cause string, revoke func(admin, user *Client)) {
	kafka := newCluster(t)
	topic, target := kafka.newTopic(1), kafka.newTopic(1)
	// Each record takes a batch of its own in the target.
	kafka.produceLines(topic, 0, slices.Repeat([]string{`k|{"text":"` + strings.Repeat("x", 1200) + `"}`}, 3)...)
	kafka.setConfig(target, "max.message.bytes", "2000")
	server, admin := kafka.serve()
	user := confinedTo(t, server, "topic-*")
	name, sql := nameOf(user), "SELECT * FROM "+topic

	var open sync.WaitGroup
	ends := func(what, answer string) {
		if !strings.Contains(answer, cause) {
			t.Errorf("%s ended with %.400s", what, answer)
		}
	}
	call := func(method, path, body string) {
		open.Go(func() {
			response, err := user.Try(method, path, body)
			ends(method+" "+path+body, fmt.Sprint(response.Body, err))
		})
	}
	live := user.Open(QueryPath(sql) + "&live=true")
	feeds := []*Stream{user.Open("/api/v1/events?samples=true"), user.Open("/api/sse/audit"), user.Open("/api/sse/alerts")}
	subscriber := user.Dial(clientSocket + "dashboard")
	subscriber.Request("SUBSCRIBE", selecting(topic)).Succeeded()
	sockets := []*Socket{execute(user, sql, `,"live":true`), user.Dial("/api/ws/v1/sql/execute?live=true&token=" + user.Token + "&sql=" + url.QueryEscape(sql))}
	for _, s := range sockets {
		Equal(t, "the first frame", s.Next().Get("type").Str, "METADATA")
	}

	// The broker keeps one copy writing its first batch, and all that follow reading.
	var writes atomic.Int64
	held, release := context.WithCancel(t.Context())
	defer release()
	kafka.intercept(kmsg.Produce, func(kmsg.Request) kmsg.Response {
		writes.Add(1)
		kafka.fake.SleepControl(func() { <-held.Done() })
		return nil
	})
	copying := fmt.Sprintf(`{"sql":"INSERT INTO %s %s"}`, target, sql)
	call(post, "/api/v1/sql/data", copying)
	Eventually(t, "the copy to write", func() bool { return writes.Load() > 0 })
	kafka.swallow(kmsg.Fetch)
	var polling atomic.Bool
	kafka.intercept(kmsg.OffsetFetch, func(request kmsg.Request) kmsg.Response {
		if strings.Contains(fmt.Sprint(request), name) {
			polling.Store(true)
		}
		return nil
	})
	call(post, "/api/v1/sql/data", copying)
	call(post, "/api/v1/sql/data", fmt.Sprintf(`{"sql":%q}`, sql))
	call(get, QueryPath(sql), "")
	call(get, "/_kafka/"+topic+"/0", "")
	call(get, application{user, name, topic}.path("poll")+"?from=earliest", "")
	Eventually(t, "the poll to start", polling.Load)
	const queries = 9
	Becomes(t, "the queries that have started", func() int { return len(admin.Journal("type=query.started")) }, queries)

	revoke(admin, user)
	ends("the live query", live.Result().Error.Raw)
	ends("the subscription", subscriber.NextReply().Raw)
	for _, s := range sockets {
		fails(t, s, "ERROR", cause)
	}
	for _, feed := range feeds {
		feed.Drain()
	}
	// A batch that was sent is waited for, so that the journal has the true count.
	Becomes(t, "the queries that have ended", func() int { return len(admin.Journal("type=query.ended")) }, queries-1)
	release()
	open.Wait()
	shows(t, admin, "/api/v1/journal?type=query.ended", "events.#.data.reason", `["`+strings.Join(slices.Repeat([]string{reason}, queries), `","`)+`"]`)
	Equal(t, "the records copied, by the journal and by the broker",
		[]int64{admin.Journal("type=records.inserted")[0].Get("data.after.count").Int(), kafka.end(target)}, []int64{1, 1})
	Equal(t, "whether the poll committed", kafka.hasGroup(name), false)
}
