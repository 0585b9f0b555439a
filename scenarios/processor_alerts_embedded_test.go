//go:build !real

package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

func TestProcessorsInTroubleShowInAlertsAndMetrics(t *testing.T) {
	t.Parallel()
	kafka, pager := startCluster(t), newHook(t)
	kafka.create("scores", 1, 3)
	kafka.produceLines("scores", 0, `a|{"team":"x","n":1}`)
	server, admin := kafka.serve()
	admin.Do(post, "/api/metadata/topics/scores?keyType=STRING&valueType=JSON", "").Expect(200)
	pager.channel(admin, "pager")
	admin.Do(put, alertSettings+"7000", `{"channels":["pager"]}`).Expect(200)
	const path = streamsPath + "/strict"
	admin.Do(post, streamsPath, processorBody("strict", `,"appId":"strict"`, totalling, "totals", "scores")).Expect(200)
	measures := func(state, want string) {
		t.Helper()
		Becomes(t, "the metrics", func() string {
			all, labels := admin.Metrics(), `processor="strict",environment="default"}`
			got := all[`loupe_processor_state{state="`+state+`",`+labels]
			for _, name := range strings.Fields("runners_wanted runners_running error lag records_read_total records_written_total records_bad_total") {
				got += " " + all["loupe_processor_"+name+"{"+labels]
			}
			return got
		}, want)
	}
	measures("RUNNING", "1 1 1 0 0 1 1 0")

	kafka.produceLines("scores", 0, `b|{"n":`)
	pager.takes(t, "firing strict")
	measures("FAILED", "1 1 0 1 1 1 1 0")
	Equal(t, "the summary names the record", strings.Contains(summaryOf(admin, "7000"), "offset 1"), true)
	for name, sight := range map[string]struct{ topics, permission, alerts, silence string }{
		"owner": {`"scores","totals"`, `"ViewSQLProcessors"`, `["strict"]`, "200"}, "reader": {`"scores"`, `"ViewSQLProcessors"`, "[]", "403"},
		"other": {`"*"`, `"ViewConnectors"`, "[]", "403"},
	} {
		admin.Do(post, userGroupsPath, fmt.Sprintf(`{"name":%q,"namespaces":[{"wildcards":[%s],"permissions":["ShowTopic"]}],"connectClustersPermissions":["*"],`+
			`"scopedPermissions":[%s],"adminPermissions":["ManageAlertRules"]}`, name, sight.topics, sight.permission)).Expect(200)
		admin.Do(post, "/api/v1/user", fmt.Sprintf(`{"username":%q,"password":%q,"groups":[%[1]q]}`, name, Password)).Expect(200)
		user := server.Login(name, Password)
		Equal(t, name+"'s open alerts", user.Get(openAlerts).Expect(200).Pick("#(alertId==7000)#.labels.instance"), sight.alerts)
		Equal(t, name+"'s list", user.Get("/api/alerts").Expect(200).Pick("#(alertId==7000)#.labels.instance"), sight.alerts)
		Equal(t, name+"'s silence", fmt.Sprint(user.Do(post, silences, `{"alertId":7001,"instance":"strict","duration":"1h"}`).Status), sight.silence)
	}

	server.Terminate()
	admin = server.Restart().Admin()
	admin.AwaitSweeps(2)
	admin.Do(put, "/api/consumers/strict/offsets/topics/scores/partitions/0", `{"type":"absolute","offset":2}`).Expect(200)
	admin.Do(put, path+"/start", "").Expect(200)
	alerted(t, admin, "7000", "raised strict", "resolved strict")
	pager.takes(t, "firing strict", "resolved strict")

	admin.Do(put, path+"/scale/0", "").Expect(200)
	admin.Do(put, alertSettings+"7001", `{"threshold":0}`).Expect(200)
	alerted(t, admin, "7001", "raised strict")
	Equal(t, "its summary", summaryOf(admin, "7001"), "Processor strict is stuck: no runner is at work")
	_, err := kafka.admin.DeleteGroup(t.Context(), "strict")
	Check(t, err)
	measures("PENDING", "1 0 0 0    ") // without its offsets, the figures are unknown
	admin.Do(del, path, "").Expect(200)
	alerted(t, admin, "7001", "raised strict", "resolved strict")
	admin.AwaitSweeps(2)
	alerted(t, admin, "4000", "noted totals")
	alerted(t, admin, "4001")
	alerted(t, admin, "4002")
}

func TestRecordsThatAProcessorDropsAreCounted(t *testing.T) {
	t.Parallel()
	kafka, now := startCluster(t), time.Now()
	kafka.create("scores", 1, 3)
	write := func(times int, value []byte, at time.Time) {
		for range times {
			kafka.produce(&kgo.Record{Topic: "scores", Key: []byte("a"), Value: value, Timestamp: at})
		}
	}
	write(1, []byte(`{"team":"x"}`), now)
	write(3, []byte(`{"team":"x"}`), now.Add(-time.Hour))
	write(2, []byte(`{"team":null}`), now)
	write(1, nil, now)
	_, admin := kafka.serve()
	admin.Do(post, "/api/metadata/topics/scores?keyType=STRING&valueType=JSON", "").Expect(200)
	const counting = autocreating + "INSERT INTO `%s` SELECT STREAM COUNT(*) AS n FROM `%s` WINDOW BY TUMBLE 1m GRACE BY 1m GROUP BY team"
	admin.Do(post, streamsPath, processorBody("counter", "", counting, "counts", "scores")).Expect(200)
	shows(t, admin, streamsPath+"/counter", "counts.[read,late,keyless,tombstones]", "[7,3,2,1]")
	for name, want := range map[string]string{"late": "3", "keyless": "2", "tombstones": "1"} {
		Equal(t, name, admin.Metrics()["loupe_processor_records_"+name+`_total{processor="counter",environment="default"}`], want)
	}
}
