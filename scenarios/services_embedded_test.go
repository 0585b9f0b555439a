//go:build !real

package scenarios

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	. "loupe/scenarios/harness"
)

// patient is a node of any service, which fails as many probes as it is told to.
type patient struct {
	address         string
	failing, probes atomic.Int64
}

const forever = 1 << 40

func (p *patient) fails() bool {
	p.probes.Add(1)
	return p.failing.Add(-1) >= 0
}

func (p *patient) awaitProbes(t *testing.T, n int64) {
	t.Helper()
	n += p.probes.Load()
	Eventually(t, "more probes", func() bool { return p.probes.Load() >= n })
}

func webPatient(t *testing.T, path string, whenIll http.HandlerFunc) *patient {
	p := new(patient)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			http.NotFound(w, r)
		} else if p.fails() {
			whenIll(w, r)
		} else {
			_, _ = io.WriteString(w, "{}")
		}
	}))
	t.Cleanup(server.Close)
	p.address = server.URL
	return p
}

func zooKeeperPatient(t *testing.T) *patient {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &patient{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			answer := "Mode: follower\n"
			if _, _ = io.ReadFull(conn, make([]byte, 4)); p.fails() {
				answer = "This ZooKeeper instance is not currently serving requests\n"
			}
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}
	}()
	return p
}

func saying(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { answerAsConnect(w, status, "hunter2") }
}

func TestEachNodeThatIsDownAlertsOnceEvenWithoutKafka(t *testing.T) {
	kafka := newCluster(t)
	nodes := map[string]*patient{
		"1001": zooKeeperPatient(t), "1002": webPatient(t, "/connectors", saying(500)),
		"1003": webPatient(t, "/config", hangsUp), "1004": webPatient(t, "/api/v2/status", saying(503)),
	}
	rebalancing := webPatient(t, "/connectors", saying(409))
	rebalancing.failing.Store(forever)
	server, admin := kafka.serve(
		fmt.Sprintf("zookeeper: %s,%s/kafka", nodes["1001"].address, zooKeeperPatient(t).address),
		fmt.Sprintf("connect: {dev: [%s, %s]}", nodes["1002"].address, rebalancing.address),
		"schemaRegistry: "+strings.Replace(nodes["1003"].address, "//", "//key:hunter2@", 1))
	connectAlertmanager(admin, nodes["1004"].address)
	const statuses = "[brokers.status,zookeeper.status,connect.status,schemaRegistry.status,alertmanager.status]"
	shows(t, admin, servicesPath, statuses, `["up","up","up","up","up"]`)

	for _, node := range nodes {
		node.failing.Store(1)
	}
	for rule, node := range nodes {
		node.awaitProbes(t, 3)
		alerted(t, admin, rule)
	}

	kafka.setAll(true)
	for _, node := range nodes {
		node.failing.Store(forever)
	}
	for rule, level := range map[string]string{"1001": "CRITICAL", "1002": "MEDIUM", "1003": "HIGH", "1004": "HIGH"} {
		alerted(t, admin, rule, "raised "+nodes[rule].address)
		Equal(t, "the level of "+rule, admin.Get(openAlerts).Value(`#(rule=="`+rule+`").labels.severity`).Str, level)
		shows(t, admin, alertSettings+rule, "isAvailable", "true")
	}
	shows(t, admin, servicesPath, statuses, `["unknown","degraded","degraded","down","down"]`)
	shown := admin.Get(servicesPath)
	Equal(t, "the workers", shown.Pick("connect.[stale,nodes.#.name,nodes.#.status,nodes.#(downSince>0)#.status]"), `[false,["dev","dev"],["down","up"],["down"]]`)
	if all := shown.Body + admin.Get("/api/v1/journal").Body; strings.Contains(all, "hunter2") {
		t.Errorf("a login, or a service's own words, are in %s", all)
	}

	kafka.setAll(false)
	server.Kill()
	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	for rule, node := range nodes {
		alerted(t, admin, rule, "raised "+node.address)
		node.failing.Store(0)
	}
	for rule, node := range nodes {
		alerted(t, admin, rule, "raised "+node.address, "resolved "+node.address)
	}
}

func TestThresholdCountsProbesAndAHungNodeHoldsNothingUp(t *testing.T) {
	kafka, zooKeeper, registry := newCluster(t), zooKeeperPatient(t), webPatient(t, "/config", hangs)
	registry.failing.Store(forever)
	_, admin := kafka.serve("zookeeper: "+zooKeeper.address, "schemaRegistry: "+registry.address)
	admin.Do(put, alertSettings+"1001", `{"threshold":0}`).Refused(400, "failed probes in a row")
	admin.Do(put, alertSettings+"1001", `{"threshold":1000}`).Expect(200)
	zooKeeper.failing.Store(forever)
	zooKeeper.awaitProbes(t, 4)
	admin.AwaitSweeps(2)
	alerted(t, admin, "1001")
	admin.Do(put, alertSettings+"1001", `{"threshold":3}`).Expect(200)
	alerted(t, admin, "1001", "raised "+zooKeeper.address)
	if hung, others := registry.probes.Load(), zooKeeper.probes.Load(); hung == 0 || hung >= others {
		t.Errorf("the hung node had %d probes, and the other %d", hung, others)
	}
}

