package scenarios

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	. "loupe/scenarios/harness"
)

const kafkaScopes = "acls/all quotas/all brokers/configs"

// awaitBaselines waits until the journal has a baseline for each of the scopes, which spaces separate.
func awaitBaselines(t *testing.T, c *Client, scopes string) {
	t.Helper()
	for scope := range strings.FieldsSeq(scopes) {
		Eventually(t, "the baseline of "+scope, func() bool {
			return c.Get("/api/v1/journal?type=cluster.surveyed").Value(`events.#(data.scope=="` + scope + `")`).Exists()
		})
	}
}

// tellsOfCluster is tells for a cluster's stream, without the baselines that come in no set order.
func tellsOfCluster(t *testing.T, c *Client, environment string, want ...string) {
	t.Helper()
	Becomes(t, "the story of the cluster", func() []string {
		return slices.DeleteFunc(c.Story("cluster/"+environment), func(told string) bool { return told == "cluster.surveyed by loupe" })
	}, want)
}

// awaitPatrols waits for long enough that a lookout has read, and confirmed, what is there now.
func awaitPatrols(c *Client) { c.AwaitSweeps(14) }

// recounts waits until a stream's events, without the requests, are these. Each is its type, its user and some of its data.
func recounts(t *testing.T, c *Client, stream, fields string, want ...string) {
	t.Helper()
	Becomes(t, "the story of "+stream, func() (story []string) {
		for _, e := range c.Journal("stream=" + url.QueryEscape(stream)) {
			if kind := e.Get("type").Str; !strings.HasSuffix(kind, ".change_requested") {
				story = append(story, strings.TrimSpace(fmt.Sprintf("%s by %s %s", kind, e.Get("user").Str, e.Get("data."+fields).Raw)))
			}
		}
		return story
	}, want)
}

func readerOf(group, user string) *kadm.ACLBuilder {
	return kadm.NewACLs().Groups(group).Allow("User:" + user).AllowHosts("*").Operations(kadm.OpRead).ResourcePatternType(kadm.ACLPatternLiteral)
}

func (c *cluster) allow(group, user string) {
	c.t.Helper()
	results, err := c.admin.CreateACLs(c.t.Context(), readerOf(group, user))
	Check(c.t, err)
	Check(c.t, results[0].Err)
}

func (c *cluster) disallow(group, user string) {
	c.t.Helper()
	Eventually(c.t, "the ACL's deletion", func() bool {
		results, err := c.admin.DeleteACLs(c.t.Context(), readerOf(group, user))
		return err == nil && len(results[0].Deleted) == 1
	})
}

// limit sets one of a user's limits, or with zero removes it.
func (c *cluster) limit(user, key string, value float64) {
	c.t.Helper()
	results, err := c.admin.AlterClientQuotas(c.t.Context(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: "user", Name: &user}}, Ops: []kadm.AlterClientQuotaOp{{Key: key, Value: value, Remove: value == 0}},
	}})
	Check(c.t, err)
	Check(c.t, results[0].Err)
}

// override sets one config of a broker, or with none of all brokers. An empty value removes it.
func (c *cluster) override(key, value string, broker ...int32) {
	c.t.Helper()
	change := kadm.AlterConfig{Name: key, Value: &value}
	if value == "" {
		change = kadm.AlterConfig{Name: key, Op: kadm.DeleteConfig}
	}
	results, err := c.admin.AlterBrokerConfigs(c.t.Context(), []kadm.AlterConfig{change}, broker...)
	Check(c.t, err)
	Check(c.t, results[0].Err)
}

const (
	principals = "[before.principal,after.principal]"
	bothLimits = "[before.limits,after.limits]"
)

func TestACLsAndQuotasChangedOutsideAreJournalled(t *testing.T) {
	kafka, group, user := newCluster(t), unique("readers"), unique("ann")
	kafka.allow(group, "old")
	kafka.limit(user, "producer_byte_rate", 100)
	_, probe := kafka.serve() // a dry run succeeds only once all brokers agree
	Eventually(t, "every broker to know", func() bool {
		return probe.Do(del, "/api/quotas/users/"+user+"?dryRun=true", `["producer_byte_rate"]`).Status == 200
	})
	server, admin := kafka.serve()
	awaitBaselines(t, admin, kafkaScopes)
	acls, quotas := []string{`acl.baselined by loupe ["User:old"]`}, []string{`quota.baselined by loupe [{"producer_byte_rate":"100"}]`}
	then := func(acl, quota string) {
		t.Helper()
		acls, quotas = append(acls, acl), append(quotas, quota)
		recounts(t, admin, "acl/Group:"+group, principals, acls...)
		recounts(t, admin, "quota/users/"+user, bothLimits, quotas...)
	}

	kafka.allow(group, "new")
	kafka.limit(user, "producer_byte_rate", 200)
	then(`acl.created by external ["User:new"]`, `quota.updated by external [{"producer_byte_rate":"100"},{"producer_byte_rate":"200"}]`)

	server.Kill()
	kafka.disallow(group, "old")
	kafka.limit(user, "producer_byte_rate", 0)
	admin = server.Restart().Admin()
	then(`acl.deleted by external ["User:old"]`, `quota.removed by external [{"producer_byte_rate":"200"}]`)
	audit := admin.Get("/api/audit")
	Equal(t, "the audit entries", audit.Pick(`#(resourceName=="Group:`+group+`")#.[change,user]`), `[["REMOVE","external"],["ADD","external"]]`)
}

