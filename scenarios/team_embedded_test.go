//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// estate is a server with every service, on which teams keep their things.
type estate struct {
	*cluster
	server   *Server
	admin    *Client
	registry *registry
	connect  *fakeConnect
	hook     *hook
}

func newEstate(t *testing.T, teams ...string) *estate {
	e := unopenedEstate(t, teams...)
	e.open(Serve(t, e.config(e.registry.config(), fmt.Sprintf("connect: {dev: %q}", e.connect.worker(t).URL), everyRole)))
	return e
}

// unopenedEstate gives each team a topic, a subject, a connector and a group before Loupe first looks.
func unopenedEstate(t *testing.T, teams ...string) *estate {
	e := &estate{cluster: newCluster(t), registry: newRegistry(t), connect: newFakeConnect(), hook: newHook(t)}
	e.stock(teams...)
	return e
}

func (e *estate) stock(teams ...string) {
	for _, name := range teams {
		topic := name + ".orders"
		e.create(topic, 1, 3)
		e.produceLines(topic, 0, `k|{"owner":"`+name+`.secret"}`, `k|{"owner":"`+name+`.secret"}`, `k|{"owner":"nobody"}`)
		e.commit(name+".readers", topic, 1)
		e.commit("both", topic, 1)
		e.registry.register(name+".older-value", 0, `{"type":"fixed","size":1,"name":"n","doc":"`+name+`.secret"}`)
		e.connect.configs[name+".older"] = map[string]string{"name": name + ".older", "connector.class": "Plain", "topics.regex": name + `\..*`}
	}
}

// open takes a server whose first environment has the estate's services.
func (e *estate) open(server *Server) {
	t := e.t
	e.server, e.admin = server, server.Admin()
	for _, scope := range []string{"schemas/registry", "connectors/dev", "acls/all"} {
		shows(t, e.admin, "/api/v1/journal?type=cluster.surveyed", `events.#(data.scope=="`+scope+`").type`, `"cluster.surveyed"`)
	}
	e.admin.Do(post, "/api/v1/serviceaccount", robot).Expect(200)
	e.hook.channel(e.admin, "ops")
	e.admin.Do(post, auditChannelsPath, auditHook).Expect(201)
	for _, setting := range []string{"3000", "4000", "4001"} {
		e.admin.Do(put, alertSettings+setting, `{"enabled":true,"channels":["ops"]}`).Expect(200)
	}
}

const robot = `{"name":"robot","groups":["read"]}`

const auditHook = `{"name":"siem","connectionName":"ops","templateName":"Webhook","properties":[{"key":"method","value":"post"},{"key":"body","value":"{{ACTION}}"}]}`

// team is a namespace, and the ids that the server gave to its things.
type team struct {
	name                         string
	rule, silence, query, schema string
	requests                     []string // admin's own, and one for admin to decide
	members                      string   // a user group, and its one user
	policy                       string
	changes                      []string // seqs that can be reverted
}

// own puts the team's name in place of TEAM.
func (tm team) own(text string) string { return strings.ReplaceAll(text, "TEAM", tm.name) }

