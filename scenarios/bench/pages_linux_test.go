package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "loupe/scenarios/harness"
)

const (
	pageSize  = 50
	pageTurns = 51
	// searchTurns is for the lists that look at every topic.
	searchTurns = 5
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
			w, began := both[turn%2], time.Now()
			answer := as(w).Get(path).Expect(http.StatusOK)
			took[turn%2] = append(took[turn%2], 1000*time.Since(began).Seconds())
			if got := answer.Value(rows + ".#").Int(); got != int64(want) {
				w.b.Fatalf("%s has %d rows, want %d", what, got, want)
			}
		}
		return each(took, middleOf)
	}
	judge := func(what, path, rows string, want int, as func(*watched) *Client) {
		took := measure(pageTurns, what, path, rows, want, as)
		t.target("a ratio of 2 at most", took[1] <= 2*took[0], compared(what, "%.2f ms", took)...)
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
