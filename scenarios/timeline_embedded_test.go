//go:build !real

package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

func TestTheTimelineIsNewestFirstAndShowsOnlyWhatMayBeSeen(t *testing.T) {
	const route = "/api/v1/journal/timeline?"
	server, admin := newCluster(t).serve()
	ann := confinedTo(t, server, "team-a.*")
	admin.Do(post, "/api/topics", creation("team-a.orders")).Expect(201)
	admin.Do(post, "/api/topics", creation("team-b.orders")).Expect(201)
	admin.Do(put, "/api/configs/topics/team-a.orders", setting("retention.ms", "5000000")).Expect(200)

	changes := route + "changes=true&kind=topic"
	first := admin.Get(changes + "&limit=1").Expect(200)
	Equal(t, "the newest", first.Pick("events.#.[type,reversible]"), `[["topic.reconfigured",true]]`)
	Equal(t, "the rest", admin.Get(changes+"&before="+first.Pick("next")).Pick("[events.#.stream,events.#.reversible,next]"),
		`[["topic/team-b.orders","topic/team-a.orders"],[false,false],null]`)
	Equal(t, "what ann sees", ann.Get(changes).Pick("events.#.stream"), `["topic/team-a.orders","topic/team-a.orders"]`)
	Equal(t, "another's history", ann.Get(route+"ofTopic=team-b.orders").Pick("events"), "[]")

	admin.Do(del, "/api/topics/team-b.orders", "").Expect(200)
	Equal(t, "what is new", admin.Get(changes+"&after="+first.Pick("head")).Pick("events.#.sentence"), `["admin deleted topic team-b.orders"]`)
	Equal(t, "a history", admin.Get(route+"changes=true&ofTopic=team-b.orders").Pick("events.#.type"), `["topic.deleted","topic.created"]`)
	admin.Get(route+"kind=topics").Refused(422, `no event has the kind "topics"`)
}
