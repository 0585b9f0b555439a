//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

// teamAWith is a group with all permissions on team-a.*, and more fields.
func teamAWith(more string) string {
	return fmt.Sprintf(`{%s,"namespaces":[{"wildcards":["team-a.*"],"permissions":%s}],"scopedPermissions":%s,"adminPermissions":%s}`,
		more, everyTopicPermission, everyScopedPermission, everyAdminPermissionButOne)
}

func sinkOf(keys string) string { return `{"connector.class":"PlainSink",` + keys + `}` }

func namesNone(t *testing.T, c *Client, hidden string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if body := c.Get(path).Expect(200).Body; strings.Contains(body, hidden) {
			t.Errorf("%s names %s: %s", path, hidden, body)
		}
	}
}

func TestATeamHasItsOwnSubjectsAndNoOthers(t *testing.T) {
	registry := newRegistry(t)
	record := func(name, field string) string {
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"f","type":%q}]}`, name, field)
	}
	registry.register("common", sr.TypeAvro, `"long"`)
	secret := registry.register("team-b.x-value", sr.TypeAvro, record("B", "int"))
	mixed := registry.register("team-a.mixed-value", sr.TypeAvro, record("M", "B"), sr.SchemaReference{Name: "B", Subject: "team-b.x-value", Version: 1})
	registry.register("team-a.base", sr.TypeAvro, record("A", "int"))
	registry.register("team-b.user-value", sr.TypeAvro, record("U", "A"), sr.SchemaReference{Name: "A", Subject: "team-a.base", Version: 1})
	server, admin := newCluster(t).serve(registry.config())
	team := confinedTo(t, server, "team-a.*")
	const proxy, newer, schema, full = "/api/proxy-sr", "/api/v1/sr/default", `{"schema":"\"string\""}`, `{"compatibility":"FULL"}`

	Equal(t, "the lists", []string{team.Get(proxy + "/subjects").Body, team.Get(proxy + "/subjects?offset=1&limit=1").Body, team.Get(proxy + "/subjects?offset=9").Body},
		[]string{`["team-a.base","team-a.mixed-value"]`, `["team-a.mixed-value"]`, `[]`})
	referring := []string{fmt.Sprint(proxy, "/schemas/ids/", mixed), proxy + "/subjects/team-a.mixed-value/versions/1", "/api/v1/datasets/schema-registry/team-a.mixed-value"}
	namesNone(t, team, "team-b", append(referring, "/api/v1/datasets?connections=schema-registry", proxy+"/config")...)
	Equal(t, "the admin's references", admin.Get(referring[0]).Pick("references.#.subject"), `["team-b.x-value"]`)
	Equal(t, "a hidden id", team.Get(fmt.Sprint(proxy, "/schemas/ids/", secret)).Expect(404).Body, team.Get(proxy+"/schemas/ids/999").Body)
	team.Get(referring[0]+"?format=resolved").Refused(403, "ShowTopic")
	Equal(t, "the refusal to delete", team.Do(del, proxy+"/subjects/team-a.base", "").Expect(422).Value("message").Str, "One or more references exist to the schema")

	for _, step := range [][3]string{
		{post, proxy + "/subjects/%s/versions?dryRun=true", schema}, {post, proxy + "/subjects/%s/versions", schema},
		{put, newer + "/subject/%s/current-version", schema}, {put, proxy + "/config/%s?dryRun=true", full},
		{put, proxy + "/config/%s", full}, {put, newer + "/subject/%s/config", full},
		{get, proxy + "/config/%s"}, {get, proxy + "/subjects/%s/versions"}, {get, proxy + "/subjects/%s/versions/latest"},
		{get, "/api/v1/datasets/schema-registry/%s"}, {del, proxy + "/subjects/%s/versions/1"},
		{post, proxy + "/subjects/%s/versions", schema}, {del, newer + "/subject/%s"},
	} {
		team.Do(step[0], fmt.Sprintf(step[1], "team-a.new-key"), step[2]).Expect(200)
		for _, hidden := range []string{"team-b.x-value", "team-b.none-value", "common"} {
			team.Do(step[0], fmt.Sprintf(step[1], hidden), step[2]).Refused(403, "ShowTopic")
		}
	}
	team.Do(put, proxy+"/config", full).Refused(403, "ShowTopic")
	team.Do(put, newer+"/config?dryRun=true", full).Refused(403, "ShowTopic")
	refer := func(name, subject string) Response {
		return team.Do(post, proxy+"/subjects/team-a.r-value/versions", fmt.Sprintf(`{"schema":%q,"references":[{"name":%q,"subject":%q,"version":1}]}`, record("R", name), name, subject))
	}
	refer("B", "team-b.x-value").Refused(403, "ShowTopic")
	refer("A", "team-a.base").Expect(200)
}

func TestATeamHasItsOwnConnectorsAndNoOthers(t *testing.T) {
	fake := newFakeConnect()
	server, admin := newCluster(t).serve("connect:\n  dev: " + fake.worker(t).URL + "\n  vault: " + newFakeConnect().worker(t).URL)
	admin.Do(put, devConnectors+"/theirs/config", sinkOf(`"topics":"team-a.x,team-b.x"`)).Expect(201)
	admin.Do(put, devConnectors+"/vague/config", `{"connector.class":"Plain"}`).Expect(201)
	team := member(t, server, teamAWith(`"connectClustersPermissions":["dev"]`))
	own := sinkOf(`"topics.regex":"team-a\\..*"`)
	team.Do(post, "/api/proxy-connect/DEV/connectors", `{"name":"ours","config":`+own+`}`).Expect(201)

	Equal(t, "the lists", []string{team.Get(devConnectors).Body, team.Get(devConnectors + "?expand=status").Pick("@keys"), team.Get(devConnectors + "?expand=info").Pick("@keys")},
		[]string{`["ours"]`, `["ours"]`, `["ours"]`})
	Eventually(t, "both clusters' health", func() bool { return admin.Get("/api/v1/services").Value("connect.nodes.#").Int() == 2 })
	namesNone(t, team, "vault", "/api/config", connectionsPath, "/api/v1/services", "/api/static/supported-connectors")
	Equal(t, "the team's workers", team.Get("/api/v1/services").Pick("connect.nodes.#.name"), `["dev"]`)
	for _, path := range []string{"connectors", "connector-plugins", "connectors/ours"} {
		Equal(t, "the hidden cluster", team.Get("/api/proxy-connect/vault/"+path).Expect(404).Body, strings.ReplaceAll(team.Get("/api/proxy-connect/none/"+path).Body, "none", "vault"))
	}
	team.Do(put, "/api/proxy-connect/vault/connectors/ours/config", own).Expect(404)

	fake.takeWrites()
	for config, cause := range map[string]string{
		sinkOf(`"topics":"team-b.x"`):                                                "may read",
		sinkOf(`"topics.regex":"team-a.*"`):                                          "team-a*",
		sinkOf(`"topics":"team-a.x","errors.deadletterqueue.topic.name":"team-b.x"`): "may write",
		sinkOf(`"topics":"team-a.x","consumer.override.group.id":"billing"`):         "group.id",
		`{"connector.class":"Plain"}`:                                                "does not limit",
	} {
		for _, path := range []string{"/new/config", "/ours/config", "/ours/config?dryRun=true"} {
			team.Do(put, devConnectors+path, config).Refused(403, cause)
		}
	}
	blind := member(t, server, `{"namespaces":[{"wildcards":["team-a.*"],"permissions":["ShowTopic"]}],"scopedPermissions":["ManageConnectors"]}`)
	blind.Do(put, devConnectors+"/new/config", own).Refused(403, "QueryTopic")
	blind.Do(put, devConnectors+"/new/config", `{"connector.class":"Plain","topic":"team-a.x"}`).Refused(403, "InsertData")
	team.Do(put, devConnectors+"/theirs/config", own).Refused(409, "already exists")
	team.Do(put, devConnectors+"/theirs/config?dryRun=true", own).Refused(409, "already exists")
	steps := [][2]string{
		{get, ""}, {get, "/config"}, {get, "/status"}, {get, "/tasks"}, {get, "/tasks/0/status"},
		{put, "/pause"}, {put, "/resume"}, {post, "/restart"}, {post, "/tasks/0/restart"}, {del, ""},
	}
	for _, step := range steps {
		missing := team.Do(step[0], devConnectors+"/none"+step[1], "").Body
		for _, name := range []string{"theirs", "vague"} {
			Equal(t, "a hidden connector", team.Do(step[0], devConnectors+"/"+name+step[1], "").Expect(404).Body, strings.ReplaceAll(missing, "none", name))
		}
	}
	Equal(t, "the writes", len(fake.takeWrites()), 0)

	restart := func(cluster, connector string) Response {
		return team.Do(post, alertSettings+"6000/conditions", fmt.Sprintf(`{"condition":{"cluster":%q,"connector":%q,"attempts":0,"gracePeriod":"1s"}}`, cluster, connector))
	}
	for _, on := range [][2]string{{"dev", "theirs"}, {"dev", "none"}, {"dev", "our*"}, {"*", "ours"}} {
		restart(on[0], on[1]).Expect(403)
	}
	restart("vault", "ours").Refused(400, "this environment has dev")
	rule := restart("Dev", "ours").Expect(200).Value("id").Str
	alerted(t, admin, autoRestart(admin, "theirs", 0, 1e9), "raised dev/theirs")
	Becomes(t, "the team's alerts", func() string { return team.Get(openAlerts).Pick("#.rule") }, `["`+rule+`"]`)
	namesNone(t, team, "theirs", alertSettings+"6000", "/api/alerts")
	team.Do(post, silences, `{"alertId":6000,"instance":"dev/ours","duration":"1h"}`).Expect(200)
	team.Do(post, silences, `{"alertId":6000,"instance":"dev/*","duration":"1h"}`).Expect(403)

	team.Do(put, devConnectors+"/ours/config", sinkOf(`"topics":"team-a.y"`)).Expect(200)
	for _, step := range steps {
		if answer := team.Do(step[0], devConnectors+"/ours"+step[1], ""); answer.Status >= 300 {
			t.Errorf("%s on the team's own connector: %s", step, answer.Body)
		}
	}
	Equal(t, "the team's history", team.Story("connector/dev/ours"), admin.Story("connector/dev/ours"))
}

func TestATeamHasItsOwnAlertsAndCannotRedirectOthers(t *testing.T) {
	kafka, pager := newCluster(t), newHook(t)
	for _, name := range []string{"team-a", "team-b"} {
		kafka.create(name+".x", 1, 3)
		kafka.fill(name+".x", 0, 5)
		kafka.commit(name+"-app", name+".x", 0)
	}
	server, admin := kafka.serve()
	pager.channel(admin, "pager")
	team := confinedTo(t, server, "team-a.*")
	lagOn := func(topic string) string { return `"lag >= 1 on group * and topic ` + topic + `"` }
	silence := func(c *Client, id int, instance string) Response {
		return c.Do(post, silences, fmt.Sprintf(`{"alertId":%d,"instance":%q,"duration":"1h"}`, id, instance))
	}

	theirs, ours := watch(admin, 2000, lagOn("team-b.*")), watch(team, 2000, lagOn("team-a.*"), `"channels":["pager"]`)
	stopped := watch(admin, 2000, `{"group":"team-b-app","status":"stalled or stopped"}`)
	pager.takes(t, "firing team-a-app on team-a.x")
	alerted(t, admin, theirs, "raised team-b-app on team-b.x")
	alerted(t, admin, stopped, "raised team-b-app")
	theirSilence := silence(admin, 2000, "* on team-b.x").Expect(200).Value("id").Str
	Equal(t, "the open alerts", team.Get(openAlerts).Pick("#.rule"), `["`+ours+`"]`)
	Equal(t, "the conditions", team.Get(alertSettings+"2000").Pick("conditions.@keys"), `["`+ours+`"]`)
	namesNone(t, team, "team-b", "/api/v1/alert/settings", "/api/alerts/settings", "/api/alerts/settings/2000/condition", silences)

	conditions := alertSettings + "2000/conditions/"
	for _, topic := range []string{"team-b.x", "team-*", "*"} {
		team.Do(put, conditions+ours, `{"condition":`+lagOn(topic)+`}`).Refused(403, "ShowTopic")
		team.Do(post, alertSettings+"5000/conditions?dryRun=true", `{"condition":{"datasetName":"`+topic+`","threshold":{"type":"more_than","messages":1},"duration":"PT1M"}}`).Refused(403, "ShowTopic")
	}
	narrower := `{"condition":` + lagOn("team-a.x") + `}`
	team.Do(put, conditions+theirs, narrower).Expect(404)
	team.Do(post, conditions+theirs, narrower).Expect(404)
	team.Do(del, conditions+theirs, "").Expect(404)
	team.Do(put, conditions+ours, narrower).Expect(200)
	team.Do(put, "/api/alerts/settings/2000", "").Expect(200) // it is on already
	for _, change := range []string{`{"enable":false}`, `{"channels":["pager"]}`} {
		team.Do(put, alertSettings+"2000", change).Refused(403, "ShowTopic")
	}

	posted := func(id int, instance string) Response {
		return team.Do(post, "/api/alerts", fmt.Sprintf(`{"alertId":%d,"labels":{"severity":"HIGH","instance":%q},"annotations":{"summary":"trouble"}}`, id, instance))
	}
	for id, instance := range map[int]string{2000: "* on team-a.*", 5000: "team-a.x", 4001: "team-a.*"} {
		team.Do(del, silences+"/"+silence(team, id, instance).Expect(200).Value("id").Str, "").Expect(200)
		posted(id, instance).Expect(200)
	}
	for id, instance := range map[int]string{2000: "team-a.*", 5000: "team-b.x", 4001: "*", 1000: "team-a.x"} {
		silence(team, id, instance).Expect(403)
		posted(id, instance).Expect(403)
	}
	silence(team, 0, "team-a.*").Expect(403)
	silence(team, 5000, "").Expect(403)
	team.Do(del, silences+"/"+theirSilence, "").Expect(404)
	team.Do(del, conditions+ours, "").Expect(200)

	local := member(t, server, fmt.Sprintf(`{"environments":[%s],"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic"]}],"scopedPermissions":["ViewConnectors"],"adminPermissions":["ManageAlertRules"]}`,
		admin.Get("/api/config").Pick(`loupe\.environment`)))
	local.Do(put, alertSettings+"2000", `{"channels":["pager"]}`).Expect(200)
	whole := admin.Get(channelsPath + "/pager")
	for _, c := range []*Client{team, local} {
		shown := c.Get(channelsPath + "/pager").Expect(200)
		Equal(t, "whether the delivery and all the properties show", []bool{whole.Value("delivery").Exists(), shown.Value("delivery").Exists(), shown.Pick("properties") == whole.Pick("properties")}, []bool{true, false, false})
		for _, step := range [][3]string{
			{post, channelsPath, hookChannel("mine", "pager")}, {put, channelsPath + "/pager", hookChannel("pager", "pager")},
			{post, channelsPath + "/pager/test"}, {del, channelsPath + "/pager"}, {post, "/api/v1/audit/channels", hookChannel("mine", "pager")},
			{post, connectionsPath, pager.connection("mine", "key")}, {put, connectionsPath + "/pager", pager.connection("pager", "key")},
			{post, connectionsPath + "/test", pager.connection("mine", "key")}, {del, connectionsPath + "/pager"},
		} {
			c.Do(step[0], step[1], step[2]).Expect(403)
		}
	}

	stranger := member(t, server, `{"environments":["else*"],"scopedPermissions":`+everyScopedPermission+`,"adminPermissions":["ManageAlertRules"]}`)
	for _, path := range []string{openAlerts, silences, channelsPath, connectionsPath, "/api/v1/services", "/api/proxy-sr/subjects", devConnectors} {
		stranger.Get(path).Expect(403)
	}
}

func TestNobodySendsThemselvesWhatTheyMayNotRead(t *testing.T) {
	server, admin := newCluster(t).serve()
	sink := newHook(t)
	auditing := func(name string) string { return strings.NewReplacer("siem", name, "ops", name).Replace(auditHook) }
	sink.channel(admin, "pager")
	admin.Do(post, connectionsPath, sink.connection("siem", "key")).Expect(201)
	admin.Do(post, auditChannelsPath, auditing("siem")).Expect(201)
	with := func(permissions string) *Client {
		return member(t, server, `{"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic","ViewTopicMetadata"]}],
			"scopedPermissions":["ViewConnectors","ViewKafkaConsumers","ViewSchemaRegistry"],"adminPermissions":["ManageConnections"`+permissions+`]}`)
	}
	const allButUsers = `,"ViewAuditLogs","ViewAlertRules","ViewKafkaSettings","ViewDataPolicies"`
	plumber, partial, auditor := with(""), with(allButUsers), with(allButUsers+`,"ViewUsers"`)

	plumber.Do(post, connectionsPath, sink.connection("mine", "key")).Expect(201)
	plumber.Do(put, connectionsPath+"/mine", sink.connection("mine", "other")).Expect(200)
	plumber.Do(put, connectionsPath+"/pager", sink.connection("pager", "other")).Refused(403, "ViewAlertRules")
	partial.Do(put, connectionsPath+"/pager", sink.connection("pager", "other")).Expect(200)
	for _, step := range [][3]string{
		{post, auditChannelsPath, auditing("mine")}, {put, auditChannelsPath + "/siem", auditing("siem")},
		{put, connectionsPath + "/siem", sink.connection("siem", "other")}, {del, auditChannelsPath + "/siem"},
	} {
		plumber.Do(step[0], step[1], step[2]).Refused(403, "ViewAuditLogs")
		partial.Do(step[0], step[1], step[2]).Refused(403, "ViewUsers")
		Equal(t, "the class of the answer to "+step[0]+" "+step[1], auditor.Do(step[0], step[1], step[2]).Status/100, 2)
	}
}
