package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

const (
	pageSize  = 50
	pageTurns = 51
	// searchTurns is for the lists that look at every topic.
	searchTurns = 5
	firstTurns  = 5
)

// pagedLists has, for each route, where its rows are in the answer.
var pagedLists = []struct{ path, rows string }{
	{"/api/topics", "values"},
	{"/api/v1/kafka/topics", "values"},
	{"/api/v1/datasets", "datasets.values"},
	{"/api/metadata/topics", "values"},
	{"/api/consumers", "values"},
}

// comparePages times the second page of each list, for an admin and for a user who sees two teams of the five.
func comparePages(t *table, both bySize[*watched]) {
	for _, w := range both {
		w.admit()
	}
	measure := func(turns int, what, path, rows string, want int, as func(*watched) *Client) bySize[float64] {
		var took bySize[[]float64]
		for turn := range 2 * turns {
			took[turn%2] = append(took[turn%2], timePage(as(both[turn%2]), both[turn%2].b, what, path, rows, want))
		}
		return each(took, middleOf)
	}
	judge := func(what, path, rows string, want int, as func(*watched) *Client) {
		judgePage(t, what, measure(pageTurns, what, path, rows, want, as))
	}
	admin, team := func(w *watched) *Client { return w.admin }, func(w *watched) *Client { return w.team }
	second := fmt.Sprint("?page=2&pageSize=", pageSize)
	for _, list := range pagedLists {
		judge("`"+list.path+"`", list.path+second, list.rows, pageSize, admin)
		judge("`"+list.path+"`, in namespaces", list.path+second, list.rows, pageSize, team)
	}
	judge("`/api/consumers/{topic}`, of one row", "/api/consumers/"+teamTopic(0)+"?pageSize=50", "values", 1, admin)
	for _, query := range []string{"query=order", "sortBy=records"} {
		what := "`/api/v1/datasets?" + query + "`"
		t.row(compared(what, "%.2f ms", measure(searchTurns, what, "/api/v1/datasets"+second+"&"+query, "datasets.values", pageSize, admin))...)
	}
}

func timePage(as *Client, b testing.TB, what, path, rows string, want int) (millis float64) {
	began := time.Now()
	answer := as.Get(path).Expect(http.StatusOK)
	millis = 1000 * time.Since(began).Seconds()
	if got := answer.Value(rows + ".#").Int(); got != int64(want) {
		b.Fatalf("%s has %d rows, want %d", what, got, want)
	}
	return millis
}

// compareFirstPages times the first call after a sweep, which has replaced every view.
func compareFirstPages(t *table, both bySize[*watched]) {
	lists := []int{0, 4} // of topics, and of groups
	took := make(map[int]*bySize[[]float64])
	for range firstTurns {
		since := time.Now()
		for size, w := range both {
			w.awaitSweep(since)
			for _, n := range lists {
				took[n] = cmp.Or(took[n], new(bySize[[]float64]))
				list := pagedLists[n]
				took[n][size] = append(took[n][size], timePage(w.team, w.b, list.path, fmt.Sprint(list.path, "?page=2&pageSize=", pageSize), list.rows, pageSize))
			}
		}
	}
	for _, n := range lists {
		judgePage(t, "`"+pagedLists[n].path+"`, in namespaces, first after a sweep", each(*took[n], middleOf))
	}
}

func judgePage(t *table, what string, took bySize[float64]) {
	t.target("a ratio of 2 at most", took[1] <= 2*took[0], compared(what, "%.2f ms", took)...)
}

// admit logs in a user of two teams, and declares the formats of their topics.
func (w *watched) admit() {
	w.admin.Do(http.MethodPost, "/api/v1/group", `{"name":"team","scopedPermissions":["ViewKafkaConsumers"],
		"namespaces":[{"wildcards":["billing.*","search.*"],"permissions":["ShowTopic","ViewTopicMetadata"]}]}`).Expect(http.StatusOK)
	w.admin.Do(http.MethodPost, "/api/v1/user", fmt.Sprintf(`{"username":"team","password":%q,"groups":["team"]}`, Password)).Expect(http.StatusOK)
	w.team = w.server.Login("team", Password)
	w.forEachGroup(func(_ context.Context, n int) error {
		if topic := teamTopic(n); strings.HasPrefix(topic, "billing.") || strings.HasPrefix(topic, "search.") {
			answer, err := w.admin.Try(http.MethodPost, "/api/v1/metadata/topics", fmt.Sprintf(`{"topicName":%q,"keyType":"STRING","valueType":"STRING"}`, topic))
			if err != nil || answer.Status != http.StatusOK {
				return errors.Join(err, fmt.Errorf("declare %s: %s", topic, answer.Body))
			}
		}
		return nil
	})
}