func TestBrokerConfigsChangedOutsideAreJournalledWithoutSecrets(t *testing.T) {
	kafka := newClusterToBreak(t)
	kafka.separateBrokerConfigs()
	const key, secret, sides = "log.retention.ms", "ssl.keystore.password", `[before.configs.log\.retention\.ms,after.configs.log\.retention\.ms,after.changed]`
	server, admin := kafka.serve()
	awaitBaselines(t, admin, kafkaScopes)
	others := func(stream string) (story []string) {
		for _, e := range admin.Journal("user=external&stream=" + stream) {
			story = append(story, e.Get("type").Str+" "+e.Get("data."+sides).Raw)
		}
		return story
	}
	stories := map[string][]string{}
	then := func(stream, change string) {
		t.Helper()
		stories[stream] = append(stories[stream], change)
		Becomes(t, "the story of "+stream, func() []string { return others(stream) }, stories[stream])
	}

	kafka.override(key, "604800001", 1)
	kafka.override(key, "604800002")
	then("broker/1", `broker.configs_set ["604800001",["log.retention.ms"]]`)
	then("broker/default", `broker.configs_set ["604800002",["log.retention.ms"]]`)

	server.Kill()
	kafka.override("listener.name.unused."+secret, "hunter2", 1)
	kafka.override(key, "", 1)
	kafka.override(key, "")
	admin = server.Restart().Admin()
	stories["broker/1"] = append(stories["broker/1"], `broker.configs_set ["604800001","604800001",["listener.name.unused.ssl.keystore.password"]]`)
	then("broker/1", `broker.configs_removed ["604800001",["log.retention.ms"]]`)
	then("broker/default", `broker.configs_removed ["604800002",["log.retention.ms"]]`)
	kafka.override("listener.name.unused."+secret, "", 1)
	then("broker/1", `broker.configs_removed [["listener.name.unused.ssl.keystore.password"]]`)
	Equal(t, "the other brokers", slices.Concat(others("broker/0"), others("broker/2"), others("broker/3")), nil)
	Equal(t, "the secret is in the journal", strings.Contains(admin.Get("/api/v1/journal").Body, "hunter2"), false)
}

func TestCallerIsNotBlamedForSettingsThatNoLookoutHadSeen(t *testing.T) {
	kafka, group, user := newClusterToBreak(t), unique("readers"), unique("ann")
	kafka.separateBrokerConfigs()
	_, admin := serveUnswept(kafka)
	awaitBaselines(t, admin, kafkaScopes)
	acl, quota, broker := aclBody("Group", group, "", "User:ann", "Allow", "Read"), "/api/quotas/users/"+user, "/api/configs/brokers/2"
	admin.Do(put, quota, `{"producer_byte_rate":1}`).Expect(200)
	admin.Do(put, "/api/acl", acl).Expect(200)

	kafka.disallow(group, "ann")
	kafka.limit(user, "consumer_byte_rate", 2)
	kafka.override("log.retention.ms", "604800003", 2)
	shows(t, admin, broker+"?overrides=true", `log\.retention\.ms`, `"604800003"`) // the last of the three
	admin.Do(put, "/api/acl", acl).Expect(200)
	admin.Do(del, quota, `["producer_byte_rate","consumer_byte_rate"]`).Expect(200)
	admin.Do(del, broker, `["log.retention.ms"]`).Expect(200)

	recounts(t, admin, "acl/Group:"+group, "none", "acl.created by admin", "acl.deleted by external", "acl.created by admin")
	recounts(t, admin, "quota/users/"+user, "after.limits", `quota.created by admin {"producer_byte_rate":"1"}`,
		`quota.updated by external {"consumer_byte_rate":"2","producer_byte_rate":"1"}`, "quota.removed by admin")
	recounts(t, admin, "broker/2", "after.changed", "broker.discovered by loupe",
		`broker.configs_set by external ["log.retention.ms"]`, `broker.configs_removed by admin ["log.retention.ms"]`)
}

// With reads back to back, nearly every change overlaps one.
func TestOwnSettingsNeverComeBackAsExternal(t *testing.T) {
	kafka, registry, name := newClusterToBreak(t), newRegistry(t), unique("churn")
	kafka.separateBrokerConfigs()
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	kafka.commit(name, topic, 5)
	admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 2ms\n"+registry.config()).Admin()
	awaitBaselines(t, admin, kafkaScopes+" schemas/registry")
	acl, subject := aclBody("Group", name, "", "User:ann", "Allow", "Read"), proxySR+"/subjects/"+name
	for range 3 {
		admin.Do(put, "/api/acl", acl).Expect(200)
		admin.Do(del, "/api/acl", acl).Expect(200)
		admin.Do(put, "/api/quotas/users/"+name, `{"producer_byte_rate":1}`).Expect(200)
		admin.Do(del, "/api/quotas/users/"+name, `["producer_byte_rate"]`).Expect(200)
		for _, path := range []string{"/api/configs/brokers/1", "/api/configs/brokers"} {
			admin.Do(put, path, `{"log.retention.ms":604800004}`).Expect(200)
			admin.Do(del, path, `["log.retention.ms"]`).Expect(200)
		}
		admin.Do(post, subject+"/versions", schemaBody(`"string"`)).Expect(200)
		admin.Do(put, proxySR+"/config/"+name, `{"compatibility":"NONE"}`).Expect(200)
		admin.Do(del, subject, "").Expect(200)
		for _, offset := range []string{"2", "9"} {
			admin.Do(put, partitionResetPath(name, topic, 0), `{"type":"absolute","offset":`+offset+`}`).Expect(200)
		}
	}
	admin.AwaitSweeps(30)
	for _, stream := range []string{"acl/Group:" + name, "quota/users/" + name, "broker/1", "broker/default", "schema/" + name, "offsets/" + name} {
		Equal(t, "changes to "+stream+" put down to others", len(admin.Journal("user=external&stream="+stream)), 0)
	}
}
