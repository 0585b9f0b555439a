//go:build !real

package scenarios

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	. "loupe/scenarios/harness"
)

func TestDemoHasTrafficAndThreeKindsOfGroup(t *testing.T) {
	t.Parallel()
	server := Ready(Run(t, t.TempDir(), []string{"TMPDIR=" + t.TempDir()}, "demo", "--listen", "127.0.0.1:0", "--poll-interval", "250ms"))
	password := server.Printed(`Login +admin / (\S+)`)
	server.Printed(`Kafka +127\.0\.0\.1:\d+,`)
	admin := server.Login("admin", password)
	for _, role := range []string{"write", "read", "nodata"} {
		Equal(t, "a demo user's role", server.Login(role, password).Get("/api/auth").Value("roles.0").Str, role)
	}
	Equal(t, "the brokers", admin.Get("/api/v1/cluster").Pick("brokers.#"), "3")
	shows(t, admin, "/api/consumers", `#(id!="revenue-per-minute")#.[id,status,active]`, `[["fraud-scoring","falling_behind",true],["nightly-export","stopped",false],["order-fulfilment","ok",true]]`)
	shows(t, admin, openAlerts, "#(alertId==2000)#.labels.instance", `["fraud-scoring on payments"]`)
	Eventually(t, "traffic", func() bool { return admin.Get("/api/topics/orders").Value("messagesPerSecond").Int() > 0 })
	server.Printed(`Registry +http://127\.0\.0\.1:\d+\n`)
	shows(t, admin, "/api/topics", `#(topicName!%"*-lsql-*")#.[topicName,valueType]`,
		`[["customers","JSON"],["orders","JSON"],["payments","JSON"],["revenue","JSON"],["shipments","AVRO"],["stock","PROTOBUF"],["web.access-log","STRING"]]`)
	revenueGrows(t, admin)
	for sql, want := range map[string]string{
		"SELECT method, payments, total FROM revenue LIMIT 1":                                         `^\{"method":"[a-z]+","payments":\d+,"total":\d+(\.\d\d?)?\}$`,
		"SELECT cost, address.city FROM shipments WHERE trackingCode IS NULL LIMIT 1":                 `^\{"cost":\d+(\.\d\d?)?,"[a-z.]*city":"\pL+"\}$`,
		"SELECT quantity, reason FROM stock WHERE place.warehouse = 'Ghent' AND quantity < 0 LIMIT 1": `^\{"quantity":-\d,"reason":"SALE"\}$`,
	} {
		if got := strings.Join(admin.Query(sql).Values(), ""); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s gave %q", sql, got)
		}
	}
	admin.Do(put, "/api/configs/topics/orders", setting("retention.ms", "soon")).Refused(400, "INVALID_CONFIG")

	// The commands that it prints, as a shell runs them. The last one follows the feed for ever.
	commands := regexp.MustCompile(`(?m)^  (TOKEN=|curl ).*$`).FindAllString(server.Output(), -1)
	Equal(t, "a login and three commands", len(commands), 4)
	output, err := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(commands, "\n")+" | head -n 2").Output()
	Check(t, err)
	for _, want := range []string{`"id":"fraud-scoring"`, `data:2{"reason":"limit"`, `data: {"`} {
		if !strings.Contains(string(output), want) {
			t.Errorf("the commands printed no %s:\n%s", want, output)
		}
	}
}

func revenueGrows(t *testing.T, admin *Client) {
	t.Helper()
	const path = streamsPath + "/revenue-per-minute"
	written := admin.Get(path).Expect(200).Value("counts.written").Int()
	Eventually(t, "more revenue", func() bool { return admin.Get(path).Value("counts.written").Int() > written })
	Equal(t, "the processor", admin.Get(path).Pick("[deploymentState,counts.late,counts.bad]"), `["RUNNING",0,0]`)
}

func TestDemoSurvivesARestartInItsDataDirectory(t *testing.T) {
	t.Parallel()
	server := Ready(Run(t, t.TempDir(), []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "demo", "--listen", "127.0.0.1:0", "--poll-interval", "100ms", "--data-dir", "kept"))
	admin := server.Admin()
	const oldest = "SELECT * FROM shipments WHERE _meta.partition = 0 LIMIT 3"
	records := admin.Query(oldest).Values()
	Equal(t, "the oldest records", len(records), 3)
	registry := func() *sr.Client {
		client, err := sr.NewClient(sr.URLs(server.Printed(`Registry +(\S+)\n`)))
		Check(t, err)
		return client
	}
	audited := func() int64 { return admin.Get("/api/audit").Value(`#(type!="SCHEMA")#|#`).Int() }
	atFirst := audited()
	admin.Do(del, "/api/topics/customers", "").Expect(200)
	for i, stop := range []func(*Process){(*Process).Terminate, (*Process).Kill} {
		topic := unique("mine")
		admin.Do(post, "/api/topics", creation(topic)).Expect(201)
		mine, err := registry().CreateSchema(t.Context(), topic+"-value", sr.Schema{Schema: fmt.Sprintf(`{"type":"fixed","name":"Mine","size":%d}`, 1+i)})
		Check(t, err)
		stop(server.Process)
		server = server.Restart()
		admin = server.Holding(admin.Token)
		end := admin.Get("/api/topics/orders").Value("totalMessages").Int()
		Eventually(t, "new traffic", func() bool { return admin.Get("/api/topics/orders").Value("totalMessages").Int() > end })
		Equal(t, "the topic", admin.Get("/api/topics/"+topic).Pick("stale"), "false")
		Equal(t, "the records", admin.Query(oldest).Values(), records)
		Equal(t, "the groups", admin.Get("/api/consumers").Pick("#.id"), `["fraud-scoring","nightly-export","order-fulfilment","revenue-per-minute"]`)
		revenueGrows(t, admin)
		Equal(t, "the audit log", audited(), atFirst+int64(2+i)) // the demo's rule and processor are made once
		admin.Get("/api/topics/customers").Expect(404)
		kept, err := registry().SchemaByVersion(t.Context(), topic+"-value", 1)
		Check(t, err)
		Equal(t, "a schema of the user's own, with its id", kept, mine)
	}
}
