//go:build !real

package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

const silences = "/api/v1/alert/silences"

func TestBadRulesAreRefusedAndNothingIsSaved(t *testing.T) {
	_, admin := newCluster(t).serve()
	const lag, produced = alertSettings + "2000/conditions", alertSettings + "5000/conditions"
	for _, bad := range [][4]string{
		{post, "/api/alerts/settings/2000/condition", "lag > 5 on g", "not of the form"},
		{post, "/api/alerts/settings/2000/condition/first", "lag >= 5 on group g and topic t", "UUID"},
		{post, "/api/alerts/settings/4000/condition", "lag >= 5 on group g and topic t", "takes no conditions"},
		{post, lag, `{"condition":"lag >= 0 on group g and topic t"}`, "from 1"},
		{post, lag, `{"condition":"lag >= 99999999999999999999 on group g and topic t"}`, "64 bits"},
		{post, lag, `{"condition":{"group":"g","topic":"a b","threshold":1}}`, "no topic can be named"},
		{post, lag, `{"condition":{"group":"g","topic":"t","treshold":1}}`, "treshold"},
		{post, lag, `{"condition":{"group":"g","topic":"t","threshold":1,"mode":"sum"}}`, "PerTopicMode"},
		{post, lag, `{"condition":{"group":"g","status":"asleep"}}`, "asleep"},
		{post, lag, `{"condition":"lag >= 1 on group g and topic t","channels":["nowhere"]}`, "nowhere"},
		{post, lag, `{"condition":"lag >= 1 on group g and topic t","hold":30}`, "duration"},
		{post, lag, `{"condition":"lag >= 1 on group g and topic t","severity":"dire"}`, "CRITICAL"},
		{post, produced, `{"condition":"lag >= 1 on group g and topic t"}`, "records that a topic gets"},
		{post, produced, `{"condition":{"datasetName":"t","threshold":{"type":"less_than","messages":0},"duration":"PT1H"}}`, "fewer than 1"},
		{post, produced, `{"condition":{"datasetName":"t","threshold":{"type":"more_than","messages":1},"duration":"P1M"}}`, "duration"},
		{put, alertSettings + "4000", `{"threshold":3}`, "no threshold"},
		{put, alertSettings + "4000", `{"hold":"1m"}`, "no hold time"},
		{put, alertSettings + "9000", `{"threshold":0.5}`, "whole number"},
		{put, alertSettings + "1005", `{"threshold":"many"}`, "must be a number"},
		{put, alertSettings + "1005", `{"enable":"maybe"}`, "true or false"},
		{put, alertSettings + "2000", `{"condition":"lag >= 1 on group g and topic t"}`, "one or more of"},
		{post, lag, `{"condition":{"group":" ","topic":"t","threshold":1}}`, "needs a group"},
		{post, silences, `{"alertId":2000,"group":"g","duration":"1h"}`, "group"},
		{post, silences, `{"alertId":2000,"instance":" ","duration":"1h"}`, "blank"},
		{post, silences, `{"alertId":2000,"until":"9000-01-01"}`, "within a year"},
		{post, silences, `{"alertId":2000}`, "duration"},
		{post, silences, `{"duration":"1h"}`, "alertId or an instance"},
		{post, silences, `{"alertId":2000,"until":"2020-01-01"}`, "future"},
		{post, "/api/alerts", `{"alertId":7,"labels":{"severity":"HIGH"}}`, "summary"},
	} {
		admin.Do(bad[0], bad[1], bad[2]).Refused(400, bad[3])
	}
	admin.Get(alertSettings+"7").Refused(404, "7")
	Equal(t, "the audit", admin.Get("/api/audit").Body, "[]")
}

func TestRulesAreSavedOnceAuditedAndGuardedByRole(t *testing.T) {
	server, admin := newCluster(t).serve(everyRole)
	wanda, nora := server.Login("wanda", Password), server.Login("nora", Password)
	const text = "lag >= 9007199254740993 on group g and topic t"
	id := watch(wanda, 2000, `"`+text+`"`)
	Equal(t, "the id of a twin", watch(wanda, 2000, `{"group":"g","topic":"t","threshold":9007199254740993}`), id)
	Equal(t, "the conditions", nora.Get("/api/alerts/settings/2000/condition").Body, `{"`+id+`":"`+text+`"}`)
	wanda.Do(put, alertSettings+"2000/conditions/"+id, `{"condition":"`+text+` per topic","hold":"PT1M30S"}`).Expect(200)
	listed := wanda.Get("/api/alerts/settings")
	Equal(t, "the details", listed.Pick("categories.Consumers.0.conditionDetails."+id+".[conditionDsl.mode,hold,createdBy]"), `["PerTopicMode","1m30s","wanda"]`)
	Equal(t, "the licence", listed.Pick("categories.Infrastructure.0.[id,isAvailable]"), "[1,false]")
	wanda.Do(del, alertSettings+"5000/conditions/"+id, "").Expect(404)
	wanda.Do(del, alertSettings+"2000/conditions/"+id, "").Expect(200)
	Equal(t, "the audit", admin.Get("/api/audit").Pick("#.[type,change,user,content.hold]"),
		`[["ALERT_RULE","REMOVE","wanda"],["ALERT_RULE","UPDATE","wanda","1m30s"],["ALERT_RULE","ADD","wanda","0s"]]`)

	for _, route := range [][2]string{
		{get, "/api/alerts/settings"}, {post, "/api/alerts"}, {put, "/api/alerts/settings/2000"},
		{post, "/api/alerts/settings/2000/condition"}, {del, "/api/alerts/settings/2000/condition/" + id}, {post, silences},
	} {
		server.Login("rita", Password).Do(route[0], route[1], "").Refused(403, "ManageAlertRules")
	}
	wanda.Do(post, "/api/alerts", `{"alertId":1000,"endsAt":"","startsAt":"2018-03-27T21:23:23.634+02:00",
		"labels":{"category":"kafka connect","severity":"high","instance":"a"},"annotations":{"summary":"<b>"}}`).Expect(200)
	Equal(t, "the posted alert", nora.Get("/api/alerts").Pick("0.[startsAt,endsAt,labels.category,annotations.source]"), `["2018-03-27T19:23:23.634Z",null,"Kafka Connect","wanda"]`)
	Equal(t, "its newer form", nora.Get("/api/v1/alert/events").Pick("[totalCount,values.0.severity,values.0.summary]"), `[1,"HIGH","<b>"]`)
}