// plant makes one of everything that can refer to a team's topic.
func (e *estate) plant(name string) team {
	t, admin, tm := e.t, e.admin, team{name: name}
	do := func(method, path, body string) Response {
		t.Helper()
		r := admin.Do(method, tm.own(path), tm.own(body))
		if r.Status >= 300 {
			r.Expect(200)
		}
		return r
	}
	topic := name + ".orders"
	do(post, "/api/topics", `{"topicName":"TEAM.gone","partitions":1,"replication":1}`)
	do(del, "/api/topics/TEAM.gone", "")
	do(put, "/api/configs/topics/TEAM.orders", setting("retention.ms", "5000000000"))
	do(post, declareBody, `{"topicName":"TEAM.orders","keyType":"STRING","valueType":"JSON"}`)
	do(put, "/api/v1/datasets/kafka/TEAM.orders/description", `{"description":"TEAM.secret"}`)
	do(put, "/api/v1/datasets/kafka/TEAM.orders/tags", `{"tags":[{"name":"TEAM.tag"}]}`)
	tm.policy = do(post, dataPolicies, `{"name":"TEAM.cards","obfuscation":"All","datasets":["TEAM.cards"],"fields":["card"]}`).Value("id").Str
	tm.requests = []string{do(post, topicRequests, `{"topicName":"TEAM.wanted","partitions":1,"replication":1}`).Value("id").Str}

	tm.schema = do(post, proxySR+"/subjects/TEAM.orders-value/versions", schemaBody(`{"type":"fixed","size":2,"name":"n","doc":"TEAM.secret"}`)).Pick("id")
	do(put, proxySR+"/config/TEAM.orders-value", `{"compatibility":"NONE"}`)
	do(put, "/api/v1/datasets/schema-registry/TEAM.orders-value/description", `{"description":"TEAM.secret"}`)

	do(put, "/api/acl", aclBody("Topic", "TEAM.orders", "Literal", "User:ann", "Allow", "Read"))
	do(put, "/api/acl", aclBody("Topic", "TEAM.", "Prefixed", "User:ann", "Allow", "Write"))
	do(put, "/api/consumers/TEAM.readers/offsets", `{"type":"start"}`)
	do(put, "/api/consumers/both/offsets/topics/TEAM.orders/partitions/0", `{"type":"start"}`)
	do(get, "/any/stream/poll/TEAM.app/TEAM.orders?from=earliest", "")

	for _, connector := range []string{"TEAM.sink", "TEAM.retired"} {
		do(post, devConnectors, `{"name":"`+connector+`","config":{"connector.class":"Plain","topics":"TEAM.orders"}}`)
	}
	do(put, devConnectors+"/TEAM.sink/pause", "")
	do(put, devConnectors+"/TEAM.sink/resume", "")
	do(del, devConnectors+"/TEAM.retired", "")
	admin.Do(put, tm.own(devConnectors+"/TEAM.sink/config"), tm.own(`{"connector.class":"Plain","topics":"TEAM.orders","tasks.max":"many"}`)).Expect(400)

	do(post, streamsPath, processorBody("TEAM.copier", `,"runners":1`, copying, "TEAM.copies", "TEAM.orders"))
	do(put, streamsPath+"/TEAM.copier/stop", "")

	tm.rule = watch(admin, 2000, tm.own(`"lag >= 1 on group * and topic TEAM.*"`), `"channels":["ops"]`)
	for _, rule := range []string{
		tm.rule, watch(admin, 2000, tm.own(`"status stopped on group TEAM.readers and topic TEAM.orders"`)),
		watch(admin, 6000, tm.own(`{"cluster":"dev","connector":"TEAM.sink","attempts":1,"gracePeriod":"PT1H"}`)),
	} {
		Eventually(t, "the alert of "+rule, func() bool { return len(admin.Journal("stream=alert/"+rule)) > 0 })
	}
	tm.silence = do(post, silences, `{"alertId":2000,"instance":"* on TEAM.orders","duration":"1h"}`).Value("id").Str
	do(post, "/api/alerts", `{"alertId":1000,"labels":{"severity":"HIGH","instance":"TEAM.orders"},"annotations":{"summary":"TEAM.secret"}}`)

	admin.Query(tm.own("SELECT * FROM TEAM.orders"))
	admin.Query(tm.own("INSERT INTO TEAM.orders(_key, owner) VALUES ('k', 'TEAM.secret')"))
	admin.Query(tm.own("SELECT * FROM __tables WHERE name = 'TEAM.orders'"))
	admin.Open(QueryPath("SELECT * FROM "+topic) + "&live=true")
	Eventually(t, "the running query", func() bool {
		tm.query = admin.Get("/api/sql/queries").Pick(`#(sql%"*` + topic + `*").id`)
		return tm.query != ""
	})

	insider := confinedTo(t, e.server, name+".*")
	tm.members = insider.Get("/api/auth").Value("user").Str
	tm.requests = append(tm.requests, insider.Do(post, topicRequests, tm.own(`{"topicName":"TEAM.needed","partitions":1,"replication":1}`)).Value("id").Str)
	confinedTo(t, e.server, "other.*").Get("/api/topics/" + topic).Expect(403)

	e.setConfig(topic, "segment.ms", "7000000")
	shows(t, admin, "/api/v1/journal?user=external&type=topic.&topic="+topic, "events.#", "1")
	for _, filter := range []string{"type=topic.reconfigured&topic=" + topic, "type=acl.created&topic=" + topic, "type=offsets.reset&topic=" + topic, "stream=rule/" + tm.rule} {
		tm.changes = append(tm.changes, admin.Journal(filter)[0].Get("seq").Raw)
	}
	return tm
}

