//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestTheTopologyJoinsWhatEachCallerMaySee(t *testing.T) {
	const graph = "/api/v1/topology"
	kafka := newCluster(t)
	for _, topic := range []string{"a.in", "a.logs.1", "a.logs.2", "b.in"} {
		kafka.create(topic, 1, 3)
		kafka.produceLines(topic, 0, `k|{"team":"x","n":1}`, `k|{"team":"x","n":2}`)
	}
	kafka.commit("readers", "a.in", 1)
	kafka.commit("readers", "b.in", 0)
	kafka.commit("connect-archive", "a.logs.1", 0)
	worker := newFakeConnect().worker(t)
	server, admin := kafka.serve(fmt.Sprintf("connect: {dev: %q}", worker.URL))
	for name, config := range map[string]string{
		"archive": `"connector.class":"Flaky","topics.regex":"a\\.logs\\..*","errors.deadletterqueue.topic.name":"a.dead"`,
		"b.feed":  `"connector.class":"Flaky","topic":"b.in"`,
	} {
		admin.Do(post, devConnectors, `{"name":"`+name+`","config":{`+config+`}}`).Expect(201)
	}
	id := admin.Do(post, streamsPath, processorBody("totals", `,"paused":true`, totalling, "a.out", "a.in")).Expect(200).Body
	processor := "PROCESSOR-" + id

	shows(t, admin, graph, "nodes.#.[id,state,lag]", `[["CONNECTOR-dev:archive","TASK_FAILED",2],["CONNECTOR-dev:b.feed","TASK_FAILED",null],`+
		`["GROUP-readers","stopped",3],["`+processor+`","STOPPED",2],["TOPIC-a.dead","MISSING",null],["TOPIC-a.in",null],`+
		`["TOPIC-a.logs.1",null],["TOPIC-a.logs.2",null],["TOPIC-a.out",null],["TOPIC-b.in",null]]`)
	shows(t, admin, graph, "edges.#.[from,to,lag,guessed]", `[["TOPIC-a.in","`+processor+`",2],["`+processor+`","TOPIC-a.out",null],`+
		`["TOPIC-a.logs.1","CONNECTOR-dev:archive",2],["TOPIC-a.logs.2","CONNECTOR-dev:archive",null,true],["CONNECTOR-dev:archive","TOPIC-a.dead",null],`+
		`["CONNECTOR-dev:b.feed","TOPIC-b.in",null],["TOPIC-a.in","GROUP-readers",1],["TOPIC-b.in","GROUP-readers",2]]`)
	for name, want := range map[string]string{
		id:            `[[["TOPIC-a.in"],["TOPIC-a.out"]]]`,
		"dev:archive": `[[["TOPIC-a.logs.1","TOPIC-a.logs.2"],["TOPIC-a.dead"]]]`,
		"dev:b.feed":  `[[[],["TOPIC-b.in"]]]`,
	} {
		Equal(t, "the neighbours of "+name, admin.Get("/api/topology/"+name).Expect(200).Pick("#.[parents,descendants]"), want)
	}

	ann := confinedTo(t, server, "a.*")
	hers := ann.Get(graph).Expect(200)
	Equal(t, "a trace of the other team", strings.Contains(hers.Body, "b.in") || strings.Contains(hers.Body, "b.feed"), false)
	Equal(t, "the lag of the group that they share", hers.Pick(`nodes.#(name=="readers").lag`), "1")
	for _, name := range []string{"dev:b.feed", "dev:none", "none"} {
		ann.Get("/api/topology/"+name).Refused(404, "no processor or connector")
	}
	const withTopics = `{"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic"]}],"scopedPermissions":%s}`
	member(t, server, fmt.Sprintf(withTopics, `["ViewSQLProcessors"]`)).Get(graph).Refused(403, "ViewTopology")
	Equal(t, "with no right but to topics", member(t, server, fmt.Sprintf(withTopics, `["ViewTopology"]`)).Get(graph).Pick("[nodes.#.name,edges,problems]"),
		`[["a.in","a.logs.1","a.logs.2","a.out","b.in"],[],[]]`)

	worker.Close()
	Equal(t, "without Connect", admin.Get(graph).Expect(200).Pick(`[problems.#.[part,cluster],nodes.#(kind=="processor").name]`), `[[["connectors","dev"]],"totals"]`)
	admin.Get("/api/topology/dev:archive").Expect(502)
}

func TestAnEditorChecksATextAsAProcessorWhenAsked(t *testing.T) {
	kafka := newCluster(t)
	kafka.create("in", 1, 3)
	_, admin := kafka.serve()
	const body = "{\"sql\":\"SELECT * FROM `in`\",\"processor\":%t}"
	for processor, want := range map[bool]string{false: `[]`, true: `["error"]`} {
		Equal(t, "the errors", admin.Do(post, "/api/v1/sql/presentation", fmt.Sprintf(body, processor)).Expect(200).Pick(`lints.#(type=="error")#.type`), want)
	}
}