func TestOutageLeavesOpenAlertsAsTheyAre(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	kafka.commit("slow", topic, 0)
	server, admin := kafka.serve()
	rule := watch(admin, 2000, `"lag >= 5 on group slow and topic *"`)
	alerted(t, admin, rule, "raised slow on "+topic)
	server.Kill()
	kafka.setAll(true)
	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	kafka.setAll(false)
	shows(t, admin, "/api/v1/cluster", "condition", `"connected"`)
	admin.AwaitSweeps(3)
	alerted(t, admin, rule, "raised slow on "+topic)
}

func TestSilencedLagAlertReachesItsWebhookWhenTheSilenceEnds(t *testing.T) {
	kafka, pager := newCluster(t), newHook(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 5)
	for _, group := range []string{"loud", "lifted", "held"} {
		kafka.commit(group, topic, 0)
	}
	_, admin := kafka.serve()
	pager.channel(admin, "pager")
	silence := func(instance, duration string) string {
		return admin.Do(post, silences, `{"alertId":"2000","instance":"`+instance+`","duration":"`+duration+`"}`).Expect(200).Value("id").Str
	}
	lifted := silence("li* ", "P1D")
	watch(admin, 2000, `"lag >= 5 on group held and topic *"`, `"channels":["Pager"]`, `"hold":"1h"`)
	watch(admin, 2000, `"lag >= 5 on group lo* and topic *"`, `"channels":["pager"]`, `"hold":"300ms"`)
	quiet := watch(admin, 2000, `"lag >= 5 on group li* and topic *"`, `"channels":["pager"]`)
	alerted(t, admin, quiet, "raised lifted on "+topic)
	told := []string{"firing loud on " + topic}
	pager.takes(t, told...)
	Equal(t, "the silenced", admin.Get(openAlerts).Pick("#(silenced==true)#.rule"), `["`+quiet+`"]`)

	silence("lifted on *", "4s")
	admin.Do(del, silences+"/"+lifted, "").Expect(200)
	told = append(told, "firing lifted on "+topic)
	pager.takes(t, told...)
	Equal(t, "the silences", admin.Get(silences).Body, "[]")

	silence("*", "1h")
	kafka.commit("loud", topic, 5)
	pager.takes(t, append(told, "resolved loud on "+topic)...)
}

func TestDryRunsOfRulesSayWhatWouldChangeAndSaveNothing(t *testing.T) {
	_, admin := newCluster(t).serve()
	const lag, id = alertSettings + "2000/conditions", "28bbad2b-69bb-4c01-8e37-28e2e7083aa9"
	const body = `{"condition":"lag >= 5 on group g and topic t"`
	planned := func(method, path, body string) string {
		return admin.Do(method, path+"?dryRun=true", body).Expect(200).Pick("[dryRun,changes,before.hold,after.hold,after.threshold]")
	}
	Equal(t, "a new condition", planned(post, lag, body+"}"), `[true,true,"0s"]`)
	Equal(t, "a threshold", planned(put, alertSettings+"1005", `{"threshold":" 2.0"}`), `[true,true,"0s","0s",2]`)
	Equal(t, "the default", planned(put, alertSettings+"1005", `{"threshold":"","enabled":true}`), `[true,false,"0s","0s"]`)
	admin.Do(put, lag+"/"+id+"?dryRun=true", body+"}").Expect(404)
	Equal(t, "the audit", admin.Get("/api/audit").Body, "[]")

	Equal(t, "a chosen id", admin.Do(post, lag+"/"+id, body+"}").Expect(200).Value("id").Str, id)
	Equal(t, "a twin", planned(post, lag, body+"}"), `[true,false,"0s","0s"]`)
	Equal(t, "a hold", planned(put, lag+"/"+id, body+`,"hold":"1m"}`), `[true,true,"0s","1m0s"]`)
	Equal(t, "the changes", len(admin.Journal("type=rule.")), 1)
}

func TestPostedResolveReachesTheChannelsThatWereToldDespiteASilence(t *testing.T) {
	_, admin := newCluster(t).serve()
	pager := newHook(t)
	sendPostedTo(admin, pager.channel(admin, "pager"))
	const ended = "2020-01-01T00:00:00Z"
	postAlerts(admin, "", "told", "last")
	admin.Do(post, silences, `{"instance":"*","duration":"1h"}`).Expect(200)
	postAlerts(admin, "", "untold")
	postAlerts(admin, ended, "untold", "told", "told")
	admin.Do(put, alertSettings+"4001", `{"enabled":false}`).Expect(200)
	postAlerts(admin, ended, "last")
	Eventually(t, "four notices", func() bool { _, taken, _ := pager.seen(); return len(taken) >= 4 })
	_, taken, _ := pager.seen()
	Equal(t, "the resolves", taken[2:], []string{"resolved told", "resolved last"})
}