// tourOf calls each route on a team's things, as a user of this name.
func (e *estate) tourOf(tm team, user string) tour {
	const (
		formats   = `{"topicName":"TEAM.orders","keyType":"STRING","valueType":"JSON"}`
		condition = "lag >= 2 on group TEAM.readers and topic TEAM.orders"
		sink      = `{"connector.class":"Plain","topics":"TEAM.orders","tasks.max":"2"}`
		schema    = `{"type":"fixed","size":3,"name":"n"}`
	)
	tr := tour{
		values: map[string][]string{
			"{topic}": {"TEAM.orders"}, "{partition}": {"0"}, "{offset}": {"1"}, "{resource}": {"any"}, "{senderAppId}": {user},
			"{group}": {"TEAM.readers", "both"}, "{topic_or_group}": {"TEAM.orders", "TEAM.readers", "both"},
			"{cluster}": {"dev"}, "{connector}": {"TEAM.sink", "TEAM.older"}, "{task}": {"0"},
			"{subject}": {"TEAM.orders-value"}, "{version}": {"1"}, "ids/{id}": {tm.schema},
			"kafka/{name}": {"TEAM.orders"}, "schema-registry/{name}": {"TEAM.orders-value"},
			"topic-requests/{id}": tm.requests, "queries/{id}": {tm.query}, "silences/{id}": {tm.silence}, "{seq}": tm.changes,
			"settings/{id}": {"2000", "6000"}, "{uuid}": {tm.rule}, "alert/channels/{id}": {"ops"}, "audit/channels/{id}": {"siem"},
			"connections/{name}": {"ops"}, "{template}": {"Webhook"}, "brokers/{id}": {"0"}, "{user}": {"ann"}, "{clientId}": {"app"},
			"user/{name}": {tm.members}, "group/{name}": {tm.members}, "{newName}": {"copy"}, "serviceaccount/{name}": {"robot"}, "assets/{name}": {"index.js"},
			"logs/{cluster}": {"IN-PROC"}, "{namespace}": {"Lenses"}, "{pod}": {"TEAM.copier"},
			"policy/{id}": {tm.policy}, "streams/{id}": {"TEAM.copier"}, "topology/{id}": {"TEAM.copier", "dev:TEAM.sink"}, "{runners}": {"0"}, "{log}": {"INFO", "METRICS"}, "{property}": {"topics"}, "{value}": {"x"},
		},
		inputs: map[string][]string{
			`POST /api/login`:             {`{"user":"nora","password":"` + Password + `"}`},
			`GET /api/logout`:             {"?token=" + e.server.Login("nora", Password).Token},
			`POST /api/v1/cluster/accept`: {`{"clusterId":"another"}`},

			`POST /api/v1/user`:                        {`{"username":"newcomer","password":"` + Password + `","groups":["read"]}`},
			`PUT /api/v1/(user|serviceaccount)/{name}`: {`{"groups":["read"]}`},
			`PUT /api/v1/user/{name}/password`:         {`{"value":"` + Password + `2"}`},
			`POST /api/v1/group`:                       {`{"name":"newcomers"}`},
			`PUT /api/v1/group/{name}`:                 {`{"namespaces":[{"wildcards":["TEAM.o*"],"permissions":["ShowTopic"]}]}`},
			`POST /api/v1/serviceaccount`:              {robot},

			`POST /api/protection/policy`:     {`{"name":"more","obfuscation":"All","datasets":["TEAM.more"],"fields":["card"]}`},
			`PUT /api/protection/policy/{id}`: {`{"name":"TEAM.cards","obfuscation":"Last-4","fields":["card"]}`},

			`POST /api/topics`: {`{"topicName":"TEAM.orders"}`, `{"topicName":"TEAM.new","partitions":1,"replication":1}`},
			`PUT /api/(configs/topics|topics/config)/{topic}`: {setting("max.message.bytes", "2000000")},
			`DELETE /api/configs/topics/{topic}`:              {`["max.message.bytes"]`},
			`PUT .*/{topic}/partitions`:                       {`{"partitions":2}`},
			`PUT /api/v1/kafka/topic/policy`:                  {`{"config":{"partitions":{"min":1},"replication":{"min":1},"retention":{"size":{"max":-1},"time":{"max":-1}}}}`},
			`POST /api/v1/topic-requests`:                     {`{"topicName":"TEAM.wanted"}`, `{"topicName":"TEAM.orders"}`, `{"topicName":"TEAM.asked"}`},
			`POST .*/reject`:                                  {`{"reason":"no"}`},
			`POST /api/v1/metadata/topics`:                    {formats},
			`POST /api/metadata/topics/{topic}`:               {"?keyType=STRING&valueType=JSON"},
			`GET /api/metadata/topics/{topic}`:                {"", "?detect=true"},
			`PUT .*/description`:                              {`{"description":"described"}`},
			`PUT .*/tags`:                                     {`{"tags":[{"name":"tagged"}]}`},
			`GET /api/v1/samples`:                             {"?topic=TEAM.orders", "?topic=TEAM.orders&group=both"},

			`PUT /api/consumers/{group}/offsets`: {`{"type":"end"}`, `{"type":"end","topics":["TEAM.orders"]}`},
			`PUT .*/partitions/{partition}`:      {`{"type":"start"}`},
			`GET .*/stream/poll/.*`:              {"?from=earliest"},
			`POST .*/stream/commit/.*`:           {`[{"partition":0,"offset":1}]`},

			`PUT /api/acl`:                        {aclBody("Topic", "TEAM.orders", "Literal", "User:ann", "Allow", "Read")},
			`DELETE /api/acl`:                     {aclBody("Topic", "TEAM.", "Prefixed", "User:ann", "Allow", "Write")},
			`PUT /api/quotas/.*`:                  {`{"producer_byte_rate":"100000"}`},
			`GET /api/v1/quotas/effective`:        {"?user=ann&clientId=app"},
			`PUT /api/configs/brokers(/{id})?`:    {`{"log.cleaner.threads":"2"}`},
			`DELETE /api/configs/brokers(/{id})?`: {`["log.cleaner.threads"]`},
			`POST .*/partitions/elect`:            {"{}", `{"partitions":[{"topic":"TEAM.orders","partition":0}]}`},

			`POST /api(/v1)?/streams`: {processorBody("another", `,"runners":0`, copying, "TEAM.copies", "TEAM.orders")},
			`POST .*/workers`:         {`{"worker":"w"}`},

			`GET .*/connectors`:                    {"", "?expand=info&expand=status"},
			`POST .*/connectors`:                   {`{"name":"TEAM.another","config":` + sink + `}`},
			`PUT .*/{connector}/config`:            {sink},
			`POST .*/{subject}/versions`:           {schemaBody(schema)},
			`PUT .*/current-version`:               {`{"format":"AVRO","schema":` + schema + `}`},
			`PUT /api/(proxy-sr|v1/sr)/.*config.*`: {`{"compatibility":"NONE"}`},

			`POST /api/v./connection/.*`:    {e.hook.connection("spare", "cred")},
			`PUT /api/v./connection/.*`:     {e.hook.connection("ops", "cred")},
			`POST /api/v1/alert/channels`:   {hookChannel("spare", "ops")},
			`PUT /api/v1/alert/channels/.*`: {hookChannel("ops", "ops")},
			`POST /api/v1/audit/channels`:   {auditHook},
			`PUT /api/v1/audit/channels/.*`: {auditHook},

			`POST /api/alerts`:                      {`{"alertId":1000,"labels":{"severity":"HIGH","instance":"x"},"annotations":{"summary":"trouble"}}`},
			`PUT /api/v1/alert/settings/{id}`:       {`{"enabled":true}`},
			`POST /api/alerts/settings/{id}/cond.*`: {condition},
			`POST .*/conditions(/{uuid})?`:          {`{"condition":"` + condition + `"}`},
			`PUT .*/conditions/{uuid}`:              {`{"condition":"` + condition + `"}`},
			`POST /api/v1/alert/silences`:           {`{"alertId":2000,"instance":"TEAM.readers on TEAM.orders","duration":"1h"}`},
			`DELETE /api/(audit|v1/alert/events)`:   {"?timestamp=2020-01-01"},

			`GET /api/v1/journal(/export)?`: {"", "?topic=TEAM.orders", "?stream=topic/TEAM.orders"},
			`GET /api/v1/journal/timeline`:  {"?limit=1000", "?changes=true", "?ofTopic=TEAM.orders", "?ofGroup=TEAM.readers"},
			`GET /api/v1/journal/diff`:      {"?from=1"},
			`POST .*/revert`:                {"?dryRun=true"},
			`POST /api/v1/sql/presentation`: {`{"sql":"SELECT * FROM ","caret":14}`, `{"sql":"SELECT * FROM team-","caret":19}`, `{"sql":"SELECT  FROM TEAM.orders","caret":7}`},
		},
		produce: func() { e.produceLines(tm.name+".orders", 0, tm.own(`k|{"owner":"TEAM.secret"}`)) },
		requests: [][2]string{
			{"SUBSCRIBE", selecting("TEAM.orders")}, {"PUBLISH", `{"topic":"TEAM.orders","key":"k","value":"{}"}`}, {"COMMIT", committing("TEAM.orders", 0)},
		},
	}
	for _, sql := range []string{
		"SELECT * FROM TEAM.orders", "SELECT * FROM TEAM.order", "DESCRIBE TEAM.orders", "SHOW TABLES", "SHOW QUERIES",
		"SELECT * FROM __tables", "SELECT * FROM __fields", "INSERT INTO TEAM.orders(_key, n) VALUES ('k', 1)",
	} {
		tr.say(sql)
	}
	for _, lists := range []map[string][]string{tr.values, tr.inputs, {"": tr.statements}} {
		for _, list := range lists {
			for i := range list {
				list[i] = tm.own(list[i])
			}
		}
	}
	for i := range tr.requests {
		tr.requests[i][1] = tm.own(tr.requests[i][1])
	}
	return tr
}