func TestRulesForServicesThatAreNotConfiguredAreUnavailable(t *testing.T) {
	_, admin := newCluster(t).serve()
	shows(t, admin, servicesPath, "[brokers.status,zookeeper.[status,nodes],alertmanager.status]", `["up",["unconfigured",[]],"unconfigured"]`)
	for id := 1000; id <= 1004; id++ {
		Equal(t, fmt.Sprint("whether it has ", id), admin.Get(fmt.Sprint(alertSettings, id)).Value("isAvailable").Bool(), id == 1000)
	}
}

func TestUnreachableClusterIsOneAlertAndResolvesNoOther(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	kafka.stopBroker(1) // it stays listed
	alerted(t, admin, "1000", "raised broker 1")
	shows(t, admin, servicesPath, "brokers.nodes.#.status", `["up","down","up"]`)
	Equal(t, "the gauge", admin.Metrics()[`loupe_kafka_unavailable{kind="broker",environment="default"}`], "1")
	kafka.setAll(true)
	alerted(t, admin, "1000", "raised broker 1", "raised default")
	Equal(t, "the brokers", admin.Get(servicesPath).Pick("brokers.[stale,nodes.#.status]"), `[true,["unknown","unknown","unknown"]]`)
	admin.Do(post, "/api/v1/kafka/brokers/1/decommission", "").Refused(503, "whether broker 1 has left")
	kafka.startBroker(0)
	kafka.startBroker(2)
	alerted(t, admin, "1000", "raised broker 1", "raised default", "resolved default")
	kafka.startBroker(1)
	alerted(t, admin, "1000", "raised broker 1", "raised default", "resolved default", "resolved broker 1")
}

func TestVanishedBrokerAlertsUntilItIsDecommissioned(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	decommission := func(id string) string { return "/api/v1/kafka/brokers/" + id + "/decommission" }
	join := func() {
		_, _, err := kafka.fake.AddNode(7, 0)
		Check(t, err)
	}
	join()
	tells(t, admin, "broker/7", "broker.discovered by loupe")
	admin.Do(post, decommission("7"), "").Refused(409, "broker 7 is live")
	admin.Do(post, decommission("8"), "").Refused(404, "broker 8 is not known")

	server.Kill()
	Check(t, kafka.fake.RemoveNode(7))
	server = server.Restart()
	admin = server.Admin()
	alerted(t, admin, "1000", "raised broker 7")
	server.Login("wanda", Password).Do(post, decommission("7"), "").Refused(403, "ManageKafkaSettings")
	Equal(t, "the plan", admin.Do(post, decommission("7")+"?dryRun=true", "").Expect(200).Pick("[dryRun,changes,before.id,after]"), "[true,true,7,null]")
	Equal(t, "the brokers", server.Login("nora", Password).Get(servicesPath).Pick("brokers.[status,nodes.#.id]"), `["degraded",[0,1,2,7]]`)
	up := func(id string) string {
		return admin.Metrics()[`loupe_broker_up{broker="`+id+`",environment="default"}`]
	}
	Equal(t, "the gauges", []string{up("0"), up("7")}, []string{"1", "0"})

	admin.Do(post, decommission("7"), "").Expect(200)
	Equal(t, "the brokers", admin.Get(servicesPath).Pick("brokers.[status,nodes.#.id]"), `["up",[0,1,2]]`)
	Equal(t, "its gauge", up("7"), "")
	Equal(t, "the audit entry", admin.Get("/api/audit").Pick("0.[type,change,user,content.broker]"), `["BROKER","REMOVE","admin","7"]`)
	alerted(t, admin, "1000", "raised broker 7", "resolved broker 7")
	server.Kill()
	admin = server.Restart().Admin()
	admin.AwaitSweeps(3)
	admin.Do(post, decommission("7"), "").Refused(404, "already decommissioned")
	alerted(t, admin, "1000", "raised broker 7", "resolved broker 7")

	story := []string{"broker.discovered by loupe", "broker.decommissioned by admin", "broker.discovered by loupe"}
	join()
	tells(t, admin, "broker/7", story...)
	Check(t, kafka.fake.RemoveNode(7))
	alerted(t, admin, "1000", "raised broker 7", "resolved broker 7", "raised broker 7")
	join() // on another port
	alerted(t, admin, "1000", "raised broker 7", "resolved broker 7", "raised broker 7", "resolved broker 7")
	// The embedded brokers report the cluster's configs as each one's own, so a slow run finds them set on the new one.
	Becomes(t, "the story of broker/7", func() []string {
		return slices.DeleteFunc(admin.Story("broker/7"), func(told string) bool { return told == "broker.configs_set by external" })
	}, append(story, "broker.moved by external"))
}
