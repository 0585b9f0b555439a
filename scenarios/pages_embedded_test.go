//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

func TestPagesAddUpToEachCallersList(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	for _, topic := range []string{"a.one", "a.Two", "B.one", "b.one", "b.two", "c-value", "__system"} {
		kafka.create(topic, 1, 1)
	}
	for _, subject := range []string{"0-value", "a.one-key", "a.one-value", "c-value", "z-value"} {
		registry.register(subject, sr.TypeAvro, `"string"`)
	}
	server, admin := kafka.serve(registry.config())
	ann, bob := confinedTo(t, server, "a.*"), confinedTo(t, server, "b.*")
	datasets := func(c *Client, query string) (rows []string) {
		for _, row := range c.Get("/api/v1/datasets?" + query).Expect(200).Value("datasets.values.#.[name,sourceType]").Array() {
			rows = append(rows, row.Raw)
		}
		return rows
	}
	for _, c := range []*Client{admin, ann} {
		for _, query := range []string{"", "includeSystemEntities=true", "connections=kafka", "connections=schema-registry", "sortingOrder=desc"} {
			whole := datasets(c, query)
			for _, size := range []int{2, 5} {
				var joined []string
				for page := 1; page <= len(whole)/size+2; page++ {
					joined = append(joined, datasets(c, fmt.Sprintf("%s&page=%d&pageSize=%d", query, page, size))...)
				}
				Equal(t, fmt.Sprintf("pages of %d with %q", size, query), joined, whole)
			}
			const totals = "[datasets.totalCount,sourceTypes]"
			Equal(t, "the totals with "+query, c.Get("/api/v1/datasets?pageSize=1&"+query).Pick(totals), c.Get("/api/v1/datasets?"+query).Pick(totals))
		}
	}

	lists := func(c *Client) string {
		return c.Get("/api/topics?pageSize=9").Pick("values.#.topicName") + c.Get("/api/metadata/topics?pageSize=9").Pick("values.#.topicName")
	}
	declare := func(topic string) {
		admin.Do(post, "/api/v1/metadata/topics", fmt.Sprintf(`{"topicName":%q,"keyType":"STRING","valueType":"STRING"}`, topic)).Expect(200)
	}
	declare("a.one")
	Equal(t, "the lists", []string{lists(ann), lists(bob)}, []string{`["a.Two","a.one"]["a.one"]`, `["b.one","b.two"][]`})
	admin.Do(del, "/api/topics/a.one", "").Expect(200)
	declare("b.two")
	Equal(t, "the lists after changes", []string{lists(ann), lists(bob)}, []string{`["a.Two"][]`, `["b.one","b.two"]["b.two"]`})
}
