package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

const (
	alertSettings = "/api/v1/alert/settings/"
	openAlerts    = "/api/v1/alert/open"
)

// watch adds a condition, which is text in quotes or an object, and returns its id.
func watch(admin *Client, setting int, condition string, more ...string) string {
	body := `{"condition":` + strings.Join(append([]string{condition}, more...), ",") + "}"
	return admin.Do(post, fmt.Sprint(alertSettings, setting, "/conditions"), body).Expect(200).Value("id").Str
}

// alerted waits until a rule's events are these, each as its type without the kind, and its instance.
func alerted(t *testing.T, admin *Client, rule string, want ...string) {
	t.Helper()
	Becomes(t, "the alerts of "+rule, func() (got []string) {
		for _, e := range admin.Journal("stream=alert/" + rule) {
			got = append(got, strings.TrimPrefix(e.Get("type").Str, "alert.")+" "+e.Get("data.instance").Str)
		}
		return got
	}, want)
}

func summaryOf(admin *Client, rule string) string {
	return admin.Get(openAlerts).Value(fmt.Sprintf(`#(rule==%q).annotations.summary`, rule)).Str
}

func TestLagAlertIsRaisedOnceAcrossARestartAndResolved(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(2), unique("billing and topic run/é")
	kafka.fill(topic, 0, 6)
	kafka.fill(topic, 1, 7)
	kafka.commit(group, topic, 0, 0)
	server, admin := kafka.serve()
	feed, instance := admin.Open("/api/sse/alerts"), group+" on "+topic

	anyOne := admin.Do(post, "/api/alerts/settings/2000/condition", "\ufefflag >= 7 on group "+group+" and topic "+topic+"\r\n").Expect(200).Body
	tooHigh := watch(admin, 2000, fmt.Sprintf(`{"group":%q,"topic":%q,"threshold":8,"mode":"PerPartitionMode"}`, group, topic))
	summed := watch(admin, 2000, fmt.Sprintf(`{"group":"billing*","topic":%q,"threshold":"13","mode":"PerTopicMode"}`, topic), `"hold":"300ms"`)
	alerted(t, admin, anyOne, "raised "+instance)
	alerted(t, admin, summed, "raised "+instance)
	Equal(t, "the summaries", []string{summaryOf(admin, anyOne), summaryOf(admin, summed)}, []string{
		"Consumer group " + group + " has a lag of 7 on partition 1 of topic " + topic + " (threshold 7)",
		"Consumer group " + group + " has a lag of 13 on topic " + topic + " (threshold 13)",
	})
	frame := feed.Until(func(f Frame) bool { return strings.HasPrefix(f[0], "data:{") && strings.Contains(f[0], anyOne) })
	Equal(t, "the frame", gjson.Get(frame[0][len("data:"):], "[alertId,labels.category,labels.severity,endsAt]").Raw, `[2000,"Consumers","HIGH",null]`)

	server.Kill()
	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	kafka.commit(group, topic, 1, 0)
	alerted(t, admin, summed, "raised "+instance, "resolved "+instance)
	alerted(t, admin, anyOne, "raised "+instance)
	alerted(t, admin, tooHigh)

	admin.Do(del, "/api/alerts/settings/2000/condition/"+anyOne, "").Expect(200)
	alerted(t, admin, anyOne, "raised "+instance, "resolved "+instance)
	listed := admin.Get("/api/alerts").Value(fmt.Sprintf(`#(rule==%q)#`, anyOne))
	Equal(t, "the list", listed.Get("#.labels.severity").Raw, `["INFO","HIGH"]`)
	Equal(t, "whether each has an end", []bool{listed.Get("0.endsAt").Str != "", listed.Get("1.endsAt").Str != ""}, []bool{true, false})
}

func TestAlertsOnTimeLagAndStatusIgnoreTransactionMarkers(t *testing.T) {
	kafka := newCluster(t)
	topic, behind, finished := kafka.newTopic(1), unique("behind"), unique("finished")
	kafka.transaction(topic, "a", "b")(kgo.TryCommit)
	kafka.commit(behind, topic, 0)
	kafka.commit(finished, topic, 2) // only the marker is left
	_, admin := kafka.serve()
	records := watch(admin, 2000, fmt.Sprintf(`"lag >= 1 on group * and topic %s"`, topic))
	seconds := watch(admin, 2000, fmt.Sprintf(`"LAG>=1s on group * and topic %s"`, topic))
	status := watch(admin, 2000, fmt.Sprintf(`{"group":%q,"status":"stalled or Stopped"}`, behind))
	for rule, instance := range map[string]string{records: behind + " on " + topic, seconds: behind + " on " + topic, status: behind} {
		alerted(t, admin, rule, "raised "+instance)
	}
	kafka.commit(behind, topic, 2)
	for rule, instance := range map[string]string{records: behind + " on " + topic, seconds: behind + " on " + topic} {
		alerted(t, admin, rule, "raised "+instance, "resolved "+instance)
	}
	admin.Do(put, alertSettings+"2000", `{"enable":false,"channels":[]}`).Expect(200)
	alerted(t, admin, status, "raised "+behind, "resolved "+behind)
}

func TestDataProducedAlertsFireAndResolve(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 50)
	_, admin := kafka.serve()
	produced := func(than string, records int, duration string) string {
		return watch(admin, 5000, fmt.Sprintf(`{"connectionName":"kafka","datasetName":%q,"threshold":{"type":%q,"messages":%d},"duration":%q}`, topic, than, records, duration))
	}
	tooLong, busy, quiet := produced("less_than", 1, "PT6H"), produced("more_than", 9, "PT3S"), produced("less_than", 1, "PT3S")
	alerted(t, admin, quiet, "raised "+topic)
	alerted(t, admin, busy)
	kafka.fill(topic, 0, 10)
	alerted(t, admin, busy, "raised "+topic, "resolved "+topic)
	alerted(t, admin, quiet, "raised "+topic, "resolved "+topic, "raised "+topic)
	alerted(t, admin, tooLong)
	Equal(t, "the echo", admin.Get(alertSettings+"5000").Pick("conditionDetails."+tooLong+".conditionDsl"),
		`{"connectionName":"kafka","datasetName":"`+topic+`","threshold":{"type":"less_than","messages":1},"duration":"PT6H"}`)
}

func TestTopicAlertsFireOnceForEachChangeWhileTheyAreOn(t *testing.T) {
	kafka := newCluster(t)
	old, own, outside, unwatched := kafka.newTopic(1), unique("own"), unique("outside"), unique("unwatched")
	kafka.fill(old, 0, 2)
	server, admin := kafka.serve()
	noted := func(topic string, want ...string) {
		t.Helper()
		Becomes(t, "the alerts on "+topic, func() (got []string) {
			for _, e := range admin.Journal("type=alert.&topic=" + topic) {
				got = append(got, e.Get("data.alertId").Raw+" "+strings.ReplaceAll(e.Get("data.summary").Str, topic, "T"))
			}
			return got
		}, want)
	}
	admin.Do(post, "/api/topics", creation(own)).Expect(201)
	server.Kill() // perhaps before the rule has seen it
	kafka.create(outside, 1, 1)
	admin = server.Restart().Admin()
	noted(outside, "4000 Topic T was created outside Loupe")

	admin.Do(put, alertSettings+"4000", `{"enable":"false"}`).Expect(200)
	admin.Do(post, "/api/topics", creation(unwatched)).Expect(201)
	admin.Do(put, "/api/alerts/settings/4000", "").Expect(200)
	admin.Do(del, "/api/topics/"+old+"/0/1", "").Expect(200)
	kafka.delete(own)
	noted(own, "4000 Topic T was created by admin", "4001 Topic T was deleted outside Loupe")
	noted(old, "4002 Records of topic T were deleted by admin")
	noted(unwatched)
}

// Statuses, ages and windows all rest on history that a restart loses.
func TestAlertsThatNeedHistoryStayOpenAcrossARestart(t *testing.T) {
	kafka := newCluster(t)
	topic, group := kafka.newTopic(1), unique("idle")
	kafka.fill(topic, 0, 3)
	kafka.commit(group, topic, 0)
	server, admin := kafka.serve()
	tooFew := fmt.Sprintf(`{"datasetName":%q,"threshold":{"type":"less_than","messages":2},"duration":`, topic)
	quiet := watch(admin, 5000, tooFew+`"1s"}`)
	instances := map[string]string{
		watch(admin, 2000, fmt.Sprintf(`"lag >= 1s on group %s and topic *"`, group)): group + " on " + topic,
		watch(admin, 2000, fmt.Sprintf(`{"group":%q,"status":"stopped"}`, group)):     group,
		quiet: topic,
	}
	areOpen := func() {
		for rule, instance := range instances {
			alerted(t, admin, rule, "raised "+instance)
		}
	}
	areOpen()
	admin.Do(put, alertSettings+"5000/conditions/"+quiet, `{"condition":`+tooFew+`"1h"}}`).Expect(200)
	server.Kill()
	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	areOpen()

	kafka.fill(topic, 0, 2) // enough, although the hour has barely begun
	alerted(t, admin, quiet, "raised "+topic, "resolved "+topic)
}

// Sweeps are the clock here, since load stretches them and the alert alike.
func TestLagAlertReachesItsWebhookWithinTwoSweepsOfItsHoldTime(t *testing.T) {
	const hold = 2500 * time.Millisecond
	kafka, pager := newCluster(t), newHook(t)
	topic, group := kafka.newTopic(1), unique("slow")
	kafka.fill(topic, 0, 5)
	kafka.commit(group, topic, 0)
	admin := Serve(t, "brokers: "+strings.Join(kafka.brokers, ",")+"\npollInterval: 1s").Admin()
	pager.channel(admin, "pager")
	condition := fmt.Sprintf(`"lag >= 5 on group %s and topic %s"`, group, topic)
	// The twin without a hold marks the first sweep in which both found the lag.
	admin.Do(put, alertSettings+"2000", `{"enabled":false}`).Expect(200)
	twin, held := watch(admin, 2000, condition), watch(admin, 2000, condition, `"channels":["pager"]`, fmt.Sprintf(`"hold":%q`, hold))
	admin.AwaitSweeps(0)
	enabled := time.Now()
	admin.Do(put, alertSettings+"2000", `{"enabled":true}`).Expect(200)
	alerted(t, admin, twin, "raised "+group+" on "+topic)
	raisedAt := func(rule string) time.Time { return admin.Journal("stream=alert/" + rule)[0].Get("time").Time() }

	due := raisedAt(twin).Add(hold)
	Eventually(t, "the end of the hold time", func() bool { return time.Now().After(due) })
	whenDue := admin.Sweeps()
	pager.takes(t, "firing "+group+" on "+topic)
	if late := admin.Sweeps() - whenDue; late > 2 {
		t.Errorf("%d sweeps ended between the hold time and the webhook, want 2 at most", late)
	}
	Equal(t, "whether it was held", raisedAt(held).Sub(enabled) >= hold, true)
}
